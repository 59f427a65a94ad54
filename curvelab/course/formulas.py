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
DECORATION = re.compile(r"\b(?:np|numpy|math|sp|sympy)\.|_i\b|\[i\]|ᵢ")
TYPED_SUM = re.compile(r"(?:Σ|∑|\bsum)\s*(\([^()]*\)|[xy](?:\*?[xy]|²|\^2)*)")


def typed(text: str) -> sp.Expr:
    return parse(re.sub(r"%\s*$", "/100", text)).expr


def meant(answer: Any, expected: Iterable[Any]) -> sp.Expr:
    """The answer as an expression in the names that the expected formulas use."""
    names = {str(s) for formula in expected for s in _plain(formula).free_symbols}
    expr = _plain(_respelled(answer, names) if isinstance(answer, str) else answer)
    if strays := sorted({str(s) for s in expr.free_symbols} - names):
        raise InputError(f"Use only {listing(sorted(names))}, and not {listing(strays, 'or')}.")
    return expr


def _plain(value: Any) -> sp.Expr:
    """Each symbol is known by its name alone, x[i] is x, and Σx·y is S_xy, as in lesson 02."""
    if isinstance(value, str):
        return typed(value)
    if not isinstance(value, sp.Expr | int | float):
        raise InputError("Give a formula in quotes, or one made of sympy symbols.")
    expr = sp.S(value).replace(sp.Indexed, lambda base, *_: sp.Symbol(str(base)))
    expr = expr.replace(sp.Sum, lambda term, *_: _short_sums(term)).doit()
    return expr.xreplace({s: sp.Symbol(str(s)) for s in expr.free_symbols})


def _short_sums(term: sp.Expr) -> sp.Expr:
    x, y = sp.symbols("x y")
    if not term.is_polynomial(x, y):
        raise InputError("Only sums of powers of x and y have short names here.")
    return sum(
        c * sp.Symbol(f"S_{'x' * j}{'y' * k}" if j + k else "n")
        for (j, k), c in sp.Poly(term, x, y).terms()
    )


def _respelled(answer: str, names: set[str]) -> str:
    """The expected names are known, so `ax` can safely mean a*x, and `Sxy` S_xy."""
    known = {name: name for name in (*FUNCTIONS, "e", "pi")}
    known |= {name.replace("_", "").lower(): name for name in names}
    words = "|".join(sorted(map(re.escape, known), key=len, reverse=True))

    def split(run: re.Match[str]) -> str:
        letters = run[0].replace("_", "").lower()
        if run[0] in names:
            return run[0]
        if not re.fullmatch(f"({words})+", letters):
            raise InputError(f"Use only {listing(sorted(names))}, and not {run[0]}.")
        return " ".join(known[word] for word in re.findall(words, letters))

    def short(total: re.Match[str]) -> str:
        return f"({_short_sums(typed(_respelled(total[1], {'x', 'y'})))})"

    whole = "".join(rf"\b{re.escape(name)}\b|" for name in names)
    text = TYPED_SUM.sub(short, DECORATION.sub("", answer))
    return re.sub(
        rf"{whole}(?<![\d.])[A-Za-z][A-Za-z_]*|(?![eE][-+]?\d)[A-Za-z][A-Za-z_]*", split, text
    )


def sampled(given: Any, wanted: Any) -> Iterator[tuple[float, float]]:
    """The values of two expressions, at the same arbitrary points of the wanted one's domain."""
    given, wanted, rng = sp.S(given), sp.S(wanted), np.random.default_rng(0)
    names = sorted(given.free_symbols | wanted.free_symbols, key=str)
    for k, sizes in enumerate(rng.uniform(LOWEST, HIGHEST, (POINTS, len(names)))):
        signs = 1 if k < POINTS / 2 else rng.choice([-1, 1], len(names)) if k % 2 else -1
        point = dict(zip(names, sizes * signs))
        if k == 0 or not math.isnan(_at(wanted, point)):
            yield _at(given, point), _at(wanted, point)


def _at(expression: sp.Expr, point: dict[sp.Symbol, float]) -> float:
    value = expression.evalf(subs=point)
    return float(value) if value.is_real and value.is_number else math.nan
