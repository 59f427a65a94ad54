"""Text in which each reading comes with its name, as in `Temp: 21.5 C, Light: 340`."""

import re
from collections import Counter

from curvelab.library.tables.cells import ANY_NUMBER, MOMENT, UNIT, Record, likely_data

Key = tuple[str, int]  # a name, and how often it came before in its row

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


class Readings:
    """Splits lines as a Splitter does, with a column for each name."""

    separator = "\t"

    def __init__(self, head: list[str]) -> None:
        self.keys: dict[Key, None] = {}
        self.leads: set[str] = set()  # the names that open more than one line
        self.records(head, 1)

    def names(self) -> Record:
        return 0, [name for name, _ in self.keys], ""

    def records(self, lines: list[str], first: int) -> list[Record]:
        """A row ends when its line's first name comes again, so it may span several lines."""
        found = [READING.findall(line) for line in lines]
        leads = [next((name for name, _, _ in readings if name), "") for readings in found]
        self.leads |= {lead for lead, count in Counter(leads).items() if lead and count > 1}
        rows: dict[int, dict[Key, str]] = {}
        row, notes = dict[Key, str](), []
        for number, (line, lead, readings) in enumerate(zip(lines, leads, found), first):
            if lead not in self.leads:
                notes.append((number, [line.strip()], "# " + line.strip()))
                continue
            if not row or (lead, 0) in row:
                row = rows[number] = {}
            for name, value, unnamed in readings:
                row[name, [earlier for earlier, _ in row].count(name)] = value or unnamed
            self.keys |= dict.fromkeys(row)
        cells = {n: [row.get(key, "") for key in self.keys] for n, row in rows.items()}
        return sorted(notes + [(n, cells[n], lines[n - first].strip()) for n in rows])
