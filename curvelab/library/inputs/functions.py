"""The functions and powers that a formula may use, built so that no number can run away."""

from collections.abc import Callable
from typing import NoReturn

import sympy as sp

from curvelab.library.errors import InputError

MAX_POWER = 1000

FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    **{name: getattr(sp, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "erf")},
    **{name: getattr(sp, name) for name in ("sinh", "cosh", "tanh", "asin", "acos", "atan")},
    **{name: getattr(sp, name) for name in ("asinh", "acosh", "atanh", "sinc", "erfc")},
    **{"arcsin": sp.asin, "arccos": sp.acos, "arctan": sp.atan, "ln": sp.log},
    **{"abs": sp.Abs, "max": sp.Max, "min": sp.Min},
    "log10": lambda z: sp.log(z, 10),
    "log2": lambda z: sp.log(z, 2),
}


def too_large() -> NoReturn:
    raise InputError(
        f"The formula holds a number that is too large. Keep numbers between 1e-300 and 1e300, "
        f"and powers up to {MAX_POWER}."
    )


def checked(expr: sp.Expr) -> sp.Expr:
    """Stop at the first constant that is no ordinary float, before sympy builds on it."""
    if expr.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or (expr.is_number and not expr.is_real):
        raise InputError("The formula divides by zero, or has a part that is not a real number.")
    if any(max(abs(r.p), r.q) > 10**320 for r in expr.atoms(sp.Rational)):
        too_large()
    if any(p.exp.is_number and abs(p.exp) > MAX_POWER for p in expr.atoms(sp.Pow)):
        too_large()
    if expr.is_number and abs(float(expr)) > 1e300:
        too_large()
    return expr


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base is sp.E:
        return call("exp", [exponent])
    if exponent.is_number and abs(exponent) > MAX_POWER:
        too_large()
    # sympy would work out an exact power or root of any size, however long that took.
    long_power = any(max(abs(r.p), r.q) > MAX_POWER for r in exponent.atoms(sp.Rational))
    long_root = base.is_number and not exponent.is_Integer and len(str(base)) > 30
    if long_power or long_root:
        base = base.evalf(17)
    return checked(base**exponent)


def call(name: str, arguments: list[sp.Expr]) -> sp.Expr:
    if name in ("max", "min"):
        if not 2 <= len(arguments) <= 6:
            raise InputError(f"{name} takes two to six values, as in {name}(x - c, 0).")
        return FUNCTIONS[name](*arguments, evaluate=False)
    if len(arguments) != 1:
        raise InputError(f"{name} takes one value. Write decimals with a point, as in 1.5.")
    if name == "exp":  # sympy turns exp(c*log(z)) into z**c
        for term in sp.Add.make_args(arguments[0]):
            if term.has(sp.log) and abs(term.as_coeff_Mul()[0]) > MAX_POWER:
                too_large()
    return checked(FUNCTIONS[name](arguments[0]))
