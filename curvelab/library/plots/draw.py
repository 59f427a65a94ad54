"""One function for each visual role, so that every lesson looks the same.

Each returns its matplotlib artist. Called without data it makes an empty, moving one
(`animated=True`) for an explorer to fill in.
"""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from curvelab.library.arrays import Array

# After Okabe and Ito's palette for colour-blind readers. Curves differ in their dashes as well.
BLUE, RED, GREEN, PURPLE, ORANGE = "#0072B2", "#D1360E", "#009E73", "#B0509B", "#E69F00"
GREY, INK = "#777777", "#222222"
CURVES = [(RED, "-"), (GREEN, "--"), (PURPLE, "-."), (ORANGE, (0, (1, 1))), (INK, (0, (6, 2)))]
SCENERY = "scenery"  # as an artist's `gid`: it may run off a live figure's axes with no mark


class Picture(Figure):
    """A figure that a notebook shows once, whether or not it is the cell's last value."""

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display
        from matplotlib import pyplot

        display(Image(render(self, "png", dpi=190), retina=True))
        pyplot.close(self)


def render(figure: Figure, kind: str, dpi: float = 160) -> bytes:
    with io.BytesIO() as file:
        figure.savefig(file, format=kind, dpi=dpi, facecolor="white")
        return file.getvalue()


def picture(size: tuple[float, float] = (6.4, 3.8)) -> Figure:
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained", FigureClass=Picture)


def axes(xlabel: str = "x", ylabel: str = "y", ax: Axes | None = None, **settings: Any) -> Axes:
    """Name and tidy a pair of axes: `ax`, or new ones. Labels are plain text, never TeX."""
    ax = ax or picture().subplots()
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#E8E8E8", linewidth=0.7)
    ax.set(axisbelow=True, **{k: v for k, v in settings.items() if v is not None})
    ax.title.set_fontsize(10)
    return ax


def legend(ax: Axes, above: bool = False, **settings: Any) -> None:
    if above:
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 4, "borderaxespad": 0}
        settings = place | {"frameon": False, "columnspacing": 1.1} | settings
    shown = [a for a in (*ax.lines, *ax.patches) if not str(a.get_label()).startswith("_child")]
    box = ax.legend(shown, [str(a.get_label()) for a in shown], fontsize=9, **settings)
    for handle, text in zip(box.legend_handles, box.get_texts()):
        text.set_parse_math(False)
        if handle:
            handle.set(animated=False, visible=True)


def line(ax: Axes, x: Any = None, y: Any = None, **style: Any) -> Line2D:
    moving = x is None
    return ax.plot([] if moving else x, [] if moving else y, animated=moving, **style)[0]


def data(ax: Axes, x: Any = None, y: Any = None, **style: Any) -> Line2D:
    dots = {"color": BLUE, "marker": "o", "markersize": 5, "markeredgewidth": 0, "zorder": 3}
    return line(ax, x, y, **(dots | {"linestyle": "none"} | style))


def unseen(ax: Axes, x: Any = None, y: Any = None, **style: Any) -> Line2D:
    """Points that the fit was not given: hollow."""
    return data(ax, x, y, **({"markerfacecolor": "none", "markeredgewidth": 1} | style))


def curve(ax: Axes, x: Any = None, y: Any = None, nth: int = 0, **style: Any) -> Line2D:
    """A fitted curve. The first is a solid red line; later ones differ in colour and dashes."""
    color, dashes = CURVES[nth % len(CURVES)]
    return line(
        ax, x, y, **({"color": color, "linestyle": dashes, "linewidth": 2, "zorder": 4} | style)
    )


def truth(ax: Axes, x: Any = None, y: Any = None, **style: Any) -> Line2D:
    """The curve that simulated data came from."""
    return line(ax, x, y, **({"color": INK, "linestyle": "--", "linewidth": 1.2} | style))


def residuals(ax: Axes, x: Any = None, y: Any = None, **style: Any) -> Line2D:
    """Thin vertical lines. Make their coordinates with `sticks`."""
    return line(ax, x, y, **({"color": GREY, "linewidth": 1, "zorder": 2} | style))


def band(ax: Axes, corners: Any = None, **style: Any) -> Polygon:
    """A shaded region. Make its corners with `outline`."""
    look: dict[str, Any] = {"facecolor": RED, "alpha": 0.2, "linewidth": 0} | style
    shape = Polygon(
        np.zeros((1, 2)) if corners is None else corners, animated=corners is None, **look
    )
    if corners is None:
        ax.add_artist(shape)
    else:
        ax.add_patch(shape)
        ax.autoscale_view()
    return shape


def sticks(x: Any, start: Any, end: Any) -> tuple[Array, Array]:
    """Coordinates of one broken line that runs from `start` to `end` at each x."""
    heights = np.full((np.size(x), 3), np.nan)
    heights[:, 0], heights[:, 1] = start, end
    return np.repeat(x, 3), heights.ravel()


def outline(x: Any, low: Any, high: Any) -> Array:
    x, low, high = np.array([x, low, high])[:, np.isfinite(low + high)]
    return np.array([np.append(x, x[::-1]), np.append(low, high[::-1])]).T


def thin(y: Array, most: int) -> Array:
    """The rows to draw: all, or an even sample with the highest and lowest values."""
    if len(y) <= most:
        return np.arange(len(y))
    ends = np.argpartition(y, [10, -10])[np.r_[:10, -10:0]]
    return np.union1d(np.random.default_rng(0).choice(len(y), most - 20, replace=False), ends)


def dot_size(count: int) -> float:
    return 6.5 if count <= 12 else 5 if count <= 150 else 3 if count <= 1500 else 1.8


def padded(values: Any, margin: float = 0.06) -> tuple[float, float]:
    """Axis limits that hold the values, with some room."""
    low, high = np.nanmin(values), np.nanmax(values)
    room = margin * ((high - low) or abs(high) or 1)
    return low - room, high + room


def notches(ax: Axes) -> list[float]:
    """Round steps in x and y for dragging a point: at least a hundred of each span the axes."""
    spans = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    return [10.0 ** int(power) for power in np.floor(np.log10(spans)) - 2]
