"""Lessons 07 and 11: fit several models up to a cut-off, and see what they make of the rest."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import curvelab as cl
from curvelab import draw


def forecaster(
    ex: cl.Explorer,
    panes: Sequence[Axes],
    x: np.ndarray,
    y: np.ndarray,
    models: Mapping[str, dict[str, Any]],
    show: Callable[[float], str],
    prefix: str = "",
    afresh: Collection[str] = (),
) -> Callable[[int, int], cl.Readout]:
    """Draws on every pane. Returns a function of the last x seen and the x to forecast.

    A model starts from its last answer, unless it is named in `afresh`.
    """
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
    latest: dict[str, cl.Fit] = {}

    @lru_cache(maxsize=512)
    def fitted(name: str, last: int) -> cl.Fit | None:
        points = x[x <= last], y[x <= last]
        try:
            if name in latest and name not in afresh:
                latest[name] = latest[name].refit(*points)
            else:
                latest[name] = cl.fit(*points, **models[name])
        except cl.InputError:
            return None
        return latest[name]

    def forecast(last: int, target: int) -> cl.Readout:
        end = target if reveal.value else last
        past, next_, grid = x <= last, (last < x) & (x <= end), np.linspace(x[0], end, 120)
        for ax, dots, rings, marker in zip(panes, seen, unseen, markers):
            dots.set_data(x[past], y[past])
            rings.set_data(x[next_], y[next_])
            marker.set(data=([target] * 2, ax.get_ylim()), visible=target <= ax.get_xlim()[1])
        rows = [["", "R² on what it saw", f"forecast for {prefix}{target}"]]
        for name, copies in curves.items():
            fit = fitted(name, last)
            heights = fit(grid) if fit else grid * np.nan
            for curve in copies:
                curve.set_data(grid, heights)
            if fit:
                rows.append([name, f"{fit.r2:.5f}", show(heights[-1]) if reveal.value else "?"])
            else:
                rows.append([name, "", "no best fit exists"])
        rows.append(["what happened", "", show(y[x == target][0]) if reveal.value else "?"])
        return [rows]

    return forecast
