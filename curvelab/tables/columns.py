"""Turn columns of text into numbers, dates or labels, and report any cell that does not fit."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import filterfalse, islice
from typing import NoReturn

import pandas as pd

from curvelab.errors import InputError
from curvelab.tables.cells import DATE, NUMBER, SLIP, SUFFIX, TIME, VALUE, Stored, show
from curvelab.tables.question import Question

GAPS = {"NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NAN", "null", "NULL", "None", "-", "–", "—"}
DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d+)")
TO_PYTHON = {
    mark: str.maketrans(mark + "．−–", "..--", other + " \xa0\u2009\u202f'’")
    for mark, other in (".,", ",.")
}


class Column:
    """A column's cells, and the kind that most of its distinct texts are."""

    def __init__(
        self, name: str, cells: list[str], rows: list[int], blanks: set[str], is_label: bool
    ) -> None:
        self.name, self.cells, self.rows, self.blanks, self.unit = name, cells, rows, blanks, ""
        self.gaps = GAPS | blanks
        for blank in blanks:  # so that missing=["-999"] also covers -999.0
            if re.fullmatch(r"-?\d+", blank):
                self.gaps |= {blank + mark + "0" * n for mark in ".," for n in range(1, 7)}
        self.texts = [cell for cell in dict.fromkeys(cells) if cell not in self.gaps]
        sample = self.texts[:: len(self.texts) // 500 + 1]
        kinds = Counter(map(_kind, sample))
        is_label = is_label or kinds.pop("label", 0) > len(sample) / 2
        self.kind = "label" if is_label else max(kinds, key=kinds.__getitem__, default="number")
        self.misfits: dict[str, list[str]] = {}
        if self.kind == "number":
            self._try_decimal_marks()

    def _try_decimal_marks(self) -> None:
        suffix = SUFFIX.search(self.texts[0]) if self.texts else None
        if suffix and sum(text.endswith(suffix[0]) for text in self.texts) > len(self.texts) / 2:
            self.unit = suffix[0].strip()
        self.typed = [c for c in self.cells if not isinstance(c, Stored) and c not in self.gaps]
        for mark, number in NUMBER.items():
            pattern = re.compile(rf"{number.pattern}\s?{re.escape(self.unit)}")
            self.misfits[mark] = [*islice(filterfalse(pattern.fullmatch, self.typed), 1000)]

    def decimal_mark(self) -> str | None:
        """The mark that reads more of this column than the other does."""
        points, commas = (len(self.misfits.get(mark, ())) for mark in ".,")
        return None if points == commas else "." if points < commas else ","

    def place(self, text: str) -> str:
        return f"Row {self.rows[self.cells.index(text)]}, column {show(self.name)}"

    def refuse(self, strays: Sequence[str], expected: str) -> NoReturn:
        text = strays[0]
        others = ", nor are some later cells" if len(strays) > 1 else ""
        raise Question(
            f"{self.place(text)}: {show(text)} is not {expected}{others}.",
            {
                "Read as gaps": {"missing": [*dict.fromkeys(strays)]},
                "Keep the column as text": {"labels": [self.name]},
            },
            self.name,
        )

    def read(self, parse: Callable[[str], float]) -> list[float]:
        return [math.nan if cell in self.gaps else parse(cell) for cell in self.cells]


def _kind(text: str) -> str:
    if DATE.fullmatch(text):
        return "date"
    if TIME.fullmatch(text):
        return "time"
    return "number" if VALUE.fullmatch(text) or SLIP.fullmatch(text) else "label"


def convert(
    columns: list[Column],
    decimal: str | None,
    dayfirst: bool | None,
    clock: str | None,
    separator: str,
) -> dict[str, pd.Series]:
    marks = {column.decimal_mark() for column in columns} - {None}
    result = {}
    for column in columns:
        if column.kind == "number":
            mark = decimal or column.decimal_mark() or _infer_mark(column, marks, separator)
            result[column.name] = _numbers(column, mark)
        elif column.kind == "date":
            result[column.name] = _dates(column, dayfirst)
        elif column.kind == "time":
            result[column.name] = _times(column, clock)
        else:
            labels = [math.nan if cell in column.blanks else str(cell) for cell in column.cells]
            result[column.name] = pd.Series(labels)
    return result


def _infer_mark(column: Column, marks: set[str | None], separator: str) -> str:
    """Settle a column such as 1,234 by the other columns. Semicolons cast doubt on 1.234 too."""
    if len(marks) == 1:
        return marks.copy().pop() or "."
    suspects = ".," if separator == ";" else ","
    doubtful = next((text for text in column.typed if any(m in text for m in suspects)), None)
    if doubtful is None or column.misfits["."]:
        return "."
    as_point, as_comma = (doubtful.translate(TO_PYTHON[mark]) for mark in ".,")
    raise Question(
        f"{column.place(doubtful)}: {show(doubtful)} could be {as_point} or {as_comma}.",
        {"Decimal point": {"decimal": "."}, "Decimal comma": {"decimal": ","}},
        column.name,
    )


def _numbers(column: Column, mark: str) -> pd.Series:
    if strays := column.misfits[mark]:
        expected = f"a number in {column.unit}" if column.unit else "a number"
        if NUMBER["," if mark == "." else "."].fullmatch(strays[0]) and not column.unit:
            expected += f" with the decimal mark {mark!r}"
        column.refuse(strays, expected)
    if column.unit and (bare := [text for text in column.texts if isinstance(text, Stored)]):
        column.refuse(bare, f"a number in {column.unit}")

    joined = "\0".join(text.removesuffix(column.unit) for text in column.typed)
    typed = iter(joined.translate(TO_PYTHON[mark]).split("\0"))  # one call, for speed
    values = column.read(lambda text: float(text if isinstance(text, Stored) else next(typed)))
    if huge := [cell for cell, value in zip(column.cells, values) if math.isinf(value)]:
        column.refuse(huge, "a finite number")
    return pd.Series(values, dtype=float)


def _matches(column: Column, pattern: re.Pattern[str]) -> dict[str, re.Match[str]]:
    matches = {text: match for text in column.texts if (match := pattern.fullmatch(text))}
    if strays := [text for text in column.texts if text not in matches]:
        column.refuse(strays, f"a {column.kind}")
    return matches


def _seconds(parts: tuple[str, ...], clock: str | None) -> float:
    hours, minutes, seconds, fraction, half = parts
    if not (seconds or half) and (fraction or clock == "m:s"):
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours or 0)
    return float(f"{hour * 3600 + int(minutes or 0) * 60 + int(seconds or 0)}.{fraction}")


def _times(column: Column, clock: str | None) -> pd.Series:
    """Times of day and durations, in seconds."""
    matches = _matches(column, TIME)
    short = next((text for text, match in matches.items() if not any(match.groups()[2:])), None)
    if short and clock is None:
        raise Question(
            f"{column.place(short)}: {show(short)} could be in hours or in minutes.",
            {"Hours and minutes": {"clock": "h:m"}, "Minutes and seconds": {"clock": "m:s"}},
            column.name,
        )
    times = pd.Series(column.read(lambda text: _seconds(matches[text].groups(""), clock)))
    steps = times.ffill().diff()
    if times.max() < 86400 and steps.min() < -43200:
        raise InputError(
            f"Row {column.rows[steps.argmin()]}, column {show(column.name)}: the time seems "
            f"to pass midnight. Add dates, or pass labels=[{column.name!r}] to keep it as text."
        )
    column.unit = "s"
    return times


def _dates(column: Column, dayfirst: bool | None) -> pd.Series:
    matches = _matches(column, DATE)
    days = {match[1]: text for text, match in reversed(matches.items())}
    orders = {day: match for day in days if (match := DAY_AND_MONTH.fullmatch(day))}
    if dayfirst is None:
        early, late = (sum(int(match[i]) > 12 for match in orders.values()) for i in (1, 2))
        doubtful = [days[day] for day, match in orders.items() if int(match[1]) != int(match[2])]
        if doubtful and not (early or late):
            raise Question(
                f"{column.place(doubtful[-1])}: the day or the month could come first.",
                {"Day first": {"dayfirst": True}, "Month first": {"dayfirst": False}},
                column.name,
            )
        dayfirst = early >= late
    midnights = {day: _midnight(day, orders.get(day), dayfirst) for day in days}
    zoned = [text for text, match in matches.items() if match[7]]
    if strays := [t for t, m in matches.items() if not midnights[m[1]] or int(m[2] or 0) > 24]:
        column.refuse(strays, "a date" + (f" with dayfirst={dayfirst}" if orders else ""))
    if zoned and len(zoned) < len(matches):
        column.refuse([text for text in matches if not matches[text][7]], "a date with a time zone")
    column.unit = "UTC" if zoned else ""

    def since_midnight(text: str) -> float:
        _, *time, zone = matches[text].groups("")
        shift = int(zone[0] + "1") * (int(zone[1:3]) * 60 + int(zone[-2:])) if zone[3:] else 0
        return _seconds(tuple(time), "h:m") - 60 * shift

    dates = [None if cell in column.gaps else midnights[matches[cell][1]] for cell in column.cells]
    offsets = pd.to_timedelta(pd.Series(column.read(since_midnight)).mul(1e6).round(), unit="us")
    return pd.Series(dates, dtype="datetime64[us]") + offsets.dt.as_unit("us")


def _midnight(day: str, order: re.Match[str] | None, dayfirst: bool) -> datetime | None:
    try:
        if order:  # strptime, because dateutil swaps day and month when they do not fit
            form = ("%d %m " if dayfirst else "%m %d ") + ("%Y" if len(order[3]) == 4 else "%y")
            return datetime.strptime(" ".join(order.groups()), form)
        if day[:4].isdigit():
            year, month, date, *_ = map(int, [*re.split(r"\D", day), "1"])
            return datetime(year, month, date)
        return pd.Timestamp(day).to_pydatetime()
    except ValueError:
        return None
