"""Arrowheads at the edge of the axes, where something runs off them.

All coordinates here are the live figure's, in points. A stroke is a run of them between NaNs.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from curvelab.course.live.shapes import FINE, SLACK, Shape, strays, written
from curvelab.library.arrays import Array
from curvelab.library.plots import draw

LENGTH, WIDTH, RIM = 8, 9, 0.6  # of an arrowhead
HEAD = 0, -LENGTH - WIDTH / 2 * 1j, -LENGTH + WIDTH / 2 * 1j  # as x + iy, pointing right
GAP, NOTHING = np.full((1, 2), np.nan), np.empty((0, 2))


class Mark(NamedTuple):
    """Arrowheads of one colour: for each, its tip and then its other two corners."""

    corners: Array
    colour: str

    def for_page(self, figure: Figure) -> Shape:
        data = written(b"M%d %dL%d %d %d %dZ" * len(self.corners), self.corners)
        style = f"fill:{self.colour};stroke:white;stroke-width:{FINE * RIM:g}"
        return [0, 0, *figure.bbox.get_points()[1].tolist()], data, style

    def for_still(self, figure: Figure) -> Artist:
        heads = PolyCollection(list(self.corners), fc=self.colour, ec="white", linewidth=RIM)
        heads.set_transform(Affine2D().scale(1 / 72) + figure.dpi_scale_trans)
        return figure.add_artist(heads)


def mark(artist: Artist) -> Mark | None:
    """The arrowheads for an artist, if it needs any."""
    ax = artist.axes
    if not (isinstance(ax, Axes) and artist.get_visible() and artist.get_clip_on()):
        return None
    if artist.get_gid() == draw.SCENERY:
        return None
    (strokes, dots), box = _geometry(artist, ax), ax.bbox.get_points()
    places = np.concatenate([_exits(strokes, box), dots[_outside(dots, box)]])
    return Mark(_arrowheads(places, box), _colour(artist)) if len(places) else None


def mark_handles(ax: Axes, xy: Array, colour: str) -> Mark | None:
    """A point that can be dragged waits at the edge, so its arrowhead stands back from it."""
    dots, box = ax.transData.transform(xy), ax.bbox.get_points()
    places = dots[_outside(dots, box)]
    return Mark(_arrowheads(places, box, back=6), to_hex(colour)) if len(places) else None


def _geometry(artist: Artist, ax: Axes) -> tuple[Array, Array]:
    """An artist's strokes and its dots. Text, images and contour maps have neither."""
    if isinstance(artist, Line2D):
        xy = artist.get_transform().transform(artist.get_xydata())
        joined = artist.get_linestyle() != "None"
        dotted = str(artist.get_marker()).strip().lower() not in ("none", "")
        return xy if joined else NOTHING, xy if dotted else NOTHING
    if isinstance(artist, PathCollection):
        offsets = np.ma.filled(artist.get_offsets(), np.nan)
        return NOTHING, artist.get_offset_transform().transform(offsets)
    if not isinstance(artist, Patch | PolyCollection | LineCollection):
        return NOTHING, NOTHING
    if not isinstance(artist, Patch) and np.any(artist.get_offsets()):  # a field of arrows or tiles
        return NOTHING, NOTHING
    strokes, transform = [NOTHING], artist.get_transform()
    for path in [artist.get_path()] if isinstance(artist, Patch) else artist.get_paths():
        for outline in transform.transform_path(path).to_polygons(closed_only=False):
            xy, (left, right) = np.array(outline), ax.bbox.intervalx
            spans = xy[:, 0].min() <= left and xy[:, 0].max() >= right
            if spans and not isinstance(artist, LineCollection):  # a band: bring its ends in sight
                xy[:, 0] = xy[:, 0].clip(left, right)
            strokes += [xy, GAP]
    return np.vstack(strokes), NOTHING


def _colour(artist: Any) -> str:
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color())
    colours = np.vstack([artist.get_facecolor(), artist.get_edgecolor(), (0, 0, 0, 1)])
    return to_hex(colours[colours[:, 3] > 0][0])


def _outside(xy: Array, box: Array) -> Array:
    if not (len(xy) and strays(xy, box)):
        return np.zeros(len(xy), dtype=bool)
    (x, y), (left, bottom), (right, top) = xy.T, box[0] - SLACK, box[1] + SLACK
    return ((x < left) | (x > right) | (y < bottom) | (y > top)) & np.isfinite(x + y)


@np.errstate(all="ignore")
def _exits(xy: Array, box: Array) -> Array:
    """Where strokes cross the edge, and the nearest point of each that is wholly out of sight."""
    outside = _outside(xy, box)
    if not outside.any():
        return NOTHING
    low, high = box[0] - SLACK, box[1] + SLACK
    drawn = np.isfinite(xy[:, 0] + xy[:, 1])
    stroke = np.cumsum(~drawn)

    def strokes_with(points: Array) -> Array:
        return np.bincount(stroke[points], minlength=stroke[-1] + 1) > 0

    # Liang and Barsky's clipping: start + t * step is in sight from t = enter to t = leave.
    k = np.flatnonzero((outside[:-1] | outside[1:]) & drawn[:-1] & drawn[1:])
    start, step = xy[k], xy[k + 1] - xy[k]
    to_low, to_high = (low - start) / step, (high - start) / step
    enter = np.minimum(to_low, to_high).max(axis=1, initial=0)
    leave = np.maximum(to_low, to_high).min(axis=1, initial=1)
    comes, goes = (enter <= leave) & outside[k], (enter <= leave) & outside[k + 1]
    k, t = np.append(k[comes], k[goes]), np.append(enter[comes], leave[goes])
    crossings = xy[k] + t[:, None] * (xy[k + 1] - xy[k])

    # A stroke that runs from side to side is not leaving there: it only goes on.
    left, right = box[:, 0] + (SLACK, -SLACK)
    spans = strokes_with(xy[:, 0] <= left) & strokes_with(xy[:, 0] >= right)
    sideways = (box[0, 1] < crossings[:, 1]) & (crossings[:, 1] < box[1, 1])
    crossings = crossings[~(spans[stroke[k]] & sideways)]

    lost = outside & ~strokes_with(k)[stroke]
    if not lost.any():
        return crossings
    order = np.argsort(np.abs(xy[lost] - xy[lost].clip(low, high)).sum(axis=1), kind="stable")
    _, nearest = np.unique(stroke[lost][order], return_index=True)
    return np.vstack([crossings, xy[lost][order][nearest]])


def _arrowheads(places: Array, box: Array, back: float = 0) -> Array:
    """Each has its tip on the edge nearest to its place. Of those that would overlap, one stays."""
    tips = places.clip(*box)
    apart = list({(x, y): k for k, (x, y) in enumerate((tips // WIDTH).tolist())}.values())
    heads = []
    for (x, y), (u, v) in zip(tips[apart].tolist(), np.sign(places - tips)[apart].tolist()):
        outward = complex(u, v) / abs(complex(u, v))
        heads.append([complex(x, y) + outward * (corner - back) for corner in HEAD])
    return np.array(heads)[..., None].view(float)
