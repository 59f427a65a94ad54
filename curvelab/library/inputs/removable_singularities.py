"""Points at which a formula reads 0/0 though its curve goes smoothly by, like sin(x)/x at 0."""

from functools import lru_cache

import numpy as np
import sympy as sp

from curvelab.library.arrays import Array

MAX_SINGULARITIES = 3
MAX_OPERATIONS = 80  # a limit of a longer formula can take sympy minutes
MAX_X = 1e4  # beyond this a NaN is an overflow, and sympy would work out 10^x exactly
UNDEFINED = (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.Limit, sp.AccumBounds)
Singularity = tuple[float, str]  # an x, and the sides that the data come from: "+", "-" or "+-"


def find_singularities(
    expr: sp.Expr, x: sp.Symbol, values: Array, is_nan: Array
) -> tuple[Singularity, ...]:
    """Of the values of x at which the formula gave NaN, those where it has a finite limit."""
    found = []
    suspects = np.unique(values[is_nan & (np.abs(values) <= MAX_X)])
    # Limits are slow, so try only the few suspects nearest to zero.
    for point in sorted(suspects.tolist(), key=abs)[:MAX_SINGULARITIES]:
        sides = "+" if values.max() > point else ""
        if values.min() < point:
            sides += "-"
        if sides and _limit(expr, x, point, sides) is not None:
            found.append((point, sides))
    return tuple(found)


def with_limits(expr: sp.Expr, x: sp.Symbol, singularities: tuple[Singularity, ...]) -> sp.Expr:
    """A piecewise expression: the limit at each singularity that has one, and `expr` elsewhere."""
    pieces = [(_limit(expr, x, point, sides), sp.Eq(x, point)) for point, sides in singularities]
    return sp.Piecewise(*(piece for piece in pieces if piece[0] is not None), (expr, True))


@lru_cache(maxsize=256)
def _limit(expr: sp.Expr, x: sp.Symbol, point: float, sides: str) -> sp.Expr | None:
    """None if the expression has a value at the point already, or no finite limit."""
    exact = sp.Rational(repr(point))
    if sp.count_ops(expr) > MAX_OPERATIONS or not expr.xreplace({x: exact}).has(*UNDEFINED):
        return None
    # A limit such as that of x^k depends on the parameters' signs. Take them to be positive.
    positive = {symbol: sp.Dummy(positive=True) for symbol in expr.free_symbols - {x}}
    try:
        limit = sp.limit(expr.xreplace(positive), x, exact, sides)
    except (ValueError, NotImplementedError, sp.PoleError):
        return None
    if limit.has(*UNDEFINED):
        return None
    return limit.xreplace({dummy: symbol for symbol, dummy in positive.items()})
