"""Arrowheads at the edge of the axes, where something runs off them.

All coordinates here are the live figure's, in points. A stroke is a run of them between NaNs.
A box is given by its lower left and upper right corners.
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

from curvelab.library.arrays import Array
from curvelab.library.plots import draw

from .shapes import SCALE, Shape, path_data

TOLERANCE = 0.5  # what lies on the edge is still in sight
HEAD_LENGTH = 8
HEAD_WIDTH = 9
HEAD_BORDER = 0.6
# The corners of an arrowhead that points right, as x + iy. The tip comes first.
HEAD = np.array([0, -HEAD_LENGTH - HEAD_WIDTH / 2 * 1j, -HEAD_LENGTH + HEAD_WIDTH / 2 * 1j])
HANDLE_RADIUS = 6
GAP = np.full((1, 2), np.nan)
EMPTY = np.empty((0, 2))


class Arrowheads(NamedTuple):
    """Arrowheads of one colour: for each, its tip and then its other two corners."""

    corners: Array
    colour: str

    def as_shape(self, figure: Figure) -> Shape:
        data = path_data(b"M%d %dL%d %d %d %dZ" * len(self.corners), self.corners)
        style = f"fill:{self.colour};stroke:white;stroke-width:{SCALE * HEAD_BORDER:g}"
        return [0, 0, *figure.bbox.size], data, style

    def add_to(self, figure: Figure) -> Artist:
        """Draw them with matplotlib, for a still picture."""
        heads = PolyCollection(list(self.corners), fc=self.colour, ec="white", lw=HEAD_BORDER)
        heads.set_transform(Affine2D().scale(1 / 72) + figure.dpi_scale_trans)
        return figure.add_artist(heads)


def for_artist(artist: Artist) -> Arrowheads | None:
    """The arrowheads for an artist, if it needs any."""
    ax = artist.axes
    if not (isinstance(ax, Axes) and artist.get_visible() and artist.get_clip_on()):
        return None
    if artist.get_gid() == draw.SCENERY:
        return None
    strokes, dots = _strokes_and_dots(artist, ax)
    box = ax.bbox.get_points()
    targets = np.concatenate([_exits(strokes, box), dots[_is_outside(dots, box)]])
    if not len(targets):
        return None
    return Arrowheads(_corners(targets, box), _colour(artist))


def for_handles(ax: Axes, xy: Array, colour: str) -> Arrowheads | None:
    """A point that can be dragged waits at the edge, so its arrowhead stands back from it."""
    dots = ax.transData.transform(xy)
    box = ax.bbox.get_points()
    targets = dots[_is_outside(dots, box)]
    if not len(targets):
        return None
    return Arrowheads(_corners(targets, box, inset=HANDLE_RADIUS), to_hex(colour))


def _strokes_and_dots(artist: Artist, ax: Axes) -> tuple[Array, Array]:
    """An artist's strokes and its dots. Text, images and contour maps have neither."""
    if isinstance(artist, Line2D):
        xy = artist.get_transform().transform(artist.get_xydata())
        joined = artist.get_linestyle() != "None"
        dotted = str(artist.get_marker()).strip().lower() not in ("none", "")
        return xy if joined else EMPTY, xy if dotted else EMPTY
    if isinstance(artist, PathCollection):
        offsets = np.ma.filled(artist.get_offsets(), np.nan)
        return EMPTY, artist.get_offset_transform().transform(offsets)
    if not isinstance(artist, Patch | PolyCollection | LineCollection):
        return EMPTY, EMPTY
    if not isinstance(artist, Patch) and np.any(artist.get_offsets()):  # a field of arrows or tiles
        return EMPTY, EMPTY
    paths = [artist.get_path()] if isinstance(artist, Patch) else artist.get_paths()
    left, right = ax.bbox.intervalx
    strokes = [EMPTY]
    for path in paths:
        for outline in artist.get_transform().transform_path(path).to_polygons(closed_only=False):
            xy = np.array(outline)
            spans = xy[:, 0].min() <= left and xy[:, 0].max() >= right
            if spans and not isinstance(artist, LineCollection):  # a band: bring its ends in sight
                xy[:, 0] = xy[:, 0].clip(left, right)
            strokes += [xy, GAP]
    return np.vstack(strokes), EMPTY


def _colour(artist: Any) -> str:
    """A line's colour. For a shape, the first of face, edge and black that is not transparent."""
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color())
    colours = np.vstack([artist.get_facecolor(), artist.get_edgecolor(), (0, 0, 0, 1)])
    return to_hex(colours[colours[:, 3] > 0][0])


def _is_outside(xy: Array, box: Array) -> Array:
    """For each point, whether it lies beyond the box. A gap does not."""
    beyond = (xy < box[0] - TOLERANCE) | (xy > box[1] + TOLERANCE)
    return beyond.any(axis=1) & np.isfinite(xy[:, 0] + xy[:, 1])


@np.errstate(all="ignore")
def _exits(xy: Array, box: Array) -> Array:
    """Where strokes cross the edge, and the nearest point of each that is wholly out of sight."""
    outside = _is_outside(xy, box)
    if not outside.any():
        return EMPTY
    low, high = box[0] - TOLERANCE, box[1] + TOLERANCE
    finite = np.isfinite(xy[:, 0] + xy[:, 1])
    stroke = np.cumsum(~finite)  # the number of the stroke that each point is in

    # Take each segment, from point k to k + 1, that has an end outside.
    k = np.flatnonzero((outside[:-1] | outside[1:]) & finite[:-1] & finite[1:])
    start = xy[k]
    step = xy[k + 1] - start

    # Liang and Barsky's clipping: start + t * step is in sight from t = enter to t = leave.
    to_low, to_high = (low - start) / step, (high - start) / step
    enter = np.minimum(to_low, to_high).max(axis=1, initial=0)
    leave = np.maximum(to_low, to_high).min(axis=1, initial=1)
    enters = (enter <= leave) & outside[k]
    leaves = (enter <= leave) & outside[k + 1]
    k = np.append(k[enters], k[leaves])
    t = np.append(enter[enters], leave[leaves])
    crossings = xy[k] + t[:, None] * (xy[k + 1] - xy[k])

    # A stroke that runs from side to side is not leaving there: it only goes on.
    (left, bottom), (right, top) = box
    reaches_left = np.isin(stroke[k], stroke[xy[:, 0] <= left + TOLERANCE])
    reaches_right = np.isin(stroke[k], stroke[xy[:, 0] >= right - TOLERANCE])
    at_a_side = (bottom < crossings[:, 1]) & (crossings[:, 1] < top)
    crossings = crossings[~(reaches_left & reaches_right & at_a_side)]

    # Of each stroke that stays outside and never crosses, take the point nearest to the box.
    hidden = outside & ~np.isin(stroke, stroke[k])
    distance = np.abs(xy[hidden] - xy[hidden].clip(low, high)).sum(axis=1)
    order = np.argsort(distance, kind="stable")
    _, nearest = np.unique(stroke[hidden][order], return_index=True)
    return np.vstack([crossings, xy[hidden][order][nearest]])


def _corners(targets: Array, box: Array, inset: float = 0) -> Array:
    """Arrowheads that point out of the box, each with its tip on the edge nearest to its target."""
    tips = targets.clip(*box)
    # Of those that would overlap, in one cell of a grid, keep the last.
    last_in_cell = {tuple(cell): k for k, cell in enumerate((tips // HEAD_WIDTH).tolist())}
    kept = list(last_in_cell.values())
    # With points as x + iy, a product turns the head to face outwards and a sum moves it.
    outward = np.sign(targets - tips)[kept] @ [[1], [1j]]
    corners = tips[kept] @ [[1], [1j]] + outward / abs(outward) * (HEAD - inset)
    return np.dstack([corners.real, corners.imag])
