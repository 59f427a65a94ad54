"""What every model offers, and the models that need no sympy: lines, polynomials and planes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError

if TYPE_CHECKING:
    from curvelab.library.inputs.formula import Formula

MAX_DEGREE = 50
Power = tuple[str, int]  # a variable and its exponent
ONE: Power = ("", 0)


class Model(ABC):
    """A curve with parameters. Their values travel as a sequence `theta`, in the order of `names`.

    The term of a parameter is the curve's derivative by it: its column of the design matrix.
    """

    names: tuple[str, ...]
    variables: tuple[str, ...]
    powers: Sequence[Power | None]  # each term, if it is 1 or a plain power of a variable
    linear: Sequence[int]  # the places of parameters that, with the others held, enter linearly
    constants: Sequence[int]  # the places of parameters whose term is a number: intercepts

    @cached_property
    def nonlinear(self) -> list[int]:
        return [j for j in range(len(self.names)) if j not in self.linear]

    @property
    def is_linear(self) -> bool:
        return not self.nonlinear

    @abstractmethod
    def __call__(self, x: Columns, theta: Any) -> Array: ...

    @abstractmethod
    def jacobian(self, x: Columns, theta: Any) -> Array:
        """The terms at each point, with a last axis that runs over the parameters."""

    @abstractmethod
    def offset(self, x: Columns) -> Array | float:
        """The part of a linear model that has no parameter."""

    @abstractmethod
    def term(self, j: int) -> tuple[str, list[str]]:
        """A term as sympy would print it, and the variables in it."""

    @abstractmethod
    def about(self, centres: Mapping[int, float]) -> "Model":
        """The same model, with the powers at these places taken of (x − centre)."""

    @property
    @abstractmethod
    def formula(self) -> "Formula":
        """The same model in sympy's terms."""


@dataclass(frozen=True)
class Polynomial(Model):
    """A sum of parameters, each times a power of one variable."""

    names: tuple[str, ...]
    variables: tuple[str, ...]
    powers: tuple[Power, ...]
    centres: tuple[tuple[int, float], ...] = ()

    @cached_property
    def linear(self) -> list[int]:  # type: ignore[override]
        return list(range(len(self.names)))

    @cached_property
    def constants(self) -> list[int]:  # type: ignore[override]
        return [self.powers.index(ONE)]

    def __call__(self, x: Columns, theta: Any) -> Array:
        return self.jacobian(x, theta) @ theta

    @np.errstate(over="ignore")
    def jacobian(self, x: Columns, theta: Any) -> Array:
        centres = dict(self.centres)
        terms = [
            (x[variable or self.variables[0]] - centres.get(j, 0)) ** k
            for j, (variable, k) in enumerate(self.powers)
        ]
        return np.array(terms).T

    def offset(self, x: Columns) -> float:
        return 0.0

    def term(self, j: int) -> tuple[str, list[str]]:
        variable, k = self.powers[j]
        return {0: "1", 1: variable}.get(k, f"{variable}**{k}"), [variable] if k else []

    def about(self, centres: Mapping[int, float]) -> "Polynomial":
        return replace(self, centres=tuple(centres.items()))

    @cached_property
    def formula(self) -> "Formula":
        from curvelab.library.inputs.formula import Formula

        return Formula.of_powers(self.names, self.variables, self.powers).about(dict(self.centres))


LINE = Polynomial(("a", "b"), ("x",), (("x", 1), ONE))


@lru_cache(maxsize=64)
def polynomial(degree: int, variable: str) -> Polynomial:
    letter = "c" if variable.startswith("b") else "b"
    names = tuple(f"{letter}{k}" for k in range(degree + 1))
    return Polynomial(names, (variable,), (ONE, *((variable, k) for k in range(1, degree + 1))))


@lru_cache(maxsize=64)
def plane(columns: tuple[str, ...]) -> Polynomial:
    """An intercept, and a coefficient for each column, which reports under the column's name."""
    if "intercept" in columns:
        raise InputError("The model adds its own 'intercept'. Drop that column, or rename it.")
    return Polynomial(("intercept", *columns), columns, (ONE, *((name, 1) for name in columns)))
