"""The numbers of a fit: its parameters, how close it comes, and how sure it is."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import progress, solver
from .arrays import ROUNDOFF, Array, length
from .errors import FitError, InputError
from .inputs.data import read_sigma
from .inputs.problem import Problem
from .inputs.splits import read_splits
from .inputs.values import numbers
from .maths import scores, uncertainty
from .maths.validation import HeldOut, cross_validate

if TYPE_CHECKING:
    import pandas as pd
    import sympy as sp


class Estimate:
    """All of `Fit` but its display. Names that begin with _ are for curvelab's own use."""

    def __init__(self, problem: Problem, solution: solver.Solution) -> None:
        self._problem = problem
        self._solution = solution
        self._model = problem.model
        self._data = problem.data
        self.fitted: Array = solution.predict(self._data.x)
        self.residuals: Array = self._data.y - self.fitted
        self.n = len(self._data.y)
        self.p = len(self._model.names)
        self._at_bound = [self._model.names[j] for j in solution.at_bound]
        self.dof = self.n - self.p + len(self._at_bound)  # one at its bound uses up no point
        # Each point's standard deviation about the curve, and its residual in units of that. With
        # no sigma these are 1, and the plain residuals.
        self._working = solution.working or self._data
        self.bars: Array = 1 / self._working.weights
        self.pulls: Array = (
            self._data.weighted(self.residuals) if solution.pulls is None else solution.pulls
        )

    def __call__(self, x: Any) -> Any:
        columns, shape = self._data.predictors.read_new(x)
        return _shaped(self._solution.predict(columns), shape)

    # The curve

    @property
    def params(self) -> dict[str, float]:
        return self._by_name(self._solution.theta.tolist(), self._problem.fixed)

    def _by_name(self, free: Iterable[Any], fixed: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(zip(self._model.names, free), **fixed)
        return {name: values[name] for name in self._problem.order}

    @cached_property
    def expr(self) -> "sp.Expr":
        model, theta = self._solution.for_display()
        return model.formula.at(theta)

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
        y = self._data.y
        unit = np.ptp(y)  # in this unit, no square can overflow
        if not unit:
            return np.nan
        sse = np.sum((self.residuals / unit) ** 2)
        sst = np.sum(((y - y.mean()) / unit) ** 2)
        return float(scores.r_squared(sse, sst))

    @property
    def adj_r2(self) -> float:
        return float(scores.adjusted_r_squared(self.r2, self.n, self.dof))

    @property
    def chi2(self) -> float | None:
        """None unless the noise is known. For counts, it is the deviance."""
        return None if self._working.sigma is None else float(self.pulls @ self.pulls)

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
        model = self._model
        if not (model.is_linear and self._data.is_ordinary) or self._at_bound:
            raise InputError(
                "ANOVA needs a model that is linear in its parameters, with none at a bound, "
                "and neither counts nor sigma_x. Compare other models by aic or held_out()."
            )
        # The intercept joins first, and gets no row.
        terms = [j for j in range(self.p) if j not in model.constants]
        falls = solver.sequential_sums(self._problem, [*model.constants, *terms])
        sums = np.r_[falls[len(model.constants) :], self.chi2 or self.sse]
        sums[sums < (ROUNDOFF * length(self._data.weighted(self._data.y))) ** 2] = 0
        return scores.anova([model.term(j)[0] for j in terms], sums[:-1], sums[-1], self.dof)

    def held_out(
        self, folds: int | None = None, seed: int = 0, split: float | None = None
    ) -> HeldOut:
        """Refit without some points, and predict those.

        By default each point is held out once, in 5 random folds. With `split`, the fit sees the
        first rows (a count, or a fraction below 1) and predicts the rest: a test in time.
        """
        splits = read_splits(self.n, folds, seed, split)
        with progress.shown():
            return cross_validate(self._data.y, self._predict_unseen, splits)

    def _predict_unseen(self, train: Array, test: Array) -> Array:
        # A plain linear fit can be updated to suit the training rows, with no new factorisation.
        if self._model.is_linear and self._data.is_ordinary and not self._problem.bounds:
            shift = solver.update_for_rows(self._Q[train], self.pulls[train])
            if shift is not None:
                return self.fitted[test] + self.bars[test] * (self._Q[test] @ shift)
        try:
            solution = solver.solve(self._problem.rows(train), warm_start=self._solution.theta)
        except InputError as error:
            kind = FitError if isinstance(error, FitError) else InputError
            raise kind(f"With {len(test)} of the points held out: {error}") from None
        return solution.predict(self._data.rows(test).x)

    @cached_property
    def _Q(self) -> Array:
        """Q of the weighted Jacobian's QR: orthonormal ways in which the fitted values can move."""
        return self._solution.cov_factor_at(self._working.x) / self.bars[:, None]

    # How sure it is

    @property
    def _noise(self) -> float:
        """The size of the noise, in units of sigma if that is known."""
        return self.rmse if self.chi2 is None else 1.0

    @property
    def stderr(self) -> dict[str, float]:
        """NaN where there is none: no points to spare, or a parameter at its bound."""
        errors = uncertainty.standard_errors(self._solution.cov_factor, self._noise)
        errors[self._solution.at_bound] = np.nan
        return self._by_name(errors.tolist(), dict.fromkeys(self._problem.fixed, 0.0))

    @property
    def covariance(self) -> "pd.DataFrame":
        """By parameter name. To propagate errors use `uncertain`, which keeps more digits."""
        import pandas as pd

        factor = self._noise * self._solution.cov_factor
        matrix = pd.DataFrame(factor @ factor.T, self._model.names, self._model.names)
        matrix.loc[self._at_bound] = matrix[self._at_bound] = np.nan
        order = self._problem.order
        return matrix.reindex(index=order, columns=order, fill_value=0.0)

    @cached_property
    def uncertain(self) -> dict[str, Any]:
        """The parameters as correlated numbers, so that ordinary arithmetic propagates errors."""
        from uncertainties import ufloat

        theta = self._solution.theta
        values = [*(theta + self._solution.cov_factor @ self._error_sources)]
        for j in self._solution.at_bound:
            values[j] = ufloat(theta[j], np.nan)
        no_error = 0 * ufloat(0, 1)
        return self._by_name(values, {k: v + no_error for k, v in self._problem.fixed.items()})

    @cached_property
    def _error_sources(self) -> Array:
        """Independent errors, which the covariance's factor combines into each parameter's."""
        from uncertainties import ufloat

        sources = [self._noise * ufloat(0, 1) for _ in self._solution.cov_factor.T]
        return np.array(sources, dtype=object)

    def inverse(self, readings: Any, sigma: Any = None, within: Any = None) -> Any:
        """The x that gave these new readings of y, with the errors of both them and the curve.

        It is sought in the range of the data, or `within` (low, high). After a fit with unequal
        error bars, the readings need their own `sigma`.
        """
        from uncertainties import ufloat

        if len(self._data.x) > 1:
            raise InputError("A curve can be read backwards only if it has one predictor.")
        self._check_errors_exist()
        y = numbers(readings if np.iterable(readings) else [readings], "readings")
        if not len(y):
            raise InputError("Give at least one reading.")
        # Average the readings, and find where the curve has that height.
        noise = self._new_noise(np.full(len(y), y.mean()), sigma) + np.zeros(len(y))
        level, error = uncertainty.weighted_mean(y, noise)
        if within is not None:  # it may hold dates
            (within,) = self._data.predictors.read_new(within)[0].values()
        x, slope = solver.crossing(self, level, self._data.first_x, within)
        # An error in the level, or in the curve's height, moves x by that error over the slope.
        factor = self._solution.cov_factor_at({name: np.array([x]) for name in self._data.x})[0]
        return x + (error * ufloat(0, 1) - factor @ self._error_sources) / slope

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
        columns, shape = self._data.predictors.read_new(x)
        middle = self._solution.predict(columns)
        error = uncertainty.standard_errors(self._solution.cov_factor_at(columns), self._noise)
        if kind == "prediction":
            error = np.hypot(error, self._new_noise(middle, sigma))
        half = error * uncertainty.multiplier(level, self.dof if self.chi2 is None else None)
        low = np.maximum(middle - half, 0) if self._data.counts else middle - half
        return _shaped(low, shape), _shaped(middle + half, shape)

    def _check_errors_exist(self) -> None:
        if self.chi2 is None and not self.dof:
            raise InputError("No points are left to measure the noise. Add some, or give sigma.")
        if len(self._at_bound) == self.p:
            raise InputError("Every parameter is held at a bound, so the curve has no error.")

    def _new_noise(self, expected: Array, sigma: Any) -> Array | float:
        """The standard deviation of new readings with these expected values."""
        known = self._data.sigma
        if sigma is not None:
            return read_sigma(sigma, len(expected))
        if self._data.counts:
            return np.sqrt(np.maximum(expected, 0))
        if known is not None and np.ptp(known):
            raise InputError("The error bars differ, so give the new point's as sigma=.")
        return self.rmse if known is None else known[0]


def _shaped(values: Array, shape: tuple[int, ...]) -> Any:
    return values.reshape(shape) if shape else float(values[0])
