"""The reader's questions as controls: buttons to give an answer, and menus to change one."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from curvelab.course.live.explorer import close_all

from .reading import Asked
from .readouts import short

MOST_BUTTONS = 4  # more choices than this go in a menu


class Questions(widgets.VBox):
    children: Any

    def __init__(self, on_answer: Callable[[Asked, str], None]) -> None:
        super().__init__()
        self.add_class("curvelab-questions")
        self.on_answer = on_answer
        self.shown: list[Asked] = []

    def show(self, questions: list[Asked]) -> None:
        if questions == self.shown:
            return
        old, self.shown = self.children, questions
        self.children = [control for asked in questions for control in self._controls(asked)]
        for control in old:
            close_all(control)

    def _controls(self, asked: Asked) -> list[Any]:
        if asked.chosen is None and len(asked.choices) <= MOST_BUTTONS:
            return [self._button(asked, label) for label in asked.choices]
        return [self._menu(asked)]

    def _button(self, asked: Asked, label: str) -> Any:
        button = widgets.Button(description=label, tooltip=label, button_style="warning")
        button.on_click(lambda _: self.on_answer(asked, label))
        return button

    def _menu(self, asked: Asked) -> Any:
        """The file's words go only in the options: Jupyter would typeset a description."""
        about = f" ({short(asked.column, 20)})" if asked.column else ""
        menu = widgets.Dropdown(
            options=[(label + about, label) for label in asked.choices],
            value=asked.chosen,
            description="Your answer",
            tooltip=asked.problem,
        )
        menu.observe(lambda change: self.on_answer(asked, change.new), "value")
        return menu
