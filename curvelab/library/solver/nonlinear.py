"""A model that is not linear in its parameters: find starts, refine each, and choose the best."""

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import FitError, UndefinedError
from curvelab.library.inputs.problem import Problem

from .candidate import AS_GOOD, Candidate, choose
from .canonical_form import canonical_form
from .covariance import with_working_data
from .initial_guesses import default_guess
from .levenberg_marquardt import LevenbergMarquardt
from .parameter_roles import roles_of
from .refinement import refine
from .residuals import approximated
from .search import LAST_STEPS, OWN_STEPS, Search, alias_penalty
from .signal_detection import Spacing
from .solution import Solution
from .variable_projection import VariableProjection

WORTH_REFINING = 25  # a start that is behind by less than this χ² may yet overtake
MOVED = 50  # a fall in χ² from a warm start that shows the data to be unlike the earlier ones
# A start may have misled if the residuals hold more than this fraction of y's sum of squares,
UNEXPLAINED = 0.2
# or if their autocorrelation is above this, or above what chance would give.
AUTOCORRELATION = 0.3


@np.errstate(all="ignore")
def solve_nonlinear(problem: Problem, warm_start: Array | None) -> Solution:
    """Fit from the warm start or the user's. Search if there is none, or if it is in doubt."""
    names = problem.model.names
    candidates = []
    if warm_start is not None:
        candidates.append(refine(problem, warm_start))
    elif len(problem.start) == len(names):
        start = np.array([[problem.start[name] for name in names]])
        is_plain = problem.data.is_ordinary and not problem.bounds
        method = VariableProjection if is_plain else LevenbergMarquardt
        (theta,), _ = method(problem).descend(start, LAST_STEPS if is_plain else OWN_STEPS)
        candidates.append(_canonical(refine(problem, theta)))

    if (
        candidates
        and not is_doubtful(candidates[0], warm_start)
        and _alias_penalty(candidates[0]) == 1
    ):
        best = candidates[0]
    else:
        best = _canonical(choose(_with_search(problem, candidates), _alias_penalty))
    return with_working_data(best.solution(), best)


def _with_search(problem: Problem, candidates: list[Candidate]) -> list[Candidate]:
    """These candidates, and those that a search finds. Each has a finite loss."""
    search = Search(problem)
    # Refine each minimum that could beat the best sound one.
    for theta in search.minima():
        limit = min(
            (c.loss_plus(WORTH_REFINING) for c in candidates if not c.fault), default=np.inf
        )
        if Candidate(problem, theta).loss < limit:
            candidates.append(refine(problem, theta))
    candidates = [c for c in candidates if np.isfinite(c.loss)]
    if not candidates:
        raise _why_undefined(approximated(problem))
    # If none is sound, look for one that is nearly as good.
    limit = min(c.loss_plus(AS_GOOD) for c in candidates)
    for theta in search.runners_up():
        if any(c.loss <= limit and not c.fault for c in candidates):
            break
        if Candidate(problem, theta).loss <= limit:
            candidates.append(refine(problem, theta))
    return candidates


def _canonical(candidate: Candidate) -> Candidate:
    """The same minimum, with conventional signs and order."""
    if candidate.fault:
        return candidate
    theta = canonical_form(candidate.problem, candidate.theta)
    if theta is candidate.theta:
        return candidate
    equivalent = refine(candidate.problem, theta)
    if equivalent.loss <= candidate.highest_equal_loss and not equivalent.fault:
        return equivalent
    return candidate


def _alias_penalty(candidate: Candidate) -> float:
    problem = candidate.problem
    if not roles_of(problem.model.formula).frequencies:
        return 1
    return alias_penalty(problem, Spacing(problem.data.first_x), candidate.theta[None])[0]


def is_doubtful(candidate: Candidate, warm_start: Array | None) -> bool:
    """Whether a start has led to no minimum, or may have led to the wrong one."""
    if candidate.fault:
        return True
    problem = candidate.problem
    if warm_start is not None and Candidate(problem, warm_start).loss > candidate.loss_plus(MOVED):
        return True
    data = approximated(problem).data
    r = candidate.r[np.lexsort([*data.x.values()])]  # along x, within each run if there are runs
    has_pattern = r[1:] @ r[:-1] > min(AUTOCORRELATION, 2 / np.sqrt(len(r))) * candidate.loss
    deviations = data.weighted(data.y - data.y.mean())
    return bool(has_pattern or candidate.loss > UNEXPLAINED * (deviations @ deviations))


def _why_undefined(problem: Problem) -> FitError:
    """The error for a formula that had no finite loss. It names a point, if one is to blame."""
    x = problem.data.x
    defined = np.isfinite(problem.model(x, default_guess(problem)))
    if defined.any() and not defined.all():
        row = int(defined.argmin())
        return UndefinedError(row, {name: values[row] for name, values in x.items()})
    return FitError(
        "The formula is undefined or overflows, for every value tried. Check for logarithms, "
        "roots or powers of negative x, and subtract any large offset."
    )
