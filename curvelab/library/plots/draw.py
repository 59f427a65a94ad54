"""One function for each visual role, so that every lesson looks the same.

Each returns its matplotlib artist. Called without data it makes an empty, moving one
(`animated=True`) for an explorer to fill in.
"""

import io
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from curvelab.library.arrays import Array

from .description import describe

# After Okabe and Ito's palette for colour-blind readers. Curves differ in their dashes as well.
BLUE = "#0072B2"
RED = "#D1360E"
GREEN = "#009E73"
PURPLE = "#B0509B"
ORANGE = "#E69F00"
GREY = "#777777"
INK = "#222222"
CURVES = [(RED, "-"), (GREEN, "--"), (PURPLE, "-."), (ORANGE, (0, (1, 1))), (INK, (0, (6, 2)))]
SCENERY = "scenery"  # as an artist's `gid`: it may run off a live figure's axes with no mark
MAX_DOTS = 20_000  # in a still plot
# How the label begins that matplotlib makes up for an artist with none. Its documented rule is to
# leave out every label that begins with _, but a column's or a curve's name may do so too.
UNLABELLED = "_child"
# The settings of a legend that stands above its axes.
ABOVE: dict[str, Any] = {
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "ncols": 4,
    "borderaxespad": 0,
    "frameon": False,
    "columnspacing": 1.1,
}
NO_DEFAULT_LAYOUT: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}


class Picture(Figure):
    """A figure that a notebook shows once, whether or not it is the cell's last value."""

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display
        from matplotlib import pyplot

        data, metadata = Image(render(self, "png", dpi=190), retina=True)._repr_mimebundle_()
        display(data | {"text/plain": describe(self)}, metadata=metadata, raw=True)
        pyplot.close(self)


def render(figure: Figure, kind: str, dpi: float = 160, lay_out: bool = True) -> bytes:
    """The figure as the contents of a file of this kind, such as "png"."""
    # savefig draws a figure twice if it has a layout engine. So run that first, and take it away.
    engine = figure.get_layout_engine()
    with ExitStack() as undo, rc_context(NO_DEFAULT_LAYOUT), io.BytesIO() as file:
        undo.callback(figure.set_layout_engine, engine)
        undo.callback(figure.set_dpi, figure.dpi)
        if engine and lay_out and figure.axes:
            figure.set_dpi(dpi)
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(file, format=kind, dpi=dpi, facecolor="white")
        return file.getvalue()


def picture(size: tuple[float, float] = (6.4, 3.8)) -> Figure:
    """A new, empty figure of this size in inches."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained", FigureClass=Picture)


def axes(xlabel: str = "x", ylabel: str = "y", ax: Axes | None = None, **settings: Any) -> Axes:
    """Name and tidy a pair of axes: `ax`, or new ones. Labels are plain text, never TeX."""
    ax = ax or picture().subplots()
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    return tidy(ax, **settings)


def tidy(ax: Axes, **settings: Any) -> Axes:
    """Give axes the course's look. Each setting, such as xlim, goes to them unless it is None."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#E8E8E8", linewidth=0.7)
    ax.set(axisbelow=True, **{key: value for key, value in settings.items() if value is not None})
    ax.title.set_fontsize(10)
    return ax


def legend(ax: Axes, above: bool = False, **settings: Any) -> None:
    """A legend of the labelled lines and shapes, in plain text: inside the axes, or above them."""
    if above:
        settings = ABOVE | settings
    shown = [a for a in (*ax.lines, *ax.patches) if not str(a.get_label()).startswith(UNLABELLED)]
    box = ax.legend(shown, [str(a.get_label()) for a in shown], fontsize=9, **settings)
    for handle, text in zip(box.legend_handles, box.get_texts()):
        text.set_parse_math(False)
        if handle:  # it is a copy of an artist, which may be moving or hidden
            handle.set(animated=False, visible=True)


def line(ax: Axes, x: Any = None, y: Any = None, **style: Any) -> Line2D:
    """A line in any of matplotlib's styles. The roles below are this, with a default style."""
    if x is None:
        return ax.plot([], [], animated=True, **style)[0]
    return ax.plot(x, y, **style)[0]


# The points, as blue dots.
data = partial(
    line, color=BLUE, marker="o", markersize=5, markeredgewidth=0, zorder=3, linestyle="none"
)
# Points that the fit was not given: hollow.
unseen = partial(data, markerfacecolor="none", markeredgewidth=1)
# The curve that simulated data came from.
truth = partial(line, color=INK, linestyle="--", linewidth=1.2)
# Thin vertical lines. Make their coordinates with `sticks`.
residuals = partial(line, color=GREY, linewidth=1, zorder=2)


def curve(ax: Axes, x: Any = None, y: Any = None, nth: int = 0, **style: Any) -> Line2D:
    """A fitted curve. The first is a solid red line; later ones differ in colour and dashes."""
    color, dashes = CURVES[nth % len(CURVES)]
    style = {"color": color, "linestyle": dashes, "linewidth": 2, "zorder": 4} | style
    return line(ax, x, y, **style)


def band(ax: Axes, corners: Any = None, **style: Any) -> Polygon:
    """A shaded region. Make its corners with `outline`."""
    look: dict[str, Any] = {"facecolor": RED, "alpha": 0.2, "linewidth": 0} | style
    if corners is None:
        shape = Polygon(np.zeros((1, 2)), animated=True, **look)
        ax.add_artist(shape)  # unlike add_patch, this leaves the limits of the axes alone
    else:
        shape = Polygon(corners, **look)
        ax.add_patch(shape)
        ax.autoscale_view()
    return shape


def sticks(x: Any, start: Any, end: Any) -> tuple[Array, Array]:
    """Coordinates of one broken line that runs from `start` to `end` at each x."""
    heights = np.full((np.size(x), 3), np.nan)  # the NaN after each pair breaks the line
    heights[:, 0] = start
    heights[:, 1] = end
    return np.repeat(x, 3), heights.ravel()


def outline(x: Any, low: Any, high: Any) -> Array:
    """The corners of a band, where it is finite: out along `low`, and back along `high`."""
    x, low, high = np.array([x, low, high])[:, np.isfinite(low + high)]
    return np.array([np.append(x, x[::-1]), np.append(low, high[::-1])]).T


def thin(y: Array, most: int) -> Array:
    """The rows to draw: all, or a random sample with the ten highest and ten lowest values."""
    if len(y) <= most:
        return np.arange(len(y))
    extremes = np.argpartition(y, [10, -10])[np.r_[:10, -10:0]]
    return np.union1d(np.random.default_rng(0).choice(len(y), most - 20, replace=False), extremes)


def dot_size(count: int) -> float:
    """The marker size that suits this many points."""
    for most, size in (12, 6.5), (150, 5), (1500, 3):
        if count <= most:
            return size
    return 1.8


def padded(values: Any, margin: float = 0.06) -> tuple[float, float]:
    """Axis limits that hold the values, with a margin that is a share of their range."""
    low, high = np.nanmin(values), np.nanmax(values)
    padding = margin * ((high - low) or abs(high) or 1)  # the values may be equal, or all zero
    return low - padding, high + padding


def notches(ax: Axes) -> list[float]:
    """Round steps in x and y for dragging a point: at least a hundred of each span the axes."""
    spans = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    return [10.0 ** int(power) for power in np.floor(np.log10(spans)) - 2]
