"""A matplotlib renderer that turns moving artists into SVG path data.

matplotlib's own SVG writer makes an element for every marker and new ids on every call. This one
makes one path for each artist and no ids, so the page can patch a frame in place.
"""

from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Transform

from curvelab.library.arrays import Array

Shape = tuple[list[float], str, str]  # clip box, path data, CSS style; y runs upwards
FINE = 10  # paths and styles count in tenths of a point: whole numbers are far quicker to write
FAR = 1e5  # browsers draw huge coordinates slowly, or not at all
SLACK = 0.5  # what lies on the edge is still in sight
COMMANDS = {
    bytes([Path.MOVETO]): b"M%d %d",
    bytes([Path.LINETO]): b"L%d %d",
    bytes([Path.CURVE3] * 2): b"Q%d %d %d %d",
    bytes([Path.CURVE4] * 3): b"C%d %d %d %d %d %d",
    bytes([Path.CLOSEPOLY]): b"Z",
}


class Pen(NamedTuple):
    """All of a shape but its points. With a `stamp`, it draws that marker at each."""

    box: list[float]
    style: str
    filled: bool
    stamp: bytes


class ShapeRenderer(RendererBase):
    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.width, self.height = figure.bbox.get_points()[1].tolist()
        self._figure = figure
        self.strayed = False  # whether the last artist ran off its axes
        self._sight = figure.bbox.get_points()
        self._look: object = None
        self._drawn: list[tuple[Pen, str]] = []
        self._pens: WeakKeyDictionary[Artist, tuple[object, list[Pen]]] = WeakKeyDictionary()

    def shapes_of(self, artist: Artist) -> list[Shape]:
        """Most of matplotlib's time goes on choosing pens, so a plain line keeps its last ones."""
        self._drawn, self.strayed = [], False
        if not artist.get_visible():
            return []
        self._sight = (artist.axes or self._figure).bbox.get_points()
        self._look, (last_look, pens) = _look(artist), self._pens.get(artist, (None, []))
        if isinstance(artist, Line2D) and pens and self._look == last_look:
            for pen in pens:
                self._trace(pen, artist.get_path(), artist.get_transform())
        else:
            artist.draw(self)
            if self._look:
                self._pens[artist] = self._look, [pen for pen, _ in self._drawn]
        return [(pen.box, data, pen.style) for pen, data in self._drawn if data]

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        self._trace(self._pen(gc, rgbFace), path, transform)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if stamp := _stamp(marker_path, marker_trans):
            self._trace(self._pen(gc, rgbFace, stamp), path, trans)
        else:
            self._look = None  # a shape for each marker, so there are no pens to keep
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)

    def _pen(self, gc: GraphicsContextBase, face: Any, stamp: bytes = b"") -> Pen:
        alpha = gc.get_alpha() if gc.get_forced_alpha() else None
        style = f"fill:{'none' if face is None else _colour(alpha, *face)}"
        if width := gc.get_linewidth():
            style += f";stroke:{_colour(alpha, *gc.get_rgb())};stroke-width:{FINE * width:g}"
            dashes: Any = gc.get_dashes()[1]
            if dashes is not None:
                style += ";stroke-dasharray:" + ",".join(f"{FINE * d:g}" for d in dashes)
        clip = gc.get_clip_rectangle()
        box = (0, 0, self.width, self.height) if clip is None else clip.bounds
        return Pen([round(float(v), 1) for v in box], style, face is not None, stamp)

    def _trace(self, pen: Pen, path: Path, transform: Transform) -> None:
        if pen.stamp:
            points = transform.transform(path.vertices)
            self.strayed |= strays(points, self._sight)
            if not (near := np.abs(points) < FAR).all():
                points = points[near.all(axis=1)]
            self._drawn.append((pen, written(pen.stamp * len(points), points)))
            return
        if not transform.is_affine:
            path = transform.transform_path_non_affine(path)
        template, points = _outline(path, transform)
        if strays(points, self._sight):
            self.strayed = True
            if not pen.filled:
                template, points = _outline(path, transform, (0, 0, self.width, self.height))
        self._drawn.append((pen, written(template, points)))


def _look(line: Artist) -> object:
    """All that settles a plain line's pens, or None for any other artist."""
    if type(line) is not Line2D or line.get_path_effects():
        return None
    if line.get_drawstyle() != "default" or line.get_markevery() is not None:
        return None
    clip = line.get_clip_box()
    colours = line.get_color(), line.get_markerfacecolor(), line.get_markeredgecolor()
    return (
        [colour if isinstance(colour, str) else to_rgba(colour) for colour in colours],
        (line.get_alpha(), line.get_linestyle(), line.get_linewidth(), repr(line.get_gapcolor())),
        [vars(line).get(name) for name in ("_dash_pattern", "_marker")],  # these have no getter
        (line.get_markersize(), line.get_markeredgewidth()),
        line.get_clip_on() and clip and clip.get_points().tobytes(),
    )


def written(template: bytes, points: Array) -> str:
    """Path data, with these coordinates in place of each %d."""
    whole = np.rint(FINE * points.clip(-FAR, FAR)).astype(int)
    return (template % tuple(whole.ravel().tolist())).decode()


def strays(points: Array, box: Array) -> bool:
    """Whether any point lies outside the box, which is given by two corners."""
    return bool(np.count_nonzero((points < box[0] - SLACK) | (points > box[1] + SLACK)))


def _outline(path: Path, transform: Transform, clip: Any = None) -> tuple[bytes, Array]:
    """A template, and the points to write into it."""
    clean: Any = path.cleaned(transform.get_affine(), remove_nans=True, clip=clip, curves=True)
    codes, points = clean.codes[:-1], clean.vertices[:-1]
    template = codes.tobytes()
    for run, command in COMMANDS.items():
        template = template.replace(run, command)
    return template, points[codes != Path.CLOSEPOLY] if b"Z" in template else points


def _stamp(marker: Path, transform: Transform) -> bytes:
    """A template for one marker, if it is a dot or is made of straight strokes like a cross."""
    if marker is Path.unit_circle():
        r = round(FINE * float(transform.get_matrix()[0, 0]), 1)
        half = f"a{r:g} {r:g} 0 1 0"
        return f"M%d %d m{-r:g} 0{half} {2 * r:g} 0{half} {-2 * r:g} 0".encode()
    codes = np.asarray([] if marker.codes is None else marker.codes).tolist()
    letters = {Path.MOVETO: "m", Path.LINETO: "l"}
    if set(codes) != set(letters):
        return b""
    steps = np.diff(FINE * transform.transform(marker.vertices), axis=0, prepend=0)
    moves = (f" {letters[code]}{x:.1f} {y:.1f}" for code, (x, y) in zip(codes, steps))
    return b"M%d %d" + "".join(moves).encode()


@lru_cache(maxsize=256)
def _colour(alpha: float | None, *rgba: float) -> str:
    channels = (*rgba[:3], alpha if alpha is not None else rgba[3] if len(rgba) > 3 else 1)
    return "#" + "".join(f"{round(255 * c):02x}" for c in channels)
