"""A matplotlib renderer that turns moving artists into SVG path data.

matplotlib's own SVG writer makes an element for every marker and new ids on every call. This one
makes one path for each artist and no ids, so the page can patch a frame in place.
"""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Transform

from curvelab.library.arrays import Array

Shape = tuple[list[float], str, str]  # clip box, path data, CSS style; y runs upwards
SCALE = 10  # paths and styles count in tenths of a point: whole numbers are far quicker to write
MAX_COORDINATE = 1e5  # browsers draw huge coordinates slowly, or not at all
# The SVG command for each run of matplotlib's path codes.
COMMANDS = {
    bytes([Path.MOVETO]): b"M%d %d",
    bytes([Path.LINETO]): b"L%d %d",
    bytes([Path.CURVE3] * 2): b"Q%d %d %d %d",
    bytes([Path.CURVE4] * 3): b"C%d %d %d %d %d %d",
    bytes([Path.CLOSEPOLY]): b"Z",
}


class ShapeRenderer(RendererBase):
    """An artist's `draw` calls `draw_path` and `draw_markers`, which each record a shape."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.width, self.height = figure.bbox.size
        self._shapes: list[Shape] = []

    def shapes_of(self, artist: Artist) -> list[Shape]:
        self._shapes = []
        artist.draw(self)
        return self._shapes

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        # A stroke is cut off at the figure's edge. That would spoil a filled outline.
        clip = (0, 0, self.width, self.height) if rgbFace is None else None
        path = transform.transform_path_non_affine(path)
        cleaned: Any = path.cleaned(
            transform.get_affine(), remove_nans=True, clip=clip, curves=True
        )
        codes = cleaned.codes[:-1]  # the last is only a mark for the end
        template = codes.tobytes()
        for run, command in COMMANDS.items():
            template = template.replace(run, command)
        points = cleaned.vertices[:-1][codes != Path.CLOSEPOLY]
        self._add_shape(gc, rgbFace, path_data(template, points))

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        """Record all the markers as one SVG path, if their shape allows."""
        template = _marker_template(marker_path, marker_trans)
        if template:  # one shape holds all the markers
            points = trans.transform(path.vertices)
            # Drop the points that are NaN, infinite or far off.
            points = points[np.all(np.abs(points) < MAX_COORDINATE, axis=1)]
            self._add_shape(gc, rgbFace, path_data(template * len(points), points))
        else:  # matplotlib calls draw_path for each
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)

    def _add_shape(self, gc: GraphicsContextBase, face: Any, data: str) -> None:
        """Record path data, with the style and the clip box that `gc` gives."""
        if not data:
            return
        alpha = gc.get_alpha() if gc.get_forced_alpha() else None
        style = f"fill:{'none' if face is None else _css_colour(face, alpha)}"
        if width := gc.get_linewidth():
            style += f";stroke:{_css_colour(gc.get_rgb(), alpha)};stroke-width:{SCALE * width:g}"
            dashes: Any = gc.get_dashes()[1]
            if dashes is not None:
                style += ";stroke-dasharray:" + ",".join(f"{SCALE * d:g}" for d in dashes)
        clip = gc.get_clip_rectangle()
        box = (0, 0, self.width, self.height) if clip is None else clip.bounds
        self._shapes.append(([round(float(v), 1) for v in box], data, style))


def path_data(template: bytes, points: Array) -> str:
    """The template, with these coordinates in place of each %d."""
    whole = np.rint(SCALE * points.clip(-MAX_COORDINATE, MAX_COORDINATE)).astype(int)
    return (template % tuple(whole.ravel().tolist())).decode()


def _marker_template(marker: Path, transform: Transform) -> bytes:
    """A template for one marker, if it is a dot or is made of straight strokes like a cross.

    It moves to the marker's centre, and then uses only relative commands. For any other marker
    it is empty.
    """
    if marker is Path.unit_circle():
        r = round(SCALE * float(transform.get_matrix()[0, 0]), 1)
        semicircle = f"a{r:g} {r:g} 0 1 0"
        return f"M%d %d m{-r:g} 0{semicircle} {2 * r:g} 0{semicircle} {-2 * r:g} 0".encode()
    codes = np.asarray([] if marker.codes is None else marker.codes).tolist()
    letters = {Path.MOVETO: "m", Path.LINETO: "l"}
    if set(codes) != set(letters):
        return b""
    steps = np.diff(SCALE * transform.transform(marker.vertices), axis=0, prepend=0)
    moves = (f" {letters[code]}{x:.1f} {y:.1f}" for code, (x, y) in zip(codes, steps))
    return b"M%d %d" + "".join(moves).encode()


def _css_colour(colour: Any, alpha: float | None) -> str:
    return to_hex(to_rgba(colour, alpha), keep_alpha=True)
