"""The SSE of every subset of the predictors, from one factorisation.

After Clarke, Applied Statistics 30 (1981), algorithm AS 163, with whole stacks worked at once.
"""

import numpy as np

from curvelab.library.arrays import EPS, Array, column_lengths

QR_ROUNDING = 2e-13  # what the factorisation's own rounding may leave of a unit column


def subset_sums(X: Array, y: Array) -> Array:
    """Bit j of the index says if column j is in. A subset with dependent columns gets NaN.

    One QR of the centred data leaves a small triangle with all that matters. Taking its first
    column into the model strikes off a row and a column. Leaving it out strikes off the column,
    and rotations restore the triangle. Doing both to every triangle doubles the stack each time.
    """
    data, (n, k) = np.c_[X, y], X.shape
    means = data.mean(axis=0)
    centred = data - means
    centred -= centred.mean(axis=0)  # again, to take off the first mean's rounding
    triangle = np.asarray(np.linalg.qr(centred, mode="r"))
    lengths = column_lengths(triangle)
    R = np.zeros((k + 1, k + 1, 1))
    R[:n, :, 0] = triangle / lengths
    # What rounding alone could leave of a column, per triangle; it grows with each small pivot.
    uncentred = np.hypot(lengths, np.sqrt(n) * means) * triangle.any(axis=0)
    noise = (QR_ROUNDING + 4 * EPS * uncentred / lengths)[:, None]
    for _ in range(k):
        pivot = np.where(np.abs(R[0, 0]) > noise[0], R[0, 0], np.nan)
        taken, left = R[1:, 1:] + 0 * pivot, _restored(R[:, 1:].copy())
        noise = np.hstack([noise[1:], np.hypot(noise[1:], R[0, 1:] / pivot * noise[0])])
        R = np.concatenate([left, taken], axis=2)
    return (R[0, 0] * lengths[-1]) ** 2


def _restored(R: Array) -> Array:
    """Givens rotations, to clear the entries just below the diagonal."""
    for j in range(len(R) - 1):
        a, b = R[j, j], R[j + 1, j]
        radius = np.hypot(a, b)
        empty = radius == 0
        c, s = (a + empty) / (radius + empty), b / (radius + empty)
        top, bottom = R[j, j:], R[j + 1, j:]
        R[j, j:], R[j + 1, j:] = c * top + s * bottom, c * bottom - s * top
    return R[:-1]
