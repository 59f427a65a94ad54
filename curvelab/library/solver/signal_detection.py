"""What stands out in the data, seen with no model: the strongest waves and bumps.

A bump is a peak or a dip along x. Here the word "peak" is kept for those of the periodogram.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvelab.library.arrays import Array, centre_and_reach
from curvelab.library.inputs.data import Data

EVEN = 1e-3  # gaps that differ by a smaller fraction make a regular grid
FASTEST = 300  # on uneven x, look for waves up to this many times the Nyquist frequency
CELLS = 2**17  # in the periodogram's grid: about 10 ms
MAX_CELLS = 2**20  # if x needs them: about 100 ms
# How many to report.
PEAKS_BELOW_NYQUIST = 8
PEAKS_ABOVE_NYQUIST = 24
BUMPS = 8


class Spacing:
    """How finely x was measured: its `span`, and its median `gap`."""

    def __init__(self, x: Array) -> None:
        gaps = np.diff(np.unique(x))
        self.span = float(np.ptp(x)) or 1.0
        self.gap = float(np.median(gaps)) if len(gaps) else 1.0
        # On a grid, any faster wave is an alias of a slower one. Uneven x can tell the two apart.
        self.nyquist = np.pi / self.gap
        self.on_grid = bool(np.all(np.abs(gaps / self.gap - np.rint(gaps / self.gap)) < EVEN))


class Waves(NamedTuple):
    omegas: Array  # angular frequencies
    strengths: Array


class Bumps(NamedTuple):
    centres: Array  # as row numbers
    widths: Array  # in rows
    strengths: Array


def detrended(data: Data) -> Array:
    """The weighted residuals from a parabola in the first predictor."""
    centre, reach = centre_and_reach(data.first_x)
    X = data.weighted(np.vander((data.first_x - centre) / reach, 3).T).T
    y = data.weighted(data.y)
    return y - X @ np.linalg.lstsq(X, y)[0]


class Signals:
    """The waves and bumps in residuals r, strongest first, for data in order of x.

    A strength is the fall in the sum of squares that a feature could bring, over the mean square.
    """

    def __init__(self, data: Data, spacing: Spacing, r: Array) -> None:
        self.data = data
        self.spacing = spacing
        self.r = r / (np.sqrt(np.mean(r**2)) or 1)

    @cached_property
    def waves(self) -> Waves:
        """The highest peaks of the periodogram."""
        x = self.data.first_x
        weights = self.data.weights
        spacing = self.spacing
        # Add each point to its cell of a fine grid, so that uneven x need no interpolation.
        step = np.clip(spacing.span / CELLS, spacing.gap / FASTEST / 4, spacing.gap / 4)
        step = max(spacing.gap if spacing.on_grid else step, spacing.span / MAX_CELLS)
        grid = np.bincount(np.rint((x - x[0]) / step).astype(int), self.r * weights)
        # Transform, with enough zero padding for three samples across each peak.
        size = 2 ** int(np.ceil(np.log2(3 * len(grid) + 64)))
        power = 2 * np.abs(np.fft.rfft(grid, size)) ** 2 / (weights @ weights)
        # Rank the local maxima.
        peaks = 1 + np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] >= power[2:]))
        peaks = peaks[np.argsort(-power[peaks])]
        omegas = 2 * np.pi * peaks / (size * step)
        # Keep the best on each side of the Nyquist frequency.
        slow = np.flatnonzero(omegas <= spacing.nyquist)[:PEAKS_BELOW_NYQUIST]
        fast = np.flatnonzero(omegas > spacing.nyquist)[:PEAKS_ABOVE_NYQUIST]
        kept = np.union1d(slow, fast)
        # Half a cycle across all the data makes no peak, so it is always offered too.
        return Waves(np.r_[omegas[kept], np.pi / spacing.span], np.r_[power[peaks[kept]], 0])

    @cached_property
    def bumps(self) -> Bumps:
        """The windows of rows whose mean differs most from that of the windows on each side."""
        n = len(self.r)
        cumulative = np.r_[0, np.cumsum(self.r)]
        found = []
        # Slide windows of many widths along the data.
        for width in np.unique(np.rint(np.geomspace(1, max(n / 3, 1), 2 * n.bit_length()))):
            starts = np.arange(0, n - width + 1, max(width // 4, 1))
            # The four edges of the window and its two neighbours give the three sums.
            edges = (starts + width * np.arange(-1, 3)[:, None]).clip(0, n).astype(int)
            left, middle, right = np.diff(cumulative[edges], axis=0)
            rows_beside = np.maximum(edges[1] - edges[0] + edges[3] - edges[2], 1)
            # The strength is the square of a two-sample z score.
            contrast = middle / width - (left + right) / rows_beside
            strength = contrast**2 / (1 / width + 1 / rows_beside)
            for k in np.argsort(-strength)[: 4 * BUMPS]:
                found.append((strength[k], starts[k] + width // 2, width))
        strengths, centres, widths = np.array(sorted(found, reverse=True)).T
        # Non-maximum suppression: keep the strongest, drop those that overlap it, and repeat.
        kept: list[int] = []
        remaining = np.ones(len(centres), dtype=bool)
        while remaining.any() and len(kept) < BUMPS:
            k = int(remaining.argmax())
            kept.append(k)
            overlap = np.minimum(widths, widths[k]) + widths[k] / 2
            remaining &= np.abs(centres - centres[k]) > overlap
        return Bumps(centres[kept].astype(int), widths[kept].astype(int), strengths[kept])


def binned(data: Data, bumps: Bumps, bins: int) -> Data:
    """Weighted means of neighbouring points, for data in order of x.

    Unlike a sample, they keep a weak signal's whole weight.
    """
    n = len(data.y)
    # Each bin starts at one of these rows: evenly spaced, with finer ones around each bump.
    even = np.arange(bins) * n / bins
    fine = bumps.centres[:, None] + bumps.widths[:, None] * np.linspace(-2, 2, 11)
    starts = np.unique(np.r_[even, fine.ravel()].clip(0, n - 1).astype(int))
    weights = (data.weights / data.weights.max()) ** 2  # scaled, so that none overflows
    totals = np.add.reduceat(weights, starts)

    def means(values: Array) -> Array:
        return np.add.reduceat(values * weights, starts) / totals

    x = {name: means(values) for name, values in data.x.items()}
    return replace(data, x=x, y=means(data.y), sigma=1 / (np.sqrt(totals) * data.weights.max()))
