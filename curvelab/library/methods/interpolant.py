"""`interpolate`: curves that pass exactly through every point, and their calculus."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.polynomial import polyval

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.data import Predictors, read_xy
from curvelab.library.inputs.values import whole_number
from curvelab.library.maths.interpolation import divided_differences, newton_form

KINDS = ("polynomial", "linear", "cubic")
MAX_POLYNOMIAL_NODES = 500
SWAMPED = 1e13  # nodes whose weights differ by more would leave under three digits
ROUNDING = 1e-13  # of the values nearby: anything smaller may be zero
SAME_ROOT = 1e-12  # of the range of x
BISECTIONS = 55  # a float has 53 bits


class Interpolant:
    """Call it for values. Past the outer nodes, the end pieces carry on.

    Inside, x counts from the first node, so that a large offset costs no digits.
    """

    def __init__(
        self,
        form: Any,
        value: Callable[[Array], Array],
        x: Array,
        predictors: Predictors,
        name: str,
        dust: float = 0,
    ) -> None:
        self._form, self._value, self._predictors, self._name = form, value, predictors, name
        self._dust = dust  # what rounding alone could make of a derivative that is zero
        self.nodes, self._t, self._whole = x, x - x[0], isinstance(form, Chebyshev)

    def __call__(self, x: Any) -> Any:
        columns, shape = self._predictors.read_new(x)
        values = self._value(columns["x"] - self.nodes[0]).reshape(shape)
        return values if shape else float(values)

    def derivative(self, order: int = 1) -> "Interpolant":
        order = whole_number(order, "order", 1, MAX_POLYNOMIAL_NODES)
        form = self._form.deriv(order) if self._whole else self._form.derivative(order)
        size = ROUNDING * np.abs(self._value(self._t)).max()
        with np.errstate(all="ignore"):
            dust = max(self._dust, size) / np.diff(self._t).mean() ** order
        name = f"derivative of {self._name}"
        return Interpolant(form, form, self.nodes, self._predictors, name, dust)

    def _is_zero(self) -> bool:
        """A curve that is zero throughout has no root or turn to single out."""
        t = np.r_[self._t, (self._t[1:] + self._t[:-1]) / 2]
        return bool(np.abs(self._value(t)).max() <= self._dust)

    def roots(self) -> Array:
        """The x, between the outer nodes, at which the curve touches or crosses zero."""
        if self._is_zero():
            return np.zeros(0)
        # Rounding can lift a touching root clear of zero, or split it into a cluster.
        level = self._turns
        found = np.unique(np.r_[self._crossings(), level[self._vanishes(level)]])
        if not len(found):
            return found
        joined = self._vanishes((found[1:] + found[:-1]) / 2) | (
            np.diff(found) < SAME_ROOT * self._t[-1]
        )
        cluster = np.r_[0, np.cumsum(~joined)]
        return self.nodes[0] + np.bincount(cluster, found) / np.bincount(cluster)

    def extrema(self) -> Array:
        """The x of each local maximum and minimum between the outer nodes."""
        if self._is_zero():
            return np.zeros(0)
        marks = self._turns
        rises = np.diff(self._value(marks))
        moving = np.flatnonzero(np.abs(rises) > self._rounding(marks[1:]))
        turns = np.sign(rises[moving[:-1]]) != np.sign(rises[moving[1:]])
        return self.nodes[0] + (marks[moving[:-1] + 1] + marks[moving[1:]])[turns] / 2

    @cached_property
    def _turns(self) -> Array:
        """The nodes, and where the slope crosses zero. Between two, the curve runs one way."""
        straight = not self._whole and len(self._form.c) <= 2
        return self._t if straight else np.union1d(self._t, self.derivative()._crossings())

    def _crossings(self) -> Array:
        if self._whole:
            found = self._form.roots()
            return found.real[(found.imag == 0) & (found.real >= 0) & (found.real <= self._t[-1])]
        # Bisect between turning points. scipy's roots() goes astray on a nearly flat cubic term.
        marks = self._turns
        signs = np.sign(self._value(marks))
        change = np.flatnonzero(signs[:-1] * signs[1:] < 0)
        piece = np.searchsorted(self._t, marks[change], side="right") - 1
        c, start = self._form.c[:, piece] * signs[change], self._t[piece]
        low, width = marks[change] - start, np.diff(marks)[change]
        for _ in range(BISECTIONS):
            width /= 2
            low += width * (polyval(low + width, c[::-1], tensor=False) > 0)
        return start + low + width

    def _rounding(self, t: Array) -> Array:
        """How far off a value may be: judged by the piece's ends, or by all the nodes."""
        sizes = np.abs(self._value(self._t))
        piece = np.searchsorted(self._t, t).clip(1, len(sizes) - 1)
        ends = np.maximum(sizes[piece - 1], sizes[piece])
        return ROUNDING * (np.full(len(t), sizes.max()) if self._whole else ends)

    def _vanishes(self, t: Array) -> Array:
        return np.abs(self._value(t)) <= self._rounding(t)

    def __reduce__(self) -> Any:
        """Pieces go by their coefficients, since scipy 1.18 cannot pickle its own."""
        rest = self.nodes, self._predictors, self._name, self._dust
        if self._whole:
            return Interpolant, (self._form, self._value, *rest)
        return _piecewise, (self._form.c, *rest)

    def __repr__(self) -> str:
        span = f"<{self._name}, from x = {self.nodes[0]:.12g} to {self.nodes[-1]:.12g}>"
        return " ".join([span, *self._predictors.notes()])


def interpolate(x: Any, y: Any, kind: str = "polynomial") -> Interpolant:
    """One polynomial, straight segments ("linear") or a not-a-knot spline ("cubic")."""
    if kind not in KINDS:
        raise InputError(f"kind is {kind!r}, but must be {listing(map(repr, KINDS), 'or')}.")
    data = read_xy(x, y)
    x, y = _distinct_nodes(data.first_x, data.y)
    t, name = x - x[0], f"{kind} interpolant through {len(x)} points"
    if kind == "polynomial":
        value = _Polynomial(t, y)
        form = Chebyshev.interpolate(value, len(t) - 1, domain=t[[0, -1]])
        form = form.trim(ROUNDING / 10 * np.abs(form.coef).max())
        return Interpolant(form, value, x, data.predictors, name)
    from scipy.interpolate import CubicSpline

    c = CubicSpline(t, y).c if kind == "cubic" else np.array([np.diff(y) / np.diff(t), y[:-1]])
    return _piecewise(c, x, data.predictors, name)


def _piecewise(c: Array, x: Array, *rest: Any) -> Interpolant:
    from scipy.interpolate import PPoly

    form = PPoly(c, x - x[0])
    return Interpolant(form, form, x, *rest)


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


class _Polynomial:
    """Newton's form, which stays accurate beyond the nodes too."""

    def __init__(self, x: Array, y: Array) -> None:
        advice = "Use kind='cubic', or a best fit."
        if len(x) > MAX_POLYNOMIAL_NODES:
            raise InputError(
                f"One polynomial takes at most {MAX_POLYNOMIAL_NODES} points. {advice}"
            )
        self.unit = 2 ** np.round(np.log2(np.ptp(x) / 4))  # so that products stay near 1
        x = x / self.unit
        with np.errstate(all="ignore"):
            weights = np.abs(1 / np.prod(np.subtract.outer(x, x) + np.eye(len(x)), axis=1))
        if not weights.max() < SWAMPED * weights.min():
            raise InputError(
                f"Rounding would swamp one polynomial through these {len(x)} points. {advice}"
            )
        # Leja's order keeps rounding small: each node is the farthest from those before it
        # (Reichel, BIT 30, 1990).
        order, distance = [0], np.ones(len(x))
        for _ in x[1:]:
            distance = distance * np.abs(x - x[order[-1]])
            order.append(int(distance.argmax()))
        self.nodes, self.c = x[order], divided_differences(x[order], y[order])

    def __call__(self, x: Array) -> Array:
        return newton_form(self.nodes, self.c, x / self.unit)
