"""Gather a table's rows and blocks into named columns."""

import numpy as np
import pandas as pd

from curvelab.library.tables.columns import Column
from curvelab.library.tables.layout import Table
from curvelab.library.tables.options import Options


def gather(table: Table, blocks: list[pd.DataFrame], options: Options) -> list[Column]:
    split = [row.number for row in table.data]
    blocks = [block for block in blocks if split[0] < block.index[0] < split[-1]]
    spans = (np.arange(block.index[0], block.index[-1] + 1, dtype=np.int32) for block in blocks)
    rows = np.concatenate([split, *spans], dtype=np.int32)
    rows.sort(kind="stable")
    columns = []
    for name, place in zip(_unique([table.names.cell(p) for p in table.places]), table.places):
        parts = [pd.Series([row.cell(place) for row in table.data], split, object)]
        parts += [b[place] if place in b else pd.Series("", b.index, object) for b in blocks]
        columns.append(Column(name, parts, rows, options, bool(table.names.cells)))
    if len(marks := {column.mark for column in columns} - {""}) == 1:
        for column in columns:
            column.mark = min(marks)  # so that a column such as 1,234 follows the others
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
