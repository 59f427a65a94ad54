"""Judge a function that a learner has written, by trying it on several inputs."""

import copy
import inspect
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.course.values import ROUNDED
from curvelab.course.verdict import Verdict

if TYPE_CHECKING:
    from curvelab.course.exercise import Exercise

CANCELLED = 1e-9  # of the largest value expected: what floats leave of an exact zero
LONGEST = 300  # characters of one value that are shown
PATIENCE = 10  # seconds for one input: several times what the slowest exercise needs


class _Endless(BaseException):
    """Not an Exception, so that the learner's own code does not catch it."""


def judge(exercise: "Exercise", function: Any, tolerance: float) -> Verdict:
    cases = exercise.cases
    if function is not ... and not callable(function):
        return Verdict("wrong", "Pass the function itself: its name, with no brackets after it.")
    results: list[Any] = []
    for case in cases:
        results.append(... if function is ... else _tried(function, case))
        if isinstance(results[-1], _Endless):
            said = f"It was still running after {PATIENCE} seconds. Can a loop in it never end?"
            return Verdict("wrong", said, _given(exercise.right, case))
    if all(result is ... for result in results):
        return Verdict("unanswered", "Not written yet. Replace the dots, and run the cell again.")
    expected = [exercise.right(*copy.deepcopy(case)) for case in cases]
    agreed = [_same(*pair, tolerance) for pair in zip(results, expected)]
    if all(agreed):
        return Verdict("right", f"Right, on all {len(cases)} inputs. {exercise.moral}".strip())
    k = agreed.index(False)
    given, came_back = _given(exercise.right, cases[k]), _came_back(function, results[k])
    evidence = f"{given}\n{came_back}\nexpected  {_shown(expected[k])}"
    for mistake, hint in exercise.mistakes.items():
        if all(_same(r, _tried(mistake, case), tolerance) for r, case in zip(results, cases)):
            return Verdict("wrong", f"Not yet. {hint}", evidence)
    return Verdict("wrong", _general_hint(results, agreed, expected[k], tolerance), evidence)


def _tried(function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    """What it returns, or the exception that it raises. It gets copies, which it may change."""
    try:
        with warnings.catch_warnings(action="ignore"), _time_limit(function):
            return function(*copy.deepcopy(case))
    except (Exception, SystemExit, _Endless) as error:
        return error


@contextmanager
def _time_limit(function: Callable[..., Any]) -> Iterator[None]:
    """Look at the clock before each line of the learner's own code. That needs no thread."""
    own, deadline, earlier = _file_of(function), time.monotonic() + PATIENCE, sys.gettrace()

    def watch(running: FrameType, event: str, _: Any) -> Any:
        if running.f_code.co_filename != own:
            return None
        if time.monotonic() > deadline:
            raise _Endless
        return watch

    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(earlier)


def _file_of(function: Any) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", "")


def _general_hint(results: list[Any], agreed: list[bool], expected: Any, tolerance: float) -> str:
    result = results[agreed.index(False)]
    if isinstance(result, BaseException):
        return "Your function stopped with an error. That happens to everyone; here is where."
    if result is None:
        return "Your function returned nothing. End it with return; print only shows a value."
    given, wanted = _floats(result), _floats(expected)
    if wanted is not None and (given is None or given.shape != wanted.shape):
        return "What came back is not of the form that was asked for. Compare these."
    if all(_same(other, result, tolerance) for other in results):
        return "Not yet. It gives the same for every input. Does it use its own arguments?"
    if _same(result, expected, max(tolerance, ROUNDED)):
        return "Very close. Does it round? Return every digit, and round only for printing."
    if any(agreed):
        return f"Nearly. It is right on {sum(agreed)} of {len(agreed)} inputs, but not on this one."
    return "Not yet. Try this input by hand, and compare."


def _floats(value: Any) -> Any:
    try:
        return None if isinstance(value, str | None) else np.squeeze(np.array(value, dtype=float))
    except (TypeError, ValueError, OverflowError):
        return None


def _same(result: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(result, BaseException) or isinstance(expected, BaseException):
        return type(result) is type(expected)
    if isinstance(expected, Set):  # names, in any order and any container
        listed = list(result) if isinstance(result, Iterable) else [result]
        return sorted(map(str, listed)) == sorted(map(str, expected))
    given, wanted = _floats(result), _floats(expected)
    if wanted is None:
        return type(result) is type(expected) and bool(result == expected)
    if given is None or given.shape != wanted.shape:
        return False
    size = np.abs(wanted[np.isfinite(wanted)]).max(initial=0) or 1
    return bool(np.allclose(given, wanted, tolerance, CANCELLED * size, equal_nan=True))


def _given(right: Any, case: tuple[Any, ...]) -> str:
    names = inspect.signature(right).parameters
    lines = (f"{name} = {_shown(value)}" for name, value in zip(names, case))
    return "   given  " + "\n          ".join(lines)


def _came_back(function: Any, result: Any) -> str:
    if not isinstance(result, BaseException):
        return f"returned  {_shown(result)}"
    steps = traceback.extract_tb(result.__traceback__)
    own = [step.line for step in steps if step.filename == _file_of(function) and step.line]
    place = f"\n      at  {own[-1]}" if own else ""
    return f"  raised  {type(result).__name__}: {str(result)[:LONGEST]}{place}"


def _shown(value: Any) -> str:
    if inspect.isfunction(value):
        return value.__doc__ or value.__name__
    if hasattr(value, "columns"):
        return f"a table of {len(value)} rows, with columns {', '.join(map(str, value.columns))}"
    if isinstance(value, float | np.number):
        return f"{value:.6g}"
    if isinstance(value, Set):
        return str(sorted(map(str, value)))
    if (
        isinstance(value, tuple | list | np.ndarray)
        and np.iterable(value)
        or hasattr(value, "iloc")
    ):
        text = ", ".join(map(_shown, list(value)[:LONGEST]))
        text = f"({text})" if isinstance(value, tuple) else f"[{text}]"
    else:
        text = repr(value)
    return text if len(text) <= LONGEST else text[:LONGEST] + "…"
