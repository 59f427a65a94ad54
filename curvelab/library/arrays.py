"""The array types that every part shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]  # the predictors, by name
EPS = float(np.finfo(float).eps)  # the relative rounding error of one operation
ROUNDOFF = 1e-14  # a residual or a term below this fraction of y is only rounding


def length(vector: Array) -> float:
    return float(np.sqrt(vector @ vector))


def column_lengths(A: Array, empty: float = 1) -> Array:
    """The length of each column, safe from overflow. A column of zeros counts as `empty`."""
    lengths = np.hypot.reduce(A, axis=0, initial=0)
    return np.where(lengths == 0, empty, lengths)


def centre_and_reach(values: Array) -> tuple[float, float]:
    """A round number near the middle of the values, and its distance from the farthest."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low, abs(low) or 1.0
    centre = round((low + high) / 2, 2 - int(np.floor(np.log10(high - low))))
    return centre, max(high - centre, centre - low)
