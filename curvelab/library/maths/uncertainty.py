"""How sure a fit is: the standard errors and intervals of lesson 07.

Noise of size s in y gives the coefficients the covariance matrix C = s²(XᵀX)⁻¹. With X = QR,
that is s² R⁻¹R⁻ᵀ. We keep its square root R⁻¹, because multiplying out would spend digits.
"""

from typing import Any

import numpy as np

from curvelab.library.arrays import Array, column_lengths

from .least_squares import back_substitute


def covariance_root(R: Array) -> Array:
    """R⁻¹, so that the covariance for noise of size 1 is root @ root.T."""
    return back_substitute(R, np.eye(len(R)))


def standard_errors(root: Array, s: float) -> Array:
    """The roots of the covariance's diagonal: s times the length of each row.

    For the errors of the curve itself, pass the design matrix times the root.
    """
    return s * column_lengths(root.T, empty=0)


def weighted_mean(y: Array, sigma: Array) -> tuple[Any, float]:
    """The best constant, with the weights 1/σ², and its standard error."""
    if not sigma.all():  # the readings are exact
        return y.mean(), 0.0
    w = (sigma.min() / sigma) ** 2
    return w @ y / w.sum(), float(sigma.min() / np.sqrt(w.sum()))


def multiplier(level: float, dof: int | None) -> float:
    """How many standard errors to go each way, to catch the truth with probability `level`.

    It comes from Student's t if s was estimated from `dof` spare points, and from the normal
    distribution if the noise is known.
    """
    from scipy import special

    below = (1 + level) / 2
    # scipy.stats calls these two norm.ppf and t.ppf, but takes far longer to load.
    return float(special.ndtri(below) if dof is None else special.stdtrit(dof, below))


def chance_of_chi2(chi2: float, dof: float) -> float:
    """How often the right model, with honest error bars, would score this high or higher."""
    from scipy import special

    return float(special.chdtrc(dof, chi2))  # the upper tail of the χ² distribution
