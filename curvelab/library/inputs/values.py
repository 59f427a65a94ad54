"""Turn one column, or one number, into checked floats. Plain numbers need no pandas."""

import datetime
import re
from collections.abc import Iterable, Iterator, KeysView, Mapping, Set, ValuesView
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")  # 2024-01-31, which a time may follow


def materialise(values: Any) -> Any:
    """A generator or a dict's keys as a list, which can be read twice. All else is unchanged."""
    return list(values) if isinstance(values, Iterator | KeysView | ValuesView) else values


def is_pandas(values: Any) -> bool:
    """Whether it is a Series or a DataFrame, found without importing pandas."""
    return hasattr(values, "iloc")


def as_column(values: Any, name: str) -> Any:
    """A one-dimensional numpy or pandas array of the values, which need not be numbers yet.

    Here and below, `name` is what an error message calls the values.
    """
    values = _squeeze_frame(materialise(values))
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    if isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set):
        # A pandas array stays one, because numpy would lose its index, categories or time zone.
        has_dtype = hasattr(getattr(values, "dtype", None), "kind")
        if not (has_dtype and hasattr(values, "to_numpy")):
            values = _as_array(values)
        if values.ndim == 1:
            return values
    raise InputError(f"{name} must be one list or column of numbers, such as [1, 2, 3].")


def _squeeze_frame(values: Any) -> Any:
    """A DataFrame of one column as a Series. All else is unchanged."""
    return values.iloc[:, 0] if is_pandas(values) and values.shape[1:] == (1,) else values


def _as_array(values: Any) -> Array:
    """A numpy array in which a bad item keeps its type, so that an error can point to it."""
    try:
        array = np.asarray(values)
    except ValueError:  # some of the items are lists
        return np.fromiter(values, dtype=object)
    if array.dtype.kind in "USc":  # one word has made every number text, or one 1j all complex
        array = np.asarray(values, dtype=object)
    return array[:, 0] if array.shape[1:] == (1,) else array


def column_kind(values: Any) -> str:
    """Whether a column holds "dates", "durations" or, as far as its type shows, "numbers"."""
    kind = values.dtype.kind  # numpy's code: m for durations, M for dates, O for Python objects
    # A column of objects is judged by its first value.
    first = next((value for value in values if value is not None), None) if kind == "O" else None
    if kind == "m" or isinstance(first, datetime.timedelta | np.timedelta64):
        return "durations"
    if (
        kind == "M"
        or isinstance(first, datetime.date | np.datetime64)
        or hasattr(first, "to_timestamp")  # a pandas Period
        or (isinstance(first, str) and ISO_DATE.match(first))
    ):
        return "dates"
    return "numbers"


def numbers(values: Any, name: str) -> Array:
    """A fresh array of finite floats, or an error that names the first bad value."""
    values = as_column(values, name)
    kind = column_kind(values)
    if kind == "dates":
        raise InputError(f"{name} holds dates, where numbers are needed.")
    if kind == "durations":
        from . import dates

        array = dates.in_days(values, name)
    elif values.dtype.kind not in "biuf":  # not booleans, integers or floats: check each value
        array = np.array([_as_float(value, f"{name}[{i}]") for i, value in enumerate(values)])
        if values.dtype.name == "category":
            raise InputError(
                f"{name} is a pandas category, so its numbers may be only labels. If they are "
                "amounts, use .astype(float). If not, give each label a column of 0 and 1."
            )
    elif isinstance(values, np.ndarray):
        array = values.astype(float)
    else:
        array = values.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if not np.isfinite(array).all():
        first, *others = np.flatnonzero(~np.isfinite(array))
        what = "missing (NaN)" if np.isnan(array[first]) else "infinite"
        more = f", and {len(others)} more are missing or infinite" if others else ""
        raise InputError(
            f"{name}[{first}] is {what}{more}. Correct the value, or drop its whole row: "
            "with a table, do table = table.dropna() first, and take the columns from that."
        )
    return array


def _as_float(value: Any, name: str) -> float:
    """A missing value becomes NaN. Text is refused, even if it spells a number."""
    if value is None or type(value).__name__ == "NAType":
        return np.nan
    if not isinstance(value, str | bytes | complex):
        with suppress(TypeError, ValueError, OverflowError):
            return float(value)
    if hasattr(value, "std_dev"):
        raise InputError(
            f"{name} carries an error, which only fit can take: in y, in a lone x, or in fixed."
        )
    what = "text" if isinstance(value, str) else "not a real number"
    raise InputError(
        f"{name} is {value!r:.40}, which is {what}. Give numbers only: "
        "correct the value, code a category as 0 or 1, or leave the column out."
    )


def column_label(values: Any, default: str) -> str:
    """What to call a column on an axis: its name in pandas, if it has one."""
    name = getattr(_squeeze_frame(values), "name", None)
    return name if isinstance(name, str) else default


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    """The value as an int from low to high, inclusive. 3.0 counts as 3."""
    if isinstance(value, int | float | np.integer) and low <= value <= high and value == int(value):
        return int(value)
    raise InputError(f"{name} is {value!r}, but must be a whole number from {low} to {high}.")


def check_same_length(columns: Mapping[str, Array]) -> None:
    (first, reference), *others = columns.items()
    for name, values in others:
        if len(values) != len(reference):
            raise InputError(
                f"{first} has {len(reference)} values but {name} has {len(values)}. They must have "
                "the same length, one value for each point. To drop a point, drop it from both."
            )


def check_same_index(columns: Mapping[str, Any]) -> None:
    """Values pair up by position. pandas would pair them by index, so the two must agree."""
    indexes = [(name, values.index) for name, values in columns.items() if is_pandas(values)]
    for (name, index), (next_name, next_index) in pairwise(indexes):
        if not index.equals(next_index):
            same = len(index) == len(next_index) and index.isin(next_index).all()
            what = "the same rows in different orders" if same else "different rows, by their index"
            raise InputError(
                f"{name} and {next_name} hold {what}. Sort, filter or drop rows in one table, and "
                "then take both from it. To pair them by position, use .to_numpy()."
            )
