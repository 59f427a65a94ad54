"""Go from a good start to the local minimum of the fit's own loss, within its bounds."""

from functools import lru_cache

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import Array, column_lengths, length
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import gauss_newton
from curvelab.library.maths.least_squares import factor

from .bounds import bounded_least_squares
from .candidate import Candidate

# Gauss-Newton stops when a step is below a tolerance times the length of the residuals.
TOLERANCE = 1e-12  # steps go on gaining digits after T stops changing
MAX_STEPS = 40  # from so near a minimum, more would mean that it is crawling
# For counts and errors in x it converges only linearly, and soon hands over to SLSQP.
TOLERANCE_WITH_NOISE = 1e-7
MAX_STEPS_WITH_NOISE = 12
SLACK = 1e-9  # counts by which SLSQP may take the curve below zero, so that far tails are free
# For Nelder and Mead's method.
SIMPLEX_TOLERANCE = 1e-7  # in standard errors
RESTARTS = 4
IMPROVEMENT = 1e-9  # a restart that lowers the loss by a smaller fraction has found nothing


def refine(problem: Problem, theta: Array) -> Candidate:
    """Where a descent ends from here. The result's `fault` says if that is no minimum."""
    return descend(Candidate(problem, theta.clip(*problem.limits)), TOLERANCE)


def descend(best: Candidate, tolerance: float) -> Candidate:
    """From a point within the bounds. A parameter whose two bounds are equal stays fixed."""
    problem = best.problem
    if not (np.isfinite(best.loss) and problem.movable.any()):
        return best
    steps = MAX_STEPS
    if not problem.data.is_ordinary:
        steps = MAX_STEPS_WITH_NOISE
        tolerance = max(tolerance, TOLERANCE_WITH_NOISE)
    method = _bounded_gauss_newton if problem.bounds else _gauss_newton
    best, converged = method(best, steps, tolerance)
    if not converged and not problem.data.is_ordinary:
        best = _quasi_newton(best, tolerance)
    if not converged and problem.model.has_kinks and not best.is_stationary:
        best = _nelder_mead(best)
    return best


def _gauss_newton(start: Candidate, steps: int, tolerance: float) -> tuple[Candidate, bool]:
    """Lesson 06's method. Returns where it ends, and whether it converged."""

    @lru_cache(maxsize=1)  # it asks for the residuals, and then the Jacobian, at the same point
    def at(*theta: float) -> Candidate:
        progress.report("Refining the fit")
        return Candidate(start.problem, np.array(theta))

    run = gauss_newton.iterate(
        lambda theta: at(*theta).r,
        lambda theta: at(*theta).J,
        start.theta,
        damped=True,
        max_steps=steps,
        tolerance=tolerance,
        rounding=start.rounding,
    )
    return at(*run.iterates[-1]), run.reason == "converged"


def _bounded_gauss_newton(best: Candidate, steps: int, tolerance: float) -> tuple[Candidate, bool]:
    """The same, where each step is a linear least-squares fit within the bounds."""
    problem = best.problem
    movable = problem.movable
    rounding = best.rounding
    step = np.zeros(len(best.theta))
    for _ in range(steps):
        progress.report("Refining the fit")
        # Linearise, and solve.
        R, Qtr = factor(best.J[:, movable], best.r)
        if not np.isfinite(R).all():
            break
        step[movable] = bounded_least_squares(R, Qtr, (problem.limits - best.theta)[:, movable])
        if length(R @ step[movable]) <= tolerance * length(best.r) + rounding:
            return best, True
        # Damp: halve the step until it helps.
        for _ in range(gauss_newton.MOST_HALVINGS):
            trial = Candidate(problem, (best.theta + step).clip(*problem.limits))
            if length(trial.r) < length(best.r) + rounding:
                break
            step /= 2
        else:
            break
        best = trial
    return best, False


def _whitening(J: Array, movable: Array) -> Array:
    """W, such that the move W @ z counts z in standard errors. It leaves fixed parameters alone."""
    J = np.nan_to_num(J[:, movable])
    lengths = column_lengths(J)
    W = np.zeros((len(movable), len(lengths)))
    W[movable] = np.linalg.pinv(np.linalg.qr(J / lengths, mode="r")) / lengths[:, None]
    return W


def _quasi_newton(start: Candidate, tolerance: float) -> Candidate:
    """scipy's SLSQP, which learns the curvature that Gauss-Newton leaves out.

    It also takes constraints, and so can follow a curve that rests on zero at empty bins.
    """
    from scipy.optimize import minimize

    problem = start.problem
    data = problem.data
    low, high = problem.limits
    is_empty = (data.y == 0) & data.counts
    empty_x = data.rows(is_empty).x
    # The steepness of the residuals at empty bins is no guide to the size of a step.
    J = start.J * np.where(is_empty, np.minimum(start.scale, 1), 1)[:, None]
    W = _whitening(J, problem.movable)
    # Each finite bound is a linear constraint on z, which is scaled to count standard errors.
    is_bound = (np.isfinite(problem.limits) & problem.movable).ravel()
    sizes = np.tile(column_lengths(W.T), 2)
    normals = (np.r_[W, -W] / sizes[:, None])[is_bound]
    room = (np.r_[start.theta - low, high - start.theta] / sizes)[is_bound]

    def theta_at(z: Array) -> Array:
        return (start.theta + W @ z).clip(low, high)

    def half_loss_and_gradient(z: Array) -> tuple[float, Array]:
        progress.report("Refining the fit")
        point = Candidate(problem, theta_at(z))
        r = point.r[~is_empty]
        # An empty bin adds 2μ to the deviance. Here a constraint keeps that from going negative.
        half_loss = r @ r / 2 + problem.model(empty_x, point.theta).sum()
        gradient = problem.model.jacobian(empty_x, point.theta).sum(axis=0) - r @ point.J[~is_empty]
        return np.fmin(half_loss, start.loss + 1e3), np.nan_to_num(gradient @ W)

    constraints = {
        "type": "ineq",
        "fun": lambda z: np.r_[room + normals @ z, problem.model(empty_x, theta_at(z)) + SLACK],
        "jac": lambda z: np.r_[normals, problem.model.jacobian(empty_x, theta_at(z)) @ W],
    }
    found = minimize(
        half_loss_and_gradient,
        np.zeros(W.shape[1]),
        jac=True,
        method="SLSQP",
        constraints=constraints,
        tol=(10 * tolerance) ** 2 * (1 + start.loss),
    )
    end = Candidate(problem, theta_at(found.x))
    return end if end.loss <= start.loss else start


def _nelder_mead(start: Candidate) -> Candidate:
    """With abs or max the minimum can lie on a kink, where derivatives are no guide."""
    from scipy.optimize import minimize

    problem = start.problem
    # Work in z, which counts standard errors, so that a unit simplex suits any problem.
    W = _whitening(start.J, problem.movable) * np.sqrt(start.loss / len(start.r))
    p = W.shape[1]
    simplex = np.eye(p + 1, p, -1)
    options = {"initial_simplex": simplex, "xatol": SIMPLEX_TOLERANCE, "maxfev": 1000 * p}
    best = start

    def moved(z: Array) -> Candidate:
        progress.report("Refining the fit")
        return Candidate(problem, (best.theta + W @ z).clip(*problem.limits))

    def relative_loss(z: Array) -> float:
        return moved(z).loss / start.loss

    # A simplex can collapse too soon, so restart until that finds nothing lower.
    for _ in range(RESTARTS):
        loss_before = best.loss
        best = moved(minimize(relative_loss, np.zeros(p), method="Nelder-Mead", options=options).x)
        best.is_minimum_on_kink = best.loss >= loss_before * (1 - IMPROVEMENT)
        if best.is_minimum_on_kink:
            break
    return best
