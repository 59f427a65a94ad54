"""Split a typed formula into numbers, names and signs, however they were spelled."""

import re
import unicodedata
from collections.abc import Collection

from curvelab.library.errors import InputError

SPELLINGS = str.maketrans("−–×·⋅÷[]{}₀₁₂₃₄₅₆₇₈₉", "--***/()()0123456789")
RAISED = "⁺⁻⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵏᵐⁿᵗˣ"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NAME = rf"π|[^\W\dπ{RAISED}][^\Wπ{RAISED}]*"
WORDY = r"[^\W\d].*[ (\[.⁰¹²³⁴-⁹₀-₉]"  # a column's name that would otherwise be split or respelled
FRACTION = "[¼-¾⅐-⅞]"


def tokenise(text: str, columns: Collection[str]) -> list[str]:
    """Split the text. A column's name comes out in backticks, so nothing can mistake it."""
    wordy = sorted((c for c in columns if re.match(WORDY, c)), key=len, reverse=True)
    column = "|".join([r"`[^`]+`", *(re.escape(name) + r"(?!\w)" for name in wordy)])
    tokens = []
    for i, piece in enumerate(re.split(rf"((?<![^\W\d])(?:{column}))", text)):
        if i % 2:
            tokens.append(f"`{piece.strip('`')}`")
            continue
        piece = re.sub(f"[{RAISED}]+", _lowered, piece)
        piece = re.sub(rf"([0-9]?)({FRACTION})", _written_out, piece)
        if re.search(r"\b(np|numpy)\.sinc\b", piece):
            raise InputError("numpy's sinc(u) has a π in it. Write sinc(pi*u), or plain sinc(u).")
        piece = re.sub(r"\b(?:np|numpy|math|sp|sympy)\.(?=[a-zA-Z])", "", piece)
        piece = piece.translate(SPELLINGS).replace("**", "^").replace("√", " sqrt ")
        tokens += re.findall(rf"{NUMBER}|{NAME}|\S", piece)
    return tokens


def _lowered(raised: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", raised[0])
    return "^(" + re.sub("[a-z]", r"\g<0> ", plain) + ")"


def _written_out(fraction: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKD", fraction[2]).replace("⁄", "/")
    if fraction[1]:
        raise InputError(
            f"{fraction[0]} is ambiguous. Write a decimal, or ({fraction[1]} + {plain})."
        )
    return f"({plain})"
