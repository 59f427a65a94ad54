"""The functions and powers that a formula may use.

sympy computes exactly, so 9^9^9^9 would never finish. Each part is checked as it is built.
"""

from collections.abc import Callable

import sympy as sp

from curvelab.library.errors import InputError

MAX_POWER = 1000
TOO_LARGE = (
    "The formula holds a number that is too large. Keep numbers between 1e-300 and 1e300, "
    f"and powers up to {MAX_POWER}."
)

SYMPY_NAMES = (
    *("exp", "log", "sqrt", "sin", "cos", "tan", "erf", "sinh", "cosh", "tanh"),
    *("asin", "acos", "atan", "asinh", "acosh", "atanh", "sinc", "erfc"),
)
FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    **{name: getattr(sp, name) for name in SYMPY_NAMES},
    "arcsin": sp.asin,
    "arccos": sp.acos,
    "arctan": sp.atan,
    "ln": sp.log,
    "abs": sp.Abs,
    "max": sp.Max,
    "min": sp.Min,
    "log10": lambda z: sp.log(z, 10),
    "log2": lambda z: sp.log(z, 2),
}
# These two are functions only before a bracket, since gamma is a common name for a parameter.
CALLABLE = FUNCTIONS | {"gamma": sp.gamma, "factorial": sp.factorial}
MAX_FACTORIAL = 170  # a larger one is no float


def checked(expr: sp.Expr) -> sp.Expr:
    """The expression, unless it holds a constant that is no ordinary float."""
    if expr.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or (expr.is_number and not expr.is_real):
        raise InputError("The formula divides by zero, or has a part that is not a real number.")
    if (
        _has_fraction_beyond(expr, 10**320)
        or any(p.exp.is_number and abs(p.exp) > MAX_POWER for p in expr.atoms(sp.Pow))
        or (expr.is_number and abs(float(expr)) > 1e300)
    ):
        raise InputError(TOO_LARGE)
    return expr


def _has_fraction_beyond(expr: sp.Expr, limit: int) -> bool:
    """Whether any integer, numerator or denominator in the expression exceeds the limit."""
    return any(max(abs(r.p), r.q) > limit for r in expr.atoms(sp.Rational))


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """base^exponent, checked."""
    if base is sp.E:
        return call("exp", [exponent])
    if exponent.is_number and abs(exponent) > MAX_POWER:
        raise InputError(TOO_LARGE)
    # sympy would work out an exact power or root of any size, however long that took.
    is_long_root = base.is_number and not exponent.is_Integer and len(str(base)) > 30
    if is_long_root or _has_fraction_beyond(exponent, MAX_POWER):
        base = base.evalf(17)
    return checked(base**exponent)


def call(name: str, arguments: list[sp.Expr]) -> sp.Expr:
    """One of the CALLABLE functions applied to its arguments, checked."""
    if name in ("max", "min"):
        if not 2 <= len(arguments) <= 6:
            raise InputError(f"{name} takes two to six values, as in {name}(x - c, 0).")
        return FUNCTIONS[name](*arguments, evaluate=False)
    if len(arguments) != 1:
        raise InputError(f"{name} takes one value. Write decimals with a point, as in 1.5.")
    if name == "exp":  # sympy turns exp(c*log(z)) into z**c, so c is a power too
        for term in sp.Add.make_args(arguments[0]):
            if term.has(sp.log) and abs(term.as_coeff_Mul()[0]) > MAX_POWER:
                raise InputError(TOO_LARGE)
    if name not in FUNCTIONS and arguments[0].is_number and abs(arguments[0]) > MAX_FACTORIAL:
        raise InputError(TOO_LARGE)
    return checked(CALLABLE[name](arguments[0]))
