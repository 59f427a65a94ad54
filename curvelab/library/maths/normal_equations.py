"""The four steps of lesson 02, in symbols, for any model that is linear in its parameters.

Such a model is ŷ = b₁f₁(x) + b₂f₂(x) + …, and each parameter gives one equation: Σ fⱼ·r = 0.
A system of them is kept as one matrix, with a row for each equation: the coefficient of each
parameter, and then the known side.
"""

from collections.abc import Sequence

import sympy as sp

i = sp.Symbol("i", integer=True, positive=True)
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")


def total_of_squares(fitted: sp.Expr, n: sp.Symbol) -> sp.Expr:
    """Step 1: write down T."""
    return sp.Sum((y[i] - fitted) ** 2, (i, 1, n))


def known_functions(fitted: sp.Expr, params: Sequence[sp.Symbol]) -> list[sp.Expr]:
    """Step 2: differentiate. By the chain rule ∂T/∂bⱼ = −2 Σ fⱼ·r, where fⱼ is ∂ŷ/∂bⱼ."""
    return [fitted.diff(b) for b in params]


def one_point(fitted: sp.Expr, params: Sequence[sp.Symbol]) -> sp.Matrix:
    """Step 3: set each to zero, and sort its terms. This is what point i adds to the system."""
    functions = known_functions(fitted, params)
    known = y[i] - fitted.xreplace(dict.fromkeys(params, sp.S.Zero))
    return sp.Matrix([[f * g for g in (*functions, known)] for f in functions])


def summed_over_n(system: sp.Matrix, n: sp.Symbol) -> sp.Matrix:
    """Add up any n points. A constant comes outside its sum, and Σ1 is n."""

    def total(term: sp.Expr) -> sp.Expr:
        constant, rest = term.as_independent(i, as_Add=False)
        return constant * (n if rest == 1 else sp.Sum(rest, (i, 1, n)))

    def split(entry: sp.Expr) -> sp.Expr:
        return sp.Add(*map(total, sp.Add.make_args(sp.expand_mul(entry, deep=False))))

    return system.applyfunc(split)


def summed_over_data(system: sp.Matrix, xs: Sequence[sp.Expr], ys: Sequence[sp.Expr]) -> sp.Matrix:
    """Add up these points, so that every sum becomes a number."""
    points = [{x[i]: xi, y[i]: yi} for xi, yi in zip(xs, ys)]
    return system.applyfunc(lambda entry: sp.Add(*(entry.xreplace(point) for point in points)))


def solve(system: sp.Matrix) -> list[sp.Expr]:
    """Step 4: solve, by Cramer's rule. As in the lesson, each sum first gets a short name."""
    short = {entry: sp.Dummy() for entry in system if entry != 0}
    long = {name: entry for entry, name in short.items()}
    A, known = system.xreplace(short)[:, :-1], system.xreplace(short)[:, -1]

    def determinant(matrix: sp.Matrix) -> sp.Expr:
        return matrix.det(method="laplace").xreplace(long)

    bottom = determinant(A)
    tops = [sp.Matrix.hstack(A[:, :j], known, A[:, j + 1 :]) for j in range(A.cols)]
    return [determinant(top) / bottom for top in tops]
