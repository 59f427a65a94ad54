"""Gather a table's rows and blocks into named columns."""

import numpy as np
import pandas as pd

from curvelab.tables.columns import Column
from curvelab.tables.layout import Table
from curvelab.tables.options import Options


def gather(table: Table, blocks: list[pd.DataFrame], options: Options) -> list[Column]:
    split = [row.number for row in table.data]
    blocks = [block for block in blocks if split[0] < block.index[0] < split[-1]]
    rows = np.concatenate([split, *(block.index for block in blocks)], dtype=np.int32)
    rows.sort(kind="stable")
    positions = rows.searchsorted(np.array(split, np.int32))
    starts = rows.searchsorted(np.array([block.index[0] for block in blocks], np.int32))
    columns = []
    for name, place in zip(_unique([table.names.cell(p) for p in table.places]), table.places):
        parts = [(s, block[place].to_numpy()) for s, block in zip(starts, blocks) if place in block]
        cells = pd.Series([row.cell(place) for row in table.data], positions, object)
        values = np.full(len(rows), np.nan)
        if parts and parts[0][1].dtype != object:
            for start, numbers in parts:
                values[start : start + len(numbers)] = numbers
        else:
            texts = np.full(len(rows), "", object)
            texts[positions] = cells
            for start, part in parts:
                texts[start : start + len(part)] = [*map(str.strip, part)]
            cells = pd.Series(texts, dtype=object, copy=False)
        columns.append(Column(name, cells, values, rows, options, bool(table.names.cells)))
    return _sharing_a_mark(columns)


def shortened(columns: list[Column], count: int) -> list[Column]:
    """The columns judged afresh without their last rows."""
    kept = slice(-count)
    return _sharing_a_mark(
        [
            Column(c.name, c.cells.iloc[kept], c.values[kept], c.rows[kept], c.options, c.is_named)
            for c in columns
        ]
    )


def _sharing_a_mark(columns: list[Column]) -> list[Column]:
    """A column such as 1,234 follows the others."""
    if len(marks := {column.mark for column in columns} - {""}) == 1:
        for column in columns:
            column.mark = min(marks)
    return columns


def _unique(titles: list[str]) -> list[str]:
    if titles == ["", ""]:
        return ["x", "y"]
    titles = [" ".join(title.split()) for title in titles]
    names: dict[str, None] = {}
    for place, title in enumerate(titles, 1):
        name = stem = title or f"column{place}"
        copy = 1
        while name in names or (name != title and name in titles):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)
