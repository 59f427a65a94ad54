"""Go from a good start to the local minimum, with every digit that can be had."""

from dataclasses import replace

import numpy as np

from curvelab.library import progress
from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem
from curvelab.library.maths import gauss_newton

from .candidate import STATIONARY, Candidate

MAX_STEPS = 40  # from so near a minimum, more would mean that it is crawling
TOLERANCE = 1e-12  # of the residuals' length: steps go on gaining digits after T stops changing
# For Nelder and Mead's method.
SIMPLEX_TOLERANCE = 1e-7  # in standard errors
RESTARTS = 4
IMPROVEMENT = 1e-9  # a restart that lowers the loss by a smaller fraction has found nothing


def refine(problem: Problem, theta: Array) -> Candidate:
    """Where lesson 06's method ends from here. The result's `fault` says if that is no minimum."""
    candidate = Candidate(problem, theta)
    # Each pass settles anew which parameters are at a bound, and moves the others.
    for _ in range(1 + 2 * len(problem.bounds)):
        if not (np.isfinite(candidate.loss) and candidate.free.any()):
            break
        candidate = _gauss_newton(candidate)
        if candidate.is_stationary:
            break
    is_stuck = np.isfinite(candidate.loss) and not candidate.is_stationary
    if is_stuck and problem.model.formula.has_kinks:
        return _nelder_mead(candidate)
    return candidate


def _gauss_newton(start: Candidate) -> Candidate:
    """Move the free parameters. Each of the others stays on its nearer bound."""
    problem = start.problem
    low, high = problem.limits
    nearer_bounds = np.where(start.theta - low < high - start.theta, low, high)

    def theta_from(free_values: Array) -> Array:
        if not problem.bounds:
            return free_values
        theta = nearer_bounds.copy()
        theta[start.free] = free_values
        return theta.clip(low, high)

    def jacobian(free_values: Array) -> Array:
        progress.report("Refining the fit")
        J = problem.jacobian(theta_from(free_values))
        return J[:, start.free] if problem.bounds else J

    run = gauss_newton.iterate(
        lambda free_values: problem.residuals(theta_from(free_values)),
        jacobian,
        start.theta[start.free],
        damped=True,
        max_steps=MAX_STEPS,
        tolerance=STATIONARY if problem.is_rough else TOLERANCE,
        rounding=start.rounding,
    )
    return Candidate(problem, theta_from(run.iterates[-1]))


def _nelder_mead(start: Candidate) -> Candidate:
    """With abs or max the minimum can lie on a kink, where derivatives are no guide."""
    from scipy.optimize import minimize

    problem = start.problem
    p = len(start.theta)
    # Work in z, which counts standard errors, so that a unit simplex suits any problem.
    R, lengths, _ = Candidate(replace(problem, bounds={}), start.theta).qr
    cov_factor = np.linalg.pinv(R) / lengths[:, None] * np.sqrt(start.loss / len(start.r))
    simplex = np.eye(p + 1, p, -1)
    options = {"initial_simplex": simplex, "xatol": SIMPLEX_TOLERANCE, "maxfev": 1000 * p}
    best = start

    def moved(z: Array) -> Candidate:
        progress.report("Refining the fit")
        return Candidate(problem, (best.theta + cov_factor @ z).clip(*problem.limits))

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
