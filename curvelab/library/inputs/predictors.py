"""Read x, a lone column or a table, and match later tables with the first by their names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError, listing

from .values import (
    as_column,
    check_same_index,
    column_kind,
    is_pandas,
    materialise,
    numbers,
)


def is_table(x: Any) -> bool:
    """Whether x has named columns, is a matrix, or is a list of rows of equal length."""
    if isinstance(x, list | tuple):
        are_rows = all(isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1 for row in x)
        return are_rows and len({len(row) for row in x}) == 1
    return has_names(x) or getattr(x, "ndim", 1) == 2


def has_names(x: Any) -> bool:
    """Whether x is a dict of columns, a DataFrame or a record array."""
    if isinstance(x, np.ndarray):
        return x.dtype.names is not None
    return isinstance(x, Mapping) or (is_pandas(x) and x.ndim == 2)


def column_keys(table: Any) -> list[Any]:
    """What the columns of a table with names are indexed by. They need not be text."""
    if isinstance(table, np.ndarray):
        table = table.dtype.names
    return list(table)


def named_columns(x: Any) -> dict[str, Any]:
    """The columns of a table by name. A bare matrix gets x1, x2, …, and a lone column is x."""
    if not is_table(x):
        return {"x": x}
    if not has_names(x):
        matrix = np.asanyarray(x)
        if matrix.shape[1] == 1:
            return {"x": matrix}
        return {f"x{j + 1}": values for j, values in enumerate(matrix.T)}
    columns = {}
    for key in column_keys(x):
        if str(key) in columns:
            raise InputError(f"Two columns are called {str(key)!r}. Drop one, or rename it.")
        columns[str(key)] = materialise(x[key])
    return columns


@dataclass(frozen=True)
class Predictors:
    """How to read x, the same way when fitting and when predicting."""

    names: tuple[str, ...]  # the columns that the model uses
    width: int  # how many columns the table had, or 0 if x was a lone column
    labels: tuple[str, str]  # what x and y were called
    origins: dict[str, Any]  # the earliest date of each column of dates, which counts days from it
    durations: tuple[str, ...]  # the columns, y included, that were turned into days
    first_column: Array  # the values that were fitted, by which a later table's are recognised

    def notes(self) -> list[str]:
        """A sentence for each column that was turned into days."""
        return [
            f"{name} counts days from {str(origin).removesuffix(' 00:00:00')}."
            for name, origin in self.origins.items()
        ] + [f"{name} is in days." for name in self.durations]

    def read_new(self, x: Any) -> tuple[Columns, tuple[int, ...]]:
        """The columns to predict at, and the shape that the prediction should have."""
        table = self._match_columns(materialise(x))
        used = {name: values for name, values in table.items() if name in self.names}
        check_same_index(used)
        # Bring scalars and grids to one shape, and flatten them.
        try:
            shape = np.broadcast_shapes(*map(np.shape, used.values()))
        except ValueError:
            raise InputError("The columns to predict at have unequal lengths.") from None
        for name, values in used.items():
            if len(shape) != 1 or np.shape(values) != shape:
                used[name] = np.broadcast_to(values, shape).ravel()
        absent = [repr(name) for name in self.names if name not in used]
        if absent:
            raise InputError(
                f"The table has no column {listing(absent, 'or')}. "
                f"Give a table with {listing(map(repr, self.names))}."
            )
        return {name: as_floats(used[name], name, self.origins) for name in self.names}, shape

    def _match_columns(self, x: Any) -> dict[str, Any]:
        """The columns of a new x, under the names that the model knows them by."""
        # A Series whose index holds the predictors' names is one row of a table.
        needed = set(self.names) if self.width else {self.labels[0]}
        if is_pandas(x) and x.ndim == 1 and x.index.dtype.kind == "O" and needed <= set(x.index):
            x = x.to_dict()
        if has_names(x):
            columns = named_columns(x)
            return {"x": self._lone_column(columns)} if self.names == ("x",) else columns
        # Without names, the columns match by position.
        if self.width and is_table(x):
            matrix = np.asanyarray(x)
            if matrix.shape[1] != self.width:
                raise InputError(f"The fit was given {self.width} columns, not {matrix.shape[1]}.")
            return {self.names[0]: matrix[:, 0]} if self.width == 1 else named_columns(matrix)
        return {self.names[0]: x} if len(self.names) == 1 else {}

    def _lone_column(self, columns: dict[str, Any]) -> Any:
        """The column of a table that stands for an x that was given alone."""
        label, response = self.labels
        if label not in columns:
            # Take the only column, or the one called x, unless that is the response.
            name = next(iter(columns)) if len(columns) == 1 else "x"
            if name in columns and name != response:
                return columns[name]
            raise InputError(
                f"The table has no column {label!r}. Give one, or give only the values."
            )
        column = columns[label]
        if len(columns) > 1 and label != "x":
            # log(table["t"]) is still called t, so the name alone proves nothing. Either the new
            # values or the fitted ones must be a subset of the others.
            values = as_column(column if np.ndim(column) else [column], label)
            new = as_floats(values, "x", self.origins)
            if not (np.isin(new, self.first_column).all() or np.isin(self.first_column, new).all()):
                raise InputError(
                    f"The fit was given one column, so give it one, as in table[{label!r}]."
                )
        return column


def as_floats(values: Any, name: str, origins: dict[str, Any]) -> Array:
    """One predictor as finite floats. Dates become days since the predictor's origin."""
    values = as_column(values, name)
    if name in origins and column_kind(values) == "dates":
        from . import dates

        values = dates.days_since(origins[name], dates.as_dates(values, name), name)
    return numbers(values, name)
