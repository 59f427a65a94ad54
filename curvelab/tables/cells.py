"""What the text of one cell looks like: a number, a date, a time, a unit or a slip."""

import re
from typing import NamedTuple


class Row(NamedTuple):
    number: int  # as the user's editor or spreadsheet shows it
    cells: list[str]
    text: str


class Stored(str):
    """A number that a workbook holds as a number, so that its decimal mark is not in doubt."""


def _number(point: str, comma: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{comma}]\d{{3}})+|(?:[ \xa0\u2009\u202f'’]\d{{3}})+)"
    return rf"[-+−–]?(?:(?:\d+|{grouped})(?:[{point}]\d*)?(?<!,)|[{point}]\d+)(?:[eE][-+−–]?\d+)?"


_UNIT = (
    r"(?:[pnuµμmcdhkMG]?(?:[mgsAKNJWVCFTHSLlMΩ]|Hz|Pa|eV|mol|bar|[Oo]hms?|rad|Bq|cal|pc|Wh)"
    r"|(?i:(?:milli|centi|kilo)?(?:sec|second|min|minute|hr|hour|day|year|met(?:er|re)|gram|volt"
    r"|amp|ampere|newton|kelvin|joule|watt|deg|degree|count|unit)s?|celsius|deg ?[CF])"
    r"|[°º] ?[CF]?|[%‰℃Åh]|yr|in|ft|lb|psi|atm|mmHg|dB|ppm|rpm|cps|lux|a\.u\.)"
    r"(?:\^?-?\d|[⁻¹²³]+)?"
)
_UNITS = rf"(?:1/)?{_UNIT}(?:[/*·. ]{_UNIT}){{0,4}}"
_SUFFIX = rf"(?:\s|(?=[%‰°])){_UNITS}"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|[12]\d{3}-(?:0\d|1[012])"
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[/.]\d\d?[/.]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH} (?:\d\d?,? )?\d{{4}}"
)
_TIME = r"(\d+):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?(?:\s?([AaPp])[Mm])?"
_ERROR = r"#[^\s,;]+[!?]|#N/?[AVD]|###+|Err:\d+"

NUMBER = {".": re.compile(_number(".．", ",")), ",": re.compile(_number(",", "."))}
SUFFIX = re.compile(rf"(?<=\d){_SUFFIX}$")
TIME = re.compile(_TIME)
DATE = re.compile(rf"({_DAY})(?:(?:T|,?\s+){_TIME})?\s?(Z|UTC|[-+]\d\d:?\d\d)?")
UNIT = re.compile(rf"{_UNITS}|\(.*\)|\[.*\]|[-–]|(?i:[ymdhs]{{2,4}}(?:[-/.: ][ymdhs]{{2,4}})+)")
ERROR = re.compile(_ERROR)
VALUE = re.compile(
    rf"(?:{NUMBER['.'].pattern}|{NUMBER[','].pattern})(?:{_SUFFIX})?|{DATE.pattern}|{_TIME}"
)
# Not a value, but plainly written in the place of one.
SLIP = re.compile(
    rf"{_ERROR}|[-+]?(?i:inf|infinity|∞)|(?i:about|approx\.?|ca\.?|[<>~≈≤≥$€£]) ?-?\d.*"
    r"|[-−(]?\d+(?:[.,]| ?± ?)\d.*"
)


def value_places(cells: list[str]) -> frozenset[int]:
    return frozenset(place for place, cell in enumerate(cells) if VALUE.fullmatch(cell))


def show(text: str) -> str:
    """Quote a user's text for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
