"""Several runs that share parameters: build starts from fits to each run alone, and refine them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from curvelab.library.arrays import Array, column_lengths
from curvelab.library.errors import InputError
from curvelab.library.inputs.groups import Grouped
from curvelab.library.inputs.problem import Problem

from .candidate import choose
from .covariance import with_working_data
from .initial_guesses import default_guess
from .nonlinear import is_doubtful, solve_nonlinear
from .refinement import refine
from .residuals import approximated
from .solution import Solution

DONORS = 3  # the most runs whose own values of the shared parameters are tried for all


@np.errstate(all="ignore")
def solve_groups(problem: Problem, model: Grouped, warm_start: Array | None) -> Solution:
    candidates = []
    if warm_start is not None:
        candidates.append(refine(problem, warm_start))
    if not candidates or is_doubtful(candidates[0], warm_start):
        runs = [_one_run(problem, model, k) for k in range(len(model.labels))]
        alone = [_attempt(run) for run in runs]
        # The runs that fix the shared parameters best each offer their values.
        solved = [solution for solution in alone if solution]
        solved.sort(key=lambda solution: column_lengths(solution.cov_factor[model.shared].T).prod())
        donors = [solution.theta for solution in solved[: DONORS if model.shared else 1]]
        for donor in donors or [default_guess(approximated(runs[0]))]:
            # Hold the shared parameters at those values, and fit each run's own.
            theta = np.empty(len(model.names))
            for indices, run, own in zip(model.indices, runs, alone):
                held = {model.formula.names[j]: (donor[j], donor[j]) for j in model.shared}
                run = replace(run, bounds=run.bounds | held, start={})
                found = _attempt(run, own.theta if own else None) or refine(run, donor)
                theta[indices] = found.theta
            candidates.append(refine(problem, theta))
    best = choose(candidates)
    return with_working_data(best.solution(), best)


def _one_run(problem: Problem, model: Grouped, k: int) -> Problem:
    """Run k alone, with the model that all the runs have in common."""
    names = dict(zip((model.names[j] for j in model.indices[k]), model.formula.names))
    return replace(
        problem,
        model=model.formula,
        data=model.run(problem.data, k),
        start={names[name]: value for name, value in problem.start.items() if name in names},
        bounds={names[name]: pair for name, pair in problem.bounds.items() if name in names},
    )


def _attempt(run: Problem, warm_start: Array | None = None) -> Solution | None:
    """None if the run says too little to be fitted by itself."""
    with suppress(InputError):
        run.check_enough_points()
        return solve_nonlinear(run, warm_start)
    return None
