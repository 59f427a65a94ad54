"""The simulated experiment behind both of lesson 05's explorers."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

import curvelab as cl

TOP_DEGREE = 15
MOST_POINTS = 100
GRID = np.linspace(-1, 1, 161)
HELD_OUT_X = np.linspace(-0.99, 0.99, MOST_POINTS)
# A column for each Chebyshev polynomial: its values, or its coefficients of 1, x, x², …
ON_GRID, ON_HELD_OUT = (chebyshev.chebvander(x, TOP_DEGREE) for x in (GRID, HELD_OUT_X))
AS_POWERS = np.column_stack(
    [np.pad(chebyshev.cheb2poly([0] * d + [1]), (0, TOP_DEGREE - d)) for d in range(TOP_DEGREE + 1)]
)
TRUTHS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "wave": lambda x: np.sin(np.pi * x),
    "line": lambda x: 0.9 * x + 0.2,
    "parabola": lambda x: 1.8 * x**2 - 0.9,
    "cubic": lambda x: 3.2 * x**3 - 2.2 * x,
    "bump": lambda x: 1.8 * np.exp(-12 * x**2) - 0.7,
}


def add_controls(ex: cl.Explorer, degree: int) -> tuple[Any, ...]:
    """The degree, the noise, the number of points, the true curve and the sample's seed."""
    controls = (
        ex.slider("Degree", degree, 0, TOP_DEGREE),
        ex.slider("Noise", 0.3, 0, 1, 0.01),
        ex.slider("Points", 20, 3, MOST_POINTS),
        ex.choice("True curve", TRUTHS),
    )
    seed = ex.setting("Seed", 0)
    ex.button("New sample", lambda: ex.set({"Seed": seed.value + 1}))
    return *controls, seed


@lru_cache(maxsize=8)
def unit_noise(seed: int, samples: int) -> np.ndarray:
    """One fixed draw for each seed. The slider scales it, so that points glide."""
    return np.random.default_rng([seed, 3]).standard_normal((MOST_POINTS, samples))


class AllDegrees:
    """Polynomial fits of every degree to n points, from one QR factorisation.

    Q's first d + 1 columns span the polynomials of degree d, so each fit extends the last.
    """

    def __init__(self, n: int) -> None:
        self.x, self.top = np.linspace(-1, 1, n), min(TOP_DEGREE, n - 1)
        self.Q, R = np.linalg.qr(chebyshev.chebvander(self.x, self.top))
        inverse = np.linalg.inv(R)
        self.on_grid, self.on_held_out, self.powers = (
            table[:, : self.top + 1] @ inverse for table in (ON_GRID, ON_HELD_OUT, AS_POWERS)
        )

    def check(self, degree: int) -> None:
        if degree > self.top:
            raise cl.InputError(
                f"Degree {degree} has {degree + 1} parameters, but there are only {len(self.x)} "
                f"points. Lower the degree to {self.top}, or add points."
            )


all_degrees = lru_cache(maxsize=8)(AllDegrees)
