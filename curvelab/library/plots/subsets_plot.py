"""`plot_subsets`: the scores that `all_subsets` finds."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from curvelab.library.maths.subsets import best_of_each_size, winner

from . import draw


def plot_subsets(subsets: pd.DataFrame, figure: Figure | None = None, ring: bool = True) -> Figure:
    """R² and MSE of every subset against its size, with the lowest MSE ringed."""
    figure = figure or draw.picture((7, 3.4))
    left, right = figure.subplots(1, 2)
    _draw_scores(left, subsets, "r2", "R²")
    _draw_scores(right, subsets, "mse", "MSE")
    if ring:
        size, mse = winner(subsets)[["size", "mse"]]
        draw.unseen(right, [size], [mse], color=draw.INK, markersize=13, label="lowest MSE")
        draw.legend(right)
    return figure


def _draw_scores(ax: Axes, subsets: pd.DataFrame, score: str, ylabel: str) -> None:
    """One score of every subset against its size, with a line through the best of each size."""
    draw.axes("number of predictors", ylabel, ax)
    shown = subsets[np.isfinite(subsets[score])]
    shown = shown.iloc[draw.thin(shown[score].to_numpy(), draw.MAX_DOTS)]
    dot_size = draw.dot_size(len(shown))
    draw.data(ax, shown["size"], shown[score], alpha=0.6, markersize=dot_size, label="a subset")
    best = best_of_each_size(subsets)
    draw.curve(ax, best["size"], best[score], linewidth=1.2, label="best of its size")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    # Over more than a decade, a linear scale would squash the good subsets together.
    if score == "mse" and shown[score].max() > 10 * shown[score].min() > 0:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:g}")
