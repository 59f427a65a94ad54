"""Minimise the loss over the nonlinear parameters alone, for many guesses at once.

For each guess at those, the rest follow from one linear solve. That is variable projection (Golub
and Pereyra, SIAM J. Numer. Anal. 10, 1973), with Kaufman's simpler step (BIT 15, 1975). It
straightens the long curved valleys in which plain Gauss-Newton crawls.

Arrays here have a first axis for the guesses and a last one for the points.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy as sp

from curvelab.library import progress
from curvelab.library.arrays import Array
from curvelab.library.inputs.formula import Compiled, Formula
from curvelab.library.inputs.problem import Problem

from .parameter_roles import roles_of

CHUNK = 2**16  # values of the curve at a time, so that the work stays in the processor's cache
MIN_DAMPING = 1e-14  # it keeps every system solvable, and changes little else
FIRST_DAMPING = 1e-2
MAX_DAMPING = 1e4  # a guess that needs more is given up
SIGMA_FLOOR = 1e-4  # of the median sigma; a smaller one would swamp the normal equations
CONVERGED = 1e-8  # a guess whose loss changes by a smaller fraction has stopped


@lru_cache(maxsize=128)
def _offset_and_basis(model: Formula, sinusoids: tuple[tuple[int, int], ...]) -> Compiled:
    """Compile [f₀, g₁, g₂, …], where the model is f₀ + Σ cⱼgⱼ and the cⱼ enter linearly.

    `sinusoids` pairs the index of a phase φ with that of its amplitude A; φ is in no other term.
    Since A sin(u + φ) = A cos φ · sin u + A sin φ · cos u, each pair adds cos u at the end.
    """
    phases = [phase for phase, _ in sinusoids]
    zeros = {model.params[j]: sp.S.Zero for j in (*model.linear, *phases)}
    # f₀ is what remains with every cⱼ at zero, and gⱼ is the derivative by cⱼ.
    parts = [model.expr, *(model.terms[j] for j in model.linear)]
    quadratures = [
        model.terms[amplitude].xreplace({model.params[phase]: sp.pi / 2})
        for phase, amplitude in sinusoids
    ]
    return model.compile([*(part.xreplace(zeros) for part in parts), *quadratures])


def _least_squares(A: Array, b: Array, damping: Array | None = None) -> Array:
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


class VariableProjection:
    """A linear solve finds the `eliminated` parameters. The `searched` ones need guesses."""

    def __init__(self, problem: Problem) -> None:
        sigma = problem.data.sigma
        if sigma is not None:  # the final refinement uses the true ones
            floor = SIGMA_FLOOR * np.sort(sigma)[len(sigma) // 2]
            problem = replace(problem, data=replace(problem.data, sigma=np.maximum(sigma, floor)))
        self.problem = problem
        self.data = problem.data
        self.model = problem.model.formula
        self.roles = roles_of(self.model)
        names = self.model.names
        unbounded = {j for j, name in enumerate(names) if name not in problem.bounds}
        self.free_phases = [j for j in self.roles.phases if j in unbounded]
        # The pairs of a phase and its amplitude, which the linear solve finds together.
        self.sinusoids = tuple(
            pair for pair in self.roles.amplitudes.items() if unbounded.issuperset(pair)
        )
        self.eliminated = [*self.model.linear, *(phase for phase, _ in self.sinusoids)]
        self.searched = [j for j in range(len(names)) if j not in self.eliminated]

    def project(self, thetas: Array) -> tuple[Array, Array]:
        """Give each guess its best linear parameters. Returns the guesses and their losses."""
        thetas = thetas.clip(*self.problem.limits)
        losses = np.empty(len(thetas))
        size = max(1, CHUNK // len(self.data.y))
        for first in range(0, len(thetas), size):
            progress.report("Searching for a start")
            chunk = slice(first, first + size)
            losses[chunk] = _losses(self._project_in_place(thetas[chunk]))
        return thetas, losses

    def _project_in_place(self, thetas: Array) -> Array:
        """Writes the eliminated parameters into `thetas`, and returns their residuals."""
        data = self.data
        # Build each guess's linear problem: the target r, and the design's columns as rows of A.
        offset, *columns = _offset_and_basis(self.model, self.sinusoids)(
            data.x, thetas.T[:, :, None]
        )
        stack = np.empty((len(thetas), 1 + len(columns), len(data.y)))
        for j, values in enumerate([data.y - offset, *columns]):
            stack[:, j] = data.weighted(values)
        r = stack[:, :1]
        A = stack[:, 1:]
        # Solve it.
        if self.eliminated:
            c = _least_squares(A, r)
            thetas[:, self.eliminated] = c[:, 0]
            r = r - c @ A
        # For a sinusoid, that gave A sin φ and A cos φ. Turn them into φ and A.
        for j, k in self.sinusoids:
            sines, cosines = thetas[:, [j, k]].T
            thetas[:, j] = np.arctan2(sines, cosines)
            thetas[:, k] = np.hypot(sines, cosines)
        # Bring each phase within ±π.
        phases = thetas[:, self.free_phases]
        thetas[:, self.free_phases] = (phases + np.pi) % (2 * np.pi) - np.pi
        # The solve took no account of bounds, so clip, and work out the residuals again.
        if self.problem.bounds:
            thetas[:] = thetas.clip(*self.problem.limits)
            return self.problem.residuals(thetas.T[:, :, None])
        return r[:, 0]

    def levenberg_marquardt(self, thetas: Array, steps: int) -> tuple[Array, Array]:
        """Move each guess downhill by at most so many steps. Returns the guesses and losses."""
        thetas = thetas.clip(*self.problem.limits)
        r = self._project_in_place(thetas)
        losses = _losses(r)
        damping = np.full(len(thetas), FIRST_DAMPING)
        active = np.flatnonzero(np.isfinite(losses))  # the guesses that are still moving
        for _ in range(steps):
            if not (self.searched and len(active)):
                break
            progress.report("Searching for a start")
            # Try a damped Gauss-Newton step from each.
            trials = self._after_step(thetas[active], r[active], damping[active])
            trial_r = self._project_in_place(trials)
            trial_losses = _losses(trial_r)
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

    def _after_step(self, thetas: Array, r: Array, damping: Array) -> Array:
        J = self.data.weighted(self.model.jacobian(self.data.x, thetas.T[:, :, None]).mT)
        # Kaufman's Jacobian: take from the searched columns what the eliminated ones can absorb.
        B = J[:, self.searched]
        if self.eliminated:
            A = J[:, self.eliminated]
            B -= _least_squares(A, B) @ A
        thetas[:, self.searched] += _least_squares(B, r[:, None], damping)[:, 0]
        return thetas.clip(*self.problem.limits)


def _losses(r: Array) -> Array:
    """Each row's sum of squares, which is infinite where the formula is undefined."""
    return np.fmin(np.vecdot(r, r), np.inf)  # fmin turns NaN into inf
