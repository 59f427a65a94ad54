"""Match the predictors with the response, row by row, and new tables with the old, by name."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.values import column, is_pandas, kind_of, label, listed, numbers

WHOLE = 1e-6  # a count that was worked out, as a rate times a time, may be off by rounding


def is_table(x: Any) -> bool:
    if isinstance(x, list | tuple):
        rows = (isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1 for row in x)
        return len(x) > 0 and all(rows) and len({len(row) for row in x}) == 1
    return has_names(x) or getattr(x, "ndim", 1) == 2


def has_names(x: Any) -> bool:
    """Whether x is a dict of columns, a DataFrame or a record array."""
    if isinstance(x, np.ndarray):
        return x.dtype.names is not None
    return isinstance(x, Mapping) or (is_pandas(x) and x.ndim == 2)


def keys(table: Any) -> list[Any]:
    """What a table with names is indexed by. They need not be text."""
    return list(table.dtype.names or () if isinstance(table, np.ndarray) else table)


def named_columns(x: Any) -> dict[str, Any]:
    """The columns of a table by name. A bare matrix gets x1, x2, …, and a lone column is x."""
    if not is_table(x):
        return {"x": x}
    if not has_names(x):
        matrix = np.asanyarray(x)
        if matrix.shape[1] == 1:
            return {"x": matrix}
        return {f"x{j + 1}": values for j, values in enumerate(matrix.T)}
    names = [str(key) for key in keys(x)]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two columns are called {name!r}. Drop one, or rename it.")
    return {name: listed(x[key]) for name, key in zip(names, keys(x))}


@dataclass(frozen=True)
class Predictors:
    """How to read x, the same way when fitting and when predicting.

    names      the columns that the model uses
    width      how many columns the table had, or 0 if x was a lone column
    labels     what x and y were called
    origins    the earliest date of each column of dates, which counts days from it
    durations  the columns, y included, that were turned into days
    seen       the values of the first column
    """

    names: tuple[str, ...]
    width: int
    labels: tuple[str, str]
    origins: dict[str, Any]
    durations: tuple[str, ...]
    seen: Array = field(default_factory=lambda: np.zeros(0))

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
        return {name: self._floats(column(columns[name], name), name) for name in self.names}

    def read_new(self, x: Any) -> tuple[Columns, tuple[int, ...]]:
        """The columns to predict at, and the shape that the prediction should have."""
        given = {k: v for k, v in self._pick(listed(x)).items() if k in self.names}
        same_rows(given)
        try:
            shape = np.broadcast_shapes(*(np.shape(values) for values in given.values()))
        except ValueError:
            raise InputError("The columns to predict at have unequal lengths.") from None
        for name, values in given.items():
            if len(shape) != 1 or np.shape(values) != shape:
                given[name] = np.broadcast_to(values, shape).ravel()
        return self.read(given), shape

    def _pick(self, x: Any) -> dict[str, Any]:
        called = set(self.names) if self.width else {self.labels[0]}
        if is_pandas(x) and x.ndim == 1 and x.index.dtype.kind == "O" and called <= set(x.index):
            x = x.to_dict()  # one row of a table
        if has_names(x):
            columns = named_columns(x)
            return {"x": self._lone_column(columns)} if self.names == ("x",) else columns
        if self.width and is_table(x):
            matrix = np.asanyarray(x)
            if matrix.shape[1] != self.width:
                raise InputError(f"The fit was given {self.width} columns, not {matrix.shape[1]}.")
            return {self.names[0]: matrix[:, 0]} if self.width == 1 else named_columns(matrix)
        return {self.names[0]: x} if len(self.names) == 1 else {}

    def _lone_column(self, columns: dict[str, Any]) -> Any:
        """Which column of a table stands for an x that was given alone."""
        own, response = self.labels
        if own in columns and len(columns) > 1 and own != "x":
            # log(table["t"]) is still called t, so the name alone proves nothing.
            values = self._floats(
                column(columns[own] if np.ndim(columns[own]) else [columns[own]], own), "x"
            )
            if np.isin(values, self.seen).all() or np.isin(self.seen, values).all():
                return columns[own]
            raise InputError(f"The fit was given one column, so give it one, as in table[{own!r}].")
        for name in (own, "x", *(columns if len(columns) == 1 else ())):
            if name in columns and (name == own or name != response):
                return columns[name]
        raise InputError(f"The table has no column {own!r}. Give one, or give only the values.")

    def _floats(self, values: Any, name: str) -> Array:
        if name in self.origins and kind_of(values) == "dates":
            from curvelab.library.inputs import dates

            values = dates.days_since(self.origins[name], dates.as_dates(values, name), name)
        return numbers(values, name)


@dataclass(frozen=True)
class Data:
    """The points, as finite floats, with their standard deviations if those are known.

    If y holds `counts`, its noise is Poisson's.
    """

    x: Columns
    y: Array
    sigma: Array | None
    predictors: Predictors
    sigma_x: Array | None = None
    counts: bool = False

    @property
    def is_ordinary(self) -> bool:
        return self.sigma_x is None and not self.counts

    @property
    def first_x(self) -> Array:
        return next(iter(self.x.values()))

    @cached_property
    def weights(self) -> Array:
        return np.ones(len(self.y)) if self.sigma is None else 1 / self.sigma

    def weighted(self, values: Array) -> Array:
        """Values with a last axis that runs over the points, in units of their sigma."""
        return values if self.sigma is None else values * self.weights

    def rows(self, keep: Array) -> "Data":
        sigma, sigma_x = (s if s is None else s[keep] for s in (self.sigma, self.sigma_x))
        x = {name: values[keep] for name, values in self.x.items()}
        return replace(self, x=x, y=self.y[keep], sigma=sigma, sigma_x=sigma_x)


def read_data(x: Any, y: Any, sigma: Any = None, used: Collection[str] | None = None) -> Data:
    """Check x, y and sigma against each other. Of a table, only the `used` columns are read."""
    x, y = listed(x), column(y, "y")
    table = named_columns(x)
    columns = {k: column(v, k) for k, v in table.items() if used is None or k in used}
    if not columns:
        raise InputError("The table has no columns. Give at least one predictor.")
    kinds = {name: kind_of(values) for name, values in columns.items()}
    origins = {}
    for name in (name for name, kind in kinds.items() if kind == "dates"):
        from curvelab.library.inputs import dates

        columns[name] = dates.as_dates(columns[name], name)
        origins[name] = columns[name].min()
    durations = [k for k, kind in (*kinds.items(), ("y", kind_of(y))) if kind == "durations"]
    width = len(table) if is_table(x) else 0
    labels = next(iter(columns)) if width else label(x, "x"), label(y, "y")
    predictors = Predictors(tuple(columns), width, labels, origins, tuple(durations))
    read = predictors.read(columns)
    first = next(iter(read.values()))
    if width == len(y) != len(first) and not has_names(x):
        raise InputError(
            f"x has {len(first)} rows of {width} values, and y has {len(y)} values. Give a row for "
            "each point, or name the columns, as in {'u': u, 'v': v}."
        )
    return _paired(replace(predictors, seen=first), read, {k: table[k] for k in columns}, y, sigma)


def read_again(data: Data, x: Any, y: Any, sigma: Any) -> Data:
    """Other points for the same model. Dates go on counting from the same day."""
    x = listed(x)
    given = named_columns(x) if has_names(x) else {"x": x}
    return _paired(data.predictors, data.predictors.read_new(x)[0], given, column(y, "y"), sigma)


def _paired(predictors: Predictors, x: Columns, given: dict[str, Any], y: Any, sigma: Any) -> Data:
    """Join y and sigma to the predictors x, which were read from the columns `given`."""
    response = numbers(y, "y")
    same_length({**x, "the response y": response})
    same_rows({**given, "the response y": y, "sigma": sigma})
    if not len(response):
        raise InputError("There are no points. Give at least one x and one y.")
    for name, values in x.items():
        suspect = len(x) > 1 or (predictors.width > 1 and name == predictors.labels[1])
        if suspect and np.array_equal(values, response):
            raise InputError(
                f"The column {name!r} is the response itself, so it would predict it perfectly. "
                f"Leave it out of the predictors, as in table.drop(columns={name!r})."
            )
    return Data(x, response, None if sigma is None else read_sigma(sigma, len(y)), predictors)


def read_xy(x: Any, y: Any) -> Data:
    """The same checks, for work that takes exactly one predictor, called x."""
    return read_data(column(x, "x"), y)


def read_sigma(sigma: Any, n: int, name: str = "sigma") -> Array:
    """One for all, or one each. Only an x may be exact."""
    sigma = listed(sigma)
    values = numbers(sigma if np.iterable(sigma) else np.full(n, sigma), name)
    same_length({"y": np.empty(n), name: values})
    i = values.argmin()
    if values[i] < 0:
        raise InputError(f"{name}[{i}] is {values[i]:g}. A standard deviation cannot be negative.")
    if values[i] == 0 and name == "sigma":
        raise InputError(
            f"sigma[{i}] is 0, but a standard deviation must be above zero. If y holds counts, "
            "pass counts=True in place of sigma: that allows for empty bins."
        )
    return values


def with_noise(data: Data, y: Any, sigma_x: Any, counts: Any) -> Data:
    """The data with errors in x, or as counts. `y` is the response as it was given."""
    if not isinstance(counts, bool | np.bool_):
        raise InputError("counts must be True or False. The counts themselves go in as y.")
    if counts and (data.sigma is not None or sigma_x is not None):
        raise InputError("counts=True sets the errors itself. Leave out sigma and sigma_x.")
    if counts:
        for i in np.flatnonzero((data.y < 0) | (np.abs(data.y - np.rint(data.y)) > WHOLE))[:1]:
            raise InputError(
                f"y[{i}] is {data.y[i]:g}, but a count is a whole number, zero or more. Give the "
                "raw counts, and put any background or counting time in the formula."
            )
        if not data.y.any():
            raise InputError("Every count is zero, so there is nothing to fit.")
        return replace(data, y=np.rint(data.y), counts=True)
    if sigma_x is None:
        return data
    if data.sigma is None:
        raise InputError("sigma_x needs sigma too, to weigh the errors in x against those in y.")
    if len(data.x) > 1:
        raise InputError(f"sigma_x is for one predictor, but the model has {listing(data.x)}.")
    same_rows({"the response y": y, "sigma_x": sigma_x})
    return replace(data, sigma_x=read_sigma(sigma_x, len(data.y), "sigma_x"))


def same_length(columns: Mapping[str, Array]) -> None:
    (first, reference), *others = columns.items()
    for name, values in others:
        if len(values) != len(reference):
            raise InputError(
                f"{first} has {len(reference)} values but {name} has {len(values)}. They must have "
                "the same length, one value for each point. To drop a point, drop it from both."
            )


def same_rows(columns: Mapping[str, Any]) -> None:
    """Values pair up by position. pandas would pair them by index, so the two must agree."""
    indexes = [(name, values.index) for name, values in columns.items() if is_pandas(values)]
    for (first, rows), (name, others) in zip(indexes, indexes[1:]):
        if not rows.equals(others):
            same = len(rows) == len(others) and rows.isin(others).all()
            what = "the same rows in different orders" if same else "different rows, by their index"
            raise InputError(
                f"{first} and {name} hold {what}. Sort, filter or drop rows in one table, and "
                "then take both from it. To pair them by position, use .to_numpy()."
            )
