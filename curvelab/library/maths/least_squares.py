"""Least squares: the coefficients b that make T = |y − Xb|² smallest.

X is the design matrix, with a row for each point and a column for each parameter. Setting the
derivatives of T to zero gives the normal equations of lesson 02:

    XᵀX b = Xᵀy

Forming XᵀX loses twice as many digits as necessary, as lesson 15 shows. So we factor X = QR,
where Q has perpendicular columns of length 1 and R is triangular. Then XᵀX = RᵀR, which leaves

    R b = Qᵀy
"""

import numpy as np

from curvelab.library.arrays import Array


def least_squares(X: Array, y: Array) -> tuple[Array, Array]:
    """The best coefficients b, and the triangle R, which says how sure they are."""
    R, Qty = factor(X, y)
    return back_substitute(R, Qty), R


def factor(X: Array, y: Array) -> tuple[Array, Array]:
    """R and Qᵀy. Factoring X with y as one more column gives both, and Q is never stored."""
    p = X.shape[1]
    Xy = np.vstack([X.T, y]).T  # side by side, and stored a column at a time, which is quicker
    triangle = np.asarray(np.linalg.qr(Xy, mode="r"))
    return triangle[:p, :p], triangle[:p, p]


def back_substitute(R: Array, right: Array) -> Array:
    """Solve R b = right. The last equation has one unknown, the one above it two, and so on.

    If a column of X is a combination of the others, R has a zero on its diagonal, and there is no
    single answer.
    """
    b = np.zeros(right.shape)
    for j in reversed(range(len(R))):
        b[j] = (right[j] - R[j, j + 1 :] @ b[j + 1 :]) / R[j, j]
    return b
