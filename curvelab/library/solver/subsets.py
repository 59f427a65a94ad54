"""The SSE of every subset of the predictors, from one factorisation.

After Clarke, Applied Statistics 30 (1981), algorithm AS 163, with whole stacks worked at once.
"""

import numpy as np

from curvelab.library.arrays import EPS, Array, column_lengths

QR_ROUNDING = 2e-13  # what the factorisation's own rounding may leave of a unit column


def subset_sums(X: Array, y: Array) -> Array:
    """Bit j of the index says if column j is in. A subset with dependent columns gets NaN.

    One QR of the centred data leaves a small triangle R with all that matters. Each predictor in
    turn is either left out or taken in, which doubles a stack of triangles along R's last axis.
    """
    n, k = X.shape
    # Centre the columns, which accounts for the intercept.
    data = np.c_[X, y]
    means = data.mean(axis=0)
    centred = data - means
    centred -= centred.mean(axis=0)  # again, to take off the first mean's rounding
    # Factor, and scale each column to length 1.
    triangle = np.asarray(np.linalg.qr(centred, mode="r"))
    lengths = column_lengths(triangle)
    R = np.zeros((k + 1, k + 1, 1))
    R[:n, :, 0] = triangle / lengths
    # What rounding alone could leave of each column, in each triangle.
    uncentred = np.hypot(lengths, np.sqrt(n) * means) * triangle.any(axis=0)
    rounding = (QR_ROUNDING + 4 * EPS * uncentred / lengths)[:, None]
    for _ in range(k):
        # Leaving the first column out strikes it off, and rotations restore the triangle.
        left_out = _retriangulated(R[:, 1:].copy())
        # Taking it in strikes off its row too. A pivot that is only rounding spreads NaN.
        pivot = np.where(np.abs(R[0, 0]) > rounding[0], R[0, 0], np.nan)
        taken_in = R[1:, 1:] + 0 * pivot
        # A small pivot magnifies the rounding in the later columns.
        magnified = np.hypot(rounding[1:], R[0, 1:] / pivot * rounding[0])
        rounding = np.hstack([rounding[1:], magnified])
        R = np.concatenate([left_out, taken_in], axis=2)
    # Only y's column remains, and its one entry is the length of the residuals.
    return (R[0, 0] * lengths[-1]) ** 2


def _retriangulated(R: Array) -> Array:
    """Givens rotations, to clear the entries just below the diagonal."""
    for j in range(len(R) - 1):
        radius = np.hypot(R[j, j], R[j + 1, j])
        is_zero = radius == 0  # then there is nothing to clear, and the rotation is by no angle
        radius[is_zero] = 1
        cos = np.where(is_zero, 1, R[j, j] / radius)
        sin = R[j + 1, j] / radius
        top, bottom = R[j : j + 2, j:].copy()
        R[j, j:] = cos * top + sin * bottom
        R[j + 1, j:] = cos * bottom - sin * top
    return R[:-1]
