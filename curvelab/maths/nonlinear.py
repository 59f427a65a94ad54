"""Nonlinear least squares: descend, check that it is a minimum, and say why if it is not."""

import numpy as np

from curvelab.errors import FitError, listing
from curvelab.maths.guesses import roles, typical_sizes
from curvelab.maths.inputs import Array
from curvelab.maths.linear import EPS, column_lengths, triangle
from curvelab.maths.problem import Problem, Solution
from curvelab.maths.search import descend, progress, project, search


@np.errstate(all="ignore")
def solve_nonlinear(problem: Problem, near: Array | None = None) -> Solution:
    """Fit from `near`, an answer to almost the same problem, or the start, or a search."""
    names, found = problem.model.names, []
    if near is not None:
        found.append(_minimise(problem, near, close=True))
    elif len(problem.start) == len(names):
        found.append(_minimise(problem, np.array([problem.start[name] for name in names])))
    trusted = found and (near is not None or not _doubtful(problem, found[0]))
    if trusted and not _fault(problem, found[0]):
        return _solution(
            problem, _tidy(problem, found[0]) if problem.family and near is None else found[0]
        )
    valleys = sorted(search(problem), key=problem.loss)
    for theta in valleys:
        if theta is valleys[0] or problem.loss(theta) < 1.5 * problem.loss(found[-1]):
            found.append(_tidy(problem, _minimise(problem, theta, close=True)))
    lowest = min(map(problem.loss, found), default=np.inf)
    if not np.isfinite(lowest):
        raise FitError(
            "The formula is undefined or overflows at some of the points, for every value tried. "
            "Check for logarithms, roots or powers of negative x, and subtract any large offset."
        )
    level = lowest * (1 + 1e-7) + _rounding(problem, min(found, key=problem.loss)) ** 2
    best = [theta for theta in found if problem.loss(theta) <= level]
    if problem.family:  # even from a start of their own, these take conventional values
        best = [_tidy(problem, theta) for theta in best[::-1]]
    for theta in best:
        if not _fault(problem, theta):
            return _solution(problem, theta)
    raise FitError(_fault(problem, best[-1]))


def _minimise(problem: Problem, theta: Array, close: bool = False) -> Array:
    if not np.isfinite(problem.loss(theta)):
        return theta
    if close:
        theta = _gauss_newton(problem, theta)
        if _is_stationary(problem, theta):
            return theta
    theta = _gauss_newton(problem, _trust_region(problem, theta))
    if not _is_stationary(problem, theta):  # long curved valleys yield to variable projection
        other = _gauss_newton(problem, descend(problem, theta[None], 50)[0][0])
        theta = min(other, theta, key=problem.loss)
    if not _is_stationary(problem, theta) and problem.model.has_kinks:
        theta = _onto_kink(problem, theta)
    return theta


def _trust_region(problem: Problem, theta: Array) -> Array:
    from scipy.optimize import least_squares

    # In these units the solver's tolerances mean the same whatever the data's units are.
    height = np.linalg.norm(problem.y * problem.weights) or 1
    felt = np.abs(theta) * column_lengths(problem.jacobian(theta)) > 1e-6 * height
    unit = np.where(felt, np.abs(theta), np.maximum(np.abs(theta), typical_sizes(problem)))

    def residuals(z: Array) -> Array:
        progress.get()("Refining the fit")
        return -problem.residuals(z * unit) / height

    try:
        result = least_squares(
            residuals,
            theta / unit,
            lambda z: problem.jacobian(z * unit) * unit / height,
            bounds=problem.limits / unit,
            ftol=1e-15,
            xtol=1e-15,
            gtol=None,
            max_nfev=int(np.clip(5e6 / len(problem.y), 30, 2000)),
        )
    except (ValueError, np.linalg.LinAlgError):  # overflow; the caller finds it unconverged
        return theta
    return np.clip(result.x * unit, *problem.limits)


def _step(problem: Problem, theta: Array) -> tuple[Array, float, Array]:
    """The Gauss-Newton step, how far it moves the curve, and which parameters are free.

    A parameter is held if the step would press it against its bound.
    """
    J, r = problem.jacobian(theta), problem.residuals(theta)
    lengths, (low, high) = column_lengths(J), problem.limits
    J = J / lengths
    pull = J.T @ r
    room = np.where(pull > 0, high - theta, theta - low) * lengths
    free, step = room > 1e-7 * np.abs(pull), np.zeros(len(theta))
    step[free] = np.linalg.lstsq(J[:, free], r, rcond=1e-14)[0]
    moved = float(np.linalg.norm(J @ step))
    return np.where(free, step / lengths, np.where(pull > 0, high, low) - theta), moved, free


def _gauss_newton(problem: Problem, theta: Array) -> Array:
    """Finish with plain steps. They go on gaining digits after the loss has stopped changing."""
    step, moved, _ = _step(problem, theta)
    loss, noise = problem.loss(theta), _rounding(problem, theta)
    for _ in range(60):
        progress.get()("Refining the fit")
        trial = np.clip(theta + step, *problem.limits)
        trial_loss = problem.loss(trial)
        if not np.sqrt(trial_loss) <= np.sqrt(loss) * (1 + 1e-14) + noise:
            break
        next_step, next_moved, _ = _step(problem, trial)
        if next_moved > moved and trial_loss > loss * (1 - 1e-12):
            break
        theta, step, moved, loss = trial, next_step, next_moved, trial_loss
        if moved <= 1e-12 * np.sqrt(loss):
            break
    return theta


def _rounding(problem: Problem, theta: Array) -> float:
    """How much rounding alone can move the residuals."""
    size = np.abs(problem.jacobian(theta)) @ np.abs(theta) + np.abs(problem.y * problem.weights)
    return float(8 * EPS * column_lengths(size[:, None])[0])


def _is_stationary(problem: Problem, theta: Array) -> bool:
    """At a minimum the residuals are perpendicular to every way that the curve can move."""
    allowed = 1e-6 * np.sqrt(problem.loss(theta)) + _rounding(problem, theta)
    return bool(_step(problem, theta)[1] <= allowed)


def _onto_kink(problem: Problem, theta: Array) -> Array:
    """With abs or max the minimum can lie on a crease, where derivatives are no guide."""
    from scipy.optimize import minimize

    loss, p = problem.loss(theta), len(theta)
    J = problem.jacobian(theta)
    lengths = column_lengths(J)
    axes = np.linalg.pinv(triangle(J / lengths)) / lengths[:, None]
    axes *= np.sqrt(loss / len(problem.y))

    def relative_loss(z: Array) -> float:
        progress.get()("Refining the fit")
        return problem.loss(np.clip(theta + axes @ z, *problem.limits)) / loss

    options = {"initial_simplex": np.eye(p + 1, p, -1), "xatol": 1e-7, "fatol": 1e-14}
    z = minimize(
        relative_loss, np.zeros(p), method="Nelder-Mead", options={**options, "maxfev": 1000 * p}
    ).x
    return np.clip(theta + axes @ z, *problem.limits)


def _is_on_kink(problem: Problem, theta: Array) -> bool:
    if not problem.model.has_kinks:
        return False
    return problem.loss(_onto_kink(problem, theta)) >= problem.loss(theta) * (1 - 1e-9)


def _fault(problem: Problem, theta: Array) -> str:
    """Why `theta` must not be reported as the answer, or an empty string."""
    if not np.isfinite(problem.loss(theta)):
        return "The formula is undefined here."
    model, (step, _, free) = problem.model, _step(problem, theta)
    names, J = np.array(model.names)[free], problem.jacobian(theta)[:, free]
    if not free.any():
        return ""
    lengths = column_lengths(J) * J.any(axis=0)
    reach = lengths * np.maximum(np.abs(theta), typical_sizes(problem))[free]
    idle = reach <= 1e-11 * np.linalg.norm(problem.y * problem.weights)
    idle &= ~np.isin(np.flatnonzero(free), model.linear) | (lengths == 0)
    if idle.any():
        return (
            f"The data say nothing about {listing(names[idle])}: at the best fit, the curve does "
            "not respond to a change there. The data may lack this shape; try a simpler model."
        )
    if not (_is_stationary(problem, theta) or _is_on_kink(problem, theta)):
        moves = np.abs(step[free]) * lengths
        drifting = listing(names[moves >= 0.1 * moves.max()])
        return (
            f"The fit did not converge: {drifting} kept drifting, "
            "with no best value in sight. The data may lack this shape, or show too little of it. "
            "Try a simpler model, bounds or a start, and subtract any large offset from x."
        )
    _, sizes, directions = np.linalg.svd(J / lengths, full_matrices=False)
    tangled = np.abs(directions[sizes < 1e-11]).sum(axis=0) > 1e-4
    if tangled.sum() == 1:
        return f"{names[tangled][0]} is too large or small to compute. Subtract an offset from x."
    if tangled.any():
        columns = f" (The columns are {listing(problem.x)}.)" if len(problem.x) > 1 else ""
        return (
            f"{listing(names[tangled])} cannot be told apart: a change in one is undone by a "
            f"change in another. Remove one from the formula, or put a number for it.{columns}"
        )
    return ""


def _doubtful(problem: Problem, theta: Array) -> bool:
    """Whether a start may have led to the wrong valley: much is unexplained, or has a pattern."""
    if problem.family == "sine":
        return True  # an aliased frequency fits perfectly
    r = problem.residuals(theta)[np.argsort(next(iter(problem.x.values())))]
    spread = np.sum(((problem.y - problem.y.mean()) * problem.weights) ** 2)
    return bool(r @ r > 0.2 * spread or r[1:] @ r[:-1] > min(0.3, 2 / np.sqrt(len(r))) * (r @ r))


def _tidy(problem: Problem, theta: Array) -> Array:
    """Among values that draw the same curve, prefer positive ones, and phases within ±π."""
    phases, loss = roles(problem.model).phases, problem.loss(theta)
    if not np.isfinite(loss):
        return theta
    plain = [j for j in range(len(theta)) if j not in phases]
    level = (np.sqrt(loss) * (1 + 1e-9) + _rounding(problem, theta)) ** 2

    def untidiness(t: Array) -> tuple[bool, ...]:
        first = roles(problem.model).frequencies
        return (*(t[first] < 0), *(t[plain] < 0), *(np.abs(t[phases]) > np.pi))

    for j in [j for j in plain if j not in problem.model.linear] + phases + phases:
        variants = np.array([theta, theta])
        if j in phases:
            variants[:, j] = (theta[j] + [np.pi, 0]) % (2 * np.pi) - np.pi
        else:
            variants[:, j] *= -1
            variants[1, phases] *= -1
        variants, losses = project(problem, variants)
        theta = min([theta, *variants[losses <= level]], key=untidiness)
    return theta


def _solution(problem: Problem, theta: Array) -> Solution:
    model, free = problem.model, _step(problem, theta)[2]
    J = problem.jacobian(theta)[:, free]
    lengths, root = column_lengths(J), np.zeros((len(theta), free.sum()))
    root[free] = np.linalg.inv(triangle(J / lengths)) / lengths[:, None]
    return Solution(
        theta,
        root,
        predict=lambda x: model(x, theta),
        spread=lambda x: model.jacobian(x, theta) @ root,
        expression=lambda: model.at(theta),
        at_bound=tuple(name for name, is_free in zip(model.names, free) if not is_free),
    )
