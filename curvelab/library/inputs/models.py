"""What every model offers, and the models that need no sympy: lines, polynomials and planes.

A `Model` is a `Polynomial`, a `Formula`, or `Grouped` runs of one. Its parameters travel as a
sequence `theta`, in the order of `names`. The *term* of a parameter is the curve's derivative by
it: its column of the design matrix. The first two have the methods of `Polynomial`, and these:

names      the parameters
variables  the predictors that the curve uses
powers     each term as a `Power`, or None if it is neither 1 nor a plain power of a variable
linear     the indices of parameters that enter linearly while the others stay fixed
nonlinear  the indices of those others
is_linear  whether there are none of those
constants  the indices of parameters whose term is a number: intercepts
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Union

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError

from .powers import ONE, Power

if TYPE_CHECKING:
    from .formula import Formula
    from .groups import Grouped

MAX_DEGREE = 50


@dataclass(frozen=True)
class Polynomial:
    """A sum of parameters, each times a power of one variable."""

    names: tuple[str, ...]
    variables: tuple[str, ...]
    powers: tuple[Power, ...]
    centres: tuple[tuple[int, float], ...] = ()  # (j, c) makes term j a power of x − c

    is_linear = True
    has_kinks = False
    nonlinear: ClassVar[list[int]] = []

    @property
    def linear(self) -> list[int]:
        return list(range(len(self.names)))

    @property
    def constants(self) -> list[int]:
        return [self.powers.index(ONE)]

    def __call__(self, x: Columns, theta: Any) -> Array:
        """The height of the curve at each point."""
        return self.jacobian(x, theta) @ theta

    @np.errstate(over="ignore")
    def jacobian(self, x: Columns, theta: Any) -> Array:
        """The terms at each point, with a last axis that runs over the parameters."""
        centres = dict(self.centres)
        # ONE names no variable, so its column of ones is the first variable to the power 0.
        terms = [
            (x[variable or self.variables[0]] - centres.get(j, 0)) ** k
            for j, (variable, k) in enumerate(self.powers)
        ]
        return np.moveaxis(np.array(terms), 0, -1)

    def derivative(self, x: Columns, theta: Any, order: int = 1) -> Array:
        """Of the curve, with respect to its one predictor."""
        values = x[self.variables[0]]
        total = np.zeros(values.shape)
        for b, (_, k) in zip(theta, self.powers):
            if k >= order:
                total = total + b * math.perm(k, order) * values ** (k - order)
        return total

    def offset(self, x: Columns) -> float:
        """The part of a linear model that has no parameter. A polynomial has none."""
        return 0.0

    def term(self, j: int) -> tuple[str, list[str]]:
        """Term j as sympy would print it, and the variables in it: ("x**2", ["x"])."""
        variable, k = self.powers[j]
        if k == 0:
            return "1", []
        return (variable if k == 1 else f"{variable}**{k}"), [variable]

    def about(self, centres: Mapping[int, float]) -> "Polynomial":
        """The model expanded about other origins: term j becomes a power of x − centres[j]."""
        return replace(self, centres=tuple(centres.items()))

    @cached_property
    def formula(self) -> "Formula":
        """The same model as a sympy expression, for work that needs one. This imports sympy."""
        from .formula import Formula

        return Formula.of_powers(self.names, self.variables, self.powers).about(dict(self.centres))


Model = Union[Polynomial, "Formula", "Grouped"]
LINE = Polynomial(("a", "b"), ("x",), (("x", 1), ONE))


# These two are cached, so that each model's `formula` is built and compiled only once.
@lru_cache
def polynomial(degree: int, variable: str) -> Polynomial:
    """b0 + b1·x + …, or c0 + c1·x + … if the variable's name could clash with those."""
    letter = "c" if variable.startswith("b") else "b"
    names = tuple(f"{letter}{k}" for k in range(degree + 1))
    return Polynomial(names, (variable,), (ONE, *((variable, k) for k in range(1, degree + 1))))


@lru_cache
def plane(columns: tuple[str, ...]) -> Polynomial:
    """An intercept, and a coefficient for each column, which reports under the column's name."""
    if "intercept" in columns:
        raise InputError("The model adds its own 'intercept'. Drop that column, or rename it.")
    return Polynomial(("intercept", *columns), columns, (ONE, *((name, 1) for name in columns)))
