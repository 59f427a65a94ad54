"""`fit`, and its result."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab import progress, solver
from curvelab.arrays import Array, length
from curvelab.errors import FitError, InputError
from curvelab.inputs.data import read_again, read_sigma, with_noise
from curvelab.inputs.problem import Problem, pose
from curvelab.inputs.splits import read_splits
from curvelab.inputs.values import numbers
from curvelab.maths import scores, uncertainty
from curvelab.maths.validation import HeldOut, cross_validate
from curvelab.methods import calibration
from curvelab.pictures import equations, report, text

if TYPE_CHECKING:
    import pandas as pd
    import sympy as sp
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def fit(
    x: Any,
    y: Any,
    model: Any = None,
    *,
    degree: int | None = None,
    sigma: Any = None,
    sigma_x: Any = None,
    counts: bool = False,
    fixed: Mapping[str, float] | None = None,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
) -> "Fit":
    """Fit a model to the points by least squares.

    x       one column of numbers or dates, or a table of predictors
    model   a formula ("A*exp(-k*x) + c"), a sympy expression, or the name of a family such as
            "gaussian"; by default a line, or a plane over a table
    degree  a polynomial instead, with coefficients b0, b1, ... in ascending powers
    sigma   known standard deviations of y: one for all, or one for each point
    sigma_x the same for x, if it has errors too
    counts  whether y holds counts, whose noise is Poisson's; they need no sigma
    fixed   values at which to hold any of the parameters
    start   guesses for any of the parameters; none is needed
    bounds  (low, high) for any of the parameters, with None for no limit

    The mathematics is in `curvelab.maths`: `least_squares` for a model that is linear in its
    parameters, and `gauss_newton` for any other.
    """
    problem = pose(x, y, model, degree, sigma, start, bounds, sigma_x, counts, fixed)
    with progress.shown():
        return Fit(problem, solver.solve(problem))


class Fit:
    """A best fit. Call it to predict: `line(6)`, `line([6, 7])` or `plane(new_table)`."""

    def __init__(self, problem: Problem, solution: solver.Solution) -> None:
        self.problem, self._solution = problem, solution
        self.model, self.data = problem.model, problem.data
        self.fitted: Array = solution.predict(self.data.x)
        self.residuals: Array = self.data.y - self.fitted
        self.n, self.p = len(self.data.y), len(self.model.names)
        self.at_bound = [self.model.names[j] for j in solution.held]
        self.dof = self.n - self.p + len(self.at_bound)  # one that is held uses up no point
        # Each point's standard deviation about the curve, and its miss in units of that. With no
        # sigma these are 1, and the residuals.
        self.working = solution.working or self.data
        self.bars: Array = 1 / self.working.weights
        self.pulls: Array = (
            self.data.weighted(self.residuals) if solution.pulls is None else solution.pulls
        )

    def __call__(self, x: Any) -> Any:
        columns, shape = self.data.predictors.read_new(x)
        return _shaped(self._solution.predict(columns), shape)

    def refit(self, x: Any, y: Any, sigma: Any = None, sigma_x: Any = None) -> "Fit":
        """The same model on similar data. It starts from this answer, so it needs no search."""
        for name, given in {"sigma": sigma, "sigma_x": sigma_x}.items():
            if given is None and getattr(self.data, name) is not None:
                raise InputError(f"This fit had {name}, so give it for the new points too.")
        data = with_noise(read_again(self.data, x, y, sigma), y, sigma_x, self.data.counts)
        problem = replace(self.problem, data=data)
        with progress.shown():
            return Fit(problem, solver.solve(problem, near=self._solution.theta))

    # The curve

    @property
    def params(self) -> dict[str, float]:
        return self._by_name(self._solution.theta.tolist(), self.problem.fixed)

    def _by_name(self, free: Iterable[Any], fixed: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(zip(self.model.names, free), **fixed)
        return {name: values[name] for name in self.problem.order}

    @cached_property
    def expr(self) -> "sp.Expr":
        model, theta = self._solution.written()
        return model.formula.at(theta)

    @cached_property
    def equation(self) -> equations.Equation:
        """The curve as text, with enough digits to draw it again."""
        return equations.Equation.of(*self._solution.written(), self.data, self.fitted)

    # How close it comes

    @property
    def sse(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def mse(self) -> float:
        return float(scores.mean_square(self.sse, self.dof))

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    @property
    def mae(self) -> float:
        return float(np.mean(np.abs(self.residuals)))

    @property
    def r2(self) -> float:
        y, unit = self.data.y, np.ptp(self.data.y)  # in this unit, no square can overflow
        if not unit:
            return np.nan
        sse, sst = (np.sum((v / unit) ** 2) for v in (self.residuals, y - y.mean()))
        return float(scores.r_squared(sse, sst))

    @property
    def adj_r2(self) -> float:
        return float(scores.adjusted_r_squared(self.r2, self.n, self.dof))

    @property
    def chi2(self) -> float | None:
        """None unless the noise is known. For counts, it is the deviance."""
        return None if self.working.sigma is None else float(self.pulls @ self.pulls)

    @property
    def pvalue(self) -> float | None:
        """The chance of so high a χ², if the model and the errors are right."""
        if self.chi2 is None:
            return None
        return uncertainty.chance_of_chi2(self.chi2, self.dof) if self.dof else np.nan

    @property
    def aic(self) -> float:
        return self._information(charge=2)

    @property
    def bic(self) -> float:
        return self._information(charge=np.log(self.n))

    def _information(self, charge: float) -> float:
        if self.chi2 is not None:
            return scores.information_from_chi2(self.chi2, self.p, float(charge))
        return float(scores.information(self.sse, self.n, self.p, charge)) if self.dof else np.nan

    def anova(self) -> "pd.DataFrame":
        """What each term takes off the sum of squares, after the terms before it."""
        model = self.model
        if not (model.is_linear and self.data.is_ordinary) or self.at_bound:
            raise InputError(
                "ANOVA needs a model that is linear in its parameters, with none at a bound, "
                "and neither counts nor sigma_x. Compare other models by aic or held_out()."
            )
        terms = [j for j in range(self.p) if j not in model.constants]
        falls = solver.sequential_sums(self.problem, [*model.constants, *terms])
        sums = np.r_[falls[len(model.constants) :], self.chi2 or self.sse]
        sums[sums < (text.DUST * length(self.data.weighted(self.data.y))) ** 2] = 0
        return scores.anova([model.term(j)[0] for j in terms], sums[:-1], sums[-1], self.dof)

    def held_out(
        self, folds: int | None = None, seed: int = 0, split: float | None = None
    ) -> HeldOut:
        """Refit without some points, and predict those.

        By default each point is held out once, in 5 random folds. With `split`, the fit sees the
        first rows (a count, or a fraction below 1) and predicts the rest: a test in time.
        """

        # Such a fit can be moved to suit the training rows, with no need to solve it again.
        is_projection = self.model.is_linear and self.data.is_ordinary and not self.problem.bounds

        def predict(train: Array, test: Array) -> Array:
            if is_projection:
                shift = solver.shift_to_fit(self.directions[train], self.pulls[train])
                if shift is not None:
                    return self.fitted[test] + self.bars[test] * (self.directions[test] @ shift)
            try:
                solution = solver.solve(self.problem.rows(train), near=self._solution.theta)
            except InputError as error:
                kind = FitError if isinstance(error, FitError) else InputError
                raise kind(f"With {len(test)} of the points held out: {error}") from None
            return solution.predict(self.data.rows(test).x)

        with progress.shown():
            return cross_validate(self.data.y, predict, read_splits(self.n, folds, seed, split))

    # How sure it is

    @property
    def stderr(self) -> dict[str, float]:
        """NaN where there is none: no points to spare, or a parameter held at its bound."""
        errors = uncertainty.standard_errors(self._solution.root, self._noise)
        errors[self._solution.held] = np.nan
        return self._by_name(errors.tolist(), dict.fromkeys(self.problem.fixed, 0.0))

    @property
    def covariance(self) -> "pd.DataFrame":
        """By parameter name. To propagate errors use `uncertain`, which keeps more digits."""
        import pandas as pd

        root = self._noise * self._solution.root
        matrix = pd.DataFrame(root @ root.T, self.model.names, self.model.names)
        matrix.loc[self.at_bound] = matrix[self.at_bound] = np.nan
        return matrix.reindex(index=self.problem.order, columns=self.problem.order, fill_value=0.0)

    @cached_property
    def uncertain(self) -> dict[str, Any]:
        """The parameters as correlated numbers, so that ordinary arithmetic propagates errors."""
        from uncertainties import ufloat

        values = [*(self._solution.theta + self._solution.root @ self._sources)]
        for j in self._solution.held:
            values[j] = ufloat(self._solution.theta[j], np.nan)
        nothing = 0 * ufloat(0, 1)
        return self._by_name(values, {k: v + nothing for k, v in self.problem.fixed.items()})

    @cached_property
    def _sources(self) -> Array:
        """The independent errors, from which the covariance's root makes each parameter's."""
        from uncertainties import ufloat

        return np.array([self._noise * ufloat(0, 1) for _ in self._solution.root.T], dtype=object)

    def inverse(self, readings: Any, sigma: Any = None, within: Any = None) -> Any:
        """The x that gave these new readings of y, with the errors of both them and the curve.

        It is sought in the range of the data, or `within` (low, high). After a fit with unequal
        error bars, the readings need their own `sigma`.
        """
        from uncertainties import ufloat

        if len(self.data.x) > 1:
            raise InputError("A curve can be read backwards only if it has one predictor.")
        self._check_errors_exist()
        y = numbers(readings if np.iterable(readings) else [readings], "readings")
        if not len(y):
            raise InputError("Give at least one reading.")
        noise = self._new_noise(np.full(len(y), y.mean()), sigma) + np.zeros(len(y))
        level, error = uncertainty.weighted_mean(y, noise)
        if within is not None:  # it may hold dates
            (within,) = self.data.predictors.read_new(within)[0].values()
        x, slope = calibration.crossing(self, level, self.data.first_x, within)
        root = self._solution.root_at({name: np.array([x]) for name in self.data.x})[0]
        return x + (error * ufloat(0, 1) - root @ self._sources) / slope

    @property
    def _noise(self) -> float:
        """The size of the noise, in units of sigma if that is known."""
        return self.rmse if self.chi2 is None else 1.0

    @cached_property
    def directions(self) -> Array:
        """Columns that span the ways in which the weighted fit can move; Q, in X = QR."""
        return self._solution.root_at(self.working.x) / self.bars[:, None]

    @property
    def leverage(self) -> Array:
        """For each point, the share of a change in its y that the curve would follow."""
        return np.sum(self.directions**2, axis=1)

    def interval(
        self, x: Any, kind: str = "confidence", level: float = 0.95, sigma: Any = None
    ) -> tuple[Any, Any]:
        """(low, high) for the true curve at x, or with kind="prediction" for one new point.

        After a fit with unequal error bars, a prediction needs the new point's `sigma`.
        """
        if kind not in ("confidence", "prediction"):
            raise InputError(f"kind is {kind!r}, but must be 'confidence' or 'prediction'.")
        if not (isinstance(level, float) and 0 < level < 1):
            raise InputError(f"level is {level!r}, but must lie between 0 and 1, as in 0.95.")
        self._check_errors_exist()
        columns, shape = self.data.predictors.read_new(x)
        middle = self._solution.predict(columns)
        error = uncertainty.standard_errors(self._solution.root_at(columns), self._noise)
        if kind == "prediction":
            error = np.hypot(error, self._new_noise(middle, sigma))
        half = error * uncertainty.multiplier(level, self.dof if self.chi2 is None else None)
        low = np.maximum(middle - half, 0) if self.data.counts else middle - half
        return _shaped(low, shape), _shaped(middle + half, shape)

    def _check_errors_exist(self) -> None:
        if self.chi2 is None and not self.dof:
            raise InputError("No points are left to measure the noise. Add some, or give sigma.")
        if len(self.at_bound) == self.p:
            raise InputError("Every parameter is held at a bound, so the curve has no error.")

    def _new_noise(self, expected: Array, sigma: Any) -> Array | float:
        """The standard deviation of new readings with these expected values."""
        known = self.data.sigma
        if sigma is not None:
            return read_sigma(sigma, len(expected))
        if self.data.counts:
            return np.sqrt(np.maximum(expected, 0))
        if known is not None and np.ptp(known):
            raise InputError("The error bars differ, so give the new point's as sigma=.")
        return self.rmse if known is None else known[0]

    # Showing it

    def plot(
        self,
        bands: bool = False,
        xlabel: str | None = None,
        ylabel: str | None = None,
        *,
        ax: "Axes | None" = None,
        xscale: str | None = None,
        yscale: str | None = None,
        label: str | None = None,
    ) -> "Figure":
        """The data and the curve, over the residuals. `bands` adds both 95% bands.

        To join another fit's figure, pass its `axes[0]` as `ax`, and give each curve a `label`.
        """
        from curvelab.pictures.fit_plot import plot_fit

        return plot_fit(self, bands, (xlabel, ylabel), ax, (xscale, yscale), label)

    def __repr__(self) -> str:
        return report.plain(self)

    def _repr_html_(self) -> str:
        return report.rich(self)


def _shaped(values: Array, shape: tuple[int, ...]) -> Any:
    return values.reshape(shape) if shape else float(values[0])
