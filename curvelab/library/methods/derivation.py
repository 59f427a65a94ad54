"""`normal_equations`: lesson 02's derivation for a formula, set out step by step."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import sympy as sp
from sympy.polys.matrices import DomainMatrix
from sympy.printing.latex import LatexPrinter

from curvelab.library import solver
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.data import read_data
from curvelab.library.inputs.formula import Formula
from curvelab.library.inputs.formula_reader import read_formula
from curvelab.library.inputs.problem import Problem
from curvelab.library.inputs.values import as_column
from curvelab.library.maths import normal_equations as calculus

MAX_PARAMETERS = 12
MAX_CLOSED_FORM = 5  # parameters; Cramer's rule has 120 terms by then
MAX_POINTS = 1000
# An exact number is shown as a decimal if its expression has this many parts, or holds a fraction
# whose numerator times its denominator is larger than this.
READABLE_PARTS = 12
READABLE_FRACTION = 10**24
Points = tuple[list[sp.Expr], list[sp.Expr]]  # exact x and y


class BySymbol(dict[sp.Symbol, sp.Expr]):
    """Keyed by symbols, so that it suits `subs`. A name finds its symbol too."""

    def __missing__(self, key: Any) -> sp.Expr:
        if isinstance(key, str):
            return self[sp.Symbol(key)]
        raise KeyError(key)


@dataclass(frozen=True)
class Step:
    """What is done in one step of the derivation, and the equations that come of it."""

    words: str
    lines: list[str]  # LaTeX


class _SumPrinter(LatexPrinter):
    """Every sum runs over all the points, so its limits are left off."""

    def _print_Sum(self, total: sp.Sum) -> str:
        term = self._print(total.function)
        return rf"\sum \left({term}\right)" if total.function.is_Add else rf"\sum {term}"


def _latex(expr: Any) -> str:
    return _SumPrinter({"ln_notation": True}).doprint(expr)


def _latex_factor(f: sp.Expr) -> str:
    """LaTeX for f as one factor of a product."""
    if f == 1:
        return ""
    needs_brackets = f.is_Add or f.is_number or f.could_extract_minus_sign()
    return rf"\left({_latex(f)}\right)" if needs_brackets else _latex(f)


def _latex_combination(coefficients: Any, params: Any) -> str:
    """LaTeX for Σ coefficient × parameter. A sum follows its parameter, to show where it ends."""
    terms = []
    for c, p in zip(coefficients, params):
        if c.has(sp.Sum):
            factor = _latex(c) if isinstance(c, sp.Sum) else rf"\left({_latex(c)}\right)"
            terms.append(rf"{_latex(p)} {factor}")
        elif c != 0:
            terms.append(rf"{c}\,{_latex(p)}" if c.is_Symbol else _latex(c * p))
    return " + ".join(terms).replace("+ -", "-")


class Derivation:
    """The steps from T, the sum of squared residuals, to the best parameters."""

    def __init__(self, model: Formula, data: Points | None = None) -> None:
        self.model = model
        self.data = data
        self.params = model.params
        # The fitted value at point i.
        self.fitted = model.expr.xreplace({model.xs[0]: calculus.x[calculus.i]})
        # The number of points is n, unless a parameter has that name.
        count = next(name for name in ("n", "N", "M", "count") if name not in model.names)
        self.n = sp.Symbol(count, integer=True, positive=True)
        self.total = calculus.total_of_squares(self.fitted, self.n)
        # One point's share of the normal equations, as an augmented matrix.
        self._one_point = calculus.one_point(self.fitted, self.params)

    @cached_property
    def _symbolic(self) -> sp.Matrix:
        """The augmented matrix of the normal equations, with sums over n points."""
        return calculus.summed_over_n(self._one_point, self.n)

    @cached_property
    def _system(self) -> sp.Matrix:
        """The same matrix, with exact numbers in place of the sums if there are data."""
        if self.data is None:
            return self._symbolic
        return calculus.summed_over_data(self._one_point, *self.data)

    @property
    def _is_rational(self) -> bool:
        return all(entry.is_Rational for entry in self._system)

    @property
    def equations(self) -> list[sp.Eq]:
        """The normal equations, one for each parameter."""
        left = self._system[:, -1]
        right = self._system[:, :-1] * sp.Matrix(self.params)
        return [sp.Eq(a, b, evaluate=False) for a, b in zip(left, right)]

    @cached_property
    def solution(self) -> BySymbol:
        """The best value of each parameter: exact, unless that would be too long to find."""
        if self._is_rational:  # elimination on fractions is quick at any size
            values = DomainMatrix.from_Matrix(self._system).to_field().rref()[0].to_Matrix()[:, -1]
        elif len(self.params) <= MAX_CLOSED_FORM:
            values = calculus.solve(self._system)
        elif self.data is None:
            raise InputError(
                f"Closed forms stop at {MAX_CLOSED_FORM} parameters. Give x and y for numbers."
            )
        else:
            values = self._decimals
        return BySymbol(zip(self.params, values))

    @property
    def _decimals(self) -> sp.Matrix:
        """The solution to many digits, for when the exact one is full of sines."""
        system = self._system.evalf(100)
        return system[:, :-1].LUsolve(system[:, -1]).evalf(30)

    @cached_property
    def steps(self) -> list[Step]:
        """The derivation as lesson 02 sets it out."""
        residual = rf"y_i - \left({_latex(self.fitted)}\right)"
        steps = [
            Step(
                f"Add up the squared residuals. Every sum runs over the {self.n} points.",
                [rf"T = \sum \left[{residual}\right]^2"],
            ),
            Step(
                "Differentiate with respect to each parameter, by the chain rule.",
                [
                    rf"\frac{{\partial T}}{{\partial {_latex(p)}}} = "
                    rf"-2 \sum {_latex_factor(f)} \left[{residual}\right]"
                    for p, f in zip(self.params, calculus.known_functions(self.fitted, self.params))
                ],
            ),
            Step(
                "Set each derivative to zero and split the sums: these are the normal equations.",
                self._latex_system(self._symbolic),
            ),
        ]
        if self.data is not None:
            steps.append(Step("Work out the sums from the data.", self._latex_system(self._system)))
        # Without data, the closed forms for more than two parameters are too long to show.
        if self.data is not None or len(self.params) <= 2:
            is_exact = self.data is None or self._is_rational
            values = self.solution.values() if is_exact else self._decimals
            steps.append(Step("Solve.", list(map(self._latex_answer, self.params, values))))
        return steps

    def _latex_system(self, system: sp.Matrix) -> list[str]:
        """An equation for each row of an augmented matrix."""
        rows = system.applyfunc(_shortened).tolist()
        return [f"{_latex(row[-1])} = {_latex_combination(row[:-1], self.params)}" for row in rows]

    def _latex_answer(self, param: sp.Symbol, value: sp.Expr) -> str:
        """As in a = 6/5 = 1.2, or a ≈ 0.841471 if there is no short fraction."""
        if not value.is_number or _shortened(value).is_Integer:
            return f"{_latex(param)} = {_latex(value)}"
        decimal = f"{float(value):.6g}"
        sign = "=" if sp.Rational(decimal) == value else r"\approx"
        exact = f"= {_latex(value)} " if _shortened(value).is_Rational else ""
        return f"{_latex(param)} {exact}{sign} {_latex(sp.Float(decimal))}"

    def _repr_markdown_(self) -> str:
        return "\n\n".join(
            f"**{k}.** {step.words}\n\n" + "\n\n".join(f"$${line}$$" for line in step.lines)
            for k, step in enumerate(self.steps, start=1)
        )

    def __repr__(self) -> str:
        return "\n".join(
            f"{row[-1]} = {sp.Add(*(c * p for c, p in zip(row, self.params)))}"
            for row in self._system.applyfunc(_shortened).tolist()
        )


def _as_exact(given: Any, floats: list[float]) -> list[sp.Expr]:
    """Exact numbers. A fraction or a sympy number stays as it is, and 0.1 means one tenth."""
    return [
        sp.sympify(value, strict=True) if _is_exact(value) else sp.Rational(repr(number))
        for value, number in zip(given, floats)
    ]


def _is_exact(value: Any) -> bool:
    if isinstance(value, sp.Expr):
        return not value.has(sp.Float)
    return isinstance(value, int | Fraction) and not isinstance(value, bool)


def _shortened(value: sp.Expr) -> sp.Expr:
    """For display: a number too long to read becomes a decimal."""
    parts = list(islice(sp.preorder_traversal(value), READABLE_PARTS))
    has_long_fraction = any(v.is_Rational and abs(v.p) * v.q > READABLE_FRACTION for v in parts)
    is_long = has_long_fraction or len(parts) == READABLE_PARTS
    return value.evalf(8) if is_long and value.is_number else value


def normal_equations(model: Any = "a*x + b", x: Any = None, y: Any = None) -> Derivation:
    """Derive the normal equations: with sums over n points, or exactly for the data given."""
    model = read_formula(model)
    if not model.is_linear:
        nonlinear = [model.names[j] for j in model.nonlinear]
        raise InputError(
            f"This model is not linear in {listing(nonlinear)}, so setting the derivatives to zero "
            "gives no linear equations to solve. Use fit, or see lesson 06."
        )
    if len(model.params) > MAX_PARAMETERS:
        raise InputError(f"A derivation takes at most {MAX_PARAMETERS} parameters. Use fit.")
    if "y" in model.names:
        raise InputError("y is the response, so it cannot be a parameter too. Rename it.")
    if (x is None) != (y is None):
        raise InputError("Give both x and y, or neither.")
    if x is None:
        _refuse_repeated_terms(model)
        return Derivation(model)
    x = as_column(x, "x")
    y = as_column(y, "y")
    data = read_data(x, y)
    if len(data.y) > MAX_POINTS:
        raise InputError(f"An exact derivation takes at most {MAX_POINTS} points. Use fit.")
    solver.solve(Problem(model, data))  # names the cause if there is no single solution
    return Derivation(model, (_as_exact(x, data.first_x.tolist()), _as_exact(y, data.y.tolist())))


def _refuse_repeated_terms(model: Formula) -> None:
    """Refuse two terms that are proportional, as in a*x + 2*b*x."""
    for j, term in enumerate(model.terms):
        for k in range(j):
            if (term / model.terms[k]).is_number:
                raise InputError(
                    f"{model.names[k]} and {model.names[j]} multiply the same term, so they "
                    "cannot be told apart. Remove one."
                )
