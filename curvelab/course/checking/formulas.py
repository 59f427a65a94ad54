"""Answers that are formulas or typed text: the part of checking that needs sympy."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import sympy as sp

from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.functions import FUNCTIONS
from curvelab.library.inputs.parser import parse

# Two formulas that agree at this many arbitrary points are the same formula.
POINTS = 8
# The points are near ±1, where roots, logarithms and exponentials are all tame.
LOWEST, HIGHEST = 0.5, 2
# Text that adds nothing to a formula: the np. of np.exp, and the i of x_i, x[i] or xᵢ.
DECORATION = re.compile(r"\b(?:np|numpy|math|sp|sympy)\.|_i\b|\[i\]|ᵢ")
# Σxy, Σx² or sum(x*y). The group is the term that is summed.
TYPED_SUM = re.compile(r"(?:Σ|∑|\bsum)\s*(\([^()]*\)|[xy](?:\*?[xy]|²|\^2)*)")
# A run of letters, unless it is the e of a number such as 1e-3.
LETTERS = r"(?<![\d.])[A-Za-z][A-Za-z_]*|(?![eE][-+]?\d)[A-Za-z][A-Za-z_]*"


def parse_text(text: str) -> sp.Expr:
    """The text as an expression. A % at its end divides by 100."""
    return parse(re.sub(r"%\s*$", "/100", text)).expr


def parse_formula(answer: Any, expected: Iterable[Any]) -> sp.Expr:
    """The answer as an expression in the names that the expected formulas use."""
    names = {str(s) for formula in expected for s in _normalise(formula).free_symbols}
    expr = _normalise(_respell(answer, names) if isinstance(answer, str) else answer)
    unknown = sorted(set(map(str, expr.free_symbols)) - names)
    if unknown:
        raise InputError(f"Use only {listing(sorted(names))}, and not {listing(unknown, 'or')}.")
    return expr


def _normalise(value: Any) -> sp.Expr:
    """Each symbol is known by its name alone, x[i] is x, and Σx·y is S_xy, as in lesson 02."""
    if isinstance(value, str):
        return parse_text(value)
    if not isinstance(value, sp.Expr | int | float):
        raise InputError("Give a formula in quotes, or one made of sympy symbols.")
    expr = sp.S(value).replace(sp.Indexed, lambda base, *_: sp.Symbol(str(base)))
    expr = expr.replace(sp.Sum, lambda term, *_: _sum_as_symbols(term)).doit()
    return expr.xreplace({s: sp.Symbol(str(s)) for s in expr.free_symbols})


def _sum_as_symbols(term: sp.Expr) -> sp.Expr:
    """The sum of a term over the points, in short names: 2xy + 1 gives 2·S_xy + n."""
    x, y = sp.symbols("x y")
    if not term.is_polynomial(x, y):
        raise InputError("Only sums of powers of x and y have short names here.")
    return sum(
        coefficient * sp.Symbol(f"S_{'x' * j}{'y' * k}" if j + k else "n")
        for (j, k), coefficient in sp.Poly(term, x, y).terms()
    )


def _respell(answer: str, names: set[str]) -> str:
    """The expected names are known, so `ax` can safely mean a*x, and `Sxy` S_xy."""
    # Each name, by its spelling in lower case with no underscores. The longest are tried first.
    known = {name: name for name in (*FUNCTIONS, "e", "pi")}
    known |= {name.replace("_", "").lower(): name for name in names}
    any_known = "|".join(sorted(map(re.escape, known), key=len, reverse=True))

    def split_names(match: re.Match[str]) -> str:
        if match[0] in names:
            return match[0]
        letters = match[0].replace("_", "").lower()
        if not re.fullmatch(f"({any_known})+", letters):
            raise InputError(f"Use only {listing(sorted(names))}, and not {match[0]}.")
        return " ".join(known[word] for word in re.findall(any_known, letters))

    def name_sum(match: re.Match[str]) -> str:
        term = parse_text(_respell(match[1], {"x", "y"}))
        return f"({_sum_as_symbols(term)})"

    text = TYPED_SUM.sub(name_sum, DECORATION.sub("", answer))
    # Match an expected name as a whole word, since it may hold digits, or else any run of letters.
    whole_names = "".join(rf"\b{re.escape(name)}\b|" for name in names)
    return re.sub(whole_names + LETTERS, split_names, text)


def sample_both(given: Any, expected: Any) -> Iterator[tuple[float, float]]:
    """The values of two expressions, at the same arbitrary points of the expected one's domain."""
    given, expected = sp.S(given), sp.S(expected)
    symbols = sorted(given.free_symbols | expected.free_symbols, key=str)
    rng = np.random.default_rng(0)
    for k, values in enumerate(rng.uniform(LOWEST, HIGHEST, (POINTS, len(symbols)))):
        # To tell x from |x|, the later points have mixed signs and negative signs by turns.
        if k >= POINTS / 2:
            values *= rng.choice([-1, 1], len(symbols)) if k % 2 else -1
        point = dict(zip(symbols, values))
        expected_value = _evaluate(expected, point)
        # The first point always counts, so that there is something to compare.
        if k == 0 or not math.isnan(expected_value):
            yield _evaluate(given, point), expected_value


def _evaluate(expression: sp.Expr, point: dict[sp.Symbol, float]) -> float:
    """The value at the point, or NaN where that is no real number."""
    value = expression.evalf(subs=point)
    return float(value) if value.is_real and value.is_number else math.nan
