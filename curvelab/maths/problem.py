"""What is to be fitted, and what a solver hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp

from curvelab.errors import InputError, listing
from curvelab.maths import inputs
from curvelab.maths.families import FAMILIES, family_formula
from curvelab.maths.inputs import Array, Columns, Predictors
from curvelab.maths.model import MAX_DEGREE, Model, plane, polynomial, read_model


@dataclass(frozen=True)
class Problem:
    model: Model
    x: Columns
    y: Array
    predictors: Predictors
    sigma: Array | None = None
    start: dict[str, float] = field(default_factory=dict)
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    family: str = ""
    labels: tuple[str, str] = ("x", "y")

    @cached_property
    def weights(self) -> Array:
        return np.ones(len(self.y)) if self.sigma is None else 1 / self.sigma

    @cached_property
    def limits(self) -> Array:
        """Two rows: the lowest and the highest value allowed to each parameter."""
        return np.array([self.bounds.get(name, (-np.inf, np.inf)) for name in self.model.names]).T

    def rows(self, keep: Array) -> "Problem":
        sigma = None if self.sigma is None else self.sigma[keep]
        return replace(self, x={k: v[keep] for k, v in self.x.items()}, y=self.y[keep], sigma=sigma)

    def residuals(self, theta: Any) -> Array:
        """Observed minus fitted, in units of sigma."""
        return (self.y - self.model(self.x, theta)) * self.weights

    def jacobian(self, theta: Any, linear_only: bool = False) -> Array:
        return self.model.jacobian(self.x, theta, linear_only) * self.weights[:, None]

    def loss(self, theta: Any) -> Any:
        """The sum of squared residuals: infinite where the formula is undefined."""
        with np.errstate(all="ignore"):
            total = np.sum(self.residuals(theta) ** 2, axis=-1)
        return np.where(np.isnan(total), np.inf, total)[()]

    def check_enough_points(self) -> None:
        p = len(self.model.params)
        for rows in (4 * p, len(self.y)):  # the first few rows nearly always settle it
            distinct = len(np.unique(np.column_stack([v[:rows] for v in self.x.values()]), axis=0))
            if distinct >= p or (len(self.x) > 1 and len(self.y) >= p):
                return
        what = f"distinct value{'s' * (distinct > 1)} of {listing(self.x)}"
        raise InputError(
            f"The model has {p} parameters, but the data have only {distinct} {what}. "
            f"It needs at least {p}: add points, or choose a lower degree or a simpler model."
        )


@dataclass(frozen=True)
class Solution:
    """The best parameters, and how their uncertainty spreads.

    With unit noise, the parameters' covariance is `root @ root.T`, and the variance of the
    curve at x is the squared length of each row of `spread(x)`.
    """

    theta: Array
    root: Array
    predict: Callable[[Columns], Array]
    spread: Callable[[Columns], Array]
    expression: Callable[[], sp.Expr]
    at_bound: tuple[str, ...] = ()


def pose(
    x: Any,
    y: Any,
    model: Any = None,
    degree: Any = None,
    sigma: Any = None,
    start: Any = None,
    bounds: Any = None,
) -> Problem:
    """Check the arguments of `fit`, and gather them."""
    columns = inputs.named_columns(x)
    family = model.strip().lower() if isinstance(model, str) else ""
    family = family if family in FAMILIES else ""
    if model is not None and degree is not None:
        raise InputError("Give a model or a degree, not both.")
    if (family or degree is not None) and len(columns) != 1:
        raise InputError(
            f"A {family or 'polynomial'} takes one predictor, but the table has {len(columns)}. "
            "Pick one column, or write a formula over several."
        )
    if model is not None and not family:
        chosen = read_model(model, columns, inputs.label(x, ""))
        columns = {v.name: columns[v.name] for v in chosen.variables}
    predictors, data, response = inputs.read_data(columns, y)
    first = predictors.names[0]
    if family:
        chosen = read_model(family_formula(family, data[first]))
        variable = sp.Symbol(first)
        params = tuple(sp.Dummy(p.name) if p == variable else p for p in chosen.params)
        swap = {chosen.variables[0]: variable, **dict(zip(chosen.params, params))}
        chosen = chosen if first == "x" else Model(chosen.expr.xreplace(swap), (variable,), params)
    elif degree is not None:
        chosen = polynomial(inputs.whole_number(degree, "degree", 0, MAX_DEGREE), first)
    elif model is None:
        line = predictors.names == ("x",) and not isinstance(x, (Mapping, pd.DataFrame))
        chosen = read_model("a*x + b") if line else plane(predictors.names)
    inputs.same_order({**columns, "y": y, "sigma": sigma})
    limits = _read_bounds(bounds, chosen)
    return Problem(
        chosen,
        data,
        response,
        predictors,
        None if sigma is None else read_sigma(sigma, response),
        _read_start(start, chosen, limits),
        limits,
        family,
        (inputs.label(x, first), inputs.label(y, "y")),
    )


def read_sigma(sigma: Any, y: Array) -> Array:
    values = inputs.numbers(np.full(len(y), sigma) if np.ndim(sigma) == 0 else sigma, "sigma")
    inputs.same_length({"y": y, "sigma": values})
    if values.min() <= 0:
        i = np.argmax(values <= 0)
        raise InputError(f"sigma[{i}] is {values[i]:g}. A standard deviation must be above zero.")
    return values


def _by_parameter(given: Any, model: Model, what: str, example: str) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"Give {what} by name, as in {{{model.names[0]!r}: {example}}}.")
    for name in given:
        if str(name) not in model.names:
            raise InputError(f"{what} names {name!r}, but the model has {listing(model.names)}.")
    return {str(name): value for name, value in given.items()}


def _read_bounds(bounds: Any, model: Model) -> dict[str, tuple[float, float]]:
    read = {}
    for name, pair in _by_parameter(bounds, model, "bounds", "(0, None)").items():
        try:
            low, high = pair
            low, high = (
                float(-np.inf if low is None else low),
                float(np.inf if high is None else high),
            )
        except (TypeError, ValueError):
            low = high = np.nan
        if not low < high:
            raise InputError(
                f"The bounds of {name} are {pair!r}. Give (low, high) with low below high, "
                "and None for no limit. To fix a value, write it into the formula."
            )
        read[name] = low, high
    return read


def _read_start(
    start: Any, model: Model, bounds: dict[str, tuple[float, float]]
) -> dict[str, float]:
    read = {}
    for name, value in _by_parameter(start, model, "start", "1").items():
        read[name] = float(inputs.numbers([value], f"start[{name!r}]")[0])
        low, high = bounds.get(name, (-np.inf, np.inf))
        if not low <= read[name] <= high:
            raise InputError(f"The start of {name}, {value}, is outside its bounds {low, high}.")
    return read
