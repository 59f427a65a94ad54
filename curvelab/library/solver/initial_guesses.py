"""Draw plausible values for a model's parameters, from the scales and the signals of its data.

Each method that draws works on many guesses at once. NaN stands for "no suggestion".

Most parameters are drawn by way of a length scale: the distance along x over which the curve
changes. Dimensional analysis turns that into the parameter's magnitude. A length scale of 5 gives
about 5 for τ in exp(−x/τ), and about 0.2 for k in exp(−kx).
"""

from collections.abc import Sequence

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem

from .dimensional_analysis import (
    dimensions_of,
    known_log_sizes,
    typical_sizes,
)
from .parameter_roles import roles_of
from .signal_detection import Bumps, Signals, Spacing
from .variable_projection import VariableProjection

# These decide how soon a good guess comes up, not what the answer is. Each P_ is a probability.
P_POSITIVE = 0.7  # that a value is positive, as most constants of nature are
P_WIDE_SCATTER = 0.1  # that a guess distrusts the expected magnitude
P_BY_MAGNITUDE = 0.2  # that x's scale is its distance from zero, and not its range
P_FROM_DATA = 0.5  # that a choice follows something seen in the data, and is not just random
P_AMONG_POINTS = 0.8  # that a position is put among the points
SCATTER = 0.5  # the standard deviation about the expected magnitude, in decades
WIDE_SCATTER = 2.5  # the same, for a guess that distrusts it
WIDTH_SCATTER = 0.5  # the same about the width of a bump that was seen, in octaves

MAX_HALF_TURNS = 10**6  # that a neighbouring minimum may lie away


def default_guess(problem: Problem) -> Array:
    """One guess: modest sizes, and each feature in the middle of the data."""
    theta = typical_sizes(problem) / 3
    middle = {name: np.asarray(values.mean()) for name, values in problem.data.x.items()}
    for j, value_for in roles_of(problem.model.formula).positions.items():
        theta[j] = value_for(middle, theta)[0]
    with np.errstate(all="ignore"):
        (theta,), _ = VariableProjection(problem).project(theta[None])
    return np.where(np.isfinite(theta), theta, 1)


class GuessSampler:
    """For data in order of x. It is seeded, so the same data always give the same guesses."""

    def __init__(self, problem: Problem, spacing: Spacing) -> None:
        self.problem = problem
        self.spacing = spacing
        self.x = problem.data.first_x
        self.rng = np.random.default_rng(0)
        self.roles = roles_of(problem.model.formula)
        self.exponents = dimensions_of(problem.model.formula).exponents
        self.logs_by_range, self.logs_by_magnitude = known_log_sizes(problem)

    def redraw(self, thetas: Array, indices: Sequence[int], signals: Signals) -> Array:
        """A copy of `thetas`, with the parameters at these indices drawn afresh."""
        thetas = thetas.copy()
        count = len(thetas)
        remaining = set(indices)
        # Go feature by feature, so that a peak's width and position suit one and the same bump.
        for feature in self.roles.features:
            members = sorted(remaining.intersection(feature))
            remaining -= set(members)
            positions = [j for j in members if j in self.roles.positions]
            # For each guess, choose a point at which to put the feature, and perhaps a width.
            rows = self.rng.integers(len(self.x), size=count)
            widths = np.full(count, np.nan)
            if positions:
                rows, widths = self._move_to_bumps(rows, signals.bumps)
            # Draw each parameter's size, and then move the positions to those points.
            for j in members:
                thetas[:, j] = self._draw_values(j, widths, signals)
            for j in positions:
                thetas[:, j] = self._draw_positions(j, thetas, rows)
                rows = self.rng.permutation(rows)  # a second position goes somewhere else
        return self._within_bounds(thetas)

    def _with_chance(self, probability: float, count: int) -> Array:
        return self.rng.random(count) < probability

    def _early_indices(self, total: int, count: int) -> Array:
        """Random indices into a list of `total` items, with the first the likeliest."""
        return (total * self.rng.random(count) ** 2).astype(int)

    def _move_to_bumps(self, rows: Array, bumps: Bumps) -> tuple[Array, Array]:
        """Replace some of the rows by a bump's centre. Returns them, and those bumps' widths."""
        chosen = self._early_indices(len(bumps.centres), len(rows))
        moved = self._with_chance(P_FROM_DATA, len(rows))
        half = 1 + bumps.widths // 2
        left, right = self.x.take([bumps.centres - half, bumps.centres + half], mode="clip")
        widths = (right - left) / 3  # about a Gaussian's sigma
        return np.where(moved, bumps.centres[chosen], rows), np.where(moved, widths[chosen], np.nan)

    def _draw_values(self, j: int, widths: Array, signals: Signals) -> Array:
        """A value of parameter j for each guess, drawn according to its role.

        `widths` holds the width of the bump that each guess follows, or NaN.
        """
        count = len(widths)
        # A phase may be anything.
        if j in self.roles.phases:
            return self.rng.uniform(-np.pi, np.pi, count)
        signs = np.where(self._with_chance(P_POSITIVE, count), 1, -1)
        if j in self.roles.frequencies:
            # Suit a wave in the periodogram. A phase can make up for the sign, so none is drawn.
            length_scales = 1 / self._draw_omegas(count, signals)
            values = self._magnitudes_for(j, length_scales)
        elif j in self.roles.chirps:
            # The same, for a parameter like c in sin(cx²), whose wave speeds up along x.
            values = signs * self._draw_chirps(j, count, signals)
        else:
            # Suit the width of a bump.
            length_scales = widths * 2 ** self.rng.normal(0, WIDTH_SCATTER, count)
            values = signs * self._magnitudes_for(j, length_scales)
        # Where the data suggested nothing, as is usual for a decay, use a random length scale.
        fallback = signs * self._draw_magnitudes(j, count)
        return np.where(np.isfinite(values), values, fallback)

    def _magnitudes_for(self, j: int, length_scales: Array) -> Array:
        """The magnitude of parameter j for each length scale, which stands in for x's range."""
        logs = np.tile(self.logs_by_range, (len(length_scales), 1))
        logs[:, 0] = np.log(length_scales)
        return np.exp(logs @ self.exponents[j])

    def _draw_magnitudes(self, j: int, count: int) -> Array:
        """Magnitudes for parameter j, from length scales between x's spacing and its range."""
        rng = self.rng
        span = self.spacing.span
        finest = self.spacing.gap / span
        # Draw log(length / span): either at random, or from the first point to some other one.
        # The random one runs up to 1, a little past the span. The second factor favours the span.
        at_random = rng.uniform(np.log(finest), 1, count) * rng.random(count)
        to_a_point = np.log((rng.choice(self.x, count) - self.x[0]) / span + finest)
        shrink = np.where(self._with_chance(P_FROM_DATA, count), to_a_point, at_random)
        # Apply it to x and its functions: all the known sizes but y's and Euler's number.
        logs = np.tile(self.logs_by_range, (count, 1))
        logs[:, :-2] += shrink[:, None]
        logs[self._with_chance(P_BY_MAGNITUDE, count)] = self.logs_by_magnitude
        # Scatter the result.
        scatter = np.where(self._with_chance(P_WIDE_SCATTER, count), WIDE_SCATTER, SCATTER)
        return np.exp(logs @ self.exponents[j]) * 10 ** rng.normal(0, scatter)

    def _draw_chirps(self, j: int, count: int, signals: Signals) -> Array:
        """Values for parameter j that give all or part of a wave's frequency, at some point."""
        (per_unit,) = self.roles.chirps[j](self.problem.data.x, np.ones(len(self.exponents)))
        per_unit = np.abs(self.rng.choice(np.broadcast_to(per_unit, self.x.shape), count))
        shares = np.where(self._with_chance(P_FROM_DATA, count), 1, self.rng.random(count))
        return shares * self._draw_omegas(count, signals) / per_unit

    def _draw_omegas(self, count: int, signals: Signals) -> Array:
        """Angular frequencies, most of them from the periodogram's peaks."""
        peaks = signals.waves.omegas
        peak = peaks[self._early_indices(len(peaks), count)]
        other_peak = peaks[self._early_indices(len(peaks), count)]
        uniform = self.spacing.nyquist * self.rng.random(count)
        # Each guess takes one of these options, so one that is listed twice is twice as likely.
        options = [peak, peak, peak, uniform, np.full(count, np.nan)]
        if self.roles.is_rectified:
            options += [peak / 2, peak / 2]
        if len(self.roles.frequencies) > 1:  # a product of waves shows their sum and difference
            first, second = peaks[self._early_indices(min(3, len(peaks)), 2 * count).reshape(2, -1)]
            options += [(first + second) / 2, abs(first - second) / 2, abs(first - other_peak)]
        return np.choose(self.rng.integers(len(options), size=count, dtype=np.intp), options)

    def _draw_positions(self, j: int, thetas: Array, rows: Array) -> Array:
        """Values for position j that, in most guesses, put its feature near the given row."""
        jitter = self.spacing.gap / self.spacing.span / 4
        targets = {
            name: values[rows] + np.ptp(values) * self.rng.normal(0, jitter, len(rows))
            for name, values in self.problem.data.x.items()
        }
        (positions,) = self.roles.positions[j](targets, thetas.T)
        return np.where(self._with_chance(P_AMONG_POINTS, len(rows)), positions, thetas[:, j])

    def _within_bounds(self, thetas: Array) -> Array:
        """Replace each value that breaks its bounds. Clipping would pile them all on the bound."""
        for name, (low, high) in self.problem.bounds.items():
            values = thetas[:, self.problem.model.names.index(name)]
            if np.isfinite(high - low):
                replacements = self.rng.uniform(low, high, len(values))
            elif np.isfinite(low):
                replacements = low + np.abs(values)
            else:
                replacements = high - np.abs(values)
            inside = (low <= values) & (values <= high)
            np.copyto(values, replacements, where=~inside)
        return thetas

    def neighbours(self, theta: Array) -> Array:
        """Guesses in the local minima next to this one, which no descent can reach from it."""
        J = self.problem.jacobian(theta)
        moves = []
        for j, direction in enumerate(np.eye(len(theta))):
            if j in self.roles.angle_derivatives:
                # One or two cycles more across the data, which a gap in x can hide.
                (radians,) = self.roles.angle_derivatives[j](self.problem.data.x, theta)
                moves += [k * 2 * np.pi / np.ptp(radians) * direction for k in (1, 2)]
                if not self.roles.phases:
                    moves += [step * direction for step in _half_turn_steps(radians, J[:, j] ** 2)]
            elif j in self.roles.positions and self.roles.model.has_kinks:
                # A kink has a local minimum between each two points.
                moves += [k * self.spacing.gap * direction for k in (1, 2)]
        return theta + np.array([*moves, *np.negative(moves)]).reshape(-1, len(theta))


def _half_turn_steps(radians: Array, weights: Array) -> list[float]:
    """Changes in a frequency that turn its wave by π, 2π, 4π, … at the middle of the data.

    With no phase in the model, each half turn there is another local minimum. These steps reach
    across all of those that are nearly as deep. `radians` is each point's turn for a change of 1.
    """
    middle = radians @ weights / weights.sum()
    spread = np.sqrt((radians - middle) ** 2 @ weights / weights.sum())
    half_turns = int(min(np.nan_to_num(abs(middle) / spread), MAX_HALF_TURNS))
    return [2**k * np.pi / middle for k in range(half_turns.bit_length())]
