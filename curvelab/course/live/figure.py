"""The live figure: matplotlib draws, and only what moves is sent again.

Artists with `animated=True` move. All the rest is the background, which is drawn again only
when matplotlib marks it stale. Whatever runs off its axes gets an arrowhead at the edge.
"""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvelab.library.plots import draw

from . import edges
from .narrow import Layouts, uncrowded
from .shapes import Shape, ShapeRenderer

HERE = Path(__file__).parent
# What stands under the figure: each block is a line of plain text, or a table's rows of it.
Readout = Sequence[str | Sequence[Sequence[str]]]


class Handles(traitlets.HasTraits):
    """Points that can be dragged. `value` holds their (x, y), one to a row."""

    value = traitlets.Any()

    def __init__(self, name: str, ax: Axes, xy: Any, step: Any, color: str, square: bool) -> None:
        super().__init__(value=np.array(xy, dtype=float))
        self.name = name
        self.ax = ax
        self.color = color
        self.square = square
        self.step = np.broadcast_to(step, 2).tolist()

    @traitlets.validate("value")
    def _as_rows(self, proposal: Any) -> Any:
        return np.array(proposal["value"], dtype=float).reshape(-1, 2)

    def draw_dots(self) -> Artist:
        """Dots for a still picture. Like the page's handles, they go no further than the edge."""
        x, y = self.value.clip(*np.sort(self.ax.viewLim.get_points(), axis=0)).T
        return draw.data(
            self.ax,
            x,
            y,
            color=self.color,
            marker="s" if self.square else "o",
            markersize=9,
            zorder=9,
            clip_on=False,
            scalex=False,
            scaley=False,
        )

    def state(self) -> dict[str, Any]:
        """What figure.js needs to show the handles. The axes' box is in fractions of the figure."""
        # Not get_position(), which would mark the background stale.
        box = self.ax.bbox.transformed(self.ax.figure.transFigure.inverted())
        return {
            "name": self.name,
            "color": self.color,
            "square": self.square,
            "step": self.step,
            "box": box.bounds,
            "limits": self.ax.viewLim.get_points().T.tolist(),
            "points": self.value.tolist(),
        }


class LiveFigure(anywidget.AnyWidget):
    """The widget. `background` is an SVG picture, and `frame` is JSON with all that moves."""

    _esm = traitlets.Unicode((HERE / "figure.js").read_text("utf-8")).tag(sync=True)
    _css = traitlets.Unicode((HERE / "figure.css").read_text("utf-8")).tag(sync=True)
    description = traitlets.Unicode().tag(sync=True)
    background = traitlets.Unicode().tag(sync=True)
    frame = traitlets.Unicode().tag(sync=True)

    def __init__(self, description: str, size: tuple[float, float]) -> None:
        super().__init__(description=description)
        self.figure = Figure(figsize=size, dpi=72, layout="constrained")  # a pixel is a point
        self.handles: list[Handles] = []
        self.on_click: Callable[[float, float], None] | None = None
        self.on_drag: Callable[[str, list[float], float, float], None] | None = None
        self.reply_to = ""  # the id of the page's last message: it sends no more until answered
        self.spoken = ""  # for screen readers only, where the readout leaves something out
        self.room = 0  # the width in pixels that it is laid out for, if the page is narrow
        self._layouts: Layouts | None = None
        self._serials = itertools.count()
        self._renderer = ShapeRenderer(self.figure)
        self._shapes: dict[Artist, list[Shape]] = {}
        self.marks: dict[Artist | Handles, edges.Arrowheads] = {}  # of whatever runs off its axes

    def fit_into(self, room: int) -> None:
        """Lay the figure out for a narrow page, or with 0 as it was made, from the next frame."""
        self._layouts = self._layouts or Layouts(self.figure)
        self._layouts.fit(room)
        self._renderer = ShapeRenderer(self.figure)
        self.room = room

    def _moving_artists(self) -> list[Artist]:
        artists = [a for ax in self.figure.axes for a in ax.get_children() if a.get_animated()]
        return sorted(artists, key=Artist.get_zorder)

    def show(self, readout: Readout, problem: str = "") -> None:
        """Send a frame. With a `problem`, artists that were not just updated are left out."""
        moving = self._moving_artists()
        changed = {artist for artist in moving if artist.stale}
        with self.hold_sync():  # a new background travels with its frame
            if self.figure.stale:
                self._draw_background(moving)

            # Draw the artists that have changed. The others keep their shapes.
            previous = self._shapes
            self._shapes = {}
            for artist in moving:
                if problem and artist not in changed:
                    continue
                if artist in previous and artist not in changed:
                    self._shapes[artist] = previous[artist]
                else:
                    self._shapes[artist] = self._renderer.shapes_of(artist)
                    self._set_mark(artist, edges.for_artist(artist))

            # An artist that has left the picture takes its arrowheads with it.
            for artist in previous.keys() - self._shapes.keys():
                self._set_mark(artist, None)
            for group in self.handles:
                self._set_mark(group, edges.for_handles(group.ax, group.value, group.color))

            for artist in (*moving, self.figure):
                artist.stale = False
            self.send_frame(readout, problem)

    def _set_mark(self, owner: Artist | Handles, arrowheads: edges.Arrowheads | None) -> None:
        self.marks.pop(owner, None)
        if arrowheads:
            self.marks[owner] = arrowheads

    def send_frame(self, readout: Readout, problem: str = "") -> None:
        """Send this text, with the picture as it was last drawn."""
        shapes = list(itertools.chain(*self._shapes.values()))
        shapes += [mark.as_shape(self.figure) for mark in self.marks.values()]
        frame = {
            "size": list(self.figure.bbox.size),
            "room": self.room,
            "shapes": shapes,
            "handles": [group.state() for group in self.handles],
            "clickable": self.on_click is not None,
            "draggable": self.on_drag is not None,
            "readout": readout,
            "problem": problem,
            "spoken": "" if problem else self.spoken,
            "reply_to": self.reply_to,
            "serial": next(self._serials),  # so that a frame like the last is still sent
        }
        self.frame = json.dumps(frame, separators=(",", ":"))

    def _draw_background(self, moving: list[Artist]) -> None:
        with _hidden(moving), uncrowded(self.figure) if self.room else nullcontext():
            self.background = draw.render(self.figure, "svg", dpi=144).decode()
        # The axes may have moved, so no shape or arrowhead still holds.
        self._shapes = {}
        self.marks = {}
        for ax in self.figure.axes:
            for artist in (*ax.lines, *ax.patches, *ax.collections):
                if ax.get_visible() and not artist.get_animated():
                    self._set_mark(artist, edges.for_artist(artist))

    def still(self, kind: str = "png", dpi: float = 110) -> bytes:
        """The figure as it stands, as a PNG, SVG or PDF file."""
        left_out = [artist for artist in self._moving_artists() if artist not in self._shapes]
        # The page draws the handles and the arrowheads, so here matplotlib has to.
        extras = [group.draw_dots() for group in self.handles]
        extras += [mark.add_to(self.figure) for mark in self.marks.values()]
        try:
            with _hidden(
                left_out
            ):  # with no new layout, which the page's background would not match
                return draw.render(self.figure, kind, dpi, lay_out=False)
        finally:
            for extra in extras:
                extra.remove()
            self.figure.stale = False

    def release(self) -> None:
        """Let go of all that is large."""
        self.figure.clear()
        self._layouts = None
        self.marks = {}
        self.handles = []
        self._shapes = {}
        self.background = self.frame = ""


@contextmanager
def _hidden(artists: list[Artist]) -> Iterator[None]:
    visible = list(filter(Artist.get_visible, artists))
    for artist in visible:
        artist.set_visible(False)
    try:
        yield
    finally:
        for artist in visible:
            artist.set_visible(True)
