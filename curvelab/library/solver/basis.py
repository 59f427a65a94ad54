"""Well-spread columns that draw the same curves as a linear model's own.

Raw powers of years or Unix times are almost parallel, and solving with them loses most digits.
Chebyshev polynomials on the data's range are close to perpendicular (Trefethen, Approximation
Theory and Approximation Practice, chapter 3), so the solve uses those, and converts at the end.
"""

from collections.abc import Callable, Collection
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from curvelab.library.arrays import EPS, Array, Columns, centre_and_reach
from curvelab.library.inputs.models import ONE, Model

Ladders = dict[str, list[int]]  # for a variable v, the places of the terms 1, v, v², …
Cast = Callable[[Any], Any]

floats: Cast = np.asarray
decimals: Cast = np.frompyfunc(Decimal, 1, 1)  # for more digits than a float has, on any machine


@lru_cache(maxsize=128)
def find_ladders(model: Model) -> Ladders:
    """Each variable's powers, as far as they run unbroken from 1."""
    place_of = {power: j for j, power in enumerate(model.powers)}
    ladders = {}
    for name in model.variables if ONE in place_of else ():
        places = [place_of[ONE]]
        while (name, len(places)) in place_of:
            places.append(place_of[name, len(places)])
        if len(places) > 1:
            ladders[name] = places
    return ladders


def _chebyshev(one: Array, times_u: Callable[[Array], Array], count: int) -> list[Array]:
    """T₀ = 1, T₁ = u, and Tₖ₊₁ = 2u·Tₖ − Tₖ₋₁, whether as values or as coefficients."""
    found = [one, times_u(one)]
    while len(found) < count:
        found.append(2 * times_u(found[-1]) - found[-2])
    return found[:count]


class Basis:
    """The model's terms, with each of these ladders swapped for Chebyshev polynomials."""

    def __init__(self, model: Model, x: Columns, ladders: Ladders) -> None:
        self.model, self.ladders, self.p = model, ladders, len(model.names)
        self.ranges = {name: centre_and_reach(x[name]) for name in ladders}

    def __call__(self, x: Columns, cast: Cast = floats) -> Array:
        """The design matrix."""
        columns: dict[int, Array] = {}
        for name, places in self.ladders.items():
            centre, reach = cast(self.ranges[name])
            u = (cast(x[name]) - centre) / reach
            columns.update(zip(places, _chebyshev(np.ones_like(u), u.__mul__, len(places))))
        if len(columns) < self.p:
            columns = dict(enumerate(cast(self.model.jacobian(x, np.zeros(self.p)).T))) | columns
        return np.array([columns[j] for j in range(self.p)]).T

    def conversion(self, cast: Cast = floats, centred: Collection[str] = ()) -> Array:
        """The matrix that turns these columns' coefficients into the model's parameters.

        For the `centred` variables, it gives those of the powers of (x − centre).
        """
        matrix = cast(np.eye(self.p))
        for name, places in self.ladders.items():
            centre, reach = cast(self.ranges[name])
            n = len(places)
            times_x, same = cast(np.eye(n, k=-1)), cast(np.eye(n))
            times_u = (times_x - (0 if name in centred else centre) * same) / reach
            for j, coefficients in zip(places, _chebyshev(same[0], times_u.dot, n)):
                matrix[places, j] = coefficients
        return matrix

    def magnification(self, name: str) -> float:
        """How many times a variable's rounding error grows when its centre is taken off."""
        centre, reach = self.ranges[name]
        return 1 + abs(centre) / reach

    def rounding(self) -> Array:
        """The relative rounding error in each column."""
        errors = np.full(self.p, EPS)
        for name, places in self.ladders.items():
            errors[places[1:]] *= self.magnification(name)
        return errors
