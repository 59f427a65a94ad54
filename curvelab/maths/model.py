"""A model: a formula, its variables and parameters, and its exact derivatives."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from curvelab.errors import InputError, listing
from curvelab.maths.families import FAMILIES
from curvelab.maths.formula import FUNCTIONS, parse
from curvelab.maths.inputs import Array, Columns

MAX_DEGREE = 50
KINKS = (sp.Abs, sp.Max, sp.Min)


class _RealAbs(sp.Function):
    """sympy's Abs allows for complex numbers, which clutters its derivative."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.sign(self.args[0])


def derivative(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    return _real(_real(expr).replace(sp.Abs, _RealAbs).diff(symbol).replace(_RealAbs, sp.Abs))


def _real(expr: sp.Expr) -> sp.Expr:
    """sympy writes |exp(z)| as exp(re(z)), but here every value is real."""
    return expr.replace(sp.im, lambda z: sp.S.Zero).replace(sp.re, lambda z: z)


@dataclass(frozen=True)
class Model:
    """Values of the parameters travel as a sequence `theta`, in the order of `params`.

    Its entries may be arrays, to try many values in one call.
    """

    expr: sp.Expr
    variables: tuple[sp.Symbol, ...]
    params: tuple[sp.Symbol, ...]

    @cached_property
    def names(self) -> list[str]:
        return [p.name for p in self.params]

    @cached_property
    def slopes(self) -> list[sp.Expr]:
        """The derivative by each parameter: the columns of the Jacobian."""
        return [derivative(self.expr, p) for p in self.params]

    @cached_property
    def linear(self) -> list[int]:
        """The places of a set of parameters that, with the others held, enter linearly."""
        found: list[int] = []
        for j, slope in enumerate(self.slopes):
            if not slope.has(self.params[j], *(self.params[k] for k in found)):
                found.append(j)
        return found

    @cached_property
    def nonlinear(self) -> list[int]:
        """The places of all the other parameters."""
        return [j for j in range(len(self.params)) if j not in self.linear]

    @property
    def is_linear(self) -> bool:
        return not self.nonlinear

    @cached_property
    def has_kinks(self) -> bool:
        return self.expr.has(*KINKS)

    def compile(self, exprs: Sequence[sp.Expr]) -> Callable[[Columns, Any], list[Array]]:
        """Make expressions numeric. Names are swapped out first, so none reaches the code."""
        plain = {s: sp.Symbol(f"v{i}") for i, s in enumerate(self.variables + self.params)}
        safe = [_real(_with_exact_floats(e).xreplace(plain)) for e in exprs]
        modules = ["scipy", "numpy"] if any(e.has(sp.erf) for e in safe) else [np]
        function = sp.lambdify(list(plain.values()), safe, modules, cse=True, docstring_limit=0)

        def evaluate(x: Columns, theta: Any) -> list[Array]:
            with np.errstate(all="ignore"):
                return function(*(x[v.name] for v in self.variables), *map(np.asarray, theta))

        return evaluate

    @cached_property
    def _value(self) -> Callable[[Columns, Any], list[Array]]:
        return self.compile([self.expr])

    @cached_property
    def _slopes(self) -> Callable[[Columns, Any], list[Array]]:
        return self.compile(self.slopes)

    @cached_property
    def _linear_slopes(self) -> Callable[[Columns, Any], list[Array]]:
        return self.compile([self.slopes[j] for j in self.linear])

    def __call__(self, x: Columns, theta: Any) -> Array:
        return self._value(x, theta)[0] + np.zeros(_shape(x, theta))

    def jacobian(self, x: Columns, theta: Any, linear_only: bool = False) -> Array:
        """The last axis runs over the parameters, or over the linear ones only."""
        columns = (self._linear_slopes if linear_only else self._slopes)(x, theta)
        J = np.empty((len(columns), *_shape(x, theta)))
        for j, column in enumerate(columns):
            J[j] = column
        J = np.moveaxis(J, 0, -1)
        if not self.is_linear:
            # 0 * log(0) and inf / inf arise only where the curve has stopped responding.
            J[~np.isfinite(J)] = 0
        return J

    def at(self, theta: Array) -> sp.Expr:
        values = {p: sp.Float(v) for p, v in zip(self.params, theta)}
        with sp.evaluate(self.is_linear):  # or exp(x - 2000) would split, and overflow
            return self.expr.xreplace(values)


def _shape(x: Columns, theta: Any) -> tuple[int, ...]:
    return np.broadcast_shapes(*{np.shape(a) for a in (*x.values(), *theta)})


def _with_exact_floats(expr: sp.Expr) -> sp.Expr:
    """sympy prints 15 digits of a float, and numpy cannot take a very long integer."""
    awkward = [n for n in expr.atoms(sp.Number) if n.is_Float or abs(n) > 2**62]
    return expr.xreplace({n: sp.Float(n, 20) for n in awkward})


@lru_cache(maxsize=64)
def polynomial(degree: int, variable: str = "x") -> Model:
    x, b = sp.Symbol(variable), sp.symbols(f"{'c' if variable[:1] == 'b' else 'b'}:{degree + 1}")
    return Model(sp.Add(*(b[k] * x**k for k in range(degree + 1))), (x,), b)


@lru_cache(maxsize=64)
def plane(columns: tuple[str, ...]) -> Model:
    """An intercept, and a coefficient for each column, which reports under the column's name."""
    if "intercept" in columns:
        raise InputError("The model adds its own 'intercept'. Drop that column, or rename it.")
    variables = tuple(sp.Symbol(name) for name in columns)
    params = tuple(sp.Dummy(name) for name in ("intercept", *columns))
    return Model(sp.Add(*(b * v for b, v in zip(params, (1, *variables)))), variables, params)


def read_model(formula: Any, columns: Collection[str] = ("x",), alias: str = "") -> Model:
    """The model that a typed or sympy formula describes, over the given columns.

    With only one column the formula may call it x, t or `alias`, whatever its own name.
    """
    if not isinstance(formula, (str, sp.Expr)):
        raise InputError(
            f"The model must be a formula such as 'a*x + b', not {formula!r:.40}. "
            "For a polynomial, pass degree=."
        )
    return _read_model(formula, tuple(columns), alias)


@lru_cache(maxsize=128)
def _read_model(formula: Any, columns: tuple[str, ...], alias: str) -> Model:
    known = (*columns, alias) if alias else columns
    expr, names = parse(formula, known) if isinstance(formula, str) else _from_sympy(formula)
    expr = _real(expr)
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
    return Model(expr, tuple(map(sp.Symbol, used or columns[:1])), tuple(map(sp.Symbol, params)))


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
    expr = _real(expr)
    allowed = tuple(f for f in FUNCTIONS.values() if isinstance(f, type))
    for call in expr.atoms(sp.Function, sp.Sum, sp.Integral, sp.Derivative, sp.Indexed):
        if not isinstance(call, allowed):
            raise InputError(f"A formula cannot use {call.func}. Use {listing(FUNCTIONS, 'or')}.")
    if expr.has(sp.I):
        raise InputError("The formula holds sympy's imaginary I. Use sympy.Symbol('I') instead.")
    expr = expr.xreplace({s: sp.Symbol(s.name) for s in expr.free_symbols})
    return expr, sorted((s.name for s in expr.free_symbols), key=lambda name: (len(name), name))
