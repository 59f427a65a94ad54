"""Read a formula as people type it. The text is parsed here and never run as Python.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/" | nothing) signed)*
signed  = ("+" | "-")* atom ("^" signed)?
atom    = number | name | function "(" sum ("," sum)* ")" | "(" sum ")" | "|" sum "|"
"""

import re
from collections.abc import Collection
from typing import NamedTuple, NoReturn

import sympy as sp

from curvelab.library.errors import InputError
from curvelab.library.inputs import slips
from curvelab.library.inputs.functions import FUNCTIONS, call, checked, power, too_large
from curvelab.library.inputs.tokens import NAME, NUMBER, tokenise

MAX_LENGTH = 1000
MAX_DEPTH = 12
LEFT_SIDE = re.compile(rf"\s*(?P<y>{NAME})\s*(?:\(\s*(?P<x>{NAME})[\w\s,;]*\))?\s*=(?!=)")


class Parsed(NamedTuple):
    expr: sp.Expr
    names: list[str]  # in the order that they were typed
    variable: str  # z, if the formula began f(z) = ...


def response_of(text: str) -> str:
    """What the formula calls y, if it has a left side."""
    return left["y"] if (left := LEFT_SIDE.match(text[:MAX_LENGTH])) else ""


def parse(text: str, columns: Collection[str] = ()) -> Parsed:
    """`columns` are read whole, even where they have spaces or clash with a function."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}.")
    left = LEFT_SIDE.match(text)
    response, variable = (left["y"], left["x"] or "") if left else ("", "")
    if response.lower() in FUNCTIONS and variable:
        raise InputError(
            f"The left side must be plain y. To fit {response}(y), pass that as the response."
        )
    parser = _Parser(text[left.end() if left else 0 :], columns, variable)
    expr = parser.whole()
    if response in parser.names:
        raise InputError(f"{response} is on both sides of the formula. Solve for it first.")
    return Parsed(expr, [name for name in parser.names if expr.has(sp.Symbol(name))], variable)


class _Parser:
    def __init__(self, text: str, columns: Collection[str], variable: str) -> None:
        self.tokens, self.columns = tokenise(text, columns), columns
        self.variables = {"x", "t", variable, *columns}
        self.at = self.brackets = self.powers = self.calls = self.bars = 0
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
        return checked(sp.Add(*terms))

    def product(self) -> sp.Expr:
        expr, factors, sign = sp.S.One, list[slips.Factor](), "*"
        while True:
            start = self.at
            value = self.signed()
            factors.append(slips.Factor(sign, self.tokens[start : self.at]))
            expr = checked(expr / value if sign == "/" else expr * value)
            if self.peek() in ("*", "/"):
                sign = self.take()
            elif re.match(r"[\w.(`]", self.peek()) or (self.peek() == "|" and not self.bars):
                sign = ""
                slips.check_unwritten_times(factors[-1], self.peek())
            else:
                slips.check_grouping(factors, self.variables, inside=self.calls + self.powers > 0)
                return expr

    def signed(self) -> sp.Expr:
        sign = 1
        while self.peek() in ("+", "-"):
            sign *= -1 if self.take() == "-" else 1
        expr = self.atom()
        if self.peek() == "^":
            self.take()
            self.powers = _deeper(self.powers)
            expr = power(expr, self.signed())
            self.powers -= 1
        return sign * expr

    def atom(self) -> sp.Expr:
        token = self.take()
        if re.fullmatch(NUMBER, token):
            if abs(int(token.lower().partition("e")[2] or 0)) > 300:
                too_large()
            return checked(sp.Rational(token))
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
        self.brackets = _deeper(self.brackets)
        items = [self.sum()]
        while commas and self.peek() == ",":
            self.take()
            items.append(self.sum())
        if self.peek() != closer:
            self.unexpected(self.peek())
        self.take()
        self.bars, self.brackets = outer, self.brackets - 1
        return items

    def named(self, name: str) -> sp.Expr:
        called = self.peek() == "("
        if called and name.lower() in FUNCTIONS:
            self.take()
            self.calls += 1
            arguments = self.enclosed(")", commas=True)
            self.calls -= 1
            return call(name.lower(), arguments)
        if name == "e" and name in self.columns and self.peek() == "^":
            raise InputError("e^ is ambiguous here. Write exp(...), or `e`^ for the column.")
        if name in self.columns:
            return self.symbol(name)
        if name.lower() in ("pi", "π"):
            return sp.pi
        if name == "e" and self.peek() == "^":
            self.used_euler = True
            return sp.E
        slips.check_name(name, self.peek())
        return self.symbol(name)

    def symbol(self, name: str) -> sp.Symbol:
        self.names[name] = None
        return sp.Symbol(name)


def _deeper(depth: int) -> int:
    if depth == MAX_DEPTH:
        raise InputError(f"The formula is nested more than {MAX_DEPTH} deep. Simplify it.")
    return depth + 1
