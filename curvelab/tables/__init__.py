"""Read a table of measurements as people save, export or paste it."""

from collections.abc import Iterable

import pandas as pd

from curvelab.errors import InputError
from curvelab.tables.columns import GAPS, Column, convert
from curvelab.tables.layout import find_table
from curvelab.tables.question import Question
from curvelab.tables.sources import Source, load, sheet_rows
from curvelab.tables.splitting import text_rows

__all__ = ["Question", "read_table"]


def read_table(
    source: Source,
    *,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    missing: Iterable[str] = (),
    sheet: str | int | None = None,
    separator: str | None = None,
    header: int | None = None,
    units: int | None = None,
    labels: Iterable[str] = (),
    clock: str | None = None,
    ragged: bool = False,
) -> pd.DataFrame:
    """Read CSV, other delimited text or xlsx from a path, an open file or pasted text.

    Units go in `.attrs["units"]`; titles, comments and footers in `.attrs["skipped"]`.
    A file that can be read in two ways raises an InputError naming the argument to pass:

    decimal: "." or ",".
    dayfirst: whether 01/02/2024 is the first of February.
    missing: cell texts to read as gaps.
    sheet: a sheet's name, or its position counted from 1.
    separator: one character; " " means any run of spaces and tabs.
    header, units: the row of names or of units, counted from 1; False if there is none.
    labels: columns to keep as text.
    clock: "h:m" or "m:s", for times such as 10:30.
    ragged: whether a short row ends in gaps.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    if clock not in (None, "h:m", "m:s"):
        raise InputError(f'clock must be "h:m" or "m:s", not {clock!r}.')
    blanks, as_text = _texts(missing) | {""}, _texts(labels)

    content = load(source)
    if isinstance(content, bytes):
        rows, separator = sheet_rows(content, sheet), "\t"
    else:
        rows, separator = text_rows(content, separator, decimal)
    # Editors trim trailing tabs, so a short row of a tabbed file is no sign of a slip.
    table = find_table(rows, header, units, GAPS | blanks, ragged or separator == "\t")
    if unknown := as_text - table.columns.keys():
        raise InputError(f"labels names {min(unknown)!r}; the columns are {list(table.columns)}.")

    columns = [
        Column(name, cells, table.row_numbers, blanks, is_label=name in as_text)
        for name, cells in table.columns.items()
    ]
    try:
        frame = pd.DataFrame(convert(columns, decimal, dayfirst, clock, separator))
    except Question as question:
        for choice in question.choices.values():
            for name, given in (("missing", blanks - {""}), ("labels", as_text)):
                if name in choice:
                    choice[name] = [*sorted(given), *choice[name]]
        raise
    units_in_cells = {column.name: column.unit for column in columns if column.unit}
    units_in_cells |= {column.name: "s" for column in columns if column.kind == "time"}
    frame.attrs = {"units": table.units | units_in_cells, "skipped": table.skipped}
    return frame


def _texts(items: Iterable[str]) -> set[str]:
    return {str(item).strip() for item in ([items] if isinstance(items, str | int) else items)}
