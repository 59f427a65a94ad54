"""Print a formula in the order in which it was typed, with numbers for its parameters."""

import re
from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from curvelab.inputs.formula import Formula
from curvelab.pictures.equations import figure, tex_name
from curvelab.pictures.text import RAISED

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
SIMPLE = 9  # a fraction with a larger denominator was typed as a decimal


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
    masked = _swapped(model.expr, {p: s * m for p, s, m in zip(model.params, signs, masks)})
    if tex:
        return _Tex(words, masks, {"ln_notation": True, "mul_symbol": "dot"}).doprint(masked)
    printer = _Text(words, masks, {})
    text = re.sub(r"\*\*(\d+)(?![\d.e])", lambda m: m[1].translate(RAISED), printer.doprint(masked))
    for old, new in SPELLINGS.items():
        text = text.replace(old, new)
    return text.format(*words.values())


def _swapped(part: sp.Expr, new: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Like xreplace, but a sign stays inside its function: sin(x − 1), not −sin(1 − x)."""
    if not part.args:
        return new.get(part, part)
    return part.func(*(_swapped(arg, new) for arg in part.args), evaluate=not part.is_Function)


class _AsTyped(Printer):
    is_tex = False

    def __init__(self, words: dict[sp.Symbol, str], masks: list[sp.Symbol], settings: Any) -> None:
        super().__init__(settings)
        self.words, self.masks = words, masks

    def _print_Float(self, value: sp.Expr) -> str:
        return figure(float(value), self.is_tex).replace("−", "-")

    def _print_Rational(self, value: sp.Rational) -> str:
        return self._print_Float(value) if value.q > SIMPLE else super()._print_Rational(value)

    def _as_ordered_terms(self, expr: sp.Expr, order: str | None = None) -> list[sp.Expr]:
        """Terms come in the order of their parameters. Inside brackets, x comes before them."""

        def place(term: sp.Expr) -> int:
            return min((j for j, mask in enumerate(self.masks) if term.has(mask)), default=-1)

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
    is_tex = True

    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        return self.words[symbol]

    _print_Dummy = _print_Symbol

    def _needs_brackets(self, expr: sp.Expr) -> bool:
        return r"\times" in self.words.get(expr, "") or super()._needs_brackets(expr)

    def parenthesize_super(self, base: str) -> str:
        return rf"\left({base}\right)" if r"\times" in base else super().parenthesize_super(base)
