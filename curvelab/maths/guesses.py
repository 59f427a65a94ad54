"""Draw plausible values for a model's parameters from the scales of the data.

The sizes come from dimensional analysis. Terms that are added have the same size, the argument
of a function has size 1, and the whole formula has the size of y. In logarithms these are linear
equations, so a rate comes out near 1/x and a width near x, in picoseconds or in years.
"""

from functools import lru_cache

import numpy as np
import sympy as sp

from curvelab.maths.inputs import Array
from curvelab.maths.linear import frame
from curvelab.maths.model import KINKS, Model, derivative
from curvelab.maths.problem import Problem


@lru_cache(maxsize=128)
def _units(model: Model) -> Array:
    """Row j gives log|parameter j| as a combination of log|each variable|, log|y| and 1."""
    symbols = model.params + model.variables
    unit, equations = np.eye(len(symbols) + 2), list[Array]()

    def size(e: sp.Expr) -> Array:
        if e.is_number:
            return unit[-1] * np.log(abs(float(e)) or 1)
        if e.is_Symbol:
            return unit[symbols.index(e)]
        parts = [size(a) for a in e.args if isinstance(a, sp.Expr) and a != 0]
        if e.is_Mul:
            return np.sum(parts, axis=0)
        if e.is_Add or isinstance(e, KINKS):
            anchor = next((p for p in parts if not p[: len(model.params)].any()), parts[0])
            moving = next((p for p in parts if p[len(model.params) : -2].any()), anchor)
            equations.extend(part - anchor for part in parts)
            return moving if anchor[-1] and not moving[: len(model.params)].any() else anchor
        if e.is_Pow and e.exp.is_number:
            return parts[0] * float(e.exp)
        if e.is_Pow:  # an unknown exponent is taken to be about 1
            equations.extend([parts[1], 0.01 * parts[0]])
            return parts[0]
        equations.extend(parts)
        return 0 * unit[-1]

    equations.append(0.1 * (size(model.expr) - unit[-2]))
    E, p = np.array(equations), len(model.params)
    return -np.linalg.lstsq(E[:, :p], E[:, p:])[0]


def _log_sizes(problem: Problem, lengths: list[float]) -> Array:
    return np.log([*(length or 1 for length in lengths), np.abs(problem.y).max() or 1, np.e])


def typical_sizes(problem: Problem) -> Array:
    spans = [np.ptp(values) for values in problem.x.values()]
    return np.exp(np.clip(_units(problem.model) @ _log_sizes(problem, spans), -700, 700))


class Roles:
    """The parts that parameters play, which decide how each is best drawn."""

    def __init__(self, model: Model) -> None:
        expr, xs = model.expr, model.variables
        angles = [f.args[0] for f in expr.atoms(sp.sin, sp.cos) if f.has(*xs)]
        rates = [derivative(angle, xs[0]) for angle in sorted(angles, key=str)]
        rates = [rate for rate in rates if rate.has(*model.params) and not rate.has(*xs)]
        self.rates = model.compile(rates)
        self.frequencies = [j for j, p in enumerate(model.params) if any(r.has(p) for r in rates)]
        # abs and squares fold a wave over, and so double its frequency.
        folds = [f.args[0] for f in expr.atoms(sp.Abs, sp.Pow)]
        self.folded = any(part.has(sp.sin, sp.cos) for part in folds)
        self.phases = [
            j for j, p in enumerate(model.params) if any(a.diff(p) in (1, -1) for a in angles)
        ]
        # A position, like m in (x - m), can be set to put the curve's feature at a data point.
        self.positions = {}
        sums = expr.atoms(sp.Add) | {f.args[0] - f.args[1] for f in expr.atoms(sp.Max, sp.Min)}
        for total in sorted(sums - {expr}, key=str):
            for j, p in enumerate(model.params):
                slope = derivative(total, p)
                if total.has(*xs) and slope.is_number and slope != 0 and j not in model.linear:
                    self.positions[j] = model.compile([p - total / slope])


roles = lru_cache(maxsize=128)(Roles)


def spacing(values: Array) -> Array:
    gaps = np.diff(np.unique(values))
    return gaps if len(gaps) else np.ones(1)


def detrended(problem: Problem) -> Array:
    """What is left of y after a parabola in the first predictor: peaks and waves."""
    x = next(iter(problem.x.values()))
    centre, half = frame(x)
    A = np.vander((x - centre) / half, 3)
    return problem.y - A @ np.linalg.lstsq(A, problem.y)[0]


def _strong_frequencies(x: Array, y: Array, top: float) -> Array:
    """The highest peaks of the periodogram below `top`, in radians per unit of x.

    Each point goes to its cell of a fine grid, so uneven x need no interpolation.
    """
    step = max(np.pi / top / 4, np.ptp(x) / 2**20)
    grid = np.bincount(np.rint((x - x.min()) / step).astype(int), y)
    size = 2 ** int(np.ceil(np.log2(len(grid) + 8)) + (3 if len(grid) < 2**17 else 1))
    power, frequencies = np.abs(np.fft.rfft(grid, size)), 2 * np.pi * np.fft.rfftfreq(size, step)
    crest = (power >= np.roll(power, 1)) & (power >= np.roll(power, -1))
    peaks = np.flatnonzero(crest & (frequencies > 0) & (frequencies < top))
    return np.r_[frequencies[peaks[np.argsort(-power[peaks])[:8]]], np.pi / (np.ptp(x) or 1)]


class Guesser:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.roles = problem, roles(problem.model)
        self.rng = np.random.default_rng(0)
        self.x = next(iter(problem.x.values()))
        gaps, left = spacing(self.x), detrended(problem)
        gap = np.median(gaps)
        self.nyquist = np.pi / gap  # on a grid, any faster wave copies a slower one
        if self.roles.frequencies:  # off a grid, faster waves can be told apart
            top = self.nyquist * (4 if np.median(np.abs(gaps - gap)) > 0.05 * gap else 1)
            self.peaks = _strong_frequencies(self.x, left, top)
        self.finest = np.log10(np.clip(gap / (np.ptp(self.x) or 1), 1e-4, 0.1))
        self.notable = np.argsort(-np.abs(left))[: max(3, min(40, len(self.x) // 10))]

    def draw(self, thetas: Array, which: list[int]) -> Array:
        """A copy of `thetas`, one guess to a row, with the parameters in `which` drawn afresh."""
        thetas, count, rng = thetas.copy(), len(thetas), self.rng
        for j in which:
            thetas[:, j] = self._sized(j, count)
        for j in set(which) & set(self.roles.positions):
            rows = np.where(
                rng.random(count) < 0.3,
                rng.choice(self.notable, count),
                rng.integers(len(self.x), size=count),
            )
            at = {
                k: v[rows] + np.ptp(v) * rng.normal(0, 10**self.finest / 4, count)
                for k, v in self.problem.x.items()
            }
            placed = self.roles.positions[j](at, thetas.T)[0]
            thetas[:, j] = np.where(rng.random(count) < 0.7, placed, thetas[:, j])
        for j in which:
            low, high = self.problem.limits[:, j]
            size = np.abs(thetas[:, j])
            if np.isfinite(high - low):
                inside = rng.uniform(low, high, count)
            else:
                inside = low + size if np.isfinite(low) else high - size
            thetas[:, j] = np.where(
                (low <= thetas[:, j]) & (thetas[:, j] <= high), thetas[:, j], inside
            )
        return thetas

    def _sized(self, j: int, count: int) -> Array:
        rng, units, columns = self.rng, _units(self.problem.model)[j], self.problem.x.values()
        logs = np.tile(_log_sizes(self.problem, [np.ptp(v) for v in columns]), (count, 1))
        if j in self.roles.frequencies:
            anywhere = self.nyquist * 10 ** rng.uniform(self.finest - 0.5, 0, count)
            evenly = self.nyquist * (1 - rng.random(count))
            choices = [anywhere, evenly, rng.choice(self.peaks, count)]
            logs[:, 0] = -np.log(np.choose(rng.integers(3, size=count), choices))
            return np.exp(logs @ units)
        # What matters may be as fine as the spacing of x, or as broad as its distance from zero.
        logs[:, :-2] += (
            np.log(10) * rng.uniform(self.finest, 0.5, (count, 1)) * rng.random((count, 1))
        )
        far = rng.random(count) < 0.2
        logs[far] = _log_sizes(self.problem, [np.abs(v).max() for v in columns])
        signs = rng.choice([1, -1], count, p=[0.65, 0.35])
        return signs * np.exp(logs @ units) * 10 ** rng.normal(0, 0.6, count)

    def neighbours(self, theta: Array) -> Array:
        """The same wave with a cycle more or fewer across the data: a gap in x hides which."""
        rates, found = self.roles.rates(self.problem.x, theta), []
        for j in self.roles.frequencies:
            moved = theta.copy()
            moved[j] *= 2
            rate = next(
                (a for a, b in zip(rates, self.roles.rates(self.problem.x, moved)) if a != b), 1
            )
            for cycles in (-2, -1, 1, 2):
                found.append(theta.copy())
                found[-1][j] *= 1 + cycles * 2 * np.pi / (np.ptp(self.x) * rate)
        return np.array(found)

    def too_fast(self, thetas: Array) -> Array:
        """Which guesses have a wave that may be an alias. A start of the user's own is trusted."""
        names, start = self.problem.model.names, self.problem.start
        trusted = not self.problem.family and any(names[j] in start for j in self.roles.frequencies)
        limit = np.inf if trusted else self.nyquist / (1 + self.roles.folded)
        rates = self.roles.rates(self.problem.x, thetas.T)
        return np.any([np.zeros(len(thetas)), *(np.abs(rate) > limit for rate in rates)], axis=0)
