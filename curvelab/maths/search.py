"""Find starting values for a nonlinear model.

Only the parameters that enter nonlinearly are searched for. For each guess at those, the rest
follow from one linear solve (variable projection). Many guesses descend at once, as one array.
"""

from collections.abc import Callable
from contextvars import ContextVar

import numpy as np

from curvelab.maths.guesses import Guesser
from curvelab.maths.inputs import Array
from curvelab.maths.linear import column_lengths
from curvelab.maths.problem import Problem

ROWS = 400  # the search sees at most this many points; the final fit sees them all
ROUNDS = 8

# Called often during long work, with what is going on. It may raise to stop the work.
progress: ContextVar[Callable[[str], None]] = ContextVar("progress", default=lambda doing: None)


def thinned(problem: Problem, notable: Array) -> Problem:
    """A fixed random sample of the points, and those that stand out, as a narrow peak would."""
    if len(problem.y) <= ROWS:
        return problem
    sample = np.random.default_rng(0).choice(len(problem.y), ROWS - len(notable), replace=False)
    return problem.rows(np.union1d(sample, notable))


def _ridge_solve(A: Array, b: Array, damping: Array | float) -> Array:
    """Least squares for a stack of systems. A little damping keeps every one solvable."""
    lengths = column_lengths(A)
    A = A / lengths[:, None, :]
    G = A.mT @ A + np.multiply.outer(damping, np.eye(A.shape[-1]))
    c = np.linalg.solve(G, A.mT @ b)
    if np.ndim(damping) == 0:  # one small damping for all is only a safeguard, so refine it away
        c += np.linalg.solve(G, A.mT @ (b - A @ c))
    return c / lengths[:, :, None]


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0)


def project(problem: Problem, thetas: Array) -> tuple[Array, Array]:
    """Give each guess its best linear parameters. Returns the guesses and their losses."""
    linear, thetas = problem.model.linear, thetas.copy()
    if linear:
        thetas[:, linear] = 0
        columns = thetas.T[:, :, None]
        A, r = problem.jacobian(columns, linear_only=True), _finite(problem.residuals(columns))
        thetas[:, linear] = _ridge_solve(A, r[:, :, None], 1e-14)[:, :, 0]
    thetas = np.clip(thetas, *problem.limits)
    return thetas, problem.loss(thetas.T[:, :, None])


def descend(problem: Problem, thetas: Array, steps: int) -> tuple[Array, Array]:
    """Levenberg-Marquardt steps on the nonlinear parameters of every guess."""
    linear, others = problem.model.linear, problem.model.nonlinear
    thetas, losses = project(problem, thetas)
    damping, moving = np.full(len(thetas), 1e-2), np.flatnonzero(np.isfinite(losses))
    for _ in range(steps):
        if not len(moving) or not others:
            break
        progress.get()("Searching for a start")
        trial = thetas[moving]
        J, r = problem.jacobian(trial.T[:, :, None]), problem.residuals(trial.T[:, :, None])
        A, B = J[:, :, linear], J[:, :, others]
        if linear:  # what the linear parameters can absorb is no reason to move
            B = _finite(B - A @ _ridge_solve(A, B, 1e-14))
        trial[:, others] += _ridge_solve(B, r[:, :, None], damping[moving])[:, :, 0]
        trial, new = project(problem, np.clip(trial, *problem.limits))
        gain = 1 - new / losses[moving]
        better = gain > 0
        thetas[moving[better]], losses[moving[better]] = trial[better], new[better]
        damping[moving] = np.maximum(damping[moving] * np.where(better, 0.1, 20), 1e-14)
        moving = moving[~((np.abs(gain) < 1e-9) | (damping[moving] > 1e4))]
    return thetas, losses


def _best_distinct(thetas: Array, losses: Array, count: int) -> tuple[Array, Array]:
    """Of guesses with the same loss, the earliest stands for all."""
    order = np.argsort(losses, kind="stable")[: np.isfinite(losses).sum()]
    new = np.flatnonzero(np.diff(losses[order], prepend=-np.inf) > 1e-6 * losses[order])
    keep = np.minimum.reduceat(order, new)[:count]
    return thetas[keep], losses[keep]


@np.errstate(all="ignore")
def search(problem: Problem) -> Array:
    """The best few valleys found, best first. The same data always give the same ones."""
    guesser, model = Guesser(problem), problem.model
    sample = thinned(problem, guesser.notable)
    floor = 1e-20 * np.sum((sample.y * sample.weights) ** 2)  # below this, fits are equally exact
    nonlinear = model.nonlinear

    def promising(bases: Array, which: list[int], draws: int, count: int) -> Array:
        progress.get()("Searching for a start")
        guesses = guesser.draw(np.resize(bases, (draws, bases.shape[1])), which)
        return _best_distinct(*project(sample, guesses), count)[0]

    def settled(guesses: list[Array], steps: int) -> tuple[Array, Array]:
        thetas, losses = descend(sample, np.concatenate(guesses), steps)
        # A wave that may be an alias must be a clearly better fit than a slower one.
        handicap = np.where(guesser.too_fast(thetas), np.exp(16 / len(sample.y)), 1)
        return _best_distinct(thetas, (losses + floor) * handicap, 4)

    hint = np.array([[problem.start.get(name, 0.0) for name in model.names]])
    unknown = [j for j in nonlinear if model.names[j] not in problem.start]
    hinted = [promising(hint, unknown, 200, 8)] if len(unknown) < len(nonlinear) else []
    first = [promising(hint, nonlinear, 60, 4) for _ in range(min(4 + 4 * len(nonlinear), 14))]
    best, losses = settled(hinted + first, 25)

    # A poor valley usually has most parameters right. Redraw one or two, and descend again.
    idle = 0
    for _ in range(ROUNDS):
        if not len(best) or idle == (1 if len(nonlinear) < 3 else 3):
            break
        redrawn = [
            promising(best, [j, *guesser.rng.choice(nonlinear, extra)], 50, 2)
            for j in nonlinear
            for extra in (0, 2)
        ]
        phases = guesser.roles.phases
        redrawn += [promising(t[None], phases, 8, 1) for t in guesser.neighbours(best[0])]
        record = losses[0]
        best, losses = settled([best, *redrawn], 20)
        idle = idle + 1 if len(best) and losses[0] > record * (1 - 1e-4) else 0
    best = settled([best], 200)[0]
    return best[guesser.too_fast(best) <= guesser.too_fast(best[:1]).any()]
