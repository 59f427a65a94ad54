"""Check a learner's answer, and meet each likely mistake with its own hint."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from curvelab.course.exercises import EXERCISES, ROUNDED, Exercise
from curvelab.errors import InputError, listing
from curvelab.inputs.parser import FUNCTIONS, parse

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
        given = _read(_respelled(answer, exercise), exercise.right)
    except InputError as error:
        return Verdict("wrong", str(error))
    right = _read(exercise.right, exercise.right)
    if _same(given, right, exercise.tolerance):
        return Verdict("right", f"Right. {exercise.moral}".strip())
    for mistake, hint in exercise.mistakes.items():
        if _same(given, _read(mistake, exercise.right), exercise.tolerance):
            return Verdict("wrong", f"Not yet. {hint}")
    if _same(given[::-1], right, exercise.tolerance):
        return Verdict("wrong", "Not yet. The values are right, but in the reverse order.")
    wrong = [
        k for k, pair in enumerate(zip(given, right)) if not _same(pair[:1], pair[1:], ROUNDED)
    ]
    if isinstance(exercise.right, tuple) and len(wrong) == 1:
        return Verdict("wrong", f"Nearly. Only value number {wrong[0] + 1} is off.")
    if _same(given, right, 0.03):
        return Verdict("wrong", "Close, but not quite. Check the working, and keep more digits.")
    return Verdict("wrong", f"Not yet. {advice}")


def _respelled(answer: Any, exercise: Exercise) -> Any:
    """The exercise's letters are known, so here `ax` can safely mean a*x, and `Sxy` S_xy."""
    if not (isinstance(answer, str) and isinstance(exercise.right, str)):
        return answer
    names = {n for formula in (exercise.right, *exercise.mistakes) for n in _names(formula)}
    if not names:
        return answer
    known = {name.replace("_", "").lower(): name for name in names}
    known |= {name: name for name in (*FUNCTIONS, "e", "pi")}
    words = "|".join(sorted(known, key=len, reverse=True))

    def split(run: re.Match[str]) -> str:
        plain = run[0].replace("_", "").lower()
        if not re.fullmatch(f"({words})+", plain):
            raise InputError(
                f"This formula should use only {listing(sorted(names))}, not {run[0]}."
            )
        return " ".join(known[word] for word in re.findall(words, plain))

    return re.sub(r"[A-Za-z][A-Za-z_]*", split, answer.rpartition("=")[2])


def _names(formula: Any) -> list[str]:
    return parse(formula)[1] if isinstance(formula, str) else []


def _read(answer: Any, like: Any) -> list[Any]:
    """The answer as a list of what `like` holds: sorted names, or expressions."""
    several = np.iterable(answer) or isinstance(answer, sp.MatrixBase)
    if isinstance(like, frozenset):
        typed = (
            " ".join(map(str, answer)) if several and not isinstance(answer, str) else str(answer)
        )
        words = [word for word in re.findall(r"\w+", typed.lower()) if word != "and"]
        if not words or not all(re.fullmatch(r"[a-d]+|(x\d)+", word) for word in words):
            kind = (
                'letters, as in "A" or "A, B"' if min(like).isalpha() else 'names, as in "x1, x3"'
            )
            raise InputError(f"Give only the {kind}.")
        return sorted(set(re.findall(r"[a-d]|x\d", " ".join(words))))
    if not isinstance(like, tuple):
        items = [answer]
    elif isinstance(answer, str):
        items = re.split(r"[,;]|(?<=\d) ?[x×] ?(?=\d)", answer.strip("()[] "))
    elif isinstance(answer, dict):
        items = [answer[key] for key in sorted(answer, key=str)]
    else:
        items = list(answer) if several else []
    wanted = like if isinstance(like, tuple) else (like,)
    if len(items) != len(wanted):
        raise InputError(f"The answer should be {len(wanted)} values, separated by commas.")
    values = [_expression(item) for item in items]
    names = sorted(str(name) for value in values for name in value.free_symbols)
    if names and _expression(wanted[0]).is_number:
        raise InputError(f"The answer should be a plain number, without {listing(names)}.")
    return values


def _same(given: Sequence[Any], wanted: Sequence[Any], tolerance: float) -> bool:
    if isinstance(wanted[0], str):
        return given == wanted
    return all(_equal(a, b, tolerance) for a, b in zip(given, wanted))


def _equal(given: sp.Expr, wanted: sp.Expr, tolerance: float) -> bool:
    """Two formulas that agree at several arbitrary points are the same formula."""
    names = sorted(given.free_symbols | wanted.free_symbols, key=str)
    for values in np.random.default_rng(0).uniform(0.5, 2, (4, len(names))):
        a, b = (e.evalf(subs=dict(zip(names, values))) for e in (given, wanted))
        # Where an answer has to be rounded, two correct figures are enough.
        rounded = float(f"{float(b):.2g}") if tolerance >= ROUNDED else b
        if not a.is_real or min(abs(a - b) - tolerance * abs(b), abs(a - rounded)) > 1e-9:
            return False
    return True


def _expression(value: Any) -> sp.Expr:
    if isinstance(value, str):
        return parse(re.sub(r"%\s*$", "/100", value))[0]
    if isinstance(value, sp.Expr) and not isinstance(value, sp.MatrixBase):
        return value.doit().xreplace({s: sp.Symbol(str(s)) for s in value.free_symbols})
    try:
        (only,) = np.ravel(value).tolist()
        return _expression(only) if isinstance(only, sp.Expr) else sp.Float(float(only))
    except (TypeError, ValueError, OverflowError):
        raise InputError("The answer should be one number, or one formula.") from None
