"""The sum of squares over the nonlinear parameters alone, for many guesses at once.

For each guess at those, the rest follow from one linear solve. That is variable projection (Golub
and Pereyra, SIAM J. Numer. Anal. 10, 1973), with Kaufman's simpler step (BIT 15, 1975). It
straightens the long curved valleys in which plain Gauss-Newton crawls.

Arrays here have a first axis for the guesses and a last one for the points.
"""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
import sympy as sp

from curvelab.library import progress
from curvelab.library.arrays import Array
from curvelab.library.inputs.formula import Compiled, Formula
from curvelab.library.inputs.problem import Problem
from curvelab.library.solver.roles import roles

BATCH = 2**16  # values of the curve at a time, so that the work stays in the processor's cache
SAFEGUARD = 1e-14  # damping that keeps every system solvable, and changes little else
FIRST_DAMPING, HOPELESS_DAMPING = 1e-2, 1e4
PINNED = 1e-4  # of the usual sigma: a finer one would swamp the normal equations, so it waits
SETTLED = 1e-8  # a guess whose loss changes by a smaller share has stopped


@lru_cache(maxsize=128)
def _columns(model: Formula, waves: tuple[tuple[int, int], ...]) -> Compiled:
    """The part with no linear parameter; each linear term; and each wave a quarter turn on."""
    zero = {model.params[j]: sp.S.Zero for j in (*model.linear, *dict(waves))}
    turned = [model.terms[k].xreplace({model.params[j]: sp.pi / 2}) for j, k in waves]
    plain = [model.expr, *(model.terms[j] for j in model.linear)]
    return model.compile([*(part.xreplace(zero) for part in plain), *turned])


def _damped_solve(A: Array, b: Array, damping: Array | None = None) -> Array:
    """For each guess, the weights of the rows of A that come closest to each row of b."""
    sizes = np.maximum(A.max(axis=2), -A.min(axis=2))[:, None, :]
    sizes[sizes == 0] = 1
    A = A / sizes.mT  # or the squares could overflow, as those of exp(k·year) do
    G = A @ A.mT
    scale = 1 / np.sqrt(np.maximum(np.diagonal(G, axis1=1, axis2=2), 1))[:, None, :]
    G *= scale * scale.mT
    G[np.isnan(G)] = 0
    G += np.multiply.outer(SAFEGUARD if damping is None else damping, np.eye(A.shape[1]))
    inverse = np.linalg.inv(G) * scale * scale.mT
    c = b @ A.mT @ inverse
    if damping is None:  # win back what the safeguard and the normal equations cost
        c += (b - c @ A) @ A.mT @ inverse
    return c / sizes


class Landscape:
    def __init__(self, problem: Problem) -> None:
        if (sigma := problem.data.sigma) is not None:
            eased = np.maximum(sigma, PINNED * np.sort(sigma)[len(sigma) // 2])
            problem = replace(problem, data=replace(problem.data, sigma=eased))
        self.problem, self.data, self.model = problem, problem.data, problem.model.formula
        self.roles, names = roles(self.model), self.model.names
        unbounded = {j for j, name in enumerate(names) if name not in problem.bounds}
        self.waves = tuple(pair for pair in self.roles.amplitudes.items() if set(pair) <= unbounded)
        self.solved = [*self.model.linear, *dict(self.waves)]
        self.searched = [j for j in range(len(names)) if j not in self.solved]
        self.turning = [j for j in self.roles.phases if j in unbounded]

    @cached_property
    def _batch(self) -> int:
        return max(1, BATCH // len(self.data.y))

    def project(self, thetas: Array) -> tuple[Array, Array]:
        """Give each guess its best linear parameters. Returns the guesses and their losses."""
        thetas, losses = thetas.clip(*self.problem.limits), np.empty(len(thetas))
        for at in range(0, len(thetas), self._batch):
            progress.report("Searching for a start")
            r = self._project(thetas[at : at + self._batch])
            losses[at : at + self._batch] = np.vecdot(r, r)
        return thetas, np.fmin(losses, np.inf)

    def _project(self, thetas: Array) -> Array:
        """Fills in `thetas`, and returns their residuals."""
        data = self.data
        parts = _columns(self.model, self.waves)(data.x, thetas.T[:, :, None])
        stack = np.empty((len(thetas), len(parts), len(data.y)))
        for j, part in enumerate([data.y - parts[0], *parts[1:]]):
            stack[:, j] = data.weighted(part)
        r, A = stack[:, :1], stack[:, 1:]
        if self.solved:
            c = _damped_solve(A, r)
            r, thetas[:, self.solved] = r - c @ A, c[:, 0]
        for j, k in self.waves:
            sines, cosines = thetas[:, j].copy(), thetas[:, k].copy()
            thetas[:, j], thetas[:, k] = np.arctan2(sines, cosines), np.hypot(sines, cosines)
        if self.turning:
            thetas[:, self.turning] = (thetas[:, self.turning] + np.pi) % (2 * np.pi) - np.pi
        if self.problem.bounds:
            thetas[:] = thetas.clip(*self.problem.limits)
            return self.problem.residuals(thetas.T[:, :, None])
        return r[:, 0]

    def descend(self, thetas: Array, steps: int) -> tuple[Array, Array]:
        """Levenberg-Marquardt: Gauss-Newton steps, damped less after each that helps and more
        after each that does not. Returns the guesses and their losses."""
        thetas = thetas.clip(*self.problem.limits)
        r = self._project(thetas)
        losses, damping = np.fmin(np.vecdot(r, r), np.inf), np.full(len(thetas), FIRST_DAMPING)
        moving = np.flatnonzero(np.isfinite(losses))
        for _ in range(steps if self.searched else 0):
            if not len(moving):
                break
            progress.report("Searching for a start")
            trial = self._stepped(thetas[moving], r[moving], damping[moving])
            new_r = self._project(trial)
            new_losses = np.vecdot(new_r, new_r)
            gain = 1 - new_losses / losses[moving]
            better = gain > 0
            kept = moving[better]
            thetas[kept], r[kept], losses[kept] = trial[better], new_r[better], new_losses[better]
            damping[moving] = np.maximum(damping[moving] * np.where(better, 0.1, 20), SAFEGUARD)
            moving = moving[~(np.abs(gain) < SETTLED) & (damping[moving] < HOPELESS_DAMPING)]
        return thetas, losses

    def _stepped(self, thetas: Array, r: Array, damping: Array) -> Array:
        J = self.data.weighted(self.model.jacobian(self.data.x, thetas.T[:, :, None]).mT)
        A, B = J[:, self.solved], J[:, self.searched]
        if self.solved:  # what the linear parameters can absorb is no reason to move
            B -= _damped_solve(A, B) @ A
        thetas[:, self.searched] += _damped_solve(B, r[:, None], damping)[:, 0]
        return thetas.clip(*self.problem.limits)
