"""Profile intervals, bands and p-values. The references are iminuit, scipy and exact results."""

import copy

import numpy as np
import pytest
from iminuit import Minuit
from pytest import approx
from scipy import optimize, special, stats

import curvelab as cl
from benchmarks import coverage

COOLING = "A*exp(-x/tau) + c"
X = np.arange(11.0)
TOO_SOON = 60 * np.exp(-X / 25) + 20 + np.random.default_rng(82).normal(0, 0.5, 11)


def cooling(x, A, tau, c):
    return A * np.exp(-x / tau) + c


def deviance(y, expected):
    return 2 * special.kl_div(y, np.maximum(expected, 1e-3)).sum()  # minos is lost on infinity


def minos(loss, fit, limits=None):
    minuit = Minuit(lambda theta: loss(*theta), [*fit.params.values()], name=[*fit.params])
    for name, pair in (limits or {}).items():
        minuit.limits[name] = pair
    minuit.tol = 1e-4
    minuit.migrad().minos(cl=0.95)
    return {
        name: np.clip(minuit.values[name] + np.array([e.lower, e.upper]), *minuit.limits[name])
        for name, e in minuit.merrors.items()
    }


def assert_same_ends(fit, expected):
    for name, ends in fit.conf_int().items():
        assert ends == approx(expected[name], abs=0.005 * np.ptp(expected[name])), name


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("bounds", [None, {"c": (0.9, None)}])
def test_known_noise_agrees_with_minos(seed, bounds):
    y = np.random.default_rng(seed).normal(cooling(X, 5, 3, 1), 0.2)
    fit = cl.fit(X, y, COOLING, sigma=0.2, bounds=bounds)
    assert_same_ends(fit, minos(lambda *t: np.sum((y - cooling(X, *t)) ** 2) / 0.04, fit, bounds))


@pytest.mark.parametrize("seed", range(4))
def test_counts_agree_with_minos(seed):
    y = np.random.default_rng(seed).poisson(cooling(X, 60, 2, 8))
    fit = cl.fit(X, y, COOLING, counts=True)
    assert_same_ends(fit, minos(lambda *t: deviance(y, cooling(X, *t)), fit))
    line = cl.fit(X[5:], y[5:], counts=True)
    expected = minos(lambda a, b: deviance(y[5:], a * X[5:] + b), line)
    assert_same_ends(line, expected)


def test_errors_in_x_agree_with_minos():
    x, y, wx, wy = cl.datasets.load("pearson_york").to_numpy().T
    fit = cl.fit(x, y, sigma=wy**-0.5, sigma_x=wx**-0.5)
    assert_same_ends(
        fit, minos(lambda a, b: np.sum((y - a * x - b) ** 2 / (1 / wy + a**2 / wx)), fit)
    )


def test_a_line_has_students_intervals():
    fit = cl.fit(X, TOO_SOON)
    line = stats.linregress(X, TOO_SOON)
    assert fit.conf_int(0.9)["a"] == approx(stats.t.interval(0.9, 9, line.slope, line.stderr))
    assert cl.fit(X, TOO_SOON, fixed={"b": 80}).conf_int()["b"] == (80, 80)


def profile_of_tau(y, tau):
    return np.linalg.lstsq(np.c_[np.exp(-X / tau), X**0], y)[1][0]


def test_a_lopsided_interval_replaces_the_plus_or_minus():
    fit = cl.fit(X, TOO_SOON, COOLING)
    threshold = fit.sse * (1 + stats.f.ppf(0.95, 1, 8) / 8)
    best = fit.params["tau"]
    expected = [
        optimize.brentq(lambda tau: profile_of_tau(TOO_SOON, tau) - threshold, best, far)
        for far in (1, 1000)
    ]
    assert fit.conf_int()["tau"] == approx(expected, rel=1e-4)
    low, high = fit.conf_int()["c"]
    assert fit.params["c"] - low > 1.5 * (high - fit.params["c"])
    assert "±" not in cl.text.parameters(fit)["c"] and "(95%: " in fit._repr_html_()
    assert "The 95% interval is shown for A, tau and c" in repr(fit)
    to_the_end = cl.fit(
        10 * X, TOO_SOON - cooling(X, 60, 25, 20) + cooling(10 * X, 60, 25, 20), COOLING
    )
    assert "95%" not in repr(to_the_end)


@pytest.mark.parametrize("seed", range(12))
def test_an_end_is_infinite_just_when_a_straight_line_fits_well_enough(seed):
    y = np.random.default_rng(seed).normal(cooling(X, 60, 25, 20), 0.8)
    if np.polyfit(X, y, 2)[0] < 0:  # the points bend the other way
        y = 2 * np.polyval(np.polyfit(X, y, 1), X) - y
    fit = cl.fit(X, y, COOLING)
    is_open = cl.fit(X, y).sse < fit.sse * (1 + stats.f.ppf(0.95, 1, 8) / 8)
    A, tau, c = fit.conf_int().values()
    assert np.isinf([A[1], tau[1], c[0]]).tolist() == [is_open] * 3
    assert 0 < A[0] < fit.params["A"] and 0 < tau[0] < fit.params["tau"] and c[1] < y[0]
    assert ("∞" in repr(fit)) == is_open


def test_a_parameter_at_its_bound_has_an_interval_and_the_band_a_width():
    y = 2 * X - 0.5
    fit = cl.fit(X, y, sigma=1, bounds={"b": (0, None)})
    free = cl.fit(X, y, sigma=1)
    # χ² is a parabola in b, centred on −0.5, and may rise by 1.96² above its value at 0.
    assert fit.conf_int()["b"] == approx(
        (0, np.hypot(0.5, 1.959964 * free.stderr["b"]) - 0.5), 1e-4
    )
    assert cl.text.parameters(fit)["b"] == "0 (95%: 0 to 0.71)"
    assert np.ptp(fit.interval(0.0)) == approx(np.ptp(free.interval(0.0)))
    pinned = cl.fit(X, y, "a*x", bounds={"a": (None, 1)})
    assert np.ptp(pinned.interval(5.0)) > 0 and pinned.conf_int()["a"][1] == 1


@pytest.mark.parametrize(
    "numbers, shown",
    [
        ((43.37, -np.inf, 49.12), "43.4 (95%: −∞ to 49.1)"),
        ((11.04, 5.9, 14.0), "11.0 (95%: 5.9 to 14.0)"),
        ((13.2, 8.64, 1234.5), "13.2 (95%: 8.6 to 1200)"),
        ((2.5e-9, 1.94e-9, 4.61e-9), "2.5e−9 (95%: 1.94e−9 to 4.6e−9)"),
    ],
)
def test_an_interval_is_rounded_to_its_own_width(numbers, shown):
    assert cl.text.with_interval(*numbers) == shown


def test_no_interval_is_made_up():
    with pytest.raises(cl.InputError, match="No points are left"):
        cl.fit([1, 2], [3, 4]).conf_int()
    with pytest.raises(cl.InputError, match="level is 95"):
        cl.fit(X, TOO_SOON).conf_int(95)
    exact = cl.fit(X, cooling(X, 5, 3, 1), COOLING)
    assert exact.conf_int()["tau"] == approx((3, 3)) and "95%" not in repr(exact)


@pytest.mark.parametrize("name", ["An intercept near its bound", "A calibration with weights"])
def test_what_is_shown_catches_the_truth(name):
    assert coverage.coverage(name, 300)[0] == approx(0.955, abs=0.035)


@pytest.mark.parametrize("spectrum", [(10, 2.5), (1000, 0.1), (1000, 2.5)])
def test_a_right_model_of_counts_is_seldom_rejected(spectrum):
    assert coverage.false_alarms(spectrum, 200) == approx(0.05, abs=0.04)


def test_the_p_value_of_high_counts_is_that_of_chi_squared_and_a_wrong_model_fails():
    rng = np.random.default_rng(0)
    fit = cl.fit(X, rng.poisson(5000 + 100 * X), counts=True)
    assert fit.pvalue == approx(stats.chi2.sf(fit.chi2, 9), rel=2e-3)
    x = np.arange(1000)
    wrong = cl.fit(x, rng.poisson(1.5 + np.sin(x / 20)), counts=True)
    assert wrong.pvalue < 1e-4 and "chi2" in cl.remarks(wrong)


def test_the_bias_from_errors_in_x_on_a_bend_is_reported():
    design = coverage.DESIGNS["Errors in x: a bend, 300 points"]
    fits = [coverage.simulate(design, np.random.default_rng(seed))[0] for seed in range(12)]
    assert np.mean([fit.params["b0"] for fit in fits]) == approx(-0.05, abs=0.025)
    assert "b0 is too low by about 0.0" in repr(fits[0])
    pendulum = coverage.DESIGNS["Errors in x: a pendulum"]
    assert "bias" not in repr(coverage.simulate(pendulum, np.random.default_rng(0))[0])


def test_an_inverse_has_the_formulas_own_slope():
    x = np.geomspace(1e-8, 0.1, 8)
    fit = cl.fit(x, 2 * np.log10(x) + 1, "a*log10(x) + b", sigma=0.01)
    a, b = fit.uncertain.values()
    level = 2 * np.log10(2e-8) + 1
    found = fit.inverse(level, sigma=0)
    by_hand = 10 ** ((level - b) / a)
    assert [found.n, found.s] == approx([by_hand.n, by_hand.s], rel=1e-6)


def test_readings_of_different_samples_are_not_averaged():
    fit = cl.fit(X, np.random.default_rng(0).normal(0.2 * X, 0.005))
    with pytest.raises(cl.InputError, match=r"one sample.*fit.inverse\(y\) for y in"):
        fit.inverse([0.3, 0.9, 1.6])
    assert fit.inverse([0.89, 0.9, 0.905]).n == approx(4.49, abs=0.02)
    assert fit.inverse([0.3, 0.9, 1.5], sigma=0.6).n == approx(4.5, abs=0.02)
    with pytest.raises(cl.InputError, match="one sample"):
        fit.inverse([0.3, 0.4], sigma=0)


def test_a_plateau_cannot_be_read_backwards():
    fit = cl.fit(X, np.maximum(X - 4.5, 0) + 1, "c + max(x - k, 0)", sigma=0.1, fixed={"c": 1})
    with pytest.raises(cl.InputError, match="flat at 1"):
        fit.inverse(1)


def test_a_copy_keeps_its_correlations_and_numpy_takes_the_parameters():
    fit = cl.fit(X, TOO_SOON)
    a, b = fit.uncertain.values()
    a2, b2 = copy.deepcopy(fit).uncertain.values()
    assert (5 * a2 + b2).s == approx((5 * a + b).s) == fit.rmse / np.sqrt(11)
    assert np.log(b).s == approx(b.s / b.n) and np.arctan(a / 2).n == approx(np.arctan(a.n / 2))


@pytest.mark.parametrize("model", [COOLING, "exponential"])
def test_points_that_bend_the_wrong_way_by_chance_do_not_rule_out_a_decay(model):
    y = np.random.default_rng(0).normal(cooling(X, 60, 80, 20), 0.5)
    fit = cl.fit(X, y, model)
    assert fit.params["A"] < 0 and fit.conf_int()["c"] == (-np.inf, np.inf)


def test_a_frequency_or_a_width_has_no_negative_end():
    y = np.random.default_rng(0).normal(10 * np.sin(0.15 * X + 0.5), 0.25)
    assert cl.fit(X, y, "sine").conf_int()["omega"][0] == 0
    x = np.arange(30.0)
    counts = np.random.default_rng(1).poisson(1.5 * np.exp(-((x - 15) ** 2) / 18) + 0.4)
    # Any width well below one bin draws the same spike.
    assert 0 <= cl.fit(x, counts, "gaussian", counts=True).conf_int()["sigma"][0] < 0.2
    centred = cl.fit(
        x - 15, np.random.default_rng(1).normal(np.exp(-((x - 15) ** 2) / 18), 0.1), "gaussian"
    )
    assert np.prod(centred.conf_int()["mu"]) < 0


def test_a_few_lone_counts_are_an_ordinary_fit():
    y = np.isin(np.arange(40), [3, 11, 19, 22, 30, 37]).astype(int)
    fit = cl.fit(np.arange(40), y, degree=0, counts=True)
    assert fit.stderr["b0"] == approx(np.sqrt(6) / 40)
    assert "chi2" not in cl.remarks(fit) and "one-sided" not in repr(fit)
