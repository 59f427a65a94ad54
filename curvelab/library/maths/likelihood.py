"""Other kinds of error, from lesson 14: counts, and errors in x.

Each has its own measure of a miss, whose squares add up to what must be made smallest. So
Gauss-Newton can fit them too.
"""

import numpy as np

from curvelab.library.arrays import Array


def deviance_residuals(counts: Array, expected: Array) -> Array:
    """For Poisson counts. Each square is 2[y ln(y/μ) − (y − μ)], where 0·ln 0 is 0."""
    excess = (counts - expected) / expected
    logs = counts * np.log1p(np.where(counts > 0, excess, 0))
    return np.sign(excess) * np.sqrt(2 * np.abs(logs - (counts - expected)))


def effective_sigma(sigma_y: Array, sigma_x: Array, slope: Array) -> Array:
    """An error in x moves the curve's value by the slope times as much, and variances add."""
    return np.hypot(sigma_y, slope * sigma_x)


def likeliest_shift(miss: Array, sigma_y: Array, sigma_x: Array, slope: Array) -> Array:
    """How far along x the likeliest true point on a line lies, from a point that misses it.

    The miss is shared between x and y in proportion to their variances (York, 1966).
    """
    return miss * slope * (sigma_x / effective_sigma(sigma_y, sigma_x, slope)) ** 2
