"""Still plots."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from curvelab.arrays import Array
from curvelab.errors import InputError
from curvelab.inputs.data import same_length, same_rows
from curvelab.inputs.values import column, kind_of, label
from curvelab.pictures import draw
from curvelab.pictures.draw import dot_size, thin

if TYPE_CHECKING:
    import pandas as pd

    from curvelab.fitting import Fit

Curve = Callable[[Any], Any]
MAX_DOTS = 20_000


def plot(
    x: Any,
    y: Any,
    curves: Mapping[str, Curve] | Iterable[Curve] | Curve | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    **settings: Any,
) -> Figure:
    """The points, and any curves by name. Other settings, such as xlim, go to the axes."""
    labels = xlabel or label(x, "x"), ylabel or label(y, "y")
    x, y = column(x, "x"), column(y, "y")
    same_length({"x": x, "y": y})
    same_rows({"x": x, "y": y})
    if kind_of(x) == "dates":
        from curvelab.inputs.dates import as_dates

        x = as_dates(x, "x")
    figure = draw.picture()
    ax = draw.axes(*labels, figure.subplots(), **settings)
    draw.data(ax, x, y, markersize=dot_size(len(y)))
    for nth, (name, f) in enumerate(_by_name(curves).items()):
        low, high = settings.get("xlim") or (x[x == x].min(), x[x == x].max())
        grid = low + (high - low) * np.linspace(0, 1, 600)
        draw.curve(ax, grid, f(grid) + np.zeros(len(grid)), nth, label=name)
    if curves:
        draw.legend(ax)
    return figure


def _by_name(curves: Any) -> Mapping[str, Curve]:
    if callable(curves):
        return {"fit": curves}
    if not isinstance(curves, Mapping):
        listed = curves if np.iterable(curves) else [] if curves is None else [curves]
        curves = {f"curve {k}": curve for k, curve in enumerate(listed, start=1)}
    if not all(map(callable, curves.values())):
        raise InputError('Each curve must be a fit or a function of x, as in {"line": fit}.')
    return curves


def plot_fit(fit: "Fit", bands: bool, xlabel: str | None, ylabel: str | None) -> Figure:
    data, (name, *others) = fit.data, fit.data.x
    if bands and others:
        raise InputError("Bands can be drawn along one predictor only. Use interval() instead.")
    ylabel, rows = ylabel or data.predictors.labels[1], thin(fit.residuals, MAX_DOTS)
    origin = None if others else data.predictors.origins.get(name)

    def shown(x: Array) -> Any:
        if origin is None:
            return x
        from curvelab.inputs.dates import after

        return after(origin, x)

    # With several predictors there is no one x, so the fitted value takes its place.
    x = fit.fitted if others else data.x[name]
    grid = np.linspace(x.min(), x.max(), 1000)
    limits = _bands(fit, grid) if bands else {}
    figure = draw.picture((6.4, 4.4))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    draw.axes("", ylabel, top)
    draw.axes(
        xlabel or (f"fitted {ylabel}" if others else data.predictors.labels[0]), "residual", bottom
    )
    for ax, values in (top, data.y), (bottom, fit.residuals):
        draw.data(ax, shown(x[rows]), values[rows], markersize=dot_size(len(rows)))
        if data.sigma is not None:
            bars = draw.sticks(x[rows], (values - data.sigma)[rows], (values + data.sigma)[rows])
            draw.residuals(ax, shown(bars[0]), bars[1], color=draw.BLUE)
    if fit.n <= 100 and data.sigma is None:
        along, heights = draw.sticks(x, 0, fit.residuals)
        draw.residuals(bottom, shown(along), heights)
    curve = grid if others else fit(grid)
    draw.curve(top, shown(grid), curve, label="fit", linewidth=2 if fit.n <= 150 else 1.2)
    bottom.axhline(0, color=draw.RED, linewidth=1)
    for (kind, ends), alpha in zip(limits.items(), (0.28, 0.1)):
        corners = draw.outline(top.convert_xunits(shown(grid)), *ends)
        draw.band(top, corners, alpha=alpha, label=f"95% {kind} band")
    if bands:
        draw.legend(top)
    if origin is not None:
        figure.autofmt_xdate()
    if len(rows) < fit.n:
        top.set_title(f"{len(rows):,} of {fit.n:,} points are drawn; the fit uses all")
    figure.align_ylabels()
    return figure


def _bands(fit: "Fit", grid: Array) -> dict[str, tuple[Array, Array]]:
    (x,), sigma = fit.data.x.values(), fit.data.sigma
    if sigma is not None:  # a new point is taken to be as precise as its neighbours
        sigma = np.interp(grid, np.sort(x), sigma[np.argsort(x)])
    return {kind: fit.interval(grid, kind, sigma=sigma) for kind in ("confidence", "prediction")}


def _draw_subsets(ax: Axes, subsets: "pd.DataFrame", score: str) -> None:
    """One score of every subset against its size, with a line through the best of each."""
    from curvelab.maths.subsets import best_of_each_size

    shown = subsets[np.isfinite(subsets[score])]
    shown, best = shown.iloc[thin(shown[score].to_numpy(), MAX_DOTS)], best_of_each_size(subsets)
    draw.axes("number of predictors", "R²" if score == "r2" else score.upper(), ax)
    draw.data(
        ax,
        shown["size"],
        shown[score],
        alpha=0.6,
        markersize=dot_size(len(shown)),
        label="a subset",
    )
    draw.curve(ax, best["size"], best[score], linewidth=1.2, label="best of its size")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if score == "mse" and shown[score].max() > 10 * shown[score].min() > 0:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:g}")


def plot_subsets(
    subsets: "pd.DataFrame", figure: Figure | None = None, ring: bool = True
) -> Figure:
    """R² and MSE of every subset against its size, with the lowest MSE ringed."""
    from curvelab.maths.subsets import winner

    figure = figure or draw.picture((7, 3.4))
    left, right = figure.subplots(1, 2)
    _draw_subsets(left, subsets, "r2")
    _draw_subsets(right, subsets, "mse")
    if ring:
        size, mse = winner(subsets)[["size", "mse"]]
        draw.unseen(right, [size], [mse], color=draw.INK, markersize=13, label="lowest MSE")
        draw.legend(right)
    return figure
