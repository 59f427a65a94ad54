"""A model given by a formula, with its exact derivatives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.functions import checked, power
from curvelab.library.inputs.holes import Hole, filled_in, find_holes
from curvelab.library.inputs.models import ONE, Model, Power

KINKS = (sp.Abs, sp.Max, sp.Min)
Compiled = Callable[[Columns, Any], list[Array]]


class _RealAbs(sp.Function):
    """sympy's Abs allows for complex numbers, which clutters its derivative."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.sign(self.args[0])


def derivative(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    if not expr.has(sp.Abs):
        return expr.diff(symbol)
    return real(real(expr).replace(sp.Abs, _RealAbs).diff(symbol).replace(_RealAbs, sp.Abs))


def real(expr: sp.Expr) -> sp.Expr:
    """sympy writes |exp(z)| as exp(re(z)), but here every value is real."""
    return expr.replace(sp.im, lambda z: sp.S.Zero).replace(sp.re, lambda z: z)


@dataclass(frozen=True)
class Formula(Model):
    """The entries of `theta` may be arrays, to try many values in one call.

    At each of the `holes`, an x where the formula reads 0/0, the curve takes its limit.
    """

    expr: sp.Expr
    xs: tuple[sp.Symbol, ...]
    params: tuple[sp.Symbol, ...]
    holes: tuple[Hole, ...] = ()

    @classmethod
    def of_powers(
        cls, names: Sequence[str], variables: Sequence[str], powers: Sequence[Power]
    ) -> "Formula":
        params = tuple(parameter(name, variables) for name in names)
        terms = [b * sp.Symbol(variable) ** k for b, (variable, k) in zip(params, powers)]
        return cls(sp.Add(*terms), tuple(map(sp.Symbol, variables)), params)

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled code cannot be pickled, so a copy compiles its own."""
        return Formula, (self.expr, self.xs, self.params, self.holes)

    @property
    def formula(self) -> "Formula":
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(p.name for p in self.params)

    @cached_property
    def variables(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(x.name for x in self.xs)

    @cached_property
    def terms(self) -> list[sp.Expr]:
        return [derivative(self.expr, p) for p in self.params]

    @cached_property
    def powers(self) -> list[Power | None]:  # type: ignore[override]
        def plain(term: sp.Expr) -> Power | None:
            base, k = term.as_base_exp()
            return (base.name, int(k)) if base in self.xs and k.is_Integer else None

        return [ONE if term == 1 else plain(term) for term in self.terms]

    @cached_property
    def linear(self) -> list[int]:  # type: ignore[override]
        found: list[int] = []
        for j, term in enumerate(self.terms):
            if not term.has(self.params[j], *(self.params[k] for k in found)):
                found.append(j)
        return found

    @cached_property
    def constants(self) -> list[int]:  # type: ignore[override]
        return [j for j, term in enumerate(self.terms) if term.is_number]

    @cached_property
    def has_kinks(self) -> bool:
        return self.expr.has(*KINKS)

    def term(self, j: int) -> tuple[str, list[str]]:
        return str(self.terms[j]), [x.name for x in self.xs if self.terms[j].has(x)]

    def about(self, centres: Mapping[int, float]) -> "Formula":
        moved = self.expr.xreplace({self.params[j]: sp.S.Zero for j in centres})
        for j, centre in centres.items():
            shift = {x: x - sp.Rational(repr(centre)) for x in self.xs}
            moved += self.params[j] * self.terms[j].xreplace(shift)
        return replace(self, expr=moved)

    def over(self, x: Columns) -> "Formula":
        """The same formula, with any holes that these points fall into filled in."""
        if len(self.xs) > 1:
            return self
        values = x[self.variables[0]]
        suspects = values[np.isnan(self(x, np.linspace(1, 2, len(self.params) + 2)[1:-1]))]
        holes = find_holes(self.expr, self.xs[0], suspects, values)
        return _with_holes(self, holes) if holes else self

    def with_fixed(self, fixed: tuple[tuple[str, float], ...]) -> "Formula":
        """The formula with these values written in, as if they had been typed."""
        return _with_fixed(self, fixed)

    def compile(self, exprs: Sequence[sp.Expr]) -> Compiled:
        """Make expressions numeric. Names are swapped out first, so none reaches the code."""
        plain = {s: sp.Symbol(f"v{i}") for i, s in enumerate(self.xs + self.params)}
        exprs = [filled_in(e, self.xs[0], self.holes) for e in exprs]
        safe = [real(_with_exact_floats(e).xreplace(plain)) for e in exprs]
        modules = ["scipy", "numpy"] if any(e.has(sp.erf, sp.erfc) for e in safe) else [np]
        function = sp.lambdify(list(plain.values()), safe, modules, cse=True, docstring_limit=0)

        @np.errstate(all="ignore")
        def evaluate(x: Columns, theta: Any) -> list[Array]:
            return function(*(x[name] for name in self.variables), *map(np.asarray, theta))

        return evaluate

    @cached_property
    def _value(self) -> Compiled:
        return self.compile([self.expr])

    @cached_property
    def _terms(self) -> Compiled:
        return self.compile(self.terms)

    def __call__(self, x: Columns, theta: Any) -> Array:
        value, shape = self._value(x, theta)[0], _shape(x, theta)
        return value if np.shape(value) == shape else value + np.zeros(shape)

    def offset(self, x: Columns) -> Array:
        return self(x, np.zeros(len(self.params)))

    def jacobian(self, x: Columns, theta: Any) -> Array:
        columns = self._terms(x, theta)
        J = np.empty((len(columns), *_shape(x, theta)))
        for j, column in enumerate(columns):
            J[j] = column
        if not self.is_linear:
            # 0 * log(0) and inf / inf arise only where the curve has stopped responding.
            J[~np.isfinite(J)] = 0
        return J.transpose(*range(1, J.ndim), 0)

    def at(self, theta: Array) -> sp.Expr:
        """The curve, with numbers for the parameters."""
        values = dict(zip(self.params, map(sp.Float, theta)))

        def filled(part: sp.Expr) -> sp.Expr:
            if not part.args:
                return values.get(part, part)
            args = [filled(arg) for arg in part.args]
            if self.is_linear and part.is_Mul and len(args) == 2 and args[1].is_Add:
                return sp.Mul(*args, evaluate=False)  # keep a·(x − centre) whole
            if not isinstance(part, sp.exp):
                return part.func(*args)
            # sympy would split exp(1987.5 − x) into e^1987.5, which overflows, and e^−x. It leaves
            # a whole number where it is.
            constant, rest = args[0].as_coeff_Add()
            whole = int(constant)
            return sp.exp(constant - whole) * sp.exp(whole + rest)

        return filled(self.expr)


@lru_cache(maxsize=32)
def _with_holes(model: Formula, holes: tuple[Hole, ...]) -> Formula:
    """Remembered, so that a second fit compiles nothing."""
    return replace(model, holes=holes)


@lru_cache(maxsize=32)
def _with_fixed(model: Formula, fixed: tuple[tuple[str, float], ...]) -> Formula:
    values = {model.params[model.names.index(name)]: sp.Rational(repr(v)) for name, v in fixed}

    def filled(part: sp.Expr) -> sp.Expr:
        args = [filled(arg) for arg in part.args]
        return (power if part.is_Pow else part.func)(*args) if args else values.get(part, part)

    expr, free = checked(filled(model.expr)), tuple(p for p in model.params if p not in values)
    if not free:
        raise InputError("Every parameter is fixed, so there is nothing to fit. Free one.")
    if lost := [p.name for p in free if not expr.has(p)]:
        raise InputError(f"With those values fixed, {listing(lost)} would have no effect.")
    return Formula(expr, model.xs, free)


def parameter(name: str, variables: Sequence[str]) -> sp.Symbol:
    """A symbol that differs from every variable's, even if it shares a name with one."""
    return sp.Dummy(name) if name in variables else sp.Symbol(name)


def _shape(x: Columns, theta: Any) -> tuple[int, ...]:
    if getattr(theta, "ndim", None) == 1:  # one set of values, which is the usual case
        return next(iter(x.values())).shape
    return np.broadcast_shapes(*{np.shape(a) for a in (*x.values(), *theta)})


def _with_exact_floats(expr: sp.Expr) -> sp.Expr:
    """sympy prints 15 digits of a float, and numpy cannot take a very long integer."""
    awkward = [n for n in expr.atoms(sp.Number) if n.is_Float or abs(n) > 2**62]
    return expr.xreplace({n: sp.Float(n, 20) for n in awkward})
