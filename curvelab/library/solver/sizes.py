"""The size to expect of each parameter, by dimensional analysis.

Terms that are added have the same size, the argument of a function has size 1, and the whole
formula has the size of y. In logarithms these are linear equations, so a rate comes out near 1/x
and a width near x, in picoseconds or in years.
"""

from functools import lru_cache

import numpy as np
import sympy as sp

from curvelab.library.arrays import Array
from curvelab.library.inputs.formula import KINKS, Formula
from curvelab.library.inputs.problem import Problem

# Two of the equations are weak, so that they decide only what the others leave open.
WHOLE_IS_Y = 0.1
BASE_IS_ONE = 0.01
LARGEST_LOG = 700  # of a float


class Units:
    """Row j of `powers` gives log|parameter j| from the logs of the known parts, of y and of e.

    The known parts are the variables, and then any function of them that has no parameter.
    """

    def __init__(self, model: Formula) -> None:
        self.params, p = model.params, len(model.params)
        functions = sorted(model.expr.atoms(sp.Function, sp.Pow), key=str)
        known = [f for f in functions if not (f.is_number or f.has(*self.params) or _is_power(f))]
        self.parts = [*model.params, *model.xs, *known]
        self.known = model.compile([*model.xs, *known])
        self.unit, self.equations = np.eye(len(self.parts) + 2), list[Array]()
        self.equations.append(WHOLE_IS_Y * (self.size(model.expr) - self.unit[-2]))
        E = np.array(self.equations)
        self.powers = -np.linalg.lstsq(E[:, :p], E[:, p:])[0]

    def size(self, e: sp.Expr) -> Array:
        """The log of an expression's size. What that demands of its pieces joins `equations`."""
        p, constant = len(self.params), self.unit[-1]
        if e.is_number:
            return constant * np.log(abs(float(e)) or 1)
        if e in self.parts:
            return self.unit[self.parts.index(e)]
        pieces = [self.size(a) for a in e.args if a != 0]
        if e.is_Mul:
            return np.sum(pieces, axis=0)
        if e.is_Add or isinstance(e, KINKS):
            anchor = next((piece for piece in pieces if not piece[:p].any()), pieces[0])
            moving = next((piece for piece in pieces if piece[p:-2].any()), anchor)
            self.equations.extend(piece - anchor for piece in pieces)
            return moving if anchor[-1] and not moving[:p].any() else anchor
        if _is_power(e):
            return pieces[0] * float(e.exp)
        if e.is_Pow:  # an unknown exponent is taken to be about 1
            self.equations.extend([pieces[1], BASE_IS_ONE * pieces[0]])
            return pieces[0]
        self.equations.extend(pieces)
        return 0 * constant


units = lru_cache(maxsize=128)(Units)


def _is_power(e: sp.Expr) -> bool:
    return e.is_Pow and e.exp.is_number


def log_sizes(problem: Problem) -> tuple[Array, Array]:
    """What `Units.powers` multiplies: with each known part sized by its range, and by its value."""
    model, data = problem.model.formula, problem.data
    known = [v[np.isfinite(v)] for v in units(model).known(data.x, np.zeros(len(model.names)))]
    values = [np.abs(v).max(initial=0) or 1 for v in known]
    ranges = [(np.ptp(v) if len(v) else 0) or value for v, value in zip(known, values)]
    rest = [np.abs(data.y).max() or 1, np.e]
    return np.log([*ranges, *rest]), np.log([*values, *rest])


def typical_sizes(problem: Problem) -> Array:
    logs = units(problem.model.formula).powers @ log_sizes(problem)[0]
    return np.exp(logs.clip(-LARGEST_LOG, LARGEST_LOG))
