"""A model given by a formula, with its exact derivatives. `models.py` says what a model offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError, listing

from .functions import call, checked, power
from .powers import ONE, Power
from .removable_singularities import (
    Singularity,
    find_singularities,
    with_limits,
)

KINKS = (sp.Abs, sp.Max, sp.Min)  # the functions whose slope jumps
Compiled = Callable[[Columns, Any], list[Array]]  # (x, theta) to the value of each expression


class _RealAbs(sp.Function):
    """sympy's Abs allows for complex numbers, which clutters its derivative."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.sign(self.args[0])


def derivative(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """The derivative for real values, so that the slope of |u| is sign(u) times that of u."""
    steps = real(expr).replace(sp.sign, lambda z: 2 * sp.Heaviside(z) - 1)
    slope = steps.replace(sp.Abs, _RealAbs).diff(symbol)
    return real(slope.replace(_RealAbs, sp.Abs))


def real(expr: sp.Expr) -> sp.Expr:
    """The expression for real values. sympy would write |exp(z)| as exp(re(z))."""
    return expr.replace(sp.im, lambda z: sp.S.Zero).replace(sp.re, lambda z: z)


@dataclass(frozen=True)
class Formula:
    """A curve as a sympy expression. Entries of `theta` may be arrays, to try many at once."""

    expr: sp.Expr
    xs: tuple[sp.Symbol, ...]  # the variables
    params: tuple[sp.Symbol, ...]
    removable_singularities: tuple[Singularity, ...] = ()  # where the curve takes its limit

    @classmethod
    def of_powers(
        cls, names: Sequence[str], variables: Sequence[str], powers: Sequence[Power]
    ) -> "Formula":
        """The sum of each named parameter times its power of a variable."""
        params = tuple(parameter_symbol(name, variables) for name in names)
        terms = [b * sp.Symbol(variable) ** k for b, (variable, k) in zip(params, powers)]
        return cls(sp.Add(*terms), tuple(map(sp.Symbol, variables)), params)

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled code cannot be pickled, so a copy compiles its own."""
        return Formula, (self.expr, self.xs, self.params, self.removable_singularities)

    # Its structure

    @property
    def formula(self) -> "Formula":
        """The model as a sympy expression, which it is already."""
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(p.name for p in self.params)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(x.name for x in self.xs)

    @cached_property
    def terms(self) -> list[sp.Expr]:
        """The derivative of the curve by each parameter."""
        return [derivative(self.expr, p) for p in self.params]

    @cached_property
    def powers(self) -> list[Power | None]:
        def as_power(term: sp.Expr) -> Power | None:
            base, k = term.as_base_exp()
            return (base.name, int(k)) if base in self.xs and k.is_Integer else None

        return [ONE if term == 1 else as_power(term) for term in self.terms]

    @cached_property
    def linear(self) -> list[int]:
        """Chosen greedily, so that they are linear all at once: of a*b*x, only a is."""
        found: list[int] = []
        for j, term in enumerate(self.terms):
            if not term.has(self.params[j], *(self.params[k] for k in found)):
                found.append(j)
        return found

    @cached_property
    def nonlinear(self) -> list[int]:
        return [j for j in range(len(self.params)) if j not in self.linear]

    @property
    def is_linear(self) -> bool:
        return not self.nonlinear

    @cached_property
    def constants(self) -> list[int]:
        return [j for j, term in enumerate(self.terms) if term.is_number]

    @cached_property
    def has_kinks(self) -> bool:
        return self.expr.has(*KINKS)

    def term(self, j: int) -> tuple[str, list[str]]:
        """Term j as text, and the variables in it: ("sin(x)", ["x"])."""
        return str(self.terms[j]), [x.name for x in self.xs if self.terms[j].has(x)]

    # Its values

    def compile(self, exprs: Sequence[sp.Expr]) -> Compiled:
        """A numpy function for expressions in this formula's variables and parameters."""
        # lambdify writes Python source. Swap the names out first, so that none that a user typed
        # can reach it.
        safe_names = {symbol: sp.Symbol(f"v{i}") for i, symbol in enumerate(self.xs + self.params)}
        exprs = [with_limits(expr, self.xs[0], self.removable_singularities) for expr in exprs]
        exprs = [real(_with_exact_floats(expr).xreplace(safe_names)) for expr in exprs]
        # scipy is slow to import, and only the special functions need it.
        is_special = sp.Tuple(*exprs).has(sp.erf, sp.erfc, sp.gamma, sp.factorial)
        modules = ["scipy", "numpy"] if is_special else [np]
        function = sp.lambdify([*safe_names.values()], exprs, modules, cse=True, docstring_limit=0)

        @np.errstate(all="ignore")
        def evaluate(x: Columns, theta: Any) -> list[Array]:
            return function(*(x[name] for name in self.variables), *map(np.asarray, theta))

        return evaluate

    @cached_property
    def _compiled_curve(self) -> Compiled:
        return self.compile([self.expr])

    @cached_property
    def _compiled_terms(self) -> Compiled:
        return self.compile(self.terms)

    def __call__(self, x: Columns, theta: Any) -> Array:
        """The height of the curve at each point."""
        value = self._compiled_curve(x, theta)[0]
        shape = _result_shape(x, theta)
        # A constant comes out as one number, which must be spread over the points.
        return value if np.shape(value) == shape else value + np.zeros(shape)

    def derivative(self, x: Columns, theta: Any, order: int = 1) -> Array:
        """Of the curve, with respect to its first variable."""
        return self._slope(x, theta) if order == 1 else self._slope.derivative(x, theta, order - 1)

    @cached_property
    def _slope(self) -> "Formula":
        slope = derivative(self.expr, self.xs[0])
        # The spike that a kink makes in a second derivative is left out.
        return replace(self, expr=slope.replace(sp.DiracDelta, lambda *_: sp.S.Zero))

    def offset(self, x: Columns) -> Array:
        """The part of a linear model that has no parameter: x² in a*x + x^2."""
        return self(x, np.zeros(len(self.params)))

    def jacobian(self, x: Columns, theta: Any) -> Array:
        """The terms at each point, with a last axis that runs over the parameters."""
        J = np.empty((len(self.params), *_result_shape(x, theta)))
        for j, column in enumerate(self._compiled_terms(x, theta)):
            J[j] = column
        if not self.is_linear:
            # 0 * log(0) and inf / inf arise only where the curve has stopped responding.
            J[~np.isfinite(J)] = 0
        return J.transpose(*range(1, J.ndim), 0)

    # Formulas made from it

    def about(self, centres: Mapping[int, float]) -> "Formula":
        """The model expanded about other origins: term j becomes a power of x − centres[j]."""
        # Take those terms out, and put each back with its variable shifted.
        expr = self.expr.xreplace({self.params[j]: sp.S.Zero for j in centres})
        for j, centre in centres.items():
            shift = {x: x - sp.Rational(repr(centre)) for x in self.xs}
            expr += self.params[j] * self.terms[j].xreplace(shift)
        return replace(self, expr=expr)

    def with_singularities_removed(self, x: Columns) -> "Formula":
        """The same formula, taking its limit at any of these points where it reads 0/0."""
        if len(self.xs) > 1:
            return self
        known = self.removable_singularities
        # Look for NaN with ordinary values of the parameters: all different, between 1 and 2.
        theta = np.linspace(1, 2, len(self.params) + 2)[1:-1]
        is_nan = np.isnan(self(x, theta))
        found = find_singularities(self.expr, self.xs[0], x[self.variables[0]], is_nan)
        return _cached_formula(self.expr, self.xs, self.params, known + found) if found else self

    def at(self, theta: Array) -> sp.Expr:
        """The curve, with numbers for the parameters."""
        values = dict(zip(self.params, map(sp.Float, theta)))

        def substitute(part: sp.Expr) -> sp.Expr:
            if not part.args:
                return values.get(part, part)
            args = [substitute(arg) for arg in part.args]
            if self.is_linear and part.is_Mul and len(args) == 2 and args[1].is_Add:
                return sp.Mul(*args, evaluate=False)  # keep a·(x − centre) whole
            if not isinstance(part, sp.exp):
                return part.func(*args)
            # sympy would split exp(1987.5 − x) into e^1987.5, which overflows, and e^−x. It leaves
            # a whole number where it is, so take out only the fraction.
            constant, rest = args[0].as_coeff_Add()
            whole = int(constant)
            return sp.exp(constant - whole) * sp.exp(whole + rest)

        return substitute(self.expr)


# A formula keeps its compiled code. With these two caches, a second fit compiles nothing.
_cached_formula = lru_cache(Formula)


@lru_cache
def fix_parameters(model: Formula, fixed: tuple[tuple[str, float], ...]) -> Formula:
    """The formula with these (name, value) pairs written in, as if they had been typed."""
    values = {model.params[model.names.index(name)]: sp.Rational(repr(v)) for name, v in fixed}

    def substitute(part: sp.Expr) -> sp.Expr:
        """Like xreplace, but with the parser's guard against a power that would take too long."""
        if not part.args:
            return values.get(part, part)
        arguments = [*map(substitute, part.args)]
        if isinstance(part, sp.gamma | sp.factorial):
            return call(part.func.__name__, arguments)
        return power(*arguments) if part.is_Pow else part.func(*arguments)

    expr = checked(substitute(model.expr))
    free = tuple(p for p in model.params if p not in values)
    if not free:
        raise InputError("Every parameter is fixed, so there is nothing to fit. Free one.")
    vanished = [p.name for p in free if not expr.has(p)]
    if vanished:
        raise InputError(f"With those values fixed, {listing(vanished)} would have no effect.")
    return Formula(expr, model.xs, free)


def parameter_symbol(name: str, variables: Sequence[str]) -> sp.Symbol:
    """A symbol that differs from every variable's, even if it shares a name with one."""
    return sp.Dummy(name) if name in variables else sp.Symbol(name)


def _result_shape(x: Columns, theta: Any) -> tuple[int, ...]:
    """The shape to which the predictors and the parameters' values broadcast."""
    if getattr(theta, "ndim", None) == 1:  # one set of values, which is the usual case
        return next(iter(x.values())).shape
    return np.broadcast_shapes(*{np.shape(a) for a in (*x.values(), *theta)})


def _with_exact_floats(expr: sp.Expr) -> sp.Expr:
    """Give 20 digits to floats, which sympy prints with 15, and to integers too long for numpy."""
    numbers = [n for n in expr.atoms(sp.Number) if n.is_Float or abs(n) > 2**62]
    return expr.xreplace({n: sp.Float(n, 20) for n in numbers})
