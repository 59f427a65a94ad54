"""The one polynomial through n points, from lesson 04.

The lesson builds it in Lagrange's form. Newton's form is the same polynomial, written as

    c₀ + c₁(x − x₀) + c₂(x − x₀)(x − x₁) + …

Each new term is zero at all the earlier nodes, so it mends one more point and spoils none.
"""

import numpy as np

from curvelab.library.arrays import Array


def divided_differences(nodes: Array, values: Array) -> Array:
    """The coefficients c: a value, then a slope, then a slope of slopes, and so on."""
    c = values.copy()
    for k in range(1, len(nodes)):
        c[k:] = (c[k:] - c[k - 1]) / (nodes[k:] - nodes[k - 1])
    return c


def newton_form(nodes: Array, c: Array, x: Array) -> Array:
    """The polynomial at x, worked from the innermost bracket outwards."""
    total = np.zeros(len(x))
    for node, coefficient in zip(nodes[::-1], c[::-1]):
        total = total * (x - node) + coefficient
    return total
