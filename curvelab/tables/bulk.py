"""Read text. Long stretches of regular lines go to pandas, and the rest are split one by one."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import IO, Any

import numpy as np
import pandas as pd

from curvelab.tables.cells import GAPS, NUMBER, SAMPLE, Row, filled_rows, is_value, likely_data
from curvelab.tables.options import Options
from curvelab.tables.readings import has_named_readings, reading_rows
from curvelab.tables.splitting import Splitter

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
    if not (separator or options.header) and has_named_readings(head):
        return reading_rows(head + _lines(file.read())), [], "\t"
    splitter = Splitter(head, separator, options.decimal)
    reader = BlockReader(splitter, head, options)
    rows: list[Row] = []
    blocks: list[pd.DataFrame] = []
    # Only in a column of numbers would pandas notice a long preamble.
    is_long = len(head) >= HEAD_LINES and reader.numeric
    waiting, first = head[:FEWEST_LINES] if is_long else head, 1
    text = "".join(head[len(waiting) :])
    while text := text + file.read(BLOCK_CHARACTERS) + file.readline():
        for piece in reader.pieces(text, first + len(waiting)):
            if isinstance(piece, str):
                waiting += _lines(piece)
            else:
                rows += filled_rows(splitter.records(waiting, first))
                blocks.append(piece)
                waiting, first = [], piece.index[-1] + 1
        text = ""
    return [*rows, *filled_rows(splitter.records(waiting, first))], blocks, splitter.separator


def _lines(text: str) -> list[str]:
    return io.StringIO(re.sub("[\0\x1a\ufeff]", "", text)).readlines()


class BlockReader:
    """Reads lines like the last of the head. Only plain numbers are read as numbers."""

    def __init__(self, splitter: Splitter, head: list[str], options: Options) -> None:
        self.separator, self.stamped, self.options = splitter.separator, splitter.stamped, options
        top, sample = (
            [
                cells
                for _, cells, _ in splitter.records([s for s in part if not s.count('"') % 2], 1)
            ]
            for part in (head[:FEWEST_LINES], head[-FEWEST_LINES:])
        )
        self.width = mode([*map(len, sample)] or [0])
        columns = [set(c) - GAPS - {""} for c in zip(*(c for c in sample if len(c) == self.width))]
        fits = ([m for m in ".," if re.fullmatch(NUMBER[m], cell)] for cell in chain(*columns))
        marks = {options.decimal} if options.decimal else {fit[0] for fit in fits if len(fit) == 1}
        self.mark = "," if marks == {","} else "."
        # While the decimal mark is in doubt, only whole numbers are plain.
        is_sure = len(marks) == 1 or self.separator == ","
        plain = rf"[-+]?\d*[{self.mark}]?\d+([eE][-+]?\d+)?" if is_sure else r"[-+]?\d+"
        # The names are not known yet. If a label's place is not found, every column is text.
        labelled = [{row.index(name) for row in top if name in row} for name in options.labels]
        self.numeric = [
            place
            for place, cells in enumerate(columns)
            if len([*filter(re.compile(plain).fullmatch, cells)]) > len(cells) / 2
            and all(places and place not in places for places in labelled)
        ]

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
        text = text.replace(" -> ", self.separator) if self.stamped else text
        gaps = ["", *GAPS, *(gap for gap in self.options.gaps("") if not is_value(gap))]
        settings: dict[str, Any] = {
            "sep": r"\s+" if self.separator == " " else self.separator,
            "decimal": self.mark,
            "header": None,
            "dtype": {place: object for place in range(self.width) if place not in self.numeric},
            "na_values": dict.fromkeys(self.numeric, gaps),
            "keep_default_na": False,
            "skip_blank_lines": False,
            "skipinitialspace": True,
            "low_memory": False,
        }
        try:
            block: pd.DataFrame = pd.read_csv(io.BytesIO(text.encode()), **settings, **EXACT)
        except ValueError:
            return None
        if block.shape != (len(rows), self.width):
            return None
        columns = [cells.to_numpy() for _, cells in block.items()]
        if any(
            columns[p].dtype.kind not in "if" or np.isinf(columns[p]).any() for p in self.numeric
        ):
            return None
        # pandas fills up a short or empty line as if it ended in gaps.
        if _is_gap(columns[-1]).any():
            is_full = text.count(self.separator) == (self.width - 1) * len(rows)
            if self.separator == " " or not is_full or np.all([*map(_is_gap, columns)], 0).any():
                return None
        return block.set_axis(rows)


def _is_gap(cells: np.ndarray) -> np.ndarray:
    return cells == "" if cells.dtype == object else np.isnan(cells)
