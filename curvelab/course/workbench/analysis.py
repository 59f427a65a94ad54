"""The columns and rows chosen from a table, and the fits to them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import dates

from curvelab.library.arrays import Array
from curvelab.library.diagnostics import remarks
from curvelab.library.errors import InputError, UndefinedError, listing
from curvelab.library.fitting import Fit, fit
from curvelab.library.inputs.data import COUNT_TOLERANCE
from curvelab.library.inputs.models import Model
from curvelab.library.inputs.problem import build_problem
from curvelab.library.reports import report

from .quantities import Derived, Fixed
from .reading import Reading

UPHEAVAL = 2  # if the squares change by this factor, the last answer was no guide to the next
ROOT_N = "These are √N bars on small counts, which pull the curve low. Set Error bars to counts."


def read_rows(typed: str, count: int) -> frozenset[int]:
    """Row numbers from 1, typed as `3, 7-9`."""
    rows: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").split():
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= count:
            raise InputError(
                f"Cannot leave out {part!r}. Give points from 1 to {count}, as in 3, 7-9."
            )
        rows.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return frozenset(rows)


def write_rows(rows: frozenset[int]) -> str:
    firsts = sorted(row for row in rows if row - 1 not in rows)
    lasts = sorted(row for row in rows if row + 1 not in rows)
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts))


@dataclass(frozen=True)
class Selection:
    reading: Reading
    x: str
    y: str
    sigma: str | None
    sigma_x: str | None
    counts: bool
    left_out: frozenset[int]
    fixed: Fixed
    wanted_logs: tuple[bool, bool] = field(compare=False)  # no fit depends on them

    @property
    def columns(self) -> list[str]:
        chosen = self.x, self.y, self.sigma, self.sigma_x
        return list(dict.fromkeys(c for c in chosen if c is not None))

    @property
    def data(self) -> tuple[object, ...]:
        """The points and their errors, whichever are left out."""
        return self.reading, self.x, self.y, self.sigma, self.sigma_x, self.counts

    @property
    def has_bars(self) -> bool:
        return self.counts or self.sigma is not None

    @property
    def error_columns(self) -> dict[str, str]:
        """Those that are chosen, by the keyword of `fit` that takes them."""
        chosen = {"sigma": self.sigma, "sigma_x": self.sigma_x}
        return {keyword: column for keyword, column in chosen.items() if column is not None}

    @property
    def is_dated(self) -> bool:
        return self.reading.series[self.x].dtype.kind == "M"

    @cached_property
    def coordinates(self) -> tuple[Array, Array, Array, Array]:
        """Each row's x, y, error in y and error in x, as they are drawn."""
        table = self.reading.series
        x, y = table[self.x], table[self.y].to_numpy(float)
        across = (
            dates.date2num(x.to_numpy("datetime64[us]")) if self.is_dated else x.to_numpy(float)
        )
        sigma, sigma_x = (
            table[column].to_numpy(float) if column else np.zeros(len(y))
            for column in (self.sigma, self.sigma_x)
        )
        return across, y, sigma, sigma_x

    @cached_property
    def complete(self) -> Array:
        return ~np.logical_or.reduce([np.isnan(values) for values in self.coordinates])

    @cached_property
    def used(self) -> Array:
        used = self.complete.copy()
        used[[row - 1 for row in self.left_out]] = False
        return used

    @cached_property
    def logs(self) -> tuple[bool, ...]:
        """Whether each axis is logarithmic: it must be wanted, and have a point to show."""
        wanted = self.wanted_logs[0] and not self.is_dated, self.wanted_logs[1]
        return tuple(
            log and bool(np.any(values[self.used] > 0))
            for log, values in zip(wanted, self.coordinates)
        )

    @cached_property
    def off_scale(self) -> list[Array]:
        """For each axis, the rows that it has no place for."""
        return [(values <= 0) & log for log, values in zip(self.logs, self.coordinates)]

    def obstacle(self) -> str:
        """Why no model can be fitted to these points, if none can."""
        if not self.used.any():
            return "Every point is left out. Bring some back."
        if self.sigma_x and self.counts:
            return "Counts cannot have errors in x. Set Errors in x to none, on the Data tab."
        if self.sigma_x and not self.sigma:
            return "Errors in x need errors in y too. Choose their column under Error bars."
        _, y, sigma, sigma_x = self.coordinates
        if self.sigma and (point := self._first(sigma <= 0)):
            hint = " If y holds counts, set Error bars to counts: that allows for empty bins."
            return (
                f"The error bar of point {point} is not above zero. Correct it, or leave it out."
                + (hint if sigma[point - 1] == 0 else "")
            )
        if self.sigma_x and (point := self._first(sigma_x < 0)):
            return f"The error in x of point {point} is negative. Correct it, or leave it out."
        if self.counts and (
            point := self._first((y < 0) | (np.abs(y - np.rint(y)) > COUNT_TOLERANCE))
        ):
            return (
                f"Point {point} has y = {y[point - 1]:.12g}, but a count is a whole number, zero "
                "or more. Use the raw counts, and put any background in the formula."
            )
        return ""

    def _first(self, rows: Array) -> int | None:
        """The number of the first of these points that is in the fit."""
        found = np.flatnonzero(rows & self.used)
        return int(found[0]) + 1 if len(found) else None

    def fit(self, name: str, last: "Result | None" = None) -> "Result":
        """`last` is the same model's fit to these columns, with other points left out."""
        numbers = np.flatnonzero(self.used) + 1
        try:
            if last and (found := self._refit(last.fit)):
                model = last.model
            else:
                model, found = self._search(name)
        except UndefinedError as error:
            values = listing(f"{name} = {value:g}" for name, value in error.values.items())
            raise InputError(
                f"The formula is undefined at point {numbers[error.row]}, where {values}. "
                "Leave that point out, or change the formula."
            ) from None
        try:
            held_out = found.held_out().rmspe
        except InputError:
            held_out = np.nan
        said = remarks(found, numbers)
        said.pop("counts", None)  # the notes say it, in the workbench's terms
        return Result(name, model, found, held_out, list(said.values()))

    def _search(self, name: str) -> tuple[Model, Fit]:
        rows = self.reading.table.loc[self.used, self.columns]
        x, y, keywords = rows[self.x], rows[self.y], arguments(name)
        model = build_problem(x, y, **keywords).model
        keywords |= {keyword: rows[column] for keyword, column in self.error_columns.items()}
        fixed = {parameter: value for parameter, value in self.fixed if parameter in model.names}
        return model, fit(x, y, counts=self.counts, fixed=fixed, **keywords)

    def _refit(self, last: Fit) -> Fit | None:
        """The quick way, where it gives the fit that the exported code would."""
        x, y, sigma, sigma_x = (values[self.used] for values in self.coordinates)
        if self.is_dated:
            x = self.reading.series[self.x].to_numpy()[self.used]
            if x.min() != last._data.predictors.origins["x"]:  # days count from the first used
                return None
        with suppress(InputError):
            found = last.refit(
                x, y, sigma if self.sigma else None, sigma_x if self.sigma_x else None
            )
            if found._model.is_linear or last.sse / UPHEAVAL < found.sse < last.sse * UPHEAVAL:
                return found
        return None


def arguments(model: str) -> dict[str, Any]:
    """The arguments of `fit` for a name in the workbench's menu, or a formula."""
    degree = re.fullmatch(r"degree ([0-9]{1,3})", model)
    return {"degree": int(degree[1])} if degree else {} if model == "line" else {"model": model}


@dataclass(frozen=True)
class Result:
    """`model` names every parameter, where `fit._model` has the fixed values written in."""

    name: str
    model: Model
    fit: Fit
    held_out: float
    remarks: list[str]
    derived: tuple[Derived, ...] = ()

    @property
    def notes(self) -> list[str]:
        return [ROOT_N if note == report.ROOT_N else note for note in report.notes(self.fit)]


class Fits:
    """The latest fit of each model on show, or the reason why there is none."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[Selection, Result | str]] = {}

    def of(self, selection: Selection, models: list[str]) -> dict[str, Result | str]:
        self._latest = {name: self._latest[name] for name in models if name in self._latest}
        for name in models:
            before, outcome = self._latest.get(name, (None, ""))
            if before == selection:
                continue
            is_near = before and (before.data, before.fixed) == (selection.data, selection.fixed)
            last = outcome if is_near and isinstance(outcome, Result) else None
            try:
                self._latest[name] = selection, selection.fit(name, last)
            except InputError as error:
                self._latest[name] = selection, str(error)
        return {name: self._latest[name][1] for name in models}
