"""The explorers of lessons 13 to 15 show the library's numbers, or exact ones."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import curvelab as cl
from curvelab.course.explorers import lesson14_repeated_counts as decay
from curvelab.course.explorers import lesson15b_lost_digits as digits
from tests.explorers import labelled, opened, words

pytestmark = pytest.mark.xdist_group("explorers")  # so that only one worker makes them
REPEAT, BEST = "Repeat the experiment", "Show the best fit"


def drag(ex, name, index, by):
    moved = ex.controls[name].value.copy()
    moved[index] += by
    ex.set({name: moved})


def test_the_ring_and_the_repeats_have_the_librarys_covariance():
    ex, sigma = opened("error_bars"), np.array([0.3, 1, 0.5, 2, 0.8])
    assert not len(labelled(ex, "Δχ² = 1")) and not len(labelled(ex, "simulated"))
    ex.set({REPEAT: True, "Bars": tuple(sigma)})
    x, y = ex.controls["Point"].value.T
    fit = cl.fit(x, y, sigma=sigma)
    for a, b in labelled(ex, "Δχ² = 1"):
        assert np.sum(((y - a * x - b) / sigma) ** 2) == approx(fit.chi2 + 1)
    C = fit.covariance.to_numpy()
    assert np.cov(labelled(ex, "simulated").T) == approx(C, rel=0.2)
    assert f"correlation −{-C[0, 1] / np.sqrt(C[0, 0] * C[1, 1]):.2f}" in words(ex)
    assert cl.text.parameter_line(fit) in words(ex)
    assert f"{fit.chi2:.2f} on 3 degrees of freedom,   p-value = {fit.pvalue:.2g}" in words(ex)
    rises = [
        np.sum(((y - a * x - b) / sigma) ** 2) - fit.chi2 for a, b in labelled(ex, "simulated")
    ]
    assert f"{np.mean(np.array(rises) <= 1):.0%} are in the ellipse" in words(ex)


def test_a_bar_follows_its_point_and_never_vanishes():
    ex = opened("error_bars")
    drag(ex, "End of bar", 1, (0, 0.5))
    drag(ex, "Point", 1, (-4, 2))
    assert ex.controls["Bars"].value == approx((0.8, 1.3, 0.8, 0.8, 0.8))
    assert ex.controls["End of bar"].value[1] == approx(ex.controls["Point"].value[1] + (0, 1.3))
    drag(ex, "End of bar", 1, (0, -1.3))
    assert ex.controls["Bars"].value[1] == 0.1


@pytest.mark.parametrize("level", [20, 40, 2000])
@pytest.mark.parametrize("method", decay.METHODS)
def test_the_batch_agrees_with_the_library(method, level):
    counts, fits = decay.experiments(level)
    for y, height, half_life, margin in list(zip(counts, *fits[method]))[:5]:
        noise = {"√N bars": {"sigma": np.maximum(y, 1) ** 0.5}, "Poisson": {"counts": True}}
        fit = cl.fit(
            decay.TIMES, y, "A*2^(-x/h)", start={"A": level, "h": 150}, **noise.get(method, {})
        )
        assert fit.params == approx({"A": height, "h": half_life}, rel=1e-5)
        multiplier = 2.0244 if method == "equal weights" else 1.96
        assert margin == approx(multiplier * fit.stderr["h"], rel=1e-4)


def test_root_n_bars_fail_only_for_few_counts():
    ex = opened("repeated_counts")
    assert not any(len(labelled(ex, method)) for method in decay.METHODS)

    def results(level):
        ex.set({"Experiments": 1000, "Counts in the first bin": level})
        return {name: (float(h[:-2]), float(share[:-1])) for name, h, share in ex.readout[0][1:]}

    few, many = results(40), results(2000)
    assert few["√N bars"][0] == approx(138, abs=2) and 45 < few["√N bars"][1] < 60
    for mean, share in (few["Poisson"], many["Poisson"], many["√N bars"]):
        assert mean == approx(153, abs=1.5) and 93 <= share <= 97


def test_edge_on_the_residual_is_seen_whole_and_square_to_the_plane():
    ex = opened("shadow")
    assert not len(labelled(ex, "projection"))
    ex.set({BEST: True, "Turn": 0, "Tilt": 0})
    fit = cl.fit(*ex.controls["Point"].value.T)
    foot = labelled(ex, "projection")[0]
    residual = ex.controls["The point y"].value[0] - foot
    assert residual @ residual == approx(fit.sse) and f"T = {fit.sse:.2f}" in words(ex)
    assert residual @ (ex.controls["Your point"].value[0] - foot) == approx(0, abs=1e-12)


@pytest.mark.parametrize(
    "handle, follows, stays",
    [("The point y", "Point", "Grip on your line"), ("Your point", "Grip on your line", "Point")],
)
def test_the_left_picture_follows_the_right(handle, follows, stays):
    ex = opened("shadow")
    before = {name: ex.controls[name].value for name in (handle, follows, stays)}
    drag(ex, handle, 0, (-0.1, 0.2))
    assert ex.controls[handle].value == approx(before[handle] + (-0.1, 0.2))
    assert ex.controls[follows].value != approx(before[follows])
    assert ex.controls[stays].value == approx(before[stays])


def test_turning_moves_no_data_and_the_green_point_cannot_leave_the_plane():
    ex = opened("shadow")
    opening = words(ex)
    ex.set({"Turn": 0, "Tilt": 0})
    drag(ex, "Your point", 0, (-1, 1 / 5**0.5))  # straight out of the plane
    assert words(ex) == opening


def test_the_problems_have_exact_answers_and_the_stated_condition():
    X, y = digits.problems()
    assert np.log10(np.linalg.cond(X[:, 0])) == approx(digits.LOGS, abs=0.05)
    for (first, second), value in zip(X[:, :5].reshape(-1, 2), y[:, :5].ravel()):
        assert Fraction(first) + 2 * Fraction(second) == Fraction(value)


def test_digits_are_traced_as_far_as_the_slider_has_been():
    ex = opened("lost_digits")
    assert len(labelled(ex, "QR")) == 1
    ex.set({digits.CLOSENESS: 6})
    assert [row[-1] for row in ex.readout[1][1:]] == ["6", "12"]
    ex.set({digits.CLOSENESS: 2})
    for method, slope in {"QR": -1, "normal equations": -2}.items():
        logs, kept = labelled(ex, method).T
        assert logs.max() == 6 and np.polyfit(logs, kept, 1)[0] == approx(slope, abs=0.1)


def test_only_a_drag_on_the_solid_turns_it():
    ex = opened("shadow")
    turn = ex.controls["Turn"]
    before = turn.value
    ex.live.on_drag("on the left", [0.25, 0.5], 0.1, 0)
    assert turn.value == before
    ex.live.on_drag("on the right", [0.75, 0.5], 0.1, 0)
    assert turn.value == before + 18
