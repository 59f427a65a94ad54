"""Read a fitted curve backwards, from y to x."""

from collections.abc import Callable
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import ArgumentError, InputError, listing

GRID = 4000  # cells in which to look for a crossing, besides those between the data's own x
SUBDIVISIONS = 256  # cells into which each zoom divides the one that holds the crossing
ZOOMS = 10  # enough for every digit
MAX_NAMED = 5  # crossings in a message

Curve = Callable[[Array], Array]


@np.errstate(all="ignore")
def crossing(curve: Curve, level: float, x: Array, within: Any) -> float:
    """The one x at which the curve reaches this level.

    It is sought `within` (low, high), or else in the range of the data's `x`.
    """
    low, high = _read_range(within, x)
    # Lay a grid over the range, and a finer one among the data, where the curve has its detail.
    fine = np.r_[x, np.linspace(x.min(), x.max(), GRID)]
    grid = np.union1d(np.linspace(low, high, GRID), fine[(low < fine) & (fine < high)])
    # Bracket each root by a change of sign, and then close in on it.
    heights = curve(grid) - level
    rises = (heights[:-1] < 0) & (heights[1:] >= 0)
    falls = (heights[:-1] > 0) & (heights[1:] <= 0)
    roots = [low] if heights[0] == 0 else []
    for k in np.flatnonzero(rises | falls):
        root = _root_between(curve, level, grid[k], grid[k + 1])
        if root is not None:
            roots.append(root)
    # There must be exactly one.
    span = f"{low:.6g} and {high:.6g}"
    if not roots:
        reach = f"{np.nanmin(heights) + level:.6g} to {np.nanmax(heights) + level:.6g}"
        raise ArgumentError(
            "no root",
            f"The curve never reaches {level:.6g} between x = {span}, where it runs from {reach}.",
            "Measure standards that span the reading or, to extrapolate, pass within=(low, high).",
        )
    if len(roots) > 1:
        named = [f"{root:.6g}" for root in roots]
        if len(named) > MAX_NAMED:
            named[MAX_NAMED:] = ["more"]
        raise ArgumentError(
            "several roots",
            f"The curve reaches {level:.6g} at several x between {span}: {listing(named)}.",
            "Choose one with within=(low, high).",
        )
    return roots[0]


def _root_between(curve: Curve, level: float, a: float, b: float) -> float | None:
    """The crossing between a and b, or None if the curve leaps there, as it does at a pole."""
    first_gap = np.abs(curve(np.array([a, b])) - level).max()
    for _ in range(ZOOMS):
        # Like bisection, but with many cells at once: keep the first in which the sign changes.
        grid = np.linspace(a, b, SUBDIVISIONS + 1)
        heights = curve(grid) - level
        k = max(int(np.argmax(np.sign(heights) != np.sign(heights[0]))), 1)
        a, b = grid[k - 1 : k + 1]
    # Towards a root the curve nears the level. Towards a pole it leaves it.
    last_gap = np.abs(heights[k - 1 : k + 1]).max()
    return float((a + b) / 2) if last_gap <= first_gap else None


def _read_range(within: Any, x: Array) -> tuple[float, float]:
    try:
        low, high = map(float, (x.min(), x.max()) if within is None else within)
    except (TypeError, ValueError):
        low = high = np.nan
    if not (low < high and np.isfinite(high - low)):
        raise InputError("Give within as (low, high), with low below high.")
    return low, high
