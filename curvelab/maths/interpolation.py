"""Curves that pass exactly through every point."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev

from curvelab.errors import InputError, listing
from curvelab.maths.inputs import Array, Predictors, read_xy, whole_number

KINDS = ("polynomial", "linear", "cubic")
MAX_POLYNOMIAL_NODES = 500


class Interpolant:
    """Call it for values. Past the outer nodes, the end pieces carry on."""

    def __init__(
        self,
        form: Any,
        value: Callable[[Array], Array],
        x: Array,
        predictors: Predictors,
        name: str,
    ) -> None:
        self._form, self._value, self._predictors, self._name = form, value, predictors, name
        self.nodes = x

    def __call__(self, x: Any) -> Any:
        columns, shape = self._predictors.read_new(x)
        values = self._value(columns["x"]).reshape(shape)
        return values if shape else float(values)

    def derivative(self, order: int = 1) -> "Interpolant":
        order = whole_number(order, "order", 1, MAX_POLYNOMIAL_NODES)
        whole = isinstance(self._form, Chebyshev)
        form = self._form.deriv(order) if whole else self._form.derivative(order)
        return Interpolant(form, form, self.nodes, self._predictors, f"derivative of {self._name}")

    def roots(self) -> Array:
        """The x, between the outer nodes, at which the curve touches or crosses zero."""
        low, high = self.nodes[[0, -1]]
        span, size = high - low, np.abs(self._value(self.nodes)).max()
        if isinstance(self._form, Chebyshev):
            found = self._form.roots()
            # A repeated root splits into a small cluster, which may leave the real line.
            touches = np.abs(self._form(found.real)) <= 1e-13 * size
            found, apart = found.real[(found.imag == 0) | touches], 1e-4 * span
        else:
            found, apart = self._form.roots(extrapolate=False), np.diff(self.nodes).min() / 2
        found = found[(found >= low - 1e-9 * span) & (found <= high + 1e-9 * span)]
        found = np.unique(
            np.r_[
                found.clip(low, high), self.nodes[np.abs(self._value(self.nodes)) <= 1e-15 * size]
            ]
        )
        if not len(found):
            return found
        between = np.abs(self._value((found[1:] + found[:-1]) / 2))
        same = (np.diff(found) < apart) & (between <= 1e-12 * size) | (
            np.diff(found) < 1e-12 * span
        )
        cluster = np.r_[0, np.cumsum(~same)]
        return np.bincount(cluster, found) / np.bincount(cluster)

    def extrema(self) -> Array:
        """The x of each local maximum and minimum between the outer nodes."""
        low, high = self.nodes[[0, -1]]
        level = self.derivative().roots()
        marks = np.r_[low, level[(level > low) & (level < high)], high]
        heights = self._value(marks)
        rises = np.diff(heights)
        moving = np.flatnonzero(np.abs(rises) > 1e-13 * np.abs(heights).max())
        turns = rises[moving[:-1]] * np.sign(rises[moving[1:]]) < 0
        return (marks[moving[:-1] + 1] + marks[moving[1:]])[turns] / 2

    def __repr__(self) -> str:
        return f"<{self._name}, from x = {self.nodes[0]:g} to {self.nodes[-1]:g}>"


def interpolate(x: Any, y: Any, kind: str = "polynomial") -> Interpolant:
    """One polynomial, straight segments ("linear") or a not-a-knot spline ("cubic")."""
    from scipy.interpolate import CubicSpline, PPoly

    if kind not in KINDS:
        raise InputError(f"kind is {kind!r}, but must be {listing(map(repr, KINDS), 'or')}.")
    predictors, x, y = read_xy(x, y)
    x, y = _distinct_nodes(x, y)
    if kind == "polynomial":
        value = _through(x, y)
        form = Chebyshev.interpolate(value, len(x) - 1, domain=x[[0, -1]])
        form = form.trim(1e-14 * np.abs(form.coef).max())
    elif kind == "linear":
        form = value = PPoly(np.array([np.diff(y) / np.diff(x), y[:-1]]), x)
    else:
        form = value = CubicSpline(x, y)
    return Interpolant(form, value, x, predictors, f"{kind} interpolant through {len(x)} points")


def _distinct_nodes(x: Array, y: Array) -> tuple[Array, Array]:
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    repeat = np.diff(x) == 0
    clashes = np.flatnonzero(repeat & (np.diff(y) != 0))
    if len(clashes):
        k = clashes[0]
        raise InputError(
            f"x = {x[k]:.15g} has two different y, {y[k]:.15g} and {y[k + 1]:.15g}, at positions "
            f"{order[k]} and {order[k + 1]}. No curve passes through both: average them, "
            "drop one, or use a best fit."
        )
    if repeat.all():
        raise InputError("Interpolation needs at least 2 distinct x, but there is 1. Add a point.")
    keep = np.r_[True, ~repeat]
    return x[keep], y[keep]


def _through(x: Array, y: Array) -> Callable[[Array], Array]:
    """Lagrange's form, as ℓ(t) Σ wⱼ yⱼ / (t − xⱼ): stable beyond the nodes as well as between."""
    advice = "Use kind='cubic', or a best fit."
    if len(x) > MAX_POLYNOMIAL_NODES:
        raise InputError(f"One polynomial takes at most {MAX_POLYNOMIAL_NODES} points. {advice}")
    unit = np.ptp(x) / 4  # in this unit, the products stay near 1
    with np.errstate(all="ignore"):
        weights = 1 / np.prod(np.subtract.outer(x, x) / unit + np.eye(len(x)), axis=1)
    if not np.abs(weights).max() < 1e13 * np.abs(weights).min():
        raise InputError(
            f"Rounding would swamp one polynomial through these {len(x)} points. {advice}"
        )

    def value(t: Array) -> Array:
        total, product = np.zeros(len(t)), np.ones(len(t))
        for node, term in zip(x, weights * y):  # Horner-like, so that nothing is divided by zero
            gap = (t - node) / unit
            total, product = total * gap + term * product, product * gap
        return total

    return value
