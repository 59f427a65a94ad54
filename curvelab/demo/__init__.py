"""The lecture-hall page: one explorer at a time, with its scenes. Voilà serves it."""

from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import ipywidgets as widgets

from curvelab import explore
from curvelab.errors import InputError
from curvelab.pictures.explorer import Explorer, Scene, close_all

_MAKERS = sorted((getattr(explore, name) for name in dir(explore)), key=attrgetter("__module__"))
TITLES = {str(import_module(make.__module__).__doc__): make for make in _MAKERS}


class Demo(widgets.VBox):
    def __init__(self) -> None:
        self.menu = widgets.Dropdown(options=list(TITLES), tooltip="Explorer")
        self.buttons, self.stage = widgets.HBox(), widgets.Box()
        self.words = widgets.Label().add_class("curvelab-question")
        self.reveal = widgets.Button(description="Reveal", button_style="primary")
        bar = widgets.HBox([self.menu, self.buttons, self.reveal]).add_class("curvelab-bar")
        super().__init__([bar, self.words, self.stage])
        self.add_class("curvelab-demo")
        self.explorer: Explorer | None = None
        self.scene: Scene | None = None
        self.menu.observe(self._open, "value")
        self.reveal.on_click(self._reveal)
        self._open()

    def _open(self, _: Any = None) -> None:
        old = (*self.stage.children, *self.buttons.children)
        self.reveal.disabled, self.explorer = True, None
        try:
            self.explorer = TITLES[self.menu.value]()
            self.words.value = "Play freely, or choose a scene above."
        except InputError as error:  # lesson 11's data are not on this computer
            self.words.value = str(error)
        buttons = []
        for scene in self.explorer.scenes if self.explorer else ():
            buttons.append(widgets.Button(description=scene.name))
            buttons[-1].on_click(partial(self._set_up, scene))
        self.buttons.children, self.stage.children = (
            buttons,
            [self.explorer] if self.explorer else [],
        )
        for widget in old:
            widget.close() if isinstance(widget, Explorer) else close_all(widget)

    def _set_up(self, scene: Scene, _: Any) -> None:
        if self.explorer:
            self.explorer.set_up(scene)
        self.scene, self.words.value, self.reveal.disabled = scene, scene.question, False

    def _reveal(self, _: Any) -> None:
        if self.explorer and self.scene:
            self.explorer.set(self.scene.reveal)
            self.words.value, self.reveal.disabled = self.scene.answer, True
