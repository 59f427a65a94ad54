"""The workbench's figure."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curvelab.library.arrays import Array
from curvelab.library.plots import draw

from . import scales
from .analysis import Result, Selection
from .readouts import short

MOST_MODELS = 4
MOST_DOTS = 1500
CROSS: dict[str, Any] = {"marker": "x", "color": draw.GREY, "markeredgewidth": 1.5, "markersize": 7}


def heights_of_bars(selection: Selection, results: list[Result]) -> Array:
    """Each row's error in y. A count's is the root of what the first curve expects."""
    if not (selection.counts and results):
        return selection.coordinates[2]
    sigma = np.zeros(len(selection.used))
    sigma[selection.used] = results[0].fit.bars
    return sigma


def bars(selection: Selection, sigma: Array, rows: Array) -> Array:
    """One broken line that draws both kinds of error bar for these rows."""
    x, y, _, sigma_x = (values[rows] for values in selection.coordinates)
    strokes = [np.zeros((2, 0))]
    if selection.has_bars:
        strokes.append(np.array(draw.sticks(x, y - sigma[rows], y + sigma[rows])))
    if selection.sigma_x:
        strokes.append(np.array(draw.sticks(y, x - sigma_x, x + sigma_x)[::-1]))
    return np.hstack(strokes)


def residual_label(selection: Selection) -> str:
    return "residual / σ" if selection.has_bars else "residual"


def curve(selection: Selection, result: Result, grid: Array) -> Array:
    """The fit's heights at places on the x axis. Its dates count from the first one used."""
    first = selection.coordinates[0][selection.used][0]
    return result.fit(grid - (first - result.fit._data.first_x[0]))


class View:
    def __init__(self, figure: Figure) -> None:
        self.top, self.bottom = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
        draw.axes("", "y", self.top)
        draw.axes("x", "residual", self.bottom).axhline(0, color=draw.GREY, linewidth=1)
        self.bars, self.dots = draw.residuals(self.top, color=draw.BLUE), draw.data(self.top)
        self.crosses = draw.data(self.top, **CROSS)
        self.arrows = [draw.data(self.top, **look) for look in scales.ARROWS]
        self.curves = [draw.curve(self.top, nth=k, linewidth=1.6) for k in range(MOST_MODELS)]
        self.misses = [
            draw.unseen(self.bottom, color=color)
            if k
            else draw.data(self.bottom, color=color, zorder=4)
            for k, (color, _) in enumerate(draw.CURVES[:MOST_MODELS])
        ]
        self.miss_bars = draw.residuals(self.bottom, color=draw.RED)
        self.dotted = np.zeros(0, dtype=int)
        self.rows = self.missed = self.clickable = self.x = self.y = np.zeros(0, dtype=int)
        self._columns: object = None
        self._legend: object = None

    def clear(self) -> None:
        """Show nothing, so that no question stands under another table's picture."""
        if self._columns is not None:
            self.top.set_visible(False)
            self.bottom.set_visible(False)
            self._columns = None
        self.missed = self.clickable = np.zeros(0, dtype=int)

    def show_data(self, selection: Selection, labels: list[str]) -> None:
        if (selection.data, selection.logs, labels) != self._columns:
            self._set_axes(selection, labels)
            self._columns = selection.data, selection.logs, labels
        rows = self.rows[selection.used[self.rows]]
        out = np.flatnonzero(selection.complete & ~selection.used)
        out = out[:: 1 + len(out) // 300]
        names = scales.arrow_labels(selection)
        for arrows, log, off, name in zip(self.arrows, selection.logs, selection.off_scale, names):
            if log or arrows.get_visible():  # whatever is touched is drawn again
                edge = rows[off[rows]]
                arrows.set(data=(self.x[edge], self.y[edge]), label=name, visible=log)
        self.dotted = rows = rows[~np.logical_or(*selection.off_scale)[rows]]
        self.dots.set(data=(self.x[rows], self.y[rows]), markersize=draw.dot_size(len(rows)))
        self.crosses.set(
            data=(self.x[out], self.y[out]), label="left out" if len(out) else "_child"
        )
        self.clickable = np.union1d(self.rows, out)

    def _set_axes(self, selection: Selection, labels: list[str]) -> None:
        complete, (_, y, sigma, _) = np.flatnonzero(selection.complete), selection.coordinates
        self.rows = complete[draw.thin(y[complete], MOST_DOTS)]
        self.top.set_visible(True)
        self.bottom.set(visible=True, ylim=(-1, 1), autoscaley_on=True)
        draw.axes("", short(labels[1], 24), self.top)
        draw.axes(short(labels[0], 70), residual_label(selection), self.bottom)
        scales.set_up(
            self.top, selection, complete, np.abs(y) ** 0.5 if selection.counts else sigma
        )
        self.x, self.y = scales.places(self.top, selection)
        thinned = f"{len(self.rows):,} of {len(complete):,} points are drawn; the fit uses all"
        self.bottom.set_title(
            thinned if len(self.rows) < len(complete) else "", loc="right", size=8
        )

    def show_fits(self, selection: Selection, results: list[Result]) -> None:
        used = np.flatnonzero(selection.used)
        drawn = np.isin(used, self.rows)
        grid = scales.grid(selection, selection.complete, 500)
        self.bars.set_data(bars(selection, heights_of_bars(selection, results), self.dotted))
        for k, (line, misses) in enumerate(zip(self.curves, self.misses)):
            line.set(
                visible=k < len(results),
                label=short(results[k].name, 20) if k < len(results) else "_child",
            )
            misses.set_visible(k < len(results))
        for line, misses, result in zip(self.curves, self.misses, results):
            fit = result.fit
            line.set_data(grid, curve(selection, result, grid))
            size = 0.8 * draw.dot_size(len(self.rows))
            misses.set(data=(self.x[used[drawn]], fit.pulls[drawn]), markersize=size)
        self.missed = used[drawn] if results else used[:0]
        r = np.asarray(self.misses[0].get_ydata())[: len(self.missed)]
        self.miss_bars.set(
            data=draw.sticks(self.x[self.missed], r - 1, r + 1), visible=selection.has_bars
        )
        legend = [line.get_label() for line in self.top.lines]
        if legend != self._legend:
            draw.legend(self.top, above=True, ncols=3 if len(results) > 2 else 4)
            self._legend = legend
        if not results:
            return
        # The residual axis stays put unless the residuals outgrow it or shrink out of sight.
        reach = max(np.abs(result.fit.pulls).max() for result in results)
        reach = reach + 1 if selection.has_bars else max(reach, 1e-9 * np.ptp(self.top.get_ylim()))
        if not 0.2 < reach / self.bottom.get_ylim()[1] < 0.97 or self.bottom.get_autoscaley_on():
            self.bottom.set_ylim(-1.4 * reach, 1.4 * reach)

    def row_at(self, x: float, y: float) -> int | None:
        """The number, from 1, of the point or residual near this place on the figure."""
        rows = np.r_[self.clickable, self.missed]
        places = np.r_[
            self.top.transData.transform(np.c_[self.x, self.y][self.clickable]),
            self.bottom.transData.transform(
                np.asarray(self.misses[0].get_xydata())[: len(self.missed)]
            ),
        ]
        distances = np.hypot(*(places - (x, y)).T)
        return int(rows[distances.argmin()]) + 1 if len(rows) and distances.min() < 10 else None
