"""The named families of curves."""

import numpy as np

from curvelab.maths.inputs import Array

FAMILIES = {
    "gaussian": "A*exp(-(x - mu)^2/(2*sigma^2)) + c",
    "sine": "A*sin(omega*{x} + phi) + c",
    "sigmoid": "A/(1 + exp(-k*(x - x0))) + c",
    "exponential": "A*exp(k*{x}) + c",
    "power": "A*x^k",
}


def family_formula(name: str, x: Array) -> str:
    """Where x lies far from zero, as years do, growth and phase count from its lowest value.

    Otherwise A would be the size of an exponential two thousand years ago: zero, to a computer.
    """
    far = np.abs(x).min() > 5 * np.ptp(x)
    return FAMILIES[name].format(x=f"(x - {float(x.min())!r})" if far else "x")
