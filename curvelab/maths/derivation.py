"""Derive the normal equations of any model that is linear in its parameters."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from curvelab.errors import InputError, listing
from curvelab.maths.estimate import solve
from curvelab.maths.inputs import Array
from curvelab.maths.model import Model, read_model
from curvelab.maths.problem import Problem, pose

MAX_PARAMETERS = 12
MAX_POINTS = 1000
i = sp.Symbol("i", integer=True, positive=True)
X, Y = sp.IndexedBase("x"), sp.IndexedBase("y")


class BySymbol(dict[sp.Symbol, sp.Expr]):
    """Keyed by symbols, so that it suits `subs`. A name finds its symbol too."""

    def __missing__(self, key: Any) -> sp.Expr:
        if isinstance(key, str):
            return self[sp.Symbol(key)]
        raise KeyError(key)


@dataclass(frozen=True)
class Step:
    words: str
    lines: list[str]  # LaTeX


def _total(term: sp.Expr, n: sp.Symbol) -> sp.Expr:
    """The sum of a term over the points, with constants taken outside."""
    parts = (part.as_independent(i, as_Add=False) for part in sp.Add.make_args(term))
    return sp.Add(*(c * (n if rest == 1 else sp.Sum(rest, (i, 1, n))) for c, rest in parts))


def _latex(expr: Any) -> str:
    return re.sub(r"\\sum_\{i=1\}\^\{\w+\}", r"\\sum", sp.latex(expr, ln_notation=True))


def _factor(f: sp.Expr) -> str:
    """LaTeX for f as one factor of a product."""
    loose = f.is_Add or f.is_number or f.could_extract_minus_sign()
    return "" if f == 1 else rf"\left({_latex(f)}\right)" if loose else _latex(f)


def _combination(coefficients: Any, params: Any) -> str:
    """Each parameter times its coefficient, with sums last so that their reach is plain."""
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

    def __init__(self, model: Model, data: Problem | None = None) -> None:
        self.model, self.data, self.params = model, data, model.params
        self.fitted = model.expr.xreplace({model.variables[0]: X[i]})
        residual = Y[i] - self.fitted
        count = next(name for name in ("n", "N", "M", "count") if name not in model.names)
        self.n = sp.Symbol(count, integer=True, positive=True)
        self.total = sp.Sum(residual**2, (i, 1, self.n))
        # Differentiate under the sum, divide by -2, and gather the terms of each parameter.
        self.slopes = [-residual.diff(p) for p in self.params]
        target = residual.xreplace(dict.fromkeys(self.params, sp.S.Zero))
        self._summands = sp.Matrix([[f * g for g in (*self.slopes, target)] for f in self.slopes])

    @cached_property
    def _symbolic(self) -> sp.Matrix:
        return self._summands.applyfunc(
            lambda term: _total(sp.expand_mul(term, deep=False), self.n)
        )

    @cached_property
    def _system(self) -> sp.Matrix:
        """The augmented matrix: exact numbers if there are data, and otherwise sums."""
        if self.data is None:
            return self._symbolic
        points = [{X[i]: x, Y[i]: y} for x, y in zip(_exact(self.data.x["x"]), _exact(self.data.y))]
        return self._summands.applyfunc(lambda t: sp.Add(*(t.xreplace(p) for p in points)))

    @property
    def _rational(self) -> bool:
        return all(entry.is_Rational for entry in self._system)

    @property
    def equations(self) -> list[sp.Eq]:
        left, right = self._system[:, -1], self._system[:, :-1] * sp.Matrix(self.params)
        return [sp.Eq(a, b, evaluate=False) for a, b in zip(left, right)]

    @cached_property
    def solution(self) -> BySymbol:
        A, b = self._system[:, :-1], self._system[:, -1]
        if self._rational:
            values = DomainMatrix.from_Matrix(self._system).to_field().rref()[0].to_Matrix()[:, -1]
        elif len(self.params) <= 5:
            values = _cramer(A, b)
        elif self.data is None:
            raise InputError(
                "Closed forms stop at 5 parameters. Give x and y to solve with numbers."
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
                    rf"-2 \sum {_factor(f)} \left[{residual}\right]"
                    for p, f in zip(self.params, self.slopes)
                ],
            ),
            Step(
                "Set each derivative to zero and split the sums: these are the normal equations.",
                self._lines(self._symbolic),
            ),
        ]
        if self.data is not None:
            steps.append(Step("Work out the sums from the data.", self._lines(self._system)))
        if self.data is not None or len(self.params) <= 2:
            values = (
                self.solution.values() if self.data is None or self._rational else self._decimals
            )
            steps.append(Step("Solve.", list(map(self._answer, self.params, values))))
        return steps

    def _lines(self, system: sp.Matrix) -> list[str]:
        rows = system.applyfunc(_shortened).tolist()
        return [f"{_latex(row[-1])} = {_combination(row[:-1], self.params)}" for row in rows]

    def _answer(self, param: sp.Symbol, value: sp.Expr) -> str:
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


def _exact(values: Array) -> list[sp.Rational]:
    """0.1 means one tenth, as it was typed."""
    return [sp.Rational(repr(value)) for value in values.tolist()]


def _shortened(value: sp.Expr) -> sp.Expr:
    """For display: a number too long to read becomes a decimal."""
    parts = list(islice(sp.preorder_traversal(value), 12))
    long = len(parts) == 12 or any(v.is_Rational and abs(v.p) * v.q > 10**24 for v in parts)
    return value.evalf(8) if long and value.is_number else value


def _cramer(A: sp.Matrix, b: sp.Matrix) -> list[sp.Expr]:
    """Cramer's rule, with a letter standing for each sum while the determinants are expanded."""
    letters = {e: sp.Dummy() for e in (*A, *b) if e != 0}
    A, b, back = A.xreplace(letters), b.xreplace(letters), {v: k for k, v in letters.items()}
    tops = [sp.Matrix.hstack(A[:, :j], b, A[:, j + 1 :]) for j in range(A.cols)]
    bottom = A.det(method="laplace").xreplace(back)
    return [top.det(method="laplace").xreplace(back) / bottom for top in tops]


def normal_equations(model: Any = "a*x + b", x: Any = None, y: Any = None) -> Derivation:
    """Derive the normal equations: with sums over n points, or exactly for the data given."""
    chosen = read_model(model)
    if not chosen.is_linear:
        inside = [chosen.names[j] for j in chosen.nonlinear]
        raise InputError(
            f"This model is not linear in {listing(inside)}, so setting the derivatives to zero "
            "gives no linear equations to solve. Use fit, or see lesson 06."
        )
    if len(chosen.params) > MAX_PARAMETERS:
        raise InputError(f"A derivation takes at most {MAX_PARAMETERS} parameters. Use fit.")
    if "y" in chosen.names:
        raise InputError("y is the response, so it cannot be a parameter too. Rename it.")
    if (x is None) != (y is None):
        raise InputError("Give both x and y, or neither.")
    if x is None:
        _refuse_repeated_terms(chosen)
        return Derivation(chosen)
    data = pose({"x": x}, y, model)
    if len(data.y) > MAX_POINTS:
        raise InputError(f"An exact derivation takes at most {MAX_POINTS} points. Use fit.")
    solve(data)  # names the cause if the equations have no single solution
    return Derivation(chosen, data)


def _refuse_repeated_terms(model: Model) -> None:
    for j, term in enumerate(model.slopes):
        for k in range(j):
            if (term / model.slopes[k]).is_number:
                raise InputError(
                    f"{model.names[k]} and {model.names[j]} multiply the same term, so they "
                    "cannot be told apart. Remove one."
                )
