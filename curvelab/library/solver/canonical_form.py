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
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.problem import Problem

from .parameter_roles import ParameterRoles, roles_of
from .variable_projection import VariableProjection

ROWS = 100  # enough to tell two curves apart, with the row where each parameter matters most
SAME_CURVE = 1e-16  # of the sum of ŷ²: the projection keeps about eight digits


def canonical_form(problem: Problem, theta: Array) -> Array:
    """The conventional values for this curve: the same array, if `theta` has them already."""
    roles = roles_of(problem.model.formula)
    given = {} if problem.is_family else problem.start
    start = np.array([given.get(name, np.nan) for name in problem.model.names])
    if not (roles.permutations or roles.phases or np.any(theta < 0) or np.any(start < 0)):
        return theta
    # Take the curve itself as the data, at a sample of the x.
    n = len(problem.data.y)
    most_sensitive = np.abs(problem.jacobian(theta)).argmax(axis=0)
    data = problem.data.rows(np.union1d(np.arange(0, n, 1 + n // ROWS), most_sensitive))
    curve = problem.model(data.x, theta)
    projection = VariableProjection(
        replace(problem, data=Data(data.x, curve, None, data.predictors))
    )
    # Try the symmetries. Of those that fit it exactly, take the most conventional, and repeat.
    best = theta
    for _ in range(2 * len(theta)):
        variants, losses = projection.project(_variants(projection, best))
        equivalents = variants[losses <= SAME_CURVE * (curve @ curve)]
        winner = min([best, *equivalents], key=partial(_sort_key, roles, start))
        if winner is best:
            break
        best = winner
    # Add whole turns to each phase, to bring it nearest to its start, or to zero.
    phases = projection.free_phases
    turns = np.rint((np.nan_to_num(start) - best)[phases] / (2 * np.pi))
    if turns.any():
        best = best.copy()
        best[phases] += 2 * np.pi * turns
    return best


def _sort_key(roles: ParameterRoles, start: Array, theta: Array) -> list[Any]:
    """The least is the most conventional. An earlier entry outweighs all the later ones."""
    signed = [j for j in range(len(theta)) if j not in roles.phases]
    ordered = [j for j in (*roles.positions, *roles.model.nonlinear) if j in signed]
    pairs = {(j, order[j]) for order in roles.permutations for j in ordered}
    reversed_pairs = [(j, k) for j, k in pairs if (theta[j] - theta[k]) * (start[j] - start[k]) < 0]
    return [
        np.count_nonzero(theta[signed] * start[signed] < 0),  # the signs of the start
        len(reversed_pairs),  # the start's order of like terms
        *(theta[roles.frequencies] < 0),  # positive frequencies
        *(theta[signed] < 0),  # other positive values
        *theta[ordered],  # rising order
    ]


def _variants(projection: VariableProjection, theta: Array) -> Array:
    """Each change that might leave the curve as it is, once the linear parameters follow."""
    # Exchange like terms.
    variants = [theta, *(theta[order] for order in projection.roles.permutations)]
    # Negate one parameter, or turn a phase by π. Then try that with a second one negated too.
    identity = np.eye(len(theta))
    negate = 1 - 2 * identity  # row j changes the sign of parameter j
    for j in projection.searched:
        flipped = theta + np.pi * identity[j] if j in projection.roles.phases else theta * negate[j]
        variants += [flipped, *(flipped * negate[k] for k in projection.searched if k != j)]
    return np.array(variants)
