"""Find the data among settings, titles, comments, footers and other tables."""

import re
from itertools import groupby, pairwise
from statistics import mode
from typing import NamedTuple

from curvelab.library.errors import InputError
from curvelab.library.tables.cells import NO_ROW, Row, show
from curvelab.library.tables.headings import find_headings, is_units, without_hash
from curvelab.library.tables.options import Options
from curvelab.library.tables.question import Choices, Question
from curvelab.library.tables.shapes import NO_DATA, Shape, is_comment, magnitude

MOST_TABLES = 12  # to offer as choices: more would not fit on a screen


class Table(NamedTuple):
    names: Row
    units: Row
    data: list[Row]
    places: list[int]  # of the cells that belong to the table
    aside: list[str]  # settings and calculations beside it


def find_table(rows: list[Row], options: Options, separator: str) -> Table:
    rows = [row for row in rows if options.keeps(row.number)]
    names, units = (_numbered(rows, options, argument) for argument in ("header", "units"))
    body = [row for row in rows if not is_comment(row)]
    data = [row for row in body if row.number > max(names.number, units.number)]
    shape = Shape(data, options.gaps(""), separator)
    if units is NO_ROW and names is NO_ROW:
        data = data[_start(data, shape) :]
        above = [row for row in rows if row.number < data[0].number]
        names, units, data = find_headings(above, data, shape, options)
    elif names is NO_ROW:
        names = max((row for row in body if row.number < units.number), default=NO_ROW)
    if options.units is None and names.cells and units is NO_ROW and is_units(data[0]):
        units, *data = data
    if options.header is not None and not options.header:
        names = NO_ROW
    if options.units is not None and not options.units and units is not NO_ROW:
        units, data = NO_ROW, [units, *data]
    if not (data := data[: _end(data, shape)]):
        raise InputError(NO_DATA)
    if not options.rows:
        _check_alone([row for row in rows if row.number >= data[0].number], names, shape, options)
    aside = sorted(_places_aside(names, units, data, shape))
    places = [place for place in range(max(len(row.cells) for row in data)) if place not in aside]
    beside = (" ".join(filter(None, map(row.cell, aside))) for row in (names, units, *data))
    return Table(without_hash(names), without_hash(units), data, places, [*filter(None, beside)])


def _numbered(rows: list[Row], options: Options, argument: str) -> Row:
    number = getattr(options, argument)
    row = next((row for row in rows if row.number == number), NO_ROW) if number else NO_ROW
    if number and row is NO_ROW:
        raise InputError(f"{argument}={number!r} is not a row with text in it. Rows count from 1.")
    return row


def _start(rows: list[Row], shape: Shape) -> int:
    """Go down to a typical row, or to an earlier table's numbers, and up to the nearest words."""
    start = next(
        place
        for place, (row, following) in enumerate(pairwise([*rows, NO_ROW]))
        if (row.pattern == shape.typical.pattern and not shape.is_prose(row))
        or (re.fullmatch("[nd]{2,}", row.kinds) and following.kinds == row.kinds)
    )
    while start and shape.role(rows[start - 1]) in ("data", "gaps"):
        start -= 1
    return start


def _end(rows: list[Row], shape: Shape) -> int:
    """Go up to the last numbers, and down through any rows that may be data gone wrong."""
    last = next((p for p in reversed(range(len(rows))) if shape.role(rows[p]) == "data"), 0)
    for end, row in enumerate(rows[last + 1 :], last + 1):
        is_short = len(row.filled) < len(shape.typical.filled) and shape.role(row) != "setting"
        is_label = shape.places[0] > 0 and (len(row.cells) > 1 or " " not in row.text)
        is_note = (is_short and not is_label) or (shape.is_spaced and len(row.cells) > shape.width)
        if row.kinds[0] == "w" and (row.apart or shape.is_prose(row) or is_note):
            return end
    return len(rows)


def _check_alone(rows: list[Row], names: Row, shape: Shape, options: Options) -> None:
    """Ask if the data start again: below a title or the names, or afresh after a break."""
    places = [p for p, row in enumerate(rows) if shape.role(row) == "data" and not is_comment(row)]
    lead = [magnitude(rows[place].cell(shape.places[0])) for place in places]
    breaks = []
    for count, (top, bottom) in enumerate(pairwise(places), 1):
        upper, *between, lower = rows[top : bottom + 1]
        apart = any(row.apart for row in (*between, lower))
        comments = [*filter(is_comment, between)]
        words = [row for row in between if shape.role(row) == "words" and row not in comments]
        is_titled = any(r.cells == names.cells or len(r.cells) == 1 < shape.width for r in words)
        restarts = count > 1 and lead[count] <= lead[0] < lead[count - 1] >= lead[count - 2]
        is_fresh = restarts or len(upper.cells) != len(lower.cells)
        if is_titled or apart + bool(comments or words) + is_fresh > 1:
            breaks.append((upper, between, lower))
    if not breaks:
        return
    ends = [upper.number for upper, _, _ in breaks] + [rows[-1].number]
    choices: Choices = {"Table 1": {"rows": (1, ends[0])}}
    for count, (upper, between, lower) in enumerate(breaks[: MOST_TABLES - 1], 2):
        choice = choices[f"Table {count}"] = {"rows": (upper.number + 1, ends[count - 1])}
        has_own = any(len(row.filled) > 1 and not is_comment(row) for row in between)
        if names.number and not has_own and len(lower.cells) == len(rows[0].cells):
            choice["header"] = names.number
    if all(len(upper.cells) == len(lower.cells) for upper, _, lower in breaks):
        skip = options.skip + [row.number for _, between, _ in breaks for row in between]
        choices["All as one table"] = {"rows": (1, ends[-1]), "skip": skip}
    opening = [*breaks[0][1], breaks[0][2]][0]
    raise Question(f"Row {opening.number}, {show(opening.text)}, may start a new table.", choices)


def _places_aside(names: Row, units: Row, data: list[Row], shape: Shape) -> set[int]:
    """Settings beside the data: a patch of words and numbers with no names, or with no data."""
    aside, own = set(), set()
    width = max(len(row.cells) for row in (names, units, *data))
    for place in range(width):
        kinds = {row.kinds[place : place + 1].strip() for row in data}
        is_setting = "n" in names.kinds[place : place + 1] + units.kinds[place : place + 1]
        if kinds == {""} and (is_setting or not names.cell(place)):
            aside.add(place)
        if names.cell(place) or (place in shape.places and not kinds >= {"w", ""}):
            own.add(place)
    for is_own, group in groupby(range(width), own.__contains__):
        places = [*group]
        patch = [row.kinds[places[0] : places[-1] + 1].strip() for row in data]
        if not is_own and not all(patch) and re.search("w[nd]", ",".join(patch)):
            aside.update(places)
    return aside


def check_widths(table: Table, options: Options, separator: str) -> None:
    """A row that does not fit may have its values in the wrong columns."""
    names, data = table.names, table.data
    width = len(names.cells) or mode(len(row.cells) for row in data)
    long = [row for row in data if any(row.cell(p) for p in table.places if p >= width)]
    needed = max(len(row.pattern[:width]) for row in data)
    # Editors trim trailing tabs, so a short row of a tabbed file is no sign of a slip.
    may_be_short = options.ragged or separator == "\t"
    if not (odd := long or [row for row in data if len(row.cells) < needed and not may_be_short]):
        return
    row = odd[0]
    against = f"the names in row {names.number} make" if names.cells else "most rows have"
    problem = f"Row {row.number}, {show(row.text)}, has {len(row.cells)} cell(s), "
    problem += f"but {against} {width}."
    choices: Choices = {} if long else {"Short rows end in gaps": {"ragged": True}}
    if len(odd) <= len(data) / 2:
        choices["Leave out such rows"] = {"skip": options.skip + [row.number for row in odd]}
    elif long and len({len(row.cells) for row in data}) == 1:
        choices["Read without names"] = {"header": False}
    raise Question(problem, choices) if choices else InputError(f"{problem} Fix the rows.")
