"""Read a formula as people type it. The text is parsed here and never run as Python.

The parser is a recursive descent, with a method for each rule of this grammar:

formula = sum END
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

from . import ambiguities
from .functions import CALLABLE, FUNCTIONS, TOO_LARGE, call, checked, power
from .tokens import NAME, NUMBER, tokenise

MAX_LENGTH = 1000
MAX_DEPTH = 12
# "y =", "f(x) =" or "f(x; a, b) =", but not "==". It captures the name and the first argument.
LEFT_SIDE = re.compile(rf"\s*(?P<y>{NAME})\s*(?:\(\s*(?P<x>{NAME})[\w\s,;]*\))?\s*=(?!=)")


class Parsed(NamedTuple):
    expr: sp.Expr
    names: list[str]  # in the order that they were typed
    variable: str  # z, if the formula began f(z) = ...


def response_name(text: str) -> str:
    """What the formula calls y, or "" if it has no left side."""
    left = LEFT_SIDE.match(text[:MAX_LENGTH])
    return left["y"] if left else ""


def parse(text: str, columns: Collection[str] = ()) -> Parsed:
    """The typed formula as a sympy expression.

    The names of `columns` are read whole, even where they have spaces or clash with a function.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}.")
    # Take off the left side, if there is one.
    response = variable = ""
    if left := LEFT_SIDE.match(text):
        response, variable = left.groups("")
        text = text[left.end() :]
    if response.lower() in FUNCTIONS and variable:
        raise InputError(
            f"The left side must be plain y. To fit {response}(y), pass that as the response."
        )
    parser = _Parser(text, columns, variable)
    expr = parser.formula()
    if response in parser.names:
        raise InputError(f"{response} is on both sides of the formula. Solve for it first.")
    # A name that cancels out, as in b - b, is dropped.
    return Parsed(expr, [name for name in parser.names if expr.has(sp.Symbol(name))], variable)


class _Parser:
    def __init__(self, text: str, columns: Collection[str], variable: str) -> None:
        self.tokens = tokenise(text, columns)
        self.position = 0  # of the next token
        self.columns = columns
        self.variables = {"x", "t", variable, *columns}  # the names that may stand for data
        self.names: dict[str, None] = {}  # the names read so far, as an ordered set
        self.bracket_depth = self.power_depth = self.call_depth = 0
        self.inside_bars = False  # whether the next | would close an absolute value
        self.used_euler = False

    def peek(self) -> str:
        """The next token, or "" at the end."""
        return self.tokens[self.position] if self.position < len(self.tokens) else ""

    def take(self) -> str:
        """Move past the next token, and return it."""
        token = self.peek()
        self.position += 1
        return token

    def refuse(self, token: str) -> NoReturn:
        """Raise the error for a token that the grammar does not allow here."""
        advice = {
            "": "The formula ends too soon. Finish it, and close every bracket.",
            ",": "The formula has a stray comma. Write decimals with a point, as in 1.5.",
            "=": "The formula has a stray '='. Write it as y = ..., or give only the right side.",
            ")": "The formula has a ')' where a value should be, or one too many.",
        }
        other = f"The formula cannot have {token!r} there. Write it like a*x^2 + b*exp(-x)."
        raise InputError(advice.get(token, other))

    def formula(self) -> sp.Expr:
        """A sum that uses up every token."""
        if not self.tokens:
            raise InputError("The formula is empty. Type one, such as a*x + b.")
        expr = self.sum()
        if self.peek():
            self.refuse(self.peek())
        if self.used_euler and "e" in self.names:
            raise InputError("e is both a parameter and the base of e^. Write exp(...) for e^.")
        return expr

    def sum(self) -> sp.Expr:
        """Terms. The + or - between two is read as the sign of the second."""
        terms = [self.product()]
        while self.peek() in ("+", "-"):
            terms.append(self.product())
        return checked(sp.Add(*terms))

    def product(self) -> sp.Expr:
        """Factors, joined from left to right by *, / or nothing."""
        expr = sp.S.One
        factors = []  # as they were typed, for the checks on ambiguity
        operator = "*"
        while True:
            start = self.position
            value = self.signed()
            factors.append(ambiguities.Factor(operator, self.tokens[start : self.position]))
            expr = checked(expr / value if operator == "/" else expr * value)
            # The next token is an operator, begins another factor, or ends the product.
            token = self.peek()
            opens_bars = token == "|" and not self.inside_bars
            if token in ("*", "/"):
                operator = self.take()
            elif opens_bars or re.match(r"[\w.(`]", token):  # a name, number, bracket or column
                operator = ""
                ambiguities.check_implicit_product(factors[-1], token)
            else:
                is_nested = self.call_depth > 0 or self.power_depth > 0
                ambiguities.check_grouping(factors, self.variables, is_nested)
                return expr

    def signed(self) -> sp.Expr:
        """An atom with its signs and its exponent. -x^2 is -(x^2), and 2^3^2 is 2^(3^2)."""
        sign = 1
        while self.peek() in ("+", "-"):
            if self.take() == "-":
                sign = -sign
        expr = self.atom()
        if self.peek() == "^":
            self.take()
            self.power_depth = _deeper(self.power_depth)
            expr = power(expr, self.signed())
            self.power_depth -= 1
        return sign * expr

    def atom(self) -> sp.Expr:
        """A number, a sum in brackets or bars, a column in backticks, or a name."""
        token = self.take()
        if re.fullmatch(NUMBER, token):
            # Numbers are exact, so check the exponent before sympy writes out 1e999999999.
            exponent = token.lower().partition("e")[2]
            if exponent and abs(int(exponent)) > 300:
                raise InputError(TOO_LARGE)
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
            return self.call_or_name(token)
        self.refuse(token)

    def enclosed(self, closer: str, commas: bool = False) -> list[sp.Expr]:
        """The sum before the closing token, or with `commas` a list of sums."""
        was_inside_bars = self.inside_bars
        self.inside_bars = closer == "|"
        self.bracket_depth = _deeper(self.bracket_depth)
        items = [self.sum()]
        while commas and self.peek() == ",":
            self.take()
            items.append(self.sum())
        if self.peek() != closer:
            self.refuse(self.peek())
        self.take()
        self.inside_bars = was_inside_bars
        self.bracket_depth -= 1
        return items

    def call_or_name(self, name: str) -> sp.Expr:
        """In order of preference: a function's call, a column, π or e, and a parameter."""
        if self.peek() == "(" and name.lower() in CALLABLE:
            self.take()
            self.call_depth += 1
            arguments = self.enclosed(")", commas=True)
            self.call_depth -= 1
            return call(name.lower(), arguments)
        if name == "e" and self.peek() == "^":  # only as a base is e Euler's number
            if name in self.columns:
                raise InputError("e^ is ambiguous here. Write exp(...), or `e`^ for the column.")
            self.used_euler = True
            return sp.E
        if name not in self.columns:
            if name.lower() in ("pi", "π"):
                return sp.pi
            ambiguities.check_parameter_name(name, self.peek())
        return self.symbol(name)

    def symbol(self, name: str) -> sp.Symbol:
        """The symbol for a name, which joins `names`."""
        self.names[name] = None
        return sp.Symbol(name)


def _deeper(depth: int) -> int:
    """One more level of nesting, within a limit that keeps the recursion short."""
    if depth == MAX_DEPTH:
        raise InputError(f"The formula is nested more than {MAX_DEPTH} deep. Simplify it.")
    return depth + 1
