"""04 Exact or best fit"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

import curvelab as cl
from curvelab import draw, text

POINTS = [(1, 3), (2, 4), (3, 5), (4, 6), (5, 8)]
KINDS = {"one polynomial": "polynomial", "cubic spline": "cubic", "straight segments": "linear"}
LOW, HIGH = -4, 26
# The inset's place in the figure, and its range of x. On a phone its labels need a larger share.
INSET: dict[str, Any] = {"position": (0.13, 0.56, 0.3, 0.35), "xlim": (-2.6, 10.8)}
NARROW_INSET = {"position": (0.19, 0.56, 0.42, 0.35), "xlim": (-3.8, 10.8)}
SCENES = [
    cl.Scene(
        "Predict at x = 10",
        "The two curves nearly agree at x = 5. What if we extrapolate to x = 10?",
        "The line says 13.6. The polynomial, which misses no point, says 138.",
        reveal={"Predict at x": 10},
    ),
    cl.Scene(
        "A small change",
        "The middle point will drop by half a unit. What happens to each prediction at x = 7?",
        "The line's falls by 0.1. The polynomial's falls by 22.5.",
        {"Predict at x": 7},
        {"Point": [*POINTS[:2], (3, 4.5), *POINTS[3:]]},
    ),
]


def _add_inset(ex: cl.Explorer) -> Callable[[bool, Any, Any], None]:
    """An inset with ten times the range. It is all moving artists, so that it can come and go."""
    ax = ex.figure.add_axes(INSET["position"], ylim=(-165, 165))
    ax.set_axis_off()
    card = draw.band(ax, facecolor="white", edgecolor=draw.GREY, linewidth=1, alpha=1, zorder=6)
    card.set(xy=[(0, 0), (1, 0), (1, 1), (0, 1)], transform=ax.transAxes, clip_on=False)
    heights = np.array([-100, 0, 100])
    gridlines = draw.line(ax, color="#DDDDDD", linewidth=0.7, zorder=6)
    gridlines.set_data(*draw.sticks(heights, 0, 10)[::-1])
    small: dict[str, Any] = {"size": 8, "va": "center", "animated": True, "zorder": 7}
    labels = [ax.text(-0.3, y, text.number(y), ha="right", **small) for y in heights]
    labels.append(ax.text(0, 135, "a wider view", color=draw.GREY, **small))
    curves = [draw.curve(ax, nth=k, linewidth=1.5, zorder=7) for k in (0, 1)]
    ends = draw.unseen(ax, color=draw.INK, zorder=8)

    def show(visible: bool, grid: Any, predictions: Any) -> None:
        place = NARROW_INSET if ex.is_narrow else INSET
        if ax.get_xlim() != place["xlim"]:  # only then, since the background is drawn again
            ax.set(**place)
        if not (visible or card.get_visible()):
            return
        for curve, values in zip(curves, predictions):
            curve.set_data(grid, values)
        ends.set_data([grid[-1]] * 2, [values[-1] for values in predictions])
        for artist in (card, gridlines, *labels, *curves, ends):
            artist.set_visible(visible)

    return show


def exact_or_best() -> cl.Explorer:
    """Drag one point, and watch the interpolant and the best line."""
    ex = cl.Explorer(
        "Five points that can be dragged, with their best line and a curve through them all."
    )
    ax = draw.axes("x", "y", ex.figure.subplots(), xlim=(0, 10.3), ylim=(LOW, HIGH))
    best = draw.curve(ax, label="best line")
    exact = draw.curve(ax, nth=1, label="interpolant")
    marker = draw.residuals(ax)
    rings = draw.unseen(ax, color=draw.INK, markersize=8)
    draw.legend(ax, above=True)
    show_inset = _add_inset(ex)
    kind = ex.choice("Interpolate with", KINDS)
    at = ex.slider("Predict at x", 5, 0, 10, 0.1, readout_format=".1f")
    points = ex.points("Point", ax, POINTS)

    def update() -> list[str]:
        x, y = points.value.T
        for j, k in combinations(range(len(x)), 2):
            if x[j] == x[k]:
                raise cl.InputError(
                    f"Points {j + 1} and {k + 1} are both at x = {x[j]:g}, and an interpolant "
                    "needs a different x for each. Drag one of them sideways."
                )
        # The curves stop at the prediction, so that they give away nothing beyond it.
        grid = np.union1d(np.linspace(0, at.value, 150), x[x < at.value])
        line = cl.fit(x, y)(grid)
        interpolant = cl.interpolate(x, y, KINDS[kind.value])(grid)
        best.set_data(grid, line)
        exact.set_data(grid, interpolant)
        values = line[-1], interpolant[-1]
        marker.set_data([at.value] * 2, [LOW, HIGH])
        rings.set_data([at.value] * 2, values)
        show_inset(not LOW <= interpolant[-1] <= HIGH, grid, (line, interpolant))
        a, b = (text.number(round(v, 9)) for v in values)
        return [f"At x = {at.value:g} the best line predicts {a}, and the interpolant {b}."]

    return ex.start(update, SCENES)
