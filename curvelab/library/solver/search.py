"""Find the valleys of a nonlinear model, with no start.

Draw many guesses, and let the best descend. A poor valley usually has most parameters right, so
then redraw a few at a time, guided by what its residuals still show. A long record is searched on
averages of its points first, and then on the points themselves.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem
from curvelab.library.solver.guesses import Guesser
from curvelab.library.solver.landscape import Landscape
from curvelab.library.solver.roles import roles
from curvelab.library.solver.signals import Sampling, Signals, averaged, detrended

# The effort. `benchmarks/search.py` measures what a change to any of these costs or gains.
BINS = 250  # a record over twice this long is averaged down to it
MOST_ROWS = 60_000  # beyond this, the search sees a sample; the final fit sees every point
DRAWS = 60  # guesses in a heat, of which the best few descend
ROUNDS = 10
KEPT = 4  # valleys carried from one round to the next
FIRST_STEPS, LATER_STEPS, LAST_STEPS = 25, 20, 200

SAME_VALLEY = 1e-6  # losses that differ by a smaller share
PROGRESS = 1e-4  # a round that lowers the loss by a smaller share was idle
EXACT = 1e-20  # of the sum of y²; below this, fits are equally exact
ALIAS_ODDS = 1000  # against a wave that is faster than the spacing of x suggests


def handicap(problem: Problem, sampling: Sampling, thetas: Array) -> Array:
    """A factor for the loss. Among the many fast waves, one will fit well by luck or as an alias,
    so it must beat a slow one by odds that grow with its speed. A start of one's own is trusted."""
    parts, names = roles(problem.model.formula), problem.model.names
    trusted = not problem.is_family and any(names[j] in problem.start for j in parts.frequencies)
    if trusted or not parts.frequencies:
        return np.ones(len(thetas))
    rates = np.abs(np.broadcast_arrays(*parts.rates(problem.data.x, thetas.T)))
    excess = rates * (1 + parts.folded) / sampling.nyquist
    odds = np.where(excess > 1, ALIAS_ODDS * excess, 1).prod(axis=0)
    return odds ** (2 / max(len(problem.data.y) - len(names), 1))


def _best_distinct(thetas: Array, losses: Array, count: int) -> tuple[Array, Array]:
    """Of guesses with the same loss, the earliest stands for all."""
    order = np.argsort(losses, kind="stable")[: np.isfinite(losses).sum()]
    new = np.flatnonzero(np.diff(losses[order], prepend=-np.inf) > SAME_VALLEY * losses[order])
    keep = np.minimum.reduceat(order, new)[:count]
    return thetas[keep], losses[keep]


class Contest:
    """Guesses compete on one version of the data. `best` holds the leaders, best first."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.landscape = problem, Landscape(problem)
        self.best, self.losses = np.zeros((0, len(problem.model.names))), np.zeros(0)

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(self.problem.data.first_x)

    def _scores(self, thetas: Array, losses: Array) -> Array:
        y = self.problem.data.weighted(self.problem.data.y)
        return (losses + EXACT * (y @ y)) * handicap(self.problem, self.sampling, thetas)

    def winners(self, heats: list[Array], places: int) -> list[Array]:
        """The most promising few of each heat, judged before any descent."""
        thetas, losses = self.landscape.project(np.concatenate(heats))
        cuts = np.cumsum([len(heat) for heat in heats])[:-1]
        results = zip(np.split(thetas, cuts), np.split(self._scores(thetas, losses), cuts))
        return [_best_distinct(*result, places)[0] for result in results]

    def enter(self, guesses: list[Array], steps: int) -> bool:
        """Let the guesses descend with the leaders. Returns whether there is a new record."""
        record = self.losses[0] if len(self.losses) else np.inf
        thetas, losses = self.landscape.descend(np.concatenate([self.best, *guesses]), steps)
        self.best, self.losses = _best_distinct(thetas, self._scores(thetas, losses), KEPT)
        return len(self.best) > 0 and self.losses[0] < record * (1 - PROGRESS)


class Search:
    def __init__(self, problem: Problem) -> None:
        n = len(problem.data.y)
        rows = np.arange(n)
        if n > MOST_ROWS:
            rows = np.random.default_rng(0).choice(n, MOST_ROWS, replace=False)
        self.problem = problem.rows(rows[np.argsort(problem.data.first_x[rows], kind="stable")])
        self.data, self.fine = self.problem.data, Contest(self.problem)
        self.roles, self.searched = self.fine.landscape.roles, self.fine.landscape.searched
        self.given = np.array([problem.start.get(name, np.nan) for name in problem.model.names])
        self.guesser = Guesser(self.problem, self.fine.sampling)
        self.signals = Signals(self.data, self.fine.sampling, detrended(self.data))

    def valleys(self) -> Array:
        """The best few found, best first."""
        coarse = self._coarse()
        self._open(coarse)
        self._redraw(coarse)
        coarse.enter([], LAST_STEPS)
        if coarse is self.fine or not len(coarse.best):
            return coarse.best
        # Averaging may have led away from values that the learner gave.
        given = np.where(np.isnan(self.given), coarse.best, self.given)
        self.fine.enter(self.fine.winners([np.r_[coarse.best, given]], 2), LATER_STEPS)
        self._repair()
        return self.fine.best

    def _coarse(self) -> Contest:
        n = len(self.data.y)
        if n <= 2 * BINS:
            return self.fine
        if len(self.data.x) > 1:  # with several predictors, no points are neighbours
            return Contest(self.problem.rows(self.guesser.rng.choice(n, 2 * BINS, replace=False)))
        return Contest(replace(self.problem, data=averaged(self.data, self.signals, BINS)))

    def _heat(
        self, bases: Array, which: list[int], signals: Signals, heats: int = 1
    ) -> list[Array]:
        copies = np.resize(bases, (heats * DRAWS, bases.shape[1]))
        return np.split(self.guesser.draw(copies, which, signals), heats)

    def _open(self, contest: Contest) -> None:
        given = np.nan_to_num(self.given)[None]
        unknown = [j for j in self.searched if np.isnan(self.given[j])]
        heats = self._heat(given, unknown, self.signals, 3) if unknown != self.searched else []
        heats += self._heat(
            given, self.searched, self.signals, min(4 * len(self.searched), 14) or 1
        )
        contest.enter(contest.winners(heats, 4), FIRST_STEPS)

    def _left_by(self, theta: Array) -> Signals:
        return Signals(self.data, self.fine.sampling, np.nan_to_num(self.problem.residuals(theta)))

    def _redraw(self, contest: Contest) -> None:
        """Rounds of partly new guesses, until a few in a row bring nothing."""
        searched, rng, idle = self.searched, self.guesser.rng, 0
        patience = min(len(searched) - 1, 3) or bool(self.roles.turns or self.roles.positions)
        for _ in range(ROUNDS):
            if idle >= patience or not len(contest.best):
                return
            best, left = contest.best, self._left_by(contest.best[0])
            heats = [
                heat for part in self.roles.features for heat in self._heat(best[:1], part, left)
            ]
            for j in searched:
                heats += self._heat(best, [j], left)
                heats += self._heat(best, [j, *rng.choice(searched, 2)], self.signals)
            guesses = [*contest.winners(heats, 2), self.guesser.neighbours(best[0])]
            idle = 0 if contest.enter(guesses, LATER_STEPS) else idle + 1

    def _repair(self) -> None:
        """Chase any wave or bump that averaging hid, while the residuals show one."""
        fine, parts = self.fine, self.roles
        by_chance = 2 * np.log(len(self.data.y))  # the strongest that noise is likely to make
        for _ in range(ROUNDS if len(fine.best) else 0):
            left = self._left_by(fine.best[0])
            waved = parts.turns and left.waves[1].max() > by_chance
            bumped = parts.positions and left.bumps[2].max() > by_chance
            wanted = [*(parts.turns if waved else ()), *(parts.positions if bumped else ())]
            groups = [part for part in parts.features if set(part) & set(wanted)]
            groups += [[j] for j in wanted if [j] not in groups]
            heats = [heat for part in groups for heat in self._heat(fine.best[:1], part, left)]
            if len(parts.turns) > 1 and wanted:
                heats += self._heat(fine.best[:1], self.searched, self.signals, 2)
            guesses = fine.winners(heats, 1) if heats else []
            if parts.turns and not parts.phases:
                guesses.append(self.guesser.neighbours(fine.best[0]))
            if not guesses or not fine.enter(guesses, LATER_STEPS):
                return
