"""Lessons 07 and 11: fit several models up to a cut-off, and see what they make of the rest."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

import curvelab as cl
from curvelab import draw

Curve = Callable[[np.ndarray], np.ndarray]
Fitter = Callable[[np.ndarray, np.ndarray], Curve]


def polynomial(degree: int) -> Fitter:
    return lambda x, y: np.polynomial.Polynomial.fit(x, y, degree)


def following(formula: str) -> Fitter:
    """Each fit starts from the last answer."""
    last: cl.Fit | None = None

    def fitter(x: np.ndarray, y: np.ndarray) -> Curve:
        nonlocal last
        last = last.refit(x, y) if last else cl.fit(x, y, formula)
        return last

    return fitter


def exponential(x: np.ndarray, y: np.ndarray) -> Curve:
    """A·exp(kx), for steady growth, by Newton's method on k alone.

    With e = exp(kx), T is level where x has the same mean with the weights y·e as with e².
    """
    t = x - x[-1]
    k = np.log(y[-1] / y[-8]) / -t[-8]
    powers = np.vander(t, 3, increasing=True)
    for _ in range(30):
        e = np.exp(k * t)
        (ye, ye1, ye2), (ee, ee1, ee2) = (np.array([y * e, e * e]) @ powers).tolist()
        gap = ye1 / ye - ee1 / ee
        step = gap / (2 * (ee2 / ee - (ee1 / ee) ** 2) - (ye2 / ye - (ye1 / ye) ** 2))
        if abs(step) < 1e-12 * k:
            break
        k += step
    return lambda at: ye / ee * np.exp(k * (at - x[-1]))


def two_lines(x: np.ndarray, y: np.ndarray) -> Curve:
    """a + bx + c·max(x − k, 0), for rising x, with no search.

    The best k is at a point, or where separate lines through the points on each side of a gap
    meet (Hudson, JASA 61, 1966).
    """
    Q = np.linalg.qr(np.vander(x, 2)).Q

    def beyond_a_line(rows: np.ndarray) -> np.ndarray:
        return rows - rows @ Q @ Q.T

    after = x > x[1:-2, None]
    steps, ramps = beyond_a_line(after), beyond_a_line(after * x)
    ss, sr, rr = np.vecdot(steps, steps), np.vecdot(steps, ramps), np.vecdot(ramps, ramps)
    sy, ry = steps @ y, ramps @ y
    meetings = (sr * ry - rr * sy) / (ss * ry - sr * sy)
    knots = np.append(meetings.clip(x[1], x[-2]), x[1:-1])
    hinges = beyond_a_line(np.maximum(x - knots[:, None], 0))
    k = knots[np.argmax((hinges @ y) ** 2 / np.vecdot(hinges, hinges))]

    def terms(at: np.ndarray) -> np.ndarray:
        return np.array([np.ones(len(at)), at, np.maximum(at - k, 0)]).T

    b = np.linalg.lstsq(terms(x), y)[0]
    return lambda at: terms(at) @ b


def forecaster(
    ex: cl.Explorer,
    panes: Sequence[Axes],
    x: np.ndarray,
    y: np.ndarray,
    models: Mapping[str, Fitter],
    show: Callable[[float], str],
    prefix: str = "",
) -> Callable[[int, int], cl.Readout]:
    """Draws on every pane. Returns a function of the last x seen and the x to forecast."""
    seen = [draw.data(ax, markersize=4) for ax in panes]
    unseen = [draw.unseen(ax, markersize=4) for ax in panes]
    markers = [draw.residuals(ax) for ax in panes]
    curves = {
        name: [draw.curve(ax, nth=k, linewidth=1.7) for ax in panes]
        for k, name in enumerate(models)
    }
    seen[-1].set_label("seen")
    unseen[-1].set_label("unseen")
    for name, copies in curves.items():
        copies[0].set_label(name)
    for ax in panes:
        draw.legend(ax, above=True, ncols=5, handletextpad=0.4, handlelength=1.6, columnspacing=0.8)
    reveal = ex.tick("Show what came next")

    @lru_cache(maxsize=512)
    def fitted(name: str, last: int) -> tuple[Curve, float] | None:
        """The curve and its R²."""
        seen_x, seen_y = x[x <= last], y[x <= last]
        try:
            curve = models[name](seen_x, seen_y)
        except cl.InputError:
            return None
        r, spread = seen_y - curve(seen_x), seen_y - seen_y.mean()
        return curve, 1 - r @ r / (spread @ spread)

    def forecast(last: int, target: int) -> cl.Readout:
        end = target if reveal.value else last
        past, next_, grid = x <= last, (last < x) & (x <= end), np.linspace(x[0], end, 120)
        for ax, dots, rings, marker in zip(panes, seen, unseen, markers):
            dots.set_data(x[past], y[past])
            rings.set_data(x[next_], y[next_])
            marker.set_data([target] * 2, ax.get_ylim())
            marker.set_visible(target <= ax.get_xlim()[1])
        rows = [["", "R² on what it saw", f"forecast for {prefix}{target}"]]
        for name, copies in curves.items():
            fit = fitted(name, last)
            heights = fit[0](grid) if fit else grid * np.nan
            for curve in copies:
                curve.set_data(grid, heights)
            if fit:
                rows.append([name, f"{fit[1]:.5f}", show(heights[-1]) if reveal.value else "?"])
            else:
                rows.append([name, "", "no best fit exists"])
        rows.append(["what happened", "", show(y[x == target][0]) if reveal.value else "?"])
        return [rows]

    return forecast
