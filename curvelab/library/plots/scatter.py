"""`plot`: points, with any curves through them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curvelab.library.errors import InputError
from curvelab.library.inputs.values import (
    as_column,
    check_same_index,
    check_same_length,
    column_kind,
    column_label,
)

from . import draw
from .labels import label_axis, tex_legend

Curve = Callable[[Any], Any]


def plot(
    x: Any,
    y: Any,
    curves: Mapping[str, Curve] | Iterable[Curve] | Curve | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    **settings: Any,
) -> Figure:
    """The points, and any curves by name. Other settings, such as xlim, go to the axes."""
    x_name = column_label(x, "x")
    y_name = column_label(y, "y")
    x = as_column(x, "x")
    y = as_column(y, "y")
    check_same_length({"x": x, "y": y})
    check_same_index({"x": x, "y": y})
    if column_kind(x) == "dates":
        from curvelab.library.inputs.dates import as_dates

        x = as_dates(x, "x")
    figure = draw.picture()
    ax = draw.tidy(figure.subplots(), **settings)
    label_axis(ax.xaxis, xlabel, x_name)
    label_axis(ax.yaxis, ylabel, y_name)
    draw.data(ax, x, y, markersize=draw.dot_size(len(y)))
    for nth, (name, curve) in enumerate(_by_name(curves).items()):
        present = x[x == x]  # a missing number or date is unequal to itself
        low, high = settings.get("xlim") or (present.min(), present.max())
        grid = low + (high - low) * np.linspace(0, 1, 600)  # in this form it suits dates too
        # Adding zeros spreads a constant over the grid.
        draw.curve(ax, grid, curve(grid) + np.zeros(len(grid)), nth, label=name)
    if curves:
        tex_legend(ax)
    return figure


def _by_name(curves: Any) -> Mapping[str, Curve]:
    """The `curves` argument, in any of its forms, as a dict by the names for the legend."""
    if curves is None:
        return {}
    if callable(curves) or not np.iterable(curves):
        curves = {"fit": curves}
    elif not isinstance(curves, Mapping):
        curves = {f"curve {k}": curve for k, curve in enumerate(curves, start=1)}
    if not all(map(callable, curves.values())):
        raise InputError('Each curve must be a fit or a function of x, as in {"line": fit}.')
    return curves
