"""Words that move. They are drawn as outlines, which are far quicker to redraw than text."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath


def outline_patch(ax: Axes, colour: str, zorder: int = 1) -> PathPatch:
    """An empty, moving patch. Fill it with `patch.set(path=...)`."""
    patch = PathPatch(
        Path([(0, 0)]), color=colour, linewidth=0, animated=True, clip_on=False, zorder=zorder
    )
    ax.add_artist(patch)
    return patch


class Labels:
    """Words of one size, in the axes' units. Each is held by its middle, `rise` above its foot."""

    def __init__(self, patch: PathPatch, words: Iterable[str], size: float, rise: float) -> None:
        self.patch = patch
        self.paths = [TextPath((0, 0), word, size=size) for word in words]
        self.middles = [(path.vertices[:, 0].max() / 2, rise) for path in self.paths]

    def move_to(self, positions: Any, scale: float = 1) -> None:
        moved = [
            Path(scale * (path.vertices - middle) + position, path.codes)
            for path, middle, position in zip(self.paths, self.middles, positions)
        ]
        self.patch.set(path=Path.make_compound_path(*moved))
