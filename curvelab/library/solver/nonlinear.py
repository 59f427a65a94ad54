"""A model that is not linear in its parameters: find starts, refine each, and choose the best."""

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import FitError, UndefinedError
from curvelab.library.inputs.problem import Problem

from .candidate import Candidate
from .canonical_form import canonical_form
from .initial_guesses import default_guess
from .parameter_roles import roles_of
from .refinement import refine
from .search import LAST_STEPS, Search, alias_penalty
from .signal_detection import Spacing
from .solution import Solution
from .variable_projection import VariableProjection

WORTH_REFINING = 25  # a start that is behind by less than this χ² may yet overtake
AS_GOOD = 4  # a rise in χ² of two standard errors, which the data cannot rule out
TIE = 1e-7  # losses that differ by a smaller fraction are equal
# A start may have misled if the residuals hold more than this fraction of y's sum of squares,
UNEXPLAINED = 0.2
# or if their autocorrelation is above this, or above what chance would give.
AUTOCORRELATION = 0.3


@np.errstate(all="ignore")
def solve_nonlinear(problem: Problem, warm_start: Array | None) -> Solution:
    """Fit from the warm start, or from the user's start, or else by a search."""
    names = problem.model.names
    candidates = []
    # A start that leads to a sound minimum needs no search.
    if warm_start is not None:
        candidate = refine(problem, warm_start)
        if not candidate.fault:
            return candidate.solution()
        candidates.append(candidate)
    elif len(problem.start) == len(names):
        start = np.array([[problem.start[name] for name in names]])
        (theta,), _ = VariableProjection(problem).levenberg_marquardt(start, LAST_STEPS)
        candidate = _canonical(refine(problem, theta))
        if not candidate.fault and not _is_doubtful(candidate):
            return candidate.solution()
        candidates.append(candidate)
    # Search, and refine each minimum that could beat the best sound one so far.
    for theta in Search(problem).minima():
        best_loss = min((c.loss for c in candidates if not c.fault), default=np.inf)
        if problem.loss(theta) < _plus_chi2(problem, best_loss, WORTH_REFINING):
            candidates.append(refine(problem, theta))
    return _canonical(_choose(problem, candidates)).solution()


def _canonical(candidate: Candidate) -> Candidate:
    """The same minimum, with conventional signs and order."""
    if candidate.fault:
        return candidate
    theta = canonical_form(candidate.problem, candidate.theta)
    if theta is candidate.theta:
        return candidate
    equivalent = refine(candidate.problem, theta)
    if equivalent.loss <= _highest_equal_loss(candidate) and not equivalent.fault:
        return equivalent
    return candidate


def _highest_equal_loss(candidate: Candidate) -> float:
    """The highest loss that ties with this candidate's, to within rounding."""
    return candidate.loss * (1 + TIE) + (8 * candidate.rounding) ** 2


def _plus_chi2(problem: Problem, loss: float, chi2: float) -> float:
    """A loss that is higher by this χ², with the noise's variance taken as loss / dof."""
    dof = max(len(problem.data.y) - len(problem.model.names), 1)
    return loss * (1 + chi2 / dof)


def _alias_penalty(candidate: Candidate) -> float:
    problem = candidate.problem
    if not roles_of(problem.model.formula).frequencies:
        return 1
    return alias_penalty(problem, Spacing(problem.data.first_x), candidate.theta[None])[0]


def _is_doubtful(candidate: Candidate) -> bool:
    """Whether a start may have led to the wrong local minimum, or to an alias."""
    data = candidate.problem.data
    r = candidate.r[np.argsort(data.first_x)]
    has_pattern = r[1:] @ r[:-1] > min(AUTOCORRELATION, 2 / np.sqrt(len(r))) * candidate.loss
    deviations = data.weighted(data.y - data.y.mean())
    explains_little = candidate.loss > UNEXPLAINED * (deviations @ deviations)
    return bool(has_pattern or explains_little or _alias_penalty(candidate) > 1)


def _choose(problem: Problem, candidates: list[Candidate]) -> Candidate:
    """The lowest true minimum, unless a point that is no minimum lies clearly lower."""
    candidates = [c for c in candidates if np.isfinite(c.loss)]
    if not candidates:
        raise _why_undefined(problem)
    candidates.sort(key=lambda c: _highest_equal_loss(c) * _alias_penalty(c))
    highest_allowed = _plus_chi2(problem, _highest_equal_loss(candidates[0]), AS_GOOD)
    for candidate in candidates:
        if not candidate.fault and candidate.loss <= highest_allowed:
            return candidate
    raise FitError(candidates[0].fault)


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
