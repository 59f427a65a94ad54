"""Read text. Long stretches of regular lines go to pandas, and the rest are split one by one."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import IO, Any

import numpy as np
import pandas as pd

from curvelab.tables.cells import GAPS, Row, filled_rows, is_value, kind, marks_settled
from curvelab.tables.options import Options
from curvelab.tables.readings import has_named_readings, reading_rows
from curvelab.tables.splitting import Splitter

HEAD_LINES = 600  # longer than an instrument's settings, so that these lines end in data
BLOCK_CHARACTERS = 1_000_000  # for one call of pandas: little memory, and few calls
EDGE_LINES = 10  # at each end of a block, split one by one so that closing rows are seen
FEWEST_LINES = 200  # for fewer, calling pandas costs more than it saves
# From 3.1, pandas rounds as Python does without being asked.
_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT: dict[str, Any] = {} if _VERSION >= (3, 1) else {"float_precision": "round_trip"}


def text_rows(text: IO[str], options: Options) -> tuple[list[Row], list[pd.DataFrame], str]:
    """The rows that were split, the blocks that pandas read, and the separator."""
    head = _clean([*islice(text, HEAD_LINES)])
    separator = options.separator
    if head and (declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*$', head[0])):
        separator, head[0] = separator or declared[1], "\n"
    if not (separator or options.header) and has_named_readings(head):
        return reading_rows(head + _clean(text.readlines())), [], "\t"
    splitter = Splitter(head, separator, options.decimal)
    rows: list[Row] = []
    blocks: list[pd.DataFrame] = []
    waiting, first = head, 1
    for piece in _BlockReader(splitter, head, options).all_pieces(text):
        if isinstance(piece, list):
            waiting += _clean(piece)
        else:
            rows += filled_rows(splitter.records(waiting, first))
            blocks.append(piece)
            waiting, first = [], piece.index[-1] + 1
    return [*rows, *filled_rows(splitter.records(waiting, first))], blocks, splitter.separator


def _clean(lines: list[str]) -> list[str]:
    return [line.replace("\0", "").strip("\ufeff\x1a") for line in lines]


class _BlockReader:
    """Reads lines that have the same columns as a sample. Plain numbers are read as numbers."""

    def __init__(self, splitter: Splitter, lines: list[str], options: Options) -> None:
        self.separator, self.stamped, self.options = splitter.separator, splitter.stamped, options
        unbroken = [line for line in lines if line.count('"') % 2 == 0]
        head = [cells for _, cells, _ in splitter.records(unbroken, 1)]
        sample = head[len(head) // 2 :]
        self.width = mode([*map(len, sample)] or [0])
        columns = [*zip(*(cells for cells in sample if len(cells) == self.width))]
        marks = {options.decimal} if options.decimal else marks_settled(chain(*columns))
        self.mark = "," if marks == {","} else "."
        # While the decimal mark is in doubt, only whole numbers are plain.
        is_sure = len(marks) == 1 or self.separator == ","
        plain = re.compile(rf"[-+\d{self.mark}eE]+" if is_sure else r"[-+]?\d+")
        # The names are not known yet. If a label's place is not found, every column is text.
        labelled = [{c.index(name) for c in head if name in c} for name in options.labels]
        as_text = set(chain(*labelled)) if all(labelled) else range(self.width)
        self.numeric = [
            place
            for place, cells in enumerate(columns)
            if len([*filter(plain.fullmatch, set(cells))]) > len(set(cells) - GAPS - {""}) / 2
            and kind(cells[-1]) != "d"
            and place not in as_text
        ]

    def all_pieces(self, text: IO[str]) -> Iterator[list[str] | pd.DataFrame]:
        first = HEAD_LINES + 1
        while lines := text.readlines(BLOCK_CHARACTERS):
            yield from self.pieces(lines, first)
            first += len(lines)

    def pieces(self, lines: list[str], first: int) -> Iterator[list[str] | pd.DataFrame]:
        """Halve the lines until each irregular one lies in a short piece."""
        if len(lines) < FEWEST_LINES:
            yield lines
        elif (block := self._read(lines[EDGE_LINES:-EDGE_LINES], first + EDGE_LINES)) is not None:
            yield from (lines[:EDGE_LINES], block, lines[-EDGE_LINES:])
        else:
            half = len(lines) // 2
            yield from self.pieces(lines[:half], first)
            yield from self.pieces(lines[half:], first + half)

    def _read(self, lines: list[str], first: int) -> pd.DataFrame | None:
        """The lines as a table indexed by row number, or None if any is irregular."""
        numbers, text = pd.RangeIndex(first, first + len(lines)), "".join(lines)
        if "\n#" in "\n" + text or "\0" in text or self.options.names_a_row(numbers):
            return None
        text = text.replace(" -> ", self.separator) if self.stamped else text
        others = [place for place in range(self.width) if place not in self.numeric]
        gaps = ["", *GAPS, *(gap for gap in self.options.gaps("") if not is_value(gap))]
        try:
            block = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if self.separator == " " else self.separator,
                decimal=self.mark,
                header=None,
                dtype=dict.fromkeys(others, object),
                na_values=dict.fromkeys(self.numeric, gaps),
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                **EXACT,
            )
        except ValueError:
            return None
        if block.shape != (len(lines), self.width):
            return None
        values = block[self.numeric].to_numpy()
        if values.size and (values.dtype.kind not in "if" or np.isinf(values).any()):
            return None
        # pandas fills up a short or empty line as if it ended in gaps.
        if block.iloc[:, -1].isin(["", np.nan]).any():
            is_full = text.count(self.separator) == (self.width - 1) * len(lines)
            if self.separator == " " or not is_full or block.isin(["", np.nan]).all(axis=1).any():
                return None
        return block.set_axis(numbers)
