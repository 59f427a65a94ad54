"""The errors that curvelab raises. Each message names the cause and a remedy."""

from collections.abc import Iterable


class InputError(ValueError):
    """The data, the formula or an argument cannot be used as given."""


class FitError(InputError):
    """The input is well formed, but no trustworthy fit came of it."""


def listing(items: Iterable[object], word: str = "and") -> str:
    """Join items as a sentence would: `a, b and c`."""
    *others, last = [str(item) for item in items]
    return f"{', '.join(others)} {word} {last}" if others else last
