"""The lecture-hall page: one explorer at a time, with its scenes. Voilà serves it."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import getmodule
from typing import Any

import ipywidgets as widgets

from curvelab.course import explorers
from curvelab.course.live.explorer import Explorer, Scene, close_all
from curvelab.library.errors import InputError


def course_explorers() -> dict[str, Callable[[], Explorer]]:
    """The function that makes each, by its title, which is the docstring of its file."""
    makers = [getattr(explorers, name) for name in dir(explorers)]
    makers.sort(key=lambda make: make.__module__)  # the files are named in the lessons' order
    return {str(getmodule(make).__doc__): make for make in makers}


class Demo(widgets.VBox):
    """A menu of explorers, or of functions that make them, by title. By default, the course's."""

    def __init__(self, entries: Mapping[str, Any] | None = None, first: str | None = None) -> None:
        self.entries = dict(entries or course_explorers())
        titles = list(self.entries)
        self.menu = widgets.Dropdown(
            options=titles, value=first or titles[0], description="Explorer"
        )
        if len(self.menu.options) == 1:
            self.menu.layout.display = "none"
        self.buttons = widgets.HBox()  # one for each scene
        self.reveal = widgets.Button(description="Reveal", button_style="primary")
        self.words = widgets.Label().add_class("curvelab-question")  # the question, or its answer
        self.stage = widgets.Box()
        bar = widgets.HBox([self.menu, self.buttons, self.reveal]).add_class("curvelab-bar")
        super().__init__([bar, self.words, self.stage])
        self.add_class("curvelab-demo")

        self.explorer: Explorer | None = None
        self.on_change: Callable[[str], None] = lambda scene: None  # gets the scene's name, or ""
        self.menu.observe(self._open_selected, "value")
        self.reveal.on_click(self._show_answer)
        self._open_selected()

    def _open_selected(self, _: Any = None) -> None:
        """Replace the explorer on the stage by the one that the menu names."""
        old = self.explorer
        old_buttons = self.buttons.children
        self.explorer = None
        self.reveal.disabled = True

        title = self.menu.value
        try:
            entry = self.entries[title]
            self.explorer = entry if isinstance(entry, Explorer) else entry()
        except InputError as error:  # lesson 11's data are not on this computer
            self.words.value = str(error)
            self.buttons.children = self.stage.children = []
        else:
            if self.explorer.memory:  # it stays open, since it may hold the teacher's work
                self.entries[title] = self.explorer
            # An explorer ends its scene when the scene's words no longer fit what it shows.
            self.explorer.observe(self._show_question, "scene")
            self._show_question()
            self.buttons.children = [self._scene_button(scene) for scene in self.explorer.scenes]
            self.reveal.layout.display = None if self.explorer.scenes else "none"
            self.stage.children = [self.explorer]

        # Close the old widgets only now, so that the page is never left empty.
        for button in old_buttons:
            close_all(button)
        if old and old in self.entries.values():
            old.scene = None
        elif old:
            old.close()

    def _scene_button(self, scene: Scene) -> Any:
        button = widgets.Button(description=scene.name)
        button.on_click(partial(self.set_up_scene, scene))
        return button

    def set_up_scene(self, scene: Scene, _: Any = None) -> None:
        if self.explorer:
            self.explorer.set_up(scene)
            self._show_question()  # no change is observed if the same scene is chosen again

    def _show_question(self, _: Any = None) -> None:
        """Show the scene's question, or an invitation if no scene is set up."""
        if self.explorer:
            scene = self.explorer.scene
            invitation = "Play freely, or choose a scene above." if self.explorer.scenes else ""
            self.words.value = scene.question if scene else invitation
            self.reveal.disabled = scene is None
            self.on_change(scene.name if scene else "")

    def _show_answer(self, _: Any) -> None:
        if self.explorer and self.explorer.scene:
            scene = self.explorer.scene
            self.explorer.set(scene.reveal)
            self.words.value = scene.answer
            self.reveal.disabled = True
