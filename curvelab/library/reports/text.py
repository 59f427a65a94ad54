"""Numbers as text, rounded for reading, for a report or an explorer's readout."""

import sys
from collections.abc import Sequence

import numpy as np

from curvelab.library.arrays import ROUNDOFF
from curvelab.library.estimate import Estimate

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ROUNDING = 1e-15  # an error below this share of its value is no error at all
PLAIN = {"ŷ": "y", "−": "-", "·": "*", "π": "pi", "χ": "chi", "±": "+/-", "√": "root "}


def number(value: float, digits: int = 4) -> str:
    if np.isnan(value):
        return "undefined"
    text = f"{value + 0.0:.{digits}g}"
    if "e" in text and 1 <= abs(value) < 1e7:
        text = f"{float(text):.0f}"
    mantissa, _, power = text.partition("e")
    return (f"{mantissa}e{int(power)}" if power else text).replace("-", "−")


def with_error(value: float, error: float) -> str:
    """`1.20 ± 0.12`: the error to two digits, and the value to the same place."""
    if not error > ROUNDING * abs(value) or not np.isfinite(error):
        return number(value, 10 if error >= 0 else 6)
    place = int(f"{error:.1e}".split("e")[1]) - 1
    power = int(np.floor(np.log10(max(abs(value), error))))
    if -4 <= power <= 6 or (power > 0 and place <= 0):
        power = 0
    a, b = (
        f"{round(v, -place) / 10.0**power + 0.0:.{max(power - place, 0)}f}" for v in (value, error)
    )
    return (f"({a} ± {b})e{power}" if power else f"{a} ± {b}").replace("-", "−")


def parameters(fit: Estimate) -> dict[str, str]:
    """Each value with its error, as in `1.20 ± 0.12`. An exact fit has no errors to show."""
    exact = fit.chi2 is None and np.abs(fit.residuals).max() <= ROUNDOFF * np.abs(fit._data.y).max()
    errors = {name: error * (not exact) for name, error in fit.stderr.items()}
    shown = {name: with_error(value, errors[name]) for name, value in fit.params.items()}
    return shown | {name: f"{shown[name]} (fixed)" for name in fit._problem.fixed}


def parameter_line(fit: Estimate) -> str:
    return ",   ".join(f"{name} = {value}" for name, value in parameters(fit).items())


def polynomial(coefficients: Sequence[float], digits: int = 3) -> str:
    """`1.6 + 1.2x`, from ascending coefficients, without the cost of sympy."""
    powers = ["", "x", *(f"x{k}".translate(RAISED) for k in range(2, len(coefficients)))]
    terms = [number(c, digits) + power for c, power in zip(coefficients, powers) if c]
    return (" + ".join(terms) or "0").replace("+ −", "− ")


def line(a: float, b: float) -> str:
    return f"ŷ = {a:z.2f}x + {b:z.2f}".replace("+ -", "− ").replace("-", "−")


def printable(text: str) -> str:
    """The text, or a plainer spelling of it if the standard output could not take it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if text.encode(encoding, "replace").decode(encoding) == text:
        return text
    lowered = {raised: digit for digit, raised in RAISED.items()}
    spelled = [
        "^" * (ord(before) not in lowered) + chr(lowered[ord(c)])
        if ord(c) in lowered
        else PLAIN.get(c, c)
        for before, c in zip(" " + text, text)
    ]
    return "".join(spelled).encode(encoding, "replace").decode(encoding)
