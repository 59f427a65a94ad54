"""15 The shadow"""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

import curvelab as cl
from curvelab import draw, text

X = np.array([0.0, 1, 2])
COLUMNS = np.array([X, np.ones(3)])  # the arrows that a and b multiply
POINTS = [(0, 2), (1, 0.5), (2, 4)]
HELD, ENDS = np.array([-0.4, 2.4]), np.array([-0.6, 2.6])  # your line's grips, and its ends
LOW, HIGH = -1, 5
# Perpendicular directions of length 1: two in the plane, and one out of it.
ALONG, ACROSS, NORMAL = np.array([[1, 1, 1], [-1, 0, 1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
EDGE_ON = {"Turn": 0, "Tilt": 0}
CENTRE, REACH = np.array([1.5, 1.3, 1.9]), 3.1  # of the picture in three dimensions
GAP, ORIGIN = np.full(3, np.nan), np.zeros(3)
AXIS_ENDS = np.diag([3, 3.5, 4])
SCENES = [
    cl.Scene(
        "The nearest point",
        "The green point can go anywhere on the plane. At the best fit, how will its arrow stand?",
        "At right angles to the plane. From anywhere else, you could slide closer to y.",
        reveal={"Show the best fit": True, "Turn": 10, "Tilt": -6},
    ),
    cl.Scene(
        "Three in a row",
        "The middle point will rise until the three are in a straight line. Where will y go?",
        "Into the plane, which holds every straight line. It is then its own shadow.",
        EDGE_ON | {"Show the best fit": True},
        {"Point": [(0, 2), (1, 3), (2, 4)]},
    ),
]


@lru_cache(maxsize=1)
def _camera(turn: float, tilt: float) -> np.ndarray:
    """The page's right and up, as columns. With no turn or tilt, the eye is in the plane."""
    bearing, height = np.arctan2(1, 2) - np.radians(turn), -np.radians(tilt)
    outward = np.array([np.cos(bearing), np.sin(bearing), 0])
    right = [-np.sin(bearing), np.cos(bearing), 0]
    return np.c_[right, np.cos(height) * np.array([0, 0, 1]) - np.sin(height) * outward]


@lru_cache(maxsize=1)
def _best_line(*y: float) -> cl.Fit:
    return cl.fit(X, y)


def _sheet() -> tuple[np.ndarray, np.ndarray]:
    """The corners of a piece of the plane, and one broken line that rules it into squares."""
    nodes = np.arange(-0.5, 6)[:, None, None] * ALONG + np.arange(-1.5, 3)[:, None] * ACROSS
    rules = [[run[0], run[-1], GAP] for run in (*nodes, *nodes.swapaxes(0, 1))]
    return nodes[[0, 0, -1, -1], [0, -1, -1, 0]], np.vstack(rules)


def _arrow(start: np.ndarray, tip: np.ndarray, short: float = 0) -> np.ndarray:
    """An arrow on the page, as x and y. It stops `short` of its tip, to clear a handle there."""
    length = np.hypot(*(tip - start))
    if length <= short + 1e-9:
        return np.empty((2, 0))
    way = (tip - start) / length
    tip = tip - short * way
    back = min(0.25, length - short) * way
    side = 0.4 * back[::-1] * (1, -1)
    return np.transpose([start, tip, GAP[:2], tip - back + side, tip, tip - back - side])


class Labels:
    """Words that move, as outlines, which are far quicker to send than text."""

    def __init__(self, ax: Axes, colour: str, *words: str) -> None:
        self.paths = [TextPath((0, 0), word, size=0.25) for word in words]
        self.middles = [(path.vertices[:, 0].max() / 2, 0.08) for path in self.paths]
        self.patch = PathPatch(Path([(0, 0)]), color=colour, linewidth=0, animated=True, zorder=7)
        ax.add_artist(self.patch).set_clip_on(False)

    def place(self, spots: Any) -> None:
        inside = np.clip(spots, -REACH, REACH)
        moved = [
            Path(path.vertices - middle + spot, path.codes)
            for path, middle, spot in zip(self.paths, self.middles, inside)
        ]
        self.patch.set_path(Path.make_compound_path(*moved))
        self.patch.stale = True


def shadow() -> cl.Explorer:
    """Three points and a line, beside the same thing as a point and a plane."""
    ex = cl.Explorer(
        "Left: three points and your line. Right: the same in three dimensions, where the data "
        "are one point y, and your line is a point on the plane of all lines.",
        size=(6.4, 3.7),
    )
    left, right = ex.figure.subplots(1, 2, width_ratios=[1, 1.55])
    draw.axes("x", "y", left, xlim=ENDS, ylim=(LOW, HIGH), xticks=X, title="Three points, a line")
    right.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), aspect=1)
    right.set_title("One point, and the plane of all lines", size=10)
    right.set_axis_off()
    misses = draw.residuals(left, linewidth=1.8)
    yours, best = draw.curve(left, color=draw.GREEN), draw.curve(left)

    corners, rules = _sheet()
    sheet = draw.band(right, facecolor=draw.ORANGE, alpha=0.16, gid=draw.SCENERY)
    ruling = draw.line(right, color=draw.ORANGE, linewidth=0.6, alpha=0.6, gid=draw.SCENERY)
    axes = draw.line(right, color=draw.GREY, linewidth=0.8, gid=draw.SCENERY)
    columns = draw.curve(right, color=draw.PURPLE, linewidth=1.8)
    route = draw.line(right, color=draw.GREEN, linewidth=1.2, linestyle=":", gid=draw.SCENERY)
    residual = draw.residuals(right, linewidth=1.8, zorder=5)
    plumb = draw.curve(right, linewidth=1.8, zorder=6, label="perpendicular")
    square = draw.curve(right, linewidth=1.2, gid=draw.SCENERY)
    foot = draw.data(right, color=draw.RED, markersize=7, zorder=6, label="shadow")
    axis_names = Labels(right, draw.GREY, "y₁", "y₂", "y₃")
    column_names = Labels(right, draw.PURPLE, "(0, 1, 2)", "(1, 1, 1)")
    point_names = Labels(right, draw.INK, "y", "ŷ")

    def view(places: Any) -> np.ndarray:
        return (np.asarray(places) - CENTRE) @ _camera(turn.value, tilt.value)

    def your_line() -> np.ndarray:
        first, last = grips.value[:, 1]
        a = (last - first) / (HELD[1] - HELD[0])
        return np.array([a, first - a * HELD[0]])

    def from_y() -> None:
        """y moves across the page, and keeps its distance from the eye."""
        y = points.value[:, 1]
        pull = y_handle.value[0] - view(y)
        if pull.any():
            moved = y + _camera(turn.value, tilt.value) @ pull
            points.value = np.c_[X, moved.clip(LOW, HIGH)]

    def from_green() -> None:
        """The green point slides on the plane, but not in a direction that is seen end on."""
        line = your_line()
        pull = green_handle.value[0] - view(line @ COLUMNS)
        if pull.any():
            plane = np.array([ALONG, ACROSS])
            seen = plane @ _camera(turn.value, tilt.value)
            slide = pull @ np.linalg.pinv(seen, 0.15) @ plane
            heights = np.polyval(line + slide @ np.linalg.pinv(COLUMNS), HELD)
            grips.value = np.c_[HELD, heights.clip(LOW, HIGH)]

    # The left picture holds the state. Its handles come last, so that Reset ends with them.
    green: dict[str, Any] = {"color": draw.GREEN, "square": True}
    y_handle = ex.points("The point y", right, [(0, 0)], 0.05, then=from_y)
    green_handle = ex.points("Your point", right, [(0, 0)], 0.05, then=from_green, **green)
    points = ex.points("Point", left, POINTS, (0, 0.1))
    grips = ex.points("Grip on your line", left, np.c_[HELD, [3.6, 2.2]], (0, 0.05), **green)
    turn, tilt = ex.slider("Turn", 20, -90, 90, 2), ex.slider("Tilt", -16, -60, 60, 2)
    ex.drag_moves(turn, tilt, right)
    reveal = ex.tick("Show the best fit")
    ex.button("See the plane edge on", lambda: ex.set(EDGE_ON))
    last_view: list[int] = []

    def draw_scenery() -> None:
        sheet.set_xy(view(corners))
        ruling.set_data(*view(rules).T)
        axes.set_data(*view(np.vstack([[ORIGIN, end, GAP] for end in AXIS_ENDS])).T)
        axis_names.place(view(1.07 * AXIS_ENDS))
        arrows = [np.c_[_arrow(view(ORIGIN), tip), GAP[:2]] for tip in view(COLUMNS)]
        columns.set_data(*np.hstack(arrows))
        column_names.place(view(COLUMNS) + [(-0.55, 0.2), (0.7, -0.2)])

    def draw_best(y: np.ndarray) -> str:
        fit = _best_line(*y)
        best.set_data(ENDS, fit(ENDS))
        foot.set_data(*view([fit.fitted]).T)
        plumb.set_data(*_arrow(view(fit.fitted), view(y), short=0.13))
        height = fit.residuals @ NORMAL
        up = np.clip(height, -0.35, 0.35) * NORMAL
        aside = -min(abs(height), 0.35) * ALONG
        square.set_data(*view(fit.fitted + np.array([up, up + aside, aside, ORIGIN])).T)
        return f"Best line:  {text.line(*fit.params.values())},  T = {fit.sse:.2f}"

    def update() -> list[str]:
        if last_view != [turn.value, tilt.value]:
            last_view[:] = turn.value, tilt.value
            draw_scenery()
        y, line = points.value[:, 1], your_line()
        fitted = line @ COLUMNS
        yours.set_data(ENDS, np.polyval(line, ENDS))
        misses.set_data(*draw.sticks(X, fitted, y))
        y_spot, green_spot = view(y), view(fitted)
        y_handle.value, green_handle.value = y_spot, green_spot
        route.set_data(*view([ORIGIN, line[1] * COLUMNS[1], fitted]).T)
        residual.set_data(*_arrow(green_spot, y_spot, short=0.13))
        point_names.place([y_spot + (-0.3, 0.1), green_spot + (0.32, -0.05)])
        T = np.sum((y - fitted) ** 2)
        said = [f"Your line:  {text.line(*line)},  T = {T:.2f}.  Its arrow is {T**0.5:.2f} long."]
        for artist in (best, foot, plumb, square):
            artist.set_visible(reveal.value)
        return [*said, draw_best(y)] if reveal.value else said

    return ex.start(update, SCENES)
