"""An exercise's one definition: its answer, its likely mistakes, its hint and its solution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from curvelab.course import functions, values
from curvelab.course.verdict import Note, Verdict, folded
from curvelab.library.errors import InputError

TOLERANCES = {"exact": values.EXACT, "rounded": values.ROUNDED}


@dataclass(frozen=True, repr=False)
class Exercise:
    """Show it to ask the question, and call `check` with an answer.

    right      a number, a formula in quotes, a tuple of those, a set of letters or names, or a
               function; None makes an open question
    mistakes   each likely wrong answer, of the same kind, with its own hint
    tolerance  "exact", "rounded", or a relative error
    labels     what each value of a tuple may be called, as in ("a|slope", "b|intercept")
    units      what may be written beside a number
    cases      for a function, the tuples of arguments to try it on
    moral      follows "Right."
    hint, solution (Python) and remark are folded away under the verdict
    """

    right: Any = None
    mistakes: Mapping[Any, str] = field(default_factory=dict)
    tolerance: str | float = "exact"
    labels: Sequence[str] = ()
    units: Sequence[str] = ()
    cases: Sequence[tuple[Any, ...]] = ()
    moral: str = ""
    title: str = ""
    question: str = ""
    hint: str = ""
    solution: str = ""
    remark: str = ""

    def __post_init__(self) -> None:
        if self.is_function and not (self.cases and all(isinstance(c, tuple) for c in self.cases)):
            raise InputError("Give cases to try the function on, as in cases=[(1, 2), (3, 4)].")
        if not (self.tolerance in TOLERANCES or isinstance(self.tolerance, int | float)):
            raise InputError('tolerance must be "exact", "rounded" or a share, such as 0.05.')

    @property
    def is_function(self) -> bool:
        return callable(self.right) and not hasattr(self.right, "free_symbols")

    @property
    def help(self) -> Note:
        code = f"```python\n{self.solution.strip()}\n```\n\n" if self.solution else ""
        name = "A model answer" if self.right is None else "Solution"
        return Note(folded("Hint", self.hint) + folded(name, code + self.remark))

    def check(self, answer: Any = ...) -> Verdict:
        if self.right is None:
            verdict = Verdict("unanswered", "This question is open. Try it, and then compare.")
        else:
            tolerance = TOLERANCES.get(str(self.tolerance)) or float(self.tolerance)
            verdict = (functions if self.is_function else values).judge(self, answer, tolerance)
        return replace(verdict, help=self.help)

    def __repr__(self) -> str:
        return f"{self.title} {self.question}".strip()

    def _repr_markdown_(self) -> str:
        return f"**{self.title or 'Exercise.'}** {self.question}"
