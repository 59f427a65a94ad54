"""All possible regressions, in the four steps of lesson 09."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from curvelab.library.arrays import Array

from . import scores

EXACT = 1e-24  # an MSE this far below the largest is only rounding, so all such fits tie


def every_subset(names: Sequence[Hashable]) -> tuple[list[tuple[Hashable, ...]], Array]:
    """Step 1: list the subsets, and their sizes. Each name doubles the list: out, or in."""
    subsets: list[tuple[Hashable, ...]] = [()]
    sizes = np.zeros(1, dtype=int)
    for name in names:
        subsets += [(*subset, name) for subset in subsets]
        sizes = np.r_[sizes, sizes + 1]
    return subsets, sizes


@np.errstate(all="ignore")
def score_subsets(names: Sequence[Hashable], sse: Array, n: int) -> pd.DataFrame:
    """Step 2: score each from its SSE, which is NaN if its columns are dependent."""
    subsets, size = every_subset(names)
    p = size + 1  # the intercept is a parameter too
    sst = sse[0]  # the first subset has no predictors
    r2, mse = scores.r_squared(sse, sst), scores.mean_square(sse, n - p)
    fullest = np.argmax(np.where(np.isnan(sse), -1, size))
    spare_sse = np.where(n > p, sse, np.nan)
    columns = {
        "predictors": np.fromiter(subsets, dtype=object, count=len(subsets)),
        "size": size,
        "r2": r2,
        "adj_r2": scores.adjusted_r_squared(r2, n, n - p),
        "mse": mse,
        "cp": scores.mallows_cp(sse, n, p, mse[fullest]),
        "aic": scores.information(spare_sse, n, p, charge=2),
        "bic": scores.information(spare_sse, n, p, charge=np.log(n)),
        "dependent": np.isnan(sse),
    }
    smallest_first = np.argsort(size, kind="stable")
    return pd.DataFrame({name: values[smallest_first] for name, values in columns.items()})


def best_of_each_size(subsets: pd.DataFrame) -> pd.DataFrame:
    """Step 3: the rows of `all_subsets` with the highest R² for their size."""
    return subsets.loc[subsets[~subsets["dependent"]].groupby("size")["r2"].idxmax()]


def winner(subsets: pd.DataFrame) -> pd.Series:
    """Step 4: the row with the lowest MSE. Of several exact fits, it is the smallest."""
    mse = subsets["mse"].clip(lower=EXACT * subsets["mse"].max())
    return subsets.iloc[int(mse.argmin())]


def lowest_mse(subsets: pd.DataFrame) -> list[Any]:
    """The predictors of the subset with the lowest MSE, ready for `table[...]`."""
    return list(winner(subsets)["predictors"])
