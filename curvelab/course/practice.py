"""Fresh line-fitting problems whose numbers are kind to hand calculation."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from curvelab.library.inputs.values import whole_number

from .checking.exercise import Exercise
from .checking.verdict import Note, Verdict


def _format(value: Fraction | int) -> str:
    return f"{float(value):g}".replace("-", "−")


@dataclass(frozen=True, repr=False)
class Practice:
    """Fit ŷ = ax + b to these points. The answers are exact fractions."""

    x: tuple[int, ...]
    y: tuple[int, ...]

    @property
    def sums(self) -> tuple[int, int, int, int, int]:
        """n, Σx, Σy, Σx² and Σxy."""
        x, y = np.array(self.x), np.array(self.y)
        return len(x), sum(self.x), sum(self.y), int(x @ x), int(x @ y)

    @property
    def a(self) -> Fraction:
        n, sx, sy, sxx, sxy = self.sums
        return Fraction(n * sxy - sx * sy, n * sxx - sx**2)

    @property
    def b(self) -> Fraction:
        return (sum(self.y) - self.a * sum(self.x)) / len(self.x)

    @property
    def residuals(self) -> list[Fraction]:
        return [y - self.a * x - self.b for x, y in zip(self.x, self.y)]

    @property
    def points(self) -> str:
        return ", ".join(f"({x}, {y})" for x, y in zip(self.x, self.y))

    @property
    def working(self) -> list[str]:
        """The solution by hand, a line for each step."""
        n, sx, sy, sxx, sxy = self.sums
        total = sum((r**2 for r in self.residuals), Fraction())
        return [
            f"Sums: n = {n}, Σx = {sx}, Σy = {sy}, Σx² = {sxx}, Σxy = {sxy}.",
            f"Normal equations: {sy} = {n}b + {sx}a and {sxy} = {sx}b + {sxx}a.",
            f"{n} times the second, minus {sx} times the first: "
            f"{_format(n * sxy - sx * sy)} = {n * sxx - sx**2}a, so a = {_format(self.a)}.",
            f"Back in the first: {n}b = {_format(n * self.b)}, so b = {_format(self.b)}.",
            f"Residuals: {', '.join(map(_format, self.residuals))}. T = {_format(total)}.",
        ]

    @property
    def solution(self) -> Note:
        return Note("\n".join(f"{k}. {line}" for k, line in enumerate(self.working, start=1)))

    def check(self, a: Any = ..., b: Any = ...) -> Verdict:
        right = float(self.a), float(self.b)
        mistakes = {
            right[::-1]: "Those are swapped: a is the slope, and b the intercept.",
            (right[0], -right[1]): "The slope is right. Check the sign of b.",
        }
        return Exercise(right, mistakes, hint="Check your four sums first.").check((a, b))

    def __repr__(self) -> str:
        return f"Fit ŷ = ax + b to {self.points}."

    def _repr_markdown_(self) -> str:
        return repr(self)


def practice(seed: int = 0) -> Practice:
    """Five points with small whole coordinates, whose a and b have at most one decimal."""
    rng = np.random.default_rng(whole_number(seed, "seed", 0, 2**63))
    while True:
        x = np.sort(rng.choice(8, 5, replace=False))
        slope = rng.choice([-1, 1]) * rng.uniform(0.6, 2)
        y = np.rint(slope * x + rng.normal(0, 1, 5)).astype(int)
        problem = Practice(tuple(x.tolist()), tuple((y - y.min() + rng.integers(0, 5)).tolist()))
        a, b = problem.a, problem.b
        one_decimal = 10 * a % 1 == 10 * b % 1 == 0
        mistakes_show = a and b and a != b  # a swap or a wrong sign gives another answer
        if one_decimal and mistakes_show and any(problem.residuals):
            return problem
