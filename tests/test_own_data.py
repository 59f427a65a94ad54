"""What learners really bring: mismatched rows, other containers, far-off numbers."""

import io
import json
import pickle
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from pytest import approx

import curvelab as cl
from curvelab.library.inputs.parser import parse
from tests.conftest import shared

X, Y = [1, 2, 3, 4, 5], [3, 4, 5, 6, 8]
WORKED = approx({"a": 1.2, "b": 1.6})


def test_columns_with_different_gaps_are_refused_and_the_advice_works():
    table = pd.DataFrame({"t": np.arange(8.0), "v": 2 * np.arange(8.0) + 1})
    table.loc[2, "t"] = table.loc[5, "v"] = np.nan
    with pytest.raises(cl.InputError, match=r"table = table\.dropna\(\) first"):
        cl.fit(table.t, table.v)
    with pytest.raises(cl.InputError, match="different rows"):
        cl.fit(table.t.dropna(), table.v.dropna())
    table = table.dropna()
    assert cl.fit(table.t, table.v).params == approx({"a": 2, "b": 1})


@pytest.mark.parametrize("call", [cl.fit, cl.interpolate, cl.plot, cl.all_subsets, cl.sketch])
@pytest.mark.parametrize("wrap", [pd.Series, pd.DataFrame])
def test_rows_in_another_order_are_refused_everywhere(call, wrap):
    with pytest.raises(cl.InputError, match="different orders"):
        call(pd.Series(X), wrap(Y)[::-1])


def test_a_table_is_read_by_the_name_that_x_had():
    table = pd.DataFrame({"time": [1, 2, 3, 4], "x": [10, 20, 30, 41]})
    fit = cl.fit(table.time, table.x)
    assert fit(table) == approx([9.8, 20.1, 30.4, 40.7]) and fit(table.iloc[0]) == approx(9.8)
    assert fit({"later": [5]}) == approx([51])
    with pytest.raises(cl.InputError, match="no column 'time'"):
        fit(table[["x"]])


def test_a_matrix_is_read_as_it_was_when_fitted():
    M = np.random.default_rng(0).normal(size=(6, 3))
    fit = cl.fit(M, 2 * M[:, 1] + 1, "a*x2 + b")
    assert fit(M[:2]) == approx(2 * M[:2, 1] + 1) and fit([0, 1]) == approx([1, 3])
    with pytest.raises(cl.InputError, match="given 3 columns, not 2"):
        fit(M[:, :2])
    assert cl.fit(M[:, :1], M[:, 1])(M[:, :1]).shape == (6,)


@pytest.mark.parametrize("call", [cl.fit, cl.all_subsets])
def test_the_response_is_not_its_own_predictor(call):
    cement = cl.datasets.load("cement")
    for y in (cement.heat, cement.heat.to_numpy()):
        with pytest.raises(cl.InputError, match="'heat' is the response itself"):
            call(cement, y)


def test_a_category_is_not_an_amount():
    with pytest.raises(cl.InputError, match="category.*astype"):
        cl.fit(pd.Series(X, dtype="category"), Y)


def test_durations_as_y_say_that_they_are_days():
    fit = cl.fit(X, pd.to_timedelta(Y, unit="h"))
    assert fit.params["a"] == approx(1.2 / 24) and "y is in days" in repr(fit)


@pytest.mark.parametrize(
    "make",
    [
        lambda: (v for v in X),
        lambda: map(float, X),
        lambda: dict.fromkeys(X).keys(),
        lambda: dict(enumerate(X)).values(),
        lambda: list(np.array(X)[:, None]),
        lambda: pd.Index(X),
    ],
)
def test_other_containers(make):
    assert cl.fit(make(), iter(Y), sigma=(1 for _ in X)).params == WORKED
    assert cl.fit(make(), Y, "a*x + b").params == WORKED
    assert np.ravel(cl.fit(X, Y)(make())) == approx([2.8, 4, 5.2, 6.4, 7.6])


def test_rows_and_records_are_tables():
    u, v = np.array(X), np.array([0, 1, 0, 1, 1])
    y = 1 + 2 * u - 3 * v
    assert cl.fit(list(np.c_[u, v]), y).params == approx({"intercept": 1, "x1": 2, "x2": -3})
    records = np.rec.fromarrays([u, v], names="u,v")
    assert cl.fit(records, y).params == approx({"intercept": 1, "u": 2, "v": -3})
    assert cl.fit(records, y)(records) == approx(y)


def test_dates_across_a_clock_change_and_across_centuries():
    noons = ["2024-03-30T12:00+01:00", "2024-03-31T12:00+02:00", "2024-04-01T12:00+02:00"]
    assert cl.fit(noons, [0, 23, 47]).params == approx({"a": 24, "b": 0}, abs=1e-9)
    years = np.array(["1700-01-01", "1900-01-01", "2020-01-01"], "datetime64[D]")
    fit = cl.fit(years.astype("datetime64[ns]"), (years - years[0]).astype(int))
    assert fit.params == approx({"a": 1, "b": 0}, abs=1e-6) and len(fit.plot().axes) == 2
    ticks = np.datetime64("2024-01-01", "ns") + np.array(X)
    assert cl.fit(ticks, Y).params["a"] == approx(1.2 * 86400e9)


def test_with_known_sigma_aic_and_bic_charge_for_the_parameters_alone():
    fit = cl.fit(X, Y, sigma=0.5)  # χ² is 0.4 / 0.25
    assert [fit.aic, fit.bic] == approx([1.6 + 4, 1.6 + 2 * np.log(5)])
    # On a true line, a parabola wins by more than 2 when χ² on one degree of freedom exceeds 4.
    x, wins = np.arange(6), 0
    for y in x + np.random.default_rng(0).normal(size=(600, 6)):
        wins += cl.fit(x, y, degree=2, sigma=1).aic < cl.fit(x, y, sigma=1).aic - 2
    assert wins / 600 == approx(0.0455, abs=0.025)


NOISE = np.random.default_rng(0).normal(size=40)
U = np.linspace(-1, 1, 40)


@pytest.mark.parametrize("origin, unit", [(0, 1), (2000, 20), (1.7e9, 600), (-3e-7, 1e-9)])
@pytest.mark.parametrize(
    "y, arguments",
    [
        (10000 + U**2 + 0.1 * NOISE, {}),
        (10000 + U**2 + 0.1 * NOISE, {"degree": 2}),
        (10000 + U**2 + 0.1 * NOISE, {"model": "a*x^2 + b*x + c"}),
        (np.sin(5 * U) + 1e-4 * NOISE, {"degree": 12}),
        (1e6 + np.tanh(-9 * U) + 0.01 * NOISE, {"model": "sigmoid"}),
        (np.exp(-9 * U**2) + 0.01 * NOISE, {"model": "gaussian"}),
        (np.exp(-3 * U) + 0.01 * NOISE, {"model": "exponential"}),
    ],
)
def test_the_equation_and_the_expression_draw_the_curve(origin, unit, y, arguments):
    x = origin + unit * U
    fit = cl.fit(x, y, **arguments)
    for expr in (parse(fit.equation).expr, fit.expr):
        copied = [float(expr.subs("x", sp.Rational(v))) for v in x[::4]]
        assert copied == approx(fit.fitted[::4], abs=0.002 * np.ptp(fit.fitted), rel=0)
    slope, h = sp.lambdify("x", fit.expr.diff("x"))(x), 1e-4 * unit
    expected = (fit(x + h) - fit(x - h)) / (2 * h)
    assert slope + 0 * x == approx(expected, abs=0.002 * np.abs(expected).max())
    assert " 1*" not in str(fit.expr)


def test_the_equation_is_typeset_unless_a_name_could_act_as_tex():
    fit = cl.fit(X, 2 * np.exp(-np.array(X) / 4), "A*exp(-x/tau)")
    assert r"\hat y = 2 \cdot e^{- \frac{x}{4}}$" in fit._repr_html_()
    assert r"1.2 \cdot \mathrm{wind\_mph}" in cl.fit({"wind_mph": X}, Y)._repr_html_()
    assert r"\hat y" not in cl.fit({r"}\href{a}{b": X}, Y)._repr_html_()


def test_an_equation_that_no_digits_could_carry_says_so():
    x = np.cos(np.linspace(0, np.pi, 51))
    assert "cancel too much" in repr(cl.fit(x, (-1.0) ** np.arange(51), degree=50))


@pytest.mark.parametrize("free, held", [("a*x + b", "a*x + 2"), ("b*exp(a*x)", "2*exp(a*x)")])
def test_a_parameter_at_its_bound_uses_up_no_point(free, held):
    bounds = {"b": (2, None) if free == "a*x + b" else (None, 2)}
    bounded, written = cl.fit(X, Y, free, bounds=bounds), cl.fit(X, Y, held)
    assert bounded.dof == 4 and bounded.stderr["a"] == approx(written.stderr["a"])
    assert np.mean(bounded.interval(6)) == approx(written(6))
    assert np.ptp(bounded.interval(6)) > np.ptp(written.interval(6))  # the truth may be off it


@pytest.mark.parametrize("seed", range(12))
def test_bounds_on_a_polynomial_in_years_match_exact_arithmetic(seed):
    rng, d = np.random.default_rng(seed), 3 + seed % 5
    x, y = np.arange(1990, 2020), rng.integers(-50, 50, 30)
    signs = {int(j): int(rng.choice([-1, 1])) for j in rng.choice(d + 1, 1 + seed % 3, False)}
    bounds = {f"b{j}": (0, None) if sign > 0 else (None, 0) for j, sign in signs.items()}
    fit = cl.fit(x, y, degree=d, bounds=bounds)
    # The answer is right if the free terms are a best fit, and each held one presses on its bound.
    free = [j for j in range(d + 1) if f"b{j}" not in fit._at_bound]
    A = sp.Matrix([[int(v) ** k for k in range(d + 1)] for v in x])
    b = (A[:, free].T * A[:, free]).LUsolve(A[:, free].T * sp.Matrix(y.tolist()))
    r = sp.Matrix(y.tolist()) - A[:, free] * b
    assert fit.residuals == approx(np.array(r, float).ravel(), abs=1e-7)
    for j, sign in signs.items():
        assert sign * (b[free.index(j)] if j in free else -A[:, j].dot(r)) >= 0


def test_exact_numbers_stay_exact_in_a_derivation():
    for third in (Fraction(1, 3), sp.Rational(1, 3)):
        assert cl.normal_equations("a*x", [third, 1], [1, 3]).solution["a"] == 3


@pytest.mark.parametrize("kind", ["polynomial", "cubic", "linear"])
def test_a_curve_that_is_zero_throughout_has_no_roots_to_list(kind):
    for x in ([0, 1, 2, 3], [0.1, 0.3, 0.4, 0.7, 0.9]):
        bend = cl.interpolate(x, 2 * np.array(x) + 1, kind).derivative(2)
        assert bend.roots().tolist() == bend.extrema().tolist() == []


@pytest.mark.parametrize("seed", range(8))
def test_the_ringed_subset_is_the_one_that_lowest_mse_names(seed):
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(12, 4)))
    subsets = cl.all_subsets(table, table[0] - table[2])
    assert list(table[cl.lowest_mse(subsets)]) == [0, 2]
    assert cl.plot_subsets(subsets).axes[1].lines[-1].get_xdata() == [2]


@pytest.mark.parametrize(
    "make, use",
    [
        (lambda: cl.fit(X, Y, degree=2), lambda fit: (repr(fit), fit.interval(6), fit.expr)),
        (lambda: cl.fit({"u": X}, Y), lambda fit: (fit.expr, fit.held_out().mae)),
        (lambda: cl.fit(X, Y, "exponential", sigma=1), lambda fit: (fit._repr_html_(), fit(6))),
        (lambda: cl.fit(pd.date_range("2024", periods=5), Y), lambda fit: fit("2024-02-01")),
        (lambda: cl.interpolate(X, Y), lambda curve: curve.derivative()(10)),
        (lambda: cl.interpolate(X, Y, "cubic"), lambda curve: curve(10)),
        (lambda: cl.normal_equations("a*x + b", X, Y), lambda d: (d.steps, d.solution["a"])),
        (lambda: cl.gauss_newton(X, Y, "a*x^k", {"a": 3, "k": 1}), repr),
    ],
)
def test_results_can_be_pickled(make, use):
    result = make()
    expected = use(result)
    assert use(pickle.loads(pickle.dumps(result))) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_report_prints_on_any_console(monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    fit = cl.fit([0, *X], [1, 0, -15, -80, -255, -624], "a*x^4 + b", sigma=0.1)
    print(fit, *cl.remarks(fit).values(), flush=True)
    assert sys.stdout.buffer.getvalue().startswith(b"y = -1*x^4 + 1")


def test_plot_takes_curves_in_any_form():
    fit = cl.fit(X, Y)
    for curves in (fit, [fit], {"line": fit}):
        assert cl.plot(X, Y, curves).axes[0].lines[1].get_ydata()[[0, -1]] == approx([2.8, 7.6])
    assert set(cl.plot(X, Y, {"mean": lambda x: 5.2}).axes[0].lines[1].get_ydata()) == {5.2}
    days = [f"2024-01-0{k}" for k in X]
    assert cl.plot(days, Y, cl.fit(days, Y)).axes[0].lines[1].get_ydata()[-1] == approx(7.6)
    with pytest.raises(cl.InputError, match="5 values but y has 4"):
        cl.plot(X, Y[:4])


@pytest.mark.parametrize("name", ["planck-log-frequency", "double-slit-sinc", "double-slit-centre"])
def test_reported_fits(name):
    (case,) = [c for c in json.loads(shared("reported_inputs.json").read_text()) if c["id"] == name]
    fit = cl.fit(**case["input"])
    assert fit.sse <= 1.001 * case["expected"]["rss"]
    assert fit.params == approx(case["expected"]["params"], rel=1e-4, abs=0)


def test_a_formula_takes_its_limit_where_it_has_one_and_names_the_point_where_it_has_none():
    x = np.arange(6.0)
    entropy = np.r_[0, x[1:] * np.log(x[1:])]
    assert cl.fit(x, 2 * entropy + 1, "a*x*ln(x) + b").params == approx({"a": 2, "b": 1})
    fit = cl.fit(x, 3 * np.sinc(0.7 * x / np.pi), "A*sin(k*x)/(k*x)")
    assert fit.params == approx({"A": 3, "k": 0.7}) and fit(0) == approx(3)
    for formula in ("a/x + b", "a*exp(-k*x)/x", "a*ln(k*x)"):
        with pytest.raises(cl.InputError, match=r"undefined at x\[0\] = 0"):
            cl.fit(x, x + 1, formula)


def test_a_transformed_column_is_not_taken_for_the_raw_one():
    table = pd.DataFrame({"t": X, "v": Y})
    with pytest.raises(cl.InputError, match=r"as in table\['t'\]"):
        cl.fit(1 / table.t, table.v)(table)


@pytest.mark.parametrize(
    "x, y, formula, cause",
    [
        ([pd.Series(X), pd.Series(Y)], Y, None, "a row for each point"),
        (X, Y, "y² = a*x + b", "stray '='"),
        (X, Y, "A*0.5^x/5.27 + c", r"0\.5\^\(x/5\.27\)"),
        (X, Y, "A*(1/2)^x/h", "ambiguous"),
        (pd.Series(X, name="T"), Y, "a*exp(-t/T)", r"f\(t\) ="),
        ({"t": X, "u": X, "v": Y}, pd.Series(Y, name="v"), "u = a*t + b", "response passed is v"),
        (1.7e9 + np.arange(5), [9, 5, 3, 2, 1.6], "A*exp(-x/tau) + c", "offset"),
    ],
)
def test_more_refusals_name_their_cause(x, y, formula, cause):
    with pytest.raises(cl.InputError, match=cause):
        cl.fit(x, y, formula)


@pytest.mark.parametrize(
    "formula, shown",
    [
        ("a*exp(-1/(8.314*x))", "exp(−1/(8.314·x))"),
        ("a*x/1.602e-19", "·x/1.602e−19"),
        ("a*(x + 1990.5)^0.37", "(x + 1990.5)^0.37"),
        ("f(x, a) = a*e⁻ˣ", "exp(−x)"),
    ],
)
def test_typed_numbers_print_as_they_were_typed(formula, shown):
    assert shown in cl.fit(X, Y, formula).equation


def test_an_unused_column_does_not_claim_a_parameter():
    table = pd.DataFrame({"t": X, "N": np.array(X) ** 2, "K": Y})
    assert cl.fit(table, table.N, "k*t^n").params == approx({"k": 1, "n": 2})


def test_anova_makes_no_claim_about_rounding():
    table = cl.fit(np.arange(9), 2 * np.arange(9) + 1, degree=3).anova()
    assert table["sum_sq"].tolist() == approx([240, 0, 0, 0]) and table["p"][1:].isna().all()


def test_a_far_polynomial_stays_in_powers_of_the_distance_from_its_centre():
    assert str(cl.fit(2010 + 10 * U, NOISE, degree=6).expr).count("(x - 2010)") == 6
