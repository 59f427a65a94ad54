"""Draw plausible values for a model's parameters, from the scales and the signals of its data."""

from collections.abc import Sequence

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem
from curvelab.library.solver.landscape import Landscape
from curvelab.library.solver.roles import roles
from curvelab.library.solver.signals import Sampling, Signals
from curvelab.library.solver.sizes import log_sizes, typical_sizes, units

# These shape how soon a good guess comes up, not what the answer is.
POSITIVE = 0.7  # the share of guesses that are positive, as most constants of nature are
SCATTER, WILD_SCATTER = 0.5, 2.5  # decades about the expected size
WILD = 0.1  # the share of guesses that distrust the expected size
FROM_ZERO = 0.2  # the share that size x by its distance from zero, and not by its range
FOLLOWING = 0.5  # the share that follow a signal in the data
MOST_VALLEYS = 10**6  # half turns that a neighbour may lie away
PLACED = 0.8  # the share of positions that are put among the points


def middling(problem: Problem) -> Array:
    """One guess: modest sizes, and each feature in the middle of the data."""
    theta = typical_sizes(problem) / 3
    middle = {name: np.asarray(values.mean()) for name, values in problem.data.x.items()}
    for j, position in roles(problem.model.formula).positions.items():
        theta[j] = position(middle, theta)[0]
    with np.errstate(all="ignore"):
        projected = Landscape(problem).project(theta[None])[0][0]
    return np.where(np.isfinite(projected), projected, 1)


class Guesser:
    """For data in order of x. The same data always give the same guesses."""

    def __init__(self, problem: Problem, sampling: Sampling) -> None:
        self.problem, self.sampling, self.x = problem, sampling, problem.data.first_x
        self.roles, self.rng = roles(problem.model.formula), np.random.default_rng(0)
        self.powers = units(problem.model.formula).powers
        self.by_range, self.by_value = log_sizes(problem)

    def draw(self, thetas: Array, which: Sequence[int], signals: Signals) -> Array:
        """A copy of `thetas`, one guess to a row, with the parameters in `which` drawn afresh."""
        thetas, count, left = thetas.copy(), len(thetas), set(which)
        for feature in self.roles.features:
            # A peak's width and its position are drawn to suit one and the same bump.
            own = sorted(left.intersection(feature))
            left -= set(own)
            placed = [j for j in own if j in self.roles.positions]
            rows, widths = self.rng.integers(len(self.x), size=count), np.full(count, np.nan)
            if placed:
                rows, widths = self._at_bumps(rows, signals)
            for j in own:
                thetas[:, j] = self._sized(j, count, widths, signals)
            for j in placed:
                thetas[:, j] = self._placed(j, thetas, rows)
                rows = self.rng.permutation(rows)
        return self._within_bounds(thetas)

    def _some(self, share: float, count: int) -> Array:
        return self.rng.random(count) < share

    def _ranked(self, total: int, count: int) -> Array:
        """Places in a list, with the first the likeliest."""
        return (total * self.rng.random(count) ** 2).astype(int)

    def _at_bumps(self, rows: Array, signals: Signals) -> tuple[Array, Array]:
        middles, counts, _ = signals.bumps
        chosen, follow = self._ranked(len(middles), len(rows)), self._some(FOLLOWING, len(rows))
        ends = (middles + np.array([[-1], [1]]) * (1 + counts // 2)).clip(0, len(self.x) - 1)
        widths = (self.x[ends[1]] - self.x[ends[0]]) / 3
        return np.where(follow, middles[chosen], rows), np.where(follow, widths[chosen], np.nan)

    def _sized(self, j: int, count: int, widths: Array, signals: Signals) -> Array:
        """Values for parameter j, each to suit a wave, a bump, or else any length along x."""
        if j in self.roles.phases:
            return self.rng.uniform(-np.pi, np.pi, count)
        signs = np.where(self._some(POSITIVE, count), 1, -1)
        if j in self.roles.frequencies:
            suited = self._for_lengths(j, 1 / self._rates(count, signals))
        elif j in self.roles.sweeps:
            suited = signs * self._for_sweep(j, count, signals)
        else:
            suited = signs * self._for_lengths(j, widths * 2 ** self.rng.normal(0, SCATTER, count))
        return np.where(np.isfinite(suited), suited, signs * self._for_any_length(j, count))

    def _for_lengths(self, j: int, lengths: Array) -> Array:
        logs = np.tile(self.by_range, (len(lengths), 1))
        logs[:, 0] = np.log(lengths)
        return np.exp(logs @ self.powers[j])

    def _for_any_length(self, j: int, count: int) -> Array:
        """What matters may be as fine as the spacing of x, or as broad as its distance from 0."""
        rng, finest = self.rng, self.sampling.gap / self.sampling.span
        between = rng.uniform(np.log(finest), 1, count) * rng.random(count)
        to_a_point = np.log((rng.choice(self.x, count) - self.x[0]) / self.sampling.span + finest)
        logs = np.tile(self.by_range, (count, 1))
        logs[:, :-2] += np.where(self._some(FOLLOWING, count), to_a_point, between)[:, None]
        logs[self._some(FROM_ZERO, count)] = self.by_value
        scatter = np.where(self._some(WILD, count), WILD_SCATTER, SCATTER)
        return np.exp(logs @ self.powers[j]) * 10 ** rng.normal(0, scatter)

    def _for_sweep(self, j: int, count: int, signals: Signals) -> Array:
        """Values that give all of a wave's speed, or some of it, at one of the points."""
        speeds = self.roles.sweeps[j](self.problem.data.x, np.ones(len(self.powers)))[0]
        speeds = np.abs(self.rng.choice(np.broadcast_to(speeds, self.x.shape), count))
        shares = np.where(self._some(FOLLOWING, count), 1, self.rng.random(count))
        return shares * self._rates(count, signals) / speeds

    def _rates(self, count: int, signals: Signals) -> Array:
        """Radians per unit of x, or NaN to leave it to the parameter's size."""
        peaks, nyquist = signals.waves[0], self.sampling.nyquist
        one, other = (peaks[self._ranked(len(peaks), count)] for _ in range(2))
        ways = [one, one, one, nyquist * self.rng.random(count), np.full(count, np.nan)]
        if self.roles.folded:
            ways += [one / 2, one / 2]
        if len(self.roles.frequencies) > 1:  # a product of waves shows their sum and difference
            first, second = (peaks[self._ranked(min(3, len(peaks)), count)] for _ in range(2))
            ways += [(first + second) / 2, np.abs(first - second) / 2, np.abs(first - other)]
        return np.choose(self.rng.integers(len(ways), size=count, dtype=np.intp), ways)

    def _placed(self, j: int, thetas: Array, rows: Array) -> Array:
        count, nudge = len(rows), self.sampling.gap / self.sampling.span / 4
        at = {
            name: values[rows] + np.ptp(values) * self.rng.normal(0, nudge, count)
            for name, values in self.problem.data.x.items()
        }
        placed = self.roles.positions[j](at, thetas.T)[0]
        return np.where(self._some(PLACED, count), placed, thetas[:, j])

    def _within_bounds(self, thetas: Array) -> Array:
        for name, (low, high) in self.problem.bounds.items():
            values = thetas[:, self.problem.model.names.index(name)]
            if np.isfinite(high - low):
                inside = self.rng.uniform(low, high, len(values))
            else:
                inside = low + np.abs(values) if np.isfinite(low) else high - np.abs(values)
            np.copyto(values, inside, where=~((low <= values) & (values <= high)))
        return thetas

    def neighbours(self, theta: Array) -> Array:
        """The valleys next door, which no descent can cross to."""
        x, moves, J = self.problem.data.x, list[Array](), self.problem.jacobian(theta)
        for j, unit in enumerate(np.eye(len(theta))):
            if j in self.roles.turns:
                turn, felt = self.roles.turns[j](x, theta)[0], J[:, j] ** 2
                # A cycle more or fewer across the data, which a gap in x can hide.
                moves += [k * 2 * np.pi / np.ptp(turn) * unit for k in (1, 2)]
                if not self.roles.phases:
                    moves += [stride * unit for stride in _half_turns(turn, felt)]
            elif j in self.roles.positions and self.roles.model.has_kinks:
                moves += [k * self.sampling.gap * unit for k in (1, 2)]  # between the next points
        return theta + np.array([*moves, *np.negative(moves)]).reshape(-1, len(theta))


def _half_turns(turn: Array, felt: Array) -> list[float]:
    """With no phase to take it up, each half turn at the data's middle is a valley too. These
    strides, each twice the last, reach across all of those that are nearly as deep."""
    middle = turn @ felt / felt.sum()
    spread = np.sqrt((turn - middle) ** 2 @ felt / felt.sum())
    valleys = int(min(np.nan_to_num(abs(middle) / spread), MOST_VALLEYS))
    return [2**k * np.pi / middle for k in range(valleys.bit_length())]
