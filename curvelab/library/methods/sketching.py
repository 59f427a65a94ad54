"""`sketch`: a model beside its data, not yet fitted, to be moved by hand."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from curvelab.library import solver
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.problem import Problem, build_problem


class Sketch:
    """Call it with x and the parameters by name. `x` and `y` are the points, as plain floats."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.names = problem.model.names
        self.x = problem.data.first_x
        self.y = problem.data.y
        self.labels = problem.data.predictors.labels

    def __call__(self, x: Any, params: Mapping[str, Any]) -> Any:
        columns, shape = self._problem.data.predictors.read_new(x)
        return self._problem.model.formula(columns, self._in_order(params)).reshape(shape)

    def sse(self, params: Mapping[str, Any]) -> Any:
        """T, which is infinite where the formula is undefined. Arrays of values give a map."""
        # Each value gains a last axis, to run over the points. Only a Formula takes such arrays.
        theta = [np.asarray(value, dtype=float)[..., None] for value in self._in_order(params)]
        return Problem(self._problem.model.formula, self._problem.data).loss(theta)

    @cached_property
    def start(self) -> dict[str, float]:
        """Values of the right size, to begin from."""
        return dict(zip(self.names, solver.rough_start(self._problem).tolist()))

    def room(self, params: Mapping[str, float]) -> dict[str, float]:
        """How far each parameter is worth moving either way from these values."""
        typical, locations = solver.scales(self._problem)
        # Most parameters may move by a little more than their own size, unless that is zero.
        room = 1.5 * np.abs(self._in_order(params))
        room = np.where(room > 0, room, typical)
        # An intercept may well be near zero, so it gets at least its typical scale.
        intercepts = self._problem.model.constants
        room[intercepts] = np.maximum(room, typical)[intercepts]
        # The size of a centre or a phase means nothing, so it gets half of its typical scale.
        room[locations] = typical[locations] / 2
        return dict(zip(self.names, room.tolist()))

    def _in_order(self, params: Mapping[str, Any]) -> list[Any]:
        """The values in the order of `names`."""
        if set(params) != set(self.names):
            raise InputError(f"Give a value for each of {listing(self.names)}, and no others.")
        return [params[name] for name in self.names]


def sketch(x: Any, y: Any, model: Any = None) -> Sketch:
    """The data and a model of one predictor, as `fit` takes them."""
    problem = build_problem(x, y, model)
    if len(problem.data.x) > 1:
        raise InputError(f"A sketch takes one predictor, not {listing(problem.data.x)}.")
    return Sketch(problem)
