"""Expected values are exact, or from R 4.2.2's lm, anova and predict."""

import datetime
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from pytest import approx

import curvelab as cl
from curvelab.library.inputs.parser import parse
from curvelab.library.reports import text

X, Y = [1, 2, 3, 4, 5], [3, 4, 5, 6, 8]
FIVE = ["T1", "T_out", "Press_mm_hg", "RH_out", "Windspeed"]


def close(values):
    return approx(values, rel=1e-8, abs=0)


def test_worked_example():
    line = cl.fit(X, Y)
    assert line.params == close({"a": 1.2, "b": 1.6})
    assert line.stderr == close({"a": 0.115470053838, "b": 0.382970843103})
    assert line.residuals == approx([0.2, 0, -0.2, -0.4, 0.4])
    assert [line.sse, line.mae, line.mse, line.r2, line.adj_r2] == close(
        [0.4, 0.24, 2 / 15, 36 / 37, 107 / 111]
    )
    assert line(6) == close(8.8) and float(line.expr.subs("x", 6)) == close(8.8)
    assert line.interval(6) == close((7.58121585534, 10.0187841447))
    assert line.interval(6, kind="prediction") == close((7.11600770308, 10.4839922969))
    assert line.anova().loc["x"].tolist() == close([1, 14.4, 14.4, 108, 0.0019012746602])


def test_hubble():
    table = cl.datasets.load("hubble")
    fit = cl.fit(table["distance_mpc"], table["velocity_km_s"])
    assert fit.params == close({"a": 454.1584409226, "b": -40.7836490959})
    assert fit.stderr == close({"a": 75.2371053472, "b": 83.4388699361})


def test_cement():
    table = cl.datasets.load("cement")
    fit = cl.fit(table.drop(columns="heat"), table["heat"])
    assert list(fit.stderr.values()) == close(
        [70.070959208535, 0.744769867131, 0.723788001835, 0.754709045051, 0.709052063446]
    )
    assert [fit.aic, fit.bic] == close([65.8366897916517, 69.2263859364209])
    anova = fit.anova()
    assert anova["sum_sq"].tolist() == close(
        [1450.076328127227, 1207.782265619737, 9.793869103461, 0.246974722154, 47.863639350499]
    )
    assert anova["p"].tolist()[:4] == close(
        [2.88755946942e-07, 5.86332347149e-07, 2.36600317487e-01, 8.44071473292e-01]
    )


def test_air_quality():
    air = cl.datasets.load("air_quality").dropna()
    fit = cl.fit(air[["solar_langley", "wind_mph", "temperature_f"]], air["ozone_ppb"])
    assert list(fit.params.values()) == close(
        [-64.3420789285916, 0.0598205899685, -3.3335913055127, 1.6520929109927]
    )
    assert fit.anova()["F"].tolist()[:3] == close([32.9444535739, 89.0934953224, 42.4630252131])


def test_appliances(downloads):
    house = cl.datasets.load("appliances")
    sums = cl.fit(house[FIVE], house["RH_1"]).anova()["sum_sq"].tolist()
    assert sums == close(
        [
            8405.17166570,
            30643.20535853,
            20357.17626403,
            91560.61777222,
            4713.81242744,
            156804.33824781,
        ]
    )
    powers = cl.fit(
        house, house["RH_1"], "b0+" + "+".join(f"b{j}*{v}^{j}" for j, v in enumerate(FIVE, 1))
    )
    assert list(powers.params.values()) == close(
        [
            61.3449033590,
            -0.136827160922,
            1.99561237359e-2,
            -5.39996736047e-8,
            6.89884998677e-8,
            1.96226803756e-5,
        ]
    )
    assert powers.held_out(split=14801).mae == approx(3.571, abs=5e-4)


@pytest.mark.parametrize("seed", range(12))
def test_polynomials_match_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    d, offset = seed % 6, [0, 1990, 1_700_000_000][seed % 3]
    x, y = offset + rng.choice(60, 15, replace=False), rng.integers(-50, 50, 15)
    A = sp.Matrix([[int(v) ** k for k in range(d + 1)] for v in x])
    exact = (A.T * A).LUsolve(A.T * sp.Matrix(y.tolist()))
    fit, fitted = cl.fit(x, y, degree=d), np.array(A * exact, float).ravel()
    assert list(fit.params.values()) == close([float(b) for b in exact])
    assert fit(x) == approx(fitted, abs=1e-9)
    assert [float(fit.expr.subs("x", v)) for v in x] == approx(fitted, abs=1e-5)
    # The printed equation, copied, draws the same curve.
    printed = parse(fit.equation)[0]
    assert [float(printed.subs("x", v)) for v in x] == approx(fitted, abs=0.01 * np.ptp(y))


def test_anova_follows_the_typed_order():
    # By hand: x² alone explains Sxy²/Sxx = 74²/374, and both terms together 14.4 + 2/7.
    sums = cl.fit(X, Y, "a*x^2 + b*x + c").anova()["sum_sq"]
    assert sums.iloc[:2].to_dict() == close({"x**2": 74**2 / 374, "x": 14.4 + 2 / 7 - 74**2 / 374})


@pytest.mark.parametrize(
    "x",
    [
        tuple(X),
        range(1, 6),
        np.array(X, "int8"),
        np.array(X, "float32"),
        np.array(X)[:, None],
        pd.Series(X, dtype="Int64", index=list("abcde")),
        [Fraction(v) for v in X],
    ],
)
def test_containers(x):
    assert cl.fit(x, Y).params == close({"a": 1.2, "b": 1.6})


@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2024-02-27", periods=5),
        pd.Series(pd.date_range("2024-02-27", periods=5, tz="Asia/Tokyo")),
        [datetime.date(2024, 2, 27) + datetime.timedelta(k) for k in range(5)],
        ["2024-02-27", "2024-02-28", "2024-02-29", "2024-03-01", "2024-03-02"],
    ],
)
def test_dates_count_days_from_the_first(dates):
    fit = cl.fit(dates, Y)
    assert fit.params == close({"a": 1.2, "b": 2.8})
    assert fit(dates[4]) == close(7.6) and fit(dates[3:]) == close([6.4, 7.6])
    assert "counts days from 2024-02-27" in repr(fit)
    assert len(fit.plot(bands=True).axes) == 2


@pytest.mark.parametrize(
    "x, y, more, cause",
    [
        (X, [3, 4, None, 6, 8], {}, r"y\[2\] is missing.*drop"),
        ([1, np.inf, 3, 4, 5], Y, {}, r"x\[1\] is infinite"),
        (np.ma.masked_equal(X, 4), Y, {}, r"x\[3\] is missing"),
        (X, Y[:4], {}, "5 values.*4"),
        ([], [], {}, "no points"),
        ([1, 1, 2, 2, 2], Y, {"degree": 2}, "3 parameters.*2 distinct.*lower degree"),
        (X, [3, 4, "five", 6, 8], {}, r"y\[2\] is 'five'"),
        (X, Y, {"degree": 1.5}, "whole number"),
        (X, Y, {"degree": 2, "model": "a*x"}, "not both"),
        (X, Y, {"model": "gausian"}, "no family"),
        (X, Y, {"model": "line"}, "no family"),
        (pd.Series(X), Y, {"sigma": pd.Series(X)[::-1]}, "different orders"),
        ({"e": X, "u": Y}, Y, {"model": "a*e^(k*u)"}, "ambiguous"),
        (X, Y, {"sigma": [1, 1, 0, 1, 1]}, r"sigma\[2\]"),
        (X, Y, {"model": "a*ln(x - 1)"}, r"undefined at x\[0\] = 1"),
        (X, Y, {"start": {"k": 1}}, "has a and b"),
        (pd.Series(X), pd.Series(Y)[::-1], {}, "different orders"),
        ({"u": X, "flat": [7] * 5}, Y, {}, "flat is constant"),
        ({"u": X, "twin": X}, Y, {}, "u and twin are linearly dependent"),
        ({"C": np.array(X) / 7, "K": np.array(X) / 7 + 273.15}, Y, {}, "C and K"),
        ({"u": X, "city": list("abcde")}, Y, {}, r"city\[0\].*text"),
        (pd.DataFrame(np.eye(5)[:, :2], columns=["u", "u"]), Y, {}, "Two columns are called 'u'"),
    ],
)
def test_bad_input_names_the_place(x, y, more, cause):
    with pytest.raises(cl.InputError, match=cause):
        cl.fit(x, y, **more)


def test_tables_match_by_name_at_any_scale():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"mass (kg)": rng.normal(size=20) * 1e12, "lambda": rng.normal(size=20) * 1e-12}
    )
    y = 3 + 2e-12 * table["mass (kg)"] - 5e12 * table["lambda"]
    fit = cl.fit(table, y)
    assert fit.params == close({"intercept": 3, "mass (kg)": 2e-12, "lambda": -5e12})
    assert fit(table.iloc[:, ::-1].assign(note="text")) == close(y.to_numpy())
    assert fit(table.iloc[3]) == close(y[3])
    for name in ("mass (kg)", "`mass (kg)`"):
        assert cl.fit(table, y, f"c + m*{name} + k*lambda").params == close(
            {"c": 3, "m": 2e-12, "k": -5e12}
        )
    with pytest.raises(cl.InputError, match="no column 'lambda'"):
        fit(table[["mass (kg)"]])


def test_a_table_of_one_column_is_still_a_table():
    assert cl.fit(pd.DataFrame({"x": X}), Y).params == close({"intercept": 1.6, "x": 1.2})


@pytest.mark.parametrize("settings", [{}, {"degree": 5}, {"model": "a*sin(x) + b + x"}])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("far", [9, 100])  # a far point leaves the others too little to go on
def test_held_out_errors_are_those_of_fitting_again(settings, weighted, far):
    rng = np.random.default_rng(0)
    x, y, sigma = np.r_[rng.uniform(0, 9, 19), far], rng.normal(size=20), rng.uniform(0.1, 2, 20)

    def fit(rows):
        return cl.fit(x[rows], y[rows], sigma=sigma[rows] if weighted else None, **settings)

    errors = fit(slice(None)).held_out().errors
    for train, test in cl.random_folds(20):
        assert errors[test] == approx(y[test] - fit(train)(x[test]), rel=1e-8)


def test_held_out_error():
    line = cl.fit(X, Y)
    # Leaving one out turns r into r / (1 - h); here h is 0.6, 0.3, 0.2, 0.3 and 0.6.
    assert line.held_out(folds=5).errors == approx([0.5, 0, -0.25, -4 / 7, 1])
    # The first three points lie on y = x + 2.
    later = line.held_out(split=0.6)
    assert later.rows.tolist() == [3, 4] and [later.mspe, later.mae] == approx([0.5, 0.5])


def test_memory_is_linear_to_a_million_points():
    peaks = []
    for n in (100_000, 1_000_000):
        x = np.linspace(1990, 2020, n)
        tracemalloc.start()
        fit = cl.fit(x, (x - 2000) ** 3, degree=3)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert fit(2030) == close(27000)
    assert peaks[1] < 11 * peaks[0]


@pytest.mark.parametrize(
    "value, error, shown",
    [
        (1.2, 0.11547, "1.20 ± 0.12"),
        (-40.78, 83.4, "−41 ± 83"),
        (21711.4, 523, "21710 ± 520"),
        (1.0, 0.0996, "1.00 ± 0.10"),
        (6.899e-8, 1.03e-9, "(6.90 ± 0.10)e−8"),
        (2.5, np.nan, "2.5"),
    ],
)
def test_rounding_to_the_uncertainty(value, error, shown):
    assert text.with_error(value, error) == shown


def test_names_stay_text_in_the_summary_and_the_plot():
    name = r"<script>$\oops$"
    fit = cl.fit(pd.DataFrame({name: X}), pd.Series(Y, name=name))
    assert "<script>" not in fit._repr_html_() and "1.20 ± 0.12" in fit._repr_html_()
    assert cl.draw.render(fit.plot(), "png").startswith(b"\x89PNG")


def test_weighted_polynomial_over_many_decades():
    x = np.logspace(0, 7, 15)
    y = x**2 + x + 1
    assert list(cl.fit(x, y, degree=2, sigma=0.01 * y).params.values()) == close([1, 1, 1])


def test_durations_are_days_and_say_so():
    fit = cl.fit(pd.to_timedelta(X, unit="h"), Y)
    assert fit.params["a"] == close(28.8) and "x is in days" in repr(fit)


def test_the_forecast_errors_that_lesson_11_quotes(downloads):
    house = cl.datasets.load("appliances")
    models = {"b0 + b1*T1 + b2*T_out^2 + b3*Press_mm_hg^3": 3.924, None: 2.853, "c": 4.135}
    for model, mae in models.items():
        fit = cl.fit(house[FIVE], house["RH_1"], model)
        assert fit.held_out(split=14801).mae == approx(mae, abs=5e-4)
