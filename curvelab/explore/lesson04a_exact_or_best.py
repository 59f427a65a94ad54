"""04 Exact or best fit"""

import numpy as np

import curvelab as cl
from curvelab import draw, text

POINTS = [(1, 3), (2, 4), (3, 5), (4, 6), (5, 8)]
KINDS = {"one polynomial": "polynomial", "cubic spline": "cubic", "straight segments": "linear"}
SCENES = [
    cl.Scene(
        "Predict at x = 10",
        "The two curves nearly agree at x = 5. How far apart will they be at x = 10?",
        "The line says 13.6. The polynomial, which misses no point, says 138.",
        {"Predict at x": 5},
        {"Predict at x": 10},
    ),
    cl.Scene(
        "A small nudge",
        "The middle point will drop by half a unit. What happens to each forecast at x = 7?",
        "The line's falls by 0.1. The polynomial's falls by 22.5.",
        {"Predict at x": 7},
        {"Point": [*POINTS[:2], (3, 4.5), *POINTS[3:]]},
    ),
]


def exact_or_best() -> cl.Explorer:
    """Drag one point, and watch the interpolant and the best line."""
    ex = cl.Explorer(
        "Five points that can be dragged, with their best line and a curve through them all."
    )
    ax = draw.axes("x", "y", ex.figure.subplots(), xlim=(0, 10.3), ylim=(-4, 26))
    best, exact = draw.curve(ax, label="best line"), draw.curve(ax, nth=1, label="interpolant")
    marker, readings = draw.residuals(ax), draw.unseen(ax, color=draw.INK, markersize=8)
    draw.legend(ax, above=True)
    kind, at = (
        ex.choice("Interpolate with", KINDS),
        ex.slider("Predict at x", 6, 0, 10, 0.1, readout_format=".1f"),
    )
    points = ex.points("Point", ax, POINTS)

    def update() -> list[str]:
        x, y = points.value.T
        grid = np.union1d(np.linspace(0, 10.3, 200), x)
        line = cl.fit(x, y)
        best.set_data([0, 10.3], line([0, 10.3]))
        through = cl.interpolate(x, y, KINDS[kind.value])
        exact.set_data(grid, through(grid))
        values = line(at.value), through(at.value)
        marker.set_data([at.value] * 2, [-4, 26])
        readings.set_data([at.value] * 2, values)
        a, b = (text.number(round(v, 9)) for v in values)
        return [f"At x = {at.value:g} the best line predicts {a}, and the interpolant {b}."]

    return ex.start(update, SCENES)
