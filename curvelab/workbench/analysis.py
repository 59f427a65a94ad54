"""The columns and rows chosen from a table, and the fits to them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import dates

from curvelab.arrays import Array
from curvelab.diagnostics import remarks
from curvelab.errors import InputError, UndefinedError, listing
from curvelab.fitting import Fit, fit
from curvelab.workbench.reading import Reading

UPHEAVAL = 2  # if the squares change by this factor, the last answer was no guide to the next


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
    left_out: frozenset[int] = frozenset()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(c for c in (self.x, self.y, self.sigma) if c is not None))

    @property
    def data(self) -> tuple[Reading, str, str, str | None]:
        """All but the points left out."""
        return self.reading, self.x, self.y, self.sigma

    @property
    def is_dated(self) -> bool:
        return self.reading.table[self.x].dtype.kind == "M"

    @cached_property
    def coordinates(self) -> tuple[Array, Array, Array]:
        """Each row's x, y and error bar, as they are drawn."""
        table = self.reading.table
        x, y = table[self.x], table[self.y].to_numpy(float)
        across = (
            dates.date2num(x.to_numpy("datetime64[us]")) if self.is_dated else x.to_numpy(float)
        )
        return across, y, table[self.sigma].to_numpy(float) if self.sigma else np.zeros(len(y))

    @cached_property
    def complete(self) -> Array:
        x, y, sigma = self.coordinates
        return ~(np.isnan(x) | np.isnan(y) | np.isnan(sigma))

    @cached_property
    def used(self) -> Array:
        used = self.complete.copy()
        used[[row - 1 for row in self.left_out]] = False
        return used

    def fit(self, model: str, last: Fit | None = None) -> "Result":
        """`last` is the same model's fit to these columns, with other points left out."""
        numbers = np.flatnonzero(self.used) + 1
        if not len(numbers):
            raise InputError("Every point is left out. Bring some back.")
        if self.sigma and (flat := numbers[self.coordinates[2][self.used] <= 0]).size:
            raise InputError(
                f"The error bar of point {flat[0]} is not above zero. Correct it, or leave it out."
            )
        try:
            found = (last and self._refit(last)) or self._search(model)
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
        return Result(model, found, held_out, list(remarks(found, numbers).values()))

    def _search(self, model: str) -> Fit:
        rows = self.reading.table.loc[self.used, self.columns]
        sigma = None if self.sigma is None else rows[self.sigma]
        return fit(rows[self.x], rows[self.y], sigma=sigma, **arguments(model))

    def _refit(self, last: Fit) -> Fit | None:
        """The quick way, where it gives the fit that the exported code would."""
        x, y, sigma = (values[self.used] for values in self.coordinates)
        if self.is_dated:
            x = self.reading.table[self.x].to_numpy()[self.used]
            if x.min() != last.data.predictors.origins["x"]:  # days count from the first used
                return None
        with suppress(InputError):
            found = last.refit(x, y, sigma if self.sigma else None)
            if found.model.is_linear or last.sse / UPHEAVAL < found.sse < last.sse * UPHEAVAL:
                return found
        return None


def arguments(model: str) -> dict[str, Any]:
    """The arguments of `fit` for a name in the workbench's menu, or a formula."""
    degree = re.fullmatch(r"degree ([0-9]{1,3})", model)
    return {"degree": int(degree[1])} if degree else {} if model == "line" else {"model": model}


@dataclass(frozen=True)
class Result:
    name: str
    fit: Fit
    held_out: float
    remarks: list[str]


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
            is_near = before and before.data == selection.data
            last = outcome.fit if is_near and isinstance(outcome, Result) else None
            try:
                self._latest[name] = selection, selection.fit(name, last)
            except InputError as error:
                self._latest[name] = selection, str(error)
        return {name: self._latest[name][1] for name in models}
