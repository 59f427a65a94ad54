"""Least squares for a model that is linear in its parameters.

Raw powers of years or Unix times are almost parallel, and solving with them loses most digits.
So the solve uses well-spread columns that span the same curves, and converts at the end.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from numpy.polynomial import chebyshev

from curvelab.errors import FitError, InputError, listing
from curvelab.maths.inputs import Array, Columns
from curvelab.maths.model import Model
from curvelab.maths.problem import Problem, Solution

EPS = np.finfo(float).eps


@lru_cache(maxsize=128)
def _ladders(model: Model) -> dict[str, list[int]]:
    """For each variable v, the places of the terms 1, v, v², ..., as far as they run unbroken."""
    ladders = {}
    for v in model.variables:
        places: list[int] = []
        while v ** len(places) in model.slopes:
            places.append(model.slopes.index(v ** len(places)))
        if len(places) > 1:
            ladders[v.name] = places
    return ladders


def _in_order(places: list[int], order: list[int]) -> list[int]:
    falls = np.flatnonzero(np.diff([order.index(j) for j in places]) < 0)
    return places[: falls[0] + 1] if len(falls) else places


class Basis:
    """The model's terms, with each ladder of powers swapped for Chebyshev polynomials.

    Given an `order`, a power is swapped only if all lower ones come before it. The first k columns
    in that order then span what the first k terms do. With an empty order, none is swapped.
    """

    def __init__(self, model: Model, x: Columns, order: list[int] | None = None) -> None:
        self.model, self.ladders = model, _ladders(model)
        if order is not None:
            self.ladders = {k: _in_order(v, order) for k, v in self.ladders.items() if order}
        self.frames = {name: frame(x[name]) for name in self.ladders}
        self.only_ladders = len(set().union(*self.ladders.values())) == len(model.params)

    def __call__(self, x: Columns, dtype: Any = float) -> Array:
        p, n = len(self.model.params), len(next(iter(x.values())))
        A = np.empty((n, p), dtype, order="F")
        if not self.only_ladders:
            A[:] = self.model.jacobian(x, np.zeros(p))
        for name, places in self.ladders.items():
            centre, half = self.frames[name]
            A[:, places] = chebyshev.chebvander(
                (x[name].astype(dtype) - centre) / half, len(places) - 1
            )
        return A

    def conversion(self) -> Array:
        """The matrix that turns coefficients of these columns into the model's parameters."""
        T = np.eye(len(self.model.params), dtype=np.longdouble)
        for name, places in self.ladders.items():
            centre, half = self.frames[name]
            P = np.eye(len(places), dtype=np.longdouble)  # row k: the k-th polynomial, by power
            for k in range(1, len(places)):
                times_u = (np.r_[0, P[k - 1, :-1]] - centre * P[k - 1]) / half
                P[k] = times_u if k == 1 else 2 * times_u - P[k - 2]
            T[np.ix_(places, places)] = P.T
        return T

    def rounding(self) -> Array:
        """The relative rounding in each column. Centring a column magnifies it."""
        noise = np.full(len(self.model.params), EPS)
        for name, places in self.ladders.items():
            centre, half = self.frames[name]
            noise[places[1:]] *= 1 + abs(centre) / half
        return noise

    def expression(self, coefficients: Array) -> sp.Expr:
        """Plain powers, or powers of (x - centre) where plain ones would cancel to nonsense."""
        plain, shifted = coefficients.copy(), []
        for name, places in self.ladders.items():
            centre, half = self.frames[name]
            if len(places) > 2 and len(places[1:]) * np.log10(1 + abs(centre) / half) > 6:
                constant, *powers = chebyshev.cheb2poly(np.r_[0, coefficients[places[1:]]])
                plain[places] = [plain[places[0]] + constant, *np.zeros(len(places) - 1)]
                u = sp.Symbol(name) - sp.Float(repr(centre), 17)
                for k, c in enumerate(powers, start=1):
                    shifted.append(
                        sp.Mul(sp.Float(float(c)) / sp.Float(half) ** k, u**k, evaluate=False)
                    )
        return sp.Add(self.model.at((self.conversion() @ plain).astype(float)), *shifted)


def frame(values: Array) -> tuple[float, float]:
    """A round centre, and the distance from it to the farthest value."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low, abs(low) or 1.0
    centre = round((low + high) / 2, 2 - int(np.floor(np.log10(high - low))))
    return centre, max(high - centre, centre - low)


def column_lengths(A: Array) -> Array:
    """The length of each column, safe from overflow. A column of zeros counts as 1."""
    largest = np.abs(A).max(axis=-2, keepdims=True)
    largest[largest == 0] = 1
    lengths = (largest * np.linalg.norm(A / largest, axis=-2, keepdims=True))[..., 0, :]
    return np.where(lengths == 0, 1, lengths)


def triangle(A: Array) -> Array:
    """The R of A = QR."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def redundancy(R: Array, rounding: Array) -> Array | None:
    """Weights that combine unit-length columns to nothing, within their rounding, if any do."""
    _, sizes, directions = np.linalg.svd(R)
    for size, direction in zip(sizes[::-1], directions[::-1]):
        if size < 1e-12 + 4 * np.abs(direction) @ rounding:
            return direction
    return None


def solve_linear(problem: Problem) -> Solution:
    model, x, w = problem.model, problem.x, problem.weights
    basis, p = Basis(model, x), len(model.params)

    def offset(x: Columns) -> Array:  # the part of the formula that has no parameter
        return model(x, np.zeros(p))

    def factor(basis: Basis) -> tuple[Array, Array, float]:
        """The R of [A y] = QR, whose last column is Qᵀy; A's column lengths; its condition."""
        A = basis(x) * w[:, None]
        undefined = np.flatnonzero(~np.isfinite(A.sum(axis=1) + target))
        if len(undefined):
            where = listing(f"{k}[{undefined[0]}] = {v[undefined[0]]:g}" for k, v in x.items())
            raise InputError(f"The formula is undefined at {where}. Drop that row, or change it.")
        lengths = column_lengths(A)
        Ry = triangle(np.column_stack([A / lengths, target * w]))[:p]
        return Ry, lengths, np.linalg.cond(Ry[:, :p])

    target = problem.y - offset(x)
    Ry, lengths, condition = factor(basis)
    if condition > 1e4 and basis.ladders:  # where x spans many decades, plain powers do better
        plain = Basis(model, x, order=[])
        with suppress(InputError):
            if (other := factor(plain))[2] < condition:
                basis, (Ry, lengths, condition) = plain, other
    direction = redundancy(Ry[:, :p], basis.rounding())
    if direction is not None:
        raise FitError(_why_redundant(problem, np.abs(direction) > 1e-6))
    inverse = np.linalg.inv(Ry[:, :p]) / lengths[:, None]
    c = (np.linalg.solve(Ry[:, :p], Ry[:, p]) / lengths).astype(np.longdouble)

    # Converting back cancels digits, so first win a few more, in extended precision.
    if len(target) <= 10_000 and condition < 1e6:
        precise = basis(x, np.longdouble) * w[:, None]
        c += inverse @ (inverse.T @ (precise.T @ (target.astype(np.longdouble) * w - precise @ c)))

    T, coefficients = basis.conversion(), c.astype(float)
    theta = (T @ c).astype(float)
    return Solution(
        theta,
        (T @ inverse).astype(float),
        predict=lambda x: basis(x) @ coefficients + offset(x),
        spread=lambda x: basis(x) @ inverse,
        expression=lambda: basis.expression(c),
    )


def sequential_sums(problem: Problem, order: list[int]) -> Array:
    """How far the sum of squares falls as each term joins the model, in this order."""
    model, w = problem.model, problem.weights
    basis, zeros = Basis(model, problem.x, order), np.zeros(len(order))
    A = basis(problem.x)[:, order] * w[:, None]
    R = triangle(np.column_stack([A / column_lengths(A), problem.residuals(zeros)]))
    return R[: len(order), -1] ** 2


def _why_redundant(problem: Problem, involved: Array) -> str:
    model = problem.model
    names = [name for name, flag in zip(model.names, involved) if flag]
    terms = [term for term, flag in zip(model.slopes, involved) if flag]
    columns = [v.name for v in model.variables if any(term.has(v) for term in terms)]
    for name in columns:
        if np.ptp(problem.x[name]) <= 16 * EPS * np.abs(problem.x[name]).max():
            return f"The column {name} is constant, so its effect cannot be measured. Leave it out."
    if len(names) == 1:
        return f"The term of {names[0]} is zero at every point. Remove it from the model."
    if all(term in model.variables or term == 1 for term in terms) and len(columns) > 1:
        return (
            f"The columns {listing(columns)} are linearly dependent: one repeats or follows from "
            "the rest and the intercept, so their effects cannot be told apart. Leave one out."
        )
    return (
        f"{listing(names)} cannot be told apart on these data: one of their terms follows from "
        "the rest. Remove a term, lower the degree, or spread the points out."
    )
