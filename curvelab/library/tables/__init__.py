"""Read a table of measurements as people save, export or paste it."""

import re
from collections.abc import Iterable
from functools import partial

import pandas as pd

from curvelab.library.errors import InputError
from curvelab.library.tables.bulk import text_rows
from curvelab.library.tables.columns import read_labels, read_numbers
from curvelab.library.tables.gathering import gather
from curvelab.library.tables.layout import check_widths, find_table
from curvelab.library.tables.options import Options
from curvelab.library.tables.question import Question
from curvelab.library.tables.sources import Source, load
from curvelab.library.tables.summaries import count_summaries
from curvelab.library.tables.times import read_dates, read_times

__all__ = ["Question", "read_table"]


def read_table(
    source: Source,
    *,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    missing: Iterable[str | float | tuple[str, str]] | float = (),
    sheet: str | int | None = None,
    separator: str | None = None,
    header: int | None = None,
    units: int | None = None,
    labels: Iterable[str] = (),
    clock: str | None = None,
    ragged: bool = False,
    rows: tuple[int, int] | None = None,
    skip: Iterable[int] | int = (),
    summary: bool | None = None,
    yearfirst: bool = False,
    wrap: int | None = None,
) -> pd.DataFrame:
    """Read CSV, other delimited text or xlsx from a path, an open file or pasted text.

    Units go in `.attrs["units"]`; titles, comments and footers in `.attrs["skipped"]`.
    A file that can be read in two ways raises a Question naming the argument to pass:

    decimal: "." or ",".
    dayfirst, yearfirst: whether 01/02/03 opens with the day, or with the year.
    missing: texts or numbers to read as gaps; (column, text) for one column only.
    sheet: a sheet's name, or its position counted from 1.
    separator: one character; " " means any run of spaces and tabs.
    header, units: the row of names or of units, counted from 1; False if there is none.
    labels: columns to keep as text.
    clock: "h:m" or "m:s", for times such as 10:30.
    ragged: whether a short row ends in gaps.
    rows, skip: the first and last row to read as one table; rows to leave out.
    summary: whether closing rows that summarise the others are left out.
    wrap: the hours after which the clock starts again: 12, 24, or 0 for never.
    """
    options = Options(**locals())
    content = load(source)
    if isinstance(content, bytes):
        from curvelab.library.tables.workbook import sheet_rows

        all_rows, blocks, separator = sheet_rows(content, sheet), list[pd.DataFrame](), "\t"
    else:
        with content:
            all_rows, blocks, separator = text_rows(content, options)

    table = find_table(all_rows, options, separator)
    columns = gather(table, blocks, options)
    if count := count_summaries(table.data, columns, options):
        del table.data[-count:]
        columns = gather(table, blocks, options)
    check_widths(table, options, separator)
    if unknown := set(options.labels) - set(names := [column.name for column in columns]):
        raise InputError(f"labels names {min(unknown)!r}; the columns are {names}.")

    readers = {"date": read_dates, "time": read_times, "label": read_labels}
    as_numbers = partial(read_numbers, separator=separator)
    result = pd.DataFrame({c.name: readers.get(c.kind, as_numbers)(c) for c in columns}, copy=False)
    stated = (re.sub(r"^[(\[](.*)[)\]]$|^[-–]$", r"\1", table.units.cell(p)) for p in table.places)
    found = {column.name: column.unit or unit for column, unit in zip(columns, stated)}
    used = {row.number for row in (table.names, table.units, *table.data)}
    result.attrs = {
        "units": {name: unit for name, unit in found.items() if unit},
        "skipped": [row.text for row in all_rows if row.number not in used] + table.aside,
    }
    return result
