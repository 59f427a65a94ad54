"""Read what a learner means by an answer. Only formulas and typed text need sympy."""

import re
import unicodedata
from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from curvelab.library.errors import InputError, listing
from curvelab.library.inputs import tokens

from .answer_key import AnswerKey

# What may stand between two values: "1, 2", "1 and 2", "1 to 2", "4 by 4", or the x of "4x4".
SEPARATOR = re.compile(r"[,;]|\band\b|\bto\b|\bby\b|(?<=\d) ?[x×] ?(?=\d+\W*$)")
# ±, +/- or +-, with the spaces around it.
PLUS_MINUS = re.compile(rf"\s*{tokens.PLUS_MINUS}\s*")
# "(640 ± 66) km/s": the groups are the value with its error, and what applies to both.
BRACKETED = re.compile(r"\((.*±.*)\)(.*)")
# "10.02(3)", where the digits in brackets are the error in the value's last places.
CONCISE = re.compile(r"[-+]?\d*\.\d+\(\d+\)(?:[eE][-+]?\d+)?")
# A whole number with commas between its thousands: "1,024".
THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(,\d{3})+(?![\d,])")
# "14 apples": the groups are a number, and text that starts with a letter.
NUMBER_AND_WORDS = re.compile(r"([-−+]?[\d.]+(?:e[-+]?\d+)?)\s*([^\W\d].*)")
# The end of "6.4e2", which is no word.
EXPONENT = re.compile(r"[eE][-+]?\d+")

Part = tuple[str, Any]  # a label, which may be empty, and a value


class Measured(float):
    """A value that was given with its error."""

    error: float


def _measured(value: Any, error: Any) -> Measured:
    number = Measured(_as_float(value))
    number.error = _as_float(error)
    return number


class FormError(InputError):
    """The `values` could be made out, but something is wrong with how they were given."""

    def __init__(self, message: str, values: list[Any]) -> None:
        super().__init__(message)
        self.values = values


def parse_answer(answer: Any, key: AnswerKey) -> list[Any]:
    """The answer as a list of what the right one holds: sorted names, floats or expressions."""
    right = key.right
    if isinstance(right, Set):
        return _parse_choices(answer, right)

    # Split the answer into as many values as the right one has, in the same order.
    expected = right if isinstance(right, tuple | list) else [right]
    count = len(expected)
    parts = _split(answer, several=count > 1)
    is_interval = count == 2 and "low" in "|".join(key.labels).split("|")
    if is_interval and len(parts) == 1:
        parts = _interval_ends(parts[0])
    if count == 1 and len(parts) == 2 and _has_error(expected[0]):  # as the pair (10.02, 0.03)
        parts = [("", _measured(*_parse_numbers([value for _, value in parts], key.units)))]
    if len(parts) != count:
        advice = f"{count} values, separated by commas" if count > 1 else "one value"
        if len(parts) == 2 * count:  # "0,6" may mean 0.6
            advice += ", with a point for decimals"
        raise InputError(f"Give {advice}.")
    items = _order_by_label(parts, key.labels) if count > 1 else [parts[0][1]]

    # Convert each value.
    if not any(map(is_formula, expected)):
        return _parse_numbers(items, key.units)
    from . import formulas

    known_formulas = list(filter(is_formula, [*expected, *key.mistakes]))
    return [formulas.parse_formula(item, known_formulas) for item in items]


def is_formula(value: Any) -> bool:
    """Whether it has a variable in it: "2x" has, and "sqrt(2)" has not."""
    if isinstance(value, str):
        # Take out the names that plain arithmetic uses, and look for any other letter.
        return bool(re.search(r"[^\W\d]", re.sub(r"sqrt|ln|pi|exp|(?<=[\d)])e-?\d", "", value)))
    return bool(getattr(value, "free_symbols", False))


def _has_error(value: Any) -> bool:
    return hasattr(value, "std_dev") or bool(PLUS_MINUS.search(str(value)))


def _parse_choices(answer: Any, right: Set[Any]) -> list[str]:
    """The letters or names that were chosen, sorted: "C and A" gives ["a", "c"]."""
    is_list = np.iterable(answer) and not isinstance(answer, str)
    text = " ".join(map(str, answer)) if is_list else str(answer)
    words = [word for word in re.findall(r"\w+", text.lower()) if word != "and"]
    if all(len(str(name)) == 1 for name in right):
        # Each word must be one letter, or several of the first six run together, as in "AC".
        if not words or not all(re.fullmatch(r"[a-z]|[a-f]+", word) for word in words):
            raise InputError('Give only the letters, as in "A" or "A, B".')
        return sorted(set("".join(words)))
    if not words or not all(word[0].isalpha() for word in words):
        raise InputError("Give the names, with commas between.")
    # A name ends with its digits, so "x1x2" is two names.
    return sorted({name for word in words for name in re.findall(r"\D+\d*", word)})


def _split(answer: Any, several: bool) -> list[Part]:
    """Each value with its label: "a = 1, 2" gives [("a ", " 1"), ("", " 2")]."""
    if isinstance(answer, str):
        pieces = SEPARATOR.split(_without_brackets(answer)) if several else [answer]
        # In "a = 6/5 ≈ 1.2", the label is the first term and the value is the last.
        terms = (re.split(r"[=≈:]", piece) for piece in pieces if piece.strip())
        return [(labels[0] if labels else "", value) for *labels, value in terms]
    if hasattr(answer, "rhs"):  # a sympy equation
        return [(str(answer.lhs), answer.rhs)]
    if hasattr(answer, "items"):  # a dict or a pandas column
        return [("" if isinstance(key, int) else str(key), value) for key, value in answer.items()]
    if isinstance(answer, Set) and several:
        raise InputError("A set has no order. Leave off the curly brackets.")
    if np.iterable(answer) or getattr(answer, "is_Matrix", False):
        items = list(answer)
        return [part for item in items for part in _split(item, several and len(items) == 1)]
    return [("", answer)]


def _without_brackets(text: str) -> str:
    """Less any round the whole list. Those of "(1 ± 0.1) m" or "1.02(3)" belong to one value."""
    return re.sub(r"^\s*[(\[{]([^()]*(?:\([^()]*\)[^()]*)*)[)\]}]\s*$", r"\1", text)


def _interval_ends(part: Part) -> list[Part]:
    """Both ends of an interval that was given as its middle ± half its width."""
    _, value = part
    terms = PLUS_MINUS.split(value) if isinstance(value, str) else []
    if len(terms) != 2:
        return [part]
    return [("", sign.join(terms)) for sign in (" - ", " + ")]


def _normalise_label(label: str) -> str:
    """Σx², sum of x^2 and Sx2 all give sx2."""
    lower_case = unicodedata.normalize("NFKC", label).lower()
    # Write any sign for a sum as s, and then keep only letters and digits.
    return re.sub(r"[\W_]", "", re.sub(r"σ|∑|sum( of)?", "s", lower_case))


def _order_by_label(parts: list[Part], labels: Sequence[str]) -> list[Any]:
    """Labelled values go where their labels say, and any others fill the gaps in order."""
    aliases = [names.split("|") for names in labels]
    indices = {_normalise_label(name): k for k, names in enumerate(aliases) for name in names}
    labelled: dict[int, Any] = {}
    unlabelled = []
    for label, value in parts:
        index = indices.get(_normalise_label(label))
        if not label.strip():
            unlabelled.append(value)
        elif index is None or index in labelled:
            first_names = [names[0] for names in aliases]
            advice = f"Call them {listing(first_names)}, or give" if labels else "Give"
            raise InputError(f"{advice} the values in order, with no labels.")
        else:
            labelled[index] = value
    return [labelled[k] if k in labelled else unlabelled.pop(0) for k in range(len(parts))]


def _parse_numbers(items: list[Any], units: Sequence[str]) -> list[float]:
    """Each item as a float. Words after one that are not its unit raise FormError."""
    values = []
    extra_words = ""
    for item in items:
        if isinstance(item, str):
            item, words = _parse_arithmetic(item, units)
            extra_words = extra_words or words
        values.append(_as_float(item))
    if extra_words:
        advice = f"Its unit is {units[0]}" if units else "Give the number alone"
        raise FormError(f"{advice}, and you wrote {extra_words!r:.30} after it.", values)
    return values


def _as_float(item: Any) -> float:
    """A number that has an error keeps it."""
    if hasattr(item, "std_dev"):
        return _measured(item.nominal_value, item.std_dev)
    try:
        return item if isinstance(item, Measured) else float(item)
    except (TypeError, ValueError, OverflowError):
        names = sorted(map(str, getattr(item, "free_symbols", ())))
        without = f", without {listing(names)}" if names else ""
        raise InputError(f"Give a plain number{without}.") from None


def _parse_arithmetic(text: str, units: Sequence[str]) -> tuple[Any, str]:
    """The value of typed arithmetic, less its unit, and any other words after it."""
    from . import formulas

    text = THOUSANDS.sub(lambda number: number[0].replace(",", ""), text.strip())
    for unit in map(re.escape, sorted(units, key=len, reverse=True)):
        # In any case, a unit may open the text ("degree 7") or close it ("640 km/s").
        text = re.sub(rf"(?i)^{unit}\b|(?<=[\d )]){unit}$", "", text).strip()
    if CONCISE.fullmatch(text):
        from uncertainties import ufloat_fromstr

        return ufloat_fromstr(text), ""
    if PLUS_MINUS.search(text):
        return _parse_with_error(PLUS_MINUS.sub("±", text), units)
    if match := NUMBER_AND_WORDS.fullmatch(text):
        number, words = match.groups()
        if is_formula(words) and not EXPONENT.fullmatch(words):
            return formulas.parse_text(number), words
    return formulas.parse_text(text), ""


def _parse_with_error(text: str, units: Sequence[str]) -> tuple[Measured, str]:
    """The same for "10.02 s ± 0.03 s" or "(1.2 ± 0.1)e3"."""
    match = BRACKETED.fullmatch(text)
    pair, after = match.groups() if match else (text, "")
    if pair.count("±") > 1:
        raise InputError("Give one ±, with the whole error after it.")
    value_text, error_text = pair.split("±")
    value, first_words = _parse_arithmetic(value_text + after, units)
    error, last_words = _parse_arithmetic(error_text + after, units)
    return _measured(value, error), first_words or last_words
