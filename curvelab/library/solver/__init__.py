"""What makes the lessons' mathematics safe on any data. Only this file is imported from outside.

A model that is linear in its parameters:
    linear                one least-squares solve, with iterative refinement
    basis                 Chebyshev polynomials in place of ill-conditioned powers
    bounds                the same solve within bounds

A nonlinear model:
    nonlinear             the plan: find starts, refine each, and choose among the minima
    search                a multistart search for the starts
    initial_guesses       random guesses that suit the formula and the data, drawn with help from
                          parameter_roles, dimensional_analysis and signal_detection
    variable_projection   Levenberg-Marquardt steps, for many guesses at once
    refinement            the last steps to a minimum, by Gauss-Newton
    candidate             the tests that a point is a true minimum, and identifiable
    canonical_form        the conventional choice among values that draw the same curve

Either kind:
    reweighting           counts and errors in x, by way of ordinary weighted fits
    calibration           the x at which a fitted curve has a given height
    subsets               every subset of the predictors, from one factorisation

Throughout, `theta` is a vector of parameters, and `thetas` has one such vector in each row.
A parameter is known by its index in `theta`. The loss is the weighted sum of squared residuals.
"""

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem

from .calibration import crossing
from .linear import sequential_sums, solve_linear, update_for_rows
from .reweighting import solve_by_reweighting
from .solution import Solution
from .subsets import subset_sums

__all__ = [
    "Solution",
    "crossing",
    "rough_start",
    "scales",
    "sequential_sums",
    "solve",
    "subset_sums",
    "update_for_rows",
]

# The nonlinear parts need sympy, so they load when first called.


def solve(problem: Problem, warm_start: Array | None = None) -> Solution:
    """`warm_start` is the answer to almost the same problem. It spares a nonlinear fit's search."""
    problem.check_enough_points()
    if not problem.data.is_ordinary:
        return solve_by_reweighting(problem, warm_start, solve)
    if problem.model.is_linear:
        return solve_linear(problem)
    from .nonlinear import solve_nonlinear

    return solve_nonlinear(problem, warm_start)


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

    roles = roles_of(problem.model.formula)
    return typical_sizes(problem), [*roles.positions, *roles.phases]
