"""A point that may be a minimum of the loss, and the tests that it must pass to be reported."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvelab.library.arrays import EPS, Array, column_lengths, length
from curvelab.library.errors import FitError, listing
from curvelab.library.inputs.groups import Grouped
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import gauss_newton
from curvelab.library.maths.least_squares import factor
from curvelab.library.maths.uncertainty import covariance_root

from .residuals import NEARLY_NONE, Residuals, approximated
from .solution import Solution

STATIONARY = 1e-6  # of the residuals' length: a step this short lowers T by one part in 10¹²
NEGLIGIBLE = 0.01  # standard errors: the same for counts and errors in x, which converge slowly
AS_GOOD = 4  # a rise in χ² of two standard errors, which the data cannot rule out
TIE = 1e-7  # losses that differ by a smaller fraction are equal
AT_BOUND = 1e-7  # a parameter with less room than this fraction of its own step is at its bound
RANK_TOLERANCE = 1e-11  # unit columns that combine to less than this cannot be told apart
INVOLVED = 1e-4  # a smaller weight in such a combination is only rounding
DRIFTING = 0.1  # of the largest step: the parameters to name when a fit does not converge
FAR = 1000  # ranges of x from zero, beyond which the offset is the likelier cause of a lost rank
NO_EFFECT = 1e-11  # of y: a parameter that cannot move the curve by more has no effect


class ScaledQR(NamedTuple):
    """The QR factorisation of a Jacobian, with the columns of R scaled to length 1."""

    R: Array
    lengths: Array  # of the columns, before that
    Qtr: Array  # Qᵀ times the residuals


class Candidate(Residuals):
    """One value of theta, with the loss and its derivatives there."""

    def __init__(self, problem: Problem, theta: Array) -> None:
        super().__init__(problem, theta)
        self.is_minimum_on_kink = False  # which only a method with no derivatives can tell

    @property
    def _y_sizes(self) -> Array:
        """In units of their errors."""
        data = self.problem.data
        return np.sqrt(data.y) if data.counts else np.abs(data.y) / self.scale

    @cached_property
    def rounding(self) -> float:
        """How far rounding alone, in theta and in y, can move the residuals."""
        return length(EPS * (np.abs(self.J) @ np.abs(self.theta) + self._y_sizes))

    @cached_property
    def free(self) -> Array:
        """For each parameter, whether it is free, as opposed to being pressed against a bound."""
        if not self.problem.bounds:
            return np.ones(len(self.theta), dtype=bool)
        low, high = self.problem.limits
        # Measure two things by how far they move the curve: the step that each parameter would
        # take alone, and its room to move in that direction.
        lengths = column_lengths(self.J)
        step = self.r @ self.J / lengths
        room = np.where(step > 0, high - self.theta, self.theta - low) * lengths
        return room > AT_BOUND * np.abs(step)

    @cached_property
    def _free_names(self) -> Array:
        return np.array(self.problem.model.names)[self.free]

    @cached_property
    def qr(self) -> ScaledQR:
        """For the free parameters."""
        R, Qtr = factor(self.J if self.free.all() else self.J[:, self.free], self.r)
        lengths = column_lengths(R)
        R = R / lengths
        R[np.isnan(R)] = 0
        Qtr[~np.isfinite(Qtr)] = 0
        return ScaledQR(R, lengths, Qtr)

    @cached_property
    def _step(self) -> Array:
        """The Gauss-Newton step, as the distance that each free parameter moves the curve."""
        return np.linalg.lstsq(self.qr.R, self.qr.Qtr, rcond=gauss_newton.DEPENDENT)[0]

    @cached_property
    def is_stationary(self) -> bool:
        """Whether the gradient is zero, so that a Gauss-Newton step would not move the curve."""
        if not np.isfinite(self.loss):
            return False
        allowed = STATIONARY * np.sqrt(self.loss) + 8 * self.rounding
        if not self.problem.data.is_ordinary:
            allowed += NEGLIGIBLE + np.sqrt(NEARLY_NONE * len(self.r))
        return length(self.qr.R @ self._step) <= allowed

    @cached_property
    def unidentifiable(self) -> list[str]:
        """The parameters whose changes can undo each other: those in the Jacobian's null space."""
        _, singular_values, vectors = np.linalg.svd(self.qr.R)
        null_space = vectors[singular_values < RANK_TOLERANCE]
        return self._free_names[np.abs(null_space).sum(axis=0) > INVOLVED].tolist()

    def _without_effect(self) -> list[str]:
        """The free parameters that the curve does not respond to."""
        problem = self.problem
        # A linear parameter can make up for a tiny column by being huge, so it fails only at zero.
        is_zero = ~self.qr.R.any(axis=0)
        if problem.model.is_linear:
            return self._free_names[is_zero].tolist()
        is_nonlinear = np.isin(np.flatnonzero(self.free), problem.model.nonlinear)
        sizes = np.maximum(np.abs(self.theta), _typical_sizes(problem))[self.free]
        is_tiny = self.qr.lengths * sizes <= NO_EFFECT * length(self._y_sizes)
        return self._free_names[is_zero | (is_nonlinear & is_tiny)].tolist()

    @cached_property
    def fault(self) -> str:
        """Why this must not be reported as the answer, or an empty string."""
        if not np.isfinite(self.loss):
            return "The formula is undefined here."
        if not self.free.any():
            return ""
        if names := self._without_effect():
            return (
                f"The data say nothing about {listing(names)}: at the best fit, the curve does not "
                "respond to a change there. The data may lack this shape; try a simpler model."
            )
        # A fit that runs off to infinity also loses rank, but at ordinary values it has it all.
        converged = self.is_stationary or self.is_minimum_on_kink
        if self.unidentifiable and (converged or _is_never_identifiable(self.problem)):
            return _why_unidentifiable(self.problem, self.unidentifiable)
        if not converged:
            steps = np.abs(self._step)
            drifting = listing(self._free_names[steps >= DRIFTING * steps.max()])
            return (
                f"The fit did not converge: {drifting} kept drifting, with no best value in "
                "sight. The data may lack this shape, or show too little of it. Try a simpler "
                "model, bounds or a start, and subtract any large offset from x."
            )
        return ""

    def solution(self) -> Solution:
        # A parameter at its bound lies exactly on it, and has a row of zeros in the factor.
        low, high = self.problem.limits
        nearer_bounds = np.where(self.theta - low < high - self.theta, low, high)
        theta = np.where(self.free, self.theta, nearer_bounds)
        cov_factor = np.zeros((len(theta), len(self.qr.R)))
        cov_factor[self.free] = covariance_root(self.qr.R) / self.qr.lengths[:, None]
        return Solution(self.problem.model, theta, cov_factor, np.flatnonzero(~self.free).tolist())

    @property
    def highest_equal_loss(self) -> float:
        """The highest loss that ties with this one, to within rounding."""
        return self.loss * (1 + TIE) + (8 * self.rounding) ** 2

    def loss_plus(self, chi2: float) -> float:
        """A loss that is higher by this χ², with the noise's variance taken as loss / dof."""
        return self.highest_equal_loss * (1 + chi2 / max(len(self.r) - len(self.theta), 1))


def choose(
    candidates: list[Candidate], penalty: Callable[[Candidate], float] = lambda _: 1
) -> Candidate:
    """The lowest true minimum, unless a point that is no minimum lies clearly lower."""
    ranked = sorted(candidates, key=lambda c: np.fmin(c.highest_equal_loss * penalty(c), np.inf))
    for candidate in ranked:
        if not candidate.fault and candidate.loss <= ranked[0].loss_plus(AS_GOOD):
            return candidate
    raise FitError(ranked[0].fault)


# These two need sympy, which a line or a polynomial is spared.


def _typical_sizes(problem: Problem) -> Array:
    from .dimensional_analysis import typical_sizes

    return typical_sizes(problem)


def _is_never_identifiable(problem: Problem) -> bool:
    """Whether the rank is lost even at values of a typical size, with no relation among them."""
    from .initial_guesses import default_guess

    if problem.model.is_linear or isinstance(problem.model, Grouped):
        return False
    problem = replace(approximated(problem), bounds={})
    fractions = np.random.default_rng(0).uniform(0.05, 0.3, len(problem.model.names))
    theta = default_guess(problem) + fractions * _typical_sizes(problem)
    return bool(Candidate(problem, theta).unidentifiable)


def _why_unidentifiable(problem: Problem, names: list[str]) -> str:
    """The message for these parameters, with the likeliest cause."""
    data = problem.data
    columns = data.predictors.names
    is_far = np.abs(data.first_x).min() > FAR * np.ptp(data.first_x)
    if len(names) == 1 or is_far:
        where = " with x so far from zero" if is_far else ""
        return (
            f"{listing(names)} cannot be worked out{where}. "
            "Subtract an offset from x. If that does not help, a parameter is one too many."
        )
    for name in names:
        like_variable = name in ("x", "X", "t") or name.lower() == data.predictors.labels[0].lower()
        if like_variable and len(columns) == 1:
            return (
                f"{name} reads as a parameter here, because the formula already has a variable. "
                "Spell the variable the same way throughout."
            )
    reminder = f" (The columns are {listing(columns)}.)" if len(columns) > 1 else ""
    return (
        f"{listing(names)} cannot be told apart: a change in one is undone by a change in "
        f"another. Check the brackets; then remove one, or put a number for it.{reminder}"
    )
