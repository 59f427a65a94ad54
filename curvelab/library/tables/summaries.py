"""Find closing rows whose numbers summarise the rows above them."""

import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

from curvelab.library.tables.cells import Row, show
from curvelab.library.tables.columns import Column
from curvelab.library.tables.options import Options
from curvelab.library.tables.question import Question

MOST_ROWS = 8  # one for each common statistic
# Rounded numbers may match by luck. These are the chances at which to believe it, and to ask.
SURE, POSSIBLE = 1e-4, 0.02


def _deviations(values: np.ndarray) -> ArrayLike:
    n, variance = len(values), values.var(ddof=1)
    return np.sqrt([variance, variance * (n - 1) / n, variance / n, variance**2])


# By the labels that announce them. A label only backs up a match of the numbers.
Statistics = dict[str, Callable[[np.ndarray], ArrayLike]]
TELLING: Statistics = {
    r"(grand |sub)?total\w*|s[uo]mm?[ae]?|gesamt\w*|Σ": np.sum,
    r"mean|average|avg|mittel\w*|durchschnitt|moyenne|m[eé]dia|promedio": np.mean,
    r"s\.?d|std?\.? ?(dev\w*|err\w*)?|standard.*|s\.?e\.?m?|var(iance)?|σ": _deviations,
}
# A row of data often equals one of these, so alone they prove nothing.
COMMON: Statistics = {
    "median": np.median,
    "min(imum)?": np.min,
    "max(imum)?": np.max,
    "range": np.ptp,
    "count|n": len,
}


def count_summaries(data: list[Row], columns: list[Column], options: Options) -> int:
    """How many of the last rows to leave out."""
    numeric = [column for column in columns if column.kind == "number"]
    most = 0 if options.summary is False else min(MOST_ROWS, len(data) - 2)
    for count in range(most, 0, -1):
        row, previous = data[-count], data[-count - 1]
        is_marked = row.apart or "w" in row.kinds or row.kinds != previous.kinds
        if not is_marked and count > 1:
            continue
        luck = _luck(row, numeric, count, count)
        lacks_first_cell = row.apart and previous.cells[0] and not row.cells[0]
        if luck >= (POSSIBLE if is_marked else SURE) and not lacks_first_cell:
            continue
        rest_match = all(_luck(data[-k], numeric, count, k) < 1 for k in range(1, count))
        if luck > SURE and not rest_match and not lacks_first_cell:
            continue
        if options.summary or (luck < SURE and is_marked and rest_match):
            return count
        raise Question(
            f"Row {row.number}, {show(row.text)}, may start a summary of the rows above.",
            {"Leave out the summary": {"summary": True}, "Keep as data": {"summary": False}},
        )
    return 0


@np.errstate(all="ignore")
def _luck(row: Row, columns: list[Column], count: int, back: int) -> float:
    """The chance that a row's numbers match a statistic by luck; 1 if they do not match.

    The row is `back` rows from the end, and is compared with all but the last `count`.
    """
    label = row.filled[0]
    named = {n: f for n, f in (TELLING | COMMON).items() if re.fullmatch(f"(?i)({n})[:.]?", label)}
    chances: dict[str, float] = {}
    all_match = True
    for column in columns:
        above = column.numbers()
        value, above = above[-back], above[:-count]
        if not np.isfinite(value) or len(above := above[np.isfinite(above)]) < 2:
            continue
        written = Decimal(column.plain(column.cells.iloc[-back]))
        step, grain = (float(f"1e{d.as_tuple().exponent}") for d in (written, written.normalize()))
        low, high = above.min(), above.max()
        chance = grain / max(np.ptp([low, high, value]), grain)
        chance /= 1 if low <= value <= high else len(above)  # few rows are the most extreme
        found = [
            name
            for name, statistic in (TELLING | named).items()
            if np.isclose(statistic(above), value, rtol=1e-9, atol=step / 2).any()
        ]
        chances |= {name: chances.get(name, 1) * chance for name in found}
        all_match &= bool(found)
    # A word where a number belongs backs up a match, as a fitting label does.
    is_misplaced = row.kinds[0] == "w" and any(c.cells.iloc[-back] == label for c in columns)
    if chances.keys() & named or (chances and is_misplaced):
        return 0 if all_match else SURE
    luck = min(chances.values(), default=1)
    return luck if all_match else SURE if luck < SURE else 1
