"""Profile-likelihood intervals (Bates and Watts, Nonlinear Regression Analysis, chapter 6).

Hold one parameter away from its best value, and fit the others again. The interval ends where the
loss has risen by a threshold. Here `height` is the root of the rise over the threshold, so it is 1
at each end. Where ± is exact, it is a straight line that reaches 1 at the Wald interval's ends.
"""

from dataclasses import replace

import numpy as np

from curvelab.library.arrays import Array, column_lengths
from curvelab.library.inputs.problem import Problem

from .candidate import Candidate
from .refinement import descend
from .reparametrisation import Reparametrised
from .residuals import Residuals
from .solution import Solution

PRECISION = 3e-3  # of a Wald half-width, in the other parameters; a height is right to its square
POOR_START = 4  # thresholds above the best fit
SHORTEST_STEP = 1e-10  # of a Wald half-width: at this, the profile has a leap in it
WALL = 3  # a height to which it leaps where the formula breaks down
CLOSE = 3e-4  # from a height this near to 1, a secant step finds the end
MAX_POINTS = 80  # on one side of a profile
GROWTH = 4  # the most by which one step exceeds the last, or shrinks a parameter towards zero
# A profile is open if, this many Wald half-widths out, a step gains under 1/FAR of what is left.
FAR = 50
NEAR_ZERO = 0.02  # of its best value: from here, a parameter may change its sign
RESOLVED = 1e4  # a threshold's root must be this many times the rounding, for a profile to be seen


class Profile:
    """The profiles about a solution, whose covariance must take no account of the bounds."""

    def __init__(self, problem: Problem, solution: Solution, threshold: float) -> None:
        self.problem = problem
        self.solution = solution
        self.threshold = threshold
        self.half_widths = np.sqrt(threshold) * column_lengths(solution.cov_factor.T)

    def _coordinates(self, kept: list[int]) -> tuple[Candidate, Array]:
        """The best fit and its covariance's factor, in coordinates that suit iteration."""
        problem = self.problem
        if not problem.model.is_linear:
            return Candidate(problem, self.solution.theta), self.solution.cov_factor
        kept = [*kept, *map(problem.model.names.index, problem.bounds)]
        model = Reparametrised(self.solution, kept)
        return Candidate(model.posed_as(problem), model.origin), model.cov_factor

    def _is_exact(self, best: Candidate) -> bool:
        """Whether the noise is so near to rounding that no profile can be seen."""
        return not np.sqrt(self.threshold) > RESOLVED * best.rounding

    def _wald_moves(self) -> Array:
        """Row j is the z that takes parameter j to its Wald end, with the others following."""
        return self.solution.cov_factor * self.threshold / self.half_widths[:, None]

    @np.errstate(all="ignore")
    def suspects(self, tolerance: float) -> list[int]:
        """The parameters whose height may miss 1 by more than this at a Wald end. It is quick."""
        problem = self.problem
        moves = np.r_[self._wald_moves(), -self._wald_moves()]
        # A bound that is within reach of one parameter bends the profiles of the others too.
        low, high = problem.limits
        ends = self.solution.theta + moves @ self.solution.cov_factor.T
        best, cov_factor = self._coordinates([])
        if self._is_exact(best):
            return []
        if np.any((ends < low) | (ends > high)) or (problem.bounds and problem.systematics.sources):
            return list(range(len(low)))
        at_ends = Residuals(best.problem, (best.theta + moves @ cov_factor.T).T[:, :, None])
        # One Newton step, across each move, stands for fitting the other parameters again.
        gradients = at_ends.r / at_ends.scale @ self.solution.cov_factor_at(best.x)
        fall = np.vecdot(gradients, gradients) - np.vecdot(gradients, moves) ** 2 / self.threshold
        heights = np.sqrt((at_ends.loss - fall - best.loss) / self.threshold)
        is_fair = np.abs(heights.reshape(2, -1) - 1) <= tolerance
        return np.flatnonzero(~is_fair.all(axis=0)).tolist()

    @np.errstate(all="ignore")
    def interval(self, j: int) -> Array:
        """The two ends for parameter j."""
        problem = self.problem
        sides = np.array([-1, 1])
        wald = self.solution.theta[j] + sides * self.half_widths[j]
        if problem.model.is_linear and problem.data.is_ordinary and not problem.bounds:
            return wald
        best, cov_factor = self._coordinates([j])
        if self._is_exact(best):
            return wald.clip(*problem.limits[:, j])
        move = cov_factor @ self._wald_moves()[j]
        (low, lowest), (high, highest) = (self._end(best, j, side * move) for side in sides)
        for end, farthest in (low, lowest), (high, highest):
            if np.isinf(end) and self._returns_from_infinity(best, j, farthest):
                return problem.limits[:, j]
        if low * high < 0 and self._is_even(best, j):
            return np.sort([0, high if best.theta[j] > 0 else low])
        return np.array([low, high])

    def _is_even(self, best: Candidate, j: int) -> bool:
        """Whether the opposite sign draws the same curve, as for a width. Then 0 is an end."""
        model = best.problem.model
        if j not in model.nonlinear:
            return False
        # A frequency's sign goes with its phase's.
        theta = best.theta.copy()
        theta[model.nonlinear] *= -1
        mirrored = self._fit_others(best, j, -best.theta[j], [best.theta, theta])
        is_near_zero = abs(best.theta[j]) < self.half_widths[j] / FAR
        return not is_near_zero and mirrored.loss - best.loss < PRECISION**2 * self.threshold

    def _returns_from_infinity(self, best: Candidate, j: int, farthest: Array) -> bool:
        """Whether a profile that is open goes on through infinity, to more usual signs.

        Points that barely bend may be fitted by A·exp(−x/τ) + c with both A and τ negative. An
        interval about those values would miss every decay, though decays fit nearly as well.
        """
        problem = best.problem
        if problem.model.is_linear:
            return False
        # Negate the parameters that are on their way to infinity, or to zero.
        mirrored = np.where(np.abs(np.log(np.abs(farthest / best.theta))) > 1, -farthest, farthest)

        def unusualness(theta: Array) -> tuple[int, list[bool]]:
            is_negative = np.delete(theta < 0, problem.model.constants)
            return int(is_negative.sum()), is_negative.tolist()

        is_allowed = np.array_equal(mirrored, mirrored.clip(*problem.limits))
        if not is_allowed or unusualness(mirrored) >= unusualness(farthest):
            return False
        return (
            self._fit_others(best, j, mirrored[j], [mirrored] * 2).loss < best.loss + self.threshold
        )

    def _end(self, best: Candidate, j: int, wald_move: Array) -> tuple[float, Array]:
        """Follow the profile outwards. Returns its end, and the last point that was inside."""
        problem = best.problem
        limit = problem.limits[int(wald_move[j] > 0), j]
        inside = best.theta
        height = new_height = 0.0
        # The next step. It also predicts how the other parameters will follow.
        move = wald_move
        for _ in range(MAX_POINTS):
            if inside[j] == limit or abs(move[j]) <= SHORTEST_STEP * abs(wald_move[j]):
                # A leap that is no wall means that the descent was stuck, and so proves nothing.
                return (inside[j] if new_height > WALL else limit), inside
            # Go no further than the bound, and look closely before crossing zero: 1/τ has a pole.
            target = np.clip(inside[j] + move[j], *problem.limits[:, j])
            is_shrinking = target / inside[j] < 1 / GROWTH and not problem.model.is_linear
            if is_shrinking and inside[j] / best.theta[j] > NEAR_ZERO:
                target = inside[j] / GROWTH
            move = move * (target - inside[j]) / move[j]

            # Fit the other parameters there.
            trial = self._fit_others(best, j, target, [inside + move, inside])
            if _has_jumped(problem, j, inside, trial.theta):
                move = move / GROWTH
                new_height = np.inf
                continue
            new_height = np.sqrt(max(trial.loss - best.loss, 0) / self.threshold)

            # By the secant, this multiple of the step would reach the end.
            gain = new_height - height
            multiple = (1 - height) / gain if gain > 0 else np.inf
            if abs(new_height - 1) < CLOSE and abs(multiple - 1) < 0.5:
                return np.clip(inside[j] + multiple * move[j], *problem.limits[:, j]), inside
            if new_height > 1:  # too far, so try a shorter step
                move = (trial.theta - inside if multiple > 0.5 else move) * max(multiple, 0.1)
                continue
            is_far = abs(move[j]) > FAR * abs(wald_move[j])
            if is_far and gain < (1 - new_height) / FAR:
                break
            move = (trial.theta - inside) * min(multiple - 1, GROWTH)
            inside = trial.theta
            height = new_height
        return limit, inside

    def _fit_others(self, best: Candidate, j: int, value: float, starts: list[Array]) -> Candidate:
        """The best fit with parameter j at this value. The second start is for a poor first one."""
        problem = best.problem
        held = replace(problem, bounds=problem.bounds | {problem.model.names[j]: (value, value)})
        start = Candidate(held, starts[0].clip(*held.limits))
        if start.loss > best.loss + POOR_START * self.threshold:
            start = min(start, Candidate(held, starts[1].clip(*held.limits)), key=lambda c: c.loss)
        # Near an empty bin, Gauss-Newton's steps are short even when there is far to go.
        precision = PRECISION / 100 if problem.data.counts else PRECISION
        return descend(start, precision * np.sqrt(self.threshold / (best.loss + self.threshold)))


def _has_jumped(problem: Problem, j: int, before: Array, after: Array) -> bool:
    """Whether a step has landed in another valley, as from a decay to a growth.

    The mark of that is a linear and a nonlinear parameter, neither of them j, both changing sign.
    """
    flipped = set(np.flatnonzero(before * after < 0).tolist()) - {j}
    nonlinear = flipped.intersection(problem.model.nonlinear)
    return bool(nonlinear and flipped - nonlinear)
