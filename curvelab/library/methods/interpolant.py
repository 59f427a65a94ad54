"""`interpolate`: curves that pass exactly through every point, and their calculus."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.polynomial import polyval

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.data import Predictors, read_data
from curvelab.library.inputs.values import as_column, whole_number
from curvelab.library.maths.interpolation import divided_differences, newton_form

KINDS = ("polynomial", "linear", "cubic")
MAX_POLYNOMIAL_NODES = 500
MAX_WEIGHT_RATIO = 1e13  # barycentric weights that differ by more would leave under three digits
ROUNDING = 1e-13  # of the values nearby: anything smaller may be zero
SAME_ROOT = 1e-12  # of the range of x: roots that are closer than this are one
BISECTIONS = 55  # a float has 53 bits


class Interpolant:
    """Call it for values. Past the outer nodes, the end pieces carry on.

    Inside, the variable is t, the distance from the first node, so that a large offset in x costs
    no digits.
    """

    def __init__(
        self,
        form: Any,
        evaluate: Callable[[Array], Array],
        nodes: Array,
        predictors: Predictors,
        name: str,
        zero_tolerance: float = 0,
    ) -> None:
        self.nodes = nodes
        self._t = nodes - nodes[0]
        self._form = form  # for the calculus: one Chebyshev series, or scipy's pieces (a PPoly)
        self._is_piecewise = not isinstance(form, Chebyshev)
        self._evaluate = evaluate  # for the values: the form, or a more accurate equivalent
        self._predictors = predictors
        self._name = name
        self._zero_tolerance = zero_tolerance  # what rounding could make of a zero derivative

    def __call__(self, x: Any) -> Any:
        columns, shape = self._predictors.read_new(x)
        values = self._evaluate(columns["x"] - self.nodes[0]).reshape(shape)
        return values if shape else float(values)

    def derivative(self, order: int = 1) -> "Interpolant":
        """The derivative of this order, as another curve over the same nodes."""
        order = whole_number(order, "order", 1, MAX_POLYNOMIAL_NODES)
        form = self._form.derivative(order) if self._is_piecewise else self._form.deriv(order)
        # Each differentiation divides the rounding error by the spacing of the nodes.
        rounding = max(self._zero_tolerance, ROUNDING * np.abs(self._evaluate(self._t)).max())
        with np.errstate(all="ignore"):
            rounding /= np.diff(self._t).mean() ** order
        name = f"derivative of {self._name}"
        return Interpolant(form, form, self.nodes, self._predictors, name, rounding)

    def roots(self) -> Array:
        """The x, between the outer nodes, at which the curve touches or crosses zero."""
        if self._is_zero():
            return np.zeros(0)
        # Rounding can lift a touching root clear of zero, so look at the turning points too.
        touching = self._breaks[self._vanishes(self._breaks)]
        found = np.union1d(self._crossings(), touching)
        if not len(found):
            return found
        # It can also split a root into a cluster. Number the clusters, and take each one's mean.
        is_same = self._vanishes(_midpoints(found)) | (np.diff(found) < SAME_ROOT * self._t[-1])
        cluster = np.r_[0, np.cumsum(~is_same)]
        return self.nodes[0] + np.bincount(cluster, found) / np.bincount(cluster)

    def extrema(self) -> Array:
        """The x of each local maximum and minimum between the outer nodes."""
        if self._is_zero():
            return np.zeros(0)
        # Find the stretches over which the curve rises or falls by more than rounding.
        t = self._breaks
        rises = np.diff(self._evaluate(t))
        sloping = np.flatnonzero(np.abs(rises) > self._rounding_error(t[1:]))
        # An extremum lies between two that go opposite ways, in the middle of any flat part.
        before, after = sloping[:-1], sloping[1:]
        reverses = np.sign(rises[before]) != np.sign(rises[after])
        return self.nodes[0] + (t[before + 1] + t[after])[reverses] / 2

    def _is_zero(self) -> bool:
        """Whether the curve is zero throughout, and so has no root or extremum to single out."""
        t = np.r_[self._t, _midpoints(self._t)]
        return np.abs(self._evaluate(t)).max() <= self._zero_tolerance

    @cached_property
    def _breaks(self) -> Array:
        """The t of the nodes and the turning points. Between two, the curve is monotonic."""
        if self._is_piecewise and len(self._form.c) <= 2:  # straight segments turn only at nodes
            return self._t
        return np.union1d(self._t, self.derivative()._crossings())

    def _crossings(self) -> Array:
        """The t, between the outer nodes, at which the curve changes sign."""
        if not self._is_piecewise:
            roots = self._form.roots()
            return roots.real[(roots.imag == 0) & (roots.real >= 0) & (roots.real <= self._t[-1])]
        # scipy's roots() goes astray on a nearly flat cubic term. So bracket each root instead,
        # by a monotonic stretch whose ends differ in sign.
        t = self._breaks
        signs = np.sign(self._evaluate(t))
        brackets = np.flatnonzero(signs[:-1] * signs[1:] < 0)
        # Take the polynomial of each bracket's piece, signed so that it starts above zero.
        piece = np.searchsorted(self._t, t[brackets], side="right") - 1
        coefficients = self._form.c[::-1, piece] * signs[brackets]
        # Bisect all the brackets at once. A piece's variable counts from its own first node.
        low = t[brackets] - self._t[piece]
        width = np.diff(t)[brackets]
        for _ in range(BISECTIONS):
            width /= 2
            middle = low + width
            low = np.where(polyval(middle, coefficients, tensor=False) > 0, middle, low)
        return self._t[piece] + low + width

    def _rounding_error(self, t: Array) -> Array:
        """How far off the value at t may be: judged by its piece's ends, or by all the nodes."""
        sizes = np.abs(self._evaluate(self._t))
        if not self._is_piecewise:
            return ROUNDING * sizes.max()
        end = np.searchsorted(self._t, t).clip(1, len(sizes) - 1)
        return ROUNDING * np.maximum(sizes[end - 1], sizes[end])

    def _vanishes(self, t: Array) -> Array:
        """Whether the curve is zero at each t, to within rounding."""
        return np.abs(self._evaluate(t)) <= self._rounding_error(t)

    def __reduce__(self) -> Any:
        """Pickle pieces by their coefficients, since scipy 1.18 cannot pickle its own."""
        rest = self.nodes, self._predictors, self._name, self._zero_tolerance
        if self._is_piecewise:
            return _from_pieces, (self._form.c, *rest)
        return Interpolant, (self._form, self._evaluate, *rest)

    def __repr__(self) -> str:
        span = f"<{self._name}, from x = {self.nodes[0]:.12g} to {self.nodes[-1]:.12g}>"
        return " ".join([span, *self._predictors.notes()])


def interpolate(x: Any, y: Any, kind: str = "polynomial") -> Interpolant:
    """One polynomial, straight segments ("linear") or a not-a-knot spline ("cubic")."""
    if kind not in KINDS:
        raise InputError(f"kind is {kind!r}, but must be {listing(map(repr, KINDS), 'or')}.")
    data = read_data(as_column(x, "x"), y)
    x, y = _distinct_nodes(data.first_x, data.y)
    t = x - x[0]
    name = f"{kind} interpolant through {len(x)} points"
    if kind == "polynomial":
        evaluate = _NewtonPolynomial(t, y)
        # Its Chebyshev series gives derivatives and roots. Drop the terms that are only rounding.
        series = Chebyshev.interpolate(evaluate, len(t) - 1, domain=t[[0, -1]])
        series = series.trim(ROUNDING / 10 * np.abs(series.coef).max())
        return Interpolant(series, evaluate, x, data.predictors, name)
    from scipy.interpolate import CubicSpline

    if kind == "cubic":
        coefficients = CubicSpline(t, y).c
    else:  # each segment's slope, and its first height
        coefficients = np.array([np.diff(y) / np.diff(t), y[:-1]])
    return _from_pieces(coefficients, x, data.predictors, name)


def _from_pieces(coefficients: Array, nodes: Array, *rest: Any) -> Interpolant:
    """A piecewise curve, from a column of coefficients for each piece, highest power first."""
    from scipy.interpolate import PPoly

    form = PPoly(coefficients, nodes - nodes[0])
    return Interpolant(form, form, nodes, *rest)


def _midpoints(t: Array) -> Array:
    return (t[1:] + t[:-1]) / 2


def _distinct_nodes(x: Array, y: Array) -> tuple[Array, Array]:
    """The points in order of x, with any that is repeated taken once."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    is_repeat = np.diff(x) == 0
    clashes = np.flatnonzero(is_repeat & (np.diff(y) != 0))
    if len(clashes):
        k = clashes[0]
        raise InputError(
            f"x = {x[k]:.15g} has two different y, {y[k]:.15g} and {y[k + 1]:.15g}, at positions "
            f"{order[k]} and {order[k + 1]}. No curve passes through both: average them, "
            "drop one, or use a best fit."
        )
    if is_repeat.all():
        raise InputError("Interpolation needs at least 2 distinct x, but there is 1. Add a point.")
    keep = np.r_[True, ~is_repeat]
    return x[keep], y[keep]


class _NewtonPolynomial:
    """The polynomial through the points in Newton's form, which stays accurate beyond them too."""

    def __init__(self, x: Array, y: Array) -> None:
        advice = "Use kind='cubic', or a best fit."
        if len(x) > MAX_POLYNOMIAL_NODES:
            raise InputError(
                f"One polynomial takes at most {MAX_POLYNOMIAL_NODES} points. {advice}"
            )
        # Scale the range to about 4, where products of distances stay near 1. A power of two
        # does that without rounding.
        self.unit = 2 ** np.round(np.log2(np.ptp(x) / 4))
        x = x / self.unit
        # The spread of the barycentric weights tells how much rounding will be amplified.
        with np.errstate(all="ignore"):
            weights = np.abs(1 / np.prod(np.subtract.outer(x, x) + np.eye(len(x)), axis=1))
        if not weights.max() < MAX_WEIGHT_RATIO * weights.min():
            raise InputError(
                f"Rounding would swamp one polynomial through these {len(x)} points. {advice}"
            )
        # Leja's order keeps rounding small: each node has the largest product of distances from
        # those before it (Reichel, BIT 30, 1990).
        order = [0]
        product = np.ones(len(x))
        while len(order) < len(x):
            product *= np.abs(x - x[order[-1]])
            order.append(int(product.argmax()))
        self.nodes = x[order]
        self.coefficients = divided_differences(self.nodes, y[order])

    def __call__(self, x: Array) -> Array:
        return newton_form(self.nodes, self.coefficients, x / self.unit)
