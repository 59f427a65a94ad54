"""A well-conditioned basis that spans the same curves as a linear model's own terms.

Raw powers of years or Unix times are almost parallel, and solving with them loses most digits.
Chebyshev polynomials on the data's range are close to orthogonal (Trefethen, Approximation
Theory and Approximation Practice, chapter 3), so the solve uses those, and converts at the end.
"""

from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from curvelab.library.arrays import EPS, Array, Columns, centre_and_reach
from curvelab.library.inputs.models import ONE, Model

PowerRuns = dict[str, list[int]]  # for a variable v, the indices of the terms 1, v, v², …

# The two kinds of arithmetic. Decimals carry more digits than a float has, on any machine.
Cast = Callable[[Any], Any]
floats: Cast = np.asarray
decimals: Cast = np.frompyfunc(Decimal, 1, 1)


def find_power_runs(model: Model) -> PowerRuns:
    """Each variable's powers, as far as they run unbroken from the intercept.

    For a + b·x + c·x² + d·x⁴, that is {"x": [0, 1, 2]}.
    """
    index_of = {power: j for j, power in enumerate(model.powers)}
    if ONE not in index_of:
        return {}
    runs = {}
    for name in model.variables:
        indices = [index_of[ONE]]
        while (name, len(indices)) in index_of:
            indices.append(index_of[name, len(indices)])
        if len(indices) > 1:
            runs[name] = indices
    return runs


def _chebyshev(one: Array, times_u: Callable[[Array], Array], count: int) -> list[Array]:
    """T₀ = 1, T₁ = u, and Tₖ₊₁ = 2u·Tₖ − Tₖ₋₁, whether as values or as coefficients."""
    T = [one, times_u(one)]
    while len(T) < count:
        T.append(2 * times_u(T[-1]) - T[-2])
    return T[:count]


class Basis:
    """The model's terms, with each run of powers swapped for Chebyshev polynomials.

    Their argument is u = (x − centre) / reach, which maps the data into −1 ≤ u ≤ 1.
    """

    def __init__(self, model: Model, x: Columns, power_runs: PowerRuns) -> None:
        self.model = model
        self.power_runs = power_runs
        self.p = len(model.names)
        self.ranges = {name: centre_and_reach(x[name]) for name in power_runs}

    def design_matrix(self, x: Columns, cast: Cast = floats) -> Array:
        columns: dict[int, Array] = {}
        for name, indices in self.power_runs.items():
            centre, reach = cast(self.ranges[name])
            u = (cast(x[name]) - centre) / reach
            columns.update(zip(indices, _chebyshev(np.ones_like(u), u.__mul__, len(indices))))
        # Any other term stays as the model has it.
        if len(columns) < self.p:
            terms = cast(np.moveaxis(self.model.jacobian(x, np.zeros(self.p)), -1, 0))
            columns = dict(enumerate(terms)) | columns
        return np.moveaxis(np.array([columns[j] for j in range(self.p)]), 0, -1)

    def curve(self, x: Columns, c: Array) -> Array:
        """The height for the coefficients c, which run along its first axis."""
        return np.einsum("...j,j...->...", self.design_matrix(x), c) + self.model.offset(x)

    def derivative(self, x: Columns, c: Array, order: int = 1) -> Array:
        """Of that curve, with respect to its one predictor."""
        others = c.copy()
        total: Any = 0
        for name, indices in self.power_runs.items():
            centre, reach = self.ranges[name]
            series = chebyshev.chebder(c[indices], order, scl=1 / reach)
            total = chebyshev.chebval((x[name] - centre) / reach, series, tensor=False)
            others[indices] = 0
        # The other coefficients are the model's own parameters.
        return total + self.model.derivative(x, others, order)

    def to_parameters(self, cast: Cast = floats, centred: Collection[str] = ()) -> Array:
        """The matrix that turns coefficients in this basis into the model's parameters.

        For the `centred` variables, it gives those of the powers of (x − centre).
        """
        matrix = cast(np.eye(self.p))
        for name, indices in self.power_runs.items():
            centre, reach = cast(self.ranges[name])
            n = len(indices)
            # Multiplying a polynomial by x shifts its coefficients along by one.
            times_x = cast(np.eye(n, k=-1))
            identity = cast(np.eye(n))
            times_u = (times_x - (0 if name in centred else centre) * identity) / reach
            # Each Chebyshev polynomial, written out in powers of x, is one column.
            for j, coefficients in zip(indices, _chebyshev(identity[0], times_u.dot, n)):
                matrix[indices, j] = coefficients
        return matrix

    def cancellation(self, name: str) -> float:
        """How many times a variable's relative rounding error grows when it is centred."""
        centre, reach = self.ranges[name]
        return 1 + abs(centre) / reach

    def rounding(self) -> Array:
        """The relative rounding error in each column."""
        errors = np.full(self.p, EPS)
        for name, indices in self.power_runs.items():
            errors[indices[1:]] *= self.cancellation(name)
        return errors
