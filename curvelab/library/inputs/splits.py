"""The ways to ask for points to be held out."""

from typing import Any

import numpy as np

from curvelab.library.errors import InputError
from curvelab.library.maths.validation import Split, deal

from .values import whole_number

FOLDS = 5


def read_splits(n: int, folds: Any, seed: Any, split: Any = None) -> list[Split]:
    """The (train, test) rows of each random fold, or of the one `split` in the rows' order."""
    if split is None:
        folds = whole_number(min(FOLDS, n) if folds is None else folds, "folds", 2, n)
        return deal(n, folds, whole_number(seed, "seed", 0, 2**63))
    if folds is not None:
        raise InputError("Give folds or split, not both.")
    # The first rows train: a count of them, or a fraction.
    if isinstance(split, float) and 0 < split < 1:
        split = round(split * n)
    split = whole_number(split, "split", 1, n - 1)
    return [(np.arange(split), np.arange(split, n))]
