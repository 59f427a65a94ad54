"""The size to expect of each parameter, by dimensional analysis.

Terms that are added have the same size, the argument of a function has size 1, and the whole
formula has the size of y. In logarithms these are linear equations, so a rate comes out near 1/x
and a width near x, in picoseconds or in years.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy as sp

from curvelab.library.arrays import Array
from curvelab.library.inputs.formula import KINKS, Formula
from curvelab.library.inputs.groups import Grouped
from curvelab.library.inputs.problem import Problem

# Two of the equations have small weights, so that they decide only what the others leave open.
WHOLE_IS_Y = 0.1
BASE_IS_ONE = 0.01
LARGEST_LOG = 700  # of a float


class Dimensions:
    """Row j of `exponents`, times the logs of the known sizes, gives log|parameter j|.

    The known sizes are those of the variables, of any function of them that has no parameter, of
    y, and of the constant e. So in A·exp(−kx), A has the row (0, 1, 0) and k has (−1, 0, 0).
    """

    def __init__(self, model: Formula) -> None:
        self.p = len(model.params)
        functions = sorted(model.expr.atoms(sp.Function, sp.Pow), key=str)
        known = [f for f in functions if not (f.is_number or f.has(*model.params) or _is_power(f))]
        self.known_values = model.compile([*model.xs, *known])
        # Any log size is a vector: its coefficient for each of these atoms, then for y and for e.
        self._atoms = [*model.params, *model.xs, *known]
        *self._atom_sizes, y_size, self._e_size = np.eye(len(self._atoms) + 2)
        # Walk the formula to gather the equations. Each is a log size that must be zero.
        self._equations: list[Array] = []
        self._equations.append(WHOLE_IS_Y * (self._log_size(model.expr) - y_size))
        # Solve them for the parameters, by least squares.
        E = np.array(self._equations)
        self.exponents = -np.linalg.lstsq(E[:, : self.p], E[:, self.p :])[0]

    def _log_size(self, expr: sp.Expr) -> Array:
        """The log of an expression's size. What it demands of its arguments joins the equations."""
        if expr.is_number:
            return self._e_size * np.log(abs(float(expr)) or 1)
        if expr in self._atoms:
            return self._atom_sizes[self._atoms.index(expr)]
        sizes = [self._log_size(argument) for argument in expr.args if argument != 0]
        if expr.is_Mul:
            return np.sum(sizes, axis=0)
        if expr.is_Add or isinstance(expr, KINKS):
            return self._log_size_of_sum(sizes)
        if _is_power(expr):
            return sizes[0] * float(expr.exp)
        if expr.is_Pow:  # an unknown exponent is taken to be about 1
            self._equations += [sizes[1], BASE_IS_ONE * sizes[0]]
            return sizes[0]
        # Any other function has an argument of size 1, and a value of size 1.
        self._equations += sizes
        return 0 * self._e_size

    def _log_size_of_sum(self, sizes: list[Array]) -> Array:
        # Each term has the size of a reference term: one with no parameter, if there is any.
        reference = next((size for size in sizes if not size[: self.p].any()), sizes[0])
        self._equations += [size - reference for size in sizes]
        # But in x − 1990, the sum's size is that of x's range, and not of the number.
        varying = next((size for size in sizes if size[self.p : -2].any()), reference)
        has_number = reference[-1] != 0
        return varying if has_number and not varying[: self.p].any() else reference


dimensions_of = lru_cache(maxsize=128)(Dimensions)


def _is_power(expr: sp.Expr) -> bool:
    """Whether it is a power with a number for its exponent."""
    return expr.is_Pow and expr.exp.is_number


def known_log_sizes(problem: Problem) -> tuple[Array, Array]:
    """What `Dimensions.exponents` multiplies, in two versions.

    The first takes a variable's size to be its range, and the second its largest magnitude.
    """
    model = problem.model.formula
    known = dimensions_of(model).known_values(problem.data.x, np.zeros(len(model.names)))
    known = [values[np.isfinite(values)] for values in known]
    magnitudes = [np.abs(values).max(initial=0) or 1 for values in known]
    ranges = [np.ptp(values) if len(values) else 0 for values in known]
    y_and_e = [np.abs(problem.data.y).max() or 1, np.e]
    by_range = np.where(ranges, ranges, magnitudes)
    return np.log([*by_range, *y_and_e]), np.log([*magnitudes, *y_and_e])


def typical_sizes(problem: Problem) -> Array:
    if isinstance(problem.model, Grouped):  # each run's parameters are like the base model's
        sizes = np.empty(len(problem.model.names))
        sizes[problem.model.indices] = typical_sizes(replace(problem, model=problem.model.formula))
        return sizes
    logs = dimensions_of(problem.model.formula).exponents @ known_log_sizes(problem)[0]
    return np.exp(logs.clip(-LARGEST_LOG, LARGEST_LOG))
