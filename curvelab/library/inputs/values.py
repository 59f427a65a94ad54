"""Turn one column, or one number, into checked floats. Plain numbers need no pandas."""

import datetime
import re
from collections.abc import Iterable, Iterator, KeysView, Mapping, Set, ValuesView
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def listed(values: Any) -> Any:
    """A generator or a dict's keys as a list, which can be read twice. All else is unchanged."""
    return list(values) if isinstance(values, Iterator | KeysView | ValuesView) else values


def is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def column(values: Any, name: str) -> Any:
    """A one-dimensional numpy or pandas array of the values, whatever they are."""
    values = listed(values)
    if is_pandas(values) and values.shape[1:] == (1,):
        values = values.iloc[:, 0]
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    ordered = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set)
    if ordered and (isinstance(values, np.ndarray) or not _is_typed_by_pandas(values)):
        values = _as_array(values)
    if not ordered or values.ndim != 1:
        raise InputError(f"{name} must be one list or column of numbers, such as [1, 2, 3].")
    return values


def _is_typed_by_pandas(values: Any) -> bool:
    return hasattr(values, "to_numpy") and hasattr(getattr(values, "dtype", None), "kind")


def _as_array(values: Any) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:  # some of the items are lists
        return np.fromiter(values, dtype=object)
    if array.dtype.kind in "USc":  # one word has turned every number into text
        array = np.asarray(values, dtype=object)
    return array[:, 0] if array.shape[1:] == (1,) else array


def kind_of(values: Any) -> str:
    """Whether a column holds "dates", "durations" or, as far as its type shows, "numbers"."""
    kind = values.dtype.kind
    first = next((value for value in values if value is not None), None) if kind == "O" else None
    if kind == "m" or isinstance(first, datetime.timedelta | np.timedelta64):
        return "durations"
    is_date = isinstance(first, datetime.date | np.datetime64) or hasattr(first, "to_timestamp")
    if kind == "M" or is_date or (isinstance(first, str) and ISO_DATE.match(first)):
        return "dates"
    return "numbers"


def numbers(values: Any, name: str) -> Array:
    """A fresh array of finite floats, or an error that names the first bad place."""
    values = column(values, name)
    kind = kind_of(values)
    if kind == "dates":
        raise InputError(f"{name} holds dates, where numbers are needed.")
    if kind == "durations":
        from curvelab.library.inputs import dates

        array = dates.in_days(values, name)
    elif values.dtype.kind not in "biuf":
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


def _as_float(value: Any, place: str) -> float:
    if value is None or type(value).__name__ == "NAType":
        return np.nan
    try:
        if not isinstance(value, str | bytes | complex):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    what = "text" if isinstance(value, str) else "not a real number"
    raise InputError(
        f"{place} is {value!r:.40}, which is {what}. Give numbers only: "
        "correct the value, code a category as 0 or 1, or leave the column out."
    )


def label(values: Any, default: str) -> str:
    """What to call a column on an axis."""
    if is_pandas(values) and values.shape[1:] == (1,):
        values = values.iloc[:, 0]
    return values.name if isinstance(getattr(values, "name", None), str) else default


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    if isinstance(value, int | float | np.integer) and low <= value <= high and value == int(value):
        return int(value)
    raise InputError(f"{name} is {value!r}, but must be a whole number from {low} to {high}.")


def seed_number(value: Any) -> int:
    return whole_number(value, "seed", 0, 2**63)
