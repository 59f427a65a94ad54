"""Text in which each reading comes with its name, as in `Temp: 21.5 C, Light: 340`."""

import re
from collections import Counter

from curvelab.tables.cells import ANY_NUMBER, MOMENT, UNIT, Row, filled_rows, likely_data

_NAME = r"[^\W\d](?:(?!\s\d+:\d\d)[^:=,;\t|]){0,40}?"
_VALUE = rf"(?:{MOMENT}|{ANY_NUMBER}(?: ?{UNIT}(?!\s*[:=]))?)(?![^\s,;|\]])"
OPENING = re.compile(rf"(?:\[?{_VALUE}[-\s,;|>\]]+)?({_NAME})\s*[:=]\s*[-+]?\d")
READING = re.compile(rf"({_NAME})\s*[:=]\s*({_VALUE}|[^\s,;|]+)|(?<![^\s,;|\[])({_VALUE})")


def has_named_readings(head: list[str]) -> bool:
    """Whether most lines open with a name that recurs. A setting's name comes only once."""
    sample = likely_data(head)
    names = Counter(match[1] for line in sample if (match := OPENING.match(line.strip())))
    has_bare_rows = any(re.fullmatch(r"[\W\d]+", line) for line in sample[1:])
    return sum(n for n in names.values() if n > 1) > len(sample) / 2 and not has_bare_rows


def reading_rows(lines: list[str]) -> list[Row]:
    """A row ends when its line's first name comes again, so it may span several lines."""
    found = [READING.findall(line) for line in lines]
    leads = [next((name for name, _, _ in readings if name), "") for readings in found]
    counts = Counter(filter(None, leads))
    records: dict[int, dict[tuple[str, int], str]] = {}
    record: dict[tuple[str, int], str] = {}  # by name, and by how often the name came before
    notes = []
    for number, (line, lead, readings) in enumerate(zip(lines, leads, found), 1):
        if counts[lead] < 2:
            notes.append((number, [line.strip()], "# " + line.strip()))
            continue
        if not record or (lead, 0) in record:
            record = records[number] = {}
        for name, value, unnamed in readings:
            record[name, [earlier for earlier, _ in record].count(name)] = value or unnamed
    keys = dict.fromkeys(key for row in records.values() for key in row)
    rows = [(0, [name for name, _ in keys], "")]
    rows += [(n, [row.get(key, "") for key in keys], lines[n - 1]) for n, row in records.items()]
    return [*filled_rows(sorted(rows + notes))]
