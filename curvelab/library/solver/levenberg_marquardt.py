"""The Levenberg-Marquardt method, for many guesses at once.

Arrays here have a first axis for the guesses and a last one for the points.
"""

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem

from .residuals import Residuals

MIN_DAMPING = 1e-14  # it keeps every system solvable, and changes little else
FIRST_DAMPING = 1e-2
MAX_DAMPING = 1e4  # a guess that needs more is given up
CONVERGED = 1e-8  # a guess whose loss changes by a smaller fraction has stopped
SAME_MINIMUM = 1e-6  # losses that differ by a smaller fraction


def batch_least_squares(A: Array, b: Array, damping: Array | None = None) -> Array:
    """For each guess, the c that makes c @ A closest to each row of b, by the normal equations.

    `damping` is Marquardt's λ for each guess.
    """
    # Scale each row of A to at most 1, or the squares could overflow, as those of exp(k·year) do.
    sizes = np.maximum(A.max(axis=2), -A.min(axis=2))[:, None, :]
    sizes[sizes == 0] = 1
    A = A / sizes.mT
    # Form the Gram matrix, scale it to a unit diagonal, and add λ to that.
    G = A @ A.mT
    scale = 1 / np.sqrt(np.maximum(np.diagonal(G, axis1=1, axis2=2), 1))[:, None, :]
    G *= scale * scale.mT
    G[np.isnan(G)] = 0
    G += np.multiply.outer(MIN_DAMPING if damping is None else damping, np.eye(A.shape[1]))
    # Solve.
    inverse = np.linalg.inv(G) * scale * scale.mT
    c = b @ A.mT @ inverse
    # One step of iterative refinement wins back what the normal equations cost.
    if damping is None:
        c += (b - c @ A) @ A.mT @ inverse
    return c / sizes


def best_distinct(
    thetas: Array, losses: Array, count: int, tolerance: float = SAME_MINIMUM
) -> tuple[Array, Array]:
    """The best few guesses and their losses. Of those with the same loss, the earliest is kept."""
    order = np.argsort(losses, kind="stable")[: np.isfinite(losses).sum()]
    # In that order, a new group of equal losses starts wherever the loss rises.
    rises = np.diff(losses[order], prepend=-np.inf)
    group_starts = np.flatnonzero(rises > tolerance * losses[order])
    # Keep the smallest original index in each group.
    kept = np.minimum.reduceat(order, group_starts)[:count]
    return thetas[kept], losses[kept]


class LevenbergMarquardt:
    """It moves every parameter, within its bounds, to lower the problem's own loss."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def descend(self, thetas: Array, steps: int) -> tuple[Array, Array]:
        """Move each guess downhill by at most so many steps. Returns the guesses and losses."""
        thetas = thetas.clip(*self.problem.limits)
        r = self.residuals(thetas)
        losses = sums_of_squares(r)
        damping = np.full(len(thetas), FIRST_DAMPING)
        active = np.flatnonzero(np.isfinite(losses))  # the guesses that are still moving
        for _ in range(steps):
            if not len(active):
                break
            progress.report("Searching for a start")
            # Try a damped Gauss-Newton step from each.
            trials = self.after_step(thetas[active], r[active], damping[active])
            trials = trials.clip(*self.problem.limits)
            trial_r = self.residuals(trials)
            trial_losses = sums_of_squares(trial_r)
            # Accept the steps that lower the loss.
            relative_fall = 1 - trial_losses / losses[active]
            better = relative_fall > 0
            accepted = active[better]
            thetas[accepted] = trials[better]
            r[accepted] = trial_r[better]
            losses[accepted] = trial_losses[better]
            # Damp less after a success, and more after a failure.
            damping[active] = np.maximum(damping[active] * np.where(better, 0.1, 20), MIN_DAMPING)
            # Stop the guesses that have converged, or that no step helps.
            finished = (np.abs(relative_fall) < CONVERGED) | (damping[active] >= MAX_DAMPING)
            active = active[~finished]
        return thetas, losses

    def residuals(self, thetas: Array) -> Array:
        return Residuals(self.problem, thetas.T[:, :, None]).r

    def after_step(self, thetas: Array, r: Array, damping: Array) -> Array:
        J = Residuals(self.problem, thetas.T[:, :, None]).J.mT
        # A parameter that the gradient presses against its bound takes no part in the step.
        low, high = self.problem.limits
        is_pressed = np.where(np.vecdot(J, r[:, None]) > 0, thetas >= high, thetas <= low)
        return thetas + batch_least_squares(J * ~is_pressed[:, :, None], r[:, None], damping)[:, 0]


def sums_of_squares(r: Array) -> Array:
    """One for each row, which is infinite where the formula is undefined."""
    return np.fmin(np.vecdot(r, r), np.inf)  # fmin turns NaN into inf
