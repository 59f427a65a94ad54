"""The workbench's figure and its tables."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.figure import Figure

from curvelab.explore.lab.analysis import Result, Selection, Source
from curvelab.maths.inputs import Array
from curvelab.pictures import draw, plots, text

MOST_MODELS = 4
MOST_DOTS = 1500


def short(words: object, most: int) -> str:
    words = " ".join(str(words).split())
    return words if len(words) <= most else words[: most - 1] + "…"


def preview(source: Source) -> list[list[str]]:
    def cell(value: Any) -> str:
        if pd.isna(value):
            return "(gap)"
        return (
            text.number(value, 10)
            if isinstance(value, float)
            else short(str(value).removesuffix(" 00:00:00"), 19)
        )

    table = source.table.iloc[:4, :6]
    more = [f"and {source.table.shape[1] - 6} more"] if source.table.shape[1] > 6 else []
    rows = [[str(k + 1), *map(cell, row)] for k, row in enumerate(table.itertuples(index=False))]
    return [["row", *(short(source.label(c), 30) for c in table.columns), *more], *rows]


def comparison(results: list[Result]) -> list[list[str]]:
    bars = results[0].fit.chi2 is not None
    rows = [["model", "RMSE", "held-out RMSPE", "AIC", *["χ² / dof"] * bars]]
    for result in results:
        fit = result.fit
        aic = f"{fit.aic:.1f}".replace("-", "−").replace("nan", "undefined")
        chi2 = [f"{text.number(fit.chi2 or 0, 3)} / {fit.dof}"] * bars
        rows.append(
            [
                short(result.name, 32),
                text.number(fit.rmse, 3),
                text.number(result.held_out, 3),
                aic,
                *chi2,
            ]
        )
    return rows


class View:
    def __init__(self, figure: Figure) -> None:
        self.top, self.bottom = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
        draw.axes("", "y", self.top)
        draw.axes("x", "residual", self.bottom).axhline(0, color=draw.GREY, linewidth=1)
        self.bars, self.dots = draw.residuals(self.top, color=draw.BLUE), draw.data(self.top)
        self.crosses = draw.data(
            self.top, marker="x", color=draw.GREY, markeredgewidth=1.5, markersize=7
        )
        self.curves = [draw.curve(self.top, nth=k, linewidth=1.6) for k in range(MOST_MODELS)]
        self.misses = [
            draw.unseen(self.bottom, color=color)
            if k
            else draw.data(self.bottom, color=color, zorder=4)
            for k, (color, _) in enumerate(draw.CURVES[:MOST_MODELS])
        ]
        self.rows = self.clickable = self.x = self.y = np.zeros(0, dtype=int)
        self._columns: object = None
        self._names: list[str] = []

    def show_data(self, selection: Selection) -> None:
        table = selection.source.table
        columns = selection.source, selection.x, selection.y, selection.sigma
        sigma = 0 if selection.sigma is None else np.abs(table[selection.sigma].to_numpy(float))
        if columns != self._columns:
            self._set_axes(selection, sigma)
            self._columns = columns
        rows = self.rows[selection.used[self.rows]]
        out = np.flatnonzero(selection.complete & ~selection.used)
        out = out[:: 1 + len(out) // 300]
        self.dots.set(data=(self.x[rows], self.y[rows]), markersize=plots.dot_size(len(rows)))
        self.crosses.set_data(self.x[out], self.y[out])
        self.bars.set_data(
            *draw.sticks(self.x[rows], (self.y - sigma)[rows], (self.y + sigma)[rows])
        )
        self.clickable = np.union1d(self.rows, out)

    def _set_axes(self, selection: Selection, sigma: Array | int) -> None:
        source, complete = selection.source, np.flatnonzero(selection.complete)
        x, axis = source.table[selection.x], self.bottom.xaxis
        dated = x.dtype.kind == "M"
        self.x = dates.date2num(x.to_numpy("datetime64[us]")) if dated else x.to_numpy(float)
        self.y = source.table[selection.y].to_numpy(float)
        self.rows = complete[plots.thin(self.y[complete], MOST_DOTS)]
        locator = dates.AutoDateLocator() if dated else ticker.AutoLocator()
        axis.set_major_locator(locator)
        axis.set_major_formatter(
            dates.ConciseDateFormatter(locator) if dated else ticker.ScalarFormatter()
        )
        heights = np.r_[(self.y - sigma)[complete], (self.y + sigma)[complete]]
        draw.axes(
            "", short(source.label(selection.y), 30), self.top, ylim=draw.padded(heights, 0.08)
        )
        draw.axes(
            short(source.label(selection.x), 60),
            "residual",
            self.bottom,
            xlim=draw.padded(self.x[complete], 0.03),
        )
        thinned = f"{len(self.rows):,} of {len(complete):,} points are drawn; the fit uses all"
        self.bottom.set_title(
            thinned if len(self.rows) < len(complete) else "", loc="right", size=8
        )

    def show_fits(self, selection: Selection, results: list[Result]) -> None:
        used = np.flatnonzero(selection.used)
        drawn = np.isin(used, self.rows)
        grid = np.linspace(self.x[selection.complete].min(), self.x[selection.complete].max(), 500)
        for k, (curve, misses) in enumerate(zip(self.curves, self.misses)):
            curve.set(
                visible=k < len(results),
                label=short(results[k].name, 20) if k < len(results) else "_child",
            )
            misses.set_visible(k < len(results))
        for curve, misses, result in zip(self.curves, self.misses, results):
            fit = result.fit
            shift = self.x[used[0]] - fit.problem.x["x"][0]  # dates count from the first one used
            curve.set_data(grid, fit.solution.predict({"x": grid - shift}))
            size = 0.8 * plots.dot_size(len(self.rows))
            misses.set(data=(self.x[used[drawn]], fit.residuals[drawn]), markersize=size)
        names = [result.name for result in results]
        if names != self._names:
            draw.legend(self.top, above=True)
            self._names = names
        # The residual axis stays put unless the residuals outgrow it or shrink out of sight.
        reach = max(np.abs(result.fit.residuals).max() for result in results)
        reach = max(reach, 1e-9 * np.ptp(self.top.get_ylim()))
        if not 0.2 < reach / self.bottom.get_ylim()[1] < 0.97 or self.bottom.get_autoscaley_on():
            self.bottom.set_ylim(-1.4 * reach, 1.4 * reach)

    def row_at(self, x: float, y: float) -> int | None:
        """The row, from 1, of the point near this place on the figure."""
        rows = self.clickable
        if not len(rows):
            return None
        distances = np.hypot(
            *(self.top.transData.transform(np.c_[self.x[rows], self.y[rows]]) - (x, y)).T
        )
        return int(rows[distances.argmin()]) + 1 if distances.min() < 10 else None
