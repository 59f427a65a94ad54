"""Weights, runs that share parameters, and numbers that carry errors, alone and together."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize
from uncertainties import ufloat, unumpy

import curvelab as cl

X = np.linspace(1, 8, 8)
Y = np.random.default_rng(0).normal(2 * X + 1, 0.05 * X)
T = np.tile(X, 3)
RUNS = np.repeat(["b", "a", "c"], 8)
DECAY = "A*exp(-x/tau)"
CLEAN = np.repeat([50.0, 30, 90], 8) * np.exp(-T / 4)
V = np.random.default_rng(1).normal(CLEAN, 0.5)


def test_weights_agree_with_statsmodels():
    weights = 1 / X**2
    theirs = sm.WLS(Y, np.c_[X, X**0], weights).fit()
    fit = cl.fit(X, Y, weights=weights)
    assert [*fit.params.values(), *fit.stderr.values()] == approx([*theirs.params, *theirs.bse])
    assert np.array([*fit.conf_int().values()]) == approx(theirs.conf_int())
    assert fit.chi2 is None and fit.aic == approx(theirs.aic + 2)  # R counts the noise as well
    new = theirs.get_prediction([4.5, 1], weights=1 / 4.5**2)
    assert fit.interval(4.5) == approx(new.conf_int()[0])
    assert fit.interval(4.5, "prediction", weights=1 / 4.5**2) == approx(new.conf_int(obs=True)[0])
    assert fit.anova()["F"].iloc[0] == approx(theirs.fvalue)
    assert cl.fit(X, Y, weights=1000 * weights).stderr == approx(fit.stderr)
    with pytest.raises(cl.InputError, match="weights differ.*weights="):
        fit.inverse(10)


def test_runs_that_share_a_parameter_agree_with_scipy():
    def joint(_, A1, A2, A3, tau):
        return np.repeat([A1, A2, A3], 8) * np.exp(-T / tau)

    theta, covariance = optimize.curve_fit(joint, T, V, [50, 30, 90, 4], xtol=1e-14, ftol=1e-14)
    fit = cl.fit(T, V, DECAY, groups=RUNS, shared=["tau"])
    assert list(fit.params) == ["A[b]", "A[a]", "A[c]", "tau"] and fit.dof == 20
    assert [*fit.params.values()] == approx(theta)
    assert fit.covariance.to_numpy() == approx(covariance, rel=1e-4)
    assert (
        fit(2, group="a") == approx(theta[1] * np.exp(-2 / theta[3])) == fit.expr["a"].subs("x", 2)
    )
    assert fit.inverse(10, group="a").n == approx(theta[3] * np.log(theta[1] / 10))
    assert fit.equation.splitlines()[1].startswith("a:  ŷ = ")
    with pytest.raises(cl.InputError, match="group='b', 'a' or 'c'"):
        fit(2)
    top, _ = fit.plot().axes
    assert [text.get_text() for text in top.get_legend().get_texts()] == ["b", "a", "c"]


@pytest.mark.parametrize("seed", range(3))
def test_each_run_may_have_its_own_frequency_and_phase(seed):
    rng = np.random.default_rng(seed)
    x, runs = np.tile(np.linspace(0, 10, 60), 3), np.repeat([0, 1, 2], 60)
    omegas, phases = rng.uniform(1, 9, 3), rng.uniform(-3, 3, 3)
    y = rng.normal(2 * np.exp(-x / 6) * np.sin(omegas[runs] * x + phases[runs]), 0.1)
    fit = cl.fit(x, y, "A*exp(-x/tau)*sin(w*x + p)", groups=runs, shared=["A", "tau"])
    assert [fit.params[f"w[{k}]"] for k in range(3)] == approx(omegas, abs=0.03)


def test_a_run_too_short_to_fit_alone_and_parallel_lines():
    keep = np.arange(17)  # the last run has one point
    fit = cl.fit(T[keep], CLEAN[keep], DECAY, groups=RUNS[keep], shared="tau")
    assert fit.params == approx({"A[b]": 50, "A[a]": 30, "A[c]": 90, "tau": 4})
    theirs = sm.OLS(V, np.c_[T, RUNS[:, None] == ["b", "a", "c"]]).fit()
    lines = cl.fit(T, V, groups=RUNS, shared=["a"])
    assert [*lines.params.values(), *lines.stderr.values()] == approx([*theirs.params, *theirs.bse])


@pytest.mark.parametrize(
    "labels, first, name",
    [
        (
            np.array(["2020-01-02", "2020-01-03"], "M8[ns]"),
            pd.Timestamp("2020-01-02"),
            "2020-01-02",
        ),
        (np.array([0.1, 0.2], "float32"), 0.1, "0.1"),
        (np.array(["None", "Drug"]), "None", "None"),
    ],
)
def test_a_label_is_taken_as_it_reads(labels, first, name):
    fit = cl.fit(X, Y, groups=np.repeat(labels, 4), shared="a")
    assert fit(0, group=first) == approx(fit.params[f"b[{name}]"])
    with pytest.raises(cl.InputError, match="runs are.*call fit again"):
        fit.refit(X, Y, groups=[1, 2] * 4)


def test_a_points_own_error_is_its_bar():
    plain = cl.fit(X, Y, sigma=0.05 * X, sigma_x=0.02)
    fit = cl.fit(pd.Series(unumpy.uarray(X, 0.02), name="t"), list(unumpy.uarray(Y, 0.05 * X)))
    assert repr(fit) == repr(plain) and fit.plot().axes[1].get_xlabel() == "t"


def test_a_shared_error_reaches_the_result_and_not_the_weights():
    meter, clock = ufloat(1, 0.02), ufloat(1, 0.01)
    plain = cl.fit(X, V[:8], DECAY, sigma=0.5)
    fit = cl.fit(X * clock, unumpy.uarray(V[:8], 0.5) * meter, DECAY)
    assert [*fit.params.values(), fit.chi2] == approx([*plain.params.values(), plain.chi2])
    A, tau = plain.uncertain.values()
    assert [*fit.stderr.values()] == approx([(A * meter).s, (tau * clock).s])
    assert (fit.uncertain["A"] / meter).s == approx(A.s)  # it stays correlated with its source
    assert np.ptp(fit.conf_int()["A"]) == approx(3.92 * fit.stderr["A"], rel=1e-3)
    # A reading on the same meter has the same scale error, which cancels.
    reading = ufloat(20, 0.5)
    assert fit.inverse(reading * meter).s == approx((plain.inverse(20) * clock).s, rel=1e-3)


def test_a_constants_error_is_the_change_that_it_makes():
    def fitted(c):
        return cl.fit(X, CLEAN[:8] + 3, f"{DECAY} + c", sigma=0.1, fixed={"c": c})

    plain, moved, fit = fitted(3), fitted(3.0001), fitted(ufloat(3, 0.25))
    for name in ("A", "tau"):
        slope = (moved.params[name] - plain.params[name]) / 1e-4
        assert fit.stderr[name] == approx(np.hypot(plain.stderr[name], 0.25 * slope), rel=1e-3)
        assert fit.covariance.loc[name, "c"] == approx(slope * 0.25**2, rel=1e-3)
    assert "c = 3.00 ± 0.25 (fixed)" in repr(fit)
    assert np.ptp(fit.interval(1000)) == approx(3.92 * 0.25, rel=1e-3)


NOISES = {
    "unknown": {},
    "sigma": {"sigma": 0.5},
    "weights": {"weights": T},
    "x": {"sigma": 0.5, "sigma_x": 0.05},
    "counts": {"counts": True},
}
EXTRAS = {
    "bounds": {"bounds": {"c": (0.5, None)}},
    "constant": {"fixed": {"c": ufloat(0.2, 0.1)}},
    "groups": {"groups": RUNS, "shared": ["c"]},
}
COMBINATIONS = [
    (),
    *itertools.combinations(EXTRAS, 1),
    ("bounds", "groups"),
    ("constant", "groups"),
]


@pytest.mark.parametrize("extras", COMBINATIONS, ids="+".join)
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("formula", ["A*exp(-x/4) + c", "A*exp(-x/tau) + c"])
def test_options_work_together(formula, noise, extras):
    arguments = NOISES[noise].copy()
    for name in extras:
        arguments |= EXTRAS[name]
    clean = CLEAN if "groups" in extras else np.tile(CLEAN[:8], 3)
    rng = np.random.default_rng(len(extras))
    y = rng.poisson(clean) if noise == "counts" else rng.normal(clean, 0.5)
    fit = cl.fit(T, y, formula, **arguments)

    # The order of the rows does not matter, and a refit or a copy changes nothing.
    order = rng.permutation(len(T))
    shuffled = {k: v[order] if isinstance(v, np.ndarray) else v for k, v in arguments.items()}
    again = {k: v for k, v in shuffled.items() if k in ("sigma", "sigma_x", "weights", "groups")}
    for other in (
        cl.fit(T[order], y[order], formula, **shuffled),
        fit.refit(T[order], y[order], **again),
    ):
        assert other.params == approx(fit.params, rel=1e-4, abs=1e-4)
        assert other.stderr == approx(fit.stderr, rel=1e-3, nan_ok=True)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)

    # Each interval holds its estimate, and a wide one holds the truth.
    group = "b" if "groups" in extras else None
    for name, (low, high) in fit.conf_int().items():
        assert low <= fit.params[name] <= high and low < high
    low, high = fit.interval(3.0, level=0.99999, group=group)
    assert low < 50 * np.exp(-3 / 4) < high
    assert fit.inverse(fit(3.0, group), sigma=0, group=group).n == approx(3)
    assert np.isfinite(fit.held_out().rmspe) and "pattern" not in cl.remarks(fit)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"weights": X, "sigma": 1}, "cannot go with sigma"),
        ({"weights": X - 1}, r"weights\[0\] is 0"),
        ({"shared": ["a"]}, "shared needs groups"),
        ({"groups": [1, 2] * 4, "shared": ["k"]}, "shared names 'k'"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"groups": [1] * 7 + [None]}, r"groups\[7\] is missing"),
        ({"groups": [1] * 7 + [2]}, r"too few points to fix a\[2\] and b\[2\]"),
        ({"groups": range(8)}, "16 parameters in all"),
        ({"groups": [1, 2] * 4, "fixed": {"a[1]": 2}}, "fixed names 'a\\[1\\]'"),
        ({"y": unumpy.uarray(Y, 1), "sigma": 1}, "y carries its own errors"),
        ({"y": unumpy.uarray(Y, X > 1)}, r"y\[0\] has no error of its own"),
        ({"x": unumpy.uarray(X, 1)}, "sigma_x needs sigma"),
        ({"x": (u := unumpy.uarray(X, 1)), "y": Y / u}, "same measurement"),
        ({"y": (v := unumpy.uarray(Y, 1)) / v.sum()}, "all correlated"),
        ({"x": u - u.mean(), "sigma": 1}, "all correlated"),
        ({"y": 2 * X + ufloat(-0.1, 0.5), "sigma": 0.01, "bounds": {"b": (0, None)}}, "holds b"),
        ({"groups": "run"}, "a label for each point"),
        ({"x": {"u": u, "v": X**2}}, "in a lone x"),
        ({"fixed": {"b": np.datetime64("2024-01-01", "ns")}}, "must be a finite number"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(cl.InputError, match=cause):
        cl.fit(**{"x": X, "y": Y} | arguments)


def test_folds_and_a_split_exclude_each_other():
    with pytest.raises(cl.InputError, match="folds or split"):
        cl.fit(X, Y).held_out(folds=3, split=0.5)


def test_a_zero_dose_is_marked_at_the_edge_of_a_log_axis():
    dose = np.r_[0, np.geomspace(0.1, 100, 7)]
    fit = cl.fit(dose, 10 * dose / (3 + dose) - 4 + Y / 100, "V*x/(K + x) + c")
    figure = fit.plot(xscale="log", bands=True)
    assert cl.draw.render(figure, "png")
    top = figure.axes[0]
    (mark,) = [line for line in top.lines if line.get_marker() == "<"]
    assert mark.get_ydata() == approx([Y[0] / 100 - 4]) and top.get_ylim()[0] < -4
    assert 0.05 < top.get_xlim()[0] < 0.1
