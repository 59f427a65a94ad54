"""What stands out in a record, seen with no model: its strongest waves and bumps."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from curvelab.library.arrays import Array, centre_and_reach
from curvelab.library.inputs.data import Data

EVEN = 1e-3  # gaps that differ by a smaller share make a grid
FASTEST = 300  # off a grid, look for waves up to this many times the usual limit
CELLS, MOST_CELLS = 2**17, 2**20  # in the periodogram's grid: about 10 ms, and 100 if x needs it
SLOW_PEAKS, FAST_PEAKS, BUMPS = 8, 24, 8  # how many of each to report


class Sampling:
    """How finely x was measured."""

    def __init__(self, x: Array) -> None:
        gaps = np.diff(np.unique(x))
        self.span = float(np.ptp(x)) or 1.0
        self.gap = float(np.median(gaps)) if len(gaps) else 1.0
        # On a grid, any faster wave copies a slower one. Uneven x can tell the two apart.
        self.nyquist = np.pi / self.gap
        self.on_grid = bool(np.all(np.abs(gaps / self.gap - np.rint(gaps / self.gap)) < EVEN))


def detrended(data: Data) -> Array:
    """What is left of y after a parabola in the first predictor."""
    centre, reach = centre_and_reach(data.first_x)
    X = data.weighted(np.vander((data.first_x - centre) / reach, 3).T).T
    y = data.weighted(data.y)
    return y - X @ np.linalg.lstsq(X, y)[0]


class Signals:
    """The waves and bumps in residuals r, for data in order of x.

    A strength is the fall in the sum of squares that a feature could bring, over the mean square.
    """

    def __init__(self, data: Data, sampling: Sampling, r: Array) -> None:
        self.data, self.sampling = data, sampling
        self.r = r / (np.sqrt(np.mean(r**2)) or 1)

    @cached_property
    def waves(self) -> tuple[Array, Array]:
        """The periodogram's highest peaks, in radians per unit of x, and their strengths.

        Each point goes to its cell of a fine grid, so uneven x need no interpolation.
        """
        x, weights, sampling = self.data.first_x, self.data.weights, self.sampling
        step = np.clip(sampling.span / CELLS, sampling.gap / FASTEST / 4, sampling.gap / 4)
        step = max(sampling.gap if sampling.on_grid else step, sampling.span / MOST_CELLS)
        grid = np.bincount(np.rint((x - x[0]) / step).astype(int), self.r * weights)
        size = 2 ** int(np.ceil(np.log2(3 * len(grid) + 64)))  # three samples across each peak
        power = 2 * np.abs(np.fft.rfft(grid, size)) ** 2 / (weights @ weights)
        peaks = 1 + np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] >= power[2:]))
        peaks = peaks[np.argsort(-power[peaks])]
        rates = 2 * np.pi * peaks / (size * step)
        slow = rates <= sampling.nyquist
        kept = np.union1d(np.flatnonzero(slow)[:SLOW_PEAKS], np.flatnonzero(~slow)[:FAST_PEAKS])
        return np.r_[rates[kept], np.pi / sampling.span], np.r_[power[peaks[kept]], 0]

    @cached_property
    def bumps(self) -> tuple[Array, Array, Array]:
        """The middle row, the count of rows and the strength of the runs of points that stand
        out most from the runs on each side."""
        n, running, found = len(self.r), np.r_[0, np.cumsum(self.r)], []
        for count in np.unique(np.rint(np.geomspace(1, max(n / 3, 1), 2 * n.bit_length()))):
            starts = np.arange(0, n - count + 1, max(count // 4, 1))
            edges = (starts + count * np.arange(-1, 3)[:, None]).clip(0, n).astype(int)
            (left, middle, right), rows = np.diff(running[edges], axis=0), np.diff(edges, axis=0)
            beside = np.maximum(rows[0] + rows[2], 1)
            strength = (middle / count - (left + right) / beside) ** 2 / (1 / count + 1 / beside)
            for k in np.argsort(-strength)[: 4 * BUMPS]:
                found.append((strength[k], starts[k] + count // 2, count))
        strengths, rows, counts = np.array(sorted(found, reverse=True)).T
        kept, apart = list[int](), np.ones(len(rows), dtype=bool)
        while apart.any() and len(kept) < BUMPS:
            kept.append(k := int(apart.argmax()))
            apart &= np.abs(rows - rows[k]) > np.minimum(counts, counts[k]) + counts[k] / 2
        return rows[kept].astype(int), counts[kept].astype(int), strengths[kept]


def averaged(data: Data, signals: Signals, bins: int) -> Data:
    """Means of neighbouring points, in order of x, with finer bins around each bump.

    Unlike a sample, they keep a weak signal's whole weight.
    """
    n, (rows, counts, _) = len(data.y), signals.bumps
    around = rows[:, None] + counts[:, None] * np.linspace(-2, 2, 11)
    starts = np.unique(np.r_[np.arange(bins) * n / bins, around.ravel()].clip(0, n - 1).astype(int))
    weights = (data.weights / data.weights.max()) ** 2
    totals = np.add.reduceat(weights, starts)

    def means(values: Array) -> Array:
        return np.add.reduceat(values * weights, starts) / totals

    x = {name: means(values) for name, values in data.x.items()}
    return replace(data, x=x, y=means(data.y), sigma=1 / (np.sqrt(totals) * data.weights.max()))
