"""How an equation spells its numbers and its variables, as text and as LaTeX."""

import numpy as np

from .text import number


def format_rounded(value: float, tex: bool) -> str:
    """A positive value that has been rounded already, with all its digits and no more."""
    # Count the digits of the shortest form that reads back as the same float.
    shortest = np.format_float_scientific(value, trim="-").partition("e")[0]
    text = number(value, len(shortest.replace(".", "")))
    if not tex:
        return text
    mantissa, _, exponent = text.replace("−", "-").partition("e")
    return rf"{mantissa} \times 10^{{{exponent}}}" if exponent else mantissa


def format_variable(name: str, tex: bool) -> str:
    """In LaTeX a single letter is in italics, and a longer name is upright."""
    if not tex:
        return name
    escaped = name.replace("_", r"\_").replace(" ", r"\ ")
    return escaped if len(name) == 1 else rf"\mathrm{{{escaped}}}"
