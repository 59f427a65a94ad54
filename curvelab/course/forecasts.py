"""Lessons 07 and 11: fit several models up to a cut-off, and see what they make of the rest."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import curvelab as cl
from curvelab import draw


def forecaster(
    ex: cl.Explorer,
    ax: Axes,
    x: np.ndarray,
    y: np.ndarray,
    models: Mapping[str, dict[str, Any]],
    show: Callable[[float], str],
    prefix: str = "",
    afresh: Collection[str] = (),
) -> Callable[[int, int], cl.Readout]:
    """Draws on `ax`. Returns a function of the last x seen and the x to forecast.

    A model starts from its last answer, unless it is named in `afresh`.
    """
    seen, unseen = (
        draw.data(ax, markersize=4, label="seen"),
        draw.unseen(ax, markersize=4, label="unseen"),
    )
    curves = {
        name: draw.curve(ax, nth=k, linewidth=1.7, label=name) for k, name in enumerate(models)
    }
    marker, grid = draw.residuals(ax), np.linspace(*ax.get_xlim(), 200)
    draw.legend(ax, above=True, ncols=5, handletextpad=0.4)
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
        seen.set_data(x[x <= last], y[x <= last])
        unseen.set(data=(x[x > last], y[x > last]), visible=reveal.value)
        marker.set_data([target, target], ax.get_ylim())
        rows = [["", "R² on what it saw", f"forecast for {prefix}{target}"]]
        for name, curve in curves.items():
            fit = fitted(name, last)
            curve.set_data(grid, fit(grid) if fit else grid * np.nan)
            rows.append(
                [name, f"{fit.r2:.5f}", show(fit(target))]
                if fit
                else [name, "", "no best fit exists"]
            )
        if reveal.value and target in x:
            rows.append(["what happened", "", show(y[x == target][0])])
        return [rows]

    return forecast
