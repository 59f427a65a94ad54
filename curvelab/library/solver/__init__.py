"""What makes the lessons' mathematics safe on any data. Only this file is imported from outside.

A model that is linear in its parameters:
    linear                one least-squares solve, with iterative refinement
    basis                 Chebyshev polynomials in place of ill-conditioned powers
    bounds                the same solve within bounds
    linear_with_noise     the same model, for counts or errors in x
    reparametrisation     coordinates in which it is safe to iterate on such a model

A nonlinear model:
    nonlinear             the plan: find starts, refine each, and choose among the minima
    search                a multistart search for the starts
    initial_guesses       random guesses that suit the formula and the data, drawn with help from
                          parameter_roles, dimensional_analysis and signal_detection
    variable_projection   steps that solve for the linear parameters, for many guesses at once
    canonical_form        the conventional choice among values that draw the same curve
    groups                starts for several runs that share parameters

Either kind:
    residuals             the fit's own loss: T, the deviance or the orthogonal χ²
    levenberg_marquardt   steps down that loss, for many guesses at once
    refinement            the last steps to a minimum, by Gauss-Newton
    candidate             the tests that a point is a true minimum, and identifiable
    covariance            the errors for counts, for errors in x, and at a bound
    profile               intervals that need not be symmetric
    calibration           the x at which a fitted curve has a given height
    subsets               every subset of the predictors, from one factorisation

Throughout, `theta` is a vector of parameters, and `thetas` has one such vector in each row.
A parameter is known by its index in `theta`. The loss is a sum of squared residuals.
"""

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.groups import Grouped
from curvelab.library.inputs.problem import Problem

from .calibration import crossing
from .covariance import released
from .linear import sequential_sums, solve_linear, update_for_rows
from .linear_with_noise import solve_linear_with_noise
from .profile import Profile
from .refinement import refine
from .solution import Solution
from .subsets import subset_sums

__all__ = [
    "Profile",
    "Solution",
    "crossing",
    "released",
    "rough_start",
    "scales",
    "sequential_sums",
    "solve",
    "solve_part",
    "subset_sums",
    "update_for_rows",
]

# The nonlinear parts need sympy, so they load when first called.


def solve(problem: Problem, warm_start: Array | None = None) -> Solution:
    """`warm_start` is the answer to almost the same problem. It may spare a search."""
    problem.check_enough_points()
    model = problem.model
    if model.is_linear:
        return (
            solve_linear(problem) if problem.data.is_ordinary else solve_linear_with_noise(problem)
        )
    from .groups import solve_groups
    from .nonlinear import solve_nonlinear

    if isinstance(model, Grouped):
        return solve_groups(problem, model, warm_start)
    return solve_nonlinear(problem, warm_start)


@np.errstate(all="ignore")
def solve_part(problem: Problem, theta: Array) -> Solution:
    """The fit to some of the points, in the same local minimum as theta, the fit to them all."""
    problem.check_enough_points()
    if not problem.model.is_linear:
        candidate = refine(problem, theta)
        if not candidate.fault:
            return candidate.solution()
    return solve(problem)


def rough_start(problem: Problem) -> Array:
    """Values of the right size, found with no search."""
    from .initial_guesses import default_guess

    return default_guess(problem)


def scales(problem: Problem) -> tuple[Array, list[int]]:
    """Each parameter's typical size, and the indices of those whose zero is arbitrary.

    Those are the positions, such as a peak's centre, and the phases.
    """
    from .dimensional_analysis import typical_sizes
    from .parameter_roles import roles_of

    model = problem.model
    roles = roles_of(model.formula)
    locations = [*roles.positions, *roles.phases]
    if isinstance(model, Grouped):
        locations = model.indices[:, locations].ravel().tolist()
    return typical_sizes(problem), locations
