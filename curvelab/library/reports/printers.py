"""Print a formula in the order in which it was typed, with numbers for its parameters."""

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
from curvelab.library.reports.equations import figure, tex_name
from curvelab.library.reports.text import RAISED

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


def show(model: Formula, values: Sequence[float] | None, tex: bool) -> str:
    """Each name or number hides behind a symbol, so that sympy keeps the formula's shape."""
    masks = [sp.Dummy(f"!{j:03}") for j in range(len(model.params))]
    words = {x: tex_name(x.name) if tex else x.name for x in model.xs}
    if values is None:
        signs = [1] * len(masks)
        words |= {m: sp.latex(p) if tex else p.name for m, p in zip(masks, model.params)}
    else:
        signs = [int(sp.sign(value)) for value in values]
        words |= {mask: figure(abs(value), tex) for mask, value in zip(masks, values)}
    new = {p: sign * mask for p, sign, mask in zip(model.params, signs, masks)}
    for number in sorted(model.expr.atoms(sp.Number)):
        if not _is_simple(number):
            # sympy keeps x/8.314 as 500x/4157. Of a number and its inverse, the shorter was typed.
            power = min(1, -1, key=lambda k: _digits(abs(number) ** k))
            words[mask := sp.Dummy(f"!!{len(words):03}")] = figure(float(abs(number) ** power), tex)
            new[number] = sp.sign(number) * mask**power
    masked = _swapped(model.expr, new)
    if tex:
        return _Tex(words, masks, {"ln_notation": True, "mul_symbol": "dot"}).doprint(masked)
    printer = _Text(words, masks, {})
    text = re.sub(r"\*\*(\d+)(?![\d.e])", lambda m: m[1].translate(RAISED), printer.doprint(masked))
    for sympys, ours in SPELLINGS.items():
        text = text.replace(sympys, ours)
    return text.format(*words.values())


def _is_simple(number: sp.Number) -> bool:
    """Whether it reads well as it stands, as 12 and 2/3 do."""
    return number.is_Rational and number.q < 10 and abs(number.p) < (10 if number.q > 1 else 10**7)


def _digits(number: sp.Number) -> int:
    return len(np.format_float_scientific(float(number)))


def _swapped(part: sp.Expr, new: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Like xreplace, but a sign stays inside its function: sin(x − 1), not −sin(1 − x)."""
    if not part.args:
        return new.get(part, part)
    return part.func(*(_swapped(arg, new) for arg in part.args), evaluate=not part.is_Function)


class _AsTyped(Printer):
    def __init__(self, words: dict[sp.Symbol, str], masks: list[sp.Symbol], settings: Any) -> None:
        super().__init__(settings)
        self.words, self.masks = words, masks

    def _as_ordered_terms(self, expr: sp.Expr, order: str | None = None) -> list[sp.Expr]:
        """Terms come in the order of their parameters. Inside brackets, x comes before them."""

        def place(term: sp.Expr) -> int:
            own = (j for j, mask in enumerate(self.masks) if term.has(mask))
            has_x = any(not symbol.is_Dummy for symbol in term.free_symbols)
            return min(own, default=-1 if has_x else len(self.masks))

        terms = sorted(expr.as_ordered_terms(), key=place)
        if self._print_level > 1 and len(terms) == 2:
            terms.sort(key=lambda term: term.could_extract_minus_sign())
        return terms


class _Text(_AsTyped, StrPrinter):
    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        """A numbered slot, so that no respelling can touch a name."""
        return f"{{{list(self.words).index(symbol)}}}"

    _print_Dummy = _print_Symbol

    def parenthesize(self, item: sp.Expr, level: int, strict: bool = False) -> str:
        shown = super().parenthesize(item, level, strict)
        has_exponent = re.fullmatch(r"[\d.]+e.*", self.words.get(item, ""))
        return f"({shown})" if has_exponent and level == PRECEDENCE["Pow"] else shown


class _Tex(_AsTyped, LatexPrinter):
    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        return self.words[symbol]

    _print_Dummy = _print_Symbol

    def _needs_brackets(self, expr: sp.Expr) -> bool:
        return r"\times" in self.words.get(expr, "") or super()._needs_brackets(expr)

    def parenthesize_super(self, base: str) -> str:
        return rf"\left({base}\right)" if r"\times" in base else super().parenthesize_super(base)
