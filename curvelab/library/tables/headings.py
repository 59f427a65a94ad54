"""Tell the names and the units from the other rows above the data."""

import re
from itertools import takewhile

from curvelab.library.tables.cells import NO_ROW, UNIT, Row, show
from curvelab.library.tables.options import Options
from curvelab.library.tables.question import Choices, Question
from curvelab.library.tables.shapes import Shape, is_comment, magnitude

UNIT_CELL = re.compile(rf"{UNIT}|\(.*\)|\[.*\]|[-–]|(?i:[ymdhs]{{2,4}}(?:[-/.: ][ymdhs]{{2,4}})+)")
NAME_WITH_UNIT = re.compile(r"\w ?[(\[].*[)\]]")


def find_headings(
    above: list[Row], data: list[Row], shape: Shape, options: Options
) -> tuple[Row, Row, list[Row]]:
    """The row of names, the row of units, and the rows below them."""
    body = [row for row in above if not is_comment(row)]
    # Rows that open with a word are settings, unless they stand alone or under names.
    run = [*takewhile(lambda row: shape.role(row) == "setting", reversed(body))]
    if run and not data[0].apart and not shape.is_prose(run[0]):
        rest = body[: -len(run)]
        has_names = rest and shape.role(rest[-1]) == "words" and not _is_in_settings(rest)
        if has_names or not _is_in_settings(body):
            moved = len(run) if has_names else 1
            body, data = body[:-moved], body[-moved:] + data
    names, units = _choose(body, data[0], shape, options)
    if names is NO_ROW:
        names, units = _in_comments(above, shape)
    if names is NO_ROW:
        while len(data) > 1 and _is_title(data[0], shape):
            data = data[1:]
        if options.header is None and _opens_with_names(data, shape, options):
            names, *data = data
    return names, units, data


def is_units(row: Row) -> bool:
    return all(map(UNIT_CELL.fullmatch, row.filled))


def without_hash(row: Row) -> Row:
    first = [re.sub(r"^# (?!of )|^#(?=[^\W\d])", "", cell) for cell in row.cells[:1]]
    return row._replace(cells=first + row.cells[1:])


def _is_title(row: Row, shape: Shape) -> bool:
    return len(row.cells) == 1 < shape.width or row.kinds.strip() == "w"


def _is_in_settings(rows: list[Row]) -> bool:
    """Whether the last row lies right below a name and its values, and is no wider."""
    widths = [len(row.filled) for row in rows[-2:]]
    return len(rows) > 1 and not rows[-1].apart and widths[0] >= max(2, widths[1])


def _in_comments(above: list[Row], shape: Shape) -> tuple[Row, Row]:
    """numpy and many loggers write the names as a comment."""

    def fits(row: Row) -> bool:
        is_as_wide = len(row.filled) == len(shape.typical.filled)
        return row.text[:1] == "#" and is_as_wide and shape.role(row) == "words"

    lower, upper, *_ = [*takewhile(fits, reversed(above)), NO_ROW, NO_ROW]
    return (upper, lower) if upper.cells and is_units(without_hash(lower)) else (lower, NO_ROW)


def _choose(body: list[Row], first: Row, shape: Shape, options: Options) -> tuple[Row, Row]:
    """The names are the lowest words that span the data, or the row above their units."""
    block = takewhile(lambda row: shape.role(row) in ("words", "gaps"), reversed(body))
    if not (heads := [*filter(shape.is_spanned_by, block)]):
        is_lone = len(body) == 1 < len(body[0].filled) and shape.role(body[0]) == "words"
        if is_lone and shape.is_spaced and options.header is None and not shape.is_prose(body[0]):
            place = f"Row {body[0].number}, {show(body[0].text)},"
            raise Question(
                f"{place} does not have one name for each column.",
                {"Read without names": {"header": False}},
            )
        return NO_ROW, NO_ROW
    lower = heads[0]
    # One known unit will do, if the lowest row cannot be the names.
    is_unfit = not shape.is_named_by(lower) or "n" in lower.kinds
    likely = [row for row in heads[1::-1] if is_unfit and any(map(UNIT_CELL.fullmatch, row.filled))]
    for units in [*filter(is_units, heads[:2]), *likely]:
        earlier = body[: body.index(units)]
        if earlier and len(earlier[-1].filled) >= max(len(units.filled), len(shape.places)):
            upper = earlier[-1]
            if shape.is_spanned_by(upper):
                return upper, units
            if not (_is_in_settings(earlier) or shape.is_prose(upper)):
                if units.apart and options.header is None:  # numbered names, or a lone setting
                    _ask_which(upper, units, True)
                return upper, units
    earlier = body[: body.index(lower)]
    upper = next(filter(shape.is_spanned_by, reversed(earlier)), NO_ROW)
    is_title = len(upper.filled) == 1 and lower.apart and not first.apart
    if options.header is None and not is_title and _is_rival(upper, lower, earlier, shape):
        _ask_which(upper, lower, upper is earlier[-1])
    return lower, NO_ROW


def _is_rival(upper: Row, lower: Row, earlier: list[Row], shape: Shape) -> bool:
    """Whether higher words would do as well, making the lower ones units or data gone wrong."""
    if upper is NO_ROW or (earlier[-1] is not upper and shape.role(earlier[-1]) != "data"):
        return False
    is_setting = shape.places[0] == 0 and _is_in_settings(earlier) and shape.is_named_by(lower)
    is_wider = len(upper.cells) > len(lower.cells) == shape.width
    if is_setting or is_wider or shape.is_prose(upper) or NAME_WITH_UNIT.search(lower.text):
        return False
    return shape.is_named_by(upper) and len(upper.filled) >= len(lower.filled)


def _ask_which(upper: Row, lower: Row, is_next: bool) -> None:
    choices = {f"Names in row {row.number}": {"header": row.number} for row in (upper, lower)}
    if is_next:
        choices["Names, then units"] = {"header": upper.number, "units": lower.number}
    rows = f"Row {upper.number}, {show(upper.text)}, and row {lower.number}, {show(lower.text)},"
    raise Question(f"{rows} could each hold the column names.", choices)


def _opens_with_names(data: list[Row], shape: Shape, options: Options) -> bool:
    """Whether numbers name the columns: they are in order, and unlike the numbers below."""
    first, *others = data
    numbers = {p: magnitude(first.cell(p)) for p in shape.places if first.kinds[p : p + 1] == "n"}
    coarser, far = set(), set()
    for place, number in numbers.items():
        cells = [row.cell(place) for row in others if row.kinds[place : place + 1] == "n"]
        if cells and number:
            low, high = min(map(magnitude, cells)), max(map(magnitude, cells))
            if first.cell(place).isdigit() and all(re.search("[.,]", cell) for cell in cells):
                coarser.add(place)
            if 0 < high - low < max(low - number, number - high):
                far.add(place)
    rising = sorted(set(numbers.values()))
    in_order = [*numbers.values()] in (rising, rising[::-1])
    is_setting = shape.role(first) == "setting"
    if is_setting and in_order and len(coarser) == len(numbers) > 1:
        return True
    if is_setting or (in_order and len(coarser | far) >= max(2, len(numbers) - 1)):
        choices: Choices = {"Names": {"header": first.number}, "Data": {"header": False}}
        if is_setting:
            choices["Neither"] = {"skip": [*options.skip, first.number]}
        raise Question(f"Row {first.number}, {show(first.text)}, could be names or data.", choices)
    return False
