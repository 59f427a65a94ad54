"""Reach the bottom of a valley, and say why if it is no true minimum."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import EPS, Array, column_lengths, length
from curvelab.library.errors import listing
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import gauss_newton
from curvelab.library.maths.least_squares import factor
from curvelab.library.maths.uncertainty import covariance_root
from curvelab.library.solver.guesses import middling
from curvelab.library.solver.sizes import typical_sizes
from curvelab.library.solver.solution import Solution

MOST_STEPS = 40  # from inside a valley; more would mean that it is crawling
FINISHED = 1e-12  # of the residuals' length: steps go on gaining digits after T stops changing
LEVEL = 1e-6  # of the same: a step this short would lower T by one part in 10¹²
TOUCHING = 1e-7  # a parameter with less room than this share of its pull is at its bound
TANGLED = 1e-11  # unit columns that combine to less than this cannot be told apart
INVOLVED = 1e-4  # a smaller weight in such a combination is only rounding
DRIFTING = 0.1  # of the largest step: the parameters to name when a fit runs off
ON_CREASE = 1e-7  # standard errors, within which a minimum on a kink is placed
NO_LOWER = 1e-9  # a new start that gains a smaller share of the loss has found nothing
KINK_STARTS = 4
FAR = 1000  # ranges of x from zero, beyond which the offset is the likelier cause of a tangle
IDLE = 1e-11  # of y: a parameter that cannot move the curve by more has no effect


class Spot:
    """One set of values, and what the ground is like there."""

    def __init__(self, problem: Problem, theta: Array) -> None:
        self.problem, self.theta, self.on_kink = problem, theta, False
        self.r = problem.residuals(theta)
        self.loss = float(np.fmin(self.r @ self.r, np.inf))

    @cached_property
    def _J(self) -> Array:
        return self.problem.jacobian(self.theta)

    @cached_property
    def rounding(self) -> float:
        """How far rounding alone can move the residuals."""
        data = self.problem.data
        return length(EPS * (np.abs(self._J) @ np.abs(self.theta) + np.abs(data.weighted(data.y))))

    @cached_property
    def free(self) -> Array:
        """Which parameters are not being pressed against a bound."""
        if not self.problem.bounds:
            return np.ones(len(self.theta), dtype=bool)
        lengths, (low, high) = column_lengths(self._J), self.problem.limits
        pull = self.r @ self._J / lengths
        room = np.where(pull > 0, high - self.theta, self.theta - low) * lengths
        return room > TOUCHING * np.abs(pull)

    @cached_property
    def _factors(self) -> tuple[Array, Array, Array]:
        """R with unit columns, their lengths before that, and Qᵀr, for the free parameters."""
        R, Qtr = factor(self._J if self.free.all() else self._J[:, self.free], self.r)
        lengths = column_lengths(R)
        R = R / lengths
        R[np.isnan(R)] = Qtr[~np.isfinite(Qtr)] = 0
        return R, lengths, Qtr

    @cached_property
    def _step(self) -> Array:
        """How far a Gauss-Newton step would have each free parameter move the curve."""
        R, _, Qtr = self._factors
        return np.linalg.lstsq(R, Qtr, rcond=gauss_newton.DEPENDENT)[0]

    @cached_property
    def is_level(self) -> bool:
        """At a minimum the residuals are perpendicular to every way that the curve can move."""
        if not np.isfinite(self.loss):
            return False
        allowed = LEVEL * np.sqrt(self.loss) + 8 * self.rounding
        return length(self._factors[0] @ self._step) <= allowed

    @cached_property
    def fault(self) -> str:
        """Why this must not be reported as the answer, or an empty string."""
        problem, free = self.problem, self.free
        if not np.isfinite(self.loss):
            return "The formula is undefined here."
        if not free.any():
            return ""
        names, (R, lengths, _) = np.array(problem.model.names)[free], self._factors
        reach = lengths * np.maximum(np.abs(self.theta), typical_sizes(problem))[free]
        idle = reach <= IDLE * length(problem.data.weighted(problem.data.y))
        idle &= [j in problem.model.nonlinear for j in np.flatnonzero(free)]
        idle |= ~R.any(axis=0)
        if idle.any():
            return (
                f"The data say nothing about {listing(names[idle])}: at the best fit, the curve "
                "does not respond to a change there. The data may lack this shape; try a simpler "
                "model."
            )
        # A curve that runs off to infinity gets tangled too, but only on the way there.
        if self._tangled and (self.is_level or self.on_kink or _elsewhere(problem)._tangled):
            return _why_tangled(problem, self._tangled)
        if not (self.is_level or self.on_kink):
            drifting = listing(names[np.abs(self._step) >= DRIFTING * np.abs(self._step).max()])
            return (
                f"The fit did not converge: {drifting} kept drifting, with no best value in "
                "sight. The data may lack this shape, or show too little of it. Try a simpler "
                "model, bounds or a start, and subtract any large offset from x."
            )
        return ""

    @cached_property
    def _tangled(self) -> list[str]:
        """The parameters whose changes can undo each other."""
        _, sizes, directions = np.linalg.svd(self._factors[0])
        involved = np.abs(directions[sizes < TANGLED]).sum(axis=0) > INVOLVED
        return np.array(self.problem.model.names)[self.free][involved].tolist()

    def solution(self) -> Solution:
        R, lengths, _ = self._factors
        root = np.zeros((len(self.theta), len(R)))
        root[self.free] = covariance_root(R) / lengths[:, None]
        return Solution(self.problem.model, self.theta, root, np.flatnonzero(~self.free).tolist())

    def finished(self) -> "Spot":
        """Where lesson 06's method ends from here. A parameter that meets a bound is held."""
        spot = self
        for _ in range(1 + 2 * len(self.problem.bounds)):
            if not (np.isfinite(spot.loss) and spot.free.any()):
                break
            spot = spot._gauss_newton()
            if spot.is_level:
                break
        return spot

    def _gauss_newton(self) -> "Spot":
        problem, free, (low, high) = self.problem, self.free, self.problem.limits
        held = np.where(self.theta - low < high - self.theta, low, high)

        def whole(values: Array) -> Array:
            if not problem.bounds:
                return values
            theta = held.copy()
            theta[free] = values
            return theta.clip(low, high)

        def jacobian(values: Array) -> Array:
            progress.report("Refining the fit")
            J = problem.jacobian(whole(values))
            return J[:, free] if problem.bounds else J

        run = gauss_newton.iterate(
            lambda values: problem.residuals(whole(values)),
            jacobian,
            self.theta[free],
            damped=True,
            max_steps=MOST_STEPS,
            tolerance=LEVEL if problem.is_rough else FINISHED,
            rounding=self.rounding,
        )
        return Spot(problem, whole(run.iterates[-1]))

    def onto_kink(self) -> "Spot":
        """With abs or max the minimum can lie on a crease, where derivatives are no guide. Nelder
        and Mead's method needs none. It starts again until it finds nothing lower."""
        from scipy.optimize import minimize

        problem, spot, p = self.problem, self, len(self.theta)
        R, lengths, _ = Spot(replace(problem, bounds={}), self.theta)._factors
        errors = np.linalg.pinv(R) / lengths[:, None] * np.sqrt(self.loss / len(self.r))
        options = {"initial_simplex": np.eye(p + 1, p, -1), "xatol": ON_CREASE, "maxfev": 1000 * p}

        def moved(z: Array) -> Spot:
            progress.report("Refining the fit")
            return Spot(problem, (spot.theta + errors @ z).clip(*problem.limits))

        for _ in range(KINK_STARTS):
            found = minimize(
                lambda z: moved(z).loss / self.loss,
                np.zeros(p),
                method="Nelder-Mead",
                options=options,
            )
            before, spot = spot, moved(found.x)
            spot.on_kink = spot.loss >= before.loss * (1 - NO_LOWER)
            if spot.on_kink:
                break
        return spot


def _elsewhere(problem: Problem) -> Spot:
    """Ordinary values, with nothing special about them."""
    shares = np.random.default_rng(0).uniform(0.05, 0.3, len(problem.model.names))
    return Spot(replace(problem, bounds={}), middling(problem) + shares * typical_sizes(problem))


def _why_tangled(problem: Problem, names: list[str]) -> str:
    x, called = problem.data.x, problem.data.predictors.labels[0]
    far = np.abs(problem.data.first_x).min() > FAR * np.ptp(problem.data.first_x)
    if len(names) == 1 or far:
        return (
            f"{listing(names)} cannot be worked out{' with x so far from zero' * bool(far)}. "
            "Subtract an offset from x. If that does not help, a parameter is one too many."
        )
    for name in names if len(x) == 1 else ():
        if name in ("x", "X", "t") or name.lower() == called.lower():
            return (
                f"{name} reads as a parameter here, because the formula already has a variable. "
                "Spell the variable the same way throughout."
            )
    columns = f" (The columns are {listing(x)}.)" if len(x) > 1 else ""
    return (
        f"{listing(names)} cannot be told apart: a change in one is undone by a change in "
        f"another. Check the brackets; then remove one, or put a number for it.{columns}"
    )
