"""Text in which each reading comes with its name, as in `Temp: 21.5 C, Light: 340`."""

import re
from collections import Counter

from curvelab.tables.cells import ANY_NUMBER, MOMENT, UNIT, Row, filled_rows, likely_data

_NAME = r"[^\W\d](?:(?!\s\d+:\d\d)[^:=,;\t|]){0,40}?"
_VALUE = rf"(?:{MOMENT}|{ANY_NUMBER}(?: ?{UNIT}(?!\s*[:=]))?)(?![^\s,;|])"
OPENING = re.compile(rf"(?:{_VALUE}[-\s,;|>]+)?({_NAME})\s*[:=]\s*[-+]?\d")
READING = re.compile(rf"({_NAME})\s*[:=]\s*({_VALUE}|[^\s,;|]+)|(?<![^\s,;|])({_VALUE})")


def has_named_readings(head: list[str]) -> bool:
    """Whether most lines open with a name that recurs. A setting's name comes only once."""
    sample = likely_data(head)
    names = Counter(match[1] for line in sample if (match := OPENING.match(line.strip())))
    return sum(count for count in names.values() if count > 1) > len(sample) / 2


def reading_rows(lines: list[str]) -> list[Row]:
    """A row ends when a name comes again, so its readings may be on one line or on several."""
    found = [READING.findall(line) for line in lines]
    counts = Counter(name for readings in found for name, _, _ in readings if name)
    records: dict[int, dict[str | int, str]] = {}
    record: dict[str | int, str] = {}
    notes = []
    for number, readings in enumerate(found, 1):
        if all(counts[name] < 2 for name, _, _ in readings):
            notes.append((number, [lines[number - 1].strip()], "# " + lines[number - 1].strip()))
            continue
        if not record or any(name in record for name, _, _ in readings):
            record = records[number] = {}
        for place, (name, value, unnamed) in enumerate(readings):
            is_repeat = name in [earlier for earlier, _, _ in readings[:place]]
            record.setdefault(place if is_repeat or not name else name, value or unnamed)
    keys = [*dict.fromkeys(key for row in sorted(records.values(), key=len)[::-1] for key in row)]
    rows = [(0, [key if isinstance(key, str) else "" for key in keys], "")]
    rows += [(n, [row.get(key, "") for key in keys], lines[n - 1]) for n, row in records.items()]
    return [*filled_rows(sorted(rows + notes))]
