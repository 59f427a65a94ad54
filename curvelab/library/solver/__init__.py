"""What makes the lessons' mathematics safe on any data. Nothing outside reaches past this file.

linear, basis, bounds     least squares on well-spread columns
nonlinear, minimum        Gauss-Newton from good starts, and the proof that it arrived
search, landscape         the good starts, from guesses that descend together
guesses, sizes, signals   what the formula and the data suggest
roles, twins              the parts that parameters play, and values that draw the same curve
noise                     counts and errors in x, by way of ordinary fits
subsets                   every subset of the predictors from one factorisation
"""

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem
from curvelab.library.solver.calibration import crossing
from curvelab.library.solver.linear import sequential_sums, solve_linear, update_for_rows
from curvelab.library.solver.noise import solve_with_noise
from curvelab.library.solver.solution import Solution
from curvelab.library.solver.subsets import subset_sums

__all__ = [
    "Solution",
    "crossing",
    "rough_start",
    "scales",
    "sequential_sums",
    "update_for_rows",
    "solve",
    "subset_sums",
]

# The nonlinear parts need sympy, so they load when first called.


def solve(problem: Problem, warm_start: Array | None = None) -> Solution:
    """`near` is the answer to almost the same problem, which spares a nonlinear fit its search."""
    problem.check_enough_points()
    if not problem.data.is_ordinary:
        return solve_with_noise(problem, warm_start, solve)
    if problem.model.is_linear:
        return solve_linear(problem)
    from curvelab.library.solver.nonlinear import solve_nonlinear

    return solve_nonlinear(problem, warm_start)


def rough_start(problem: Problem) -> Array:
    """Values of the right size, found with no search."""
    from curvelab.library.solver.guesses import middling

    return middling(problem)


def scales(problem: Problem) -> tuple[Array, list[int]]:
    """Each parameter's typical size, and the places of those whose zero is arbitrary: a centre
    or a phase."""
    from curvelab.library.solver.roles import roles
    from curvelab.library.solver.sizes import typical_sizes

    parts = roles(problem.model.formula)
    return typical_sizes(problem), [*parts.positions, *parts.phases]
