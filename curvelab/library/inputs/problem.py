"""The arguments of `fit`, checked and gathered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing

from .data import Data, read_data, with_noise
from .families import FAMILIES, family_formula
from .models import LINE, MAX_DEGREE, Model, plane, polynomial
from .predictors import has_names, named_columns
from .values import column_label, materialise, whole_number

Bounds = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Problem:
    """A model and its data, with all that the solver is told about the parameters."""

    model: Model
    data: Data
    start: dict[str, float] = field(default_factory=dict)
    bounds: Bounds = field(default_factory=dict)
    is_family: bool = False  # a named family promises conventional values, whatever the start
    fixed: dict[str, float] = field(default_factory=dict)  # already written into the model
    order: tuple[str, ...] = ()  # every parameter, free or fixed, as it is to be reported
    is_rough: bool = False  # its answer is only a start, and needs no last digits

    @cached_property
    def limits(self) -> Array:
        """Two rows: the lowest and the highest value allowed to each parameter."""
        return np.array([self.bounds.get(name, (-np.inf, np.inf)) for name in self.model.names]).T

    def rows(self, keep: Array) -> "Problem":
        """The same problem on the points that these indices, or this mask, select."""
        return replace(self, data=self.data.rows(keep))

    def residuals(self, theta: Any) -> Array:
        """Observed minus fitted, in units of sigma."""
        return self.data.weighted(self.data.y - self.model(self.data.x, theta))

    def jacobian(self, theta: Any) -> Array:
        """The model's Jacobian, with each row in units of its point's sigma."""
        return self.data.weighted(self.model.jacobian(self.data.x, theta).mT).mT

    @np.errstate(all="ignore")
    def loss(self, theta: Any) -> Any:
        """The sum of squared residuals: infinite where the formula is undefined."""
        r = self.residuals(theta)
        return np.fmin(np.vecdot(r, r), np.inf)  # fmin turns NaN into inf

    def check_enough_points(self) -> None:
        """Refuse more parameters than distinct x. With several predictors, every row counts."""
        x = self.data.x
        p = len(self.model.names)
        distinct = len(self.data.y if len(x) > 1 else np.unique(self.data.first_x))
        if distinct < p:
            noun = "values" if distinct > 1 else "value"
            raise InputError(
                f"The model has {p} parameters, but the data have only {distinct} distinct {noun} "
                f"of {listing(x)}. It needs at least {p}: add points, or choose a lower degree or "
                "a simpler model."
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
    """Check the arguments of `fit`, which says what each one means."""
    model, data, is_family = _read_model_and_data(x, y, model, degree, sigma)
    bounds = _read_bounds(bounds, model)
    start = _read_values(start, "start", model, bounds)
    fixed = _read_values(fixed, "fixed", model, bounds)
    order = model.names
    if fixed:
        from .formula import fix_parameters

        model = fix_parameters(model.formula, tuple(fixed.items()))
        model = model.with_singularities_removed(data.x)
        for name in fixed:
            start.pop(name, None)
            bounds.pop(name, None)
    data = with_noise(data, y, sigma_x, counts)
    return Problem(model, data, start, bounds, is_family, fixed, order)


def _read_model_and_data(
    x: Any, y: Any, model: Any, degree: Any, sigma: Any
) -> tuple[Model, Data, bool]:
    """The model, its data, and whether it is a named family. Only formulas import sympy."""
    if model is not None and degree is not None:
        raise InputError("Give a model or a degree, not both.")
    # x is read more than once, so no part of it may be a generator.
    x = named_columns(x) if isinstance(x, Mapping) else materialise(x)
    columns = named_columns(x)
    family = model.strip().lower() if isinstance(model, str) else ""

    # A formula chooses which of the columns are read.
    if model is not None and family not in FAMILIES:
        from .formula_reader import check_response, read_formula

        check_response(model, columns, column_label(y, ""))
        formula = read_formula(model, columns, column_label(x, ""))
        data = read_data(x, y, sigma, used=formula.variables)
        return formula.with_singularities_removed(data.x), data, False

    # A ready-made model takes them all.
    if (family or degree is not None) and len(columns) > 1:
        raise InputError(
            f"A {family or 'polynomial'} takes one predictor, but the table has "
            f"{len(columns)}. Pick one column, or write a formula over several."
        )
    data = read_data(x, y, sigma)
    names = data.predictors.names
    if family:
        from .formula_reader import read_formula_in_x

        model = read_formula_in_x(family_formula(family, data.first_x), names[0])
    elif degree is not None:
        model = polynomial(whole_number(degree, "degree", 0, MAX_DEGREE), names[0])
    else:
        model = plane(names) if has_names(x) or len(names) > 1 else LINE
    return model, data, bool(family)


def _by_parameter(given: Any, model: Model, argument: str, example: str) -> dict[str, Any]:
    """An optional argument as a dict by parameter name. Its keys may be sympy's symbols."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"Give {argument} by name, as in {{{model.names[0]!r}: {example}}}.")
    for name in given:
        if str(name) not in model.names:
            raise InputError(
                f"{argument} names {name!r}, but the model has {listing(model.names)}."
            )
    return {str(name): value for name, value in given.items()}


def _read_bounds(given: Any, model: Model) -> Bounds:
    """(low, high) by parameter name, with an infinity in place of None."""
    bounds = {}
    for name, pair in _by_parameter(given, model, "bounds", "(0, None)").items():
        try:
            low, high = pair
            low = -np.inf if low is None else float(low)
            high = np.inf if high is None else float(high)
        except (TypeError, ValueError):
            low = high = np.nan  # refused just below
        if not low < high:
            raise InputError(
                f"The bounds of {name} are {pair!r}. Give (low, high) with low below high, "
                "and None for no limit. To hold a value, pass fixed=."
            )
        bounds[name] = low, high
    return bounds


def _read_values(given: Any, argument: str, model: Model, bounds: Bounds) -> dict[str, float]:
    """The argument `start` or `fixed`, as finite floats within their bounds."""
    values = {}
    for name, value in _by_parameter(given, model, argument, "1").items():
        try:
            number = np.nan if isinstance(value, str) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = np.nan
        if not np.isfinite(number):
            raise InputError(
                f"{argument} gives {name} = {value!r:.40}, but it must be a finite number."
            )
        low, high = bounds.get(name, (-np.inf, np.inf))
        if not low <= number <= high:
            raise InputError(f"{argument} gives {name} = {value}, outside its bounds {low, high}.")
        values[name] = number
    return values
