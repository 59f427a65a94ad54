"""Lay a figure out again for a phone. Scaled down, its labels would be too small to read."""

from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec, SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine

PIXELS_PER_POINT = 1.1
HEIGHT = 0.85  # of a narrow figure, as a share of the wide one's
STACKED_HEIGHT = 0.75  # the same, for each column of axes once they are stacked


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
        elif width < full_width:
            new_places = self._stacked()
            columns = {place.colspan.start for place in new_places}
            height *= STACKED_HEIGHT * len(columns) or HEIGHT
        self.figure.set_size_inches(width, height)
        for ax, place in self.places.items():
            ax.set_subplotspec(new_places.get(place, place))

    def _stacked(self) -> dict[SubplotSpec, SubplotSpec]:
        """A new place for each old one, with each column of axes under the one to its left."""
        grids = {place.get_gridspec() for place in self.places.values()}
        places = sorted(set(self.places.values()), key=lambda p: (p.colspan.start, p.rowspan.start))
        # Nested grids stay as they are, and so do axes that rely on their neighbour's y labels.
        shares_y = any(len(ax.get_shared_y_axes().get_siblings(ax)) > 1 for ax in self.places)
        if len(grids) != 1 or shares_y or not places[-1].colspan.start:
            return {}
        ratios = grids.pop().get_height_ratios()
        heights = [sum(ratios[row] for row in place.rowspan) for place in places]
        column = GridSpec(len(places), 1, self.figure, height_ratios=heights)
        return {place: column[row] for row, place in enumerate(places)}
