"""Decide which names in a formula are variables, and which are parameters."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import sympy as sp

from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.families import FAMILIES
from curvelab.library.inputs.formula import Formula, parameter, real
from curvelab.library.inputs.functions import FUNCTIONS
from curvelab.library.inputs.parser import Parsed, parse, response_of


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
    typed = parse(formula, known) if isinstance(formula, str) else _from_sympy(formula)
    expr, names = real(typed.expr), typed.names
    used = [name for name in columns if name in names]
    if len(columns) == 1:
        candidates = (typed.variable, *columns, alias, "x", "t")
        stand_in = next((name for name in candidates if name in names), columns[0])
        if stand_in == alias != typed.variable and alias == "T" and "t" in names:
            raise InputError("Either t or T could be the variable. Begin with f(t) = or f(T) = ...")
        for name in names:
            _refuse_run_together(name, stand_in)
        # x is an ordinary name once another is declared, so it may belong to a parameter.
        symbols = {name: parameter(name, columns) for name in names if name != stand_in}
        used = list(columns) if stand_in in names else []
        renamed = symbols | {stand_in: sp.Symbol(columns[0])}
        expr = expr.xreplace({sp.Symbol(name): symbol for name, symbol in renamed.items()})
    else:
        symbols = {name: sp.Symbol(name) for name in names if name not in used}
    if not symbols:
        raise InputError("The formula has no parameters to fit. Name some, as in a*x + b.")
    if not used:
        _refuse_no_variable(typed, columns)
    model = Formula(expr, tuple(map(sp.Symbol, used or columns[:1])), tuple(symbols.values()))
    _refuse_lookalikes(model, [name for name in columns if name not in model.variables])
    return model


def check_response(formula: Any, columns: Collection[str], called: str) -> None:
    """The left side of a formula does not choose y, so it must not seem to."""
    left = response_of(formula) if isinstance(formula, str) else ""
    if left != called and left in columns and called in columns:
        raise InputError(f"The formula gives {left}, but the response passed is {called}.")


def _refuse_no_variable(typed: Parsed, columns: tuple[str, ...]) -> None:
    """Only a lone constant may ignore the data."""
    names = typed.names
    if len(names) == 1 and len(names[0]) > 2:
        raise InputError(
            f"There is no family {names[0]!r} here. Type a formula such as a*x + b, or give fit "
            f"a degree or one of {listing(FAMILIES, 'or')}."
        )
    if len(names) > 1:
        counts = {name: typed.expr.count(sp.Symbol(name)) for name in reversed(names)}
        likeliest = max(counts, key=lambda name: (name in ("X", "T"), counts[name]))
        naming = f" To call it {likeliest}, begin with f({likeliest}) = ..." * (len(columns) == 1)
        raise InputError(
            f"The formula does not use {listing(columns, 'or')}, so {listing(names)} all read as "
            f"parameters. Check the variable's spelling and letter case.{naming}"
        )


def _refuse_lookalikes(model: Formula, unused: list[str]) -> None:
    """A parameter that is more likely a column, or Euler's number, in the wrong letter case."""
    columns = {name.lower(): name for name in unused}
    sums = [total.args for total in model.expr.atoms(sp.Add) if set(total.args) & set(model.xs)]
    for name, p in zip(model.names, model.params):
        # One letter, like k beside a column K, is suspect only where it stands in for a column.
        beside = any(p in terms or -p in terms for terms in sums)
        if name.lower() in columns and (len(name) > 1 or beside):
            raise InputError(
                f"{name} would be a parameter, but the table has a column {columns[name.lower()]}. "
                "Match the column's letter case, or give the parameter another name."
            )
    for raised in model.expr.atoms(sp.Pow):
        if raised.base == sp.Symbol("E") in model.params and raised.exp.has(*model.params):
            raise InputError(
                "A capital E is a parameter. For Euler's number, write exp(...) or e^."
            )


def _refuse_run_together(name: str, variable: str) -> None:
    """`bx` and `sinx` could be new parameters, but are far more likely slips."""
    head = name.removesuffix(variable)
    if head != name and head in FUNCTIONS:
        raise InputError(f"{name} is ambiguous. Write {head}({variable}).")
    if head != name and re.fullmatch(r"[^\W\d]\d*", head):
        raise InputError(
            f"{name} is ambiguous. Write {head}*{variable} for a product, or rename the parameter."
        )


def _from_sympy(expr: sp.Expr) -> Parsed:
    expr = real(expr)
    allowed = tuple(f for f in FUNCTIONS.values() if isinstance(f, type))
    for call in expr.atoms(sp.Function, sp.Sum, sp.Integral, sp.Derivative, sp.Indexed):
        if not isinstance(call, allowed):
            raise InputError(f"A formula cannot use {call.func}. Use {listing(FUNCTIONS, 'or')}.")
    if expr.has(sp.I):
        raise InputError("The formula holds sympy's imaginary I. Use sympy.Symbol('I') instead.")
    expr = expr.xreplace({s: sp.Symbol(s.name) for s in expr.free_symbols})
    names = sorted((s.name for s in expr.free_symbols), key=lambda name: (len(name), name))
    return Parsed(expr, names, "")


@lru_cache(maxsize=128)
def over_column(formula: str, name: str) -> Formula:
    """A formula in x, over a column whose name may be that of one of its parameters."""
    model = read_formula(formula)
    symbols = (sp.Symbol(name), *(parameter(p, [name]) for p in model.names))
    swap = dict(zip(model.xs + model.params, symbols))
    return Formula(model.expr.xreplace(swap), symbols[:1], symbols[1:])
