"""Read a formula as people type it. The text is parsed here and never run as Python.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/" | nothing) signed)*
signed  = ("+" | "-")* atom ("^" signed)?
atom    = number | name | function "(" sum ("," sum)* ")" | "(" sum ")" | "|" sum "|"
"""

import re
from collections.abc import Callable, Collection
from typing import NoReturn

import sympy as sp

from curvelab.errors import InputError, listing

MAX_LENGTH = 1000
MAX_DEPTH = 12
MAX_POWER = 1000

FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    **{name: getattr(sp, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "erf")},
    **{
        name: getattr(sp, name) for name in ("sinh", "cosh", "tanh", "asin", "acos", "atan", "sinc")
    },
    **{"arcsin": sp.asin, "arccos": sp.acos, "arctan": sp.atan, "ln": sp.log},
    **{"abs": sp.Abs, "max": sp.Max, "min": sp.Min},
    "log10": lambda z: sp.log(z, 10),
    "log2": lambda z: sp.log(z, 2),
}

SPELLINGS = str.maketrans("−–×·⋅÷[]{}₀₁₂₃₄₅₆₇₈₉", "--***/()()0123456789")
RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NAME = r"π|[^\W\dπ][^\Wπ]*"
WORDY = r"[^\W\d].*[ (\[.⁰¹²³⁴-⁹₀-₉]"  # a column's name that would otherwise be split or respelled
LEFT_SIDE = re.compile(rf"\s*(?P<y>{NAME})\s*(?:\(\s*(?P<x>{NAME})\s*\))?\s*=(?!=)")


def parse(text: str, columns: Collection[str] = ()) -> tuple[sp.Expr, list[str]]:
    """The formula as a sympy expression, and its names in the order that they were typed.

    `columns` are read whole, even where they have spaces or clash with a function.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}.")
    left = LEFT_SIDE.match(text)
    if left and left["y"].lower() in FUNCTIONS and left["x"]:
        raise InputError(
            f"The left side must be plain y. To fit {left['y']}(y), pass that as the response."
        )
    parser = _Parser(text[left.end() if left else 0 :], columns)
    expr = parser.whole()
    if left and left["y"] in parser.names:
        raise InputError(f"{left['y']} is on both sides of the formula. Solve for it first.")
    return expr, [name for name in parser.names if expr.has(sp.Symbol(name))]


def _tokens(text: str, columns: Collection[str]) -> list[str]:
    """Split the text. A column's name comes out in backticks, so nothing can mistake it."""
    wordy = sorted((c for c in columns if re.match(WORDY, c)), key=len, reverse=True)
    column = "|".join([r"`[^`]+`", *(re.escape(name) + r"(?!\w)" for name in wordy)])
    tokens = []
    for i, piece in enumerate(re.split(rf"((?<![^\W\d])(?:{column}))", text)):
        if i % 2:
            tokens.append(f"`{piece.strip('`')}`")
            continue
        piece = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: f"^({m[0].translate(RAISED)})", piece)
        piece = re.sub(r"\b(?:np|numpy|math|sp|sympy)\.(?=[a-zA-Z])", "", piece)
        piece = piece.translate(SPELLINGS).replace("**", "^")
        tokens += re.findall(rf"{NUMBER}|{NAME}|\S", piece)
    return tokens


class _Parser:
    def __init__(self, text: str, columns: Collection[str]) -> None:
        self.tokens, self.columns = _tokens(text, columns), columns
        self.at = self.depth = self.bars = 0
        self.names: dict[str, None] = {}
        self.used_euler = False

    def peek(self) -> str:
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def take(self) -> str:
        token = self.peek()
        self.at += 1
        return token

    def unexpected(self, token: str) -> NoReturn:
        advice = {
            "": "The formula ends too soon. Finish it, and close every bracket.",
            ",": "The formula has a stray comma. Write decimals with a point, as in 1.5.",
            "=": "The formula has a stray '='. Write it as y = ..., or give only the right side.",
            ")": "The formula has a ')' where a value should be, or one too many.",
        }
        other = f"The formula cannot have {token!r} there. Write it like a*x^2 + b*exp(-x)."
        raise InputError(advice.get(token, other))

    def whole(self) -> sp.Expr:
        if not self.tokens:
            raise InputError("The formula is empty. Type one, such as a*x + b.")
        expr = self.sum()
        if self.peek():
            self.unexpected(self.peek())
        if self.used_euler and "e" in self.names:
            raise InputError("e is both a parameter and the base of e^. Write exp(...) for e^.")
        return expr

    def sum(self) -> sp.Expr:
        terms = [self.product()]
        while self.peek() in ("+", "-"):
            terms.append(self.product())
        return _checked(sp.Add(*terms))

    def product(self) -> sp.Expr:
        start, divided = self.at, False
        expr = self.signed()
        while True:
            token = self.peek()
            if token in ("*", "/"):
                divided = self.take() == "/"
                start = self.at
            elif re.match(r"[\w.(`]", token) or (token == "|" and not self.bars):
                self.check_unwritten_times(start, divided)
                start = self.at
            else:
                return expr
            factor = self.signed()
            expr = _checked(expr / factor if token == "/" else expr * factor)

    def check_unwritten_times(self, start: int, divided: bool) -> None:
        """`2x` is a product. Refuse the forms that two readers would group differently."""
        before, after = self.tokens[start : self.at], self.peek()
        if not re.match(rf"{NAME}|[(|`].*", after):
            raise InputError(f"Put an operator between {before[-1]} and {after} in the formula.")
        a, b = "".join(before), "(...)" if after in ("(", "|") else after
        if divided:
            raise InputError(f"/{a}{b} is ambiguous. Write /({a}*{b}), or /{a}*{b}.")
        bare_power = before[-2:-1] == ["^"] or before[-3:-1] == ["^", "-"]
        plain = after.lower() in (*FUNCTIONS, "e") or (after == "(" and before[-1][0].isdigit())
        if bare_power and not plain:
            base, power = a.rsplit("^", 1)
            raise InputError(f"{a}{b} is ambiguous. Write {base}^({power}*{b}), or {a}*{b}.")

    def signed(self) -> sp.Expr:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"The formula is nested more than {MAX_DEPTH} deep. Simplify it.")
        sign = 1
        while self.peek() in ("+", "-"):
            sign *= -1 if self.take() == "-" else 1
        expr = self.atom()
        if self.peek() == "^":
            self.take()
            expr = _power(expr, self.signed())
        self.depth -= 1
        return sign * expr

    def atom(self) -> sp.Expr:
        token = self.take()
        if re.fullmatch(NUMBER, token):
            if abs(int(token.lower().partition("e")[2] or 0)) > 300:
                _too_large()
            return _checked(sp.Rational(token))
        if token == "(":
            return self.enclosed(")")[0]
        if token == "|":
            return sp.Abs(self.enclosed("|")[0])
        if len(token) > 2 and token[0] == "`":
            if token[1:-1] not in self.columns:
                raise InputError(f"There is no column {token}. Check its spelling.")
            return self.symbol(token[1:-1])
        if re.fullmatch(NAME, token):
            return self.named(token)
        self.unexpected(token)

    def enclosed(self, closer: str, commas: bool = False) -> list[sp.Expr]:
        outer, self.bars = self.bars, closer == "|"
        items = [self.sum()]
        while commas and self.peek() == ",":
            self.take()
            items.append(self.sum())
        if self.peek() != closer:
            self.unexpected(self.peek())
        self.take()
        self.bars = outer
        return items

    def named(self, name: str) -> sp.Expr:
        called = self.peek() == "("
        if called and name.lower() in FUNCTIONS:
            self.take()
            return _call(name.lower(), self.enclosed(")", commas=True))
        if name == "e" and name in self.columns and self.peek() == "^":
            raise InputError("e^ is ambiguous here. Write exp(...), or `e`^ for the column.")
        if name in self.columns:
            return self.symbol(name)
        if name.lower() in ("pi", "π"):
            return sp.pi
        if name == "e" and self.peek() == "^":
            self.used_euler = True
            return sp.E
        if name in FUNCTIONS and name not in ("max", "min"):
            raise InputError(f"{name} needs brackets round its argument, as in {name}(x).")
        if called and name[1:] in FUNCTIONS:
            raise InputError(f"{name}(...) is ambiguous. Write {name[0]}*{name[1:]}(...).")
        if called and (name in ("f", "g") or not re.fullmatch(r"[^\W\d]_?\d*", name)):
            raise InputError(
                f"{name}(...) is not a known function. For a product, write {name}*(...). "
                f"The functions are {listing(FUNCTIONS)}."
            )
        return self.symbol(name)

    def symbol(self, name: str) -> sp.Symbol:
        self.names[name] = None
        return sp.Symbol(name)


def _too_large() -> NoReturn:
    raise InputError(
        f"The formula holds a number that is too large. Keep numbers between 1e-300 and 1e300, "
        f"and powers up to {MAX_POWER}."
    )


def _checked(expr: sp.Expr) -> sp.Expr:
    """Stop at the first constant that is no ordinary float, before sympy builds on it."""
    if expr.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or (expr.is_number and not expr.is_real):
        raise InputError("The formula divides by zero, or has a part that is not a real number.")
    if any(max(abs(r.p), r.q) > 10**320 for r in expr.atoms(sp.Rational)):
        _too_large()
    if any(p.exp.is_number and abs(p.exp) > MAX_POWER for p in expr.atoms(sp.Pow)):
        _too_large()
    if expr.is_number and abs(float(expr)) > 1e300:
        _too_large()
    return expr


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base is sp.E:
        return _call("exp", [exponent])
    if exponent.is_number and abs(exponent) > MAX_POWER:
        _too_large()
    # sympy would work out an exact power or root of any size, however long that took.
    long_power = any(max(abs(r.p), r.q) > MAX_POWER for r in exponent.atoms(sp.Rational))
    long_root = base.is_number and not exponent.is_Integer and len(str(base)) > 30
    if long_power or long_root:
        base = base.evalf(17)
    return _checked(base**exponent)


def _call(name: str, arguments: list[sp.Expr]) -> sp.Expr:
    if name in ("max", "min"):
        if not 2 <= len(arguments) <= 6:
            raise InputError(f"{name} takes two to six values, as in {name}(x - c, 0).")
        return FUNCTIONS[name](*arguments, evaluate=False)
    if len(arguments) != 1:
        raise InputError(f"{name} takes one value. Write decimals with a point, as in 1.5.")
    if name == "exp":  # sympy turns exp(c*log(z)) into z**c
        for term in sp.Add.make_args(arguments[0]):
            if term.has(sp.log) and abs(term.as_coeff_Mul()[0]) > MAX_POWER:
                _too_large()
    return _checked(FUNCTIONS[name](arguments[0]))
