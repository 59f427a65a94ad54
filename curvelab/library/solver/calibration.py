"""Read a fitted curve backwards, from y to x."""

from collections.abc import Callable
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing

GRID = 4000  # cells in which to look for a crossing, besides those between the data's own x
CLOSER, ZOOMS = 256, 10  # each zoom finds the crossing among this many cells: every digit, in all
NUDGE = 1e-6  # of the data's range: the step for a slope
MOST_NAMED = 5


@np.errstate(all="ignore")
def crossing(
    curve: Callable[[Array], Array], level: float, x: Array, within: Any
) -> tuple[float, float]:
    """The one x at which the curve reaches this level, and its slope there."""
    low, high = _read_range(within, x)
    near = np.r_[x, np.linspace(x.min(), x.max(), GRID)]
    grid = np.union1d(np.linspace(low, high, GRID), near[(low < near) & (near < high)])
    heights = curve(grid) - level
    cells = np.flatnonzero(
        (heights[:-1] < 0) & (heights[1:] >= 0) | (heights[:-1] > 0) & (heights[1:] <= 0)
    )
    found = [
        root for k in cells if (root := _zoomed(curve, level, grid[k], grid[k + 1])) is not None
    ]
    found = [low] * bool(heights[0] == 0) + found
    span = f"between x = {low:.6g} and {high:.6g}"
    if not found:
        reach = f"{np.nanmin(heights) + level:.6g} to {np.nanmax(heights) + level:.6g}"
        raise InputError(
            f"The curve never reaches {level:.6g} {span}, where it runs from {reach}. Measure "
            "standards that span the reading or, to extrapolate, pass within=(low, high)."
        )
    if len(found) > 1:
        places = listing(
            [f"{root:.6g}" for root in found[:MOST_NAMED]] + ["more"] * (len(found) > MOST_NAMED)
        )
        raise InputError(
            f"The curve reaches {level:.6g} at several x {span.replace('x = ', '')}: {places}. "
            "Choose one with within=(low, high)."
        )
    step = max(NUDGE * np.ptp(x), 16 * np.spacing(abs(found[0])))
    sides = (found[0] + np.array([-step, step])).clip(low, high)
    return found[0], float(np.diff(curve(sides))[0] / np.diff(sides)[0])


def _zoomed(curve: Callable[[Array], Array], level: float, a: float, b: float) -> float | None:
    """The crossing between a and b, or None if the curve leaps there, as it does at a pole."""
    misses = []
    for _ in range(ZOOMS):
        grid = np.linspace(a, b, CLOSER + 1)
        heights = curve(grid) - level
        k = max(int(np.argmax(np.sign(heights) != np.sign(heights[0]))), 1)
        misses += [np.abs(heights[[0, -1]]).max(), np.abs(heights[k - 1 : k + 1]).max()]
        a, b = grid[k - 1 : k + 1]
    return float((a + b) / 2) if misses[-1] <= misses[0] else None


def _read_range(within: Any, x: Array) -> tuple[float, float]:
    try:
        low, high = map(float, (x.min(), x.max()) if within is None else within)
    except (TypeError, ValueError):
        low = high = np.nan
    if not (low < high and np.isfinite(high - low)):
        raise InputError("Give within as (low, high), with low below high.")
    return low, high
