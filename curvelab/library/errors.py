"""The errors that curvelab raises. Each message names the cause and a remedy."""

from collections.abc import Iterable


class InputError(ValueError):
    """The data, the formula or an argument cannot be used as given."""


class FitError(InputError):
    """The input is well formed, but no trustworthy fit came of it."""


class UndefinedError(FitError):
    """The formula has no value at one of the points. `row` counts from 0."""

    def __init__(self, row: int, values: dict[str, float]) -> None:
        super().__init__(row, values)
        self.row, self.values = row, values

    def __str__(self) -> str:
        place = listing(f"{name}[{self.row}] = {value:g}" for name, value in self.values.items())
        return f"The formula is undefined at {place}. Drop that row, or change the formula."


class ArgumentError(InputError):
    """The advice is about Python's arguments. A form can give its own, for the same `cause`."""

    def __init__(self, cause: str, problem: str, advice: str) -> None:
        super().__init__(cause, problem, advice)
        self.cause, self.problem, self.advice = self.args

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}"


def listing(items: Iterable[object], word: str = "and") -> str:
    """Join items as a sentence would: `a, b and c`."""
    *others, last = [str(item) for item in items]
    return f"{', '.join(others)} {word} {last}" if others else last
