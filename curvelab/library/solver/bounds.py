"""Linear least squares within bounds, by an active-set method.

The parameters of a polynomial on years are so highly correlated that floats cannot tell fixing
one from fixing another. So this works in long decimals, on small matrices that hold no data.
"""

from decimal import localcontext

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import Array

from .basis import Basis, decimals

DIGITS_PER_PARAMETER = 30  # a power of Unix times costs up to 15, and the covariance squares that


def apply_bounds(
    limits: Array, basis: Basis, c: Array, c_factor: Array
) -> tuple[Array, Array, Array, list[int]]:
    """Move the unbounded fit to the best one within the limits.

    `c` holds its coefficients in the basis, and `c_factor` the factor of their covariance. Returns
    the new values of both, the parameters, and the indices of those that are at a bound.
    """
    with localcontext(prec=DIGITS_PER_PARAMETER * (basis.p + 1)):
        to_parameters = basis.to_parameters(decimals)
        c = decimals(c)
        factor = decimals(c_factor)
        theta_factor = to_parameters @ factor
        active = _active_set(to_parameters @ c, theta_factor @ theta_factor.T, decimals(limits))
        for j, bound in active.items():
            # Condition on parameter j. The coefficients follow it by their regression on it,
            direction = to_parameters[j] @ factor
            regression = factor @ direction / (direction @ direction)
            c = c + regression * (decimals(bound) - to_parameters[j] @ c)
            # and lose the part of their variance that it explains.
            factor = factor - np.outer(regression, direction)
        theta = (to_parameters @ c).astype(float)
    theta[list(active)] = list(active.values())
    # Keep one column of the factor for each direction that is still free.
    directions = np.linalg.svd(np.linalg.solve(c_factor, factor.astype(float))).U
    free_factor = c_factor @ directions[:, : basis.p - len(active)]
    return c.astype(float), free_factor, theta, sorted(active)


def _active_set(theta: Array, covariance: Array, limits: Array) -> dict[int, float]:
    """The bound at which each constrained parameter ends, by Murty's least-index pivoting (1974).

    Lagrange multipliers λ move the parameters to theta + covariance @ λ. A free parameter has
    λ = 0, and an active one has its bound for a value. `known` holds those, and then a 1.
    `tableau @ known` gives the unknowns: each free parameter's value, and each active one's λ.
    """
    low, high = limits
    tableau = np.c_[covariance, theta]
    known = decimals(np.r_[np.zeros(len(theta)), 1])
    active: dict[int, float] = {}
    while True:
        progress.report("Meeting the bounds")
        # Find the first parameter that breaks the conditions for a minimum.
        for j, value in enumerate(tableau @ known):
            # A bound can only push inwards. If it would have to pull, release the parameter.
            if j in active and (value < 0 if known[j] == low[j] else value > 0):
                known[j] = 0
                del active[j]
                break
            # A free parameter that lies outside its bounds is put on the nearer one.
            if j not in active and not low[j] <= value <= high[j]:
                known[j] = low[j] if value < low[j] else high[j]
                active[j] = float(known[j])
                break
        else:
            return active
        # Pivot, so that parameter j's value and its multiplier change places.
        column = tableau[:, j].copy()
        row = -tableau[j] / column[j]
        row[j] = 1 / column[j]
        tableau[:, j] = 0
        tableau += np.outer(column, row)
        tableau[j] = row
