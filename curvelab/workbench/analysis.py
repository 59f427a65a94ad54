"""What the workbench knows: a table, the columns and rows chosen from it, and fits to those."""

import ast
import inspect
import io
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from curvelab.arrays import Array
from curvelab.diagnostics import remarks
from curvelab.errors import InputError, listing
from curvelab.fitting import Fit, fit
from curvelab.tables import read_table

OPTIONS = list(inspect.signature(read_table).parameters)[1:]


@dataclass(frozen=True)
class Upload:
    """An uploaded file's name and bytes, or pasted text, with the reader's options as typed."""

    name: str
    content: bytes | str
    options: str = ""

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The options are read as literals, and never run."""
        try:
            call = ast.parse(f"f({self.options[:1000]})", mode="eval").body
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
                found = {str(k.arg): ast.literal_eval(k.value) for k in call.keywords}
                if set(found) <= set(OPTIONS):
                    return found
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            pass
        raise InputError(
            f'Type options like decimal="," or dayfirst=True, with its capital T. '
            f"They are {listing(OPTIONS)}."
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        file = (
            io.BytesIO(self.content)
            if isinstance(self.content, bytes)
            else io.StringIO(self.content)
        )
        keywords = self.keywords
        try:
            return read_table(file, **keywords)
        except InputError as error:
            # The reader speaks to programmers.
            message = re.sub(
                r"\b[Pp]ass (?=\w+=)",
                lambda m: f"{'U' if m[0][0] == 'P' else 'u'}nder Reading options, type ",
                str(error),
            )
            raise InputError(message) from None

    def label(self, column: str) -> str:
        unit = self.table.attrs.get("units", {}).get(column)
        return f"{column} ({unit})" if unit else column


def read_rows(typed: str, count: int) -> frozenset[int]:
    """Row numbers from 1, typed as `3, 7-9`."""
    rows: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").split():
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= count:
            raise InputError(
                f"Cannot leave out {part!r}. Give points from 1 to {count}, as in 3, 7-9."
            )
        rows.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return frozenset(rows)


def write_rows(rows: frozenset[int]) -> str:
    firsts = sorted(row for row in rows if row - 1 not in rows)
    lasts = sorted(row for row in rows if row + 1 not in rows)
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts))


@dataclass(frozen=True)
class Selection:
    source: Upload
    x: str
    y: str
    sigma: str | None
    left_out: frozenset[int] = frozenset()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(c for c in (self.x, self.y, self.sigma) if c is not None))

    @cached_property
    def complete(self) -> Array:
        return self.source.table[self.columns].notna().all(axis=1).to_numpy()

    @cached_property
    def used(self) -> Array:
        return self.complete & ~np.isin(np.arange(len(self.complete)) + 1, list(self.left_out))

    def fit(self, model: str, start: dict[str, float] | None = None) -> "Result":
        rows = self.source.table.loc[self.used, self.columns]
        sigma = None if self.sigma is None else rows[self.sigma]
        if sigma is not None and (sigma <= 0).any():
            row = sigma.index[sigma <= 0][0] + 1
            raise InputError(
                f"The error bar of point {row} is not above zero. Correct it, or leave it out."
            )
        found = fit(rows[self.x], rows[self.y], sigma=sigma, start=start, **arguments(model))
        try:
            held_out = found.held_out().rmspe
        except InputError:
            held_out = np.nan
        return Result(
            model, found, held_out, list(remarks(found, np.flatnonzero(self.used) + 1).values())
        )


def arguments(model: str) -> dict[str, Any]:
    """The arguments of `fit` for a name in the workbench's menu, or a formula."""
    degree = re.fullmatch(r"degree ([0-9]{1,3})", model)
    return {"degree": int(degree[1])} if degree else {} if model == "line" else {"model": model}


@dataclass(frozen=True)
class Result:
    name: str
    fit: Fit
    held_out: float
    remarks: list[str]
