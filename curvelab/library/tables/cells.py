"""What the text of a cell looks like, and a row of such cells."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

GAPS = {"NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NAN", "null", "NULL", "None", "-", "–", "—"}
SAMPLE = 20  # lines to judge a table's shape by: enough to outvote a few strays


def _number(point: str, comma: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{comma}]\d{{3}})+|(?:[ \xa0\u2009\u202f'’]\d{{3}})+)"
    digits = rf"(?:\d+|{grouped})(?:[{point}]\d*)?(?<!,)|[{point}]\d+"
    return rf"(?:[-+−–]|± ?)?(?:{digits})(?:[eE][-+−–]?\d+)?"


NUMBER = {".": _number(".．", ","), ",": _number(",", ".")}
ANY_NUMBER = f"(?:{NUMBER['.']}|{NUMBER[',']})"
_UNIT = (
    r"(?:[pnuµμmcdhkMG]?(?:[mgsAKNJWVCFTHSLlMΩ]|Hz|Pa|eV|mol|bar|[Oo]hms?|rad|Bq|cal|pc|Wh|lx)"
    r"|(?i:(?:milli|centi|kilo)?(?:sec|second|min|minute|hr|hour|day|year|met(?:er|re)|gram|volt"
    r"|amp|ampere|newton|kelvin|joule|watt|deg|degree|count|unit)s?|celsius|deg ?[CF])"
    r"|[°º*] ?[CF]|[°º%‰℃Åh]|yr|in|ft|lb|psi|atm|mmHg|dB[mV]?|ppm|rpm|cps|lux|a\.u\.)"
    r"(?:\^?-?\d|[⁻¹²³]+)?"
)
UNIT = rf"(?:1/)?{_UNIT}(?:[/*·. ]{_UNIT}){{0,4}}"
TIME = (
    r"(?P<hour>\d+):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?:[.,](?P<fraction>\d+))?"
    r"(?:\s?(?P<half>[AaPp])[Mm])?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|[12]\d{3}-(?:0\d|1[012])"
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[/.]\d\d?[/.]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH} (?:\d\d?,? )?\d{{4}})"
    rf"(?:(?:T|,?\s+){TIME})?(?:\s?(?P<zone>Z|UTC|[-+]\d\d:?\d\d))?"
)
MOMENT = re.sub(r"\?P<\w+>", "?:", f"(?:{DATE}|{TIME})")
ERROR = r"#[^\s,;]+[!?]|#N/?[AVD]|###+|Err:\d+"
# Not a value, but plainly written in the place of one.
_SLIP = (
    rf"{ERROR}|[-+]?(?i:inf|infinity|∞)|(?i:about|approx\.?|ca\.?|[<>~≈≤≥$€£]) ?-?\d.*"
    r"|[-−(]?\d+(?:[.,]| ?± ?)\d.*"
)
OPENS_WITH_NUMBER = re.compile(r'[\s,;|"]*[-+−]?\.?\d')
_KIND = re.compile(rf"(?P<n>{ANY_NUMBER}(?:\s?{UNIT})?)|(?P<d>{MOMENT})|(?P<s>{_SLIP})")


def kind(cell: str) -> str:
    """One letter: a number, a date or time, a slip or gap, a word, or a space for nothing."""
    if match := _KIND.fullmatch(cell):
        return str(match.lastgroup)
    return "s" if cell in GAPS else "w" if cell else " "


def is_value(cell: str) -> bool:
    return kind(cell) in "nd"


class Stored(str):
    """A number that a workbook holds as a number, so that its decimal mark is not in doubt."""


class Row(NamedTuple):
    number: int  # as the user's editor or spreadsheet shows it
    cells: list[str]
    text: str
    kinds: str  # a letter for each cell
    apart: bool  # whether an empty row lies above

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def pattern(self) -> str:
        """The kinds, up to the last value."""
        return self.kinds.rstrip("ws ")

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


Record = tuple[int, list[str], str]  # a row's number, cells and text
NO_ROW = Row(0, [], "", "", False)


def filled_rows(records: Iterable[Record]) -> Iterator[Row]:
    apart = False
    for number, cells, text in records:
        if any(cells):
            yield Row(number, cells, text, "".join(map(kind, cells)), apart)
        apart = not any(cells)


def likely_data(lines: list[str]) -> list[str]:
    """The last lines that open with a number, or failing those, the last that hold one."""
    opening, holding = (
        [*islice(filter(pattern.match, reversed(lines)), SAMPLE)][::-1]
        for pattern in (OPENS_WITH_NUMBER, re.compile(r"(?!#\D)\D*\d"))
    )
    return opening if len(opening) > 2 else holding


def show(text: str) -> str:
    """Quote a user's text for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
