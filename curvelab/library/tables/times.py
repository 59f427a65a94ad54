"""Turn a column of text into dates, or into seconds."""

import re

import numpy as np
import pandas as pd

from curvelab.library.tables.cells import DATE, TIME, show
from curvelab.library.tables.columns import Column
from curvelab.library.tables.question import Choices

HOUR = 3600
CHUNK = 50_000  # texts to take apart at once, to bound the memory
LAST_YEAR = 2049  # that two digits can mean, as in RFC 5280
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
ORDERS = {
    "dmy": ("Day first", {"dayfirst": True}),
    "mdy": ("Month first", {"dayfirst": False}),
    "ymd": ("Year first", {"yearfirst": True}),
}
ONES = str.maketrans("0123456789", "1" * 10)


def read_times(column: Column) -> pd.Series:
    """Times of day and durations, in seconds."""
    wrap, column.unit = column.options.wrap, "s"
    seconds, *_ = _take_apart(column, TIME)
    times = pd.Series(column.spread(seconds))
    falls = times.ffill().diff() <= -HOUR  # less is a clock being set, or rows out of order
    if wrap is None and falls.any() and times.max() < 24 * HOUR:
        choices: Choices = {"It passes midnight": {"wrap": 24}, "Keep as written": {"wrap": 0}}
        if times.max() < 13 * HOUR:
            choices["It is a 12-hour clock"] = {"wrap": 12}
        column.ask(column.rows[falls.argmax()], "the time seems to pass midnight or noon", choices)
    return times + (wrap or 0) * HOUR * falls.cumsum()


def read_dates(column: Column) -> np.ndarray:
    seconds, zoned, codes, days = _take_apart(column, DATE)
    column.check(~zoned & zoned.any(), "a date with a time zone")
    column.unit = "UTC" if zoned.any() else ""
    given = [
        o for o, (_, choice) in ORDERS.items() if choice.items() <= vars(column.options).items()
    ]
    readings = {order: _midnights(days, order) for order in given or ORDERS}
    best = max(readings.values(), key=pd.Series.count)
    readings = {order: dates for order, dates in readings.items() if dates.count() == len(days)}
    spans = {order: dates.max() - dates.min() for order, dates in readings.items()}
    if min(spans, key=spans.__getitem__, default="") != "ymd":
        readings.pop("ymd", None)  # rare, so a rival only if it keeps the dates closest
    for dates in readings.values():
        if not dates.equals(best):
            text = column.texts[codes == (dates != best).argmax()][0]
            doubt = f"the parts of {show(text)} could be in more than one order"
            column.ask(column.row_of(text), doubt, dict(ORDERS[order] for order in readings))
    moments = best.to_numpy("datetime64[us]")[codes] + (seconds * 1e6).round().astype("m8[us]")
    column.check(np.isnat(moments), "a date like the others")
    return column.spread(moments)


def _take_apart(
    column: Column, pattern: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """For each text its seconds, whether it has a zone, and its place among the distinct days.

    Texts that differ only in their digits have their fields in the same places, so the pattern
    is matched once for them all.
    """
    size, days = len(column.texts), dict[str, int]()
    seconds, zoned, codes = np.full(size, np.nan), np.zeros(size, bool), np.zeros(size, np.int32)
    for first in range(0, size, CHUNK):
        blurred = "\0".join(column.texts[first : first + CHUNK]).translate(ONES).split("\0")
        groups, forms = pd.factorize(np.array(blurred, object))
        for group, form in enumerate(forms):
            if match := re.fullmatch(pattern, form):
                places = first + np.flatnonzero(groups == group)
                texts = column.texts[places]
                letters = texts.astype(f"U{len(form)}").view(np.int32).reshape(len(texts), -1)
                seconds[places] = _seconds(letters, match, texts[0], column)
                if pattern == DATE:
                    day, zoned[places] = slice(*match.span("day")), bool(match["zone"])
                    is_new = np.diff(letters[:, day], axis=0, prepend=0).any(axis=1)
                    new = [days.setdefault(text[day], len(days)) for text in texts[is_new]]
                    codes[places] = np.take(new, is_new.cumsum() - 1)
    column.check(np.isnan(seconds), f"a {column.kind}")
    return seconds, zoned, codes, [*days]


def _seconds(letters: np.ndarray, match: re.Match[str], text: str, column: Column) -> np.ndarray:
    def number(start: int, end: int) -> np.ndarray:
        return (letters[:, start:end] - ord("0")) @ 10.0 ** np.arange(end - start)[::-1]

    hour, minute, second = (number(*match.span(name)) for name in ("hour", "minute", "second"))
    is_valid = (minute < 60) & (second < 60) & ((hour <= 24) | (column.kind == "time"))
    clock = column.options.clock if column.kind == "time" else "h:m"
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] in "Pp")
    elif not match["second"] and (match["fraction"] or clock == "m:s"):
        hour, minute, second = second, hour, minute
    elif not match["second"] and clock is None:
        choices = {"Hours and minutes": {"clock": "h:m"}, "Minutes and seconds": {"clock": "m:s"}}
        column.ask(column.row_of(text), f"{show(text)} may or may not hold hours", choices)
    if (zone := match.groupdict().get("zone")) and zone[0] in "+-":
        start, end = match.span("zone")
        minute -= int(zone[0] + "1") * (60 * number(start + 1, start + 3) + number(end - 2, end))
    scale = 10.0 ** len(match["fraction"] or "")
    ticks = (hour * HOUR + minute * 60 + second) * scale + number(*match.span("fraction"))
    return np.where(is_valid, ticks / scale, np.nan)


def _midnights(days: list[str], order: str) -> pd.Series:
    """The days, read in this order where their form leaves a choice. NaT is no such day."""
    parts = pd.DataFrame([_parts(day, order) for day in days], columns=["year", "month", "day"])
    if short := sorted(set(parts.year[parts.year < 100])):
        # Two-digit years end at their widest gap, so that 98, 99, 00 stay together.
        last = short[np.diff(short, prepend=short[-1] - 100).argmax() - 1]
        latest = LAST_YEAR - (LAST_YEAR - last) % 100
        parts["year"] = parts.year.mask(parts.year < 100, latest - (last - parts.year) % 100)
    return pd.to_datetime(parts, errors="coerce")


def _parts(day: str, order: str) -> list[int]:
    numbers = re.findall(r"\d+", day)
    if name := re.search("[a-z]{3}", day.lower()):
        return [int(numbers[-1]), MONTHS.index(name[0]) + 1, int(["1", *numbers][-2])]
    if len(numbers[0]) == 4:
        order, numbers = "ymd", [*numbers, "1"]
    return [int(numbers[order.index(part)]) for part in "ymd"]
