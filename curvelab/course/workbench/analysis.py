"""The fits to the points, and the results that follow from each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import curvelab as cl
from curvelab.library.errors import ArgumentError, InputError, UndefinedError, listing
from curvelab.library.inputs.groups import read_groups
from curvelab.library.inputs.models import Model
from curvelab.library.inputs.problem import build_problem
from curvelab.library.inputs.tokens import PLUS_MINUS
from curvelab.library.inputs.uncertain import nominal
from curvelab.library.inputs.units import PURE, product, split_unit
from curvelab.library.reports import report, text

from .calls import Call, Name, Names
from .points import Memo, Points
from .typed import parts, read_fixed, read_formulas

ROOT_N = "These are √N bars on small counts, which pull the curve low. Set Error bars to counts."
# For each cause of an ArgumentError.
ADVICE = {
    "no root": "Measure standards that span the reading.",
    "several roots": "Leave out the points on one side of the turn.",
    "several samples": "Put ; between samples, and write decimals with a point.",
    "unequal bars": "so type the reading with its own, as in 0.45 ± 0.01.",
}


@dataclass(frozen=True)
class Quantity:
    """A result. `text` is its value, rounded to its error."""

    name: str
    value: float
    error: float
    text: str
    unit: str
    formula: str = ""

    def __str__(self) -> str:
        value, fixed, _ = self.text.partition(" (fixed)")
        return f"{self.name} = {value} {self.unit}".rstrip() + fixed


@dataclass(eq=False)
class Fitted:
    """One model's fit, and the call that made it. `model` has no fixed value written in."""

    name: str
    call: Call
    fit: cl.Fit
    model: Model
    remarks: list[str]

    @cached_property
    def held_out(self) -> float:
        with suppress(InputError):
            return self.fit.held_out().rmspe
        return np.nan

    @cached_property
    def texts(self) -> dict[str, str]:
        return text.parameters(self.fit)

    @cached_property
    def notes(self) -> list[str]:
        return [ROOT_N if note == report.ROOT_N else note for note in report.notes(self.fit)]


@dataclass
class Result:
    """A fit with what follows from it. `variable` and the `calls` are as the code has them."""

    fitted: Fitted
    variable: str
    parameters: list[Quantity] = field(default_factory=list)
    derived: list[Quantity] = field(default_factory=list)
    calls: dict[str, Call] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def fit(self) -> cl.Fit:
        return self.fitted.fit


class Analysis:
    """A result for each model that can be fitted, and the `problems` that were met."""

    def __init__(self, points: Points, memo: Memo) -> None:
        self.points = points
        self.work = work = points.work
        self.results: list[Result] = []
        self.problems: list[str] = []
        try:
            if obstacle := points.obstacle():
                raise InputError(obstacle)
            self.fixed = read_fixed(work.fixed)
            self.units = read_formulas(work.result_units, ",;")
            self.formulas = read_formulas(work.derived)
        except InputError as error:
            self.problems.append(str(error))
            return
        self.shared = parts(work.shared, ",; ") if points.runs else []

        key = points.tables, *points.columns, work.x, work.y, work.bars, work.x_bars, points.runs
        for name in work.models:
            choices = name, points.left_out, work.fixed, work.shared
            outcome = memo((key, choices), lambda name=name: self._fit(name))  # type: ignore[misc]
            if isinstance(outcome, str):
                self.problems.append(f"{name[:40] or 'my formula'}: {outcome}")
            else:
                number = len(self.results) + 1 if self.results else ""
                self.results.append(Result(outcome, f"fit{number}"))
        if self.results:
            self._check_names()
            self._complete()

    # The fits

    def _fit(self, name: str) -> Fitted | str:
        """The fit, or the reason why there is none."""
        points = self.points
        series = points.tables.series
        table = {c: pd.Series(series[c].array[points.used], name=c) for c in points.columns}
        numbers = np.flatnonzero(points.used) + 1
        degree = re.fullmatch(r"degree ([0-9]{1,3})", name)
        form: Any = (
            {"degree": int(degree[1])} if degree else {} if name == "line" else {"model": name}
        )
        try:
            names: tuple[str, ...] = ()
            if self.fixed or self.shared:
                names = build_problem(table[points.x], table[points.y], **form).model.names
            call = self._fit_call(form, names)
            fit = call.run({"table": table})
        except UndefinedError as error:
            values = listing(f"{name} = {value:g}" for name, value in error.values.items())
            return (
                f"The formula is undefined at point {numbers[error.row]}, where {values}. "
                "Leave that point out, or change the formula."
            )
        except InputError as error:
            return _in_our_terms(error)
        remarks = cl.remarks(fit, numbers)
        remarks.pop("counts", None)  # the notes say it, in the workbench's terms
        return Fitted(name, call, fit, fit._problem.unfixed.formula, list(remarks.values()))

    def _fit_call(self, form: dict[str, Any], names: tuple[str, ...]) -> Call:
        """A fixed or a shared name goes to each model that has it."""
        points = self.points
        columns = {"sigma": points.sigma, "sigma_x": points.sigma_x, "groups": points.runs}
        return Call(
            "cl.fit",
            Name("table", points.x),
            Name("table", points.y),
            **form,
            **{keyword: Name("table", column) for keyword, column in columns.items() if column},
            counts=points.counts or None,
            shared=[name for name in self.shared if name in names],
            fixed={k: _number(value) for k, value in self.fixed.items() if k in names},
        )

    def _check_names(self) -> None:
        known = list(dict.fromkeys(n for r in self.results for n in r.fitted.model.names))
        for verb, names in {"fix": self.fixed, "share": self.shared}.items():
            self.problems += [
                f"Cannot {verb} {name}: no fitted model has {name}. Choose from {listing(known)}."
                for name in names
                if name not in known
            ]

    # What follows from them

    def _complete(self) -> None:
        """Give each result its quantities. One that no model can give is a problem."""
        failures: dict[str, str] = {}
        for result in self.results:
            fit = result.fit
            errors = fit.stderr
            units = self._parameter_units(result.fitted.model)
            for name, value in fit.params.items():
                unit = self._unit(name, units.get(name.partition("[")[0], ""))
                shown = result.fitted.texts[name]
                result.parameters.append(Quantity(name, value, errors[name], shown, unit))

            derived: dict[str, Any] = {}
            store = result.variable.replace("fit", "derived")
            names = {result.variable: fit, store: derived}
            for name, formula, unit, calls in self._requests(result.variable, store):
                try:
                    result.calls[name], derived[name] = _first_to_succeed(calls, names)
                except InputError as error:
                    failures.setdefault(name, f"{name}: {_in_our_terms(error)}")
                    continue
                result.derived.append(
                    _derived(name, derived[name], self._unit(name, unit), formula)
                )
                if "within" in result.calls[name].keywords:
                    result.notes.append(f"{name} lies beyond the data, so it is an extrapolation.")
        found = {name for result in self.results for name in result.calls}
        self.problems += [words for name, words in failures.items() if name not in found]
        known = [q.name for result in self.results for q in (*result.parameters, *result.derived)]
        self.problems += [
            f"There is no result called {name}. Give units by name, as in {known[0]} = m/s."
            for name in self.units
            if name not in {*known, *failures, *(each.partition("[")[0] for each in known)}
        ]

    def _requests(self, fit: str, store: str) -> Iterator[tuple[str, str, str, list[Call]]]:
        """The name, formula and unit of each unknown and derived quantity, with calls to try."""
        points = self.points
        samples = parts(self.work.readings)
        unit = "days" if points.is_dated else points.tables.unit(points.x)
        x = points.coordinates[0][points.used]
        wider = [float(f"{end:.3g}") for end in (x.min() - 3 * np.ptp(x), x.max() + 3 * np.ptp(x))]
        runs = points.run_numbers[1]
        if points.runs:  # as the fit labels them
            runs = read_groups(runs, None, len(runs))
        for number, sample in enumerate(samples, start=1):
            readings = [*map(_number, parts(sample, ","))]
            is_exact = re.search(rf"{PLUS_MINUS}\s*0\.?0*$", sample)
            for run in runs:
                name = split_unit(points.x)[0] + (f" {number}" if len(samples) > 1 else "")
                name += "" if run is None else f"[{run}]"
                options = {"sigma": 0 if is_exact else None, "group": run}
                spans = [None] if points.is_dated else [None, wider]
                calls = [Call(f"{fit}.inverse", readings, within=w, **options) for w in spans]
                yield name, f"y = {sample}", unit, calls
        for name, formula in self.formulas.items():
            call = Call("cl.evaluate", formula, Name(f"{fit}.uncertain"), Name(store))
            yield name, formula, "", [call]

    def _parameter_units(self, model: Model) -> dict[str, str]:
        """The coefficient of xᵏ has the unit of y/xᵏ."""
        points = self.points
        x_unit = "day" if points.is_dated else points.tables.unit(points.x)
        y_unit = points.tables.unit(points.y)
        return {
            name: product([(y_unit, 1), (x_unit, -power[1])])
            for name, power in zip(model.names, model.powers)
            if power
        }

    def _unit(self, name: str, default: str) -> str:
        unit = self.units.get(name) or self.units.get(name.partition("[")[0], default)
        return "" if unit == PURE else unit


def _derived(name: str, number: Any, unit: str, formula: str) -> Quantity:
    value = nominal(number)
    error = getattr(number, "std_dev", 0)
    return Quantity(name, value, error, text.with_error(value, error), unit, formula)


def _number(typed: str) -> Any:
    """A plain number as itself, and any other, such as `pi/2` or `21 ± 0.5`, as a call."""
    with suppress(ValueError):
        if np.isfinite(float(typed)):
            return float(typed)
    return Call("cl.evaluate", typed)


def _first_to_succeed(calls: list[Call], names: Names) -> tuple[Call, Any]:
    """The first call that has a value, with that value. Otherwise the first one's error."""
    errors = []
    for call in calls:
        try:
            return call, call.run(names)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _in_our_terms(error: InputError) -> str:
    """The error's message, with the workbench's advice in place of Python's."""
    if isinstance(error, ArgumentError):
        return f"{error.problem} {ADVICE[error.cause]}"
    return str(error)
