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
    columns = []
    for name, place in zip(_unique([table.names.cell(p) for p in table.places]), table.places):
        texts = [
            pd.Series([row.cell(place) for row in table.data], rows.searchsorted(split), object)
        ]
        values = np.full(len(rows), np.nan)
        for block in blocks:
            start = int(rows.searchsorted(np.int32(block.index[0])))
            positions = range(start, start + len(block))
            cells = block[place] if place in block else pd.Series("", positions, object)
            if cells.dtype == object:
                texts.append(pd.Series([*map(str.strip, cells.to_numpy())], positions, object))
            else:
                values[start : positions.stop] = cells
        ordered = pd.concat(texts).sort_index(kind="stable")
        if len(ordered) == len(rows):
            ordered = ordered.reset_index(drop=True)  # a range takes no memory
        columns.append(Column(name, ordered, values, rows, options))
        columns[-1].is_unnamed = not table.names.cells
    # A column such as 1,234 follows the others.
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
