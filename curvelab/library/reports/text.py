"""Numbers as text, rounded for reading, for a report or an explorer's readout."""

import re
import sys
from collections.abc import Sequence

import numpy as np

from curvelab.library.arrays import ROUNDOFF
from curvelab.library.estimate import Estimate

TO_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
NEGLIGIBLE_ERROR = 1e-15  # an error below this fraction of its value is no error at all
TO_ASCII = str.maketrans(
    {"ŷ": "y", "−": "-", "·": "*", "π": "pi", "χ": "chi", "±": "+/-", "√": "root ", "∞": "inf"}
    | {chr(raised): chr(plain) for plain, raised in TO_SUPERSCRIPTS.items()}
)


def number(value: float, digits: int = 4) -> str:
    """The value to this many significant digits, with a true minus sign: `−1.235e−7`."""
    if np.isnan(value):
        return "undefined"
    text = f"{value + 0.0:.{digits}g}"  # adding zero turns −0 into 0
    if "e" in text and 1 <= abs(value) < 1e7:  # 12350 reads better than 1.235e4
        text = f"{float(text):.0f}"
    mantissa, _, exponent = text.partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else text).replace("-", "−")


def with_error(value: float, error: float) -> str:
    """`1.20 ± 0.12`: the error to two digits, and the value to the same decimal place."""
    if not np.isfinite(error):
        return number(value, 6)
    if error <= NEGLIGIBLE_ERROR * abs(value):
        return number(value, 10)
    # The power of ten of the error's second digit, which is the last digit shown.
    last_place = int(f"{error:.1e}".split("e")[1]) - 1
    # Use plain notation for exponents from −4 to 6, and above that if the units digit is shown.
    exponent = int(np.floor(np.log10(max(abs(value), error))))
    if -4 <= exponent <= 6 or (exponent > 0 and last_place <= 0):
        exponent = 0
    decimals = max(exponent - last_place, 0)
    text = " ± ".join(
        f"{round(v, -last_place) / 10.0**exponent:z.{decimals}f}" for v in (value, error)
    )
    return (f"({text})e{exponent}" if exponent else text).replace("-", "−")


def with_interval(value: float, low: float, high: float) -> str:
    """`43.4 (95%: −∞ to 49.1)`. An end has two digits of its distance from the value."""

    def shown(end: float, distance: float) -> str:
        if not np.isfinite(end):
            return "∞" if end > 0 else "−∞"
        if not (end and 0 < distance < np.inf):
            return number(end)
        exponent = int(np.floor(np.log10(abs(end))))
        last_place = min(exponent, int(np.floor(np.log10(distance)))) - 1
        if exponent >= -4 and last_place < 0:  # keep any trailing zeros
            return f"{end:.{-last_place}f}".replace("-", "−")
        return number(end, exponent - last_place + 1)

    below = value - low
    above = high - value
    nearer = min(below or np.inf, above or np.inf)
    return f"{shown(value, nearer)} (95%: {shown(low, below)} to {shown(high, above)})"


def parameters(fit: Estimate) -> dict[str, str]:
    """Each value with its error, as in `1.20 ± 0.12`, or its interval if ± would mislead."""
    rounding = ROUNDOFF * np.abs(fit._data.y).max()
    is_exact = fit.chi2 is None and np.abs(fit.residuals).max() <= rounding
    is_exact &= not fit._problem.systematics.sources
    texts = {}
    for name, error in fit.stderr.items():
        # An exact fit's errors become zero, except that NaN stays NaN.
        texts[name] = with_error(fit.params[name], 0 * error if is_exact else error)
        if name in fit._lopsided:
            texts[name] = with_interval(fit.params[name], *fit._lopsided[name])
        if name in fit._problem.fixed:
            texts[name] += " (fixed)"
    return texts


def parameter_line(fit: Estimate) -> str:
    """All the parameters on one line: `a = 1.20 ± 0.12,   b = 1.60 ± 0.38`."""
    return ",   ".join(f"{name} = {value}" for name, value in parameters(fit).items())


def polynomial(coefficients: Sequence[float], digits: int = 3) -> str:
    """`1.6 + 1.2x`, from ascending coefficients, without the cost of sympy."""
    powers = ["", "x", *(f"x{k}".translate(TO_SUPERSCRIPTS) for k in range(2, len(coefficients)))]
    terms = [number(c, digits) + power for c, power in zip(coefficients, powers) if c]
    return (" + ".join(terms) or "0").replace("+ −", "− ")


def line(a: float, b: float) -> str:
    """`ŷ = 1.20x + 1.60`, always to two decimals, so that it keeps its width during a drag."""
    return f"ŷ = {a:z.2f}x + {b:z.2f}".replace("+ -", "− ").replace("-", "−")


def printable(text: str) -> str:
    """The text, or a plainer spelling of it if the standard output could not take it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if text.encode(encoding, "replace").decode(encoding) == text:
        return text
    # Put ^ before each run of superscripts. What is still unprintable after that becomes "?".
    text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^\g<0>", text).translate(TO_ASCII)
    return text.encode(encoding, "replace").decode(encoding)
