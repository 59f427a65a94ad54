"""Split lines of text into cells.

csv.Sniffer takes a decimal comma for the separator and is thrown by titles, so the
separator is chosen here by which one turns the most text into values.
"""

import csv
import re
from collections.abc import Iterator
from statistics import mode

from curvelab.library.errors import InputError
from curvelab.library.tables.cells import (
    MOMENT,
    NUMBER,
    OPENS_WITH_NUMBER,
    UNIT,
    Record,
    is_value,
    likely_data,
    show,
)
from curvelab.library.tables.question import Question

STAMP = re.compile(rf"^\[?({MOMENT})(?:\]| -?>) ")  # a serial monitor puts this before each line
_WORD = r"(?:[^\s;,]|,(?=\S))+"
# Ways to split at spaces: aligned columns; words with their units; words.
SPACED = [
    re.compile(r'"[^"]*"|\S+(?: (?![-+]?\d*[.,]\d)\S+)*'),
    re.compile(rf'"[^"]*"|(?:{MOMENT}|\S*\d {UNIT})(?!\S)|{_WORD}(?: \(.*?\)| \[.*?\]| / \S+)?'),
    re.compile(rf'"[^"]*"|{_WORD}'),
]
# What can be a column's name but hardly a title: "mass" or "Mass (kg)".
LONE_NAME = re.compile(rf"[a-z_]+|[^,]+(?:[(\[/]| in ) ?{UNIT}[)\]]?")


class Splitter:
    """How a text's lines are split, as judged from its first lines."""

    def __init__(self, head: list[str], separator: str | None, decimal: str | None) -> None:
        lines = [STAMP.sub("", line).strip(" \n") for line in head if line.strip()]
        sample = likely_data(lines) or [""]
        above = lines[: lines.index(sample[0])] if sample[0] else []
        titles = [line for line in above if not OPENS_WITH_NUMBER.match(line)]
        self.separator = separator or _separator(sample, titles[-3:], decimal)
        self.stamped = any(map(STAMP.match, head))
        self.ways = sorted(SPACED, key=lambda way: -_evenness(way, sample, titles[-1:]))
        spaced = self.separator == " "
        rows = (self.ways[0].findall(s) if spaced else _split(s, self.separator) for s in sample)
        self.width = mode(map(len, rows))

    def records(self, lines: list[str], first: int) -> Iterator[Record]:
        # A quotation mark in a comment must not open a cell.
        bare = [line.replace('"', "") if line[:2] == "# " else line for line in lines]
        bare = [STAMP.sub("", line) for line in bare] if self.stamped else bare
        rows = enumerate(map(self._spaced, bare))
        for place, cells in rows if self.separator == " " else self._delimited(bare, first):
            if self.stamped and any(cells):
                stamp = STAMP.match(lines[place])
                cells.insert(0, stamp[1] if stamp and any(map(is_value, cells)) else "")
            yield first + place, cells, lines[place].strip()

    def _delimited(self, lines: list[str], first: int) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        done = 0
        try:
            for cells in reader:
                if reader.line_num > done + 1 or (cells and cells[-1].endswith("\n")):
                    # Unless strict, the reader lets an unclosed quote swallow the rows below it.
                    next(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
                cells = [*map(str.strip, cells)]
                yield done, self._otherwise(cells[0]) if len(cells) == 1 < self.width else cells
                done = reader.line_num
        except csv.Error as error:
            problem = "has an unclosed quotation mark or an overlong cell. Fix that row."
            raise InputError(f"Row {first + done} {problem}") from error

    def _otherwise(self, text: str) -> list[str]:
        """A line typed by hand may have a separator of its own."""
        if self.separator != "," and is_value(text):
            return [text]
        marks = "\t;, " if is_value(text.split(" ")[0]) else "\t;" if ", " in text else "\t;,"
        tries = (_split(text, mark) for mark in marks if mark != self.separator)
        return next((cells for cells in tries if len(cells) == self.width), [text])

    def _spaced(self, line: str) -> list[str]:
        """Split in the first way that gives the table's width. Names may follow a lead-in."""
        texts = [line.strip().removeprefix("# ")]
        if not any(map(is_value, line.split())):
            texts.insert(0, re.sub(r"^\s*(\w+:|[#%!]|//)\s", "", line))
        tries = [way.findall(text) for text in texts for way in self.ways]
        cells = next((cells for cells in tries if len(cells) == self.width), tries[-len(SPACED)])
        return [cell.strip('"') for cell in cells]


def _evenness(way: re.Pattern[str], sample: list[str], title: list[str]) -> int:
    """How many lines split into the same number of cells, with no two numbers in one."""
    rows = [way.findall(line) for line in sample]
    joined = (re.search(r"(^| )[-+.,\d]+ [-+.,\d]+( |$)", cell) for row in rows for cell in row)
    width = mode(map(len, rows))
    even = sum(len(way.findall(line)) == width for line in sample + title)
    return 0 if any(joined) or width < 2 else even


def _split(line: str, mark: str) -> list[str]:
    if mark == " ":
        return SPACED[-1].findall(line)
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=mark), [])
    return [cell.strip().strip('"') for cell in cells]


def _separator(sample: list[str], titles: list[str], decimal: str | None) -> str:
    rows = {mark: [_split(line, mark) for line in sample] for mark in "\t;|, "}
    lines, digits = {}, {}
    for mark, split in rows.items():
        values = ["".join(filter(is_value, cells)) for cells in split if len(cells) > 1]
        lines[mark] = sum(map(bool, values))
        digits[mark] = sum(map(str.isdigit, "".join(values)))
    alone = sum(is_value(line.strip('"')) and not re.search(r" \d{3}", line) for line in sample)
    enough = max(*lines.values(), alone, 1) / 2
    marks = [mark for mark in "\t;|," if lines[mark] >= enough]
    best = max(marks, key=digits.__getitem__, default=None)
    if best and len({*map(len, rows[" "])}) == 1 and len(rows[" "][0]) > 1:
        lined_up = best == "\t" and len({*map(len, rows[best])}) > 1
        mixed = digits[" "] > digits[best] and all(is_value(c) for row in rows[" "] for c in row)
        if lined_up or mixed:
            return " "
    if best and (best != "," or _commas_separate(sample, titles, decimal)):
        return best
    return " " if lines[" "] > alone else "\t"  # a tab, which splits nothing, for one column


def _commas_separate(sample: list[str], titles: list[str], decimal: str | None) -> bool:
    """Tell the columns 1,5 from the number 1,5."""
    data = [line for line in sample if any(map(is_value, _split(line, ",")))]
    within = [line for line in data if all(is_value(w) for w in line.split() if "," in w)]
    if len(within) <= len(data) / 2:
        return True
    above = [line for line in titles + sample[: sample.index(data[0])] if line not in data]
    commas = max(line.count(",") for line in data)
    if decimal != "," and any(line.count(",") == commas for line in above):
        return True
    # A log's first and last lines may be cut short.
    if decimal == "," or " " in within[0] or not all("," in line for line in data[1:-1]):
        return False
    is_decimal = not decimal and all(re.fullmatch(NUMBER[","], line) for line in data)
    if within != data or not (above or is_decimal):
        return True
    if above and (decimal or LONE_NAME.fullmatch(above[-1])):
        return False
    raise Question(
        f"{show(within[0])} could be one number, or several with commas between them.",
        {
            "Several columns": {"separator": ","},
            "One column": {"decimal": "," if is_decimal else "."},
        },
    )
