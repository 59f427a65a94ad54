"""Where a table's rows hold their values, and what any other row is by comparison."""

import math
import re
from collections import Counter

from curvelab.library.errors import InputError
from curvelab.library.tables.cells import ERROR, Row, likely_data

NO_DATA = "Found no rows of numbers. Check that the file holds the table, with its data."
VALUE = re.compile("[nd]")  # among a row's kinds
RULE = re.compile(r"```\w*|[|:+\s]*[-=_*]{3}[-=_*|:+\s]*")
PROSE = re.compile(r":(\s|[,;]|$)|, ")


class Shape:
    """The pattern of cells that accounts for the most values in the likely rows."""

    def __init__(self, rows: list[Row], gaps: set[str], separator: str) -> None:
        if not (rows := [row for row in rows if VALUE.search(row.kinds)]):
            raise InputError(NO_DATA)
        likely = set(likely_data([row.text for row in rows]))
        sample = [row for row in rows if row.text in likely] or rows
        counts = Counter(row.pattern for row in sample)
        pattern = max(counts, key=lambda pattern: counts[pattern] * len(VALUE.findall(pattern)))
        self.typical = next(row for row in reversed(sample) if row.pattern == pattern)
        self.places = [match.start() for match in VALUE.finditer(pattern)]
        self.width, self.gaps, self.is_spaced = len(self.typical.cells), gaps, separator == " "

    def role(self, row: Row) -> str:
        """What a row holds in the places of values: data, a setting, words or gaps."""
        kinds = "".join(row.kinds[p : p + 1] for p in self.places if row.cell(p) not in self.gaps)
        if VALUE.search(kinds):
            return "setting" if kinds[0] == "w" else "data"
        return "words" if "w" in kinds else "gaps"

    def is_prose(self, row: Row) -> bool:
        """Whether a row has punctuation, outside quotes, that the data lack."""
        own, typical = (PROSE.search(re.sub('".*?"', "", r.text)) for r in (row, self.typical))
        return bool(own and not typical)

    def is_spanned_by(self, row: Row) -> bool:
        """Whether a row has words enough to be the names or the units."""
        if self.role(row) != "words" or (row.cells[0].endswith(":") and self.is_prose(row)):
            return False
        if self.is_spaced or self.is_prose(row):
            return len(row.cells) == self.width
        return len(row.filled) >= min(2, self.width) or bool(row.cell(self.places[-1]))

    def is_named_by(self, row: Row) -> bool:
        """Whether a row has a different word for each column of values."""
        return len({*map(row.cell, self.places)} - {""}) == len(self.places)


def is_comment(row: Row) -> bool:
    """A leading # also opens #DIV/0!, the label #1, and the names "#" and "# of turns"."""
    if not row.text.startswith("#"):
        return bool(RULE.fullmatch(row.text))
    if re.match(r"# of |#[,;\t]+\w", row.text) or re.fullmatch(ERROR, row.cells[0]):
        return not row.text.strip("#") and len(row.text) > 12
    return row.text.startswith("# ") or not VALUE.search(row.kinds)


def magnitude(cell: str) -> float:
    """A rough reading of a number, before its decimal mark is known; otherwise NaN."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
