"""The covariance of a fit to counts or with errors in x, and of one that rests on a bound.

Near its best curve, either kind of noise looks like ordinary error bars on "working" data: the
root of the expected count, or the effective sigma at the nearest point of the curve.
"""

from dataclasses import replace

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.data import Data
from curvelab.library.maths.least_squares import factor
from curvelab.library.maths.uncertainty import covariance_root

from .residuals import NEARLY_NONE, TINY, Residuals, with_sigma
from .solution import Solution

DECISIVE = 0.5  # a total leverage at which some bins all but settle a parameter alone


def with_working_data(solution: Solution, residuals: Residuals) -> Solution:
    """The solution with its pulls, its working data, and the covariance that those give."""
    data = residuals.problem.data
    if data.is_ordinary:
        return solution
    if data.counts:
        variance = np.maximum(solution.predict(data.x), np.where(data.y == 0, NEARLY_NONE, TINY))
        working = _with_variance_floor(solution, with_sigma(data, np.sqrt(variance)))
    else:
        working = replace(with_sigma(data, residuals.scale), x=residuals.x)
    solution = solution.with_cov_factor_times(_correction(solution, working))
    return replace(solution, pulls=residuals.r, working=working)


@np.errstate(all="ignore")
def released(solution: Solution, working: Data) -> Solution:
    """The same curve, with the covariance that it would have if no parameter were at a bound."""
    if not solution.at_bound:
        return solution
    solution = solution.with_any_direction()
    return solution.with_cov_factor_times(_correction(solution, working))


def _correction(solution: Solution, working: Data) -> Array:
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
    empty = np.flatnonzero(working.y == 0)
    empty = empty[np.argsort(variance[empty])]
    m = np.count_nonzero(variance[empty] < 1 / (4 * np.arange(1, len(empty) + 1)))
    if not m:
        return working
    # A flat curve, or a tail that dies away, has little leverage, and needs no floor.
    Q = solution.cov_factor_at(working.x) @ _correction(solution, working)
    if np.sum((Q * working.weights[:, None])[empty[:m]] ** 2) < DECISIVE:
        return working
    variance[empty] = np.maximum(variance[empty], 1 / (4 * m))
    return replace(working, sigma=np.sqrt(variance))
