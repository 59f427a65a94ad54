"""What the workbench opens on: the sample, or a table that it was handed."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from curvelab.library.errors import InputError, listing
from curvelab.library.tables.sources import MAX_BYTES

from .reading import Upload, read
from .sample import sample
from .work import Work

GIVEN = "Your table"


def opening(table: Any, x: str | None, y: str | None) -> Work:
    """A question about how to read the table is left for the workbench to ask."""
    work = sample() if table is None else Work(read(_as_upload(table), []), {})
    reading = work.reading
    if reading.problem and not reading.doubts:
        raise InputError(reading.problem)
    chosen = {axis: str(name) for axis, name in (("x", x), ("y", y)) if name is not None}
    if None not in reading.doubts:  # or else the columns are not yet known
        if not reading.columns(dates=False) or len(reading.columns(dates=True)) < 2:
            raise InputError("The table needs two columns of numbers, or dates and numbers.")
        for axis, name in chosen.items():
            usable = reading.columns(dates=axis == "x")
            if name not in usable:
                raise InputError(f"{axis} is {name!r}, but can be only one of {listing(usable)}.")
    return Work(reading, work.settings | chosen)


def _as_upload(table: Any) -> Upload:
    """A DataFrame becomes text, so that the code that is saved holds the table too."""
    if isinstance(table, pd.DataFrame):
        labelled = table.index.name is not None or isinstance(table.index, pd.DatetimeIndex)
        table = table.reset_index(allow_duplicates=True) if labelled else table
        # A name that is a number would be read as a first row of data.
        named = table.rename(columns=lambda c: c if isinstance(c, str) else f"column {c}")
        return Upload(GIVEN, named.to_csv(index=False, lineterminator="\n"))
    if isinstance(table, str) and ("\n" in table or "\r" in table):
        return Upload(GIVEN, table)
    if not isinstance(table, str | os.PathLike):
        raise InputError(f"Give a DataFrame, a path or text, not a {type(table).__name__}.")
    try:
        with Path(table).expanduser().open("rb") as file:
            return Upload(os.fspath(table), file.read(MAX_BYTES + 1))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the file ({error}). Give its path, or text of two lines or more."
        ) from error
