"""Points at which a formula reads 0/0 though its curve goes smoothly by, like sin(x)/x at 0."""

from functools import lru_cache

import numpy as np
import sympy as sp

from curvelab.library.arrays import Array

MOST_HOLES = 3
MOST_OPERATIONS = 80  # a limit of a longer formula can take sympy minutes
FARTHEST = 1e4  # beyond this x a NaN is an overflow, and sympy would work out 10^x exactly
UNDEFINED = (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.Limit, sp.AccumBounds)
Hole = tuple[float, str]  # an x, and the sides that the data come from: "+", "-" or "+-"


def find_holes(expr: sp.Expr, x: sp.Symbol, suspects: Array, values: Array) -> tuple[Hole, ...]:
    """Of the suspects among the data's values, those where the formula has only a limit."""
    holes = []
    suspects = np.unique(suspects[np.abs(suspects) <= FARTHEST])
    for at in suspects[np.argsort(np.abs(suspects))[:MOST_HOLES]].tolist():
        sides = "+" * bool(np.any(values > at)) + "-" * bool(np.any(values < at))
        if sides and _limit(expr, x, (at, sides)) is not None:
            holes.append((at, sides))
    return tuple(holes)


def filled_in(expr: sp.Expr, x: sp.Symbol, holes: tuple[Hole, ...]) -> sp.Expr:
    limits = [(_limit(expr, x, hole), sp.Eq(x, hole[0])) for hole in holes]
    return sp.Piecewise(*(pair for pair in limits if pair[0] is not None), (expr, True))


@lru_cache(maxsize=256)
def _limit(expr: sp.Expr, x: sp.Symbol, hole: Hole) -> sp.Expr | None:
    """None if the expression has a value there already, or no finite limit."""
    at, sides = sp.Rational(repr(hole[0])), hole[1]
    if sp.count_ops(expr) > MOST_OPERATIONS or not expr.xreplace({x: at}).has(*UNDEFINED):
        return None
    positive = {s: sp.Dummy(positive=True) for s in expr.free_symbols - {x}}
    try:
        limit = sp.limit(expr.xreplace(positive), x, at, sides)
    except (ValueError, NotImplementedError, sp.PoleError):
        return None
    return None if limit.has(*UNDEFINED) else limit.xreplace({v: k for k, v in positive.items()})
