"""Judge an answer that is a number, a formula, several of those, or a choice."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from curvelab.course.answers import FormError, read
from curvelab.course.verdict import Verdict
from curvelab.library.errors import InputError

if TYPE_CHECKING:
    from curvelab.course.exercise import Exercise

# Relative errors.
EXACT = 1e-6  # lets through the rounding of a computer, single precision too, and not of a person
ROUNDED = 0.006  # three correct figures are never off by more than 0.5%
TWO_FIGURES = 0.015  # two will do where they come this close: 0.83 for 5/6, but not 10 for 10.48
CLOSE = 0.05  # still wrong, but more likely from early rounding than from a wrong method
NEGLIGIBLE = 1e-9  # an absolute error, for answers of zero: what floats leave when they cancel

SCALES = {
    100: "That looks like a percentage. Give it as a fraction of 1, or in quotes with its % sign.",
    **dict.fromkeys((1e3, 1e-3), "The digits are right, but out by a thousand. Check the units."),
    **dict.fromkeys((1e6, 1e-6), "The digits are right, but out by a million. Check the units."),
    -1: "The size is right. Check the sign.",
}


def judge(exercise: "Exercise", answer: Any, tolerance: float) -> Verdict:
    parts = answer if isinstance(answer, tuple | list) else [answer]
    if any(part is ... or part is None for part in parts):
        return Verdict("unanswered", "Not answered yet. Replace the dots, and run the cell again.")
    right = read(exercise.right, exercise)
    try:
        given = read(answer, exercise)
    except FormError as error:
        if _same(error.values, right, tolerance):
            return Verdict("wrong", f"The value is right, and only its form is at fault. {error}")
        given = error.values
    except InputError as error:
        return Verdict("wrong", f"That may be right, but not in a form that can be read. {error}")
    if _same(given, right, tolerance):
        return Verdict("right", f"Right. {exercise.moral}".strip())
    rounded = tolerance >= ROUNDED and not _same(given, right, CLOSE)  # 0.17 for a mistaken 1/6
    for allowed in (tolerance, CLOSE / 2) if rounded else (tolerance,):
        for mistake, hint in exercise.mistakes.items():
            if _same(given, read(mistake, exercise), allowed):
                return Verdict("wrong", f"Not yet. {hint}")
    return Verdict("wrong", _general_hint(given, right, tolerance))


def _general_hint(given: list[Any], right: list[Any], tolerance: float) -> str:
    if not isinstance(right[0], str):
        if _same(given[::-1], right, tolerance):
            return "Not yet. The values are right, but in the reverse order."
        for scale, hint in SCALES.items():
            if _same([value / scale for value in given], right, tolerance):
                return f"Not yet. {hint}"
        if _same(given, right, CLOSE):
            return "Close, but not quite. Check the working, and keep more digits."
        off = [k for k, (a, b) in enumerate(zip(given, right), 1) if not _equal(a, b, ROUNDED)]
        if len(off) == 1 < len(right):
            return f"Nearly. Only value number {off[0]} is off."
    return "Not yet. Have another go."


def _same(given: Sequence[Any], wanted: Sequence[Any], tolerance: float) -> bool:
    if isinstance(wanted[0], str):
        return given == wanted
    return all(_equal(a, b, tolerance) for a, b in zip(given, wanted))


def _equal(given: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(given, float) and isinstance(wanted, float):
        short = math.isclose(given, float(f"{wanted:.2g}")) and _near(given, wanted, TWO_FIGURES)
        return _near(given, wanted, tolerance) or (tolerance >= ROUNDED and short)
    from curvelab.course import formulas

    return all(_near(a, b, tolerance) for a, b in formulas.sampled(given, wanted))


def _near(given: float, wanted: float, tolerance: float) -> bool:
    return abs(given - wanted) <= (tolerance * abs(wanted) if wanted else NEGLIGIBLE)
