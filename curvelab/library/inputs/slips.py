"""Forms that parse, but that hardly anyone means as they parse. Each gets both spellings."""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple, NoReturn

from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.functions import FUNCTIONS
from curvelab.library.inputs.tokens import NAME, NUMBER

LARGEST_ROOT = 9  # x^5/120 is a term of a series, not a 120th root
BARE = rf"(?:{NUMBER}|{NAME}|`[^`]+`)"
BARE_POWER = re.compile(rf"(?P<base>.*)\^(?P<exponent>-?{BARE})")
SIMPLE = re.compile(rf"(?P<head>{BARE})(?:\^{NUMBER})?")


class Factor(NamedTuple):
    """One factor of a product, and the sign before it: "*", "/", or "" if none was typed."""

    sign: str
    tokens: list[str]

    def __str__(self) -> str:
        return "".join(self.tokens)


def _ambiguous(typed: str, one: str, other: str) -> NoReturn:
    raise InputError(f"{typed} is ambiguous. Write {one}, or {other}.")


def check_unwritten_times(before: Factor, after: str) -> None:
    """`2x` is a product. Refuse the forms that two readers would group differently."""
    if not re.match(rf"{NAME}|[(|`].*", after):
        raise InputError(f"Put an operator between {before.tokens[-1]} and {after} in the formula.")
    b = "(...)" if after in ("(", "|") else after
    if before.sign == "/":
        _ambiguous(f"/{before}{b}", f"/({before}*{b})", f"/{before}*{b}")
    raised = BARE_POWER.fullmatch(str(before))
    plain = after.lower() in (*FUNCTIONS, "e") or (after == "(" and before.tokens[-1][0].isdigit())
    if raised and not plain:
        _ambiguous(f"{before}{b}", f"{raised['base']}^({raised['exponent']}*{b})", f"{before}*{b}")


def check_grouping(factors: list[Factor], variables: Collection[str], inside: bool) -> None:
    """Refuse a power or a division that was probably meant to reach over the next factor.

    `inside` says that the product is a function's argument or an exponent.
    """
    past_variable = False
    for one, next_ in pairwise(factors):
        simple, raised = SIMPLE.fullmatch(str(next_)), BARE_POWER.fullmatch(str(one))
        if raised and next_.sign and _exponent_runs_on(raised, next_, inside):
            rest = f"{next_.sign}{next_}"
            reach = f"{raised['base']}^({raised['exponent']}{rest})"
            _ambiguous(f"{one}{rest}", reach, f"{raised['base']}^({raised['exponent']}){rest}")
        # A parameter that multiplies comes before x. One after x/2 belongs under the line.
        divided = one.sign == "/" and next_.sign == "*" and SIMPLE.fullmatch(str(one))
        if (
            inside
            and past_variable
            and divided
            and simple
            and _is_parameter(simple["head"], variables)
        ):
            _ambiguous(f"/{one}*{next_}", f"/({one}*{next_})", f"*{next_}/{one}")
        past_variable |= any(token.strip("`") in variables for token in one.tokens)


def _exponent_runs_on(raised: re.Match[str], next_: Factor, inside: bool) -> bool:
    base, exponent = raised["base"].lstrip("+-"), raised["exponent"].lstrip("-")
    if next_.sign == "/" and exponent == "1":  # x^1/n: nobody writes a first power
        return True
    is_exponential = not re.search(r"[^\W\d]", base) and not re.fullmatch(NUMBER, exponent)
    # In a function, 10^x may well be the whole of a quantity whose logarithm is x.
    if base == "e" or (is_exponential and not (inside and base == "10")):
        return bool(SIMPLE.fullmatch(str(next_))) and next_.tokens[0] != base  # e^-k*x, 2^x/3
    if next_.sign == "/" and exponent.isdigit() and str(next_).isdigit():
        root = int(str(next_))  # x^3/2 reads as a fraction, where t^2/2 and x^3/6 do not
        return 1 < root <= LARGEST_ROOT and math.gcd(int(exponent), root) == 1
    return False


def _is_parameter(token: str, variables: Collection[str]) -> bool:
    return bool(re.fullmatch(NAME, token)) and token not in (*variables, "pi", "π")


def check_name(name: str, after: str) -> None:
    """Refuse a would-be parameter that is more likely a function."""
    has_argument = re.match(r"[\w.`]", after)
    if (name in FUNCTIONS and name not in ("max", "min")) or (
        name.lower() in FUNCTIONS and has_argument
    ):
        raise InputError(f"{name} needs brackets round its argument, as in {name.lower()}(x).")
    if after != "(":
        return
    if name[1:] in FUNCTIONS:
        raise InputError(f"{name}(...) is ambiguous. Write {name[0]}*{name[1:]}(...).")
    if name in ("f", "g") or not re.fullmatch(r"[^\W\d]_?\d*", name):
        close = get_close_matches(name.lower(), FUNCTIONS, 1, cutoff=0.8)
        raise InputError(
            f"{name}(...) is not a known function.{''.join(f' Did you mean {c}?' for c in close)} "
            f"Write it out with {listing(FUNCTIONS, 'or')}. Only if {name} is a parameter, put a * "
            "after it."
        )
