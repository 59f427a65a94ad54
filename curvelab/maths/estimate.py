"""A fitted model and its statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp
from scipy import special

from curvelab.errors import InputError
from curvelab.maths import inputs
from curvelab.maths.inputs import Array
from curvelab.maths.linear import column_lengths, sequential_sums, solve_linear
from curvelab.maths.nonlinear import solve_nonlinear
from curvelab.maths.problem import Problem, Solution, read_sigma


def solve(problem: Problem, near: Array | None = None) -> Solution:
    """`near` is the answer to almost the same problem, which spares a nonlinear fit its search."""
    problem.check_enough_points()
    if problem.model.is_linear:
        solution = solve_linear(problem)
        near = np.clip(solution.theta, *problem.limits)
        if np.array_equal(near, solution.theta):
            return solution
    return solve_nonlinear(problem, near)


def information(sse: Any, n: int, p: Any, penalty: float) -> Any:
    """AIC (penalty 2) or BIC (penalty ln n) as in R, where the noise level is a parameter too."""
    with np.errstate(divide="ignore"):
        return n * (np.log(2 * np.pi * sse / n) + 1) + penalty * (p + 1)


def random_folds(n: int, folds: int = 5, seed: int = 0) -> Iterator[tuple[Array, Array]]:
    """Deal n rows into folds. Yields the row numbers (train, test), once for each fold."""
    folds = inputs.whole_number(folds, "folds", 2, n)
    fold_of = (
        np.random.default_rng(inputs.whole_number(seed, "seed", 0, 2**63)).permutation(n) % folds
    )
    return ((np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds))


@dataclass(frozen=True, repr=False)
class HeldOut:
    """Errors on points that the fit did not see: `errors[i]` belongs to row `rows[i]`."""

    rows: Array
    errors: Array

    @property
    def mspe(self) -> float:
        """Mean squared prediction error. Unlike `mse`, it divides by the plain count."""
        return float(np.mean(self.errors**2))

    @property
    def rmspe(self) -> float:
        return self.mspe**0.5

    @property
    def mae(self) -> float:
        return float(np.mean(np.abs(self.errors)))

    def __repr__(self) -> str:
        return (
            f"Held-out error on {len(self.rows)} points: RMSPE {self.rmspe:.4g}, MAE {self.mae:.4g}"
        )


class Estimate:
    """Call it to predict: `line(6)`, `line([6, 7])` or `plane(new_table)`."""

    def __init__(self, problem: Problem, near: Array | None = None) -> None:
        self.problem, self.solution = problem, solve(problem, near)
        self.fitted = self.solution.predict(problem.x)
        self.residuals = problem.y - self.fitted
        self.n, self.p = len(problem.y), len(problem.model.params)
        self.dof = self.n - self.p

    def __call__(self, x: Any) -> Any:
        columns, shape = self.problem.predictors.read_new(x)
        return _shaped(self.solution.predict(columns), shape)

    @property
    def params(self) -> dict[str, float]:
        return dict(zip(self.problem.model.names, self.solution.theta.tolist()))

    @property
    def stderr(self) -> dict[str, float]:
        """NaN where there is none: no points to spare, or a parameter held at its bound."""
        names, held = self.problem.model.names, self.solution.at_bound
        if len(held) == self.p:
            return dict.fromkeys(names, np.nan)
        errors = self._noise * column_lengths(self.solution.root.T)
        return {name: np.nan if name in held else float(e) for name, e in zip(names, errors)}

    @cached_property
    def expr(self) -> sp.Expr:
        return self.solution.expression()

    @property
    def sse(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def mse(self) -> float:
        return self.sse / self.dof if self.dof else np.nan

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    @property
    def mae(self) -> float:
        return float(np.mean(np.abs(self.residuals)))

    @property
    def r2(self) -> float:
        y, span = self.problem.y, np.ptp(self.problem.y)
        return (
            1 - float(np.sum((self.residuals / span) ** 2) / np.var(y / span)) / self.n
            if span
            else np.nan
        )

    @property
    def adj_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.n - 1) / self.dof if self.dof else np.nan

    @property
    def chi2(self) -> float | None:
        """None unless `sigma` was given."""
        return None if self.problem.sigma is None else self._loss

    @property
    def aic(self) -> float:
        return self._information(2)

    @property
    def bic(self) -> float:
        return self._information(np.log(self.n))

    @cached_property
    def directions(self) -> Array:
        """Orthonormal columns that span the ways in which the weighted fit can move."""
        return self.solution.spread(self.problem.x) * self.problem.weights[:, None]

    @property
    def leverage(self) -> Array:
        """For each point, the share of a change in its y that the curve would follow."""
        return np.sum(self.directions**2, axis=1)

    @property
    def _loss(self) -> float:
        return float(np.sum((self.residuals * self.problem.weights) ** 2))

    @property
    def _noise(self) -> float:
        return self.rmse if self.problem.sigma is None else 1.0

    def _information(self, penalty: float) -> float:
        if not self.dof:
            return np.nan
        weights = 2 * np.log(self.problem.weights).sum()
        return float(information(self._loss, self.n, self.p, penalty) - weights)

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
        known, tail = self.problem.sigma, (1 + level) / 2
        if known is None and not self.dof:
            raise InputError(
                "No points are left over to measure the noise. Add some, or give sigma."
            )
        if len(self.solution.at_bound) == self.p:
            raise InputError("Every parameter is held at a bound, so there is no interval.")
        columns, shape = self.problem.predictors.read_new(x)
        error = self._noise * np.linalg.norm(self.solution.spread(columns), axis=1)
        if kind == "prediction":
            if sigma is None and known is not None and np.ptp(known):
                raise InputError("The error bars differ, so give the new point's as sigma=.")
            own = self.rmse if known is None else known[0]
            error = np.hypot(error, own if sigma is None else read_sigma(sigma, error))
        half = error * (special.stdtrit(self.dof, tail) if known is None else special.ndtri(tail))
        middle = self.solution.predict(columns)
        return _shaped(middle - half, shape), _shaped(middle + half, shape)

    def anova(self) -> pd.DataFrame:
        """What each term takes off the sum of squares, after the terms before it."""
        model = self.problem.model
        if not model.is_linear or self.solution.at_bound:
            raise InputError(
                "ANOVA needs a model that is linear in its parameters, with none at a bound. "
                "Compare other models by aic or held_out()."
            )
        order = sorted(range(self.p), key=lambda j: not model.slopes[j].is_number)
        terms = [j for j in order if not model.slopes[j].is_number]
        sums = sequential_sums(self.problem, order)[self.p - len(terms) :]
        table = pd.DataFrame(
            {"df": [1] * len(terms) + [self.dof], "sum_sq": [*sums, self._loss]},
            index=[str(model.slopes[j]) for j in terms] + ["Residuals"],
        )
        table["mean_sq"] = table["sum_sq"] / table["df"].where(table["df"] > 0)
        table["F"] = (table["mean_sq"] / table["mean_sq"].iloc[-1]).where(
            np.arange(len(table)) < len(terms)
        )
        table["p"] = special.fdtrc(1, self.dof, table["F"].to_numpy())
        return table

    def held_out(
        self, folds: int | None = None, seed: int = 0, split: float | None = None
    ) -> HeldOut:
        """Refit without some points, and predict those.

        By default each point is held out once, in 5 random folds. With `split`, the fit sees the
        first rows (a count, or a fraction below 1) and predicts the rest: a test in time.
        """
        if split is None:
            parts = list(random_folds(self.n, min(5, self.n) if folds is None else folds, seed))
        else:
            cut = round(split * self.n) if isinstance(split, float) and 0 < split < 1 else split
            cut = inputs.whole_number(cut, "split", 1, self.n - 1)
            parts = [(np.arange(cut), np.arange(cut, self.n))]
        errors = np.zeros(self.n)
        for train, test in parts:
            try:
                solution = solve(self.problem.rows(train), self.solution.theta)
            except InputError as error:
                raise type(error)(f"With {len(test)} of the points held out: {error}") from None
            errors[test] = self.problem.y[test] - solution.predict(self.problem.rows(test).x)
        rows = np.sort(np.concatenate([test for _, test in parts]))
        return HeldOut(rows, errors[rows])


def _shaped(values: Array, shape: tuple[int, ...]) -> Any:
    return values.reshape(shape) if shape else float(values[0])
