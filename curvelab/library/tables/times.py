"""Convert a column of text to dates, or to seconds."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .cells import DATE, TIME, quote
from .columns import Column
from .question import Choices

HOUR = 3600
CHUNK = 50_000  # texts to parse at once, to bound the memory
LAST_YEAR = 2049  # that two digits can mean, as in RFC 5280
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# The orders of day, month and year, each with its choice's label and arguments.
ORDERS = {
    "dmy": ("Day first", {"dayfirst": True}),
    "mdy": ("Month first", {"dayfirst": False}),
    "ymd": ("Year first", {"yearfirst": True}),
}
DIGITS_TO_ONES = str.maketrans("0123456789", "1" * 10)


def read_times(column: Column) -> np.ndarray:
    """Times of day and durations, in seconds."""
    column.unit = "s"
    seconds = np.full(len(column.texts), np.nan)
    for match, indices in _group_by_format(column.texts, TIME):
        seconds[indices] = _seconds(column.texts[indices], match, column)
    column.check_strays(np.isnan(seconds), "a time")
    times = column.by_row(seconds)

    # The clock may have wrapped. A fall of under an hour is its being set, or rows out of order.
    falls = times.ffill().diff() <= -HOUR
    wrap = column.options.wrap
    if wrap is None and falls.any() and times.max() < 24 * HOUR:
        choices: Choices = {"It passes midnight": {"wrap": 24}, "Keep as written": {"wrap": 0}}
        if times.max() < 13 * HOUR:
            choices["It is a 12-hour clock"] = {"wrap": 12}
        column.ask(times.index[falls][0], "the time seems to pass midnight or noon", choices)
    return np.array(times + (wrap or 0) * HOUR * falls.cumsum())


def read_dates(column: Column) -> np.ndarray:
    """Dates, with their times if they have any, as datetime64."""
    # Part each text into its day, its seconds since midnight, and whether it has a time zone.
    size = len(column.texts)
    days: dict[str, int] = {}  # a code for each distinct day
    day_codes = np.zeros(size, int)
    seconds = np.full(size, np.nan)
    has_zone = np.zeros(size, bool)
    for match, indices in _group_by_format(column.texts, DATE):
        texts = column.texts[indices]
        day_end = match.end("day")
        day_codes[indices] = [days.setdefault(text[:day_end], len(days)) for text in texts]
        seconds[indices] = _seconds(texts, match, column)
        has_zone[indices] = bool(match["zone"])
    column.check_strays(np.isnan(seconds), "a date")
    if has_zone.any():
        column.check_strays(~has_zone, "a date with a time zone")
        column.unit = "UTC"

    midnights = _read_days(list(days), day_codes, column).to_numpy("datetime64[us]")
    dates = midnights[day_codes] + (seconds * 1e6).round().astype("timedelta64[us]")
    column.check_strays(np.isnat(dates), "a date like the others")
    return np.array(column.by_row(dates))


def _group_by_format(texts: np.ndarray, pattern: str) -> Iterator[tuple[re.Match[str], np.ndarray]]:
    """For each format that fits the pattern, its match and the indices of its texts.

    The format of 10:30 is 11:11. Texts of one format have their fields at the same positions,
    so one match serves them all, and numpy can convert them together.
    """
    for first in range(0, len(texts), CHUNK):
        formats = "\0".join(texts[first : first + CHUNK]).translate(DIGITS_TO_ONES).split("\0")
        codes, distinct = pd.factorize(np.array(formats, object))
        for code, text in enumerate(distinct):
            if match := re.fullmatch(pattern, text):
                yield match, first + np.flatnonzero(codes == code)


def _seconds(texts: np.ndarray, match: re.Match[str], column: Column) -> np.ndarray:
    """The seconds since midnight in texts of one format, or NaN where there is no such time."""
    # A row for each text, and a column for each character.
    digits = texts.astype(str).view(np.int32).reshape(len(texts), -1) - ord("0")

    def field(start: int, end: int) -> np.ndarray:
        """The number between two positions in each text. An absent field is 0."""
        return digits[:, start:end] @ 10.0 ** np.arange(end - start)[::-1]

    hour, minute, second = (field(*match.span(name)) for name in ("hour", "minute", "second"))
    is_date = column.kind == "date"
    is_valid = (minute < 60) & (second < 60)
    if is_date:  # a duration may have any number of hours
        is_valid &= hour <= 24

    if match["am_pm"]:
        hour %= 12
        if match["am_pm"] in "Pp":
            hour += 12
    elif not match["second"]:
        # Two fields are hours and minutes, or minutes and seconds. Only seconds have a fraction.
        clock = "h:m" if is_date else column.options.clock
        if match["fraction"] or clock == "m:s":
            hour, minute, second = second, hour, minute  # which makes the hour 0
        elif clock is None:
            column.ask(
                column.row_of(texts[0]),
                f"{quote(texts[0])} may or may not hold hours",
                {"Hours and minutes": {"clock": "h:m"}, "Minutes and seconds": {"clock": "m:s"}},
            )

    # Take off an offset from UTC, such as +05:30.
    zone = match.groupdict().get("zone")
    if zone and zone[0] in "+-":
        start, end = match.span("zone")
        offset = 60 * field(start + 1, start + 3) + field(end - 2, end)
        minute -= offset if zone[0] == "+" else -offset

    # Count in units of the last digit, so that the one division is the only rounding.
    scale = 10.0 ** len(match["fraction"] or "")
    ticks = (hour * HOUR + minute * 60 + second) * scale + field(*match.span("fraction"))
    return np.where(is_valid, ticks / scale, np.nan)


def _read_days(days: list[str], day_codes: np.ndarray, column: Column) -> pd.Series:
    """Each day's midnight, in the order of day, month and year that fits. Ask if several do."""
    arguments = vars(column.options).items()
    given = [order for order, (_, choice) in ORDERS.items() if choice.items() <= arguments]
    attempts = {order: _midnights(days, order) for order in given or ORDERS}
    best = max(attempts.values(), key=pd.Series.count)

    valid = {order: dates for order, dates in attempts.items() if dates.notna().all()}
    # The year seldom comes first, so that order counts only if it keeps the dates closest.
    closest = min(valid, key=lambda order: valid[order].max() - valid[order].min(), default="")
    if closest != "ymd":
        valid.pop("ymd", None)
    for dates in valid.values():
        if not dates.equals(best):
            text = column.texts[day_codes == (dates != best).argmax()][0]
            doubt = f"the parts of {quote(text)} could be in more than one order"
            column.ask(column.row_of(text), doubt, dict(ORDERS[order] for order in valid))
    return best


def _midnights(days: list[str], order: str) -> pd.Series:
    """The days, read in this order where their form leaves a choice. NaT is no such day."""
    parts = pd.DataFrame([_split_day(day, order) for day in days], columns=["year", "month", "day"])
    is_short = parts.year < 100
    if is_short.any():
        # Two-digit years end at their widest gap, so that 98, 99, 00 stay together.
        years = np.unique(parts.year[is_short])
        gaps = np.diff(years, prepend=years[-1] - 100)
        last = years[gaps.argmax() - 1]
        # Give the last its century, and count back from it.
        last_in_full = LAST_YEAR - (LAST_YEAR - last) % 100
        parts["year"] = parts.year.mask(is_short, last_in_full - (last - parts.year) % 100)
    return pd.to_datetime(parts, errors="coerce")


def _split_day(day: str, order: str) -> list[int]:
    """A day's year, month and day of the month, which is the first if it is not given."""
    numbers = list(map(int, re.findall(r"\d+", day)))
    if month_name := re.search("[a-z]{3}", day.lower()):
        day_of_month = numbers[0] if len(numbers) > 1 else 1
        return [numbers[-1], MONTHS.index(month_name[0]) + 1, day_of_month]
    if day[:4].isdigit():  # the year comes first
        return [*numbers, 1][:3]
    return [numbers[order.index(part)] for part in "ymd"]
