"""A question that the learner commits to, before seeing the answer."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from curvelab.course.live import outputs
from curvelab.library.errors import InputError
from curvelab.library.reports import text

HERE = Path(__file__).parent


@dataclass(frozen=True, repr=False)
class Prediction:
    """Show it, and the learner picks one of the `choices` or, if there are none, gives a number.

    right      the right choice, or the true number
    outcome    what happened, and why
    choices    each with a word for those who pick it; the right one needs none
    within     how far off a number may be, and still count as close
    low, high  a word for those whose number is under, or over
    unit       follows a number

    All of it is shown as plain text.
    """

    question: str
    right: str | float
    outcome: str
    choices: Mapping[str, str] = field(default_factory=dict)
    within: float = 0
    low: str = ""
    high: str = ""
    unit: str = ""

    def __post_init__(self) -> None:
        if self.right not in self.choices if self.choices else isinstance(self.right, str):
            raise InputError("right must be one of the choices or, if there are none, a number.")

    def reply(self, guess: Any) -> dict[str, Any]:
        """The guess beside what happened, with a word on what may lie behind it."""
        if self.choices:
            close, word = guess == self.right, self.choices[guess]
        else:
            miss = guess - float(self.right)
            close = abs(miss) <= self.within
            word = "" if close else self.low if miss < 0 else self.high
        words = f"{'Well judged.' if close else word} {self.outcome}".strip()
        return {"happened": self.said(self.right), "close": close, "words": words}

    def said(self, value: Any) -> str:
        return value if self.choices else f"{text.number(value, 6)} {self.unit}".strip()

    @cached_property
    def _control(self) -> "Control":
        return Control(self)

    def _repr_mimebundle_(self, **kwargs: Any) -> outputs.Bundle:
        """The same control each time, so running its cell again keeps the guess."""
        choices = "".join(f"<li>{html.escape(choice)}</li>" for choice in self.choices)
        page = f"<p><strong>Predict.</strong> {html.escape(self.question)}</p><ul>{choices}</ul>"
        still = {"text/html": f'<div class="tex2jax_ignore">{page}</div>', "text/plain": repr(self)}
        view = self._control._repr_mimebundle_()
        return outputs.bundle(view[0] if view else {}, self._control, still)

    def __repr__(self) -> str:
        return f"Predict: {self.question} {' / '.join(self.choices)}".strip()


class Control(anywidget.AnyWidget):
    """The page gets the answer only once there is a guess, and the learner has asked."""

    _esm = traitlets.Unicode((HERE / "prediction.js").read_text("utf-8")).tag(sync=True)
    _css = traitlets.Unicode((HERE / "prediction.css").read_text("utf-8")).tag(sync=True)
    state = traitlets.Dict().tag(sync=True)

    def __init__(self, prediction: Prediction) -> None:
        asked = {"question": prediction.question, "choices": [*prediction.choices]}
        super().__init__(state=asked | {"unit": prediction.unit})
        self.prediction, self.guess = prediction, None
        self.on_msg(self._hear)

    def _hear(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        guess, choices = message.get("guess"), self.prediction.choices
        valid = (
            guess in choices if choices else isinstance(guess, int | float) and math.isfinite(guess)
        )
        if self.guess is None and valid:
            self.guess = guess
            self.state = self.state | {"guess": self.prediction.said(guess)}
        elif self.guess is not None and message.get("reveal"):
            self.state = self.state | self.prediction.reply(self.guess)
