"""The figure that a learner saves for a report. Only the points that were fitted set its axes."""

import textwrap
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from curvelab.library.arrays import Array
from curvelab.library.plots import draw
from curvelab.library.reports import text

from . import scales, view
from .analysis import Result, Selection

WIDTH, HEIGHT = 6.4, 4.4  # inches, before room is added for the legend and long labels
TYPE, LINE = 10, 0.19  # the size of the type in points, and the inches that a line of it takes
ACROSS, UPWARDS = 4.9, 2.7  # the inches that a line of text may run
MOST_DOTS = 20_000
KINDS = ("png", "svg", "pdf")
# Text stays text, which can be searched and edited. Journals refuse the default, Type 3 fonts.
STYLE: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "text.usetex": False, "font.size": TYPE}


def saved(selection: Selection, results: list[Result], labels: list[str], kind: str) -> bytes:
    with matplotlib.rc_context(STYLE):
        return draw.render(for_report(selection, results, labels), kind, dpi=300)


def for_report(selection: Selection, results: list[Result], labels: list[str]) -> Figure:
    figure = Figure(layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[2.8, 1])
    xlabel, ylabel = _wrapped(labels[0], ACROSS), _wrapped(labels[1], UPWARDS)
    draw.axes("", ylabel, top)
    draw.axes(xlabel, view.residual_label(selection), bottom)
    bottom.axhline(0, color=draw.GREY, linewidth=1)
    sigma, used = view.heights_of_bars(selection, results), np.flatnonzero(selection.used)
    scales.set_up(top, selection, used, sigma)
    x, y = scales.places(top, selection)

    drawn = draw.thin(y[used], MOST_DOTS)
    _data(top, selection, used[drawn], sigma)
    _left_out(top, selection)
    grid, across = scales.grid(selection, used, 2000), x[used[drawn]]
    for k, result in enumerate(results):
        heights = view.curve(selection, result, grid)
        draw.curve(top, grid, heights, k, linewidth=1.6, label=_caption(result))
        look: dict[str, Any] = {"markerfacecolor": "none", "markeredgewidth": 1} if k else {}
        misses = result.fit.pulls[drawn]
        bars = draw.sticks(across, misses - 1, misses + 1) if selection.has_bars and not k else None
        _points(bottom, across, misses, bars, color=draw.CURVES[k][0], **look)

    lines = _legend(top) + xlabel.count("\n")
    figure.set_size_inches(WIDTH + LINE * ylabel.count("\n"), HEIGHT + LINE * lines)
    figure.align_ylabels()
    return figure


def _caption(result: Result) -> str:
    """The model's name, with the values that were fixed and derived."""
    values = text.parameters(result.fit)
    fixed = [f"{name} = {values[name]}" for name in result.fit._problem.fixed]
    parts = [_wrapped(part, ACROSS) for part in (result.name, *fixed, *map(str, result.derived))]
    return (", " if _inches(", ".join(parts)) <= ACROSS else "\n").join(parts)


def _data(ax: Axes, selection: Selection, rows: Array, sigma: Array) -> None:
    (x, y), total = scales.places(ax, selection), selection.used.sum()
    name = "counts" if selection.counts else "data"
    name += f" ({len(rows):,} of {total:,} drawn)" if len(rows) < total else ""
    dots = rows[~np.logical_or(*selection.off_scale)[rows]]
    _points(ax, x[dots], y[dots], view.bars(selection, sigma, dots), color=draw.BLUE, label=name)
    for look, off, label in zip(scales.ARROWS, selection.off_scale, scales.arrow_labels(selection)):
        edge = rows[off[rows]]
        draw.data(ax, x[edge], y[edge], label=label, in_layout=False, **look)


def _points(ax: Axes, x: Array, y: Array, bars: Any, color: str, **style: Any) -> None:
    many = len(x) > view.MOST_DOTS  # as shapes, they would make a file slow to open
    if bars is not None and len(bars[0]):
        draw.residuals(ax, *bars, color=color, rasterized=many)
    size = 0.8 * draw.dot_size(len(x))
    draw.data(ax, x, y, color=color, markersize=size, rasterized=many, **style)


def _left_out(ax: Axes, selection: Selection) -> None:
    """Crosses, and a count of those that cannot be seen."""
    x, y, *_ = (v[selection.complete & ~selection.used] for v in selection.coordinates)
    if not len(x):
        return
    inside = (x == x.clip(*ax.get_xlim())) & (y == y.clip(*ax.get_ylim()))
    name = "left out" if inside.all() else f"left out ({(~inside).sum():,} beyond the axes)"
    draw.data(ax, x[inside], y[inside], label=name, **view.CROSS)


def _legend(ax: Axes) -> int:
    """Put the entries in one row if they fit, or else in a column. Returns the lines it takes."""
    names = [str(line.get_label()) for line in ax.lines]
    names = [name for name in names if not name.startswith("_child")]
    key = 0.5  # inches, for an entry's symbol and the space around it
    in_row = sum(_inches(name) + key for name in names) <= ACROSS + key
    draw.legend(ax, above=True, ncols=len(names) if in_row else 1)
    return 1 if in_row else sum(name.count("\n") + 1 for name in names)


def _wrapped(words: str, inches: float) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in words).split())
    letters = min(len(words), 120) or 1
    while letters > 1 and _inches(textwrap.fill(words, letters)) > inches:
        letters -= 1
    return textwrap.fill(words, letters)


def _inches(words: str) -> float:
    font = FontProperties(size=TYPE)
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in words.split("\n")) / 72
