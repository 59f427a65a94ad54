"""A model that is not linear in its parameters: find the valley, and finish by Gauss-Newton."""

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import FitError, UndefinedError
from curvelab.library.inputs.problem import Problem
from curvelab.library.solver.guesses import middling
from curvelab.library.solver.landscape import Landscape
from curvelab.library.solver.minimum import Spot
from curvelab.library.solver.roles import roles
from curvelab.library.solver.search import LAST_STEPS, Search, handicap
from curvelab.library.solver.signals import Sampling
from curvelab.library.solver.solution import Solution
from curvelab.library.solver.twins import preferred

RIVAL = 25  # a valley that is behind by less than this χ² may yet overtake, once it is finished
TIE = 1e-7  # losses that differ by a smaller share are equal
UNEXPLAINED = 0.2  # of the spread of y: with more left over, a start may have misled
PATTERN = 0.3  # so too if neighbouring residuals are this alike, or more alike than by chance
AS_GOOD = 4  # a rise in χ² of two standard errors, which the data cannot rule out


@np.errstate(all="ignore")
def solve_nonlinear(problem: Problem, warm_start: Array | None) -> Solution:
    """Fit from `near`, an answer to almost the same problem, or from the start, or by a search."""
    names, found = problem.model.names, []
    if warm_start is not None:
        found.append(_bottom(problem, warm_start))
    elif len(problem.start) == len(names):
        start = np.array([[problem.start[name] for name in names]])
        found.append(_tidied(_bottom(problem, Landscape(problem).descend(start, LAST_STEPS)[0][0])))
    if found and not found[0].fault and (warm_start is not None or not _is_doubtful(found[0])):
        return found[0].solution()
    for theta in Search(problem).valleys():
        sound = min((spot.loss for spot in found if not spot.fault), default=np.inf)
        if problem.loss(theta) < _raised(problem, sound, RIVAL):
            found.append(_bottom(problem, theta))
    return _tidied(_choose(problem, found)).solution()


def _bottom(problem: Problem, theta: Array) -> Spot:
    spot = Spot(problem, theta).finished()
    stuck = np.isfinite(spot.loss) and not spot.is_level
    return spot.onto_kink() if stuck and problem.model.formula.has_kinks else spot


def _tidied(spot: Spot) -> Spot:
    if spot.fault or (twin := preferred(spot.problem, spot.theta)) is spot.theta:
        return spot
    tidy = _bottom(spot.problem, twin)
    return tidy if tidy.loss <= _tie_with(spot) and not tidy.fault else spot


def _tie_with(spot: Spot) -> float:
    return spot.loss * (1 + TIE) + (8 * spot.rounding) ** 2


def _raised(problem: Problem, loss: float, chi2: float) -> float:
    """A loss that is higher by this χ², with the noise judged from the loss itself."""
    return loss * (1 + chi2 / max(len(problem.data.y) - len(problem.model.names), 1))


def _handicap(spot: Spot) -> float:
    problem = spot.problem
    if not roles(problem.model.formula).frequencies:
        return 1
    return handicap(problem, Sampling(problem.data.first_x), spot.theta[None])[0]


def _is_doubtful(spot: Spot) -> bool:
    """Whether a start may have led to the wrong valley, or to an alias."""
    data = spot.problem.data
    r, spread = spot.r[np.argsort(data.first_x)], data.weighted(data.y - data.y.mean())
    alike = r[1:] @ r[:-1] > min(PATTERN, 2 / np.sqrt(len(r))) * spot.loss
    return bool(alike or spot.loss > UNEXPLAINED * (spread @ spread) or _handicap(spot) > 1)


def _choose(problem: Problem, found: list[Spot]) -> Spot:
    """The lowest true minimum, unless something that is none lies clearly lower."""
    found = [spot for spot in found if np.isfinite(spot.loss)]
    if not found:
        raise _why_undefined(problem)
    found.sort(key=lambda spot: _tie_with(spot) * _handicap(spot))
    for spot in found:
        if not spot.fault and spot.loss <= _raised(problem, _tie_with(found[0]), AS_GOOD):
            return spot
    raise FitError(found[0].fault)


def _why_undefined(problem: Problem) -> FitError:
    x = problem.data.x
    defined = np.isfinite(problem.model(x, middling(problem)))
    if defined.any() and not defined.all():
        row = int(defined.argmin())
        return UndefinedError(row, {name: values[row] for name, values in x.items()})
    return FitError(
        "The formula is undefined or overflows, for every value tried. Check for logarithms, "
        "roots or powers of negative x, and subtract any large offset."
    )
