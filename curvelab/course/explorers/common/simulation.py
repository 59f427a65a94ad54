"""The simulated experiment behind both of lesson 05's explorers."""

from collections.abc import Callable
from typing import Any

import numpy as np

import curvelab as cl

TOP_DEGREE = 15
MAX_POINTS = 100
GRID = np.linspace(-1, 1, 161)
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
        ex.slider("Points", 20, 3, MAX_POINTS),
        ex.choice("True curve", TRUTHS),
    )
    seed = ex.setting("Seed", 0)
    ex.button("New sample", lambda: ex.set({"Seed": seed.value + 1}))
    return *controls, seed


def unit_noise(seed: int, samples: int) -> np.ndarray:
    """One fixed draw for each seed. The slider scales it, so that points glide."""
    return np.random.default_rng([seed, 3]).standard_normal((MAX_POINTS, samples))


def check_degree(degree: int, n: int) -> None:
    if degree >= n:
        raise cl.InputError(
            f"Degree {degree} has {degree + 1} parameters, but there are only {n} "
            f"points. Lower the degree to {n - 1}, or add points."
        )
