"""A learner's file as a table, as far as their answers to the reader's questions take it."""

import io
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from curvelab.library.errors import InputError
from curvelab.library.tables import Question, read_table

Options = dict[str, Any]


@dataclass(frozen=True)
class Upload:
    """An uploaded file's name and bytes, or pasted text."""

    name: str
    content: bytes | str

    def open(self) -> io.BytesIO | io.StringIO:
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else io.StringIO(content)


@dataclass(frozen=True)
class Asked:
    """A question that the reader put, and the label of the learner's choice if they made one.

    Each choice holds only what it adds to the options, so it is the same whenever it is offered.
    """

    problem: str
    column: str | None
    choices: dict[str, Options]
    chosen: str | None


@dataclass(eq=False)
class Reading:
    """`read_table(upload, **options)` gives `table`. If it cannot, `problem` says why."""

    upload: Upload
    options: Options = field(default_factory=dict)
    asked: list[Asked] = field(default_factory=list)
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    problem: str = ""

    @property
    def answers(self) -> list[Options]:
        return [each.choices[each.chosen] for each in self.asked if each.chosen is not None]

    @property
    def doubts(self) -> dict[str | None, Asked]:
        """The open questions, by column. One about the whole table is under None."""
        return {each.column: each for each in self.asked if each.chosen is None}

    @cached_property
    def series(self) -> dict[Any, pd.Series]:
        """The table's columns. pandas is slow to hand one out, and each frame asks."""
        return dict(self.table.items())

    def columns(self, dates: bool) -> list[str]:
        """The columns that can be fitted, or may be once a question is answered."""
        kinds, doubts = "fiM" if dates else "fi", self.doubts
        return [c for c in self.table.columns if self.table[c].dtype.kind in kinds or c in doubts]

    def label(self, column: str) -> str:
        unit = self.table.attrs.get("units", {}).get(column)
        return f"{column} ({unit})" if unit else column

    def answering(self, asked: Asked, label: str) -> "Reading":
        """Read again. The later answers may not suit a new answer about the whole table."""
        standing = self.asked if asked.column else self.asked[: self.asked.index(asked)]
        others = [a.choices[a.chosen] for a in standing if a.chosen is not None and a != asked]
        return read(self.upload, [asked.choices[label], *others])


def read(upload: Upload, answers: list[Options]) -> Reading:
    """An answer counts only if the reader offers it. A column still in doubt is kept as text."""
    reading, tried = Reading(upload), []
    while reading.options not in tried:
        tried.append(reading.options)
        try:
            reading.table = read_table(upload.open(), **reading.options)
            reading.problem = ""
        except Question as question:
            reading.problem = question.problem
            reading.asked.append(_asked(question, reading.options, answers))
            reading.options = _with(reading.options, _way_on(reading.asked[-1]))
        except InputError as error:
            reading.problem = str(error)
    return reading


def _asked(question: Question, options: Options, answers: list[Options]) -> Asked:
    choices = {label: _news(options, choice) for label, choice in question.choices.items()}
    given = (label for answer in answers for label in choices if choices[label] == answer)
    return Asked(question.problem, question.column, choices, next(given, None))


def _way_on(asked: Asked) -> Options:
    if asked.chosen is not None:
        return asked.choices[asked.chosen]
    return {"labels": [asked.column]} if asked.column else {}


def _news(options: Options, choice: Options) -> Options:
    """The choice, with its lists cut down to the items that the options lack."""
    lists = {name: value for name, value in choice.items() if isinstance(value, list)}
    return choice | {
        name: [item for item in items if item not in options.get(name, [])]
        for name, items in lists.items()
    }


def _with(options: Options, choice: Options) -> Options:
    lists = {n: value for n, value in _news(options, choice).items() if isinstance(value, list)}
    return options | choice | {n: [*options.get(n, []), *items] for n, items in lists.items()}
