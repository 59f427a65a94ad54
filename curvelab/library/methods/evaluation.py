"""Work out a typed formula, and carry the errors of what goes into it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from uncertainties import ufloat, ufloat_fromstr

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.formula import Compiled, Formula, derivative, real
from curvelab.library.inputs.parser import parse
from curvelab.library.inputs.tokens import NUMBER, PLUS_MINUS, QUOTED
from curvelab.library.inputs.uncertain import nominal

# "9.81 ± 0.02", "9.81 +- 2%", "9.81(2)" or "(1.5 ± 0.1)e-3".
# It must not be the end of a name, or a power.
CONSTANT = re.compile(
    rf"(?<![\w.^])(?:({NUMBER})\s*{PLUS_MINUS}\s*({NUMBER})(\s*%)?"
    r"|\d*\.\d+\(\d+\)(?:[eE][-+]?\d+)?"
    rf"|\(-?{NUMBER} ?{PLUS_MINUS} ?{NUMBER}\)[eE][-+]?\d+)"
)


def evaluate(formula: str, *values: Mapping[str, Any]) -> Any:
    """The formula's value, as a number with its error if anything in it has one.

    `values` give its names, as `fit.uncertain` does. A constant is written as in `9.81 ± 0.02`.
    """
    known = {name: value for mapping in values for name, value in mapping.items()}
    offered = listing(known) if known else ""

    def name_constant(match: re.Match[str]) -> str:
        name = f"constant {len(known)}"
        known[name] = _constant(match)
        return f"`{name}`"

    expr, inputs = read(CONSTANT.sub(name_constant, formula), known, offered)
    value, slopes = value_and_slopes(expr, {name: nominal(known[name]) for name in inputs})
    if not np.isfinite(value):
        raise InputError("The formula is undefined at these values.")
    # To first order, each input moves the result by its own error times the slope.
    result = float(value)
    for name, slope in slopes.items():
        result += float(slope) * (known[name] - nominal(known[name]))
    return result


def _constant(match: re.Match[str]) -> Any:
    value, error, is_percent = match.groups()
    if not value:
        return ufloat_fromstr(re.sub(PLUS_MINUS, "±", match[0]))
    size = float(error) * (float(value) / 100 if is_percent else 1)
    return ufloat(float(value), size) if size else float(value)


def read(formula: str, known: Mapping[str, Any], offered: str) -> tuple[sp.Expr, list[str]]:
    """The formula and the names in it, which must all be known."""
    if "=" in formula:
        raise InputError("Give each formula its own name, with ; between, as in u = 1/a; v = 2*b.")
    if re.search(PLUS_MINUS, re.sub(QUOTED, "", formula)) and formula not in known:
        raise InputError("± goes between two plain numbers, as in 9.81 ± 0.02 or 2*(5 ± 1%).")
    expr, names, _ = parse(formula, known)
    if unknown := [name for name in names if name not in known]:
        advice = f"Choose from {offered}." if offered else "Give a number."
        raise InputError(f"There is no {listing(unknown, 'or')}. {advice}")
    return expr, names


def value_and_slopes(expr: sp.Expr, inputs: dict[str, Any]) -> tuple[Array, dict[str, Array]]:
    """The value, and the derivative by each input. Inputs may be numbers or arrays."""
    arrays = {name: np.asarray(value, float) for name, value in inputs.items()}
    value, *slopes = _compiled(expr, tuple(inputs))(arrays, ())
    return value, dict(zip(inputs, slopes))


@lru_cache(maxsize=32)
def _compiled(expr: sp.Expr, names: tuple[str, ...]) -> Compiled:
    if not names:
        return lambda *_: [np.array(float(expr))]
    symbols = tuple(map(sp.Symbol, names))
    slopes = [derivative(expr, symbol) for symbol in symbols]
    return Formula(real(expr), symbols, ()).compile([expr, *slopes])
