"""Counts, errors in x, bounds and refits all reach the deepest minimum of their own loss."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special

import curvelab as cl
from benchmarks import other_noise, search
from tests.conftest import shared

BINS = np.arange(60.0)


def weak_peak(A, mu, sigma, c):
    return A * np.exp(-((BINS - mu) ** 2) / (2 * sigma**2)) + c


def lowest_deviance(counts, start):
    def deviance(theta):
        expected = weak_peak(*theta)
        return 2 * special.kl_div(counts, expected).sum() if expected.min() >= 0 else 1e9

    return optimize.minimize(deviance, start, method="Nelder-Mead", tol=1e-7)


@pytest.mark.parametrize("seed", range(12, 24))
def test_a_weak_peak_in_counts(seed):
    counts = np.random.default_rng(seed).poisson(weak_peak(2, 30, 4, 0.3))
    best = lowest_deviance(counts, [2, 30, 4, 0.3])
    assert cl.fit(BINS, counts, "gaussian", counts=True).chi2 <= best.fun + 1e-3
    start = dict(zip(["A", "mu", "sigma", "c"], best.x))
    assert cl.fit(BINS, counts, "gaussian", counts=True, start=start).chi2 <= best.fun + 1e-3


@pytest.mark.parametrize("seed", [137, 158, 259])
def test_a_true_minimum_is_kept_though_a_spike_fits_a_little_better(seed):
    counts = np.random.default_rng([seed, 300]).poisson(weak_peak(2, 30, 4, 0.3))
    best = lowest_deviance(counts, [2, 30, 4, 0.3])
    assert cl.fit(BINS, counts, "gaussian", counts=True).chi2 <= best.fun + 1e-3


@pytest.mark.parametrize("make", other_noise.KINDS)
@pytest.mark.parametrize("seed", range(14))
def test_the_benchmarks_first_draws(make, seed):
    assert search.attempt(make, seed)[1] == "right"


def test_chi2_alone_decides_between_like_waves_with_errors_in_x():
    assert search.attempt(other_noise.errors_in_x, 2502)[1] == "right"


@pytest.mark.parametrize(
    "name", ["odr-line-runs-vertical", "odr-line-wrong-sign", "counts-poisson-histogram"]
)
def test_reported_fits(name):
    cases = json.loads(shared("reported_inputs.json").read_text("utf-8"))
    (case,) = [case for case in cases if case["id"] == name]
    fit = cl.fit(**case["input"])
    expected = case["expected"]
    assert fit.chi2 == approx(expected["chi2"], rel=1e-6)
    assert fit.params == approx(expected["params"], rel=1e-4)
    assert fit.stderr == approx(expected.get("stderr", fit.stderr), rel=1e-3)


def test_a_refit_searches_when_the_data_have_changed():
    x = np.linspace(0, 20, 80)
    first = cl.fit(x, np.sin(2 * x), "sine")
    assert first.refit(x, np.sin(2.5 * x + 1)).params == approx(
        {"A": 1, "omega": 2.5, "phi": 1, "c": 0}, abs=1e-8
    )


def test_a_refit_takes_the_limit_at_a_new_singularity():
    x = np.linspace(0, 5, 21)
    first = cl.fit(x[1:], np.sin(2 * x[1:]) / x[1:], "sin(k*x)/x")
    assert first.refit(x, 2.1 * np.sinc(2.1 * x / np.pi)).params == approx({"k": 2.1})


@pytest.mark.parametrize("sigma_x", [1e-4, 0.1])
@pytest.mark.parametrize("model", [None, "a*x + b"])
def test_errors_in_x_count_on_unix_times(sigma_x, model):
    rng = np.random.default_rng(0)
    x = 1.7e9 + rng.normal(np.arange(20.0), sigma_x)
    y = rng.normal(3 * np.arange(20), sigma_x)
    fit = cl.fit(x, y, model, sigma=sigma_x, sigma_x=sigma_x)
    # With equal errors, the line is the principal axis, and χ² is the scatter across it.
    _, lengths, axes = np.linalg.svd(np.c_[x - 1.7e9 - np.mean(x - 1.7e9), y - y.mean()])
    assert fit.params["a"] == approx(axes[0, 1] / axes[0, 0], rel=1e-7)
    assert fit.chi2 == approx((lengths[1] / sigma_x) ** 2, rel=1e-4)


@pytest.mark.parametrize("columns", [5, 20, 50])
def test_bounds_on_many_columns_agree_with_nnls(columns):
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(200, columns)) + rng.normal(size=(200, 1))
    y = rng.normal(X @ rng.normal(size=columns))
    fit = cl.fit(X, y, bounds={f"x{j + 1}": (0, None) for j in range(columns)})
    expected, length = optimize.nnls(X - X.mean(axis=0), y - y.mean())
    assert [*fit.params.values()][1:] == approx(expected, abs=1e-9)
    assert fit.sse == approx(length**2) and fit.dof == 199 - np.count_nonzero(expected)


def test_gamma_is_a_function_only_before_a_bracket():
    x = np.linspace(0.5, 12, 30)
    y = 40 * x**2.5 * np.exp(-x / 1.5) / special.gamma(3.5)
    fit = cl.fit(x, y, "N*x^(k - 1)*exp(-x/gamma)/gamma(k)")
    assert fit.params == approx({"N": 40, "k": 3.5, "gamma": 1.5})
    assert fit.equation.latex and fit.expr.subs("x", 2) == approx(fit(2))
    assert cl.fit(x, 2 * x, "gamma(v) = gamma0 v").params == approx({"gamma0": 2})
    assert cl.fit(x, 2 * x, "gamma x").params == approx({"gamma": 2})
    for huge in ({"model": "a*factorial(10^9)*x"}, {"model": "a*gamma(n)*x", "fixed": {"n": 1e9}}):
        with pytest.raises(cl.InputError, match="too large"):
            cl.fit(x, y, **huge)
