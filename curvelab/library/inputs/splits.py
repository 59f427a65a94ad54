"""The ways to ask for points to be held out."""

from typing import Any

import numpy as np

from curvelab.library.inputs.values import seed_number, whole_number
from curvelab.library.maths.validation import Split, deal

FOLDS = 5


def read_splits(n: int, folds: Any, seed: Any, split: Any = None) -> list[Split]:
    if split is None:
        folds = whole_number(min(FOLDS, n) if folds is None else folds, "folds", 2, n)
        return deal(n, folds, seed_number(seed))
    cut = round(split * n) if isinstance(split, float) and 0 < split < 1 else split
    cut = whole_number(cut, "split", 1, n - 1)
    return [(np.arange(cut), np.arange(cut, n))]
