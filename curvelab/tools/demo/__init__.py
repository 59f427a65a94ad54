"""The lecture-hall page: one explorer at a time, with its scenes. Voilà serves it."""

from collections.abc import Mapping
from functools import partial
from inspect import getmodule
from typing import Any

import ipywidgets as widgets

from curvelab.course import explorers
from curvelab.course.live.explorer import Explorer, Scene, close_all
from curvelab.library.errors import InputError

# The function that makes each explorer, by its title, which is the docstring of its file.
# The files' names put them in the order of the lessons.
_FACTORIES = [getattr(explorers, name) for name in dir(explorers)]
_FACTORIES.sort(key=lambda factory: factory.__module__)
TITLES = {str(getmodule(factory).__doc__): factory for factory in _FACTORIES}


class Demo(widgets.VBox):
    """A menu of the course's explorers, or of a teacher's `custom` ones, given by title."""

    def __init__(self, custom: Mapping[str, Explorer] | None = None) -> None:
        self.menu = widgets.Dropdown(options=list(custom or TITLES), tooltip="Explorer")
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
        # These stay open while another is shown, since they may hold the teacher's work.
        self.persistent = dict(custom or {})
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
            self.explorer = self.persistent.get(title) or TITLES[title]()
        except InputError as error:  # lesson 11's data are not on this computer
            self.words.value = str(error)
            self.buttons.children = self.stage.children = []
        else:
            if self.explorer.memory:
                self.persistent[title] = self.explorer
            # An explorer ends its scene when the scene's words no longer fit what it shows.
            self.explorer.observe(self._show_question, "scene")
            self._show_question()
            self.buttons.children = [self._scene_button(scene) for scene in self.explorer.scenes]
            self.stage.children = [self.explorer]

        # Close the old widgets only now, so that the page is never left empty.
        for button in old_buttons:
            close_all(button)
        if old and old in self.persistent.values():
            old.scene = None
        elif old:
            old.close()

    def _scene_button(self, scene: Scene) -> Any:
        button = widgets.Button(description=scene.name)
        button.on_click(partial(self._set_up_scene, scene))
        return button

    def _set_up_scene(self, scene: Scene, _: Any) -> None:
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

    def _show_answer(self, _: Any) -> None:
        if self.explorer and self.explorer.scene:
            scene = self.explorer.scene
            self.explorer.set(scene.reveal)
            self.words.value = scene.answer
            self.reveal.disabled = True
