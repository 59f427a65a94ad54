"""The data of a fit: the predictors, the response and its noise, checked against each other."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError, listing

from .predictors import (
    Predictors,
    as_floats,
    has_names,
    is_table,
    named_columns,
)
from .values import (
    as_column,
    check_same_index,
    check_same_length,
    column_kind,
    column_label,
    materialise,
    numbers,
)

COUNT_TOLERANCE = 1e-6  # a count that was worked out, as a rate times a time, may have rounding


@dataclass(frozen=True)
class Data:
    """The points, as finite floats."""

    x: Columns
    y: Array
    sigma: Array | None  # the standard deviation of each y, if known
    predictors: Predictors
    sigma_x: Array | None = None  # the same for x, if it is not exact
    counts: bool = False  # whether y holds counts, whose noise is Poisson's
    is_relative: bool = False  # whether sigma came from weights, so that only its ratios are known

    @property
    def is_ordinary(self) -> bool:
        """Whether the weights are known beforehand, rather than depending on the curve."""
        return self.sigma_x is None and not self.counts

    @property
    def is_noise_known(self) -> bool:
        """If it is not, its size is estimated from the residuals."""
        return self.counts or (self.sigma is not None and not self.is_relative)

    @property
    def first_x(self) -> Array:
        """The first predictor, which is usually the only one."""
        return next(iter(self.x.values()))

    @cached_property
    def weights(self) -> Array:
        return np.ones(len(self.y)) if self.sigma is None else 1 / self.sigma

    def weighted(self, values: Array) -> Array:
        """Values with a last axis that runs over the points, in units of their sigma."""
        return values if self.sigma is None else values * self.weights

    def rows(self, keep: Array) -> "Data":
        """The points that these indices, or this mask, select."""
        return replace(
            self,
            x={name: values[keep] for name, values in self.x.items()},
            y=self.y[keep],
            sigma=None if self.sigma is None else self.sigma[keep],
            sigma_x=None if self.sigma_x is None else self.sigma_x[keep],
        )


def read_data(x: Any, y: Any, sigma: Any = None, used: Collection[str] | None = None) -> Data:
    """Check x, y and sigma against each other. Of a table, only the `used` columns are read."""
    x = materialise(x)
    y = as_column(y, "y")
    table = named_columns(x)
    given = {name: values for name, values in table.items() if used is None or name in used}
    if not given:
        raise InputError("The table has no columns. Give at least one predictor.")
    columns = {name: as_column(values, name) for name, values in given.items()}

    # Turn each column into floats. Dates count days from the earliest, and durations are in days.
    durations = [
        name for name, values in (*columns.items(), ("y", y)) if column_kind(values) == "durations"
    ]
    origins = {}
    for name, values in columns.items():
        if column_kind(values) == "dates":
            from . import dates

            values = dates.as_dates(values, name)
            origins[name] = values.min()
        columns[name] = as_floats(values, name, origins)

    # A bare matrix with a column for each y was probably meant the other way round.
    names = tuple(columns)
    first = columns[names[0]]
    width = len(table) if is_table(x) else 0
    if width == len(y) != len(first) and not has_names(x):
        raise InputError(
            f"x has {len(first)} rows of {width} values, and y has {len(y)} values. Give a row for "
            "each point, or name the columns, as in {'u': u, 'v': v}."
        )
    labels = names[0] if width else column_label(x, "x"), column_label(y, "y")
    predictors = Predictors(names, width, labels, origins, tuple(durations), first)
    return _join_response(predictors, columns, given, y, sigma)


def read_again(data: Data, x: Any, y: Any, sigma: Any) -> Data:
    """Other points for the same model. Dates go on counting from the same day."""
    x = materialise(x)
    given = named_columns(x) if has_names(x) else {"x": x}
    columns = data.predictors.read_new(x)[0]
    return _join_response(data.predictors, columns, given, as_column(y, "y"), sigma)


def _join_response(
    predictors: Predictors, x: Columns, given: dict[str, Any], y: Any, sigma: Any
) -> Data:
    """Pair y and sigma with the predictors x, which were read from the columns `given`."""
    response = numbers(y, "y")
    check_same_length({**x, "the response y": response})
    check_same_index({**given, "the response y": y, "sigma": sigma})
    if not len(response):
        raise InputError("There are no points. Give at least one x and one y.")
    for name, values in x.items():
        # A lone x may equal y, as in a test of y = x. A column of a wider table is a mistake.
        is_suspect = len(x) > 1 or (predictors.width > 1 and name == predictors.labels[1])
        if is_suspect and np.array_equal(values, response):
            raise InputError(
                f"The column {name!r} is the response itself, so it would predict it perfectly. "
                f"Leave it out of the predictors, as in table.drop(columns={name!r})."
            )
    return Data(x, response, None if sigma is None else read_sigma(sigma, len(y)), predictors)


def read_sigma(sigma: Any, n: int, name: str = "sigma") -> Array:
    """Standard deviations for n points, from one for all or one each. Only sigma_x may be zero."""
    values = numbers(sigma if np.iterable(sigma) else np.full(n, sigma), name)
    check_same_length({"y": np.empty(n), name: values})
    i = values.argmin()
    if values[i] < 0:
        raise InputError(f"{name}[{i}] is {values[i]:g}. A standard deviation cannot be negative.")
    if values[i] == 0 and name == "sigma":
        raise InputError(
            f"sigma[{i}] is 0, but a standard deviation must be above zero. If y holds counts, "
            "pass counts=True in place of sigma: that allows for empty bins."
        )
    return values


def sigma_from_weights(weights: Any, n: int) -> Array:
    """1/√w for n points, from one weight for all or one each."""
    values = numbers(weights if np.iterable(weights) else np.full(n, weights), "weights")
    check_same_length({"y": np.empty(n), "weights": values})
    i = values.argmin()
    if values[i] <= 0:
        raise InputError(f"weights[{i}] is {values[i]:g}, but must be above zero. Drop that row.")
    return values**-0.5


def with_noise(data: Data, y: Any, sigma_x: Any, counts: Any, weights: Any) -> Data:
    """The data with errors in x, as counts, or weighted. `y` is the response as it was given."""
    if not isinstance(counts, bool | np.bool_):
        raise InputError("counts must be True or False. The counts themselves go in as y.")
    if weights is not None:
        if counts or data.sigma is not None or sigma_x is not None:
            raise InputError(
                "weights are for errors whose size is unknown, so they cannot go with sigma, "
                "sigma_x, counts or numbers that carry their own errors."
            )
        check_same_index({"the response y": y, "weights": weights})
        return replace(data, sigma=sigma_from_weights(weights, len(data.y)), is_relative=True)
    if counts:
        if data.sigma is not None or sigma_x is not None:
            raise InputError("counts=True sets the errors itself. Leave out sigma and sigma_x.")
        return replace(data, y=_read_counts(data.y), counts=True)
    if sigma_x is None:
        return data
    if data.sigma is None:
        raise InputError("sigma_x needs sigma too, to weigh the errors in x against those in y.")
    if len(data.x) > 1:
        raise InputError(f"sigma_x is for one predictor, but the model has {listing(data.x)}.")
    check_same_index({"the response y": y, "sigma_x": sigma_x})
    return replace(data, sigma_x=read_sigma(sigma_x, len(data.y), "sigma_x"))


def _read_counts(y: Array) -> Array:
    """y as whole numbers, none negative and not all zero."""
    is_bad = (y < 0) | (np.abs(y - np.rint(y)) > COUNT_TOLERANCE)
    if is_bad.any():
        i = is_bad.argmax()
        raise InputError(
            f"y[{i}] is {y[i]:g}, but a count is a whole number, zero or more. Give the "
            "raw counts, and put any background or counting time in the formula."
        )
    if not y.any():
        raise InputError("Every count is zero, so there is nothing to fit.")
    return np.rint(y)
