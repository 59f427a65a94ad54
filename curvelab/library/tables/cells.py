"""What the text of a cell looks like, and a row of such cells."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from curvelab.library.inputs.tokens import PLUS_MINUS

# What people and programs write for a missing value.
GAPS = {"NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NAN", "null", "NULL", "None", "-", "–", "—"}
SAMPLE_LINES = 20  # to judge a table's shape by: enough to outvote a few odd ones


def _number_pattern(decimal: str, thousands: str) -> str:
    """A regular expression for a number that is written with these marks."""
    # Thousands, grouped by their mark or else by spaces or apostrophes: 1,234 or 1 234 or 1'234.
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d{{3}})+|(?:[ \xa0\u2009\u202f'’]\d{{3}})+)"
    # 12 or 12.5 or 12. or .5, but never with a comma at the end.
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?(?<!,)|[{decimal}]\d+"
    # A sign may come before, and an exponent after.
    return rf"(?:[-+−–]|± ?)?(?:{digits})(?:[eE][-+−–]?\d+)?"


NUMBER = {".": _number_pattern(".．", ","), ",": _number_pattern(",", ".")}  # by decimal mark
ANY_NUMBER = f"(?:{NUMBER['.']}|{NUMBER[',']})"

# One unit: a symbol with its prefix (mV), a word (seconds), or another sign or abbreviation (°C).
# A power may follow.
_SIMPLE_UNIT = (
    r"(?:[pnuµμmcdhkMG]?(?:[mgsAKNJWVCFTHSLlMΩ]|Hz|Pa|eV|mol|bar|[Oo]hms?|rad|Bq|cal|pc|Wh|lx)"
    r"|(?i:(?:milli|centi|kilo)?(?:sec|second|min|minute|hr|hour|day|year|met(?:er|re)|gram|volt"
    r"|amp|ampere|newton|kelvin|joule|watt|deg|degree|count|unit)s?|celsius|deg ?[CF])"
    r"|[°º*] ?[CF]|[°º%‰℃Åh]|yr|in|ft|lb|psi|atm|mmHg|dB[mV]?|ppm|rpm|cps|lux|a\.u\.)"
    r"(?:\^?-?\d|[⁻¹²³]+)?"
)
# A product or quotient of up to five of them: 1/s or kg·m/s².
UNIT = rf"(?:1/)?{_SIMPLE_UNIT}(?:[/*·. ]{_SIMPLE_UNIT}){{0,4}}"

# A value with its error, line by line: the value; ± and the error, or else the error in brackets;
# and an exponent and a unit for both. So 0.42 ± 0.02, 5 V +- 1 V, (1.2 ± 0.1)e-3 or 0.90(2) s.
WITH_ERROR = (
    rf"\(?(?P<value>{ANY_NUMBER})"
    rf"(?:\s?(?P<value_unit>{UNIT})?\s*{PLUS_MINUS}\s*(?P<error>(?=[\d.,]){ANY_NUMBER})\)?"
    r"|\((?P<digits>\d+(?:[.,]\d+)?)\))"
    r"(?:(?<=\))(?:[eE]|\s?[×x*·]\s?10(?:\^|(?=[⁻⁰¹²³⁴-⁹])))(?P<power>[-+−⁻]?[\d⁰¹²³⁴-⁹]{1,3}))?"
    rf"\s?(?P<unit>{UNIT})?"
)

# 10:30 or 10:30:15.25 or 1:05 PM.
TIME = (
    r"(?P<hour>\d+):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?:[.,](?P<fraction>\d+))?"
    r"(?:\s?(?P<am_pm>[AaPp])[Mm])?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"  # Jan. or January
# Line by line: 2024-01-31 or 2024-01; 31.01.2024 or 1/31/24; 31 Jan 2024 or January 31, 2024;
# and then perhaps a time and a time zone.
DATE = (
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|[12]\d{3}-(?:0\d|1[012])"
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[/.]\d\d?[/.]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH} (?:\d\d?,? )?\d{{4}})"
    rf"(?:(?:T|,?\s+){TIME})?(?:\s?(?P<zone>Z|UTC|[-+]\d\d:?\d\d))?"
)
# With the groups' names taken out, so that they can be part of other patterns.
_GROUP_NAME = re.compile(r"\?P<\w+>")
DATE_OR_TIME = _GROUP_NAME.sub("?:", f"(?:{DATE}|{TIME})")
QUANTITY = _GROUP_NAME.sub("?:", rf"(?:{ANY_NUMBER}(?:\s?{UNIT})?|{WITH_ERROR})")

SPREADSHEET_ERROR = r"#[^\s,;]+[!?]|#N/?[AVD]|###+|Err:\d+"  # such as #DIV/0! or #N/A
# Not a value, but plainly written instead of one: an error, inf, about 5, <0.1, 1.5? or 3 ± 1?
_MALFORMED = (
    rf"{SPREADSHEET_ERROR}|[-+]?(?i:inf|infinity|∞)|(?i:about|approx\.?|ca\.?|[<>~≈≤≥$€£]) ?-?\d.*"
    r"|[-−(]?\d+(?:[.,]| ?± ?)\d.*"
)
# Each group is named by the letter that `cell_kind` returns for it.
_KIND = re.compile(rf"(?P<n>{QUANTITY})|(?P<d>{DATE_OR_TIME})|(?P<m>{_MALFORMED})")

VALUE_KIND = re.compile("[nd]")  # a number, a date or a time, in a row's `kinds`

STARTS_WITH_NUMBER = re.compile(r'[\s,;|"]*[-+−]?\.?\d')  # after any empty cells
_HAS_DIGIT = re.compile(r"(?!#\D)\D*\d")  # and is not a comment


def cell_kind(cell: str) -> str:
    """One letter for what a cell holds.

    "n": a number, perhaps with an error and a unit. "d": a date or a time. These two are values.
    "m": a missing or malformed value. "w": words. " ": nothing.
    """
    if match := _KIND.fullmatch(cell):
        return str(match.lastgroup)
    if cell in GAPS:
        return "m"
    return "w" if cell else " "


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, a date or a time."""
    return cell_kind(cell) in "nd"


class WorkbookNumber(str):
    """The text of a number that a workbook stores as a number. Its decimal mark is a point."""


class Row(NamedTuple):
    """A row of the file that is not empty."""

    number: int  # as the user's editor or spreadsheet shows it
    cells: list[str]
    text: str
    kinds: str  # the `cell_kind` of each cell: "wnn" for iron,7.9,1538
    follows_blank: bool  # whether the row above is empty
    is_struck_out: bool = False  # whether it is a row of data behind a #

    @property
    def width(self) -> int:
        return len(self.cells)

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def value_count(self) -> int:
        """How many cells hold a number, a date or a time."""
        return len(VALUE_KIND.findall(self.kinds))

    @property
    def pattern(self) -> str:
        """The kinds, up to the last value."""
        return self.kinds.rstrip("wm ")

    def cell(self, index: int) -> str:
        """A cell, or "" beyond the end of the row."""
        return self.cells[index] if index < len(self.cells) else ""

    def kind(self, index: int) -> str:
        """A cell's kind, or a space beyond the end of the row."""
        return self.kinds[index : index + 1] or " "


NO_ROW = Row(0, [], "", "", False)  # stands for the names or the units of a table that has none
Record = tuple[int, list[str], str]  # a row's number, cells and text


def make_row(number: int, cells: list[str], text: str = "", follows_blank: bool = False) -> Row:
    """A Row, with the kinds of its cells worked out."""
    return Row(number, cells, text, "".join(map(cell_kind, cells)), follows_blank)


def filled_rows(records: Iterable[Record]) -> Iterator[Row]:
    """Make a Row of each record that is not empty."""
    follows_blank = False
    for number, cells, text in records:
        if any(cells):
            yield make_row(number, cells, text, follows_blank)
        follows_blank = not any(cells)


def sample_data_lines(lines: list[str]) -> list[str]:
    """The last lines that start with a number or, if those are few, the last that hold one."""
    sample = list(filter(STARTS_WITH_NUMBER.match, lines))
    if len(sample) <= 2:
        sample = list(filter(_HAS_DIGIT.match, lines))
    return sample[-SAMPLE_LINES:]


def quote(text: str) -> str:
    """Quote a user's text for a message, and shorten it if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
