"""Refuse forms that parse, but that hardly anyone means as they parse, such as x^1/2 or a/2x.

The error spells out both readings.
"""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple, NoReturn

from curvelab.library.errors import InputError, listing

from .functions import CALLABLE, FUNCTIONS
from .tokens import NAME, NUMBER, QUOTED

LARGEST_ROOT = 9  # x^5/120 is a term of a series, not a 120th root
# One token with a value: a number, a name, or a column in backticks.
OPERAND = rf"(?:{NUMBER}|{NAME}|{QUOTED})"
# A power whose exponent has no brackets: x^2 or (a + b)^-k.
BARE_POWER = re.compile(rf"(?P<base>.*)\^(?P<exponent>-?{OPERAND})")
# An operand, perhaps raised to a number: s or s^2.
SIMPLE_FACTOR = re.compile(rf"(?P<operand>{OPERAND})(?:\^{NUMBER})?")


class Factor(NamedTuple):
    """One factor of a product, and the operator before it: "*", "/", or "" if none was typed."""

    operator: str
    tokens: list[str]

    def __str__(self) -> str:
        return "".join(self.tokens)


def _refuse(typed: str, one: str, other: str) -> NoReturn:
    raise InputError(f"{typed} is ambiguous. Write {one}, or {other}.")


def check_implicit_product(left: Factor, token: str) -> None:
    """Check a factor and the token after it, with no operator between. `2x` passes."""
    if not re.match(rf"{NAME}|[(|`]", token):  # a name, a bracket, a bar or a column
        raise InputError(f"Put an operator between {left.tokens[-1]} and {token} in the formula.")
    right = "(...)" if token in ("(", "|") else token
    # Is a/2x a/(2*x), or a/2*x?
    if left.operator == "/":
        _refuse(f"/{left}{right}", f"/({left}*{right})", f"/{left}*{right}")
    # Is e^2x e^(2*x), or e^2*x? But x^2 sin(x), x^2 e^x and x^2(1 - x) are plain products.
    power = BARE_POWER.fullmatch(str(left))
    is_plain = token.lower() in (*FUNCTIONS, "e") or (token == "(" and left.tokens[-1][0].isdigit())
    if power and not is_plain:
        base, exponent = power.groups()
        _refuse(f"{left}{right}", f"{base}^({exponent}*{right})", f"{left}*{right}")


def check_grouping(factors: list[Factor], variables: Collection[str], is_nested: bool) -> None:
    """Refuse a power or a division that was probably meant to reach over the next factor.

    `is_nested` says that the product is a function's argument or an exponent.
    """
    after_variable = False
    for left, right in pairwise(factors):
        # Is e^-k*x e^(-k*x)?
        if right.operator and (power := BARE_POWER.fullmatch(str(left))):
            base, exponent = power.groups()
            if _exponent_may_continue(base.lstrip("+-"), exponent.lstrip("-"), right, is_nested):
                rest = f"{right.operator}{right}"
                _refuse(f"{left}{rest}", f"{base}^({exponent}{rest})", f"{base}^({exponent}){rest}")
        # Is exp(-t/R*C) exp(-t/(R*C))? A parameter that multiplies would have come before t.
        is_divisor = left.operator == "/" and SIMPLE_FACTOR.fullmatch(str(left))
        if is_nested and after_variable and is_divisor and _is_times_parameter(right, variables):
            _refuse(f"/{left}*{right}", f"/({left}*{right})", f"*{right}/{left}")
        after_variable |= any(token.strip("`") in variables for token in left.tokens)


def _exponent_may_continue(base: str, exponent: str, right: Factor, is_nested: bool) -> bool:
    """Whether the factor after base^exponent was probably meant as part of the exponent."""
    # Nobody writes a first power, so x^1/n is a root.
    if right.operator == "/" and exponent == "1":
        return True
    # An exponential takes in a simple factor, as in e^-k*x or 2^x/3. But inside a function, 10^x
    # may well be the whole of a quantity whose logarithm is x.
    has_letter = re.search(r"[^\W\d]", base)
    is_exponential = not has_letter and not re.fullmatch(NUMBER, exponent)
    if base == "e" or (is_exponential and not (is_nested and base == "10")):
        return bool(SIMPLE_FACTOR.fullmatch(str(right))) and right.tokens[0] != base
    # A fraction in lowest terms reads as one exponent: x^3/2 does, and t^2/2 and x^3/6 do not.
    if right.operator == "/" and exponent.isdigit() and str(right).isdigit():
        root = int(str(right))
        return 1 < root <= LARGEST_ROOT and math.gcd(int(exponent), root) == 1
    return False


def _is_times_parameter(factor: Factor, variables: Collection[str]) -> bool:
    """Whether the factor is like *C or *s^2, where the name is neither a variable nor π."""
    simple = SIMPLE_FACTOR.fullmatch(str(factor))
    if factor.operator != "*" or not simple:
        return False
    name = simple["operand"]
    return bool(re.fullmatch(NAME, name)) and name not in (*variables, "pi", "π")


def check_parameter_name(name: str, next_token: str) -> None:
    """Refuse a would-be parameter that is more likely a function."""
    # `sin` is never a parameter. `Sin`, `max` and `min` may be, unless a value follows.
    is_reserved = name in FUNCTIONS and name not in ("max", "min")
    has_argument = re.match(r"[\w.`]", next_token)  # a name, a number or a column
    if is_reserved or (name.lower() in FUNCTIONS and has_argument):
        raise InputError(f"{name} needs brackets round its argument, as in {name.lower()}(x).")
    if next_token != "(":
        return
    if name[1:] in FUNCTIONS:
        raise InputError(f"{name}(...) is ambiguous. Write {name[0]}*{name[1:]}(...).")
    # Before a bracket, only one letter and perhaps a number (a, b2, k_1) reads as a factor.
    if name in ("f", "g") or not re.fullmatch(r"[^\W\d]_?\d*", name):
        close = get_close_matches(name.lower(), CALLABLE, 1, cutoff=0.8)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(
            f"{name}(...) is not a known function.{hint} Write it out with "
            f"{listing(CALLABLE, 'or')}. Only if {name} is a parameter, put a * after it."
        )
