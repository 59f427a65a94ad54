"""Split text into rows of cells.

csv.Sniffer takes a decimal comma for the separator and is thrown by titles, so the
separator is chosen here by which one turns the most text into values.
"""

import csv
import io
import re
from itertools import pairwise
from statistics import mode

from curvelab.errors import InputError
from curvelab.tables.cells import NUMBER, VALUE, Row, show, value_places

COMMENT = re.compile(r"#(?!\d)")
WORD = re.compile(r'"[^"]*"|\S+')
PHRASE = re.compile(r'"[^"]*"|\S+(?: \S+)*')
WORD_WITH_UNIT = re.compile(r"\S+(?: \([^()]*\)| \[[^\[\]]*\]| / \S+)?")


def text_rows(text: str, separator: str | None, decimal: str | None) -> tuple[list[Row], str]:
    """Return the rows, and the separator that was used."""
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f'separator must be one character, such as ";", not {separator!r}.')
    lines = io.StringIO(text, newline=None).readlines()
    if declared := re.match(r'"?sep=(.)"?[,;\t]*$', lines[0] if lines else "", re.IGNORECASE):
        separator, lines[0] = separator or declared[1], "\n"
    sample = [line.rstrip("\n")[:5000] for line in lines[:200] + lines[200:][-200:]]
    sample = [line for line in sample if line.strip()]
    separator = separator or _separator(sample, decimal)
    rows = _spaced(lines, sample) if separator == " " else _delimited(lines, separator)
    return rows, separator


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return _find(WORD, line)
    return [*map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))]


def _find(pattern: re.Pattern[str], line: str) -> list[str]:
    return [cell.strip('"') for cell in pattern.findall(line)]


def _separator(sample: list[str], decimal: str | None) -> str:
    plain = [line for line in sample if not COMMENT.match(line)]
    lines, digits = {}, {}
    for mark in "\t;|, ":
        split = [_split(line.strip(" "), mark) for line in plain]
        values = [[*filter(VALUE.fullmatch, cells)] for cells in split if len(cells) > 1]
        lines[mark] = sum(map(bool, values))
        digits[mark] = sum(char.isdigit() for row in values for char in "".join(row))
    whole = [line.strip('" ') for line in plain if not re.match(r" *[-+]?\d+ \d{3}", line)]
    alone = sum(bool(VALUE.fullmatch(line)) for line in whole)
    enough = max(*lines.values(), alone, 1) / 2
    marks = [mark for mark in "\t;|," if lines[mark] >= enough]
    best = max(marks, key=digits.__getitem__, default=None)
    if best == "\t":
        tabbed = [_split(line, best) for line in plain if best in line]
        if len({*map(len, tabbed)}) > 1 and len({sum(map(bool, row)) for row in tabbed}) == 1:
            return " "  # runs of tabs line the columns up, and mark no gaps
    if best and (best != "," or _commas_separate(sample, decimal)):
        return best
    # A tab stands for "one column", where nothing splits the lines.
    return " " if lines[" "] > alone else "\t"


def _commas_separate(sample: list[str], decimal: str | None) -> bool:
    """Tell the columns 1,5 from the number 1,5."""
    data = [line for line in sample if not COMMENT.match(line) and value_places(_split(line, ","))]
    within = [all(VALUE.fullmatch(word) for word in line.split() if "," in word) for line in data]
    if sum(within) <= len(data) / 2:
        return True
    if decimal == ",":
        return False
    for names, line in pairwise(sample):
        if names not in data and line in data and names.count(",") == line.count(",") > 0:
            return True
    first = data[within.index(True)]
    above = sample[: sample.index(first)]
    if " " in first.strip() or not all("," in line for line in data):
        return False
    if decimal or not all(NUMBER[","].fullmatch(line.strip()) for line in data):
        return not (above and all(within))
    if above:
        return False
    raise InputError(
        f"{show(first)} could be two columns, or one number with a decimal comma. For two "
        'columns, add a header such as x,y or pass separator=",". For one, pass decimal=",".'
    )


def _delimited(lines: list[str], separator: str) -> list[Row]:
    # A quotation mark in a comment must not open a cell.
    safe = (
        line.replace('"', "") if '"' in line and line.startswith("# ") else line for line in lines
    )
    reader = csv.reader(safe, delimiter=separator, skipinitialspace=True)
    rows, done = [], 0
    try:
        for cells in reader:
            if reader.line_num > done + 1 or (cells and cells[-1].endswith("\n")):
                # Unless strict, the reader lets an unclosed quote swallow the rows below it.
                cell = lines[done : reader.line_num]
                next(csv.reader(cell, reader.dialect, strict=True))
            rows.append(Row(done + 1, [*map(str.strip, cells)], lines[done].strip()))
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Row {done + 1} has an unclosed quotation mark or an overlong cell. Fix that row."
        ) from error
    return rows


def _spaced(lines: list[str], sample: list[str]) -> list[Row]:
    """Split at spaces. In aligned columns, a single space may lie inside a name or a label."""
    data = [line for line in sample if not COMMENT.match(line) and value_places(line.split())][
        -9:
    ] or [""]
    phrases = [_find(PHRASE, line) for line in data]
    aligned = all(len(cells) > 1 for cells in phrases) and not any(
        sum(bool(NUMBER["."].fullmatch(word.replace(",", "."))) for word in cell.split()) > 1
        for cells in phrases
        for cell in cells
    )
    patterns = [PHRASE, WORD, WORD_WITH_UNIT] if aligned else [WORD, PHRASE, WORD_WITH_UNIT]
    width = mode(len(_find(patterns[0], line)) for line in data)
    rows = []
    for number, line in enumerate(lines, 1):
        text = line.strip()
        ways = (_find(pattern, text.removeprefix("# ")) for pattern in patterns)
        cells = next((way for way in ways if len(way) == width), None)
        rows.append(Row(number, cells or _find(patterns[0], text), text))
    return rows
