"""Check a learner's answer, and meet each likely mistake with its own hint."""

import html
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from curvelab.course.exercises import EXERCISES, Exercise
from curvelab.errors import InputError, listing
from curvelab.maths.formula import parse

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
    return judge(EXERCISES[name], answer)


def judge(exercise: Exercise, answer: Any) -> Verdict:
    parts = answer if isinstance(answer, (tuple, list)) else [answer]
    if any(part is ... or part is None for part in parts):
        return Verdict("unanswered", "Not answered yet. Replace the dots, and run the cell again.")
    try:
        if _same(answer, exercise.right, exercise.tolerance):
            return Verdict("right", f"Right. {exercise.moral}".strip())
        for mistake, hint in exercise.mistakes.items():
            if _same(answer, mistake, exercise.tolerance):
                return Verdict("wrong", f"Not yet. {hint}")
        if _same(answer, exercise.right, 0.03):
            return Verdict(
                "wrong", "Close, but not quite. Check the working, and keep more digits."
            )
    except InputError as error:
        return Verdict("wrong", str(error))
    return Verdict("wrong", "Not yet. Have another go; there is a hint just below.")


def _same(answer: Any, target: Any, tolerance: float) -> bool:
    if isinstance(target, frozenset):  # names or letters, in any order and either case
        words = (
            answer
            if isinstance(answer, str) or not np.iterable(answer)
            else " ".join(map(str, answer))
        )
        return set(re.findall(r"[a-z]\d*", re.sub(r"\band\b", "", str(words).lower()))) == target
    if isinstance(target, tuple):
        items = answer.strip("()[] ").split(",") if isinstance(answer, str) else answer
        items = (
            list(map(items.get, sorted(items, key=str)) if isinstance(items, dict) else items)
            if np.iterable(items) or isinstance(items, sp.MatrixBase)
            else []
        )
        if len(items) != len(target):
            raise InputError(f"The answer should be {len(target)} values, separated by commas.")
        return all(_same(item, part, tolerance) for item, part in zip(items, target))
    given, wanted = _expression(answer), _expression(target)
    names = sorted(given.free_symbols | wanted.free_symbols, key=str)
    if wanted.is_number and names:
        raise InputError(f"The answer should be a number, but this holds {listing(names)}.")
    # Two formulas that agree at several arbitrary points are the same formula.
    for values in np.random.default_rng(0).uniform(0.5, 2, (4, len(names))):
        a, b = (e.evalf(subs=dict(zip(names, values))) for e in (given, wanted))
        if not (a.is_real and abs(a - b) <= tolerance * abs(b) + 1e-9):
            return False
    return True


def _expression(value: Any) -> sp.Expr:
    if isinstance(value, str):
        return parse(value)[0]
    if isinstance(value, sp.Expr) and not isinstance(value, sp.MatrixBase):
        return value.doit().xreplace({s: sp.Symbol(str(s)) for s in value.free_symbols})
    try:
        (only,) = np.ravel(value).tolist()
        return _expression(only) if isinstance(only, sp.Expr) else sp.Float(float(only))
    except (TypeError, ValueError, OverflowError):
        raise InputError("The answer should be one number, or one formula.") from None
