"""Counts, and errors in x: start from an ordinary weighted fit, and move it to the true best.

Near any curve, either kind looks like an ordinary problem on "working" data. For counts that is
Fisher's scoring. For errors in x it is orthogonal distance regression (Boggs, Byrd and Schnabel,
SIAM J. Sci. Stat. Comput. 8, 1987), which for a line is York's solution.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import EPS, Array, length
from curvelab.library.errors import FitError
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import gauss_newton, likelihood
from curvelab.library.maths.least_squares import factor
from curvelab.library.maths.uncertainty import covariance_root
from curvelab.library.solver.solution import Solution

MOST_STEPS, MOST_ROUNDS = 60, 40
FINISHED = 1e-7  # of the residuals' length: under a millionth of a standard error
SETTLED = 1e-4  # standard errors; a round that moves the curve less has changed nothing
NEARLY_NONE = 1e-6  # counts: an empty bin presses the curve no lower than minus this
TOO_FEW = 1e-3  # of a count; a curve below that share of it is pulled up no harder
DECISIVE = 0.5  # a total leverage at which some bins all but settle a parameter alone
NUDGE = 1e-3  # of sigma_x: the step for a slope
MOST_SHIFTS, SHIFTED = 40, 1e-5  # of sigma_x; the miss is then right to the square of that


class Misses(NamedTuple):
    """Their squares add up to χ². Moving the curve by `scale` changes each by 1."""

    r: Array
    scale: Array
    working: Data


Solve = Callable[[Problem, Array | None], Solution]


@np.errstate(all="ignore")
def solve_with_noise(problem: Problem, warm_start: Array | None, solve: Solve) -> Solution:
    """`solve` is the solver for ordinary problems."""
    data = problem.data
    misses = _of_counts if data.counts else _with_x_errors
    solution = solve(replace(problem, data=_roughly(data), is_rough=True), warm_start)
    for _ in range(MOST_ROUNDS):
        solution, found, converged = _descended(problem, solution, misses)
        if converged and not solution.at_bound:
            break
        # An ordinary solve takes up or lets go of bounds, and says so if there is no best fit.
        before, working = solution, found.working
        solution = solve(replace(problem, data=working), solution.theta)
        move = working.weighted(solution.predict(working.x) - before.predict(working.x))
        if length(move) < SETTLED and np.isfinite(found.r).all():
            found = misses(data, solution, None)
            break
    else:
        why = "A count is Poisson only if the curve is above zero. " * data.counts
        raise FitError(f"The fit did not converge. {why}Try a simpler model, bounds or a start.")
    working = _eased(solution, found.working) if data.counts else found.working
    solution = solution.stretched(_covariance_root(solution, working))
    return replace(solution, pulls=found.r, working=working)


def _ordinary(data: Data, sigma: Array, **changes: Array | dict[str, Array]) -> Data:
    return replace(data, sigma=sigma, sigma_x=None, counts=False, **changes)  # type: ignore[arg-type]


def _roughly(data: Data) -> Data:
    """Weights that need no curve, and are good enough to find the right valley."""
    if data.sigma is None or data.sigma_x is None:
        return _ordinary(data, np.sqrt(data.y + 1))
    # The slope from a point's two neighbours, but no less than that across all the data.
    x, y, order = data.first_x, data.y, np.argsort(data.first_x)
    left, right = (order.take(np.argsort(order) + side, mode="clip") for side in (-1, 1))
    local = np.abs(y[right] - y[left]) / np.maximum(x[right] - x[left], 2 * data.sigma_x)
    slope = np.fmax(np.where(data.sigma_x > 0, local, 0), np.ptp(y) / (np.ptp(x) or 1))
    return _ordinary(data, likelihood.effective_sigma(data.sigma, data.sigma_x, slope))


def _of_counts(data: Data, solution: Solution, last: Misses | None) -> Misses:
    y, mu = data.y, solution.predict(data.x)
    pressed = (y == 0) & (mu < NEARLY_NONE)
    r = np.where(mu > 0, likelihood.deviance_residuals(y, mu), np.nan)
    r[pressed] = -(mu[pressed] + NEARLY_NONE) / np.sqrt(2 * NEARLY_NONE)  # carry straight on
    scale = np.where(np.abs(r) > np.sqrt(EPS), mu * r / (y - mu), np.sqrt(mu))
    scale[pressed] = np.sqrt(2 * NEARLY_NONE)
    floor = np.where(y == 0, NEARLY_NONE, np.where(mu > 0, 0, TOO_FEW * y))
    return Misses(r, scale, _ordinary(data, np.sqrt(np.maximum(mu, floor))))


def _with_x_errors(data: Data, solution: Solution, last: Misses | None) -> Misses:
    """Slide each point to its likeliest place on the curve, and measure it from the tangent."""
    ((name, x),), y, sy, sx = data.x.items(), data.y, data.sigma, data.sigma_x
    assert sy is not None and sx is not None

    def tangent(at: Array) -> tuple[Array, Array, Array]:
        """The tangent's miss at x, its slope, and the point's squared distance from `at`."""
        sides = at + np.array([[-NUDGE], [0], [NUDGE]]) * sx
        values = solution.predict({name: sides.ravel()}).reshape(3, -1)
        behind, ahead = (values[1:] - values[:2]) / (sides[1:] - sides[:2])
        slope = (np.fmin(behind, ahead) + np.fmax(behind, ahead)) / 2  # one side may be undefined
        slope[np.isnan(slope)] = 0
        distance = ((y - values[1]) / sy) ** 2 + np.fmax(((at - x) / sx) ** 2, 0)
        return y - values[1] + slope * (at - x), slope, distance

    at, share = x if last is None else last.working.first_x, np.ones(len(x))
    miss, slope, distance = tangent(at)
    for _ in range(MOST_SHIFTS):
        step = share * (x + likelihood.likeliest_shift(miss, sy, sx, slope) - at)
        if not np.any(np.abs(step) > SHIFTED * sx):
            break
        trial = tangent(at + step)
        closer = trial[2] <= distance
        at, miss, slope, distance = np.where(
            closer, (at + step, *trial), (at, miss, slope, distance)
        )
        share[~closer] /= 2
    sigma = likelihood.effective_sigma(sy, sx, slope)
    r = np.copysign(np.sqrt(distance), miss)
    return Misses(
        r, sigma, _ordinary(data, sigma, x={name: at}, y=solution.predict({name: at}) + r * sigma)
    )


def _descended(
    problem: Problem, start: Solution, misses: Callable[[Data, Solution, Misses | None], Misses]
) -> tuple[Solution, Misses, bool]:
    """Gauss-Newton in units of the standard errors, where no polynomial is ill-conditioned."""
    (low, high), latest = problem.limits, None

    @lru_cache(maxsize=2)
    def at(z: tuple[float, ...]) -> tuple[Solution, Misses]:
        nonlocal latest
        moved = start.moved(np.array(z))
        found = misses(problem.data, moved, latest)
        latest = found if np.isfinite(found.r).all() else latest
        return moved, found

    def residuals(z: Array) -> Array:
        moved, found = at(tuple(z))
        inside = not problem.bounds or np.all((low <= moved.theta) & (moved.theta <= high))
        return found.r if inside else found.r * np.nan

    def jacobian(z: Array) -> Array:
        progress.report("Refining the fit")
        moved, found = at(tuple(z))
        return moved.cov_factor_at(found.working.x) / found.scale[:, None]

    z = np.zeros(start.cov_factor.shape[1])
    if not len(z) or not np.isfinite(residuals(z)).all():
        return *at(tuple(z)), False
    rough = _roughly(problem.data)
    rounding = 8 * EPS * length(rough.weighted(rough.y)) + 100 * SHIFTED**2
    run = gauss_newton.iterate(
        residuals,
        jacobian,
        z,
        damped=True,
        max_steps=MOST_STEPS,
        tolerance=FINISHED,
        rounding=rounding,
    )
    return *at(tuple(run.iterates[-1])), run.reason == "converged"


def _covariance_root(solution: Solution, working: Data) -> Array:
    """For the working weights, in terms of the solution's present root."""
    spread = working.weighted(solution.cov_factor_at(working.x).T).T
    return covariance_root(factor(spread, working.y)[0])


def _eased(solution: Solution, working: Data) -> Data:
    """Where the curve comes down to zero at empty bins, the weight 1/μ would call it perfectly
    known there. In truth m such bins raise the deviance by 1 when they expect half a count between
    them, which a variance of 1/4m imitates."""
    variance = 1 / working.weights**2
    lowest = np.sort(variance[working.y == 0])
    m = np.count_nonzero(lowest < 1 / (4 * np.arange(1, len(lowest) + 1)))
    if not m:
        return working
    low = (working.y == 0) & (variance < 1 / (4 * m))
    Q = (
        solution.cov_factor_at(working.x)
        @ _covariance_root(solution, working)
        * working.weights[:, None]
    )
    if np.sum(Q[low] ** 2) < DECISIVE:  # a tail that dies away by itself decides nothing
        return working
    return replace(working, sigma=np.sqrt(np.where(low, 1 / (4 * m), variance)))
