"""The lecture-hall page: one explorer at a time, with its scenes. Voilà serves it."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import ipywidgets as widgets

from curvelab.course import explorers
from curvelab.course.live.explorer import Explorer, Scene, close_all
from curvelab.library.errors import InputError

_MAKERS = [getattr(explorers, name) for name in dir(explorers)]
_MAKERS.sort(key=attrgetter("__module__"))
TITLES = {str(import_module(make.__module__).__doc__): make for make in _MAKERS}


class Demo(widgets.VBox):
    """The course's explorers, or a teacher's `own`, by title."""

    def __init__(self, own: Mapping[str, Explorer] | None = None) -> None:
        self.menu = widgets.Dropdown(options=list(own or TITLES), tooltip="Explorer")
        self.menu.layout.display = None if len(self.menu.options) > 1 else "none"
        self.buttons, self.stage = widgets.HBox(), widgets.Box()
        self.words = widgets.Label().add_class("curvelab-question")
        self.reveal = widgets.Button(description="Reveal", button_style="primary")
        bar = widgets.HBox([self.menu, self.buttons, self.reveal]).add_class("curvelab-bar")
        super().__init__([bar, self.words, self.stage])
        self.add_class("curvelab-demo")
        self.explorer: Explorer | None = None
        self.waiting = dict(own or {})  # those that may hold the teacher's own work
        for explorer in self.waiting.values():
            explorer.observe(self._announce, "scene")
        self.menu.observe(self._open, "value")
        self.reveal.on_click(self._reveal)
        self._open()

    def _open(self, _: Any = None) -> None:
        old, old_buttons, title = self.explorer, self.buttons.children, self.menu.value
        self.reveal.disabled, self.explorer = True, None
        try:
            self.explorer = self.waiting.get(title) or self._make(title)
            self._announce()
        except InputError as error:  # lesson 11's data are not on this computer
            self.words.value = str(error)
        scenes = self.explorer.scenes if self.explorer else ()
        self.buttons.children = [self._button(scene) for scene in scenes]
        self.stage.children = [self.explorer] if self.explorer else []
        for button in old_buttons:
            close_all(button)
        if old and old in self.waiting.values():
            old.scene = None
        elif old:
            old.close()

    def _make(self, title: str) -> Explorer:
        explorer = TITLES[title]()
        explorer.observe(self._announce, "scene")
        if explorer.memory:
            self.waiting[title] = explorer
        return explorer

    def _button(self, scene: Scene) -> Any:
        button = widgets.Button(description=scene.name)
        button.on_click(partial(self._set_up, scene))
        return button

    def _announce(self, _: Any = None) -> None:
        """An explorer ends its scene when the scene's words no longer fit what it shows."""
        if self.explorer:
            scene = self.explorer.scene
            free = "Play freely, or choose a scene above." if self.explorer.scenes else ""
            self.words.value = scene.question if scene else free
            self.reveal.disabled = scene is None

    def _set_up(self, scene: Scene, _: Any) -> None:
        if self.explorer:
            self.explorer.set_up(scene)
            self._announce()

    def _reveal(self, _: Any) -> None:
        if self.explorer and (scene := self.explorer.scene):
            self.explorer.set(scene.reveal)
            self.words.value, self.reveal.disabled = scene.answer, True
