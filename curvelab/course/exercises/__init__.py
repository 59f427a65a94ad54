"""The exercises: a TOML file for each lesson, named like its notebook, with a table for each.

An answer is a number, a fraction or a formula in quotes, a list of those, or `{ pick = "A C" }`
for letters and names.
"""

import re
import tomllib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Exercise:
    right: Any
    mistakes: dict[Any, str]  # each likely wrong answer, with its own hint
    tolerance: str | float = "exact"  # a name in checks.TOLERANCES, or a relative error
    moral: str = ""  # follows "Right."
    title: str = ""
    question: str = ""
    hint: str = ""
    solution: str = ""  # Python that sets `answer`
    remark: str = ""  # follows the solution


def _answer(written: Any) -> Any:
    if isinstance(written, dict):
        return frozenset(written["pick"].lower().split())
    if isinstance(written, list):
        return tuple(map(_answer, written))
    if isinstance(written, str) and re.fullmatch(r"-?\d+/\d+", written):
        return Fraction(written)
    return written


def _exercise(right: Any, mistakes: list[dict[str, Any]], **others: Any) -> Exercise:
    hints = {_answer(mistake["answer"]): mistake["hint"] for mistake in mistakes}
    return Exercise(_answer(right), hints, **others)


def of_lesson(lesson: str) -> dict[str, Exercise]:
    """The exercises of a lesson such as "01_what_is_a_fit", by name and in order."""
    tables = tomllib.loads((FOLDER / f"{lesson}.toml").read_text("utf-8"))
    return {name: _exercise(**table) for name, table in tables.items()}


EXERCISES = {
    name: exercise
    for path in sorted(FOLDER.glob("*.toml"))
    for name, exercise in of_lesson(path.stem).items()
}
