"""The arguments of `fit`, checked and gathered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing

from .data import Data, read_again, read_data, with_noise
from .families import FAMILIES, family_formula
from .groups import RUN, Grouped, read_groups, with_runs
from .models import LINE, MAX_DEGREE, Model, Polynomial, plane, polynomial
from .predictors import has_names, named_columns
from .uncertain import Systematics, nominal, split_errors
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
    systematics: Systematics = field(default_factory=Systematics)
    unfixed: Model | None = None  # the model before the fixed values were written in
    fixed_as_given: tuple[Any, ...] = ()  # with any errors that they carry

    @property
    def order(self) -> tuple[str, ...]:
        """Every parameter, free or fixed, as it is to be reported."""
        return (self.unfixed or self.model).names

    @cached_property
    def limits(self) -> Array:
        """Two rows: the lowest and the highest value allowed to each parameter."""
        return np.array([self.bounds.get(name, (-np.inf, np.inf)) for name in self.model.names]).T

    @cached_property
    def movable(self) -> Array:
        """Whether each parameter has room. The solver holds one by making its bounds equal."""
        return self.limits[0] < self.limits[1]

    def rows(self, keep: Array) -> "Problem":
        """The same problem on the points that these indices, or this mask, select."""
        return replace(self, data=self.data.rows(keep))

    def residuals(self, theta: Any) -> Array:
        """Observed minus fitted, in units of sigma. `solver/residuals.py` has other noise."""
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
        if distinct < p and RUN in x:
            raise InputError(f"The runs have {p} parameters in all, but only {distinct} points.")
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
    *,
    sigma: Any = None,
    sigma_x: Any = None,
    weights: Any = None,
    counts: Any = False,
    start: Any = None,
    bounds: Any = None,
    fixed: Any = None,
    groups: Any = None,
    shared: Any = None,
) -> Problem:
    """Check the arguments of `fit`, which says what each one means."""
    fixed_as_given = tuple(fixed.values()) if isinstance(fixed, Mapping) else ()
    x, y, sigma, sigma_x, systematics = split_errors(x, y, fixed_as_given, sigma, sigma_x)
    model, data, is_family = _read_model_and_data(x, y, model, degree, sigma)
    data = with_noise(data, y, sigma_x, counts, weights)

    # Write the fixed values into the model.
    unfixed = model
    fixed = _read_values(fixed, "fixed", unfixed)
    if fixed:
        from .formula import fix_parameters

        model = fix_parameters(model.formula, tuple(fixed.items()))
        model = model.with_singularities_removed(data.x)

    # Give each run its own copy of the parameters that are not shared.
    if groups is not None:
        labels = read_groups(groups, y, len(data.y))
        runs = list(dict.fromkeys(labels))
        shared = _read_shared(shared, unfixed)
        unfixed = Grouped(unfixed.formula, runs, [*shared, *fixed])
        model = Grouped(model.formula, runs, shared)
        data = with_runs(data, model, labels)
    elif shared is not None:
        raise InputError("shared needs groups, to say which run each point belongs to.")

    bounds = _read_bounds(bounds, unfixed)
    start = _read_values(start, "start", unfixed)
    _check_within(bounds, {"start": start, "fixed": fixed})
    for name in fixed:
        start.pop(name, None)
        bounds.pop(name, None)
    return Problem(
        model, data, start, bounds, is_family, fixed, systematics, unfixed, fixed_as_given
    )


def rebuild_problem(
    problem: Problem, x: Any, y: Any, sigma: Any, sigma_x: Any, weights: Any, groups: Any
) -> Problem:
    """The same model, with other points that have the same kind of noise."""
    x, y, sigma, sigma_x, systematics = split_errors(x, y, problem.fixed_as_given, sigma, sigma_x)
    old = problem.data
    needed = {
        "sigma": (old.sigma is not None and not old.is_relative, sigma),
        "sigma_x": (old.sigma_x is not None, sigma_x),
        "weights": (old.is_relative, weights),
        "groups": (RUN in old.x, groups),
    }
    for name, (is_needed, given) in needed.items():
        if is_needed and given is None:
            raise InputError(f"This fit had {name}, so give it for the new points too.")
    data = with_noise(read_again(old, x, y, sigma), y, sigma_x, old.counts, weights)

    model = problem.model
    if isinstance(model, Grouped):
        data = with_runs(data, model, read_groups(groups, y, len(data.y)))
    elif groups is not None:
        raise InputError("This fit had no groups. To add them, call fit again.")
    elif not isinstance(model, Polynomial):
        model = model.with_singularities_removed(data.x)
    return replace(problem, model=model, data=data, systematics=systematics)


def _read_shared(shared: Any, model: Model) -> list[str]:
    """One name, or any number of them."""
    names = shared if np.iterable(shared) and not isinstance(shared, str) else [shared]
    names = {str(name): None for name in names if name is not None}
    return list(_by_parameter(names, model, "shared", ""))


def _check_within(bounds: Bounds, arguments: dict[str, dict[str, float]]) -> None:
    for argument, values in arguments.items():
        for name, value in values.items():
            low, high = bounds.get(name, (-np.inf, np.inf))
            if not low <= value <= high:
                raise InputError(
                    f"{argument} gives {name} = {value:g}, outside its bounds {low, high}."
                )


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
    # With several runs, a name such as A stands for A[1], A[2] and so on, unless those are given.
    names_of = model.names_of if isinstance(model, Grouped) else {}
    values = {}
    for name, value in given.items():
        if str(name) in model.names:
            values[str(name)] = value
        elif str(name) in names_of:
            values = dict.fromkeys(names_of[str(name)], value) | values
        else:
            raise InputError(
                f"{argument} names {name!r}, but the model has {listing(model.names)}."
            )
    return values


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


def _read_values(given: Any, argument: str, model: Model) -> dict[str, float]:
    """The argument `start` or `fixed`, as finite floats."""
    values = {}
    for name, value in _by_parameter(given, model, argument, "1").items():
        try:
            number = (
                np.nan
                if isinstance(value, str | np.datetime64 | np.timedelta64)
                else float(nominal(value))
            )
        except (TypeError, ValueError, OverflowError):
            number = np.nan
        if not np.isfinite(number):
            raise InputError(
                f"{argument} gives {name} = {value!r:.40}, but it must be a finite number."
            )
        values[name] = number
    return values
