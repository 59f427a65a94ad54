"""The arguments of `fit`, checked and gathered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.data import Data, has_names, named_columns, read_data, with_noise
from curvelab.library.inputs.families import FAMILIES, family_formula
from curvelab.library.inputs.models import LINE, MAX_DEGREE, Model, plane, polynomial
from curvelab.library.inputs.values import label, listed, whole_number

Bounds = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Problem:
    """A model and its data. A named family promises conventional values, whatever the start.

    The `fixed` values are already written into the model. `order` lists those and its own names.
    """

    model: Model
    data: Data
    start: dict[str, float] = field(default_factory=dict)
    bounds: Bounds = field(default_factory=dict)
    is_family: bool = False
    fixed: dict[str, float] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    is_rough: bool = False  # its answer is only a start, and needs no last digits

    @cached_property
    def limits(self) -> Array:
        """Two rows: the lowest and the highest value allowed to each parameter."""
        return np.array([self.bounds.get(name, (-np.inf, np.inf)) for name in self.model.names]).T

    def rows(self, keep: Array) -> "Problem":
        return replace(self, data=self.data.rows(keep))

    def residuals(self, theta: Any) -> Array:
        """Observed minus fitted, in units of sigma."""
        return self.data.weighted(self.data.y - self.model(self.data.x, theta))

    def jacobian(self, theta: Any) -> Array:
        return self.data.weighted(self.model.jacobian(self.data.x, theta).mT).mT

    @np.errstate(all="ignore")
    def loss(self, theta: Any) -> Any:
        """The sum of squared residuals: infinite where the formula is undefined."""
        r = self.residuals(theta)
        return np.fmin(np.vecdot(r, r), np.inf)

    def check_enough_points(self) -> None:
        x, p = self.data.x, len(self.model.names)
        if len(x) > 1:
            distinct = len(self.data.y)
        else:  # the first few rows nearly always settle it
            values = self.data.first_x
            distinct = p if len(set(values[: 4 * p].tolist())) >= p else len(np.unique(values))
        if distinct < p:
            what = f"distinct value{'s' * (distinct > 1)} of {listing(x)}"
            raise InputError(
                f"The model has {p} parameters, but the data have only {distinct} {what}. "
                f"It needs at least {p}: add points, or choose a lower degree or a simpler model."
            )


def build_problem(
    x: Any,
    y: Any,
    model: Any = None,
    degree: Any = None,
    sigma: Any = None,
    start: Any = None,
    bounds: Any = None,
    sigma_x: Any = None,
    counts: Any = False,
    fixed: Any = None,
) -> Problem:
    if model is not None and degree is not None:
        raise InputError("Give a model or a degree, not both.")
    x = named_columns(x) if isinstance(x, Mapping) else listed(x)
    family = model.strip().lower() if isinstance(model, str) else ""
    chosen: Model
    if model is None or family in FAMILIES:
        if (family or degree is not None) and len(named_columns(x)) > 1:
            raise InputError(
                f"A {family or 'polynomial'} takes one predictor, but the table has "
                f"{len(named_columns(x))}. Pick one column, or write a formula over several."
            )
        data = read_data(x, y, sigma)
        chosen = _ready_made(data, family, degree, has_names(x))
    else:
        from curvelab.library.inputs.naming import check_response, read_formula

        check_response(model, named_columns(x), label(y, ""))
        formula = read_formula(model, named_columns(x), label(x, ""))
        data = read_data(x, y, sigma, used=formula.variables)
        chosen = formula.over(data.x)
    limits = _read_bounds(bounds, chosen)
    start, fixed = (
        _read_values(v, k, chosen, limits) for k, v in (("start", start), ("fixed", fixed))
    )
    free = chosen.formula.with_fixed(tuple(fixed.items())).over(data.x) if fixed else chosen
    return Problem(
        free,
        with_noise(data, y, sigma_x, counts),
        {name: value for name, value in start.items() if name not in fixed},
        {name: pair for name, pair in limits.items() if name not in fixed},
        family in FAMILIES,
        fixed,
        chosen.names,
    )


def _ready_made(data: Data, family: str, degree: Any, named: bool) -> Model:
    names = data.predictors.names
    if family:
        from curvelab.library.inputs.naming import over_column

        return over_column(family_formula(family, data.first_x), names[0])
    if degree is not None:
        return polynomial(whole_number(degree, "degree", 0, MAX_DEGREE), names[0])
    return plane(names) if named or len(names) > 1 else LINE


def _by_parameter(given: Any, model: Model, what: str, example: str) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"Give {what} by name, as in {{{model.names[0]!r}: {example}}}.")
    for name in given:
        if str(name) not in model.names:
            raise InputError(f"{what} names {name!r}, but the model has {listing(model.names)}.")
    return {str(name): value for name, value in given.items()}


def _read_bounds(bounds: Any, model: Model) -> Bounds:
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
                "and None for no limit. To hold a value, pass fixed=."
            )
        read[name] = low, high
    return read


def _read_values(given: Any, what: str, model: Model, bounds: Bounds) -> dict[str, float]:
    read = {}
    for name, value in _by_parameter(given, model, what, "1").items():
        try:
            read[name] = np.nan if isinstance(value, str) else float(value)
        except (TypeError, ValueError, OverflowError):
            read[name] = np.nan
        if not np.isfinite(read[name]):
            raise InputError(
                f"{what} gives {name} = {value!r:.40}, but it must be a finite number."
            )
        low, high = bounds.get(name, (-np.inf, np.inf))
        if not low <= read[name] <= high:
            raise InputError(f"{what} gives {name} = {value}, outside its bounds {low, high}.")
    return read
