"""Decide which names in a formula are variables, and which are parameters."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import sympy as sp

from curvelab.errors import InputError, listing
from curvelab.inputs.families import FAMILIES
from curvelab.inputs.formula import Formula, parameter, real
from curvelab.inputs.parser import FUNCTIONS, parse


def read_formula(formula: Any, columns: Collection[str] = ("x",), alias: str = "") -> Formula:
    """The model that a typed or sympy formula describes, over the given columns.

    With only one column the formula may call it x, t or `alias`, whatever its own name.
    """
    if not isinstance(formula, (str, sp.Expr)):
        raise InputError(
            f"The model must be a formula such as 'a*x + b', not {formula!r:.40}. "
            "For a polynomial, pass degree=."
        )
    return _read_formula(formula, tuple(columns), alias)


@lru_cache(maxsize=128)
def _read_formula(formula: Any, columns: tuple[str, ...], alias: str) -> Formula:
    known = (*columns, alias) if alias else columns
    expr, names = parse(formula, known) if isinstance(formula, str) else _from_sympy(formula)
    expr = real(expr)
    used = [name for name in columns if name in names]
    if len(columns) == 1:
        stand_in = next((n for n in (*columns, alias, "x", "t") if n in names), columns[0])
        for name in names:
            _refuse_run_together(name, stand_in)
        if stand_in in names:
            expr = expr.xreplace({sp.Symbol(stand_in): sp.Symbol(columns[0])})
            used = list(columns)
        names = [name for name in names if name != stand_in]
    params = [name for name in names if name not in used]
    if not params:
        raise InputError("The formula has no parameters to fit. Name some, as in a*x + b.")
    if not used and len(params) == 1 and len(params[0]) > 2:
        raise InputError(
            f"There is no family {params[0]!r} here. Type a formula such as a*x + b, or give fit "
            f"a degree or one of {listing(FAMILIES, 'or')}."
        )
    if not used and len(params) > 1:
        raise InputError(
            f"The formula does not use {listing(columns, 'or')}, so {listing(params)} all read "
            "as parameters. Check the variable's spelling and letter case."
        )
    return Formula(expr, tuple(map(sp.Symbol, used or columns[:1])), tuple(map(sp.Symbol, params)))


def _refuse_run_together(name: str, variable: str) -> None:
    """`bx` and `sinx` could be new parameters, but are far more likely slips."""
    head = name.removesuffix(variable)
    if head != name and head in FUNCTIONS:
        raise InputError(f"{name} is ambiguous. Write {head}({variable}).")
    if head != name and re.fullmatch(r"[^\W\d]\d*", head):
        raise InputError(
            f"{name} is ambiguous. Write {head}*{variable} for a product, or rename the parameter."
        )


def _from_sympy(expr: sp.Expr) -> tuple[sp.Expr, list[str]]:
    expr = real(expr)
    allowed = tuple(f for f in FUNCTIONS.values() if isinstance(f, type))
    for call in expr.atoms(sp.Function, sp.Sum, sp.Integral, sp.Derivative, sp.Indexed):
        if not isinstance(call, allowed):
            raise InputError(f"A formula cannot use {call.func}. Use {listing(FUNCTIONS, 'or')}.")
    if expr.has(sp.I):
        raise InputError("The formula holds sympy's imaginary I. Use sympy.Symbol('I') instead.")
    expr = expr.xreplace({s: sp.Symbol(s.name) for s in expr.free_symbols})
    return expr, sorted((s.name for s in expr.free_symbols), key=lambda name: (len(name), name))


@lru_cache(maxsize=128)
def over_column(formula: str, name: str) -> Formula:
    """A formula in x, over a column whose name may be that of one of its parameters."""
    model = read_formula(formula)
    symbols = (sp.Symbol(name), *(parameter(p, [name]) for p in model.names))
    swap = dict(zip(model.xs + model.params, symbols))
    return Formula(model.expr.xreplace(swap), symbols[:1], symbols[1:])
