"""Nothing leaves the plot unseen, and at the ends of the controls the numbers are the library's."""

import io
import json
from itertools import product

import numpy as np
import pytest
from matplotlib.image import imread
from pytest import approx

import curvelab as cl
from curvelab import draw, text
from curvelab.course.explorers.common import forecasts
from tests.explorers import NEXT, labelled, opened, without_background, words

pytestmark = pytest.mark.xdist_group("explorers")  # so that only one worker makes them
NAN = np.nan


def square_figure(**settings):
    ex = cl.Explorer("A test")
    return ex, ex.figure.subplots(subplot_kw={"xlim": (0, 10), "ylim": (0, 10)} | settings)


def tips(ex, owner, ax):
    """Where the owner's arrowheads point, in the data's units."""
    if owner not in ex.live.marks:
        return []
    corners = ax.transData.inverted().transform(ex.live.marks[owner].corners[:, 0])
    return sorted(map(tuple, corners.round(1).tolist()))


@pytest.mark.parametrize("moving", [True, False])
@pytest.mark.parametrize(
    "x, y, style, expected",
    [
        ([0, 10], [0, 10], "-", []),
        ([-5, 15], [4, 6], "-", []),
        ([-50, 50], [-10, 20], "-", []),
        ([5, 15], [4, 4], "-", [(10, 4)]),
        ([0, 10], [-5, 15], "-", [(2.5, 0), (7.5, 10)]),
        ([2, 5, 8], [30, 12, 30], "-", [(5, 10)]),
        ([2, 2, NAN, 6, 6], [5, 1e30, NAN, -3, -9], "-", [(2, 10), (6, 0)]),
        ([3, 5, -4, 7], [11, 5, 2, NAN], "o", [(0, 2), (3, 10)]),
        ([], [], "-o", []),
    ],
)
def test_lines_and_dots_are_marked_where_they_leave(x, y, style, expected, moving):
    ex, ax = square_figure()
    (line,) = ax.plot(x, y, style, animated=moving)
    without_background(ex).start(lambda: "")
    assert tips(ex, line, ax) == expected


def test_other_kinds_of_artist():
    ex, ax = square_figure()
    expected = {
        ax.scatter([4, 5], [5, -1]): [(5, 0)],
        ax.vlines([3], 5, 20): [(3, 10)],
        ax.bar([8], [15], width=2)[0]: [(7, 10), (9, 10)],
        ax.fill_between([-5, 15], 4, 6): [],
        ax.fill_between([-5, 15], 4, 60): [(0, 10), (10, 10)],
        ax.axhline(5): [],
        ax.quiver([2, 3], [2, 3], [1, 1], [1, 1]): [],
        draw.line(ax, [5, 5], [5, 50], gid=draw.SCENERY): [],
    }
    ex.start(lambda: "")
    assert {artist: tips(ex, artist, ax) for artist in expected} == expected


def test_a_reversed_log_axis():
    ex, ax = square_figure(yscale="log", ylim=(100, 1))
    dots = draw.data(ax, [2, 4, 6], [1e3, 10, 0.1])
    ex.start(lambda: "")
    assert tips(ex, dots, ax) == [(2, 100), (6, 1)]


def test_marks_come_and_go_on_the_page_and_in_the_still():
    ex, ax = square_figure()
    dot, height = draw.data(ax, color="red"), ex.slider("Height", 5, 0, 20)
    point = ex.points("Point", ax, [(2, 2)])

    def update():
        if height.value == 20:
            raise cl.InputError("Too high")
        dot.set_data([5], [height.value])

    def red_at_the_top():
        pixels = imread(io.BytesIO(ex.live.still(dpi=144)))[:40]
        return np.any((pixels[..., 0] > 0.9) & (pixels[..., 1] < 0.1))

    ex.start(update)
    for value, marked in [(15, True), (5, False), (15, True), (20, False)]:
        ex.set({"Height": value})
        arrowheads = [d for _, d, _ in json.loads(ex.live.frame)["shapes"] if d.endswith("Z")]
        assert len(arrowheads) == red_at_the_top() == marked
    ex.set({"Point": [(2, -7)]})
    assert tips(ex, point, ax) == [(2, approx(0.2, abs=0.1))]


def ends(control):
    if hasattr(control, "options"):
        options = [o[1] if isinstance(o, tuple) else o for o in control.options]
        return [options[0], options[-1]]
    if hasattr(control, "min"):
        return [control.min, control.max]
    if hasattr(control, "ax"):  # the last point, in each corner
        corners = product(control.ax.get_xlim(), control.ax.get_ylim())
        free = np.array(control.step) > 0
        return [[*control.value[:-1], np.where(free, c, control.value[-1])] for c in corners]
    return [False, True] if isinstance(control.value, bool) else []


def extremes(ex):
    """Each control at each end, alone and then with the others at theirs."""
    options = {name: ends(c) for name, c in ex.controls.items() if ends(c) and name != "Fit"}
    yield from ({name: value} for name, values in options.items() for value in values)
    rng = np.random.default_rng(0)
    for _ in range(12):
        yield {name: values[rng.integers(len(values))] for name, values in options.items()}


@pytest.mark.parametrize("name", cl.explore.__all__)
def test_at_the_ends_of_the_controls_all_is_visible_or_marked(name):
    ex = opened(name)
    opening = [(ax.get_xlim(), ax.get_ylim()) for ax in ex.figure.axes]
    for settings in extremes(ex):
        ex.reset()
        ex.set(settings)
        assert words(ex) != "[]"
        if name != "workbench":  # its menus choose the columns
            assert [(ax.get_xlim(), ax.get_ylim()) for ax in ex.figure.axes] == opening
        for ax in [] if ex.problem else ex.figure.axes:
            for artist in (*ax.lines, *ax.patches):
                if not artist.get_visible() or not artist.get_clip_on() or artist.get_gid():
                    continue
                xy = artist.get_transform().transform(artist.get_path().vertices)
                share = ax.transAxes.inverted().transform(xy[np.isfinite(xy).all(axis=1)])
                unused = len(share) == 1 and artist in ax.patches
                if np.any(np.abs(share - 0.5) > 0.51) and not unused:
                    assert artist in ex.live.marks, (settings, artist)


@pytest.mark.parametrize("degree, noise, points", list(product([0, 15], [0.01, 1], [16, 100])))
def test_lesson_05_shows_the_librarys_fit_and_both_errors(degree, noise, points):
    ex = opened("degree_and_noise")
    ex.set({"Degree": degree, "Noise": noise, "Points": points, "Show every degree": True})
    fit = cl.fit(*labelled(ex, "data").T, degree=degree)
    x, y = labelled(ex, "fit").T
    assert y == approx(fit(x), abs=1e-6)
    assert f"Training error {np.sqrt(fit.sse / fit.n):.3f}" in words(ex)
    assert labelled(ex, "test")[:, 1].max() < ex.figure.axes[1].get_ylim()[1]


@pytest.mark.parametrize("name", ["first_fit", "best_line", "worked_example", "anscombe"])
def test_a_point_in_any_corner_gives_the_librarys_line(name):
    ex = opened(name)
    for points in ends(ex.controls["Point"]):
        ex.set({"Point": points})
        fit = cl.fit(*np.transpose(points))
        has_total = name in ("best_line", "worked_example")
        assert (text.number(fit.sse) if has_total else text.line(*fit.params.values())) in words(ex)


def test_an_arrowhead_points_out_of_the_axes():
    ex, ax = square_figure()
    dot = draw.data(ax, [5], [20])
    ex.start(lambda: "")
    ((tip, *base),) = ex.live.marks[dot].corners
    assert np.array(base) - tip == approx(np.array([(4.5, -8), (-4.5, -8)]))


@pytest.mark.parametrize("last", [1870, 2020])
def test_the_census_forecasts_are_the_librarys(last):
    ex = opened("extrapolation")
    ex.set({"Last census seen": last, NEXT: True})
    for name, model in [("line", {}), ("degree 6", {"degree": 6})]:
        assert f"{abs(cl.fit(*labelled(ex, 'seen').T, **model)(2020)):,.0f} million" in words(ex)
        assert labelled(ex, name)[-1, 0] == 2020


@pytest.mark.parametrize("last, ahead", [(20, 1), (20, 50), (85, 7)])
def test_the_epidemic_forecasts_are_the_librarys(last, ahead):
    ex = opened("epidemic")
    ex.set({"Last day seen": last, "Days ahead": ahead, NEXT: True})
    for name, model in [("exponential", {"model": "A*exp(k*x)"}), ("degree 6", {"degree": 6})]:
        forecast = cl.fit(*labelled(ex, "seen").T, **model)(last + ahead)
        assert labelled(ex, name)[-1] == approx([last + ahead, forecast], rel=1e-5)
        assert f"{abs(labelled(ex, name)[-1, 1]):,.0f}" in words(ex)


def test_the_scan_of_the_knot_finds_the_librarys_fit_on_every_day(downloads):
    days, cases = cl.datasets.load("covid_india")[["day", "confirmed"]].to_numpy().T
    for last in range(20, 86):
        seen = days[:last], cases[:last]
        fit = cl.fit(*seen, "a + b*x + c*max(x - k, 0)")
        assert forecasts.two_lines(*seen)(days) == approx(fit(days), rel=1e-6, abs=1e-3), last


@pytest.mark.parametrize(
    "name, columns, formula, cut_offs",
    [
        ("covid_india", ["day", "confirmed"], "A*exp(k*x)", range(20, 86)),
        ("us_population", ["year", "population"], "L/(1 + exp(-k*(x - m)))", range(1870, 2021, 10)),
    ],
)
def test_a_refit_finds_the_librarys_fit_in_any_order(name, columns, formula, cut_offs, downloads):
    x, y = cl.datasets.load(name)[columns].to_numpy().T
    fitter = forecasts.warm_started(formula)
    for last in [cut_offs[-1], cut_offs[0], *np.random.default_rng(0).permutation(cut_offs)]:
        seen = x[x <= last], y[x <= last]
        assert fitter(*seen)(x) == approx(cl.fit(*seen, formula)(x), rel=1e-6, abs=1e-3), last


@pytest.mark.parametrize("first, rows", [(0, 10), (9000, 50), (0, 19735)])
def test_a_humidity_window_looks_as_good_as_its_r2(first, rows):
    ex = opened("humidity_window")
    ex.set({"First row": first, "Rows in the window": rows, "Variables": 2})
    house = cl.datasets.load("appliances")[first : first + rows]
    fit = cl.fit(house[["T1", "T_out"]], house["RH_1"])
    assert f"R² = {fit.r2:.1%},  MSE = {fit.mse:.3g}" in words(ex)
    dots, curve = (line.get_ydata() for line in ex.figure.axes[1].lines)
    assert np.mean((dots - curve) ** 2) == approx(1 - fit.r2, abs=0.05)


def test_the_lasso_has_converged():
    table = cl.datasets.load("cement")
    y, X = table.pop("heat"), (table - table.mean()) / table.std(ddof=0)
    kept = X[["x1", "x2", "x4"]].to_numpy()
    # With the signs known, setting the derivatives to zero gives linear equations.
    exact = np.linalg.solve(kept.T @ kept, kept.T @ y - len(y) * np.array([1, 1, -1]))
    ex = opened("penalty_paths")
    ex.set({"log₁₀ α": 0})
    assert [labelled(ex, name)[-1, 1] for name in ("x1", "x2", "x4")] == approx(exact, abs=1e-4)
    assert '"7.40", "5.56", "0", "−3.65"' in words(ex)
