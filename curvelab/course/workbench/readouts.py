"""The words and tables under the workbench's figure."""

from functools import lru_cache
from typing import Any

import pandas as pd

from curvelab.course.live.figure import Readout
from curvelab.library.reports import equations, text

from .analysis import Result, Selection

_formula = lru_cache(maxsize=8)(equations.right_side)  # sympy prints slowly


def short(words: object, most: int) -> str:
    words = " ".join(str(words).split())
    return words if len(words) <= most else words[: most - 1] + "…"


def of_data(selection: Selection, results: list[Result]) -> Readout:
    """A preview of the table, and what the reader set aside."""
    reading, (_, width) = selection.reading, selection.reading.table.shape
    table, skipped = reading.table.iloc[:4, :6], reading.table.attrs["skipped"]
    more = [f"and {width - 6} more"] if width > 6 else []
    head = ["point", *(short(reading.label(c), 30) for c in table.columns), *more]
    rows = [[str(k + 1), *map(_cell, row)] for k, row in enumerate(table.itertuples(index=False))]
    aside = [f"Not data: {short(' | '.join(skipped), 120)}"] if skipped else []
    return [_census(selection), [head, *rows], *aside, *_values(results)]


def of_fits(selection: Selection, results: list[Result]) -> Readout:
    """The models side by side, and remarks on the current one."""
    if not results:
        return [_census(selection)]
    rows = [["model", "RMSE", "held-out RMSPE", "AIC"]]
    if selection.has_bars:
        rows[0] += ["deviance / dof" if selection.counts else "χ² / dof", "p-value"]
    for result in results:
        fit = result.fit
        errors = [text.number(v, 3) for v in (fit.rmse, result.held_out)]
        aic = f"{fit.aic:.1f}".replace("-", "−").replace("nan", "undefined")
        rows.append([short(result.name, 32), *errors, aic])
        if fit.chi2 is not None and fit.pvalue is not None:
            digits = 2 if fit.pvalue < 0.99 else 4
            rows[-1] += [f"{text.number(fit.chi2)} / {fit.dof}", text.number(fit.pvalue, digits)]
    return [_census(selection), rows, *_values(results), *(f"⚠ {r}" for r in results[0].remarks)]


def _census(selection: Selection) -> str:
    used, complete = selection.used, selection.complete
    return (
        f"{short(selection.reading.upload.name, 40)}. {used.sum():,} of {len(used):,} rows used; "
        f"{(~complete).sum():,} with gaps, {(complete & ~used).sum():,} left out."
    )


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "(gap)"
    if isinstance(value, float):
        return text.number(value, 10)
    return short(str(value).removesuffix(" 00:00:00"), 19)


def _values(results: list[Result]) -> list[str]:
    if not results:
        return []
    first = results[0]
    derived = [
        ",   ".join(map(str, each.derived))
        + f"   (from {short(each.name, 32)})" * (len(results) > 1)
        for each in results
        if each.derived
    ]
    values = text.parameter_line(first.fit)
    return [f"y = {_formula(first.model)}:   {values}", *derived, *first.notes]
