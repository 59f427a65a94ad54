"""A fit's own plot: the data and the curve, over the residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError
from curvelab.library.estimate import Estimate
from curvelab.library.inputs.groups import RUN, Grouped

from . import draw
from .labels import label_axis, tex_legend, tick_log

FEW_POINTS = 100  # up to this many get a stick to each residual, and a bold curve
LOG_MARGIN = 10  # a log scale reaches at most this factor below the lowest point
# Artists' ids, by which a later fit on the same axes finds what the earlier ones drew.
CURVE = "curvelab-curve"
DOTS = "curvelab-data"
RESIDUALS = "curvelab-residuals"


def plot_fit(
    fit: Estimate, bands: bool, labels: tuple[Any, Any], ax: Any, scales: tuple[Any, Any], name: Any
) -> Figure:
    """The work of `Fit.plot`. `labels` and `scales` are each a pair, for x and y."""
    xlabel, ylabel = labels
    xscale, yscale = scales
    x = fit._data.first_x
    x_name, y_name = fit._data.predictors.labels
    if len(fit._data.predictors.names) > 1:
        if bands:
            raise InputError("Bands can be drawn along one predictor only. Use interval() instead.")
        # With several predictors there is no one x, so the fitted value takes its place.
        x = fit.fitted
        x_name = f"fitted {ylabel or y_name}"
    if not (ax is None or isinstance(ax, Axes)):
        raise InputError("ax must be one pair of matplotlib axes, such as figure.axes[0].")
    log_x = _is_log("x", xscale, ax and ax.get_xscale(), x.max())
    log_y = _is_log("y", yscale, ax and ax.get_yscale(), fit._data.y.max())

    # The upper panel: the points and the curve.
    top, bottom = _panels(ax)
    draw.tidy(top, xscale=xscale, yscale=yscale)
    label_axis(top.yaxis, ylabel, y_name)
    label_axis((bottom or top).xaxis, xlabel, x_name)
    painters = []
    for group, rows in _runs(fit):
        painter = _Painter(fit, x, top, rows, group)
        painter.draw_points(log_x, log_y)
        painter.draw_curve(x[rows], log_x, name, bands)
        painters.append(painter)
    if log_y:
        _trim_log_scale(top)
    _tick_log_axes(top, scales)

    # The lower panel: the residuals.
    if bottom:
        draw.tidy(bottom)
        label_axis(bottom.yaxis, None, _residual_name(fit))
        for painter in painters:
            painter.draw_residuals(bottom, log_x)

    if bands or name or painter.nth:
        # A run's label came from the data, so it stays text.
        (tex_legend if len(painters) == 1 else draw.legend)(top)
    figure = top.get_figure(root=True)
    assert figure is not None
    if ax is None and painter.origin is not None:
        figure.autofmt_xdate()
    figure.align_ylabels([top, bottom or top])
    return figure


def _runs(fit: Estimate) -> list[tuple[Any, Array]]:
    """The label and the rows of each run. A fit with no groups has one, labelled None."""
    if not isinstance(fit._model, Grouped):
        return [(None, np.arange(fit.n))]
    return [
        (label, np.flatnonzero(fit._data.x[RUN] == k)) for k, label in enumerate(fit._model.labels)
    ]


def _residual_name(fit: Estimate) -> str:
    if fit._data.is_noise_known:
        return "residual / σ"
    return "weighted residual" if fit._data.is_relative else "residual"


def _labelled(label: str | None) -> dict[str, Any]:
    return {"label": label or draw.UNLABELLED}


def _is_log(axis: str, scale: Any, current_scale: Any, value: float) -> bool:
    """Whether an axis will be logarithmic. If so, `value` must be positive, to be drawn on it."""
    if scale not in (None, "linear", "log"):
        raise InputError(f"{axis}scale is {scale!r}, but must be 'linear' or 'log'.")
    is_log = (scale or current_scale) == "log"
    if is_log and value <= 0:
        raise InputError(f"A log scale has no place for {axis} at or below zero.")
    return is_log


def _panels(ax: Axes | None) -> tuple[Axes, Axes | None]:
    """New axes, or those given, with the residuals' panel if an earlier fit made one."""
    if ax is None:
        top, bottom = draw.picture((6.4, 4.4)).subplots(2, sharex=True, height_ratios=[3, 1])
        bottom.set_gid(RESIDUALS)
        bottom.axhline(0, color=draw.RED, linewidth=1)
        return top, bottom
    siblings = ax.get_shared_x_axes().get_siblings(ax)
    return ax, next((s for s in siblings if s.get_gid() == RESIDUALS and s is not ax), None)


def _drawn_heights(ax: Axes, gid: str) -> list[Any]:
    """The y values of each line with this id that is on the axes already."""
    return [line.get_ydata() for line in ax.lines if line.get_gid() == gid]


def _trim_log_scale(ax: Axes) -> None:
    """Cut off a curve's tail, which can fall through any number of decades and squash the data."""
    y = np.concatenate(_drawn_heights(ax, DOTS))
    floor = y[y > 0].min() / LOG_MARGIN
    if ax.get_ylim()[0] < floor:
        ax.set_ylim(floor, 2 * ax.dataLim.ymax, auto=None)


def _tick_log_axes(ax: Axes, scales: tuple[Any, Any]) -> None:
    """Tick each axis that this call made logarithmic. One that was so already keeps its ticks."""
    for scale, axis in zip(scales, (ax.xaxis, ax.yaxis)):
        if scale == "log":
            tick_log(axis)


class _Painter:
    """Draws one fit, or one run of it, on axes that may hold others already."""

    def __init__(self, fit: Estimate, x: Array, ax: Axes, rows: Array, group: Any) -> None:
        self.fit = fit
        self.ax = ax
        self.group = group
        self.count = len(rows)
        self.rows = rows[draw.thin(fit.residuals[rows], draw.MAX_DOTS)]
        self.x = x[self.rows]
        # The first fit has blue dots. A later one's, or a run's, take the colour of its curve.
        self.nth = len(_drawn_heights(ax, CURVE))
        self.color = draw.CURVES[self.nth % len(draw.CURVES)][0]
        self.dot_style = {
            "color": self.color if self.nth or group is not None else draw.BLUE,
            "markersize": draw.dot_size(len(self.x)),
        }
        # The date that x counts days from, if there is one.
        predictors = fit._data.predictors
        self.has_one_x = len(predictors.names) == 1
        self.origin = next(iter(predictors.origins.values()), None) if self.has_one_x else None

    def _on_axis(self, x: Array) -> Any:
        """x as the axis shows it: dates, if it was given as dates."""
        if self.origin is None:
            return x
        from curvelab.library.inputs.dates import days_to_dates

        return days_to_dates(self.origin, x)

    def _draw_error_bars(self, ax: Axes, x: Array, y: Array) -> None:
        draw.residuals(ax, self._on_axis(x), y, color=self.dot_style["color"])

    def _draw_at_left(self, ax: Axes, y: Array, **style: Any) -> None:
        """Points whose x has no place on a log scale become triangles at its left edge."""
        edge = {"transform": ax.get_yaxis_transform(), "marker": "<", "clip_on": False}
        ax.update_datalim(np.c_[y, y], updatex=False)
        draw.data(ax, np.zeros(len(y)), y, **edge, **self.dot_style, **style)

    def draw_points(self, log_x: bool, log_y: bool) -> None:
        """The data with their error bars, unless an earlier fit has drawn the same points."""
        ax = self.ax
        data = self.fit._data.rows(self.rows)
        x, y = self.x, data.y
        if any(np.array_equal(y, earlier) for earlier in _drawn_heights(ax, DOTS)):
            return
        if log_x and np.any(x <= 0):
            self._draw_at_left(ax, y[x <= 0], **_labelled(None if self.nth else "x zero or less"))
            tex_legend(ax)
            x = np.where(x > 0, x, np.nan)
        draw.data(ax, self._on_axis(x), y, gid=DOTS, **self.dot_style)
        off_scale = log_y & (y <= 0)
        if self.fit.chi2 is not None:  # a count's bar is the root of what the curve expects
            sigma = self.fit.bars[self.rows] if data.sigma is None else data.sigma
            ends = np.array([x, y - sigma, y + sigma])[:, ~off_scale]
            self._draw_error_bars(ax, *draw.sticks(*ends))
        if data.sigma_x is not None:  # sticks with x and y exchanged lie flat
            bar_y, bar_x = draw.sticks(y, x - data.sigma_x, x + data.sigma_x)
            self._draw_error_bars(ax, bar_x, bar_y)
        if off_scale.any():  # these points become triangles at the foot of the axes
            draw.data(
                ax,
                self._on_axis(x[off_scale]),
                np.zeros(off_scale.sum()),
                label="zero or less",
                transform=ax.get_xaxis_transform(),
                marker="v",
                clip_on=False,
                **self.dot_style,
            )
            tex_legend(ax)
        if len(x) < self.count:
            ax.set_title(f"{len(x):,} of {self.count:,} points are drawn; the fit uses all")

    def draw_curve(self, x: Array, log_x: bool, name: str | None, bands: bool) -> None:
        """The curve over the range of these x, and with `bands` both of its 95% bands."""
        fit = self.fit
        if log_x:
            x = x[x > 0]
        if not len(x):
            return
        grid = (np.geomspace if log_x else np.linspace)(x.min(), x.max(), 1000)
        x = self._on_axis(grid)
        y = fit(grid, self.group) if self.has_one_x else grid  # against fitted values, it is y = x
        if self.group is not None:
            name = f"{name}, {self.group}" if name else str(self.group)
        elif not name:
            name = f"fit {self.nth + 1}" if self.nth else "fit"
        width = 2 if fit.n <= FEW_POINTS else 1.2
        draw.curve(self.ax, x, y, self.nth, label=name, linewidth=width, gid=CURVE)
        if not bands:
            return
        sigma = None
        if fit._data.sigma is not None and fit._noise:  # a new point is like its neighbours
            order = self.rows[np.argsort(self.x)]
            sigma = np.interp(grid, fit._data.first_x[order], fit._noise * fit.bars[order])
        for kind, alpha in ("confidence", 0.28), ("prediction", 0.1):
            low, high = fit.interval(grid, kind, sigma=sigma, group=self.group)
            corners = draw.outline(self.ax.convert_xunits(x), low, high)
            # The legend explains the bands once, for all the runs.
            label = f"95% {kind} band" if self.group is None or not self.nth else None
            draw.band(self.ax, corners, alpha=alpha, facecolor=self.color, **_labelled(label))

    def draw_residuals(self, ax: Axes, log_x: bool) -> None:
        """The residuals: in units of sigma with bars of ±1, or else with sticks if they are few."""
        r = self.fit.pulls[self.rows]
        x = self.x
        if log_x and np.any(x <= 0):
            self._draw_at_left(ax, r[x <= 0])
            x = np.where(x > 0, x, np.nan)
        draw.data(ax, self._on_axis(x), r, **self.dot_style)
        if self.fit.chi2 is not None:
            self._draw_error_bars(ax, *draw.sticks(x, r - 1, r + 1))
        elif self.fit.n <= FEW_POINTS:
            x, y = draw.sticks(x, 0, r)
            draw.residuals(ax, self._on_axis(x), y)
