"""Answers that are formulas or typed text: the part of checking that needs sympy."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import sympy as sp

from curvelab.errors import InputError, listing
from curvelab.inputs.functions import FUNCTIONS
from curvelab.inputs.parser import parse

# Two formulas that agree at this many arbitrary points are the same formula.
POINTS = 4
# The points are positive and near 1, where roots, logarithms and exponentials are all tame.
LOWEST, HIGHEST = 0.5, 2


def typed(text: str) -> sp.Expr:
    return parse(re.sub(r"%\s*$", "/100", text)).expr


def plain(value: Any) -> sp.Expr:
    """The expression worked out, with each symbol known by its name alone."""
    if not isinstance(value, sp.Expr):
        raise TypeError("An equation or a set is not a formula.")
    return value.doit().xreplace({s: sp.Symbol(str(s)) for s in value.free_symbols})


def respelled(answer: str, expected: Iterable[str]) -> str:
    """The expected formulas' letters are known, so `ax` can safely mean a*x, and `Sxy` S_xy."""
    names = {name for formula in expected for name in parse(formula).names}
    known = {name.replace("_", "").lower(): name for name in names}
    known |= {name: name for name in (*FUNCTIONS, "e", "pi")}
    words = "|".join(sorted(known, key=len, reverse=True))

    def split(run: re.Match[str]) -> str:
        letters = run[0].replace("_", "").lower()
        if not re.fullmatch(f"({words})+", letters):
            raise InputError(
                f"This formula should use only {listing(sorted(names))}, not {run[0]}."
            )
        return " ".join(known[word] for word in re.findall(words, letters))

    return re.sub(r"[A-Za-z][A-Za-z_]*", split, answer.rpartition("=")[2])


def sampled(given: Any, wanted: Any) -> Iterator[tuple[float, float]]:
    """The values of two expressions or floats, at the same arbitrary points."""
    given, wanted = sp.S(given), sp.S(wanted)
    names = sorted(given.free_symbols | wanted.free_symbols, key=str)
    for values in np.random.default_rng(0).uniform(LOWEST, HIGHEST, (POINTS, len(names))):
        point = dict(zip(names, values))
        yield _at(given, point), _at(wanted, point)


def _at(expression: sp.Expr, point: dict[sp.Symbol, float]) -> float:
    value = expression.evalf(subs=point)
    return float(value) if value.is_real and value.is_number else math.nan
