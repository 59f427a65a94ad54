"""The residuals whose squares add up to a fit's own loss: T, the deviance or the orthogonal χ².

With these, one set of least-squares methods serves every kind of noise. `theta` is one vector, or
has the shape (parameters, guesses, 1) to try many guesses at once.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library.arrays import EPS, Array, Columns
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import likelihood

NEARLY_NONE = 1e-6  # counts: an empty bin presses the curve no lower than minus this
TINY = 1e-280  # an expected count that stands in for zero
# Finding the nearest point of a curve. Distances along x are in units of sigma_x.
FIRST_SHIFTS = np.array([[0], [-1.5], [1.5]])  # where to begin, since a bend may have several
SHIFT_TOLERANCE = 1e-7
MAX_SHIFTS = 20
MAX_STRETCH = 10
SEARCH_SHIFTS = 3  # enough to rank guesses


class Residuals:
    """The residuals `r` at theta. Raising the curve at `x` by `scale` lowers each by 1."""

    def __init__(self, problem: Problem, theta: Any) -> None:
        self.problem = problem
        self.theta = theta
        data = problem.data
        self.x = data.x
        self.scale: Any = 1.0 if data.sigma is None else data.sigma
        if data.counts:
            self.r, self.scale = _deviance(data.y, problem.model(data.x, theta))
        elif data.sigma_x is not None:
            self.r, self.scale, self.x = _orthogonal(problem, theta)
        else:
            self.r = problem.residuals(theta)
        self.loss = np.fmin(np.vecdot(self.r, self.r), np.inf)  # fmin turns NaN into inf

    @cached_property
    def J(self) -> Array:
        """Minus the derivatives of r, with a last axis that runs over the parameters."""
        return self.problem.model.jacobian(self.x, self.theta) / np.asarray(self.scale)[..., None]


def _deviance(y: Array, mu: Array) -> tuple[Array, Array]:
    """Deviance residuals and their scale, continued in straight lines where mu is too low."""
    # At an empty bin, r = −√(2μ) is infinitely steep at zero, so it leaves the curve just above.
    floored = np.maximum(mu, np.where(y == 0, NEARLY_NONE, TINY))
    r = likelihood.deviance_residuals(y, floored)
    scale = np.where(np.abs(r) > np.sqrt(EPS), floored * r / (y - floored), np.sqrt(floored))
    # From there it follows its tangent. At any other bin, the line aims at the count itself.
    scale = np.where((mu < floored) & (y > 0), y / r, scale)
    return r - (mu - floored) / scale, scale


def _orthogonal(problem: Problem, theta: Any) -> tuple[Array, Array, Columns]:
    """Each point's signed distance from the curve, its effective sigma, and the nearest x.

    This is orthogonal distance regression (Boggs, Byrd and Schnabel, SIAM J. Sci. Stat. Comput.
    8, 1987), which for a line is York's solution.
    """
    data = problem.data
    name = next(iter(data.x))
    x = data.first_x
    sigma_y = data.sigma
    sigma_x = data.sigma_x
    assert sigma_y is not None and sigma_x is not None

    def tangent(shift: Array) -> Array:
        """At x + shift: that shift; the step to the nearest point on the tangent; the tangent's
        residual at x, and its slope; and the squared distance from the point."""
        foot = data.x | {name: x + shift}
        slope = problem.model.derivative(foot, theta)
        slope = np.where(np.isfinite(slope), slope, 0)
        # Far from zero, x + shift is rounded. The tangent makes up for that.
        residual = data.y - problem.model(foot, theta) + slope * (foot[name] - x)
        across = np.fmax((shift / sigma_x) ** 2, 0)  # fmax turns an exact x's 0/0 into 0
        distance = ((residual - slope * shift) / sigma_y) ** 2 + across
        step = likelihood.likeliest_shift(residual, sigma_y, sigma_x, slope) - shift
        return np.array([shift, step, residual, slope, np.fmin(distance, np.inf)])

    # A search begins at each point's own x. A final answer also tries a start on either side.
    is_search = np.ndim(theta) > 1
    best = tangent(sigma_x * (np.zeros_like(theta[0]) if is_search else FIRST_SHIFTS))
    stretch = np.ones(best.shape[1:])
    for _ in range(SEARCH_SHIFTS if is_search else MAX_SHIFTS):
        shift, step = best[:2]
        move = stretch * step
        if not np.any(np.abs(move) > SHIFT_TOLERANCE * sigma_x):
            break
        # Keep the move where it comes closer.
        trial = tangent(shift + move)
        closer = trial[-1] < best[-1]
        best = np.where(closer, trial, best)
        # On a bend the tangent misjudges the step. The secant method says by how much.
        secant = np.abs(move / (step - trial[1]))
        stretch = np.where(closer, np.fmin(secant, MAX_STRETCH), stretch / 8)
    if not is_search:
        best = best[:, best[-1].argmin(axis=0), np.arange(len(x))]
    shift = best[0]
    residual, slope, distance = best[2:]
    sigma = likelihood.effective_sigma(sigma_y, sigma_x, slope)
    return np.copysign(np.sqrt(distance), residual), sigma, data.x | {name: x + shift}


def with_sigma(data: Data, sigma: Array) -> Data:
    """The data with plain error bars in y, and no other kind of noise."""
    return replace(data, sigma=sigma, sigma_x=None, counts=False)


def approximated(problem: Problem) -> Problem:
    """An ordinary problem whose weights need no curve. It serves to propose guesses."""
    data = problem.data
    if data.is_ordinary:
        return problem
    x = data.first_x
    y = data.y
    order = np.argsort(x)
    rank = np.argsort(order)
    left, right = order.take([rank - 1, rank + 1], mode="clip")
    if data.sigma is None or data.sigma_x is None:
        # A count's variance is about its mean with its two neighbours.
        sigma = np.sqrt((y[left] + y + y[right]) / 3 + 1)
    else:
        # Take the slope from the two neighbours, but no less than that across all the data.
        local = np.abs(y[right] - y[left]) / np.maximum(x[right] - x[left], 2 * data.sigma_x)
        slope = np.fmax(np.where(data.sigma_x > 0, local, 0), np.ptp(y) / (np.ptp(x) or 1))
        sigma = likelihood.effective_sigma(data.sigma, data.sigma_x, slope)
    return replace(problem, data=with_sigma(data, sigma))
