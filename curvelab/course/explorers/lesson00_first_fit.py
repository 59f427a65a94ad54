"""00 A first fit"""

import numpy as np

import curvelab as cl
from curvelab import draw, text

POINTS = [(1, 1.5), (2, 4), (3.5, 4.8), (5, 4.2), (6, 5.2), (7.5, 5.2), (9, 8)]
SCENES = [
    cl.Scene(
        "One outlier",
        "The last point is about to drop to the floor. How far will the line follow it?",
        "One point in seven takes away the whole slope. Large misses count for a great deal.",
        reveal={"Point": [*POINTS[:-1], (9, 0.5)]},
    ),
    cl.Scene(
        "The same slip, in the middle",
        "Now the middle point will drop. Will the line tilt as much?",
        "It sinks but hardly tilts. Points at the ends have the leverage.",
        reveal={"Point": [*POINTS[:3], (5, 0.5), *POINTS[4:]]},
    ),
]


def first_fit() -> cl.Explorer:
    """Drag a point, and the best fit follows."""
    ex = cl.Explorer("Seven points that can be dragged, and the curve that fits them best.")
    ax = draw.axes("x", "y", ex.figure.subplots(), xlim=(0, 10), ylim=(0, 10))
    curve = draw.curve(ax)
    misses = draw.residuals(ax)
    grid = np.linspace(0, 10, 150)
    degrees = {"straight line": 1, "parabola": 2, "cubic": 3}
    shape = ex.choice("Shape", degrees)
    points = ex.points("Point", ax, POINTS)

    def update() -> str:
        x, y = points.value.T
        fit = cl.fit(x, y, degree=degrees[shape.value])
        curve.set_data(grid, fit(grid))
        misses.set_data(*draw.sticks(x, y, fit.fitted))
        # Rounding clears what floats leave of a coefficient of zero.
        b = [round(value, 10) for value in fit.params.values()]
        equation = text.line(b[1], b[0]) if len(b) == 2 else f"ŷ = {text.polynomial(b)}"
        return f"Best {shape.value}:  {equation}"

    return ex.start(update, SCENES)
