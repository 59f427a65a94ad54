"""Hard fits whose answers are known by construction, so they need no outside file.

The noise is made perpendicular to every way in which the true curve can move. The truth is then
exactly a minimum, however large the residuals are.
"""

import mpmath
import numpy as np
import pytest
import sympy as sp
from pytest import approx

import curvelab as cl
from benchmarks import other_noise, search, textbook

# A formula, its true values, a poor start, the range of x, and the noise as a share of y's spread.
PROBLEMS = {
    "three close decays": (
        "a*exp(-p*x) + b*exp(-q*x) + c*exp(-r*x)",
        {"a": 0.3, "p": 0.8, "b": 1.1, "q": 2.7, "c": 1.4, "r": 6.1},
        {"a": 2, "p": 0.2, "b": 4, "q": 7, "c": 5, "r": 9},
        (0, 1.5),
        1e-4,
    ),
    "a long curved valley": (
        "a*exp(b/(x + c))",
        {"a": 0.003, "b": 5200, "c": 310},
        {"a": 1, "b": 90000, "c": 8000},
        (40, 130),
        1e-4,
    ),
    "a ratio of cubics": (
        "(a + b*x + c*x**2 + d*x**3)/(1 + e*x + f*x**2 + g*x**3)",
        {"a": 900, "b": 1200, "c": 520, "d": 70, "e": 0.9, "f": 0.42, "g": 0.05},
        {"a": 700, "b": 900, "c": 400, "d": 40, "e": 0.7, "f": 0.3, "g": 0.03},
        (-3, 2),
        0.01,
    ),
    "a skewed S": (
        "a/(1 + exp(b - c*x))**(1/d)",
        {"a": 640, "b": 6, "c": 0.8, "d": 1.5},
        {"a": 100, "b": 11, "c": 1.2, "d": 1},
        (1, 16),
        0.05,
    ),
    "a line far from its start": (
        "a/s*exp(-((x - m)/s)**2/2)",
        {"a": 2, "s": 3, "m": 562},
        {"a": 1, "s": 12, "m": 620},
        (510, 620),
        0.02,
    ),
    "two merged peaks on a decay": (
        "a*exp(-k*x) + b*exp(-(x - m)**2/s**2) + c*exp(-(x - n)**2/u**2)",
        {"a": 80, "k": 0.012, "b": 90, "m": 100, "s": 24, "c": 60, "n": 135, "u": 18},
        {"a": 70, "k": 0.009, "b": 80, "m": 108, "s": 20, "c": 70, "n": 128, "u": 22},
        (1, 240),
        0.05,
    ),
    "a step in an arctangent": (
        "a - b*x - atan(c/(x - d))/pi",
        {"a": 0.2, "b": -5e-6, "c": 1100, "d": -160},
        {"a": 0.1, "b": -1e-5, "c": 900, "d": -90},
        (-4800, -450),
        0.01,
    ),
}


def made(name):
    formula, truth, _, ends, noise = PROBLEMS[name]
    x, symbols = np.linspace(*ends, 48), {k: sp.Symbol(k) for k in ("x", *truth)}
    expr = sp.parse_expr(formula, symbols)
    curve = sp.lambdify(
        list(symbols.values()), [expr, *(expr.diff(symbols[k]) for k in truth)], "mpmath"
    )
    with mpmath.workdps(50):
        rows = mpmath.matrix([curve(*map(mpmath.mpf, (v, *truth.values()))) for v in x])
        clean, J = rows[:, 0], rows[:, 1:]
        size = noise * np.std([float(v) for v in clean])
        r = mpmath.matrix(np.random.default_rng(0).normal(0, size, len(x)).tolist())
        C = (J.T * J) ** -1
        r -= J * (C * (J.T * r))
        s2 = (r.T * r)[0] / (len(x) - len(truth))
        errors = {k: float(mpmath.sqrt(s2 * C[j, j])) for j, k in enumerate(truth)}
        return x, [float(v) for v in clean + r], errors


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_nonlinear_fit_reaches_the_known_minimum(name):
    formula, truth, start, *_ = PROBLEMS[name]
    x, y, errors = made(name)
    for fit in (cl.fit(x, y, formula), cl.fit(x, y, formula, start=start)):
        assert fit.params == approx(truth, rel=1e-9, abs=0)
        assert fit.stderr == approx(errors, rel=1e-7, abs=0)


@pytest.mark.parametrize("n, degree", [(25, 6), (300, 4)])
def test_a_polynomial_under_huge_residuals_keeps_its_digits(n, degree):
    # A high enough difference of any such polynomial is zero, so these residuals are perpendicular.
    x, r = np.arange(n), np.diff(np.eye(n), degree + 1)[:, ::5].sum(axis=1) * 1e7
    fit = cl.fit(x, sum(x**k for k in range(degree + 1)) + r, degree=degree)
    assert list(fit.params.values()) == approx([1] * (degree + 1), rel=1e-14)


def is_right(case):
    return (
        cl.fit(case.x, case.y, case.formula).sse <= other_noise.least_squares(case) * search.MARGIN
    )


@pytest.mark.parametrize("name", textbook.MODELS)
def test_a_textbook_model_needs_no_start(name):
    assert is_right(textbook.textbook(name, seed=0))


@pytest.mark.parametrize("make", textbook.RECORDS)
def test_a_long_uneven_or_faint_record_needs_no_start(make):
    assert is_right(textbook.record(make, seed=0))


def test_a_faint_fast_wave():
    x = np.linspace(0, 1, 10_000)
    y = 0.2 * np.sin(300 * x + 1) + np.random.default_rng(7).normal(size=len(x))
    assert cl.fit(x, y, "sine").params["omega"] == approx(300, abs=1)


@pytest.mark.parametrize("seed", range(8))
def test_uneven_times_have_no_nyquist_limit(seed):
    rng = np.random.default_rng(seed)
    x, omega = rng.uniform(0, 100, 40), 2 * np.pi / rng.uniform(0.4, 0.8)
    y = np.sin(omega * x + 1) + rng.normal(0, 0.05, 40)
    assert cl.fit(x, y, "sine").params["omega"] == approx(omega, abs=0.003)


@pytest.mark.parametrize("seed", range(6))
def test_beats_keep_their_phases_within_a_turn(seed):
    x = np.linspace(0, 1, 200)
    y = np.cos(60 * x) + 0.8 * np.cos(66 * x) + np.random.default_rng(seed).normal(0, 0.02, 200)
    truth = {"A": 1, "a": 60, "p": 0, "B": 0.8, "b": 66, "q": 0}
    for start in (None, truth):
        fit = cl.fit(x, y, "A*cos(a*x + p) + B*cos(b*x + q)", start=start)
        assert fit.params == approx(truth, abs=0.15)


@pytest.mark.parametrize("last", [30, 42, 57, 73, 85])
def test_the_bend_in_the_epidemic_beats_a_fine_grid(downloads, last):
    x, y = cl.datasets.load("covid_india")[["day", "confirmed"]].to_numpy(float)[:last].T
    grid = min(
        np.linalg.lstsq(np.c_[x**0, x, np.maximum(x - k, 0)], y)[1][0]
        for k in np.arange(2, last - 1, 0.05)
    )
    assert cl.fit(x, y, "a + b*x + c*max(x - k, 0)").sse <= grid * (1 + 1e-9)


def test_a_start_in_the_wrong_valley_is_not_the_last_word():
    x = np.linspace(0, 6, 40)
    y, start = 2 * np.sin(2 * x), {"A": 0.8, "w": 0.9}
    assert cl.gauss_newton(x, y, "A*sin(w*x)", start, damped=True).sse[-1] > 50
    assert cl.fit(x, y, "A*sin(w*x)", start=start).params == approx({"A": 2, "w": 2})


@pytest.mark.parametrize("seed", range(4))
def test_five_peaks_are_found_a_few_at_a_time(seed):
    rng, x = np.random.default_rng(seed), np.arange(400.0)
    centres = 40 + 80 * np.arange(5) + rng.uniform(-20, 20, 5)
    y = sum(textbook.lorentz(x, rng.uniform(1, 9), m, rng.uniform(1, 6)) for m in centres)
    formula = " + ".join(f"A{k}/(1 + ((x - m{k})/g{k})^2)" for k in range(5))
    fit = cl.fit(x, y + rng.normal(0, 0.02, len(x)), formula)
    assert [fit.params[f"m{k}"] for k in range(5)] == approx(centres, abs=0.2)


def test_a_true_minimum_is_given_when_a_spike_on_one_point_is_hardly_better():
    x = np.linspace(0, 10, 15)
    y = textbook.peak(x, 1, 5, 1) + np.random.default_rng(21).normal(0, 0.3, len(x))
    assert is_right(
        textbook.Case("", "gaussian", textbook.MODELS["Gaussian"][1], x, y, [1, 5, 1, 0])
    )


@pytest.mark.parametrize(
    "formula, truth, x",
    [
        ("A*sin(2*pi*x/T) + c", {"A": 1, "T": 11, "c": 0}, np.arange(1900.0, 2021)),
        ("A*cos(w*x)", {"A": 1, "w": 3}, np.linspace(50, 60, 100)),
        ("exp(-(x - m)^2/s)*cos(k*x)", {"m": 60, "s": 4.5, "k": 25}, np.linspace(0, 100, 4000)),
        ("A*cos(2*pi*d/x)^2", {"A": 1, "d": 3e4}, np.linspace(580, 620, 200)),
        ("A*sin(w*x + k*x^2 + p)", {"A": 1, "w": 5, "k": 1.5, "p": 1}, np.linspace(0, 10, 1000)),
        ("A*exp(k*x)", {"A": np.exp(-404), "k": 0.2}, np.arange(2000.0, 2021)),
        ("A*exp(-k*x)", {"A": np.exp(600), "k": 0.3}, np.arange(2000.0, 2021)),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_far_from_zero_or_changing_speed_no_worse_than_the_truth(formula, truth, x, seed):
    noise = np.random.default_rng(seed).normal(0, 0.03, len(x))
    y = cl.sketch(x, x, formula)(x, truth) + noise
    assert cl.fit(x, y, formula).sse <= noise @ noise


def test_a_point_pinned_by_a_tiny_sigma_acts_as_a_constraint():
    x = np.arange(1.0, 9)
    y = np.r_[2 * x[:-1] + 1 + np.random.default_rng(0).normal(0, 0.1, 7), 17]
    pinned = cl.fit(x, y, "a*x^k + b", sigma=[1] * 7 + [1e-8]).params
    through = cl.fit(x, y, "a*(x^k - 8^k) + 17").params
    assert [pinned["a"], pinned["k"]] == approx([through["a"], through["k"]], rel=1e-5)
