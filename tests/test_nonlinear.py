import numpy as np
import pytest
import sympy as sp
from pytest import approx

import curvelab as cl
from curvelab.library import progress
from curvelab.library.inputs.parser import parse

U = np.linspace(0, 1, 60)
NOISE = np.random.default_rng(0).normal(0, 0.02, len(U))
SHAPES = {
    "gaussian": 2 * np.exp(-((U - 0.7) ** 2) / (2 * 0.05**2)) + 1,
    "sine": -2 * np.sin(90 * U) + 1,
    "sigmoid": -2 / (1 + np.exp(-15 * (U - 0.4))) + 1,
    "exponential": 2 * np.exp(-4 * U) + 1,
}


@pytest.mark.parametrize("family", SHAPES)
@pytest.mark.parametrize(
    "unit, origin, height", [(1e-12, 0, 1e9), (30, 1990, 1), (3600, 1.7e9, 1e-9)]
)
def test_units_do_not_matter(family, unit, origin, height):
    x = origin + unit * U
    fit = cl.fit(x, height * SHAPES[family], family)
    name, rate = {
        "gaussian": ("sigma", 0.05 * unit),
        "sine": ("omega", 90 / unit),
        "sigmoid": ("k", -15 / unit),
        "exponential": ("k", -4 / unit),
    }[family]
    assert [fit.params["A"], fit.params[name]] == approx([2 * height, rate], rel=1e-6, abs=0)
    assert abs(fit.params.get("phi", 0)) <= np.pi + 1e-6
    assert sp.lambdify("x", fit.expr)(x) == approx(fit.fitted, abs=1e-5 * height)
    assert sp.lambdify("x", parse(fit.equation)[0])(x) == approx(fit.fitted, abs=0.02 * height)


@pytest.mark.parametrize(
    "formula, values",
    [
        ("power", {"A": 3, "k": 1.7}),
        ("a*abs(x - m) + c", {"a": 2, "m": 0.31, "c": 1}),
        ("a + b*x + c*max(x - k, 0)", {"a": 1, "b": 2, "c": -5, "k": 0.62}),
        ("V*x^n/(K^n + x^n)", {"V": 5, "n": 2.5, "K": 0.3}),
        ("A*exp(-x/tau)*cos(w*x)", {"A": 2, "tau": 0.4, "w": 47}),
    ],
)
def test_exact_data_give_back_their_parameters(formula, values):
    y = sp.lambdify(
        "x",
        parse(formula.replace("power", "A*x^k"))[0].subs(
            {sp.Symbol(k): v for k, v in values.items()}
        ),
    )(U)
    assert cl.fit(U, y, formula).params == approx(values)


def test_a_minimum_on_a_kink():
    # By symmetry the vertex is at 0, on the dipped point; a and c are then a line's on |x|.
    fit = cl.fit([-2, -1, 0, 1, 2], [2, 1, -1, 1, 2], "a*abs(x - m) + c")
    assert fit.params == approx({"a": 10 / 7, "m": 0, "c": -5 / 7}, abs=1e-5)


@pytest.mark.parametrize(
    "start",
    [
        {"omega": 5},
        {"A": 1, "omega": 5, "phi": 0, "c": 0},
        {"A": -2, "omega": 90 + 118 * np.pi, "phi": 0, "c": 1},
    ],
)
def test_a_poor_or_aliased_start_still_gives_the_conventional_fit(start):
    fit = cl.fit(U, SHAPES["sine"] + NOISE, "sine", start=start)
    assert [fit.params["A"], fit.params["omega"]] == approx([2, 90], rel=0.01)


def test_bounds():
    y = 2 * np.exp(-4 * U)
    fit = cl.fit(U, y, "A*exp(-k*x)", bounds={"k": (5, None)})
    column = np.exp(-5 * U)
    assert fit.params == approx({"A": column @ y / (column @ column), "k": 5})
    assert np.isnan(fit.stderr["k"]) and "k is held at its bound" in repr(fit)
    assert cl.fit(U, y, "A*exp(-k*x)", bounds={"k": (0, 9)}).params == approx({"A": 2, "k": 4})
    assert cl.fit([1, 2, 3], [2, 4, 6], bounds={"a": (None, 1)}).params == approx({"a": 1, "b": 2})


@pytest.mark.parametrize(
    "y, formula, cause",
    [
        (2 * U + NOISE, "a*b*x", "a and b cannot be told apart"),
        (2 * U + 1, "exponential", "did not converge"),
        (0 * U + 3, "gaussian", "say nothing about mu and sigma"),
        (U, "a*ln(x - 20) + b^2", "undefined"),
    ],
)
def test_no_answer_is_made_up(y, formula, cause):
    with pytest.raises(cl.FitError, match=cause):
        cl.fit(U, y, formula)


@pytest.mark.parametrize(
    "formula, truth, sigma",
    [("a*x + b", [2, 1], None), ("a*exp(-k*x)", [2, 3], None), ("a*exp(-k*x)", [2, 3], 0.05)],
)
@pytest.mark.slow
def test_intervals_cover_95_percent(formula, truth, sigma):
    rng, x, runs = np.random.default_rng(1), U[::6], 1000
    model, caught = cl.sketch(x, x, formula), np.zeros(2)
    truth = dict(zip(model.names, truth))
    true, exact = model(0.5, truth), cl.fit(x, model(x, truth), formula)
    for _ in range(runs):
        y = model(x, truth) + rng.normal(0, 0.05, len(x))
        fit = exact.refit(x, y, sigma)
        for k, (kind, value) in enumerate(
            {"confidence": true, "prediction": true + rng.normal(0, 0.05)}.items()
        ):
            low, high = fit.interval(0.5, kind)
            caught[k] += low < value < high
    assert caught / runs == approx([0.95, 0.95], abs=0.021)  # three binomial standard errors


def test_a_search_reports_progress_and_can_be_interrupted():
    def interrupt(doing):
        raise KeyboardInterrupt(doing)

    with progress.reporting_to(interrupt), pytest.raises(KeyboardInterrupt, match="Searching"):
        cl.fit(U, SHAPES["sine"], "sine")


def test_gauss_newton_keeps_every_iterate():
    run = cl.gauss_newton([1, 2], [2, 4], "exp(k*x)", {"k": 0})
    assert [step["k"] for step in run.iterates[:2]] == approx([0, 7 / 5])  # by hand
    assert run.sse[0] == 10 and run.converged and run.iterates[-1]["k"] == approx(np.log(2))
    assert (
        cl.gauss_newton([1, 2], [2, 4], "exp(k*x)", {"k": 0}, max_steps=1).reason == "out of steps"
    )


def test_divergence_is_a_result_and_damping_cures_it():
    plain, damped = (
        cl.gauss_newton([1, 2], [2, 4], "exp(k*x)", {"k": -5}, damped=d) for d in (False, True)
    )
    assert plain.reason == "diverged" and "Diverged" in repr(plain)
    assert damped.converged and np.all(np.diff(damped.sse) < 0)
    assert cl.gauss_newton(U, U, "a*b*x", {"a": 1, "b": 2}).reason == "singular"


@pytest.mark.parametrize(
    "x, omega",
    [
        (np.sort(np.random.default_rng(0).uniform(0, 100, 40)), 2.5),  # faster than the gaps
        (np.r_[0:10:30j, 200:210:30j], 3),  # two runs, far apart
        (np.r_[0:10:30j, 200:210:30j], 3.5),
        (np.arange(40) + np.random.default_rng(0).normal(0, 0.001, 40), 2),  # a jittery clock
    ],
)
def test_a_sine_on_uneven_x(x, omega):
    y = np.sin(omega * x + 1) + NOISE[: len(x)]
    assert cl.fit(x, y, "sine").params["omega"] == approx(omega, rel=1e-3)


def test_a_fast_wave_is_kept_only_if_asked_for():
    y = np.sin(250 * U)
    for hint in ({"start": {"w": 250.1}}, {"bounds": {"w": (240, 260)}}):
        assert cl.fit(U, y, "A*sin(w*x)", **hint).params["w"] == approx(250)
    assert cl.fit(U, y, "A*sin(w*x)").params["w"] == approx(118 * np.pi - 250)
    assert cl.fit(U, np.abs(np.sin(9 * U)), "abs(A*exp(k*x)*sin(w*x))").params["w"] == approx(9)


@pytest.mark.parametrize("seed", range(5))
def test_a_narrow_peak_on_a_slope_in_many_points(seed):
    rng, x = np.random.default_rng(seed), np.linspace(0, 100, 5000)
    centre = rng.uniform(20, 80)
    y = x + 3 * np.exp(-(((x - centre) / 0.15) ** 2)) + rng.normal(0, 0.1, len(x))
    assert cl.fit(x, y, "a*x + b + A*exp(-((x - m)/s)^2)").params["m"] == approx(centre, abs=0.02)
