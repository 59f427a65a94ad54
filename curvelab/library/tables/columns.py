"""Turn a column of text into numbers or labels, and ask about any cell that does not fit."""

import re
from collections import Counter
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from curvelab.library.tables.cells import ANY_NUMBER, DATE, GAPS, NUMBER, UNIT, Stored, kind, show
from curvelab.library.tables.options import Options
from curvelab.library.tables.question import Choices, Question

JUDGED_TEXTS = 200  # spread over a column, to decide its kind and its decimal mark
MOST_STRAYS = 200  # different ones to offer as gaps: with more, the column is hardly numeric
SUFFIX = re.compile(rf"{ANY_NUMBER}\s?({UNIT})")
TO_PYTHON = {
    mark: str.maketrans(mark + "．−–", "..--", other + "± \xa0\u2009\u202f'’")
    for mark, other in (".,", ",.")
}


class Column:
    """The `parts` are indexed by row number. Each holds texts, or numbers that pandas has read.

    Each distinct text is judged and converted once, and `spread` takes the results to the rows.
    """

    def __init__(
        self, name: str, parts: list[pd.Series], rows: np.ndarray, options: Options, is_named: bool
    ) -> None:
        self.name, self.rows, self.options, self.is_named = name, rows, options, is_named
        self.blocks = [part for part in parts if part.dtype != object]
        self.cells = pd.concat(p for p in parts if p.dtype == object).sort_index(kind="stable")
        self.codes, distinct = pd.factorize(self.cells.to_numpy())
        self.distinct = np.array([t if type(t) is Stored else t.strip() for t in distinct], object)
        self.blanks = options.gaps(name) | {""}
        self.is_filled = ~pd.Series(self.distinct, dtype=object).isin(GAPS | self.blanks).to_numpy()
        self.texts = self.distinct[self.is_filled]

        sample = self.texts[:: len(self.texts) // JUDGED_TEXTS + 1]
        units = Counter(match[1] for text in sample if (match := SUFFIX.fullmatch(text)))
        self.unit = next((unit for unit, n in units.items() if n > len(sample) / 2), "")
        kinds = Counter(_kind(text.removesuffix(self.unit).strip()) for text in sample)
        is_label = name in options.labels or kinds["label"] > len(sample) / 2
        self.kind = "label" if is_label else max(("number", "date", "time"), key=kinds.__getitem__)
        if self.blocks:  # whose unit is already off, so that any other must be a stray
            self.kind, self.unit = "number", self.blocks[0].attrs["units"][self.blocks[0].name]
        self.mark = options.decimal or ""
        if self.kind != "number":
            self.unit = ""
        elif not self.mark:
            marked = [t for t in self.texts if ("." in t or "," in t) and type(t) is not Stored]
            marked = marked[:: len(marked) // JUDGED_TEXTS + 1]
            points, commas = (len([*filter(self.form(NUMBER[m]).fullmatch, marked)]) for m in ".,")
            self.mark = "." if points > commas else "," if commas > points else ""

    def form(self, number: str) -> re.Pattern[str]:
        return re.compile(rf"{number}\s?{re.escape(self.unit)}")

    def plain(self, text: str) -> str:
        """A number's text as Python writes it."""
        mark = "." if isinstance(text, Stored) else self.mark or "."
        return text.removesuffix(self.unit).translate(TO_PYTHON[mark])

    def row_of(self, text: str) -> int:
        return int(self.cells.index[(self.distinct == text)[self.codes]][0])

    def ask(self, row: int, doubt: str, choices: Choices) -> NoReturn:
        raise Question(f"Row {row}, column {show(self.name)}: {doubt}.", choices, self.name)

    def check(self, is_stray: np.ndarray, expected: str) -> None:
        """Ask what to do with the texts that are marked as strays."""
        if not (strays := [*dict.fromkeys(map(str, self.texts[is_stray]))]):
            return
        row, choices = self.row_of(strays[0]), Choices()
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

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a value for each text to a value for each row. None is NaN, or NaT."""
        by_code = np.full(len(self.distinct), None, values.dtype)
        by_code[self.is_filled] = values
        by_row = np.full(len(self.rows), None, values.dtype)
        by_row[self.rows.searchsorted(self.cells.index.to_numpy(np.int32))] = by_code[self.codes]
        for block in self.blocks:
            start = self.rows.searchsorted(np.int32(block.index[0]))
            by_row[start : start + len(block)] = block
        return by_row

    @cached_property
    def parsed(self) -> np.ndarray:
        """Each text as a number, or NaN."""
        matches = self.form(NUMBER[self.mark or "."]).fullmatch
        fit = (not self.unit if type(text) is Stored else matches(text) for text in self.texts)
        return np.array([float(self.plain(t)) if f else np.nan for t, f in zip(self.texts, fit)])

    def numbers(self) -> np.ndarray:
        """Each row's number, with NaN for a gap or a stray."""
        values, form = self.spread(self.parsed), self.form(NUMBER[self.mark or "."])
        gaps = [float(self.plain(gap)) for gap in self.blanks if form.fullmatch(gap)]
        gaps += [gap for gap in self.options.missing if isinstance(gap, int | float)]
        values[np.isin(values, gaps)] = np.nan
        return values


def _kind(text: str) -> str:
    if kind(text) == "d":
        return "date" if re.fullmatch(DATE, text) else "time"
    is_code = re.fullmatch(r"\d+[A-Za-z]", text)  # 3A is no current, unless the others are
    return "label" if kind(text) == "w" or is_code else "number"


def read_labels(column: Column) -> pd.Series:
    labels = pd.Series([np.nan if t in column.blanks else str(t) for t in column.distinct])
    return pd.Series(labels.array.take(column.codes))


def read_numbers(column: Column, separator: str) -> np.ndarray:
    if not column.cells.any() and not column.blocks:
        return column.numbers().astype(object)  # nothing to offer for a fit
    if not column.mark:
        _check_marks(column, separator)
    expected = f"a number in {column.unit}" if column.unit else "a number"
    strays = np.isnan(column.parsed)
    if strays.any() and re.fullmatch(ANY_NUMBER, column.texts[strays][0]) and not column.unit:
        expected += f" with the decimal mark {column.mark or '.'!r}"
    column.check(strays, expected)
    column.check(np.isinf(column.parsed), "a finite number")
    return column.numbers()


def _check_marks(column: Column, separator: str) -> None:
    """Ask about 1,234. Semicolons, or a bare 987 beside it, cast doubt on 1.234 too."""
    texts = [text for text in column.texts[~np.isnan(column.parsed)] if type(text) is not Stored]
    has_bare = separator != "," and any(map(re.compile(r"-?\d{2,3}").fullmatch, texts))
    suspect = re.compile(r"\d[.,]" if separator == ";" or has_bare else r"\d,")
    if text := next(
        filter(column.form(NUMBER[","]).fullmatch, filter(suspect.search, texts)), None
    ):
        point, comma = (text.translate(TO_PYTHON[mark]) for mark in ".,")
        choices = {"Decimal point": {"decimal": "."}, "Decimal comma": {"decimal": ","}}
        column.ask(column.row_of(text), f"{show(text)} could be {point} or {comma}", choices)
