"""Where a typical row of data has its values, and what any other row is by comparison."""

import re
from collections import Counter

from curvelab.library.errors import InputError

from .cells import SPREADSHEET_ERROR, Row, sample_data_lines
from .options import Options

NO_DATA = "Found no rows of numbers. Check that the file holds the table, with its data."
VALUE_KIND = re.compile("[nd]")  # a number, a date or a time, in a row's `kinds`
# Markdown's code fence, or a horizontal rule such as ----- or |---|--:|
RULE = re.compile(r"```\w*|[|:+\s]*[-=_*]{3}[-=_*|:+\s]*")
# A colon that ends a word, or a comma and a space.
PUNCTUATION = re.compile(r":(\s|[,;]|$)|, ")


class RowShape:
    """The shape of the rows of data.

    typical: a row whose pattern of cells accounts for the most values.
    indices: where that row has its values.
    width: how many cells it has.
    """

    def __init__(self, rows: list[Row], options: Options) -> None:
        rows = [row for row in rows if VALUE_KIND.search(row.kinds)]
        if not rows:
            raise InputError(NO_DATA)
        lines = set(sample_data_lines([row.text for row in rows]))
        sample = [row for row in rows if row.text in lines] or rows

        # Each value votes for the pattern of its row.
        votes = Counter(row.pattern for row in sample for _ in VALUE_KIND.findall(row.kinds))
        [(pattern, _)] = votes.most_common(1)
        self.typical = next(row for row in reversed(sample) if row.pattern == pattern)
        self.indices = [match.start() for match in VALUE_KIND.finditer(pattern)]
        self.width = self.typical.width
        self.gaps = options.gaps("")
        self.is_space_separated = options.separator == " "

    def classify(self, row: Row) -> str:
        """What a row has where the data have their values.

        "data": 1,2.5    "setting": Gain,10    "words": t,v    "gaps": n/a,n/a
        """
        kinds = "".join(row.kind(i) for i in self.indices if row.cell(i) not in self.gaps)
        if VALUE_KIND.search(kinds):
            return "setting" if kinds[0] == "w" else "data"
        return "words" if "w" in kinds else "gaps"

    def is_prose(self, row: Row) -> bool:
        """Whether a row has punctuation that the data lack."""
        return _has_punctuation(row) and not _has_punctuation(self.typical)

    def could_be_header(self, row: Row) -> bool:
        """Whether a row has words enough to be the names or the units."""
        is_caption = row.cells[0].endswith(":") and self.is_prose(row)
        if is_caption or self.classify(row) != "words":
            return False
        if self.is_space_separated or self.is_prose(row):
            return row.width == self.width
        return len(row.filled) >= min(2, self.width) or bool(row.cell(self.indices[-1]))

    def has_distinct_names(self, row: Row) -> bool:
        """Whether a row has a different word for each column of values."""
        names = set(map(row.cell, self.indices)) - {""}
        return len(names) == len(self.indices)


def _has_punctuation(row: Row) -> bool:
    unquoted = re.sub('".*?"', "", row.text)
    return bool(PUNCTUATION.search(unquoted))


def is_comment(row: Row) -> bool:
    """Whether a row is a # comment or a horizontal rule."""
    if not row.text.startswith("#"):
        return bool(RULE.fullmatch(row.text))
    # The names "# of turns" and "#" are no comments, and nor is an error such as #DIV/0! or ###.
    is_name = re.match(r"# of |#[,;\t]+\w", row.text)
    if is_name or re.fullmatch(SPREADSHEET_ERROR, row.cells[0]):
        return bool(re.fullmatch("#{13,}", row.text))  # too long for a cell's ###, so a rule
    # With values in the row, #1 is a label.
    return row.text.startswith("# ") or not VALUE_KIND.search(row.kinds)


def rough_number(cell: str) -> float:
    """A number as read before its decimal mark is known, or NaN."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return float("nan")
