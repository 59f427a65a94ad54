"""What a learner types about the parameters: values to fix, and quantities to derive."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp
from sympy.printing.str import StrPrinter
from uncertainties import umath

from curvelab.library.errors import InputError
from curvelab.library.fitting import Fit
from curvelab.library.inputs.formula import real
from curvelab.library.inputs.functions import FUNCTIONS
from curvelab.library.inputs.parser import parse
from curvelab.library.inputs.tokens import NAME, SPELLINGS
from curvelab.library.reports import text

Fixed = tuple[tuple[str, float], ...]
# The functions that sympy and umath know by the same name.
SHARED = {f for f in FUNCTIONS.values() if isinstance(f, type) and hasattr(umath, f.__name__)}


@lru_cache(maxsize=8)
def read_fixed(typed: str) -> Fixed:
    """Values typed as `c = 21, phi = pi/2`."""
    fixed: dict[str, float] = {}
    for part in filter(None, map(str.strip, re.split("[,;]", typed))):
        left, _, right = part.partition("=")
        name, value = left.strip().translate(SPELLINGS), _number(right)
        if value is None or not re.fullmatch(NAME, name):
            raise InputError(
                f"Cannot fix {part[:40]!r}. Give names and numbers, as in c = 21, k = 0.5."
            )
        if name in fixed:
            raise InputError(f"{name} is fixed twice. Give it one value.")
        fixed[name] = value
    return tuple(fixed.items())


def _number(typed: str) -> float | None:
    with suppress(InputError):
        if "=" not in typed and (expr := parse(typed).expr).is_number:
            return float(expr)
    return None


class Quantity(NamedTuple):
    """A formula in the `parameters`. Its name may be any text."""

    name: str
    expr: sp.Expr
    parameters: list[str]

    def of(self, fit: Fit) -> "Derived":
        with suppress(ArithmeticError, TypeError, ValueError):
            found = _evaluated(self.expr, fit.uncertain)
            if math.isfinite(found.nominal_value):
                return Derived(self.name, self.expr, found.nominal_value, found.std_dev)
        raise InputError(f"{self.name} is undefined at the fitted values. Check its formula.")


class Derived(NamedTuple):
    name: str
    expr: sp.Expr
    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.name} = {text.with_error(self.value, self.error)}"

    def code(self) -> str:
        """Python for the same arithmetic, where `p` is the fit's `uncertain`."""
        return _Code().doprint(self.expr)


@lru_cache(maxsize=8)
def read_quantities(typed: str) -> list[Quantity]:
    """Formulas typed as `g = 4*pi^2/a; 1/b`. One with no name is called by its formula."""
    quantities: dict[str, Quantity] = {}
    for part in filter(None, map(str.strip, typed.split(";"))):
        left, _, right = part.rpartition("=")
        name, parsed = " ".join((left.strip() or right).split()), parse(right)
        if "=" in name or name in quantities:
            raise InputError("Give each its own name, with ; between them, as in u = 1/a; v = 2*b.")
        if not parsed.names:
            raise InputError("Write it with the model's parameters, as in g = 4*pi^2/a.")
        quantities[name] = Quantity(name, _for_umath(parsed.expr), parsed.names)
    return list(quantities.values())


def _for_umath(expr: sp.Expr) -> sp.Expr:
    expr = real(expr).replace(sp.Abs, lambda z: sp.sqrt(z**2))
    expr = expr.replace(sp.sinc, lambda z: sp.sin(z) / z)
    for part in sp.preorder_traversal(expr):
        if part.args and part.func not in (sp.Add, sp.Mul, sp.Pow, *SHARED):
            raise InputError(f"An error cannot be carried through {str(part.func).lower()}.")
    return expr


def _evaluated(expr: sp.Expr, values: Mapping[str, Any]) -> Any:
    if not expr.args:
        return values[expr.name] if expr.is_Symbol else float(expr)
    parts = [_evaluated(part, values) for part in expr.args]
    if expr.is_Add:
        return sum(parts)
    if expr.is_Mul:
        return math.prod(parts)
    return pow(*parts) if expr.is_Pow else getattr(umath, expr.func.__name__)(*parts)


class _Code(StrPrinter):
    """A parameter's name goes in as an escaped literal. Nothing else is the learner's text."""

    def _print_Symbol(self, expr: sp.Symbol) -> str:
        return f"p[{expr.name!r}]"

    def _print_Function(self, expr: sp.Function) -> str:
        return f"umath.{super()._print_Function(expr)}"

    def _print_Pow(self, expr: sp.Pow, rational: bool = True) -> str:
        return super()._print_Pow(expr, rational=True)

    def _print_Pi(self, expr: sp.Expr) -> str:
        return "math.pi"

    def _print_Exp1(self, expr: sp.Expr) -> str:
        return "math.e"
