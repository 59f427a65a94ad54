"""Check a learner's answer, and meet each likely mistake with its own hint."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from curvelab.course.answers import read
from curvelab.course.exercises import EXERCISES, Exercise
from curvelab.errors import InputError

# Relative errors. An exercise names one of TOLERANCES, or gives its own with a reason.
EXACT = 1e-6  # lets through the rounding of a computer, single precision too, and not of a person
ROUNDED = 0.006  # three correct figures are never off by more than 0.5%
CLOSE = 0.03  # still wrong, but more likely from early rounding than from a wrong method
TOLERANCES = {"exact": EXACT, "rounded": ROUNDED}

# An absolute error, for answers of zero: what is left when floats should have cancelled.
NEGLIGIBLE = 1e-9
# Where an answer has to be rounded, this many correct figures are enough.
FIGURES = 2

LOOKS = {"right": ("✓", "#009E73"), "wrong": ("✗", "#E69F00"), "unanswered": ("○", "#888888")}


@dataclass(frozen=True, repr=False)
class Verdict:
    status: str  # a key of LOOKS
    message: str

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return f"{LOOKS[self.status][0]} {self.message}"

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {LOOKS[self.status][1]}; padding: 4px 10px"
        return f'<div style="{style}">{html.escape(repr(self))}</div>'


def check(name: str, answer: Any = ...) -> Verdict:
    """Any equivalent number or expression will do: 1.2, "6/5" and sympy's 6/5 are all the same."""
    if name not in EXERCISES:
        raise InputError(f"There is no exercise {name!r}. Put back the name that the lesson had.")
    return judge(EXERCISES[name], answer, "Have another go; there is a hint just below.")


def judge(exercise: Exercise, answer: Any, advice: str) -> Verdict:
    parts = answer if isinstance(answer, (tuple, list)) else [answer]
    if any(part is ... or part is None for part in parts):
        return Verdict("unanswered", "Not answered yet. Replace the dots, and run the cell again.")
    try:
        given = read(_respelled(answer, exercise), exercise.right)
    except InputError as error:
        return Verdict("wrong", str(error))
    right = read(exercise.right, exercise.right)
    tolerance = exercise.tolerance
    if isinstance(tolerance, str):
        tolerance = TOLERANCES[tolerance]

    if _same(given, right, tolerance):
        return Verdict("right", f"Right. {exercise.moral}".strip())
    for mistake, hint in exercise.mistakes.items():
        if _same(given, read(mistake, exercise.right), tolerance):
            return Verdict("wrong", f"Not yet. {hint}")
    if _same(given[::-1], right, tolerance):
        return Verdict("wrong", "Not yet. The values are right, but in the reverse order.")
    if isinstance(exercise.right, tuple):
        off = [k for k, (a, b) in enumerate(zip(given, right), 1) if not _equal(a, b, ROUNDED)]
        if len(off) == 1:
            return Verdict("wrong", f"Nearly. Only value number {off[0]} is off.")
    if _same(given, right, CLOSE):
        return Verdict("wrong", "Close, but not quite. Check the working, and keep more digits.")
    return Verdict("wrong", f"Not yet. {advice}")


def _respelled(answer: Any, exercise: Exercise) -> Any:
    if not (isinstance(answer, str) and isinstance(exercise.right, str)):
        return answer
    from curvelab.course import formulas

    expected = [f for f in (exercise.right, *exercise.mistakes) if isinstance(f, str)]
    return formulas.respelled(answer, expected)


def _same(given: Sequence[Any], wanted: Sequence[Any], tolerance: float) -> bool:
    if isinstance(wanted[0], str):
        return given == wanted
    return all(_equal(a, b, tolerance) for a, b in zip(given, wanted))


def _equal(given: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(given, float) and isinstance(wanted, float):
        return _near(given, wanted, tolerance)
    from curvelab.course import formulas

    return all(_near(a, b, tolerance) for a, b in formulas.sampled(given, wanted))


def _near(given: float, wanted: float, tolerance: float) -> bool:
    if abs(given - wanted) <= tolerance * abs(wanted) + NEGLIGIBLE:
        return True
    rounded = float(f"{wanted:.{FIGURES}g}")
    return tolerance >= ROUNDED and abs(given - rounded) <= NEGLIGIBLE
