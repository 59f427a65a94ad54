"""A learner's work, and how much of it carries over when the table changes."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .analysis import Fits, read_rows, write_rows
from .reading import Reading, Upload, read

Settings = dict[str, Any]

NO_BARS = 0  # a menu shows None as a blank, and any text could be a column's name
COUNTS = 1  # the other choice of error bars that is no column
NO_FITS = {
    "Or type a formula": "",  # before the model, since typing a formula changes that
    "Model": "line",
    "Kept": (),
    "Points left out": "",
    "Fixed values": "",
    "Derived quantity": "",
}
FRESH = NO_FITS | {"Label for x": "", "Label for y": "", "Log x": False, "Log y": False}
COLUMNS = ("x", "y", "Error bars", "Errors in x")


@dataclass(frozen=True)
class Work:
    """A table, and the values of the workbench's controls by name."""

    reading: Reading
    settings: Settings


@dataclass
class Desk:
    """All that outlives a run of the cell.

    current   what the workbench shows
    settled   the last work with points to fit, which a table being edited is compared with
    aside     the learner's own work, while the sample stands in its place
    """

    current: Work
    settled: Work
    aside: Work | None = None
    fits: Fits = field(default_factory=Fits)


def receive(earlier: Work, upload: Upload) -> Work:
    """The work for an upload. Answers pass on to a correction of the table, and to no other."""
    reading = read(upload, earlier.reading.answers)
    if reading.answers and not _new_rows(earlier, reading):
        reading = read(upload, [])
    return Work(reading, carried_over(earlier, reading))


def carried_over(earlier: Work, reading: Reading) -> Settings:
    """All the settings if this is the earlier table, corrected, and none if it is another."""
    columns = _new_names(earlier, reading)
    if new_rows := _new_rows(earlier, reading):
        before = read_rows(earlier.settings["Points left out"], len(earlier.reading.table))
        after = frozenset(new_rows[row - 1] + 1 for row in before if row - 1 in new_rows)
        return earlier.settings | columns | {"Points left out": write_rows(after)}
    pair = {axis: columns[axis] for axis in "xy" if axis in columns}
    if any(name in reading.doubts and name in earlier.reading.table for name in pair.values()):
        return pair  # too soon to tell: ask about these columns first
    return {}


def with_columns(work: Work) -> Settings:
    """The work's settings, with a fresh value for each that is missing or cannot be used."""
    xs, ys = work.reading.columns(dates=True), work.reading.columns(dates=False)
    x, y, sigma, sigma_x = (work.settings.get(name) for name in COLUMNS)
    if x not in xs:
        x = next((c for c in xs if c != y and ys != [c]), None)
    if y not in ys:
        y = next((c for c in ys if c != x), None)
    sigma = sigma if sigma in (*ys, COUNTS) else NO_BARS
    sigma_x = sigma_x if sigma_x in ys else NO_BARS
    return FRESH | work.settings | dict(zip(COLUMNS, (x, y, sigma, sigma_x)))


def _new_names(earlier: Work, reading: Reading) -> Settings:
    """What the chosen columns are now called. One that was renamed is known by its place."""
    old, new = list(earlier.reading.table), list(reading.table)
    renamed = {a: b for a, b in zip(old, new) if a not in new and b not in old}
    names = {k: renamed.get(name, name) for k, name in earlier.settings.items() if k in COLUMNS}
    return {k: name for k, name in names.items() if name in new}


def _new_rows(earlier: Work, reading: Reading) -> dict[int, int]:
    """Where each of the earlier rows is now, from 0. Empty if this is another table."""
    before, names = earlier.reading, _new_names(earlier, reading)
    if not {"x", "y"} <= names.keys() or before.options.get("sheet") != reading.options.get(
        "sheet"
    ):
        return {}
    if before.upload == reading.upload and len(before.table) == len(reading.table):
        return {row: row for row in range(len(reading.table))}
    old = before.table[[earlier.settings["x"], earlier.settings["y"]]]
    new = reading.table[[names["x"], names["y"]]]
    places = _equal_rows(old, new, {})
    count = min(len(old), len(new))
    if count - len(places) > _most_corrections(count):
        return {}
    places |= _equal_rows(old.iloc[:, :1], new.iloc[:, :1], places)  # y was corrected
    free = set(range(len(new))) - set(places.values())
    for row in range(len(old)):  # x was corrected, so the row still follows its neighbour
        if row not in places and (place := places.get(row - 1, row - 1) + 1) in free:
            places[row] = place
            free.remove(place)
    return places


def _most_corrections(rows: int) -> float:
    """One of three rows, but only a few of many: two spectra can agree in most of their zeros."""
    return min(rows / 3, 5 + rows / 100)


def _equal_rows(old: pd.DataFrame, new: pd.DataFrame, paired: dict[int, int]) -> dict[int, int]:
    """Pair off equal rows in their order, leaving alone those that are already paired."""
    waiting, taken = defaultdict(list), set(paired.values())
    for row, key in reversed(list(enumerate(_keys(new)))):
        if row not in taken:
            waiting[key].append(row)
    unpaired = ((row, key) for row, key in enumerate(_keys(old)) if row not in paired)
    return {row: waiting[key].pop() for row, key in unpaired if waiting.get(key)}


def _keys(table: pd.DataFrame) -> list[int]:
    return pd.util.hash_pandas_object(table, index=False).tolist()
