"""Turn a column of text into numbers or labels, and ask about any cell that does not fit."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from curvelab.tables.cells import ANY_NUMBER, DATE, GAPS, NUMBER, UNIT, Stored, kind, show
from curvelab.tables.options import Options
from curvelab.tables.question import Choices, Question

JUDGED_TEXTS = 200  # spread over a column, to decide its kind and its decimal mark
MOST_STRAYS = 200  # different ones to offer as gaps: with more, the column is hardly numeric
SUFFIX = re.compile(rf"{ANY_NUMBER}\s?({UNIT})")
TO_PYTHON = {
    mark: str.maketrans(mark + "．−–", "..--", other + "± \xa0\u2009\u202f'’")
    for mark, other in (".,", ",.")
}


@dataclass
class Column:
    """`cells` holds texts by position. `values` holds the rest, which pandas read as numbers."""

    name: str
    cells: pd.Series
    values: np.ndarray
    rows: np.ndarray  # each position's row number
    options: Options
    is_named: bool

    def __post_init__(self) -> None:
        name, cells, options = self.name, self.cells, self.options
        self.blanks = options.gaps(name) | {""}
        is_gap = cells.isin(GAPS | self.blanks)
        self.filled = cells[~is_gap] if is_gap.any() else cells
        self.texts = self.filled.to_numpy()

        sample = dict.fromkeys(self.texts[:: len(self.texts) // JUDGED_TEXTS + 1])
        units = Counter(match[1] for text in sample if (match := SUFFIX.fullmatch(text)))
        self.unit = next((unit for unit, n in units.items() if n > len(sample) / 2), "")
        kinds = Counter(_kind(text.removesuffix(self.unit).strip()) for text in sample)
        kinds["number"] += len(self.values) - len(cells)
        is_label = name in options.labels or kinds["label"] > kinds.total() / 2
        self.kind = "label" if is_label else max(("number", "date", "time"), key=kinds.__getitem__)
        self.mark = options.decimal or ""
        if self.kind != "number":
            self.unit = ""
            return
        self.codes, self.texts = pd.factorize(self.texts)  # so that each is parsed once
        marked = [t for t in self.texts if ("." in t or "," in t) and not isinstance(t, Stored)]
        marked = marked[:: len(marked) // JUDGED_TEXTS + 1]
        points, commas = (len([*filter(self.form(mark).fullmatch, marked)]) for mark in ".,")
        if not self.mark and points != commas:
            self.mark = "." if points > commas else ","

    def form(self, mark: str) -> re.Pattern[str]:
        return re.compile(rf"{NUMBER[mark]}\s?{re.escape(self.unit)}")

    def plain(self, text: str) -> str:
        """A number's text as Python writes it."""
        mark = "." if isinstance(text, Stored) else self.mark or "."
        return text.removesuffix(self.unit).translate(TO_PYTHON[mark])

    def row_of(self, text: str) -> int:
        return self.rows[self.cells.index[self.cells == text][0]]

    def ask(self, row: int, doubt: str, choices: Choices) -> NoReturn:
        raise Question(f"Row {row}, column {show(self.name)}: {doubt}.", choices, self.name)

    def check(self, is_stray: np.ndarray, expected: str) -> None:
        """Ask what to do with the texts that are marked as strays."""
        if not (strays := [*dict.fromkeys(map(str, self.texts[is_stray]))]):
            return
        row, choices = int(self.row_of(strays[0])), Choices()
        if len(strays) <= MOST_STRAYS:
            # A value is a stray only here: in another column it may be a true reading.
            gaps = [(self.name, text) if kind(text) in "nd" else text for text in strays]
            choices["Read as gaps"] = {"missing": self.options.missing + gaps}
        choices["Keep the column as text"] = {"labels": [*self.options.labels, self.name]}
        is_open = not self.is_named and self.options.header is None and not self.options.labels
        if is_open and kind(strays[0]) == "w" and row < self.rows[len(self.rows) // 2]:
            choices[f"Names in row {row}"] = {"header": row}
        others = ", nor are some later cells" if len(strays) > 1 else ""
        self.ask(row, f"{show(strays[0])} is not {expected}{others}", choices)

    def spread(self, values: np.ndarray) -> pd.Series:
        """From a value for each text to a value for each row."""
        return pd.Series(values, self.filled.index).reindex(range(len(self.rows)))

    @cached_property
    def parsed(self) -> np.ndarray:
        """Each distinct text as a number, or NaN."""
        matches = self.form(self.mark or ".").fullmatch
        is_stored = np.array([isinstance(text, Stored) for text in self.texts], bool)
        fits = np.array([*map(bool, map(matches, self.texts))], bool) & ~is_stored
        joined = "\0".join([*self.texts[fits], ""]).replace(self.unit + "\0", "\0")  # for speed
        values = np.full(len(self.texts), np.nan)
        values[fits] = [*map(float, self.plain(joined).split("\0")[:-1])]
        values[is_stored] = np.nan if self.unit else self.texts[is_stored]
        return values

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each row's number, with NaN for a gap or a stray."""
        self.values[self.filled.index] = self.parsed[self.codes]
        form = self.form(self.mark or ".")
        gaps = [float(self.plain(gap)) for gap in self.blanks if form.fullmatch(gap)]
        gaps += [gap for gap in self.options.missing if isinstance(gap, int | float)]
        self.values[np.isin(self.values, gaps)] = np.nan
        return self.values


def _kind(text: str) -> str:
    if kind(text) == "d":
        return "date" if re.fullmatch(DATE, text) else "time"
    is_code = re.fullmatch(r"\d+[A-Za-z]", text)  # 3A is no current, unless the others are
    return "label" if kind(text) == "w" or is_code else "number"


def read_labels(column: Column) -> pd.Series:
    codes, texts = pd.factorize(column.cells.to_numpy())
    labels = pd.Series([np.nan if text in column.blanks else str(text) for text in texts])
    return pd.Series(labels.array.take(codes))


def read_numbers(column: Column, separator: str) -> np.ndarray:
    if not column.cells.any() and len(column.cells) == len(column.rows):
        return column.values.astype(object)  # nothing to offer for a fit
    if not column.mark:
        _check_marks(column, separator)
    expected = f"a number in {column.unit}" if column.unit else "a number"
    strays = np.isnan(column.parsed)
    if strays.any() and re.fullmatch(ANY_NUMBER, column.texts[strays][0]) and not column.unit:
        expected += f" with the decimal mark {column.mark or '.'!r}"
    column.check(strays, expected)
    column.check(np.isinf(column.parsed), "a finite number")
    return column.numbers


def _check_marks(column: Column, separator: str) -> None:
    """Ask about 1,234. Semicolons, or a bare 987 beside it, cast doubt on 1.234 too."""
    texts = [text for text in column.texts[~np.isnan(column.parsed)] if type(text) is not Stored]
    has_bare = separator != "," and any(map(re.compile(r"-?\d{2,3}").fullmatch, texts))
    suspect = re.compile(r"\d[.,]" if separator == ";" or has_bare else r"\d,")
    if text := next(filter(column.form(",").fullmatch, filter(suspect.search, texts)), None):
        point, comma = (text.translate(TO_PYTHON[mark]) for mark in ".,")
        choices = {"Decimal point": {"decimal": "."}, "Decimal comma": {"decimal": ","}}
        column.ask(column.row_of(text), f"{show(text)} could be {point} or {comma}", choices)
