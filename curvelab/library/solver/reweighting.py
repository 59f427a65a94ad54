"""Counts, and errors in x: start from an ordinary weighted fit, and move it to the true best.

Near any curve, either kind looks like an ordinary problem on "working" data. For counts that is
Fisher's scoring. For errors in x it is orthogonal distance regression (Boggs, Byrd and Schnabel,
SIAM J. Sci. Stat. Comput. 8, 1987), which for a line is York's solution.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import EPS, Array, length
from curvelab.library.errors import FitError
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import gauss_newton, likelihood
from curvelab.library.maths.least_squares import factor
from curvelab.library.maths.uncertainty import covariance_root

from .solution import Solution

MAX_STEPS = 60
MAX_ROUNDS = 40
TOLERANCE = 1e-7  # of the residuals' length: under a millionth of a standard error
CONVERGED = 1e-4  # standard errors; a round that moves the curve less has changed nothing
# For counts.
NEARLY_NONE = 1e-6  # an empty bin presses the curve no lower than minus this
TOO_FEW = 1e-3  # of a count; a curve below zero is pulled up as if it were at this fraction
DECISIVE = 0.5  # a total leverage at which some bins all but settle a parameter alone
# For errors in x.
STEP = 1e-3  # of sigma_x: the step of the finite difference that gives a slope
MAX_SHIFTS = 40
SHIFT_TOLERANCE = 1e-5  # of sigma_x; the distance is then right to the square of that


class Residuals(NamedTuple):
    """The squares of `r` add up to χ². Raising the curve by `scale` lowers each by 1."""

    r: Array
    scale: Array
    working: Data


OrdinarySolver = Callable[[Problem, Array | None], Solution]


@np.errstate(all="ignore")
def solve_by_reweighting(
    problem: Problem, warm_start: Array | None, solve: OrdinarySolver
) -> Solution:
    data = problem.data
    # Find the right local minimum with approximate weights.
    solution = solve(replace(problem, data=_approximate(data), is_rough=True), warm_start)
    for _ in range(MAX_ROUNDS):
        # Minimise the true loss. With no bound in the way, that is the answer.
        solution, residuals, converged = _minimise(problem, solution)
        if converged and not solution.at_bound:
            break
        # An ordinary solve takes up or lets go of bounds, and says so if there is no best fit.
        working = residuals.working
        before = solution.predict(working.x)
        solution = solve(replace(problem, data=working), solution.theta)
        move = working.weighted(solution.predict(working.x) - before)
        if length(move) < CONVERGED and np.isfinite(residuals.r).all():
            residuals = _residuals(data, solution, None)
            break
    else:
        why = "A count is Poisson only if the curve is above zero. " if data.counts else ""
        raise FitError(f"The fit did not converge. {why}Try a simpler model, bounds or a start.")
    # The covariance is that of the working problem.
    working = (
        _with_variance_floor(solution, residuals.working) if data.counts else residuals.working
    )
    solution = solution.with_cov_factor_times(_cov_correction(solution, working))
    return replace(solution, pulls=residuals.r, working=working)


def _ordinary(data: Data, sigma: Array, **changes: Any) -> Data:
    """The data with plain error bars in y, and no other kind of noise."""
    return replace(data, sigma=sigma, sigma_x=None, counts=False, **changes)


def _approximate(data: Data) -> Data:
    """Ordinary data, with weights that need no curve."""
    if data.sigma is None or data.sigma_x is None:
        return _ordinary(data, np.sqrt(data.y + 1))
    x = data.first_x
    y = data.y
    # Take the slope from a point's two neighbours, but no less than that across all the data.
    order = np.argsort(x)
    rank = np.argsort(order)
    left, right = order.take([rank - 1, rank + 1], mode="clip")
    local = np.abs(y[right] - y[left]) / np.maximum(x[right] - x[left], 2 * data.sigma_x)
    slope = np.fmax(np.where(data.sigma_x > 0, local, 0), np.ptp(y) / (np.ptp(x) or 1))
    return _ordinary(data, likelihood.effective_sigma(data.sigma, data.sigma_x, slope))


def _residuals(data: Data, solution: Solution, last: Residuals | None) -> Residuals:
    """`last` belongs to a curve close by, if there is one."""
    if data.counts:
        return _deviance_residuals(data, solution)
    return _orthogonal_residuals(data, solution, last.working.first_x if last else data.first_x)


def _deviance_residuals(data: Data, solution: Solution) -> Residuals:
    y = data.y
    mu = solution.predict(data.x)
    r = np.where(mu > 0, likelihood.deviance_residuals(y, mu), np.nan)
    scale = np.where(np.abs(r) > np.sqrt(EPS), mu * r / (y - mu), np.sqrt(mu))
    # At an empty bin, r = −√(2μ) is infinitely steep at zero. Near there, follow its tangent.
    at_zero = (y == 0) & (mu < NEARLY_NONE)
    scale[at_zero] = np.sqrt(2 * NEARLY_NONE)
    r[at_zero] = -(mu[at_zero] + NEARLY_NONE) / scale[at_zero]
    # A count's variance is its mean, kept above zero.
    floor = np.where(y == 0, NEARLY_NONE, np.where(mu > 0, 0, TOO_FEW * y))
    return Residuals(r, scale, _ordinary(data, np.sqrt(np.maximum(mu, floor))))


def _orthogonal_residuals(data: Data, solution: Solution, foot: Array) -> Residuals:
    """Each point's distance from the curve, in units of its errors.

    `foot` is a first guess at the x of the nearest point on the curve.
    """
    ((name, x),) = data.x.items()
    y = data.y
    sigma_y = data.sigma
    sigma_x = data.sigma_x
    assert sigma_y is not None and sigma_x is not None

    def tangent(at: Array) -> tuple[Array, Array, Array]:
        """The tangent's residual at x, its slope, and the point's squared distance from `at`."""
        sides = at + np.array([[-STEP], [0], [STEP]]) * sigma_x
        values = solution.predict({name: sides.ravel()}).reshape(3, -1)
        behind, ahead = np.diff(values, axis=0) / np.diff(sides, axis=0)
        slope = (np.fmin(behind, ahead) + np.fmax(behind, ahead)) / 2  # one side may be undefined
        slope[np.isnan(slope)] = 0
        distance = ((y - values[1]) / sigma_y) ** 2 + np.fmax(((at - x) / sigma_x) ** 2, 0)
        return y - values[1] + slope * (at - x), slope, distance

    damping = np.ones(len(x))
    vertical, slope, distance = tangent(foot)
    for _ in range(MAX_SHIFTS):
        # Step to the nearest point on the tangent.
        step = damping * (x + likelihood.likeliest_shift(vertical, sigma_y, sigma_x, slope) - foot)
        if not np.any(np.abs(step) > SHIFT_TOLERANCE * sigma_x):
            break
        # Keep the step where it comes closer. Elsewhere, try half as far next time.
        trial = tangent(foot + step)
        closer = trial[2] <= distance
        foot = np.where(closer, foot + step, foot)
        vertical, slope, distance = np.where(closer, trial, (vertical, slope, distance))
        damping[~closer] /= 2
    # The working data lie at the feet, with the same residuals in units of the effective sigma.
    sigma = likelihood.effective_sigma(sigma_y, sigma_x, slope)
    r = np.copysign(np.sqrt(distance), vertical)
    working_y = solution.predict({name: foot}) + r * sigma
    return Residuals(r, sigma, _ordinary(data, sigma, x={name: foot}, y=working_y))


def _minimise(problem: Problem, start: Solution) -> tuple[Solution, Residuals, bool]:
    """Gauss-Newton on the true loss. Returns the curve, its residuals, and whether it converged.

    It works in z, which counts standard errors, so that no polynomial is ill-conditioned.
    """
    low, high = problem.limits
    latest = None

    @lru_cache(maxsize=2)
    def evaluate(z: tuple[float, ...]) -> tuple[Solution, Residuals]:
        nonlocal latest
        solution = start.moved(np.array(z))
        found = _residuals(problem.data, solution, latest)
        if np.isfinite(found.r).all():
            latest = found
        return solution, found

    def residuals(z: Array) -> Array:
        solution, found = evaluate(tuple(z))
        inside = not problem.bounds or np.all((low <= solution.theta) & (solution.theta <= high))
        return found.r if inside else found.r * np.nan

    def jacobian(z: Array) -> Array:
        progress.report("Refining the fit")
        solution, found = evaluate(tuple(z))
        return solution.cov_factor_at(found.working.x) / found.scale[:, None]

    z = np.zeros(start.cov_factor.shape[1])
    if not len(z) or not np.isfinite(residuals(z)).all():
        return *evaluate(tuple(z)), False
    approximate = _approximate(problem.data)
    rounding = 8 * EPS * length(approximate.weighted(approximate.y)) + 100 * SHIFT_TOLERANCE**2
    run = gauss_newton.iterate(
        residuals,
        jacobian,
        z,
        damped=True,
        max_steps=MAX_STEPS,
        tolerance=TOLERANCE,
        rounding=rounding,
    )
    return *evaluate(tuple(run.iterates[-1])), run.reason == "converged"


def _cov_correction(solution: Solution, working: Data) -> Array:
    """What the solution's covariance factor must be multiplied by, to suit the working weights."""
    J = working.weighted(solution.cov_factor_at(working.x).T).T
    return covariance_root(factor(J, working.y)[0])


def _with_variance_floor(solution: Solution, working: Data) -> Data:
    """Keep empty bins where the curve rests on zero from seeming to be perfectly known.

    The weight 1/μ is infinite there. In truth m such bins raise the deviance by 1 when they expect
    half a count between them, which a variance of 1/4m imitates.
    """
    variance = 1 / working.weights**2
    # Find m: the most empty bins that all have a variance below 1/4m.
    smallest = np.sort(variance[working.y == 0])
    m = np.count_nonzero(smallest < 1 / (4 * np.arange(1, len(smallest) + 1)))
    if not m:
        return working
    on_zero = (working.y == 0) & (variance < 1 / (4 * m))
    # A tail that dies away by itself has little leverage, and needs no floor.
    Q = solution.cov_factor_at(working.x) @ _cov_correction(solution, working)
    if np.sum((Q * working.weights[:, None])[on_zero] ** 2) < DECISIVE:
        return working
    return replace(working, sigma=np.sqrt(np.where(on_zero, 1 / (4 * m), variance)))
