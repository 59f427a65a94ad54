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

from .levenberg_marquardt import LevenbergMarquardt, batch_least_squares, sums_of_squares
from .parameter_roles import roles_of

CHUNK = 2**16  # values of the curve at a time, so that the work stays in the processor's cache
SIGMA_FLOOR = 1e-4  # of the median sigma; a smaller one would swamp the normal equations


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


class VariableProjection(LevenbergMarquardt):
    """A linear solve finds the `eliminated` parameters. The `searched` ones need guesses.

    The problem must be an ordinary one, with weights that do not depend on the curve.
    """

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
            losses[chunk] = sums_of_squares(self.residuals(thetas[chunk]))
        return thetas, losses

    def residuals(self, thetas: Array) -> Array:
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
            c = batch_least_squares(A, r)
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

    def after_step(self, thetas: Array, r: Array, damping: Array) -> Array:
        if not self.searched:
            return thetas
        J = self.data.weighted(self.model.jacobian(self.data.x, thetas.T[:, :, None]).mT)
        # Kaufman's Jacobian: take from the searched columns what the eliminated ones can absorb.
        B = J[:, self.searched]
        if self.eliminated:
            A = J[:, self.eliminated]
            B -= batch_least_squares(A, B) @ A
        thetas[:, self.searched] += batch_least_squares(B, r[:, None], damping)[:, 0]
        return thetas
