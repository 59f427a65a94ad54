"""Among values that draw the very same curve, choose the ones that a learner expects.

A width's sign, a phase's whole turns and the order of two like peaks make no difference. Given a
start, the choice has its signs and its order. Otherwise values are positive where they can be,
phases lie within ±π, and like terms come in rising order.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.inputs.problem import Problem
from curvelab.library.solver.landscape import Landscape
from curvelab.library.solver.roles import Roles, roles

ROWS = 100  # enough to tell two curves apart, with the row where each parameter matters most
SAME_CURVE = 1e-16  # of the sum of ŷ²: the projection keeps about eight digits


def preferred(problem: Problem, theta: Array) -> Array:
    """`theta` itself, unless it has a better twin."""
    parts, given = roles(problem.model.formula), {} if problem.is_family else problem.start
    start = np.array([given.get(name, np.nan) for name in problem.model.names])
    if not (parts.swaps or parts.phases or np.any(theta < 0) or np.any(start < 0)):
        return theta
    n = len(problem.data.y)
    telling = np.abs(problem.jacobian(theta)).argmax(axis=0)
    data = problem.data.rows(np.union1d(np.arange(0, n, 1 + n // ROWS), telling))
    curve = problem.model(data.x, theta)
    landscape = Landscape(replace(problem, data=replace(data, y=curve, sigma=None)))
    awkwardness = partial(_awkwardness, parts, start)
    best = theta
    for _ in range(2 * len(theta)):
        variants, losses = landscape.project(_variants(landscape, best))
        twins = variants[losses <= SAME_CURVE * (curve @ curve)]
        winner = min([best, *twins], key=awkwardness)
        if winner is best:
            break
        best = winner
    turns = np.rint((np.nan_to_num(start) - best)[landscape.turning] / (2 * np.pi))
    if turns.any():
        best = best.copy()
        best[landscape.turning] += 2 * np.pi * turns
    return best


def _awkwardness(parts: Roles, start: Array, theta: Array) -> list[Any]:
    """The least is preferred, and an earlier entry outweighs all the later ones."""
    plain = [j for j in range(len(theta)) if j not in parts.phases]
    shaping = [j for j in (*parts.positions, *parts.model.nonlinear) if j in plain]
    alike = {(j, order[j]) for order in parts.swaps for j in shaping}
    return [
        np.count_nonzero(theta[plain] * start[plain] < 0),
        sum((theta[j] - theta[k]) * (start[j] - start[k]) < 0 for j, k in alike),
        *(theta[parts.frequencies] < 0),
        *(theta[plain] < 0),
        *theta[shaping],
    ]


def _variants(landscape: Landscape, theta: Array) -> Array:
    """Each change that might leave the curve as it is, once the linear parameters follow."""
    phases, each = landscape.roles.phases, np.eye(len(theta))
    found = [theta, *(theta[order] for order in landscape.roles.swaps)]
    for j in landscape.searched:
        flipped = theta + np.pi * each[j] if j in phases else theta * (1 - 2 * each[j])
        found += [flipped, *(flipped * (1 - 2 * each[k]) for k in landscape.searched if k != j)]
    return np.array(found)
