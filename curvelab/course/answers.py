"""Read what a learner gives as an answer. Only formulas and typed numbers need sympy."""

import re
from typing import Any

import numpy as np

from curvelab.errors import InputError, listing


def read(answer: Any, like: Any) -> list[Any]:
    """The answer as a list of what `like` holds: sorted names, or floats and expressions."""
    if isinstance(like, frozenset):
        return _picked(answer, like)
    wanted = like if isinstance(like, tuple) else (like,)
    items = _items(answer) if isinstance(like, tuple) else [answer]
    if len(items) != len(wanted):
        raise InputError(f"The answer should be {len(wanted)} values, separated by commas.")
    values = [_value(item) for item in items]
    names = sorted(str(name) for value in values for name in getattr(value, "free_symbols", ()))
    if names and not isinstance(wanted[0], str):
        raise InputError(f"The answer should be a plain number, without {listing(names)}.")
    return values


def _picked(answer: Any, like: frozenset[str]) -> list[str]:
    several = np.iterable(answer) and not isinstance(answer, str)
    typed = " ".join(map(str, answer)) if several else str(answer)
    words = [word for word in re.findall(r"\w+", typed.lower()) if word != "and"]
    if not words or not all(re.fullmatch(r"[a-d]+|(x\d)+", word) for word in words):
        kind = 'letters, as in "A" or "A, B"' if min(like).isalpha() else 'names, as in "x1, x3"'
        raise InputError(f"Give only the {kind}.")
    return sorted(set(re.findall(r"[a-d]|x\d", " ".join(words))))


def _items(answer: Any) -> list[Any]:
    if isinstance(answer, str):
        return re.split(r"[,;]|(?<=\d) ?[x×] ?(?=\d)", answer.strip("()[] "))
    if isinstance(answer, dict):
        return [answer[key] for key in sorted(answer, key=str)]
    return list(answer) if np.iterable(answer) else []


def _value(item: Any) -> Any:
    """A float, or a sympy expression. A list or an array of one value stands for that value."""
    if isinstance(item, str):
        from curvelab.course import formulas

        return formulas.typed(item)
    try:
        (only,) = np.ravel(item).tolist()
        if not hasattr(only, "free_symbols"):
            return float(only)
        from curvelab.course import formulas

        return formulas.plain(only)
    except (TypeError, ValueError, OverflowError):
        raise InputError("The answer should be one number, or one formula.") from None
