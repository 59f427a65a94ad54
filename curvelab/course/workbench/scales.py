"""Linear and logarithmic axes, for the figure on show and the saved one."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from curvelab.library.arrays import Array
from curvelab.library.plots import draw
from curvelab.library.plots.labels import tick_log

from .analysis import Selection

# A log axis has no place for zero or less, so such a point stands on its edge, as an arrow.
ARROWS: list[dict[str, Any]] = [{"marker": m, "markersize": 7, "clip_on": False} for m in "<v"]


def set_up(top: Axes, selection: Selection, rows: Array, sigma: Array) -> None:
    """Scale and tick the axes to hold these rows, with their bars."""
    x, y, _, sigma_x = selection.coordinates
    log_x, log_y = selection.logs
    top.set(xscale="linear", yscale="linear")  # an earlier log scale would refuse the limits
    top.set_xlim(limits(x[rows], sigma_x[rows], log_x, margin=0.03))
    top.set_ylim(limits(y[rows], sigma[rows], log_y, margin=0.08))
    if log_x:
        top.set_xscale("log")
        tick_log(top.xaxis)
    if log_y:
        top.set_yscale("log")
        tick_log(top.yaxis)
    if selection.is_dated:
        top.xaxis.set_major_locator(locator := dates.AutoDateLocator())
        top.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def limits(values: Array, bars: Array, log: bool, margin: float) -> tuple[float, float]:
    lows, highs = values - np.abs(bars), values + np.abs(bars)
    if not log:
        return draw.padded(np.r_[lows, highs], margin)
    lows = np.maximum(lows, values / 4)  # a bar that nears zero would take the whole axis
    low, high = draw.padded(np.log10(np.r_[lows[values > 0], highs[values > 0]]), margin)
    return 10**low, 10**high


def grid(selection: Selection, rows: Array, count: int) -> Array:
    """Places for a curve, evenly spread on the axis across these rows."""
    x = selection.coordinates[0][rows]
    if selection.logs[0]:
        return np.geomspace(x[x > 0].min(), x.max(), count)
    return np.linspace(x.min(), x.max(), count)


def places(top: Axes, selection: Selection) -> tuple[Array, Array]:
    """Where each row is drawn."""
    x, y, *_ = selection.coordinates
    left, under = selection.off_scale
    return np.where(left, top.get_xlim()[0], x), np.where(under, top.get_ylim()[0], y)


def arrow_labels(selection: Selection) -> list[str]:
    """For the legend: the points in the fit that each axis has no place for, if there are any."""
    counts = (np.count_nonzero(off & selection.used) for off in selection.off_scale)
    return [f"{n:,} with {axis} ≤ 0" if n else "_child" for axis, n in zip("xy", counts)]
