"""A fit's own plot: the data and the curve, over the residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError
from curvelab.library.estimate import Estimate
from curvelab.library.plots import draw
from curvelab.library.plots.scatter import MAX_DOTS, name_axes, named_legend, tick_log

FEW = 100  # points; up to this many get a stick to each residual, and a bold curve
BELOW = 10  # a log scale reaches at most this many times below the lowest point
CURVE, DOTS, RESIDUALS = "curvelab-curve", "curvelab-data", "curvelab-residuals"  # artists' ids


def plot_fit(
    fit: Estimate, bands: bool, labels: tuple[Any, Any], ax: Any, scales: tuple[Any, Any], name: Any
) -> Figure:
    data = fit._data
    if bands and len(data.x) > 1:
        raise InputError("Bands can be drawn along one predictor only. Use interval() instead.")
    # With several predictors there is no one x, so the fitted value takes its place.
    x = fit.fitted if len(data.x) > 1 else data.first_x
    logs = _read_scales(scales, ax, x, data.y)
    top, bottom = _panels(ax)
    across, up = data.predictors.labels
    across = f"fitted {labels[1] or up}" if len(data.x) > 1 else across
    name_axes(top, ("", labels[1]) if bottom else labels, ("" if bottom else across, up))
    for axis, scale in zip("xy", scales):
        top.set(**{f"{axis}scale": scale} if scale else {})
    painter = _Painter(fit, x, nth=sum(line.get_gid() == CURVE for line in top.lines))
    painter.points(top, logs[1])
    painter.curve(
        top, (np.geomspace if logs[0] else np.linspace)(x.min(), x.max(), 1000), name, bands
    )
    if logs[1]:
        _trim_log_scale(top)
    for scale, along in zip(scales, (top.xaxis, top.yaxis)):
        if scale == "log":
            tick_log(along)
    if bottom:
        unit = "residual" if fit.chi2 is None else "residual / σ"
        name_axes(bottom, (labels[0], None), (across, unit))
        painter.residuals(bottom)
    if bands or name or painter.nth:
        named_legend(top)
    figure = top.get_figure(root=True)
    assert figure is not None
    if ax is None:
        if painter.origin is not None:
            figure.autofmt_xdate()
        figure.align_ylabels()
    return figure


def _read_scales(scales: tuple[Any, Any], ax: Any, x: Array, y: Array) -> list[bool]:
    """Whether each axis is logarithmic."""
    if not (ax is None or isinstance(ax, Axes)):
        raise InputError("ax must be one pair of matplotlib axes, such as figure.axes[0].")
    logs = []
    for axis, scale, fits in zip("xy", scales, (x.min() > 0, y.max() > 0)):
        if scale not in (None, "linear", "log"):
            raise InputError(f"{axis}scale is {scale!r}, but must be 'linear' or 'log'.")
        logs.append((scale or (ax and getattr(ax, f"get_{axis}scale")())) == "log")
        if logs[-1] and not fits:
            raise InputError(f"A log scale has no place for {axis} at or below zero.")
    return logs


def _panels(ax: Axes | None) -> tuple[Axes, Axes | None]:
    """New axes, or those given, with the residuals' panel if an earlier fit made one."""
    if ax is None:
        top, bottom = draw.picture((6.4, 4.4)).subplots(2, sharex=True, height_ratios=[3, 1])
        bottom.set_gid(RESIDUALS)
        bottom.axhline(0, color=draw.RED, linewidth=1)
        return top, bottom
    siblings = ax.get_shared_x_axes().get_siblings(ax)
    return ax, next((s for s in siblings if s.get_gid() == RESIDUALS and s is not ax), None)


def _trim_log_scale(ax: Axes) -> None:
    """A tail can fall through any number of decades, and would squash the data."""
    y = np.concatenate(
        [np.asarray(line.get_ydata()) for line in ax.lines if line.get_gid() == DOTS]
    )
    if ax.get_ylim()[0] < (floor := y[y > 0].min() / BELOW):
        ax.set_ylim(floor, 2 * ax.dataLim.ymax, auto=None)


class _Painter:
    """Draws the `nth` fit on a pair of axes. Later ones take their curve's colour."""

    def __init__(self, fit: Estimate, x: Array, nth: int) -> None:
        self.fit, self.nth, self.rows = fit, nth, draw.thin(fit.residuals, MAX_DOTS)
        self.x, self.y = x[self.rows], fit._data.y[self.rows]
        self.own = draw.CURVES[nth % len(draw.CURVES)][0]
        self.dots = {
            "color": self.own if nth else draw.BLUE,
            "markersize": draw.dot_size(len(self.x)),
        }
        origins = fit._data.predictors.origins
        self.origin = next(iter(origins.values()), None) if len(fit._data.x) == 1 else None

    def _shown(self, x: Array) -> Any:
        if self.origin is None:
            return x
        from curvelab.library.inputs.dates import after

        return after(self.origin, x)

    def _bars(self, ax: Axes, x: Array, y: Array) -> None:
        draw.residuals(ax, self._shown(x), y, color=self.dots["color"])

    def points(self, ax: Axes, log: bool) -> None:
        data, x, y, rows = self.fit._data, self.x, self.y, self.rows
        earlier = (line.get_ydata() for line in ax.lines if line.get_gid() == DOTS)
        if any(np.array_equal(y, other) for other in earlier):
            return
        draw.data(ax, self._shown(x), y, gid=DOTS, **self.dots)
        if self.fit.chi2 is not None:  # a count's bar is the root of what the curve expects
            sigma = (self.fit.bars if data.sigma is None else data.sigma)[rows]
            seen = y > 0 if log else slice(None)
            self._bars(ax, *draw.sticks(x[seen], (y - sigma)[seen], (y + sigma)[seen]))
        if data.sigma_x is not None:
            self._bars(ax, *draw.sticks(y, x - data.sigma_x[rows], x + data.sigma_x[rows])[::-1])
        if log and np.any(y <= 0):  # these have no place on the scale, so they stand at its foot
            foot = {"transform": ax.get_xaxis_transform(), "marker": "v", "clip_on": False}
            draw.data(
                ax, self._shown(x[y <= 0]), 0 * x[y <= 0], label="zero or less", **self.dots | foot
            )
            named_legend(ax)
        if len(rows) < self.fit.n:
            ax.set_title(f"{len(rows):,} of {self.fit.n:,} points are drawn; the fit uses all")

    def curve(self, ax: Axes, grid: Array, name: str | None, bands: bool) -> None:
        fit, shown = self.fit, self._shown(grid)
        heights = grid if len(fit._data.x) > 1 else fit(grid)
        name, width = (
            name or (f"fit {self.nth + 1}" if self.nth else "fit"),
            2 if fit.n <= FEW else 1.2,
        )
        draw.curve(ax, shown, heights, self.nth, label=name, linewidth=width, gid=CURVE)
        sigma = None if fit._data.sigma is None else fit.bars
        if bands and sigma is not None:  # a new point is taken to be as precise as its neighbours
            order = np.argsort(fit._data.first_x)
            sigma = np.interp(grid, fit._data.first_x[order], sigma[order])
        for kind, alpha in {"confidence": 0.28, "prediction": 0.1}.items() if bands else ():
            corners = draw.outline(ax.convert_xunits(shown), *fit.interval(grid, kind, sigma=sigma))
            draw.band(ax, corners, alpha=alpha, facecolor=self.own, label=f"95% {kind} band")

    def residuals(self, ax: Axes) -> None:
        r = self.fit.pulls[self.rows]
        draw.data(ax, self._shown(self.x), r, **self.dots)
        if self.fit.chi2 is not None:
            self._bars(ax, *draw.sticks(self.x, r - 1, r + 1))
        elif self.fit.n <= FEW:
            along, heights = draw.sticks(self.x, 0, r)
            draw.residuals(ax, self._shown(along), heights)
