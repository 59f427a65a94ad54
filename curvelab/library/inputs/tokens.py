"""Split a typed formula into numbers, names and signs, however they were spelled."""

import re
import unicodedata
from collections.abc import Collection

from curvelab.library.errors import InputError

SPELLINGS = str.maketrans("−–×·⋅÷[]{}₀₁₂₃₄₅₆₇₈₉", "--***/()()0123456789")
SUPERSCRIPTS = "⁺⁻⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵏᵐⁿᵗˣ"
# 12, 1.5, 2. or .5, perhaps with an exponent such as e-3.
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# ±, +/- or +-, with either kind of minus.
PLUS_MINUS = r"(?:±|\+/?[-−])"
# A name in backticks.
QUOTED = "`[^`]+`"
# π alone, or a letter and then letters and digits. [^\W\d] is a letter of any alphabet, or _.
NAME = rf"π|[^\W\dπ{SUPERSCRIPTS}][^\Wπ{SUPERSCRIPTS}]*"
# A column's name that would be split or respelled: it has a space, bracket, dot or small digit.
NEEDS_QUOTING = r"[^\W\d].*[ (\[.⁰¹²³⁴-⁹₀-₉]"
# A fraction that is one character, and any digit just before it.
FRACTION = "([0-9]?)([¼-¾⅐-⅞])"


def tokenise(text: str, columns: Collection[str]) -> list[str]:
    """Split the text: "2x²" gives 2, x, ^, (, 2 and ).

    A column with a name such as "time (s)" comes out in backticks, so nothing can mistake it.
    """
    # Find those columns first: anything in backticks, or such a name that ends a word. The
    # longest is tried first, and none may follow a letter.
    names = sorted((c for c in columns if re.match(NEEDS_QUOTING, c)), key=len, reverse=True)
    column = "|".join([QUOTED, *(re.escape(name) + r"(?!\w)" for name in names)])
    tokens = []
    for i, piece in enumerate(re.split(rf"((?<![^\W\d])(?:{column}))", text)):
        if i % 2:  # the split alternates between other text and columns
            tokens.append(f"`{piece.strip('`')}`")
        else:  # any other character, but for a space, is a token by itself
            tokens += re.findall(rf"{NUMBER}|{NAME}|\S", _respell(piece))
    return tokens


def _respell(text: str) -> str:
    """The text in the one spelling that the parser reads."""
    text = re.sub(f"[{SUPERSCRIPTS}]+", _respell_superscript, text)
    text = re.sub(FRACTION, _respell_fraction, text)
    # Drop a module's name, as in np.exp. Only numpy's sinc means something else without it.
    if re.search(r"\b(np|numpy)\.sinc\b", text):
        raise InputError("numpy's sinc(u) has a π in it. Write sinc(pi*u), or plain sinc(u).")
    text = re.sub(r"\b(?:np|numpy|math|sp|sympy)\.(?=[a-zA-Z])", "", text)
    return text.translate(SPELLINGS).replace("**", "^").replace("√", " sqrt ")


def _respell_superscript(match: re.Match[str]) -> str:
    """⁻ᵏᵗ becomes ^(−k t ). A space follows each letter, to make it a name by itself."""
    plain = unicodedata.normalize("NFKC", match[0])
    return "^(" + re.sub("[a-z]", r"\g<0> ", plain) + ")"


def _respell_fraction(match: re.Match[str]) -> str:
    """½ becomes (1/2). 1½ is refused, as it could be a sum or a product."""
    digit, fraction = match.groups()
    plain = unicodedata.normalize("NFKD", fraction).replace("⁄", "/")
    if digit:
        raise InputError(f"{match[0]} is ambiguous. Write a decimal, or ({digit} + {plain}).")
    return f"({plain})"
