"""A still plot in words, for a reader who cannot see it.

It says what is drawn, and never what shape it has, which an exercise may be about to ask.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvelab.library.errors import listing


def describe(figure: Figure) -> str:
    """A sentence for each pair of axes."""
    return " ".join(map(_sentence, figure.axes)) or "An empty figure."


def _sentence(ax: Axes) -> str:
    # Of axes that share x, only the lowest names it.
    x_labels = [each.get_xlabel() for each in ax.get_shared_x_axes().get_siblings(ax)]
    x = _name(max(x_labels) or "x", ax.get_xscale())
    y = _name(ax.get_ylabel() or "y", ax.get_yscale())
    title = f", titled “{ax.get_title()}”" if ax.get_title() else ""
    contents = _contents(ax)
    return (
        f"A plot of {y} against {x}{title}{', showing ' + listing(contents) if contents else ''}."
    )


def _name(label: str, scale: str) -> str:
    return f"{label} on a log scale" if scale == "log" else label


def _contents(ax: Axes) -> list[str]:
    """How many points there are, and whatever has a name."""
    dots = [line for line in ax.lines if line.get_linestyle() == "None"]
    # A hollow ring only marks a point that is there already.
    count = sum(np.size(line.get_xdata()) for line in dots if line.get_markerfacecolor() != "none")
    legend = ax.get_legend()
    names = [text.get_text() for text in legend.get_texts()] if legend else []
    names = names or ax.get_legend_handles_labels()[1]
    quoted = [f"“{name}”" for name in names]
    return [f"{count:,} points", *quoted] if count > 1 else quoted
