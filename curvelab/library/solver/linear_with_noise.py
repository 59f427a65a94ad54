"""A linear model of counts, or with errors in x. Its weights depend on the curve."""

from dataclasses import replace

import numpy as np

from curvelab.library.inputs.problem import Problem

from .candidate import choose
from .covariance import with_working_data
from .levenberg_marquardt import LevenbergMarquardt, best_distinct
from .linear import solve_linear
from .refinement import refine
from .reparametrisation import Reparametrised
from .residuals import approximated
from .solution import Solution

# The search, for errors in x.
MAX_ROWS = 300  # it sees a sample of any more points
MAX_GUESSES = 60
EFFORT = 2000  # guesses times points: the more points, the fewer local minima
STEPS = 15
REFINED = 3  # of the minima that they reach


@np.errstate(all="ignore")
def solve_linear_with_noise(problem: Problem) -> Solution:
    # Start from an ordinary fit, and work in coordinates that it makes well conditioned.
    start = solve_linear(replace(approximated(problem), bounds={}))
    model = Reparametrised(start, map(problem.model.names.index, problem.bounds))
    problem = model.posed_as(problem)
    starts = [model.origin.clip(*problem.limits)]

    # The deviance of a linear model has one minimum. The orthogonal χ² can have several: a weak
    # trend may be best explained by a steep line of either sign.
    if problem.data.sigma_x is not None:
        rng = np.random.default_rng(0)
        sample = problem.rows(rng.permutation(len(problem.data.y))[:MAX_ROWS])
        # For a slope, a Cauchy distribution is a uniform scan of the angle.
        count = min(EFFORT // len(sample.data.y), MAX_GUESSES)
        z = rng.standard_cauchy((count, 1)) * rng.normal(size=(count, len(model.names)))
        guesses = np.r_[starts, model.origin + z @ model.cov_factor.T]
        minima, _ = best_distinct(*LevenbergMarquardt(sample).descend(guesses, STEPS), REFINED)
        starts = [*minima] or starts

    best = choose([refine(problem, theta) for theta in starts])
    return with_working_data(model.translated(best.solution()), best)
