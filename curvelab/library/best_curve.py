"""The best curve of a fit, and how close it comes to the points."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import progress, solver
from .arrays import ROUNDOFF, Array, Columns, length
from .errors import FitError, InputError
from .inputs.groups import RUN, Grouped
from .inputs.problem import Problem
from .inputs.splits import read_splits
from .maths import likelihood, scores, uncertainty
from .maths.validation import HeldOut, cross_validate

if TYPE_CHECKING:
    import pandas as pd
    import sympy as sp


class BestCurve:
    """The first part of `Fit`. Names that begin with _ are for curvelab's own use."""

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

    def __call__(self, x: Any, group: Any = None) -> Any:
        columns, shape = self._read_new(x, group)
        return shaped(self._solution.predict(columns), shape)

    def _read_new(self, x: Any, group: Any) -> tuple[Columns, tuple[int, ...]]:
        """The columns to predict at, in the run labelled `group`, and the prediction's shape."""
        columns, shape = self._data.predictors.read_new(x)
        if isinstance(self._model, Grouped):
            columns[RUN] = np.full(math.prod(shape), self._model.number_of(group))
        elif group is not None:
            raise InputError("This fit has no groups, so leave out group.")
        return columns, shape

    # The curve

    @property
    def params(self) -> dict[str, float]:
        return self._by_name(self._solution.theta.tolist(), self._problem.fixed)

    def _by_name(self, free: Iterable[Any], fixed: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(zip(self._model.names, free), **fixed)
        return {name: values[name] for name in self._problem.order}

    @cached_property
    def expr(self) -> "sp.Expr | dict[Any, sp.Expr]":
        """With groups, there is one for each run, by its label."""
        model, theta = self._solution.for_display()
        if isinstance(model, Grouped):
            return dict(zip(model.labels, map(model.formula.at, theta[model.indices])))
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
    def _loss(self) -> float:
        """What the fit has made smallest."""
        return float(self.pulls @ self.pulls)

    @property
    def chi2(self) -> float | None:
        """None unless the noise is known. For counts, it is the deviance."""
        return self._loss if self._data.is_noise_known else None

    @property
    def pvalue(self) -> float | None:
        """The chance of so high a χ², if the model and the errors are right."""
        if self.chi2 is None:
            return None
        if not self.dof:
            return np.nan
        if self._data.counts:
            return likelihood.chance_of_deviance(self.chi2, self.bars**2, self._Q)
        return uncertainty.chance_of_chi2(self.chi2, self.dof)

    @property
    def aic(self) -> float:
        return self._information(charge=2)

    @property
    def bic(self) -> float:
        return self._information(charge=np.log(self.n))

    def _information(self, charge: float) -> float:
        if self.chi2 is not None:
            return scores.information_from_chi2(self.chi2, self.p, float(charge))
        # As in R, weights add the logarithm of each point's relative variance.
        score = scores.information(self._loss, self.n, self.p, charge) + 2 * np.log(self.bars).sum()
        return float(score) if self.dof else np.nan

    def anova(self) -> "pd.DataFrame":
        """What each term takes off the sum of squares, after the terms before it."""
        model = self._model
        is_plain = model.is_linear and self._data.is_ordinary and not self._at_bound
        if isinstance(model, Grouped) or not is_plain:
            raise InputError(
                "ANOVA needs a model that is linear in its parameters, with none at a bound, "
                "and no counts, sigma_x or groups. Compare other models by aic or held_out()."
            )
        # The intercept joins first, and gets no row.
        terms = [j for j in range(self.p) if j not in model.constants]
        falls = solver.sequential_sums(self._problem, [*model.constants, *terms])
        sums = np.r_[falls[len(model.constants) :], self._loss]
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
            solution = solver.solve_part(self._problem.rows(train), self._solution.theta)
        except InputError as error:
            kind = FitError if isinstance(error, FitError) else InputError
            raise kind(f"With {len(test)} of the points held out: {error}") from None
        return solution.predict(self._data.rows(test).x)

    @cached_property
    def _Q(self) -> Array:
        """Q of the weighted Jacobian's QR: orthonormal ways in which the fitted values can move."""
        return self._solution.cov_factor_at(self._working.x) / self.bars[:, None]


def shaped(values: Array, shape: tuple[int, ...]) -> Any:
    """In the shape of the x that they belong to. One x gets a plain float."""
    return values.reshape(shape) if shape else float(values[0])
