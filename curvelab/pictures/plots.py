"""Still plots."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from curvelab.errors import InputError
from curvelab.maths.estimate import Estimate
from curvelab.maths.inputs import Array, label
from curvelab.maths.subsets import best_of_each_size
from curvelab.pictures import draw

MAX_DOTS = 20_000


def thin(y: Array, most: int) -> Array:
    """The rows to draw: all, or an even sample with the highest and lowest values."""
    if len(y) <= most:
        return np.arange(len(y))
    ends = np.argpartition(y, [10, -10])[np.r_[:10, -10:0]]
    return np.union1d(np.random.default_rng(0).choice(len(y), most - 20, replace=False), ends)


def dot_size(count: int) -> float:
    return 6.5 if count <= 12 else 5 if count <= 150 else 3 if count <= 1500 else 1.8


def plot(
    x: Any,
    y: Any,
    curves: Mapping[str, Callable[[Array], Any]] | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    **settings: Any,
) -> Figure:
    """The points, and any curves by name. Other settings, such as xlim, go to the axes."""
    figure = draw.picture()
    ax = draw.axes(xlabel or label(x, "x"), ylabel or label(y, "y"), figure.subplots(), **settings)
    draw.data(ax, x, y, markersize=dot_size(len(y)))
    low, high = settings.get("xlim", (np.min(np.asarray(x)), np.max(np.asarray(x))))
    for nth, (name, f) in enumerate((curves or {}).items()):
        grid = low + (high - low) * np.linspace(0, 1, 600)
        draw.curve(ax, grid, f(grid), nth, label=name)
    if curves:
        draw.legend(ax)
    return figure


def plot_fit(fit: Estimate, bands: bool, xlabel: str | None, ylabel: str | None) -> Figure:
    problem, (name, *others) = fit.problem, fit.problem.x
    if bands and others:
        raise InputError("Bands can be drawn along one predictor only. Use interval() instead.")
    ylabel, rows = ylabel or problem.labels[1], thin(fit.residuals, MAX_DOTS)
    origin = None if others else problem.predictors.origins.get(name)

    def shown(x: Array) -> Any:
        return x if origin is None else origin + pd.to_timedelta(x, unit="D")

    # With several predictors there is no one x, so the fitted value takes its place.
    x = fit.fitted if others else problem.x[name]
    grid = np.linspace(x.min(), x.max(), 1000)
    limits = _bands(fit, grid) if bands else {}
    figure = draw.picture((6.4, 4.4))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    draw.axes("", ylabel, top)
    draw.axes(xlabel or (f"fitted {ylabel}" if others else problem.labels[0]), "residual", bottom)
    for ax, values in (top, problem.y), (bottom, fit.residuals):
        draw.data(ax, shown(x[rows]), values[rows], markersize=dot_size(len(rows)))
        if problem.sigma is not None:
            bars = draw.sticks(
                x[rows], (values - problem.sigma)[rows], (values + problem.sigma)[rows]
            )
            draw.residuals(ax, shown(bars[0]), bars[1], color=draw.BLUE)
    if fit.n <= 100 and problem.sigma is None:
        along, heights = draw.sticks(x, 0, fit.residuals)
        draw.residuals(bottom, shown(along), heights)
    curve = grid if others else fit.solution.predict({name: grid})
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


def _bands(fit: Estimate, grid: Array) -> dict[str, tuple[Array, Array]]:
    (x,), sigma = fit.problem.x.values(), fit.problem.sigma
    if sigma is not None:  # a new point is taken to be as precise as its neighbours
        sigma = np.interp(grid, np.sort(x), sigma[np.argsort(x)])
    return {kind: fit.interval(grid, kind, sigma=sigma) for kind in ("confidence", "prediction")}


def draw_subsets(ax: Axes, subsets: pd.DataFrame, score: str) -> None:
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


def plot_subsets(subsets: pd.DataFrame) -> Figure:
    """R² and MSE of every subset against its size, with the lowest MSE ringed."""
    figure = draw.picture((7, 3.4))
    left, right = figure.subplots(1, 2)
    draw_subsets(left, subsets, "r2")
    draw_subsets(right, subsets, "mse")
    winner = subsets.iloc[[int(subsets["mse"].argmin())]]
    draw.unseen(
        right, winner["size"], winner["mse"], color=draw.INK, markersize=13, label="lowest MSE"
    )
    draw.legend(right)
    return figure
