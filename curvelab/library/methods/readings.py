"""From a table of readings to points to fit. The error of a column `T` is the column `T error`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs import units
from curvelab.library.inputs.tokens import NUMBER, PLUS_MINUS, QUOTED
from curvelab.library.inputs.values import whole_number

from .evaluation import CONSTANT, read, value_and_slopes

# mean(t1, t2, t3), where a column's name may have brackets of its own.
MEAN = re.compile(r"\b(?:mean|average)\s*\(((?:[^()]|\([^()]*\))*)\)", re.IGNORECASE)
MAX_BINS = 1000
FINE = 20  # with this many possible readings to a bin, it does not matter where the edges fall


def error_of(column: object) -> str:
    return f"{column} error"


def unit_of(table: pd.DataFrame, column: Any) -> str:
    """As the table records it, or else as the column's name gives it."""
    return table.attrs.get("units", {}).get(column) or units.split_unit(column)[1]


def corrected(
    table: pd.DataFrame,
    cells: Mapping[str, Mapping[int, Any]] | None = None,
    names: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """A copy with columns renamed, and then with new values by column and by row, counted from 0.

    A row or a column that the table lacks is added. None makes a gap.
    """
    cells = cells or {}
    names = names or {}
    count = max([len(table), *(row + 1 for rows in cells.values() for row in rows)])
    result = table.rename(columns=names).reindex(range(count))
    result.attrs["units"] = {names.get(c, c): u for c, u in table.attrs.get("units", {}).items()}
    for column, rows in cells.items():
        values = result[column].tolist() if column in result else [np.nan] * count
        is_dated = column in result and result[column].dtype.kind == "M"
        for row, value in rows.items():
            values[row] = np.nan if value is None else value
        result[column] = pd.to_datetime(values) if is_dated else values
    return result


def _mean_error(scatter: Any, count: Any, own_variance: Any) -> Any:
    """The standard error of a mean, and in quadrature the readings' own, which they may share."""
    return np.sqrt(scatter**2 / count + own_variance)


def average_rows(table: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """One row for each value of the columns `by`, with the others' means and standard errors."""
    keys = [by] if isinstance(by, str) else list(by)
    if absent := [key for key in keys if key not in table]:
        raise InputError(f"There is no column {listing(absent, 'or')}.")
    groups = table.groupby(keys, sort=False)
    own_errors = [error_of(column) for column in table if error_of(column) in table]
    variances = (table[own_errors] ** 2).groupby([table[key] for key in keys], sort=False).mean()
    result = groups.size().to_frame().iloc[:, :0]
    for column in table.select_dtypes("number").columns.difference(own_errors, sort=False):
        error = error_of(column)
        scatter: Any = 0
        if column not in keys:
            result[column] = groups[column].mean()
            scatter = groups[column].std()
        # A setting that never varies within a group has no error, unless it came with one.
        if error in variances or np.any(scatter > 0):
            result[error] = _mean_error(scatter, groups[column].count(), variances.get(error, 0))
    result = result.reset_index()
    result.attrs = table.attrs
    return result


@dataclass
class _Column:
    """`effects` has how far each row moves with the error of each measured column."""

    values: Array
    effects: dict[str, Array]
    unit: str

    @property
    def variance(self) -> Any:
        return sum(effect**2 for effect in self.effects.values())

    def error(self, keep_sign: bool) -> Array:
        """An error that was given may keep its sign, so that a fit can refuse a negative one."""
        first, *others = self.effects.values()
        return first if keep_sign and not others else np.sqrt(self.variance)


def with_columns(
    table: pd.DataFrame,
    formulas: Mapping[str, str] | None = None,
    errors: Mapping[str, str | float] | None = None,
) -> pd.DataFrame:
    """A copy with a new column for each formula, such as "1/T" or "mean(t1, t2, t3)/10".

    `errors` gives a column an instrument's error: a number, "2%", a column or a formula. It is
    added in quadrature to any that the column has. Errors are carried through the formulas.
    """
    formulas = formulas or {}
    errors = errors or {}
    table = table.rename(columns=str)
    columns = {}
    for name in map(str, table.select_dtypes("number")):
        has_own = error_of(name) in table
        effects = {name: table[error_of(name)].to_numpy(float)} if has_own else {}
        columns[name] = _Column(table[name].to_numpy(float), effects, unit_of(table, name))
    if absent := [name for name in errors if name not in columns and name not in formulas]:
        raise InputError(f"There is no column of numbers called {listing(absent, 'or')}.")

    changed = [*(name for name in errors if name not in formulas), *formulas]
    for name in changed:
        try:
            if name in formulas:
                if name in table:
                    raise InputError("The table has a column of this name. Choose another.")
                columns[name] = _calculate(formulas[name], columns)
                columns[name].unit = unit_of(table, name) or columns[name].unit
            if name in errors:
                columns[name].effects[f"{name}'s instrument"] = _error(errors[name], name, columns)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    result = table.copy()
    for name in changed:
        result[name] = columns[name].values
        if columns[name].effects:
            result[error_of(name)] = columns[name].error(keep_sign=name not in formulas)
    result.attrs["units"] = {name: columns[name].unit for name in formulas}
    result.attrs["units"] |= table.attrs.get("units", {})
    result.attrs["sources"] = {name: sorted(column.effects) for name, column in columns.items()}
    return result


def _error(typed: str | float, name: str, columns: dict[str, _Column]) -> Array:
    """Each row's error, as it was typed for a whole column."""
    text = re.sub(rf"^{PLUS_MINUS}\s*", "", str(typed).strip())
    if text in columns:
        return columns[text].values
    if re.fullmatch(r"\d+,\d+ ?%?", text):
        text = text.replace(",", ".")
    # A percentage is of the reading, and may be one term, as in a meter's 0.5% + 0.002.
    text = re.sub(rf"({NUMBER})\s*%", lambda match: f"({match[1]}/100*abs(`{name}`))", text)
    error = _calculate(text, columns).values
    if np.any(error < 0):
        raise InputError("An error cannot be negative.")
    return error


@np.errstate(all="ignore")
def _calculate(formula: str, columns: dict[str, _Column]) -> _Column:
    """A formula's column. Where it is undefined there is a gap."""
    if CONSTANT.search(formula):
        raise InputError(
            "A constant's error is the same in every row, so it is no error bar. "
            "Bring it in after the fit."
        )
    # A column also goes by its name without the unit, unless that is another's too.
    bare = [units.split_unit(name)[0] for name in columns]
    known = {b: column for b, column in zip(bare, columns.values()) if bare.count(b) == 1} | columns

    def name_mean(match: re.Match[str]) -> str:
        parts = [_calculate(part, columns) for part in match[1].split(",")]
        name = f"mean {len(known)}"
        known[name] = _mean(parts, source=match[0].replace(" ", ""))
        return f"`{name}`"

    formula = MEAN.sub(name_mean, formula)
    if re.search(r"\bmean\s*\(", re.sub(QUOTED, "", formula)):
        raise InputError("Write a mean with commas and both brackets, as in mean(t1, t2, t3).")
    expr, names = read(formula, known, listing(columns))
    values, slopes = value_and_slopes(expr, {name: known[name].values for name in names})
    ones = np.ones(len(next(iter(columns.values())).values))
    # By the chain rule, a source that comes in by two ways adds up before it is squared.
    effects: dict[str, Array] = {}
    for name, slope in slopes.items():
        for source, effect in known[name].effects.items():
            effects[source] = effects.get(source, 0) + slope * effect
    values = np.where(np.isfinite(values), values, np.nan) * ones
    return _Column(values, effects, _unit(expr, known))


def _mean(parts: list[_Column], source: str) -> _Column:
    """Across each row, of the readings that it has."""
    if len(parts) < 2:
        raise InputError("A mean needs two columns or more, as in mean(t1, t2, t3).")
    readings = pd.DataFrame([part.values for part in parts]).T
    own = pd.DataFrame([part.variance + 0 * part.values for part in parts]).mean()
    # Equal readings must have no scatter at all: a bar of roundoff would take the whole weight.
    scatter = readings.sub(readings.max(axis=1), axis=0).std(axis=1)
    error = _mean_error(scatter, readings.count(axis=1), own)
    if len(given := dict.fromkeys(part.unit for part in parts if part.unit)) > 1:
        raise InputError(f"A mean needs one unit, but these columns are in {listing(given)}.")
    return _Column(readings.mean(axis=1).to_numpy(), {source: error.to_numpy()}, "".join(given))


def _unit(expr: sp.Expr, known: dict[str, _Column]) -> str:
    """The unit of a product of whole powers, or of a function. A number might convert a unit."""
    factors = []
    for base, power in (factor.as_base_exp() for factor in sp.Mul.make_args(expr)):
        if base.is_Symbol and power.is_Integer:
            factors.append((known[base.name].unit, int(power)))
        elif not isinstance(base, sp.log | sp.sin | sp.cos | sp.tan):
            return ""
    return units.product(factors)


def histogram(table: pd.DataFrame, column: str, bins: int | None = None) -> pd.DataFrame:
    """The middle of each bin of a column's values, and its `count`. Gaps are left out."""
    values = table[column].dropna().to_numpy(float)
    distinct = np.unique(values)
    if len(distinct) < 2:
        raise InputError(f"A histogram needs two different values of {column} or more.")
    count = whole_number(bins, "bins", 2, MAX_BINS) if bins else round(2 * len(values) ** (1 / 3))
    edges = np.linspace(distinct[0], distinct[-1], count + 1)

    # Readings to the nearest 0.1 would fall unevenly into bins of 0.25, and make a comb. So a
    # bin takes a whole number of the instrument's steps, and its edges lie between two readings.
    step = np.diff(distinct).min()
    steps = (distinct - distinct[0]) / step
    if steps[-1] < FINE * count and np.allclose(steps, np.rint(steps), rtol=0, atol=1e-3):
        width = np.ceil((round(steps[-1]) + 1) / count)
        edges = distinct[0] + step * (np.arange(0, round(steps[-1]) + width + 1, width) - 0.5)

    name = "value" if column == "count" else column
    middles = (edges[1:] + edges[:-1]) / 2
    result = pd.DataFrame({name: middles, "count": np.histogram(values, edges)[0].astype(float)})
    result.attrs["units"] = {name: unit_of(table, column), "count": units.PURE}
    return result
