"""01 The best line"""

import numpy as np
from matplotlib.collections import PolyCollection

import curvelab as cl
from curvelab import draw, text

POINTS = [(1, 3), (2.5, 2.5), (4, 5), (5.5, 4.5), (7, 7.5), (8.5, 7)]
GRIPS = np.array([0.5, 9.5])  # where along x the line is held
SCENES = [
    cl.Scene(
        "Beat this line",
        "This line passes through the first and last points. Can any line do better?",
        "Yes. The best line touches no point at all, and its squares cover less.",
        {"Your a and b": [(0.5333, 2.4667)]},
        {"Show the best line": True},
    ),
    cl.Scene(
        "One outlier",
        "Five points lie on the green line. Is it the best line for all six?",
        "No. One huge square costs more than six modest ones, so the best line gives way.",
        {
            "Point": [(1, 2), (2, 2.5), (4, 3.5), (5, 9), (7, 5), (9, 6)],
            "Your a and b": [(0.5, 1.5)],
        },
        {"Show the best line": True},
    ),
]


def best_line() -> cl.Explorer:
    """Move your own line, and watch its squares and its place on the map of T."""
    ex = cl.Explorer(
        "Left: six points and your line, with a square on each residual. "
        "Right: contours of the total T over slope a and intercept b, with your line as a point.",
        size=(6.4, 3.6),
    )
    left, right = ex.figure.subplots(1, 2, width_ratios=[1.2, 1])
    draw.axes(
        "x", "y", left, xlim=(0, 10), ylim=(0, 10), aspect=1, title="Your line and its squares"
    )
    draw.axes("slope a", "intercept b", right, xlim=(-1.2, 2), ylim=(-5, 11), title="Contours of T")
    squares = PolyCollection([], facecolor=draw.GREEN + "33", edgecolor=draw.GREEN, linewidth=0.6)
    left.add_artist(squares).set_animated(True)
    yours, best = draw.curve(left, color=draw.GREEN), draw.curve(left)
    contours = draw.line(right, color=draw.GREY, linewidth=0.8)
    bottom = draw.data(right, color=draw.RED, markersize=7)

    def from_grips() -> None:
        if not np.allclose(grips.value[:, 1], np.polyval(line.value[0], GRIPS)):
            line.value = np.polyfit(GRIPS, grips.value[:, 1], 1).round(12)

    def from_map() -> None:
        grips.value = np.c_[GRIPS, np.polyval(line.value[0], GRIPS)]

    reveal = ex.tick("Show the best line")
    points = ex.points("Point", left, POINTS)
    grips = ex.points(
        "Grip on your line", left, np.c_[GRIPS, [4, 4]], (0, 0.1), draw.GREEN, True, from_grips
    )
    line = ex.points("Your a and b", right, [(0, 4)], (0.01, 0.05), draw.GREEN, True, from_map)
    turn = np.r_[np.linspace(0, 2 * np.pi, 61), np.nan]
    rings = np.hstack(
        [np.sqrt(k) * np.array([np.cos(turn), np.sin(turn)]) for k in (1, 5, 15, 40, 90, 180)]
    )

    def update() -> list[str]:
        (x, y), (a, b) = points.value.T, line.value[0]
        r, ends = y - (a * x + b), np.array([0, 10])
        yours.set_data(ends, a * ends + b)
        side = np.where(x > 5, -1, 1) * np.abs(r)
        corners = np.array([[x, y], [x + side, y], [x + side, y - r], [x, y - r]]).transpose(
            2, 0, 1
        )
        squares.set_verts(list(corners))
        fit = cl.fit(x, y)
        # T is a quadratic bowl, so its contours are circles, stretched by the root of XᵀX.
        theta, X = np.array([*fit.params.values()]), np.c_[x, np.ones(len(x))]
        stretched = np.linalg.inv(np.linalg.cholesky(X.T @ X).T) @ rings
        contours.set_data(*(theta[:, None] + stretched))
        best.set(data=(ends, fit(ends)), visible=reveal.value)
        bottom.set(data=theta[:, None], visible=reveal.value)
        return [
            f"Your line:  {text.line(a, b)},  T = {r @ r:.2f}",
            f"Best line:  {text.line(*theta)},  T = {fit.sse:.2f}"
            if reveal.value
            else f"The best possible T is {fit.sse:.2f}.",
        ]

    return ex.start(update, SCENES)
