"""Bounds on a linear model, met exactly.

The parameters of a polynomial on years are so tightly tied that floats cannot tell holding one
from holding another. So this works in long decimals, on small matrices that hold no data.
"""

from decimal import localcontext

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import Array
from curvelab.library.solver.basis import Basis, decimals

DIGITS_PER_PARAMETER = 30  # a power of Unix times costs up to 15, and the covariance squares that


def within(
    limits: Array, basis: Basis, c: Array, root: Array
) -> tuple[Array, Array, Array, list[int]]:
    """From the unbounded coefficients and their root: the bounded ones, their root, the
    parameters, and the places of those that are held."""
    first_root = root
    with localcontext(prec=DIGITS_PER_PARAMETER * (basis.p + 1)):
        convert, c, root = basis.conversion(decimals), decimals(c), decimals(root)
        spread = convert @ root
        held = _which_to_hold(convert @ c, spread @ spread.T, decimals(limits))
        for j, bound in held.items():
            # Move the cheapest way to the bound, and then allow no more movement that way.
            way = convert[j] @ root
            follows = root @ way / (way @ way)
            c = c + follows * (decimals(bound) - convert[j] @ c)
            root = root - np.outer(follows, way)
        theta = (convert @ c).astype(float)
    theta[list(held)] = list(held.values())
    # Keep one column for each direction that is still free.
    ways = np.linalg.svd(np.linalg.solve(first_root, root.astype(float)))[0]
    return c.astype(float), first_root @ ways[:, : basis.p - len(held)], theta, sorted(held)


def _which_to_hold(theta: Array, covariance: Array, limits: Array) -> dict[int, float]:
    """The bound at which each held parameter ends, by Murty's least-index pivoting (1974).

    A force f on the parameters moves them to theta + covariance @ f. Each row of the table gives
    a free parameter's value, or a held one's force, from the values of those held and a 1.
    """
    (low, high), p = limits, len(theta)
    table, known = np.c_[covariance, theta], decimals(np.r_[np.zeros(p), 1])
    held: dict[int, float] = {}
    while True:
        progress.report("Meeting the bounds")
        for j, value in enumerate(table @ known):
            if j in held and (value < 0 if known[j] == low[j] else value > 0):
                known[j] = 0  # the bound would have to pull, and it can only push
                del held[j]
                break
            if j not in held and not low[j] <= value <= high[j]:
                known[j] = low[j] if value < low[j] else high[j]
                held[j] = float(known[j])
                break
        else:
            return held
        # Parameter j's value and its force change places.
        column, row = table[:, j].copy(), -table[j] / table[j, j]
        row[j] = 1 / column[j]
        table[:, j] = 0
        table += np.outer(column, row)
        table[j] = row
