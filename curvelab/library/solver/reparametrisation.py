"""A linear model in well-conditioned coordinates, for the methods that must iterate on it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.inputs.problem import Problem

from .linear import LinearSolution
from .solution import Solution


class Reparametrised:
    """It acts as a model whose parameters are u. At u = `origin` it is the solution's curve.

    The `kept` entries of u are the model's own parameters, so that bounds on them still apply.
    Each of the others counts standard errors, in a direction that is independent of all the rest.
    """

    is_linear = True
    has_kinks = False
    nonlinear = ()

    def __init__(self, solution: Solution, kept: Iterable[int]) -> None:
        assert isinstance(solution, LinearSolution)
        self.solution: LinearSolution = solution
        self.names = solution.model.names
        is_kept = np.isin(np.arange(len(self.names)), list(kept))
        self.origin = np.where(is_kept, solution.theta, 0)
        # The covariance's factor L gives theta's change for a move z. Keep its rows for the kept
        # entries, and replace the others by an orthonormal basis of the moves that those ignore.
        self.cov_factor = solution.cov_factor.copy()
        Q = np.linalg.qr(self.cov_factor[is_kept].T, mode="complete").Q
        self.cov_factor[~is_kept] = Q.T[is_kept.sum() :]
        self._to_z = np.linalg.inv(self.cov_factor)
        self._to_c = solution.c_factor @ self._to_z

    def _coefficients(self, u: Array) -> Array:
        """In the solution's basis. Like u, they run along the first axis."""
        return (self.solution.c + (u.T - self.origin) @ self._to_c.T).T

    def __call__(self, x: Columns, u: Array) -> Array:
        return self.solution.basis.curve(x, self._coefficients(u))

    def derivative(self, x: Columns, u: Array) -> Array:
        return self.solution.basis.derivative(x, self._coefficients(u))

    def jacobian(self, x: Columns, u: Array) -> Array:
        return self.solution.basis.design_matrix(x) @ self._to_c

    def posed_as(self, problem: Problem) -> Problem:
        """The problem, with this in place of its model."""
        model: Any = self
        return replace(problem, model=model)

    def translated(self, found: Solution) -> Solution:
        """A solution in terms of u, as one in terms of the model's own parameters."""
        solution = self.solution.moved(self._to_z @ (found.theta - self.origin))
        solution.theta[found.at_bound] = found.theta[found.at_bound]
        solution = solution.with_cov_factor_times(self._to_z @ found.cov_factor)
        return replace(solution, at_bound=found.at_bound)
