"""Arrowheads at the edge of the axes, where something runs off them.

All coordinates here are the live figure's, in points. A stroke is a run of them between NaNs.
"""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from curvelab.arrays import Array
from curvelab.pictures import draw

SLACK = 0.5  # what lies on the edge is still in sight
LENGTH, WIDTH = 8, 9  # of an arrowhead
GAP, NOTHING = np.full((1, 2), np.nan), np.empty((0, 2))


def mark(artist: Artist) -> PathPatch | None:
    """The arrowheads for an artist, if it needs any."""
    ax = artist.axes
    if not (isinstance(ax, Axes) and artist.get_visible() and artist.get_clip_on()):
        return None
    if artist.get_gid() == draw.SCENERY:
        return None
    strokes, dots = _geometry(artist, ax)
    places = np.vstack([_exits(strokes, ax), dots[_outside(dots, ax)]])
    return _arrowheads(places, ax, _colour(artist)) if len(places) else None


def mark_handles(ax: Axes, xy: Array, colour: str) -> PathPatch | None:
    """A point that can be dragged waits at the edge, so its arrowhead stands back from it."""
    dots = ax.transData.transform(xy)
    places = dots[_outside(dots, ax)]
    return _arrowheads(places, ax, colour, back=6) if len(places) else None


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


def _colour(artist: Any) -> Any:
    if isinstance(artist, Line2D):
        return to_rgb(artist.get_color())
    colours = np.vstack([artist.get_facecolor(), artist.get_edgecolor(), (0, 0, 0, 1)])
    return colours[colours[:, 3] > 0][0, :3]


def _outside(xy: Array, ax: Axes) -> Array:
    low, high = ax.bbox.get_points()
    beyond = (xy < low - SLACK) | (xy > high + SLACK)
    return beyond.any(axis=1) & np.isfinite(xy).all(axis=1)


@np.errstate(all="ignore")
def _exits(xy: Array, ax: Axes) -> Array:
    """Where strokes cross the edge, and the nearest point of each that is wholly out of sight."""
    outside = _outside(xy, ax)
    if not outside.any():
        return NOTHING
    low, high = ax.bbox.padded(SLACK).get_points()
    drawn = np.isfinite(xy[:, 0] + xy[:, 1])
    stroke = np.cumsum(~drawn)

    # Liang and Barsky's clipping: start + t * step is in sight from t = enter to t = leave.
    start, step = xy[:-1], np.diff(xy, axis=0)
    to_low, to_high = (low - start) / step, (high - start) / step
    enter = np.minimum(to_low, to_high).max(axis=1).clip(min=0)
    leave = np.maximum(to_low, to_high).min(axis=1).clip(max=1)
    seen = (enter <= leave) & drawn[:-1] & drawn[1:]
    comes, goes = np.flatnonzero(seen & outside[:-1]), np.flatnonzero(seen & outside[1:])
    k, t = np.r_[comes, goes], np.r_[enter[comes], leave[goes]]
    crossings = start[k] + t[:, None] * step[k]

    # A stroke that runs from side to side is not leaving there: it only goes on.
    reaches = [stroke[xy[:, 0] <= low[0] + 2 * SLACK], stroke[xy[:, 0] >= high[0] - 2 * SLACK]]
    spans = np.isin(stroke[k], reaches[0]) & np.isin(stroke[k], reaches[1])
    sideways = np.abs(crossings[:, 1:] - (low[1], high[1])).min(axis=1) > SLACK

    lost = outside & ~np.isin(stroke, stroke[:-1][seen])
    order = np.argsort(np.abs(xy[lost] - xy[lost].clip(low, high)).sum(axis=1), kind="stable")
    _, nearest = np.unique(stroke[lost][order], return_index=True)
    return np.vstack([crossings[~(spans & sideways)], xy[lost][order][nearest]])


def _arrowheads(places: Array, ax: Axes, colour: Any, back: float = 0) -> PathPatch:
    """Each has its tip on the edge nearest to its place. Of those that would overlap, one stays."""
    low, high = ax.bbox.get_points()
    tips = places.clip(low, high)
    _, apart = np.unique((tips // WIDTH) @ (1, 1j), return_index=True)
    outward = np.sign(places - tips)[apart]
    outward /= np.hypot(*outward.T)[:, None]
    tips = tips[apart] - back * outward
    base, half = tips - LENGTH * outward, outward[:, ::-1] * (WIDTH / 2, -WIDTH / 2)
    path = Path.make_compound_path_from_polys(np.stack([tips, base + half, base - half], axis=1))
    in_points = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    return PathPatch(path, facecolor=colour, edgecolor="white", linewidth=0.6, transform=in_points)
