"""Print a formula in the order in which it was typed, with numbers for its parameters.

Given numbers, sympy would multiply them out and reorder the terms. So each parameter and each
awkward number becomes a placeholder symbol, which the printers here spell as its text.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from curvelab.library.inputs.formula import Formula

from .notation import format_rounded, format_variable
from .text import TO_SUPERSCRIPTS

SPELLINGS = {
    "**": "^",
    "*": "·",
    "-": "−",
    "log(": "ln(",
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "pi": "π",
}


def format_formula(model: Formula, values: Sequence[float] | None, tex: bool) -> str:
    """The formula as text or LaTeX, with these values or else with the parameters' names."""
    texts = {x: format_variable(x.name, tex) for x in model.xs}  # how each symbol is spelled
    replacements = {}
    # sympy sorts factors by name, so "!!" puts numbers first, and "!" puts parameters next.
    params = [sp.Dummy(f"!{j:03}") for j in range(len(model.params))]
    for j, (p, placeholder) in enumerate(zip(model.params, params)):
        if values is None:
            texts[placeholder] = sp.latex(p) if tex else p.name
            replacements[p] = placeholder
        else:  # the sign stays in the expression, so that "+ −2" comes out as "− 2"
            texts[placeholder] = format_rounded(abs(values[j]), tex)
            replacements[p] = int(sp.sign(values[j])) * placeholder
    for number in sorted(model.expr.atoms(sp.Number)):
        if not _is_simple(number):
            # sympy keeps x/8.314 as 500x/4157. Of a number and its inverse, the shorter was typed.
            power = -1 if _length(1 / abs(number)) < _length(abs(number)) else 1
            placeholder = sp.Dummy(f"!!{len(texts):03}")
            texts[placeholder] = format_rounded(float(abs(number) ** power), tex)
            replacements[number] = sp.sign(number) * placeholder**power
    expr = _substitute(model.expr, replacements)
    if tex:
        return _TexPrinter(expr, texts, params, ln_notation=True, mul_symbol="dot").doprint(expr)
    text = _TextPrinter(expr, texts, params).doprint(expr)
    # A whole exponent becomes a superscript: **2, but not **2.5 or **2e3.
    text = re.sub(r"\*\*(\d+)(?![\d.e])", lambda match: match[1].translate(TO_SUPERSCRIPTS), text)
    for old, new in SPELLINGS.items():
        text = text.replace(old, new)
    return text.format(*texts.values())


def _is_simple(number: sp.Number) -> bool:
    """Whether it reads well as it stands, as 12 and 2/3 do."""
    return number.is_Rational and number.q < 10 and abs(number.p) < (10 if number.q > 1 else 10**7)


def _length(number: sp.Number) -> int:
    """How many characters it takes to write as a float."""
    return len(np.format_float_scientific(float(number)))


def _substitute(part: sp.Expr, replacements: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """Like xreplace, but a sign stays inside its function: sin(x − 1), not −sin(1 − x)."""
    if not part.args:
        return replacements.get(part, part)
    args = [_substitute(arg, replacements) for arg in part.args]
    return part.func(*args, evaluate=not part.is_Function)


class _TypedOrderPrinter(Printer):
    """What both printers share. sympy calls a method `_print_X` for each part of class X."""

    def __init__(
        self, whole: sp.Expr, texts: dict[sp.Symbol, str], params: list[sp.Symbol], **settings: Any
    ) -> None:
        super().__init__(settings)
        self.whole = whole
        self.texts = texts
        self.params = params

    def _print_Add(self, expr: sp.Expr, order: str | None = None) -> str:
        terms = sorted(expr.as_ordered_terms(), key=self._rank)
        # An inner sum of two terms starts with the positive one: (1 − x), not (−x + 1).
        if expr != self.whole and len(terms) == 2:
            terms.sort(key=lambda term: term.could_extract_minus_sign())
        return super()._print_Add(sp.Add(*terms, evaluate=False), order="none")

    def _rank(self, term: sp.Expr) -> int:
        """Terms go in the order of their parameters. One with only x leads, and a number trails."""
        for j, placeholder in enumerate(self.params):
            if term.has(placeholder):
                return j
        has_variable = any(not symbol.is_Dummy for symbol in term.free_symbols)
        return -1 if has_variable else len(self.params)


class _TextPrinter(_TypedOrderPrinter, StrPrinter):
    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        """A field such as {0} for `str.format`, so that no respelling can touch a name."""
        return f"{{{list(self.texts).index(symbol)}}}"

    _print_Dummy = _print_Symbol

    def parenthesize(self, item: sp.Expr, level: int, strict: bool = False) -> str:
        """Within a power, a number such as 1.5e−7 needs brackets."""
        text = super().parenthesize(item, level, strict)
        has_exponent = re.match(r"[\d.]+e", self.texts.get(item, ""))  # digits, and then e
        return f"({text})" if has_exponent and level == PRECEDENCE["Pow"] else text


class _TexPrinter(_TypedOrderPrinter, LatexPrinter):
    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        return self.texts[symbol]

    _print_Dummy = _print_Symbol
