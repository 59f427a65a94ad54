"""Read what a learner means by an answer. Only formulas and typed text need sympy."""

import re
import unicodedata
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.library.errors import InputError, listing

if TYPE_CHECKING:
    from curvelab.course.exercise import Exercise

BETWEEN = re.compile(r"[,;]|\band\b|\bto\b|\bby\b|(?<=\d) ?[x×] ?(?=\d+\W*$)")
PLUS_MINUS = re.compile(r"\s*(?:±|\+/?-)\s*")
WITH_ERROR = re.compile(r"\(?(.*?)\s*(?:±|\+/-)\s*[\d.]+\)?(.*)")
THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(,\d{3})+(?![\d,])")
NUMBER_AND_WORDS = re.compile(r"([-−+]?[\d.]+(?:e[-+]?\d+)?)\s*([^\W\d].*)")
Part = tuple[str, Any]  # a label, which may be empty, and a value


class FormError(InputError):
    """The `values` could be made out, but something is wrong with how they were given."""

    def __init__(self, message: str, values: list[Any]) -> None:
        super().__init__(message)
        self.values = values


def read(answer: Any, exercise: "Exercise") -> list[Any]:
    """The answer as a list of what the right one holds: sorted names, floats or expressions."""
    right = exercise.right
    if isinstance(right, Set):
        return _picked(answer, {str(name).lower() for name in right})
    wanted = tuple(right) if isinstance(right, tuple | list) else (right,)
    parts = _parts(answer, several=len(wanted) > 1)
    if len(parts) == 1 and "low" in "".join(exercise.labels):
        parts = _ends(parts[0])
    if len(parts) != len(wanted):
        many = f"{len(wanted)} values, separated by commas" if len(wanted) > 1 else "one value"
        many += ", with a point for decimals" * (len(parts) == 2 * len(wanted))
        raise InputError(f"Give {many}.")
    items = _in_order(parts, exercise.labels) if len(wanted) > 1 else [parts[0][1]]
    if not any(map(is_formula, wanted)):
        return _numbers(items, exercise.units)
    from curvelab.course import formulas

    expected = [f for f in (*wanted, *exercise.mistakes) if is_formula(f)]
    return [formulas.meant(_single(item), expected) for item in items]


def is_formula(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.search(r"[^\W\d]", re.sub(r"sqrt|ln|pi|exp", "", value)))
    return bool(getattr(value, "free_symbols", False))


def _picked(answer: Any, right: set[str]) -> list[str]:
    several = np.iterable(answer) and not isinstance(answer, str)
    typed = " ".join(map(str, answer)) if several else str(answer)
    words = [word for word in re.findall(r"\w+", typed.lower()) if word != "and"]
    if all(len(name) == 1 for name in right):
        if not words or not all(re.fullmatch(r"[a-z]|[a-f]+", word) for word in words):
            raise InputError('Give only the letters, as in "A" or "A, B".')
        return sorted(set("".join(words)))
    if not words or not all(word[0].isalpha() for word in words):
        raise InputError("Give the names, with commas between.")
    return sorted({name for word in words for name in re.findall(r"\D+\d*", word)})


def _parts(answer: Any, several: bool) -> list[Part]:
    if isinstance(answer, str):
        pieces = BETWEEN.split(answer.strip("()[]{} ")) if several else [answer]
        split = (re.split(r"[=≈:]", piece) for piece in pieces if piece.strip())
        return [(labels[0] if labels else "", value) for *labels, value in split]
    if hasattr(answer, "rhs"):  # a sympy equation
        return [(str(answer.lhs), answer.rhs)]
    if hasattr(answer, "items"):  # a dict or a pandas column
        return [("" if isinstance(key, int) else str(key), value) for key, value in answer.items()]
    if isinstance(answer, Set) and several:
        raise InputError("A set has no order. Leave off the curly brackets.")
    if np.iterable(answer) or hasattr(answer, "is_Matrix") and answer.is_Matrix:
        items = list(answer)
        return [part for item in items for part in _parts(item, several and len(items) == 1)]
    return [("", answer)]


def _ends(part: Part) -> list[Part]:
    """An interval that was given as its middle ± half its width."""
    halves = PLUS_MINUS.split(part[1]) if isinstance(part[1], str) else []
    return (
        [("", f"{halves[0]} {sign} {halves[1]}") for sign in "-+"] if len(halves) == 2 else [part]
    )


def _key(label: str) -> str:
    """Σx², sum of x^2 and Sx2 are all one label."""
    plain = unicodedata.normalize("NFKC", label).lower()
    return re.sub(r"[\W_]", "", re.sub(r"σ|∑|sum( of)?", "s", plain))


def _in_order(parts: list[Part], labels: Sequence[str]) -> list[Any]:
    """Labelled values go to their own places, and any others fill the rest in order."""
    places = {_key(name): k for k, names in enumerate(labels) for name in names.split("|")}
    placed: dict[int, Any] = {}
    for label, value in parts:
        if label.strip():
            if places.get(_key(label)) in (None, *placed):
                names = [names.split("|")[0] for names in labels]
                advice = f"Call them {listing(names)}, or give" if names else "Give"
                raise InputError(f"{advice} the values in order, with no labels.")
            placed[places[_key(label)]] = value
    others = (value for label, value in parts if not label.strip())
    return [placed[k] if k in placed else next(others) for k in range(len(parts))]


def _single(item: Any) -> Any:
    return getattr(item, "nominal_value", item)  # of a number that carries its ±


def _numbers(items: list[Any], units: Sequence[str]) -> list[float]:
    values, strays = [], []
    for item in map(_single, items):
        if isinstance(item, str):
            item, stray = _typed(item, units)
            strays += [stray] if stray else []
        try:
            values.append(float(item))
        except (TypeError, ValueError, OverflowError):
            names = sorted(map(str, getattr(item, "free_symbols", ())))
            without = f", without {listing(names)}" if names else ""
            raise InputError(f"Give a plain number{without}.") from None
    if strays:
        expected = f"Its unit is {units[0]}" if units else "Give the number alone"
        raise FormError(f"{expected}, and you wrote {strays[0]!r:.30} after it.", values)
    return values


def _typed(text: str, units: Sequence[str]) -> tuple[Any, str]:
    """The value of typed arithmetic, less its unit and its ±, and any other words after it."""
    from curvelab.course import formulas

    text = THOUSANDS.sub(lambda number: number[0].replace(",", ""), text.strip())
    for unit in sorted(units, key=len, reverse=True):
        text = re.sub(rf"(?i)^{re.escape(unit)}\b|(?<=[\d )]){re.escape(unit)}$", "", text).strip()
    if with_error := WITH_ERROR.fullmatch(text):
        text = with_error[1] + with_error[2]
    worded = NUMBER_AND_WORDS.fullmatch(text)
    if worded and is_formula(worded[2]) and not re.fullmatch(r"[eE][-+]?\d+", worded[2]):
        return formulas.typed(worded[1]), worded[2]
    return formulas.typed(text), ""
