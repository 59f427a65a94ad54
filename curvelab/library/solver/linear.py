"""A model that is linear in its parameters: one least-squares solve, on well-spread columns."""

from dataclasses import dataclass, replace
from decimal import localcontext
from itertools import pairwise

import numpy as np

from curvelab.library.arrays import EPS, Array, Columns, column_lengths, length
from curvelab.library.errors import FitError, UndefinedError, listing
from curvelab.library.inputs.models import Model
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths.least_squares import least_squares
from curvelab.library.maths.scores import falls_in_sse
from curvelab.library.maths.uncertainty import covariance_root, standard_errors
from curvelab.library.solver.basis import Basis, decimals, find_ladders
from curvelab.library.solver.bounds import within
from curvelab.library.solver.solution import Solution

WELL_SPREAD = 1e4  # a condition number that costs four digits; past it, try plain powers too
REDUNDANT = 1e-12  # unit columns that combine to less than this leave four digits at most
INVOLVED = 1e-6  # a smaller weight in such a combination is only rounding
LEAST_LEFT = 1e-3  # of what the data say; with less left over, a fit to part of them starts afresh
CANCELS = 6  # digits; a polynomial that would lose more is written in powers of (x − centre)

POLISH_DIGITS = 40
POLISH_ALWAYS = 200  # entries of the design matrix: cheap, and a hand example comes out exact
POLISH_AT_MOST = 50_000  # entries: about 50 ms
POLISH_BELOW = 1e-12  # between those sizes, polish only if a parameter may be less exact than this
POLISHABLE = 1e6  # the polish squares the condition number, so past this it cannot help


@dataclass(frozen=True)
class LinearSolution(Solution):
    """Predicts from the basis's own coefficients, since the parameters may cancel to nonsense."""

    basis: Basis
    c: Array
    c_root: Array

    def predict(self, x: Columns) -> Array:
        return self.basis(x) @ self.c + self.model.offset(x)

    def cov_factor_at(self, x: Columns) -> Array:
        return self.basis(x) @ self.c_root

    def moved(self, z: Array) -> Solution:
        return replace(self, theta=self.theta + self.cov_factor @ z, c=self.c + self.c_root @ z)

    def stretched(self, by: Array) -> Solution:
        return replace(self, cov_factor=self.cov_factor @ by, c_root=self.c_root @ by)

    def for_display(self) -> tuple[Model, Array]:
        basis = self.basis
        far = {
            name: places[1:]
            for name, places in basis.ladders.items()
            if len(places) > 2 and len(places[1:]) * np.log10(basis.magnification(name)) > CANCELS
        }
        if not far:
            return self.model, self.theta
        centres = {j: basis.ranges[name][0] for name, places in far.items() for j in places}
        return self.model.about(centres), basis.conversion(centred=far) @ self.c


@np.errstate(all="ignore")
def solve_linear(problem: Problem) -> Solution:
    model, data = problem.model, problem.data
    target = data.weighted(data.y - model.offset(data.x))

    def solved_with(basis: Basis) -> tuple[float, Basis, Array, Array]:
        X = data.weighted(basis(data.x).T).T
        c, R = least_squares(X, target)
        if not np.isfinite(c).all():
            _check_defined(problem, X.sum(axis=1) + target)
        return _condition(R), basis, c, R

    attempts = [solved_with(Basis(model, data.x, find_ladders(model)))]
    if attempts[0][0] > WELL_SPREAD and np.isfinite(problem.jacobian(attempts[0][2])).all():
        attempts.append(solved_with(Basis(model, data.x, {})))  # best where x spans many decades
    condition, basis, c, R = min(attempts, key=lambda attempt: attempt[0])
    _check_independent(problem, basis, R, condition)

    c_root, convert = covariance_root(R), basis.conversion()
    theta, held = convert @ c, list[int]()
    error = EPS * condition * length(target) * standard_errors(convert @ c_root, 1)
    size = len(target) * len(c)
    needed = size <= POLISH_AT_MOST and np.any(error > POLISH_BELOW * np.abs(theta))
    if condition < POLISHABLE and (size <= POLISH_ALWAYS or needed):
        c, theta = _polished(problem, basis, c, c_root)
    if problem.bounds:
        c, c_root, theta, held = within(problem.limits, basis, c, c_root)
    return LinearSolution(model, theta, convert @ c_root, held, basis, c, c_root)


def _condition(R: Array) -> float:
    """The factor by which the solve can magnify rounding, whatever the columns' units."""
    sizes = np.linalg.svd(R / column_lengths(R), compute_uv=False)
    return float(sizes[0] / sizes[-1]) if sizes[-1] else np.inf


def _polished(problem: Problem, basis: Basis, c: Array, root: Array) -> tuple[Array, Array]:
    """Converting back cancels digits, so first win more: fit the residuals, worked out in long
    decimals. This is iterative refinement (Björck, BIT 7, 1967)."""
    data = problem.data
    with localcontext(prec=POLISH_DIGITS):
        X, long_c = basis(data.x, decimals), decimals(c)
        r = decimals(data.y - problem.model.offset(data.x)) - X @ long_c
        if data.sigma is not None:
            r = r / decimals(data.sigma) ** 2
        long_root = decimals(root)
        long_c = long_c + long_root @ (long_root.T @ (X.T @ r))
        return long_c.astype(float), (basis.conversion(decimals) @ long_c).astype(float)


def sequential_sums(problem: Problem, order: list[int]) -> Array:
    """How far the sum of squares falls as each term joins the model, in this order."""
    model, data = problem.model, problem.data

    def climbed(places: list[int]) -> list[int]:
        """A power can be swapped only if all the lower ones have joined before it."""
        breaks = (
            k for k, pair in enumerate(pairwise(map(order.index, places))) if pair[0] > pair[1]
        )
        return places[: next(breaks, len(places)) + 1]

    basis = Basis(model, data.x, {k: climbed(v) for k, v in find_ladders(model).items()})
    X = data.weighted(basis(data.x).T[order]).T
    return falls_in_sse(X, data.weighted(data.y - model.offset(data.x)))


def update_for_rows(Q: Array, r: Array) -> Array | None:
    """How far a fit would move in each of its directions if it had only some of its points.

    Q and r hold those points' rows. All of Q has perpendicular columns, so the normal equations
    are safe, unless these rows say almost nothing in some direction. Then the answer is None.
    """
    shares, axes = np.linalg.eigh(Q.T @ Q)
    return axes @ (r @ Q @ axes / shares) if shares[0] > LEAST_LEFT else None


def _check_defined(problem: Problem, values: Array) -> None:
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise UndefinedError(int(row), {name: x[row] for name, x in problem.data.x.items()})


def _check_independent(problem: Problem, basis: Basis, R: Array, condition: float) -> None:
    """Refuse columns that combine to nothing, within their own rounding."""
    rounding = 4 * basis.rounding()
    if condition * (REDUNDANT + rounding.sum()) < 1:
        return
    _, sizes, directions = np.linalg.svd(R / column_lengths(R))
    for size, weights in zip(sizes[::-1], np.abs(directions[::-1])):
        if size < REDUNDANT + weights @ rounding:
            raise FitError(_why_redundant(problem, np.flatnonzero(weights > INVOLVED).tolist()))


def _why_redundant(problem: Problem, places: list[int]) -> str:
    model, x = problem.model, problem.data.x
    names = [model.names[j] for j in places]
    columns = [name for name in x if any(name in model.term(j)[1] for j in places)]
    for name in columns:
        if np.ptp(x[name]) <= 16 * EPS * np.abs(x[name]).max():
            return f"The column {name} is constant, so its effect cannot be measured. Leave it out."
    if len(names) == 1:
        return f"The term of {names[0]} is zero at every point. Remove it from the model."
    powers = [model.powers[j] for j in places]
    if len(columns) > 1 and all(power and power[1] in (0, 1) for power in powers):
        return (
            f"The columns {listing(columns)} are linearly dependent: one repeats or follows from "
            "the rest and the intercept, so their effects cannot be told apart. Leave one out."
        )
    return (
        f"{listing(names)} cannot be told apart on these data: one of their terms follows from "
        "the rest. Remove a term, lower the degree, or spread the points out."
    )
