"""Read text. Long stretches of regular lines go to pandas, and the rest are split one by one."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from statistics import mode
from typing import IO, Any

import numpy as np
import pandas as pd

from curvelab.library.tables.cells import (
    GAPS,
    SAMPLE,
    Record,
    Row,
    filled_rows,
    is_value,
    likely_data,
)
from curvelab.library.tables.columns import Column
from curvelab.library.tables.options import Options
from curvelab.library.tables.readings import Readings, has_named_readings
from curvelab.library.tables.splitting import Splitter

HEAD_LINES = 1000  # more than an instrument's settings, so that these lines end in data
FEWEST_LINES = 100  # for fewer, calling pandas costs more than it saves
BLOCK_CHARACTERS = 1_000_000  # for one call of pandas: little memory, and few calls
# From 3.1, pandas rounds as Python does without being asked.
_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT: dict[str, Any] = {} if _VERSION >= (3, 1) else {"float_precision": "round_trip"}


def text_rows(file: IO[str], options: Options) -> tuple[list[Row], list[pd.DataFrame], str]:
    """The rows that were split, the blocks that pandas read, and the separator."""
    head, separator = list[str](), options.separator
    while len(likely_data(head)) < SAMPLE and (more := "".join(islice(file, HEAD_LINES))):
        head += _lines(more)
    if head and (declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*$', head[0])):
        separator, head[0] = separator or declared[1], "\n"
    is_named = not (separator or options.header) and has_named_readings(head)
    splitter = Readings(head) if is_named else Splitter(head, separator, options.decimal)
    records, blocks = list[Record](), list[pd.DataFrame]()
    waiting, first = head, 1
    if text := file.readline():
        reader = BlockReader(splitter, head, options)
        if reader.units:  # only in a column of numbers would pandas notice a long preamble
            waiting, text = head[:FEWEST_LINES], "".join(head[FEWEST_LINES:]) + text
    while text:
        text += file.read(BLOCK_CHARACTERS) + file.readline()
        for piece in reader.pieces(text, first + len(waiting)):
            if isinstance(piece, str):
                waiting += _lines(piece)
            else:
                records += splitter.records(waiting, first)
                blocks.append(piece)
                waiting, first = [], piece.index[-1] + 1
        text = file.readline()
    records += splitter.records(waiting, first)
    names = [splitter.names()] if isinstance(splitter, Readings) else []
    return [*filled_rows(names + records)], blocks, splitter.separator


def _lines(text: str) -> list[str]:
    return io.StringIO(re.sub("[\0\x1a\ufeff]", "", text)).readlines()


class BlockReader:
    """Reads lines like the last of the head. Only plain numbers are read as numbers."""

    def __init__(self, splitter: Splitter | Readings, head: list[str], options: Options) -> None:
        top, sample = (
            [*splitter.records([line for line in part if not line.count('"') % 2], 1)]
            for part in (head[:FEWEST_LINES], head[-FEWEST_LINES:])
        )
        self.width = mode([len(cells) for _, cells, _ in sample] or [0])
        lines = {text: cells for _, cells, text in sample if len(cells) == self.width}
        columns = [
            Column("", [pd.Series(cells, dtype=object)], np.arange(len(cells)), options, True)
            for cells in zip(*lines.values())
        ]
        marks = {column.mark for column in columns} - {""}
        mark = "," if marks == {","} else "."
        # While the decimal mark is in doubt, only whole numbers are plain.
        is_sure = len(marks) == 1 or splitter.separator == ","
        plain = rf"[-+]?\d*[{mark}]?\d+([eE][-+]?\d+)?" if is_sure else r"[-+]?\d+"
        # The names are not known yet. If a label's place is not found, every column is text.
        labelled = [
            {row.index(name) for _, row, _ in top if name in row} for name in options.labels
        ]
        self.units = {  # for each place that holds plain numbers
            place: column.unit
            for place, column in enumerate(columns)
            if len([*filter(column.form(plain).fullmatch, column.texts)]) > len(column.texts) / 2
            and all(places and place not in places for places in labelled)
        }
        self.wording = wording(lines, self.units, splitter.separator)
        self.units = {p: unit for p, unit in self.units.items() if self.wording or not unit}
        self.separator, self.options = "\t" if self.wording else splitter.separator, options
        gaps = ["", *GAPS, *(gap for gap in options.gaps("") if not is_value(gap))]
        self.settings: dict[str, Any] = EXACT | {
            "sep": r"\s+" if self.separator == " " else self.separator,
            "decimal": mark,
            "header": None,
            "dtype": {place: object for place in range(self.width) if place not in self.units},
            "na_values": dict.fromkeys(self.units, gaps),
            "keep_default_na": False,
            "skip_blank_lines": False,
            "skipinitialspace": True,
            "low_memory": False,
        }

    def pieces(self, text: str, first: int) -> Iterator[str | pd.DataFrame]:
        """Halve the text until each irregular line lies in a short piece."""
        if text.count("\n") < FEWEST_LINES:
            yield text
            return
        # The lines at each end are split one by one, so that openings and closings are seen.
        start, end = 0, len(text)
        for _ in range(SAMPLE // 2):
            start, end = text.index("\n", start) + 1, text.rindex("\n", 0, end - 1) + 1
        if (block := self._read(text[start:end], first + SAMPLE // 2)) is not None:
            yield from (text[:start], block, text[end:])
        else:
            half = max(start, text.rfind("\n", 0, min(end, len(text) // 2)) + 1)
            yield from self.pieces(text[:half], first)
            yield from self.pieces(text[half:], first + text.count("\n", 0, half))

    def _read(self, text: str, first: int) -> pd.DataFrame | None:
        """The lines as a table indexed by row number, or None if any is irregular."""
        rows = pd.RangeIndex(first, first + text.count("\n"))
        has_comment = "#" in text and "\n#" in "\n" + text
        if has_comment or "\0" in text or self.options.names_a_row(rows):
            return None
        if self.wording:
            found = self.wording.findall(text)
            text = "\n".join([*(map("\t".join, found) if self.width > 1 else found), ""])
        try:
            block: pd.DataFrame = pd.read_csv(io.BytesIO(text.encode()), **self.settings)
        except ValueError:
            return None
        if block.shape != (len(rows), self.width):
            return None
        columns = [cells.to_numpy() for _, cells in block.items()]
        if any(columns[p].dtype.kind not in "if" or np.isinf(columns[p]).any() for p in self.units):
            return None
        # pandas fills up a short or empty line as if it ended in gaps.
        if _is_gap(columns[-1]).any():
            is_full = text.count(self.separator) == (self.width - 1) * len(rows)
            if self.separator == " " or not is_full or np.all([*map(_is_gap, columns)], 0).any():
                return None
        block.attrs["units"] = self.units
        return block.set_axis(rows)


def wording(
    lines: dict[str, list[str]], units: dict[int, str], separator: str
) -> re.Pattern[str] | None:
    """A pattern that picks the cells out of lines with names, units or stamps between them."""
    text = max(reversed(lines), key=lambda text: sum(map(bool, lines[text])), default="")
    finders = (rf"(?>(.*?)(?<![\w.]){re.escape(c)})" if c else "()" for c in lines.get(text, []))
    match = re.fullmatch("".join(finders) + "(.*)", text)
    if not match or not ("".join(match.groups()).strip(f' "{separator}') or any(units.values())):
        return None
    opening, *others = (re.sub(r"(\\ )+", " +", re.escape(words)) for words in match.groups())
    pattern, gap = f"(?m)^ *{opening}", "|".join(map(re.escape, GAPS))
    for place, (words, cells) in enumerate(zip(others, zip(*lines.values()))):
        breaks = "".join(set(" \t,;|") - set("".join(cells)))
        pattern += rf"(?>(?:([^\n{breaks}]*){re.escape(units.get(place, ''))}|{gap}|){words})"
    return re.compile(pattern + r"[ \t]*\n")


def _is_gap(cells: np.ndarray) -> np.ndarray:
    return cells == "" if cells.dtype == object else np.isnan(cells)
