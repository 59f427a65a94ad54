"""A fitted curve written out, as text and as LaTeX, with enough digits to draw it again."""

import re
from collections.abc import Sequence

import numpy as np

from curvelab.library.arrays import ROUNDOFF, Array
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.groups import Grouped
from curvelab.library.inputs.models import Model, Polynomial

from .notation import format_rounded, format_variable
from .text import TO_SUPERSCRIPTS

MIN_DIGITS, MAX_DIGITS = 4, 17
# The written curve may stray from the fitted one by a quarter of the scatter, kept between these
# shares of the curve's range.
MIN_TOLERANCE, MAX_TOLERANCE = 1e-6, 1e-3
MAX_ROWS = 2000  # enough to compare two curves
# Letters, digits, spaces and a little punctuation. Any other character could act as TeX.
TYPESETTABLE = re.compile(r"[\w ()/.,°-]+")


class Equation(str):
    """Text such as `ŷ = 1.2·x + 1.6`."""

    latex = ""  # the same for typesetting, or empty if a variable's name rules that out
    is_faithful = True  # false if no number of digits would draw the curve

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, model: Model, theta: Array, data: Data, fitted: Array) -> "Equation":
        """The equation of the model at `theta`, with the fewest digits that give `fitted`."""
        rows = np.arange(0, len(fitted), 1 + len(fitted) // MAX_ROWS)
        x = data.rows(rows).x
        height = np.abs(data.y).max()
        rounding = ROUNDOFF * height
        # A linear parameter whose whole effect is within rounding is written as zero.
        is_kept = np.abs(model.jacobian(x, theta) * theta).max(axis=0) > rounding
        is_kept[model.nonlinear] = True
        theta = theta * is_kept
        # Add digits until the written curve is close enough. A flat curve is judged by its height.
        span = np.ptp(fitted) if np.ptp(fitted) > rounding else height
        tolerance = np.clip(np.std(data.y - fitted) / 4, MIN_TOLERANCE * span, MAX_TOLERANCE * span)
        for digits in range(MIN_DIGITS, MAX_DIGITS + 1):
            rounded = [float(f"{value:.{digits}g}") for value in theta]
            is_faithful = np.abs(model(x, rounded) - fitted[rows]).max() <= tolerance + rounding
            if is_faithful:
                break
        equation = cls("ŷ = " + right_side(model, rounded))
        equation.is_faithful = bool(is_faithful)
        if all(map(TYPESETTABLE.fullmatch, model.variables)):
            equation.latex = r"\hat y = " + right_side(model, rounded, tex=True)
        return equation

    @classmethod
    def of_runs(cls, model: Grouped, theta: Array, data: Data) -> "Equation":
        """A line for each run, which begins with its label."""
        parts = {}
        for k, (label, values) in enumerate(zip(model.labels, theta[model.indices])):
            run = model.run(data, k)
            parts[str(label)] = cls.of(model.formula, values, run, model.formula(run.x, values))
        equation = cls("\n".join(f"{label}:  {part}" for label, part in parts.items()))
        equation.is_faithful = all(part.is_faithful for part in parts.values())
        if all(TYPESETTABLE.fullmatch(label) and part.latex for label, part in parts.items()):
            rows = (rf"{format_variable(k, True)}: \quad & {v.latex}" for k, v in parts.items())
            equation.latex = r"\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}"
        return equation


def right_side(model: Model, values: Sequence[float] | None = None, tex: bool = False) -> str:
    """The formula, with these values or else with the parameters' names."""
    if not isinstance(model, Polynomial) or values is None:
        from .printers import format_formula

        return format_formula(model.formula, values, tex)
    # A fitted polynomial is written out here, to spare it the import of sympy.
    minus = "-" if tex else "−"
    times = r" \cdot " if tex else "·"
    parts = []  # signs and terms, by turns
    for j, (value, (variable, k)) in enumerate(zip(values, model.powers)):
        term = format_variable(variable, tex)
        if centre := dict(model.centres).get(j):
            term = f"({term} {'+' if centre < 0 else minus} {format_rounded(abs(centre), tex)})"
        if k > 1:
            term += f"^{{{k}}}" if tex else str(k).translate(TO_SUPERSCRIPTS)
        if value:
            coefficient = format_rounded(abs(value), tex)
            parts.append(minus if value < 0 else "+")
            parts.append(coefficient + times + term if k else coefficient)
    if not parts:
        return "0"
    # The first sign has no space after it, and is left out if it is a plus.
    return parts[0].strip("+") + " ".join(parts[1:])
