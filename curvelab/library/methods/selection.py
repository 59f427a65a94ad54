"""`all_subsets` and `random_folds`: the tools for choosing a model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.library import solver
from curvelab.library.errors import InputError
from curvelab.library.inputs.data import read_data
from curvelab.library.inputs.predictors import column_keys, has_names, named_columns
from curvelab.library.inputs.splits import FOLDS, read_splits
from curvelab.library.inputs.values import materialise
from curvelab.library.maths.validation import Split

if TYPE_CHECKING:
    import pandas as pd

MAX_CANDIDATES = 20  # a million subsets, which take about 600 MB


def random_folds(n: int, folds: int = FOLDS, seed: int = 0) -> Iterator[Split]:
    """Deal n rows into folds. Yields the row numbers (train, test), once for each fold."""
    return iter(read_splits(n, folds, seed))


def all_subsets(table: Any, y: Any) -> "pd.DataFrame":
    """One row for each of the 2ᵏ linear models with an intercept, smallest first.

    A subset whose columns are linearly dependent has `dependent` set, and no scores.
    """
    from curvelab.library.maths.subsets import score_subsets

    table = materialise(table)
    columns = named_columns(table)
    if len(columns) > MAX_CANDIDATES:
        raise InputError(
            f"{len(columns)} candidates make 2^{len(columns)} subsets; the limit is "
            f"{MAX_CANDIDATES} candidates. Use stepwise selection (lesson 09) or the lasso (10)."
        )
    data = read_data(columns, y)
    if not np.ptp(data.y):
        raise InputError("y is constant, so there is nothing for the predictors to explain.")
    sse = solver.subset_sums(np.column_stack([*data.x.values()]), data.y)
    # The result names columns by the table's own keys, so that they can index it.
    keys = column_keys(table if has_names(table) else columns)
    return score_subsets(keys, sse, len(data.y))
