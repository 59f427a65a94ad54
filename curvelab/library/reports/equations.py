"""A fitted curve written out, as text and as LaTeX, with enough digits to draw it again."""

import re
from collections.abc import Sequence

import numpy as np

from curvelab.library.arrays import ROUNDOFF, Array
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.models import Model, Polynomial
from curvelab.library.reports.text import RAISED, number

FEWEST_DIGITS, MOST_DIGITS = 4, 17
# A copy must stay within a quarter of the scatter, kept between these shares of its range.
CLOSEST, LOOSEST = 1e-6, 1e-3
ROWS = 2000  # enough to compare two curves
TYPESETTABLE = re.compile(r"[\w ()/.,°-]+")  # in any other name, a character could act as TeX


class Equation(str):
    """Text such as `ŷ = 1.2·x + 1.6`.

    `latex` is the same for typesetting, or empty if a name rules that out. `is_faithful` is false
    if no number of digits would draw the curve.
    """

    latex = ""
    is_faithful = True

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, model: Model, theta: Array, data: Data, fitted: Array) -> "Equation":
        rows = np.arange(0, len(fitted), 1 + len(fitted) // ROWS)
        x, height = data.rows(rows).x, np.abs(data.y).max()
        effects = np.abs(model.jacobian(x, theta) * theta).max(axis=0)
        theta = theta * [
            j in model.nonlinear or e > ROUNDOFF * height for j, e in enumerate(effects)
        ]
        span = np.ptp(fitted) if np.ptp(fitted) > ROUNDOFF * height else height
        allowed = np.clip(np.std(data.y - fitted) / 4, CLOSEST * span, LOOSEST * span)
        for digits in range(FEWEST_DIGITS, MOST_DIGITS + 1):
            rounded = [float(f"{value:.{digits}g}") for value in theta]
            miss = np.abs(model(x, rounded) - fitted[rows]).max()
            if faithful := miss <= allowed + ROUNDOFF * height:
                break
        made = cls("ŷ = " + right_side(model, rounded, tex=False))
        made.is_faithful = bool(faithful)
        if all(map(TYPESETTABLE.fullmatch, model.variables)):
            made.latex = r"\hat y = " + right_side(model, rounded, tex=True)
        return made


def right_side(model: Model, values: Sequence[float] | None = None, tex: bool = False) -> str:
    """The formula, with these values or else with the parameters' names."""
    if not isinstance(model, Polynomial) or values is None:
        from curvelab.library.reports.printers import show

        return show(model.formula, values, tex)
    minus, times = ("-", r" \cdot ") if tex else ("−", "·")
    centres, parts = dict(model.centres), []
    for j, (value, (variable, k)) in enumerate(zip(values, model.powers)):
        term = tex_name(variable) if tex else variable
        if centre := centres.get(j):
            term = f"({term} {'+' if centre < 0 else minus} {figure(abs(centre), tex)})"
        if k > 1:
            term += f"^{{{k}}}" if tex else str(k).translate(RAISED)
        if value:
            size = figure(abs(value), tex)
            parts += [minus if value < 0 else "+", size + times + term if k else size]
    if not parts:
        return "0"
    return parts[0].strip("+") + " ".join(parts[1:])


def figure(value: float, tex: bool) -> str:
    """A value that has been rounded already, with all its digits and no more."""
    digits = len(
        np.format_float_scientific(abs(value), trim="-").partition("e")[0].replace(".", "")
    )
    text = number(value, digits)
    return tex_number(text) if tex else text


def tex_number(text: str) -> str:
    mantissa, _, power = text.replace("−", "-").replace("±", r"\pm").partition("e")
    return rf"{mantissa} \times 10^{{{power}}}" if power else mantissa


def tex_name(name: str) -> str:
    escaped = name.replace("_", r"\_").replace(" ", r"\ ")
    return escaped if len(name) == 1 else rf"\mathrm{{{escaped}}}"
