"""The live figure: matplotlib draws, and only what moves is sent again.

Artists with `animated=True` move. All the rest is the background, which is drawn again only
when matplotlib marks it stale. Whatever runs off its axes gets an arrowhead at the edge.
"""

import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvelab.course.live import edges
from curvelab.course.live.shapes import Shape, ShapeRenderer
from curvelab.library.plots import draw

HERE = Path(__file__).parent
# What stands under the figure: each block is a line of plain text, or a table's rows of it.
Readout = Sequence[str | Sequence[Sequence[str]]]


class Handles(traitlets.HasTraits):
    """Points that can be dragged. `value` holds their (x, y), one to a row."""

    value = traitlets.Any()

    def __init__(self, name: str, ax: Axes, xy: Any, step: Any, color: str, square: bool) -> None:
        super().__init__(value=np.array(xy, dtype=float))
        self.name, self.ax, self.color, self.square = name, ax, color, square
        self.step = np.broadcast_to(step, 2).tolist()

    @traitlets.validate("value")
    def _as_rows(self, proposal: Any) -> Any:
        return np.array(proposal["value"], dtype=float).reshape(-1, 2)

    def stand_in(self) -> Artist:
        """Dots for a still picture. Like the page's handles, they go no further than the edge."""
        x, y = (
            values.clip(*sorted(limits))
            for values, limits in zip(self.value.T, (self.ax.get_xlim(), self.ax.get_ylim()))
        )
        look: dict[str, Any] = {"color": self.color, "marker": "s" if self.square else "o"}
        fixed: dict[str, Any] = {"scalex": False, "scaley": False, "clip_on": False}
        return draw.data(self.ax, x, y, markersize=9, zorder=9, **look, **fixed)

    def state(self) -> dict[str, Any]:
        look = {"name": self.name, "color": self.color, "square": self.square, "step": self.step}
        # Not get_position(), which would mark the background stale.
        corner, far = self.ax.figure.transFigure.inverted().transform(self.ax.bbox.get_points())
        return look | {
            "box": [*corner.tolist(), *(far - corner).tolist()],
            "limits": self.ax.viewLim.get_points().T.tolist(),
            "points": self.value.tolist(),
        }


class LiveFigure(anywidget.AnyWidget):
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
        self.answering = ""  # the page's last message, which it waits on before sending another
        self.spoken = ""  # for screen readers only, where the readout leaves something out
        self._serials = itertools.count()
        self._renderer = ShapeRenderer(self.figure)
        self._shapes: dict[Artist, list[Shape]] = {}
        self.marks: dict[Artist | Handles, edges.Mark] = {}  # of whatever runs off its axes

    def _moving(self) -> list[Artist]:
        artists = [a for ax in self.figure.axes for a in ax.get_children() if a.get_animated()]
        return sorted(artists, key=Artist.get_zorder)

    def show(self, readout: Readout, problem: str = "") -> None:
        """Send a frame. With a `problem`, artists that were not just updated are left out."""
        moving = self._moving()
        touched = {artist for artist in moving if artist.stale}
        with self.hold_sync():
            if self.figure.stale:
                self._draw_background(moving)
            shown = [artist for artist in moving if artist in touched or not problem]
            for artist in moving:
                if artist in touched or artist not in shown:
                    self._shapes.pop(artist, None)
                    self.marks.pop(artist, None)
            strayed = []
            for artist in shown:
                if artist not in self._shapes:
                    self._shapes[artist] = self._renderer.shapes_of(artist)
                    if self._renderer.strayed:
                        strayed.append(artist)
            self._shapes = {artist: self._shapes[artist] for artist in shown}
            self._mark(strayed)
            for artist in (*moving, self.figure):
                artist.stale = False
            self.tell(readout, problem)

    def _mark(self, artists: list[Artist]) -> None:
        """Find the arrowheads of these artists and of the handles, and keep the others'."""
        found: dict[Artist | Handles, edges.Mark | None] = dict(self.marks)
        found |= {artist: edges.mark(artist) for artist in artists}
        found |= {h: edges.mark_handles(h.ax, h.value, h.color) for h in self.handles}
        self.marks = {
            owner: mark
            for owner, mark in found.items()
            if mark and (isinstance(owner, Handles) or owner.axes)  # it may have been removed
        }

    def tell(self, readout: Readout, problem: str = "") -> None:
        """Send the words, over the picture as it last was."""
        shapes = [shape for own in self._shapes.values() for shape in own]
        shapes += [mark.for_page(self.figure) for mark in self.marks.values()]
        frame = {
            "size": self.figure.bbox.get_points()[1].tolist(),
            "shapes": shapes,
            "handles": [group.state() for group in self.handles],
            "clickable": self.on_click is not None,
            "draggable": self.on_drag is not None,
            "readout": readout,
            "problem": problem,
            "spoken": "" if problem else self.spoken,
            "answering": self.answering,
            "serial": next(self._serials),  # so that a frame like the last is still sent
        }
        self.frame = json.dumps(frame, separators=(",", ":"))

    def _draw_background(self, moving: list[Artist]) -> None:
        shown = [artist for artist in moving if artist.get_visible()]
        for artist in shown:
            artist.set_visible(False)
        try:
            self.background = draw.render(self.figure, "svg", dpi=144).decode()
        finally:
            for artist in shown:
                artist.set_visible(True)
        self._shapes, self.marks = {}, {}
        plotted = [
            artist
            for ax in self.figure.axes
            for artist in (*ax.lines, *ax.patches, *ax.collections)
            if ax.get_visible() and not artist.get_animated()
        ]
        self._mark(plotted)

    def still(self, kind: str = "png", dpi: float = 110) -> bytes:
        """The figure as it stands, as a PNG, SVG or PDF file."""
        absent = [a for a in self._moving() if a not in self._shapes and a.get_visible()]
        extras = [group.stand_in() for group in self.handles]
        extras += [mark.for_still(self.figure) for mark in self.marks.values()]
        engine = self.figure.get_layout_engine()
        self.figure.set_layout_engine("none")  # the page's background must go on matching
        for artist in absent:
            artist.set_visible(False)
        try:
            return draw.render(self.figure, kind, dpi)
        finally:
            for extra in extras:
                extra.remove()
            for artist in absent:
                artist.set_visible(True)
            self.figure.set_layout_engine(engine)
            self.figure.stale = False

    def release(self) -> None:
        self.figure.clear()
        self.marks = {}
        self.handles, self._shapes, self.background, self.frame = [], {}, "", ""
