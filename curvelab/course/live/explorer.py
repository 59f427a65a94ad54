"""What every explorer is built on: controls beside a live figure."""

import base64
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import ipywidgets as widgets
import traitlets
from matplotlib.axes import Axes

from curvelab.library.errors import InputError
from curvelab.library.plots import draw

from . import outputs
from .cell_records import current_record
from .figure import Handles, LiveFigure, Readout
from .worker import Worker

Update = Callable[[], str | Readout | None]


@dataclass(frozen=True)
class Scene:
    """A teaching moment: settings, a question for the room, then more settings and the answer."""

    name: str
    question: str
    answer: str
    setup: Mapping[str, Any] = field(default_factory=dict)
    reveal: Mapping[str, Any] = field(default_factory=dict)


class Value(traitlets.HasTraits):
    """A setting that has no widget of its own."""

    value = traitlets.Any()


class Explorer(widgets.HBox):
    """Draw on `figure`, add controls, and `start` with a function that updates the artists.

    `description` tells a screen reader what the figure shows. What an explorer puts in `memory`
    is there again when its cell is next run. `scene` is the scene that is set up, if any.
    """

    scene = traitlets.Instance(Scene, allow_none=True)

    def __init__(self, description: str, size: tuple[float, float] = (6.4, 4.1)) -> None:
        self.live = LiveFigure(description, size)
        self.panel = widgets.VBox()
        super().__init__([self.panel, self.live])
        self.add_class("curvelab-explorer")
        self.panel.add_class("curvelab-controls")
        self.figure = self.live.figure
        self.controls: dict[str, Any] = {}
        self.scenes: Sequence[Scene] = ()
        self.readout: Readout = []
        self.problem = ""
        self._initial: dict[str, Any] = {}
        self._update: Update | None = None
        self._thread_state = threading.local()
        self._worker = Worker(self._redraw, self._show_progress)
        self._stop_button = widgets.Button(
            description="Stop", button_style="warning", layout={"display": "none"}
        )
        self._stop_button.on_click(lambda _: self._interrupt())
        self.live.on_msg(self._on_message)
        self.memory = current_record().add_explorer(self)

    def add(self, name: str, control: Any, then: Callable[[], None] | None = None) -> Any:
        """Adopt any widget with a `value`. `then` runs when it changes, before the redraw."""
        self.controls[name] = control
        self._initial[name] = control.value
        control.observe(lambda _: self._respond(then), "value")
        if getattr(control, "description", None) == "":
            control.tooltip = control.tooltip or name  # which then names it for a screen reader
        if isinstance(control, widgets.Widget):
            self.panel.children += (control,)
        return control

    def _respond(self, action: Callable[[], None] | None) -> None:
        """Run a control's action, if it has one, and draw one frame."""
        with self._one_frame():
            if action:
                action()

    def slider(
        self, name: str, value: float, low: float, high: float, step: float = 1, **more: Any
    ) -> Any:
        whole = all(isinstance(v, int) for v in (value, low, high, step))
        kind = widgets.IntSlider if whole else widgets.FloatSlider
        return self.add(name, kind(value, min=low, max=high, step=step, description=name, **more))

    def choice(self, name: str, options: Any, then: Callable[[], None] | None = None) -> Any:
        return self.add(name, widgets.Dropdown(options=list(options), description=name), then)

    def tick(self, name: str, value: bool = False) -> Any:
        return self.add(name, widgets.Checkbox(value, description=name, indent=False))

    def text(
        self, name: str, value: str = "", then: Callable[[], None] | None = None, **more: Any
    ) -> Any:
        box = widgets.Text(value, description=name, continuous_update=False, **more)
        return self.add(name, box, then)

    def setting(self, name: str, value: Any) -> Value:
        """State with no widget, which Reset and scenes treat like any other control."""
        return self.add(name, Value(value=value))

    def points(
        self,
        name: str,
        ax: Axes,
        xy: Any,
        step: Any = 0.1,
        color: str = draw.BLUE,
        square: bool = False,
        then: Callable[[], None] | None = None,
    ) -> Handles:
        """Draggable points on linear axes. They snap to `step`, or (x step, y step); 0 locks."""
        self.live.handles.append(Handles(name, ax, xy, step, color, square))
        return self.add(name, self.live.handles[-1], then)

    def button(self, name: str, action: Callable[[], None]) -> Any:
        button = widgets.Button(description=name)
        button.on_click(lambda _: self._respond(action))
        self.panel.children += (button,)
        return button

    def drag_moves(self, across: Any, up: Any, ax: Axes | None = None) -> None:
        """Let a drag on the picture, or on these axes, move two sliders, as to turn a solid."""
        start_values: dict[str, tuple[float, float]] = {}  # of the sliders, by the drag's id

        def on_drag(drag_id: str, start: list[float], *distances: float) -> None:
            """The start and the distances, across and up, are fractions of the figure."""
            if ax and not ax.get_position(original=True).contains(*start):
                return
            if drag_id not in start_values:
                start_values.clear()
                start_values[drag_id] = across.value, up.value
            # A drag over the whole figure covers a slider's whole range.
            for slider, value, distance in zip((across, up), start_values[drag_id], distances):
                steps = round(distance * (slider.max - slider.min) / slider.step)
                slider.value = value + steps * slider.step

        self.live.on_drag = on_drag

    def speak(self, words: str) -> None:
        """Give screen readers what the figure shows and the readout leaves out."""
        self.live.spoken = words

    def start(self, update: Update, scenes: Sequence[Scene] = ()) -> "Explorer":
        """`update` returns the text to show, or raises InputError to explain why it cannot."""
        for scene in scenes:
            self._check_names(scene)
        self._update = update
        self.scenes = scenes
        self.button("Reset", self.reset)
        self.panel.children += (self._stop_button,)
        self._redraw()
        return self

    @property
    def running(self) -> bool:
        """Whether it has been started, and not closed since."""
        return self._update is not None

    @property
    def is_narrow(self) -> bool:
        """Whether the figure is laid out for a phone."""
        return self.live.room > 0

    def _check_names(self, scene: Scene) -> None:
        for name in (*scene.setup, *scene.reveal):
            if name not in self.controls:
                known = ", ".join(map(repr, self.controls)) or "none"
                raise InputError(
                    f"The scene {scene.name!r} sets {name!r}, but no control has that name. "
                    f"This explorer has {known}."
                )

    def set(self, values: Mapping[str, Any]) -> None:
        """Set controls by name, and draw one frame."""
        with self._one_frame():
            for name, value in values.items():
                self.controls[name].value = value

    def reset(self) -> None:
        self.set(self._initial)

    def set_up(self, scene: Scene) -> None:
        """Put the controls as they stand when the scene's question is asked."""
        with self._one_frame():
            self.reset()
            self.set(scene.setup)
        self.scene = scene

    def wait(self) -> None:
        """Return once a slow update has been drawn."""
        self._worker.wait()

    @contextmanager
    def quietly(self) -> Iterator[bool]:
        """Change controls without a redraw. Yields whether this is the outermost such block."""
        outermost = not getattr(self._thread_state, "quiet", False)
        self._thread_state.quiet = True
        try:
            yield outermost
        finally:
            self._thread_state.quiet = not outermost

    @contextmanager
    def _one_frame(self) -> Iterator[None]:
        """Stop any slow update, let the block change controls, and then redraw once."""
        with self.quietly() as outermost:
            if outermost:
                self._worker.cancel()
            yield
        if outermost and self._update:
            self._worker.run()

    def _redraw(self) -> None:
        """Call the update, and show what it drew and what it returned or raised."""
        if not self._update:
            return
        try:
            with self.quietly():
                self.problem = ""  # an update may set this, to show it beside its text
                readout = self._update() or []
        except InputError as error:
            readout = []
            self.problem = str(error)
        except Exception as error:
            self.live.send_frame([], f"This explorer has a fault: {error!r}")
            raise
        finally:
            self._stop_button.layout.display = "none"
        self.readout = [readout] if isinstance(readout, str) else readout
        self.live.show(self.readout, self.problem)

    def _show_progress(self, doing: str, can_stop: bool) -> None:
        self._stop_button.layout.display = None if can_stop else "none"
        self.live.send_frame([], doing)

    def _interrupt(self) -> None:
        if self._worker.cancel():
            self.problem = "Stopped before a fit was found. Change the model, or press Reset."
            self.live.show([], self.problem)

    def _on_message(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """The page reports its width, a move of handles, or a drag or a click on the picture."""
        with self._one_frame():
            self.live.reply_to = message.get("id", self.live.reply_to)
            if "room" in message:
                self.live.fit_into(message["room"])
            for group, index, x, y in message.get("moves", []):
                handles = self.live.handles[group]
                points = handles.value.copy()
                points[index : index + 1] = x, y  # a slice, as the point may be gone by now
                handles.value = points
            if "drag" in message and self.live.on_drag:
                self.live.on_drag(*message["drag"])
            if "click" in message and self.live.on_click:
                self.live.on_click(*self.figure.transFigure.transform(message["click"]))

    def _repr_mimebundle_(self, **kwargs: Any) -> outputs.Bundle:
        """The widget, with a picture for viewers that cannot run it."""
        if self.is_narrow:  # the saved picture is the wide one, wherever it was last shown
            self._respond(lambda: self.live.fit_into(0))
        self.wait()
        still = {
            "image/png": base64.b64encode(self.live.still()).decode(),
            "text/plain": repr(self),  # ipywidgets would cut it short
        }
        return outputs.bundle(super()._repr_mimebundle_(**kwargs), self.live, still)

    def __repr__(self) -> str:
        return f"Explorer: {self.live.description}"

    def __del__(self) -> None:
        """ipywidgets holds on to an open widget, so this runs only at exit: too late to tidy."""

    def close(self) -> None:
        if self.comm is None:
            return
        self._worker.cancel()
        self._update = self.live.on_click = self.live.on_drag = None
        close_all(self.panel)
        close_all(self.live)
        self.layout.close()
        super().close()
        # The notebook's Out history may keep this object, so let go of all that is large.
        self.live.release()
        self.panel.children = ()
        self.controls = {}
        self._initial = {}
        self.memory = {}


def close_all(widget: Any) -> None:
    """ipywidgets keeps every widget, layout and style alive until it is closed by name."""
    for child in getattr(widget, "children", ()):
        close_all(child)
    for name in ("layout", "style"):
        part = getattr(widget, name, None)
        if isinstance(part, widgets.Widget):
            part.close()
    widget.close()
