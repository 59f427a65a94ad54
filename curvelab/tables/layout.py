"""Find the names, the units and the data among titles, comments and footers."""

import re
from statistics import mode
from typing import NamedTuple

from curvelab.errors import InputError
from curvelab.tables.cells import ERROR, SLIP, UNIT, VALUE, Row, show, value_places

RULE = re.compile(r"```\w*|[|:+\s]*[-=_*]{3}[-=_*|:+\s]*")
PROSE = re.compile(r":(\s|[,;]|$)|, ")
SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average|avg|median|sd|std|std? ?dev):?")
NO_ROW = Row(0, [], "")
NO_DATA = "Found no rows of numbers. Check that the file holds the table, with its data."


class Table(NamedTuple):
    columns: dict[str, list[str]]
    row_numbers: list[int]
    units: dict[str, str]
    skipped: list[str]


def find_table(
    rows: list[Row], header: int | None, units: int | None, gaps: set[str], ragged: bool
) -> Table:
    rows = [row for row in rows if any(row.cells)]
    body = [row for row in rows if not _is_comment(row)]
    units_row = _numbered(rows, units, "units")
    if header:
        names_row = _numbered(rows, header, "header")
    elif units:
        names_row = max((row for row in body if row.number < units), default=NO_ROW)
    else:
        names_row = _header(rows, body, gaps, wanted=header is None)
    data = [row for row in body if row.number > max(names_row.number, units_row.number)]
    if header is not None and not header:
        names_row = NO_ROW
    while data and not names_row.cells and _is_wordy(data[0], gaps) and len(_filled(data[0])) == 1:
        if not VALUE.fullmatch(_filled(data[-1])[0]) and len(data[0].cells) > 1:
            break  # a label with a gap beside it, not a title
        del data[0]
    if units is None and names_row.cells and data and _is_units(data[0]):
        units_row = data.pop(0)
    while len(data) > 1 and _is_footer(data[-1], data[0], gaps):
        data.pop()
    if not data:
        raise InputError(NO_DATA)

    width = _width(data, names_row, ragged)
    titles, unit_cells, *grid = (
        row.cells if len(row.cells) >= width else row.cells + [""] * (width - len(row.cells))
        for row in (names_row, units_row, *data)
    )
    titles = [re.sub(r"^# (?!of )|^#(?=[^\W\d])", "", titles[0]), *titles[1:]]
    unit_cells = [
        cell.strip("-–") and re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell) for cell in unit_cells
    ]
    columns = [
        column for column in zip(titles, unit_cells, zip(*grid)) if column[0] or any(column[2])
    ]
    names = _unique([title for title, _, _ in columns])
    used = {row.number for row in (names_row, units_row, *data)}
    return Table(
        {name: list(cells) for name, (_, _, cells) in zip(names, columns)},
        [row.number for row in data],
        {name: unit for name, (_, unit, _) in zip(names, columns) if unit},
        [row.text for row in rows if row.number not in used],
    )


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _is_comment(row: Row) -> bool:
    """A leading # also opens #DIV/0!, the label #1, and the names "#" and "# of turns"."""
    if not row.text.startswith("#"):
        return bool(RULE.fullmatch(row.text))
    if re.match(r"# of |#[,;\t]+\w", row.text) or ERROR.fullmatch(row.cells[0]):
        return not row.text.strip("#") and len(row.text) > 12
    return row.text.startswith("# ") or not value_places(row.cells)


def _is_wordy(row: Row, gaps: set[str]) -> bool:
    """Whether a row holds no value, nor anything written in the place of one."""
    cells = [cell for cell in _filled(row) if cell not in ("-", "–")]
    return bool(cells) and not any(
        cell in gaps or VALUE.fullmatch(cell) or SLIP.fullmatch(cell) for cell in cells
    )


def _is_units(row: Row) -> bool:
    return all(map(UNIT.fullmatch, _filled(row)))


def _is_footer(row: Row, first: Row, gaps: set[str]) -> bool:
    cells, first_cells = _filled(row), _filled(first)
    if SUMMARY.fullmatch(cells[0]):
        return not SUMMARY.fullmatch(first_cells[0])
    fits = len(cells) == len(first_cells) or not VALUE.fullmatch(first_cells[0])
    return not fits and row.cells[0] != "" and _is_wordy(row, gaps)


def _numbered(rows: list[Row], number: int | None, argument: str) -> Row:
    row = next((row for row in rows if row.number == number), NO_ROW) if number else NO_ROW
    if number and row is NO_ROW:
        raise InputError(f"{argument}={number!r} is not a row with text in it. Rows count from 1.")
    return row


def _header(rows: list[Row], body: list[Row], gaps: set[str], wanted: bool) -> Row:
    """The row of names: the last wordy one above the data, or the one above its units."""
    shapes = [places for row in body[-200:] if (places := value_places(row.cells))]
    if not shapes:
        raise InputError(NO_DATA)
    shape = mode(shapes[-9:])
    sample = next(row for row in reversed(body) if value_places(row.cells) == shape)
    span = min(2, len(_filled(sample)))
    heads: list[Row] = []
    for first in body:
        places, cells = value_places(first.cells), _filled(first)
        is_setting = cells[0].endswith(":") or len(first.cells) < len(_filled(sample))
        is_prose = PROSE.search(first.text) and not PROSE.search(sample.text)
        if places >= shape and not (is_setting or is_prose):
            break
        if VALUE.fullmatch(cells[0]) and (heads or len(places) > 1):
            break
        if _is_wordy(first, gaps) and (
            len(cells) >= span or any(first.cells[max(shape) :][: span - 1])
        ):
            heads.append(first)
    if not heads:  # numpy and many loggers write the names as a comment
        comments = [row for row in rows if row.number < first.number and row.text[0] == "#"]
        fitting = [row for row in comments[-1:] if len(_filled(row)) == len(_filled(sample))]
        heads = [row for row in fitting if _is_wordy(row, gaps) and not ERROR.match(row.text)]
    if len(heads) < 2 or not wanted:
        return heads[-1] if heads else NO_ROW

    upper, lower = heads[-2:]
    # Where rows open with labels, those in between may be data rather than settings.
    is_apart = 0 in shape or all(row.number != lower.number - 1 for row in body)
    if (
        len(_filled(upper)) < len(_filled(lower))
        or (is_apart and lower.number - upper.number > first.number - lower.number)
        or (PROSE.search(upper.text) and not PROSE.search(first.text) and not _is_units(lower))
        or (len(upper.cells) > len(lower.cells) and len(lower.cells) == len(sample.cells))
    ):
        return lower
    if _is_units(lower):
        return upper
    raise InputError(
        f"Row {upper.number}, {show(upper.text)}, and row {lower.number}, {show(lower.text)}, "
        f"could each hold the column names. Pass header={upper.number} or header={lower.number}; "
        f"for names and then units, pass header={upper.number}, units={lower.number}."
    )


def _width(data: list[Row], names: Row, ragged: bool) -> int:
    """The number of columns. A row that does not fit may have its values in the wrong ones."""
    width = len(names.cells) or mode(len(row.cells) for row in data)
    needed = 1 + max((p for row in data[:200] for p in value_places(row.cells[:width])), default=0)
    if max(len(row.cells) for row in data) < len(_filled(names)):
        needed = width
    for row in data:
        if any(row.cells[width:]) or (len(row.cells) < needed and not ragged):
            fix = "If it ends in gaps, pass ragged=True." if len(row.cells) < width else ""
            against = f"the names in row {names.number} make" if names.cells else "most rows have"
            raise InputError(
                f"Row {row.number}, {show(row.text)}, has {len(row.cells)} cell(s), but {against} "
                f"{width}. Fix the row, or pass separator= or header= (a row number, or False) "
                f"if the table was misread. {fix}".strip()
            )
    return width


def _unique(titles: list[str]) -> list[str]:
    if titles == ["", ""]:
        return ["x", "y"]
    titles = [" ".join(title.split()) for title in titles]
    names: dict[str, None] = {}
    for place, title in enumerate(titles, 1):
        name = stem = title or f"column{place}"
        copy = 1
        while name in names or (name != title and name in titles):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)
