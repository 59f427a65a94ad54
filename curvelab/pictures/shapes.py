"""A matplotlib renderer that turns moving artists into SVG path data.

matplotlib's own SVG writer makes an element for every marker and new ids on every call. This one
makes one path for each artist and no ids, so the page can patch a frame in place.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Transform

Shape = tuple[list[float], str, str]  # clip box, path data, CSS style; y runs upwards
COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
FAR = 1e5  # browsers draw huge coordinates slowly, or not at all


class ShapeRenderer(RendererBase):
    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.width, self.height = figure.bbox.size
        self.shapes: list[Shape] = []

    def shapes_of(self, artist: Artist) -> list[Shape]:
        self.shapes = []
        artist.draw(self)
        return self.shapes

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        clip = None if rgbFace is not None else (0, 0, self.width, self.height)
        path = path.cleaned(transform, remove_nans=True, clip=clip, curves=True)
        codes, points = np.asarray(path.codes)[:-1], np.asarray(path.vertices)[:-1]
        if not len(codes):
            return
        # One command serves a whole run of points of the same kind.
        turns = np.flatnonzero((codes[1:] != codes[:-1]) | (codes[1:] == Path.MOVETO)) + 1
        ends, kinds = [0, *turns.tolist(), len(codes)], codes.tolist()
        template = "".join(
            COMMANDS[kinds[start]] + "%.1f %.1f " * (end - start)
            if kinds[start] in COMMANDS
            else "Z"
            for start, end in pairwise(ends)
        )
        values = points[codes != Path.CLOSEPOLY].clip(-FAR, FAR).ravel().tolist()
        self._add(gc, template % tuple(values), rgbFace)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if marker_path is not Path.unit_circle():
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
            return
        r = round(float(marker_trans.get_matrix()[0, 0]), 2)
        points = trans.transform(path.vertices)
        points = points[(np.abs(points) < FAR).all(axis=1)] - (r, 0)
        circle = f"M%.1f %.1fa{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0"
        self._add(gc, circle * len(points) % tuple(points.ravel().tolist()), rgbFace)

    def _add(self, gc: GraphicsContextBase, data: str, face: Any) -> None:
        alpha = gc.get_alpha() if gc.get_forced_alpha() else None
        style = f"fill:{'none' if face is None else _colour(face, alpha)}"
        if gc.get_linewidth():
            style += f";stroke:{_colour(gc.get_rgb(), alpha)};stroke-width:{gc.get_linewidth():g}"
            dashes = gc.get_dashes()[1]
            if dashes is not None:
                style += ";stroke-dasharray:" + ",".join(f"{d:g}" for d in np.asarray(dashes))
        clip = gc.get_clip_rectangle()
        box = (0, 0, self.width, self.height) if clip is None else clip.bounds
        self.shapes.append(([round(float(v), 1) for v in box], data, style))


def _colour(rgba: Any, alpha: float | None) -> str:
    channels = (*rgba[:3], alpha if alpha is not None else rgba[3] if len(rgba) > 3 else 1)
    return "#" + "".join(f"{round(255 * c):02x}" for c in channels)
