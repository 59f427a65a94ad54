"""Turn what a learner passes in into checked arrays of floats."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvelab.errors import InputError, listing

Array = NDArray[Any]
Columns = dict[str, Array]


def as_series(values: Any, name: str) -> pd.Series:
    """One column of anything list-like, with dates recognised as dates."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values[:, 0]
    ordered = pd.api.types.is_list_like(values, allow_sets=False) and not hasattr(values, "items")
    if not (ordered or isinstance(values, pd.Series)) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} must be one list or column of numbers, such as [1, 2, 3].")
    series = pd.Series(values)
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object)
    if isinstance(series.dtype, pd.PeriodDtype):
        return pd.Series(series.dt.to_timestamp())
    kind = pd.api.types.infer_dtype(series) if series.dtype.kind == "O" else ""
    if kind == "string" and series.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
        kind = "date"
    if kind in ("date", "datetime", "datetime64"):
        try:
            return pd.to_datetime(series, format="ISO8601")
        except ValueError as error:
            raise InputError(f"{name} holds a date that cannot be read: {error}") from None
    return series


def _as_float(value: Any, place: str) -> float:
    if value is None or value is pd.NA:
        return np.nan
    try:
        if not isinstance(value, (str, bytes, complex)):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    what = "text" if isinstance(value, str) else "not a real number"
    raise InputError(
        f"{place} is {value!r:.40}, which is {what}. Give numbers only: "
        "correct the value, code a category as 0 or 1, or leave the column out."
    )


def numbers(values: Any, name: str) -> Array:
    """A fresh array of finite floats, or an error that names the first bad place."""
    series = as_series(values, name)
    if series.dtype.kind == "M":
        raise InputError(f"{name} holds dates, where numbers are needed.")
    if series.dtype.kind == "m":
        series = series.dt.total_seconds() / 86400
    if series.dtype.kind in "biuf":
        array = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
    else:
        array = np.array([_as_float(v, f"{name}[{i}]") for i, v in enumerate(series)])
    bad = np.flatnonzero(~np.isfinite(array))
    if len(bad):
        what = "missing (NaN)" if np.isnan(array[bad[0]]) else "infinite"
        others = f", and {len(bad) - 1} more are missing or infinite" if len(bad) > 1 else ""
        raise InputError(
            f"{name}[{bad[0]}] is {what}{others}. Correct the value or drop its row; "
            "table.dropna() drops the rows of a table that have gaps."
        )
    return array


def is_table(x: Any) -> bool:
    if isinstance(x, (list, tuple)):
        return len(x) > 0 and all(isinstance(r, (list, tuple)) and len(r) == len(x[0]) for r in x)
    return isinstance(x, Mapping) or getattr(x, "ndim", 1) == 2


def named_columns(x: Any) -> dict[str, Any]:
    """The columns of a table by name. A bare matrix gets the names x1, x2, ..."""
    if not is_table(x):
        return {"x": x}
    if not hasattr(x, "items"):
        matrix = np.asanyarray(x)
        if matrix.shape[1] == 1:
            return {"x": matrix}
        return {f"x{j + 1}": column for j, column in enumerate(matrix.T)}
    names = [str(name) for name in x]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two columns are called {name!r}. Drop one, or rename it.")
    return {str(name): column for name, column in x.items()}


def label(values: Any, default: str) -> str:
    """What to call a column on an axis."""
    return values.name if isinstance(getattr(values, "name", None), str) else default


@dataclass(frozen=True)
class Predictors:
    """How to read x, the same way when fitting and when predicting.

    A column of dates counts days from its earliest one, which `origins` remembers.
    """

    names: tuple[str, ...]
    origins: dict[str, pd.Timestamp] = field(default_factory=dict)
    durations: tuple[str, ...] = ()

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> "Predictors":
        series = {name: as_series(column, name) for name, column in columns.items()}
        origins = {k: s.min() for k, s in series.items() if s.dtype.kind == "M"}
        return cls(
            tuple(series), origins, tuple(k for k, s in series.items() if s.dtype.kind == "m")
        )

    def notes(self) -> list[str]:
        firsts = {k: str(v).removesuffix(" 00:00:00") for k, v in self.origins.items()}
        dated = [f"{name} counts days from {first}." for name, first in firsts.items()]
        return dated + [f"{name} is in days." for name in self.durations]

    def read(self, columns: Mapping[str, Any]) -> Columns:
        absent = [repr(name) for name in self.names if name not in columns]
        if absent:
            raise InputError(
                f"The table has no column {listing(absent, 'or')}. "
                f"Give a table with {listing(map(repr, self.names))}."
            )
        read = {name: self._column(columns[name], name) for name in self.names}
        same_length(read)
        return read

    def read_new(self, x: Any) -> tuple[Columns, tuple[int, ...]]:
        """The columns to predict at, and the shape that the prediction should have."""
        if isinstance(x, pd.Series) and set(self.names) <= set(x.index[:1000]):
            x = x.to_dict()  # one row of a table
        if isinstance(x, (Mapping, pd.DataFrame)):
            given = {k: v for k, v in named_columns(x).items() if k in self.names}
            if self.names == ("x",) and len(list(x)) == 1:  # one column, under any name
                given = {"x": next(iter(named_columns(x).values()))}
        elif len(self.names) == 1:
            given = {self.names[0]: x}
        else:
            given = named_columns(x)
            if len(given) > len(self.names):
                raise InputError(f"The fit has {len(self.names)} predictors, not {len(given)}.")
        try:
            shape = np.broadcast_shapes(*(np.shape(v) for v in given.values()))
        except ValueError:
            raise InputError("The columns to predict at have unequal lengths.") from None
        flat = {
            k: v if np.shape(v) == shape and len(shape) == 1 else np.broadcast_to(v, shape).ravel()
            for k, v in given.items()
        }
        return self.read(flat), shape[:1] if isinstance(x, pd.DataFrame) else shape

    def _column(self, values: Any, name: str) -> Array:
        series = as_series(values, name)
        if series.dtype.kind == "M" and name in self.origins:
            try:
                series = series - self.origins[name]
            except TypeError:
                raise InputError(
                    f"{name} mixes dates with and without a time zone. Use one kind."
                ) from None
        return numbers(series, name)


def same_length(columns: Mapping[str, Array]) -> None:
    (first, reference), *others = columns.items()
    for name, column in others:
        if len(column) != len(reference):
            raise InputError(
                f"{first} has {len(reference)} values but {name} has {len(column)}. "
                "They must have the same length, one value for each point."
            )


def same_order(columns: Mapping[str, Any]) -> None:
    """Values pair up by position, which would be wrong for pandas columns sorted differently."""
    labelled = [(k, v.index) for k, v in columns.items() if isinstance(v, pd.Series)]
    for (first, rows), (name, others) in zip(labelled, labelled[1:]):
        if not rows.equals(others) and rows.isin(others).all():
            raise InputError(
                f"{first} and {name} hold the same rows in different orders. Take both from the "
                "same table, or use .to_numpy() to pair them by position."
            )


def read_data(columns: Mapping[str, Any], y: Any) -> tuple[Predictors, Columns, Array]:
    """Check the predictors and the response against each other."""
    if not columns:
        raise InputError("The table has no columns. Give at least one predictor.")
    predictors = Predictors.of(columns)
    x, response = predictors.read(columns), numbers(y, "y")
    same_length({**x, "the response y": response})
    if not len(response):
        raise InputError("There are no points. Give at least one x and one y.")
    same_order({**columns, "the response y": y})
    return predictors, x, response


def read_xy(x: Any, y: Any) -> tuple[Predictors, Array, Array]:
    """The same checks, for work that takes exactly one predictor."""
    predictors, columns, response = read_data({"x": as_series(x, "x")}, y)
    return predictors, columns["x"], response


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    if isinstance(value, (int, float, np.integer)) and low <= value <= high and value == int(value):
        return int(value)
    raise InputError(f"{name} is {value!r}, but must be a whole number from {low} to {high}.")
