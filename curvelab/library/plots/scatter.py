"""Still plots."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from curvelab.library.errors import InputError
from curvelab.library.inputs.data import same_length, same_rows
from curvelab.library.inputs.values import column, kind_of, label
from curvelab.library.plots import draw
from curvelab.library.plots.draw import dot_size, thin
from curvelab.library.reports.text import number

if TYPE_CHECKING:
    import pandas as pd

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
    names = label(x, "x"), label(y, "y")
    x, y = column(x, "x"), column(y, "y")
    same_length({"x": x, "y": y})
    same_rows({"x": x, "y": y})
    if kind_of(x) == "dates":
        from curvelab.library.inputs.dates import as_dates

        x = as_dates(x, "x")
    figure = draw.picture()
    ax = name_axes(figure.subplots(), (xlabel, ylabel), names, **settings)
    draw.data(ax, x, y, markersize=dot_size(len(y)))
    for nth, (name, f) in enumerate(_by_name(curves).items()):
        low, high = settings.get("xlim") or (x[x == x].min(), x[x == x].max())
        grid = low + (high - low) * np.linspace(0, 1, 600)
        draw.curve(ax, grid, f(grid) + np.zeros(len(grid)), nth, label=name)
    if curves:
        named_legend(ax)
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


def name_axes(ax: Axes, given: tuple[Any, Any], own: tuple[str, str], **settings: Any) -> Axes:
    """A label that the caller gives may hold $…$. A name that came from the data stays text."""
    titles = ax.xaxis.label, ax.yaxis.label
    earlier = [(title.get_text(), title.get_parse_math()) for title in titles]
    draw.axes("", "", ax, **settings)
    for title, text, before, name in zip(titles, given, earlier, own):
        words, is_tex = (text, _is_tex(text)) if text else before if before[0] else (name, False)
        title.set(text=words, parse_math=is_tex)
    return ax


def named_legend(ax: Axes) -> None:
    draw.legend(ax)
    for text in ax.get_legend().get_texts():  # type: ignore[union-attr]
        text.set_parse_math(_is_tex(text.get_text()))


def _is_tex(label: Any) -> bool:
    """Whether matplotlib can typeset it. If not, it is shown as it was typed."""
    try:
        return "$" in str(label) and bool(MathTextParser("path").parse(str(label)))
    except ValueError:
        return False


def _draw_subsets(ax: Axes, subsets: "pd.DataFrame", score: str) -> None:
    """One score of every subset against its size, with a line through the best of each."""
    from curvelab.library.maths.subsets import best_of_each_size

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
    from curvelab.library.maths.subsets import winner

    figure = figure or draw.picture((7, 3.4))
    left, right = figure.subplots(1, 2)
    _draw_subsets(left, subsets, "r2")
    _draw_subsets(right, subsets, "mse")
    if ring:
        size, mse = winner(subsets)[["size", "mse"]]
        draw.unseen(right, [size], [mse], color=draw.INK, markersize=13, label="lowest MSE")
        draw.legend(right)
    return figure


def tick_log(axis: Axis) -> None:
    """Plain numbers, and enough of them however few decades there are."""
    decades = np.ptp(np.log10(axis.get_view_interval()))
    if decades > 1:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,)))
    else:
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: number(value, 10))
    axis.set_minor_formatter(NullFormatter())
