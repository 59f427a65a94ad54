"""Lay a figure out again for a phone. Scaled down, its labels would be too small to read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec, SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import AutoLocator, MaxNLocator

from curvelab.library.plots import draw

PIXELS_PER_POINT = 1.1
STACKED_HEIGHT = 0.75  # of each column of axes once they are stacked, as a share of what it was
FIXED_ASPECT = 1.45  # axes that keep their shape get this much more, as height is all their size
Y_LABELS = 50  # the points that are taken up to the left of axes


class Layouts:
    """Remembers a figure's own size and the places of its axes, so as to return to them."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.size = figure.get_size_inches()
        self.places = {ax: place for ax in figure.axes if (place := ax.get_subplotspec())}

    def fit(self, room: int) -> None:
        """Lay it out for a width of so many pixels. With 0, it is as it was made."""
        full_width, height = self.size
        width = min(full_width, room / PIXELS_PER_POINT / 72) or full_width
        new_places = {}
        if not isinstance(self.figure.get_layout_engine(), ConstrainedLayoutEngine):
            height *= width / full_width  # axes that were placed by hand keep their shape
        elif width < full_width and (shares := self._stacked_heights()):
            column = GridSpec(len(shares), 1, self.figure, height_ratios=list(shares.values()))
            new_places = {place: column[row] for row, place in enumerate(shares)}
            height *= sum(shares.values())
        self.figure.set_size_inches(width, height)
        for ax, place in self.places.items():
            ax.set_subplotspec(new_places.get(place, place))

    def _stacked_heights(self) -> dict[SubplotSpec, float]:
        """Each place, column by column, with the share of the figure's height that it is to have.

        None is stacked in nested grids, or where axes rely on a neighbour's y labels.
        """
        grids = {place.get_gridspec() for place in self.places.values()}
        columns = {place.colspan.start for place in self.places.values()}
        shares_y = any(len(ax.get_shared_y_axes().get_siblings(ax)) > 1 for ax in self.places)
        if len(grids) > 1 or len(columns) < 2 or shares_y:
            return {}
        ratios: Any = grids.pop().get_height_ratios()
        shares = {}
        for ax, place in self.places.items():
            share = STACKED_HEIGHT * sum(ratios[row] for row in place.rowspan) / sum(ratios)
            keeps_shape = ax.get_aspect() != "auto" or ax.get_box_aspect()
            shares[place] = FIXED_ASPECT * share if keeps_shape else share
        in_order = sorted(shares, key=lambda place: (place.colspan.start, place.rowspan.start))
        return {place: shares[place] for place in in_order}


@contextmanager
def uncrowded(figure: Figure) -> Iterator[None]:
    """For one drawing, give x fewer ticks, and fold each legend that is too wide."""
    with ExitStack() as undo:
        for ax in figure.axes:
            locator = ax.xaxis.get_major_locator()
            if isinstance(locator, AutoLocator):
                undo.callback(ax.xaxis.set_major_locator, locator)
                ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            undo.callback(setattr, ax, "legend_", ax.get_legend())
            _fold_legend(ax, figure.bbox.width - Y_LABELS)
        yield


def _fold_legend(ax: Axes, width: float) -> None:
    """Replace a legend by one above the axes, with as many columns as fit in this width."""
    legend: Any = ax.get_legend()
    for ncols in (3, 2, 1):
        if not (legend and legend.get_visible() and legend.get_window_extent().width > width):
            return
        texts = legend.get_texts()
        labels = [text.get_text() for text in texts]
        settings = draw.ABOVE | {"ncols": ncols, "fontsize": 9}
        legend = ax.legend(legend.legend_handles, labels, **settings)
        for new, old in zip(legend.get_texts(), texts):
            new.set_parse_math(old.get_parse_math())
