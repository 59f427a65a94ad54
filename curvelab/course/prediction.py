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

from curvelab.library.errors import InputError
from curvelab.library.reports import text

from .live import outputs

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
        valid = self.right in self.choices if self.choices else not isinstance(self.right, str)
        if not valid:
            raise InputError("right must be one of the choices or, if there are none, a number.")

    def reply(self, guess: Any) -> dict[str, Any]:
        """The guess beside what happened, with a word on what may lie behind it."""
        if self.choices:
            close = guess == self.right
            hint = self.choices[guess]
        else:
            error = guess - float(self.right)
            close = abs(error) <= self.within
            hint = self.low if error < 0 else self.high
        words = f"{'Well judged.' if close else hint} {self.outcome}".strip()
        return {"happened": self.as_text(self.right), "close": close, "words": words}

    def as_text(self, value: Any) -> str:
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
        state = {
            "question": prediction.question,
            "choices": list(prediction.choices),
            "unit": prediction.unit,
        }
        super().__init__(state=state)
        self.prediction = prediction
        self.guess = None
        self.on_msg(self._on_message)

    def _on_message(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """Keep the first valid guess. After that, answer a request to reveal."""
        guess = message.get("guess")
        if self.prediction.choices:
            valid = guess in self.prediction.choices
        else:
            valid = isinstance(guess, int | float) and math.isfinite(guess)
        if self.guess is None and valid:
            self.guess = guess
            self.state = self.state | {"guess": self.prediction.as_text(guess)}
        elif self.guess is not None and message.get("reveal"):
            self.state = self.state | self.prediction.reply(self.guess)
