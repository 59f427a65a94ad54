"""A multistart search for the deepest minima of a nonlinear model.

Draw many guesses, and let the best descend. A poor local minimum usually has most parameters
right, so then redraw a few at a time, guided by what its residuals still show. Many points are
searched as binned means first, and then as they are.

Variable projection needs fixed weights and no bounds. For other problems it only proposes
guesses, from approximate weights. Those are then ranked and moved by the problem's own loss.
"""

from dataclasses import replace

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem

from .initial_guesses import GuessSampler
from .levenberg_marquardt import LevenbergMarquardt, best_distinct
from .parameter_roles import roles_of
from .residuals import Residuals, approximated
from .signal_detection import Signals, Spacing, binned, detrended
from .variable_projection import VariableProjection

# The effort. `benchmarks/search.py` measures what a change to any of these costs or gains.
BINS = 250  # over twice this many points are binned down to it
MAX_ROWS = 60_000  # beyond this, the search sees a sample; the final fit sees every point
BATCH = 60  # guesses that are drawn in one way, of which the best few descend
BATCHES_PER_PARAMETER = 4  # in the first round
MAX_BATCHES = 14
ROUNDS = 10
DESCENDING = 16  # guesses in a round that descend the problem's own loss, if it is not ordinary
POOL = 4  # minima that are carried from one round to the next
# Levenberg-Marquardt steps: for the first guesses, for each later round, and to finish.
FIRST_STEPS = 25
LATER_STEPS = 20
LAST_STEPS = 200
OWN_STEPS = 20  # the most on a loss that is not the projection's, where each costs more

SIMILAR = 1e-3  # losses this close are likely to be on their way to the same minimum
RUNNERS_UP = 20
IMPROVEMENT = 1e-4  # a round that lowers the loss by a smaller fraction has found nothing
EXACT = 1e-20  # of the sum of y²; below this, fits are equally exact
ALIAS_ODDS = 1000  # the prior odds against a wave above the Nyquist frequency


def alias_penalty(problem: Problem, spacing: Spacing, thetas: Array) -> Array:
    """A factor for each guess's loss, which is 1 unless a wave exceeds the Nyquist frequency.

    Among the many fast waves, one will fit well by luck or as an alias. So it must beat a slow
    one by odds that grow with its frequency. A frequency that the user gave as a start is trusted.
    """
    roles = roles_of(problem.model.formula)
    names = problem.model.names
    trusted = not problem.is_family and any(names[j] in problem.start for j in roles.frequencies)
    if trusted or not roles.frequencies:
        return np.ones(len(thetas))
    omegas = np.abs(np.broadcast_arrays(*roles.angular_frequencies(problem.data.x, thetas.T)))
    excess = omegas * (2 if roles.is_rectified else 1) / spacing.nyquist
    odds = np.where(excess > 1, ALIAS_ODDS * excess, 1).prod(axis=0)
    # With unknown noise, the likelihood goes as loss^(−dof/2). This turns odds into loss.
    penalty = odds ** (2 / max(len(problem.data.y) - len(names), 1))
    if problem.data.sigma_x is not None:
        # A steep wave passes near any point. The likelihood charges for its wide effective sigma.
        widening = Residuals(problem, thetas.T[:, :, None]).scale * problem.data.weights
        # Round to a power of two, so that χ² alone decides between like waves.
        penalty = penalty * 2 ** np.round(2 * np.log2(widening).mean(axis=1))
    return penalty


class CandidatePool:
    """The best guesses so far on one version of the data, best first, and their `scores`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.projection = VariableProjection(approximated(problem))
        # Whether the projection's loss and its minima are those of the problem itself.
        self.is_plain = problem.data.is_ordinary and not problem.bounds
        self.spacing = Spacing(problem.data.first_x)
        self.thetas = np.zeros((0, len(problem.model.names)))
        self.scores = np.zeros(0)
        self.history: list[tuple[Array, Array]] = []  # where every descent ended, and its score

    def _scores(self, thetas: Array, losses: Array) -> Array:
        """The losses, with all exact fits made equal, and aliases penalised."""
        y = self.projection.data.weighted(self.problem.data.y)
        return (losses + EXACT * (y @ y)) * alias_penalty(self.problem, self.spacing, thetas)

    def shortlist(self, batches: list[Array], count: int) -> list[Array]:
        """The best `count` guesses of each batch, judged before any descent."""
        thetas, losses = self.projection.project(np.concatenate(batches))
        if not self.problem.data.is_ordinary:
            losses = Residuals(self.problem, thetas.T[:, :, None]).loss
        scores = self._scores(thetas, losses)
        cuts = np.cumsum([len(batch) for batch in batches])[:-1]
        by_batch = zip(np.split(thetas, cuts), np.split(scores, cuts))
        return [best_distinct(*batch, count)[0] for batch in by_batch]

    def descend_with(self, guesses: list[Array], steps: int) -> bool:
        """Let the pool and the guesses descend, and keep the best. Returns whether that gained."""
        best_before = self.scores.min(initial=np.inf)
        starts = np.concatenate([self.thetas, *guesses])
        thetas, losses = self.projection.descend(starts, steps)
        if not self.is_plain:
            # That descent may have left a minimum of the true loss, so its starts compete too.
            starts = np.r_[starts, thetas]
            losses = Residuals(self.problem, starts.T[:, :, None]).loss
            starts, _ = best_distinct(starts, self._scores(starts, losses), DESCENDING, SIMILAR)
            thetas, losses = LevenbergMarquardt(self.problem).descend(starts, min(steps, OWN_STEPS))
        self.history.append((thetas, self._scores(thetas, losses)))
        self.thetas, self.scores = best_distinct(*self.history[-1], POOL)
        return self.scores.min(initial=np.inf) < best_before * (1 - IMPROVEMENT)


class Search:
    """The multistart search for one problem. Call `minima`."""

    def __init__(self, problem: Problem) -> None:
        n = len(problem.data.y)
        rows = np.arange(n)
        if n > MAX_ROWS:
            rows = np.random.default_rng(0).choice(n, MAX_ROWS, replace=False)
        # Signals are sought along x, so put the points in order.
        order = np.argsort(problem.data.first_x[rows], kind="stable")
        self.problem = problem.rows(rows[order])
        self.unbinned = CandidatePool(self.problem)
        self.data = self.unbinned.projection.data
        self.roles = self.unbinned.projection.roles
        self.searched_indices = self.unbinned.projection.searched
        # The user's start, with NaN for each parameter that has none.
        self.user_start = np.array(
            [problem.start.get(name, np.nan) for name in problem.model.names]
        )
        # The guesses follow the waves and bumps that remain once a parabola is taken off.
        self.sampler = GuessSampler(self.unbinned.projection.problem, self.unbinned.spacing)
        self.signals = Signals(self.data, self.unbinned.spacing, detrended(self.data))

    def minima(self) -> Array:
        """The best few local minima that were found, best first."""
        # Search a coarse version of the data.
        pool = self._coarse_pool()
        self._first_round(pool)
        self._later_rounds(pool)
        pool.descend_with([], LAST_STEPS)
        if pool is self.unbinned or not len(pool.thetas):
            return pool.thetas
        # Carry its minima over to all the points. Binning may have led away from the user's start.
        with_given = np.where(np.isnan(self.user_start), pool.thetas, self.user_start)
        guesses = self.unbinned.shortlist([np.r_[pool.thetas, with_given]], 2)
        self.unbinned.descend_with(guesses, LATER_STEPS)
        self._recover_detail()
        return self.unbinned.thetas

    def runners_up(self) -> Array:
        """More of them, for when the best prove to be no minima, as when a peak becomes a spike."""
        if not self.unbinned.history:
            return self.unbinned.thetas
        thetas, scores = map(np.concatenate, zip(*self.unbinned.history))
        return best_distinct(thetas, scores, RUNNERS_UP, SIMILAR)[0]

    def _coarse_pool(self) -> CandidatePool:
        n = len(self.data.y)
        if n <= 2 * BINS:
            return self.unbinned
        if len(self.data.x) > 1:  # with several predictors no points are neighbours, so sample
            sample = self.sampler.rng.choice(n, 2 * BINS, replace=False)
            return CandidatePool(self.problem.rows(sample))
        means = binned(self.data, self.signals.bumps, BINS)
        return CandidatePool(replace(self.problem, data=means))

    def _batches(
        self, thetas: Array, indices: list[int], signals: Signals, count: int = 1
    ) -> list[Array]:
        """`count` batches of copies of these guesses, with the parameters at `indices` redrawn."""
        copies = np.resize(thetas, (count * BATCH, thetas.shape[1]))
        return np.split(self.sampler.redraw(copies, indices, signals), count)

    def _residual_signals(self, theta: Array) -> Signals:
        r = np.nan_to_num(self.unbinned.projection.problem.residuals(theta))
        return Signals(self.data, self.unbinned.spacing, r)

    def _first_round(self, pool: CandidatePool) -> None:
        given = np.nan_to_num(self.user_start)[None]
        batches = []
        # Some guesses keep whatever part of a start the user gave.
        not_given = [j for j in self.searched_indices if np.isnan(self.user_start[j])]
        if not_given != self.searched_indices:
            batches += self._batches(given, not_given, self.signals, 3)
        # The others are wholly new. More parameters need more of them.
        count = min(BATCHES_PER_PARAMETER * len(self.searched_indices), MAX_BATCHES) or 1
        batches += self._batches(given, self.searched_indices, self.signals, count)
        pool.descend_with(pool.shortlist(batches, 4), FIRST_STEPS)

    def _later_rounds(self, pool: CandidatePool) -> None:
        """Rounds of partly new guesses, until `patience` of them in a row bring nothing."""
        patience = min(len(self.searched_indices) - 1, 3)
        if not patience and (self.roles.angle_derivatives or self.roles.positions):
            patience = 1  # one parameter alone has many minima if it sets a wave or a position
        failures = 0
        for _ in range(ROUNDS):
            if failures >= patience or not len(pool.thetas):
                return
            unexplained = self._residual_signals(pool.thetas[0])
            batches = []
            # Redraw each whole feature of the best guess, to suit what its residuals show.
            for feature in self.roles.features:
                batches += self._batches(pool.thetas[:1], feature, unexplained)
            # Redraw each parameter alone, and then with two others.
            for j in self.searched_indices:
                batches += self._batches(pool.thetas, [j], unexplained)
                others = self.sampler.rng.choice(self.searched_indices, 2)
                batches += self._batches(pool.thetas, [j, *others], self.signals)
            guesses = [*pool.shortlist(batches, 2), self.sampler.neighbours(pool.thetas[0])]
            failures = 0 if pool.descend_with(guesses, LATER_STEPS) else failures + 1

    def _recover_detail(self) -> None:
        """Chase any wave or bump that binning hid, for as long as that lowers the loss."""
        pool = self.unbinned
        if not len(pool.thetas):
            return
        for _ in range(ROUNDS):
            batches = self._batches_for_detail(pool.thetas[:1])
            guesses = pool.shortlist(batches, 1) if batches else []
            if self.roles.angle_derivatives and not self.roles.phases:
                guesses.append(self.sampler.neighbours(pool.thetas[0]))
            if not guesses or not pool.descend_with(guesses, LATER_STEPS):
                return

    def _batches_for_detail(self, best: Array) -> list[Array]:
        """Guesses that redraw whatever could explain a significant signal in the residuals."""
        unexplained = self._residual_signals(best[0])
        threshold = 2 * np.log(len(self.data.y))  # the strongest that noise is likely to make
        wave_parameters = self.roles.angle_derivatives
        suspects: list[int] = []
        if wave_parameters and unexplained.waves.strengths.max() > threshold:
            suspects += wave_parameters
        if self.roles.positions and unexplained.bumps.strengths.max() > threshold:
            suspects += self.roles.positions
        # Redraw each suspect with the rest of its feature, and also alone.
        groups = [feature for feature in self.roles.features if set(feature) & set(suspects)]
        groups += [[j] for j in suspects if [j] not in groups]
        batches = []
        for group in groups:
            batches += self._batches(best, group, unexplained)
        # Of several waves, more than one may be wrong.
        if suspects and len(wave_parameters) > 1:
            batches += self._batches(best, self.searched_indices, self.signals, 2)
        return batches
