"""The named families of curves. A line here is all that a new one needs."""

import numpy as np

from curvelab.library.arrays import Array

# {x} marks where growth or phase is counted from.
FAMILIES = {
    "gaussian": "A*exp(-(x - mu)^2/(2*sigma^2)) + c",
    "sine": "A*sin(omega*{x} + phi) + c",
    "sigmoid": "A/(1 + exp(-k*(x - x0))) + c",
    "exponential": "A*exp(k*{x}) + c",
    "power": "A*x^k",
}
FAR = 5  # ranges from zero, beyond which a value at x = 0 says little about the data


def family_formula(name: str, x: Array) -> str:
    """The formula of a family, for data with these x.

    Where x lies far from zero, as years do, growth and phase count from its lowest value.
    Otherwise A would be the size of an exponential two thousand years ago: zero, to a computer.
    """
    is_far = np.abs(x).min() > FAR * np.ptp(x)
    return FAMILIES[name].format(x=f"(x - {float(x.min())!r})" if is_far else "x")
