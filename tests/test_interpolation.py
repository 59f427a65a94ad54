import numpy as np
import pytest
import sympy as sp
from pytest import approx

import curvelab as cl


@pytest.mark.parametrize("seed", range(6))
def test_polynomial_matches_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    t = sp.Symbol("t")
    x = (rng.choice(20, 2 + seed, replace=False) + [0, 1_700_000_000][seed % 2]).tolist()
    y = rng.integers(-9, 9, len(x)).tolist()
    exact = sp.interpolate(list(zip(x, y)), t)
    found = cl.interpolate(x, y)
    at = range(min(x) - 3, max(x) + 3)
    assert found(at) == approx([float(exact.subs(t, v)) for v in at], abs=1e-9)
    assert found.derivative()(at) == approx(
        [float(exact.diff(t).subs(t, v)) for v in at], rel=1e-5, abs=1e-5
    )


@pytest.mark.parametrize("kind", ["polynomial", "cubic"])
def test_roots_and_extrema_of_a_cubic(kind):
    x = np.array([-2, -1.2, 0.3, 1.5, 2])
    curve = cl.interpolate(x, x**3 - 3 * x, kind)
    assert curve.roots() == approx([-(3**0.5), 0, 3**0.5], abs=1e-9)
    assert curve.extrema() == approx([-1, 1])
    assert cl.interpolate(x, x**3, kind).extrema().size == 0
    assert cl.interpolate(x, (x - 1) ** 2, kind).roots() == approx([1], abs=1e-6)


def test_straight_segments():
    curve = cl.interpolate([3, 0, 1, 1], [-2, -1, 2, 2], "linear")
    assert curve([0.5, 2, 4]) == approx([0.5, 0, -4])
    assert curve.roots() == approx([1 / 3, 2]) and curve.extrema() == approx([1])


@pytest.mark.parametrize(
    "x, kind, cause",
    [
        ([1], "linear", "at least 2"),
        ([1, 2], "spline", "'cubic'"),
        (range(100), "polynomial", "Rounding"),
        (range(10**6), "polynomial", "at most 500"),
    ],
)
def test_refusals(x, kind, cause):
    with pytest.raises(cl.InputError, match=cause):
        cl.interpolate(x, np.ones(len(x)), kind)


@pytest.mark.parametrize("kind", ["polynomial", "cubic"])
def test_touching_roots_are_found_once(kind):
    x = np.arange(1.0, 11)
    for root in np.arange(1.1, 9.9, 0.3):
        assert cl.interpolate(x, (x - root) ** 2, kind).roots() == approx([root], abs=1e-5)
    assert cl.interpolate(x, (x - 4.3) ** 6).roots() == approx([4.3], abs=0.01)


def test_small_values_are_not_roots():
    x = np.arange(1.0, 11)
    assert cl.interpolate(x, 10 ** (2 * x), "linear").roots().size == 0


def test_offsets_and_distance_cost_no_digits():
    x = np.arange(1.0, 11)
    assert cl.interpolate(x + 1.7e12, x**2).derivative(2)(1.7e12 + 10) == approx(2)
    assert cl.interpolate(x, x)(1000) == 1000
    nodes = np.cos(np.linspace(0, np.pi, 400))
    assert cl.interpolate(nodes, np.exp(nodes))(0.123) == approx(np.exp(0.123), rel=1e-12)
