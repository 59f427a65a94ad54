"""Score every subset of the predictors."""

from typing import Any

import numpy as np
import pandas as pd

from curvelab.errors import InputError
from curvelab.maths.estimate import information
from curvelab.maths.inputs import Array, named_columns, read_data
from curvelab.maths.linear import EPS, column_lengths, triangle

MAX_CANDIDATES = 20


def all_subsets(table: Any, y: Any) -> pd.DataFrame:
    """One row for each of the 2ᵏ linear models with an intercept, smallest first.

    A subset whose columns are linearly dependent has `dependent` set, and no scores.
    """
    columns = named_columns(table)
    if len(columns) > MAX_CANDIDATES:
        raise InputError(
            f"{len(columns)} candidates make 2^{len(columns)} subsets; the limit is "
            f"{MAX_CANDIDATES} candidates. Use stepwise selection (lesson 09) or the lasso (10)."
        )
    _, x, y = read_data(columns, y)
    if not np.ptp(y):
        raise InputError("y is constant, so there is nothing for the predictors to explain.")
    subsets: list[tuple[str, ...]] = [()]
    size = np.zeros(1, dtype=int)
    for name in x:
        subsets += [(*subset, name) for subset in subsets]
        size = np.r_[size, size + 1]

    sse, n, p = _sums_of_squares(np.column_stack([*x.values(), y])), len(y), size + 1
    mse = sse / np.where(n > p, n - p, np.nan)
    scored = np.where(n > p, sse, np.nan)
    fullest = np.argmax(np.where(np.isnan(sse), -1, size))
    with np.errstate(all="ignore"):
        scores = {
            "predictors": np.fromiter(subsets, dtype=object, count=len(subsets)),
            "size": size,
            "r2": 1 - sse / sse[0],
            "adj_r2": 1 - mse / mse[0],
            "mse": mse,
            "cp": sse / mse[fullest] - n + 2 * p,
            "aic": information(scored, n, p, 2),
            "bic": information(scored, n, p, np.log(n)),
            "dependent": np.isnan(sse),
        }
    order = np.argsort(size, kind="stable")
    return pd.DataFrame({name: values[order] for name, values in scores.items()})


def _sums_of_squares(data: Array) -> Array:
    """The SSE of the last column on each subset; bit j of the index says if column j is in.

    One QR of the centred data leaves a small triangle with all that matters. Taking its first
    column into the model strikes off a row and a column. Leaving it out strikes off the column,
    and rotations restore the triangle. Doing both to every triangle doubles the stack each time.
    """
    centred = data - data.mean(axis=0)
    centred -= centred.mean(axis=0)
    lengths, k = column_lengths(centred), data.shape[1] - 1
    R = np.zeros((k + 1, k + 1, 1))
    R[: len(data), :, 0] = triangle(centred / lengths)
    # What rounding alone could leave of a column, per triangle; it grows with each small pivot.
    noise = (2e-13 + 4 * EPS * column_lengths(data) / lengths * centred.any(axis=0))[:, None]
    for _ in range(k):
        pivot = np.where(np.abs(R[0, 0]) > noise[0], R[0, 0], np.nan)
        taken, left = R[1:, 1:] + 0 * pivot, R[:, 1:].copy()
        noise = np.hstack([noise[1:], np.hypot(noise[1:], R[0, 1:] / pivot * noise[0])])
        for j in range(len(left) - 1):
            a, b = left[j, j], left[j + 1, j]
            radius = np.hypot(a, b)
            c, s = (a + (radius == 0)) / (radius + (radius == 0)), b / (radius + (radius == 0))
            top, bottom = left[j, j:], left[j + 1, j:]
            left[j, j:], left[j + 1, j:] = c * top + s * bottom, c * bottom - s * top
        R = np.concatenate([left[:-1], taken], axis=2)
    return (R[0, 0] * lengths[-1]) ** 2


def best_of_each_size(subsets: pd.DataFrame) -> pd.DataFrame:
    """The rows of `all_subsets` with the highest R² for their size."""
    return subsets.loc[subsets[~subsets["dependent"]].groupby("size")["r2"].idxmax()]


def lowest_mse(subsets: pd.DataFrame) -> list[str]:
    """The predictors of the subset with the lowest MSE, ready for `table[...]`."""
    mse = subsets["mse"].clip(lower=1e-24 * subsets["mse"].max())  # exact fits tie; take the first
    return list(subsets["predictors"].iloc[int(mse.argmin())])
