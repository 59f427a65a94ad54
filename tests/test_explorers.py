"""The explorers' logic. What the page does with it is in test_browser.py."""

import json
import re
import threading
import warnings
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import pytest

import curvelab as cl
from curvelab.course.live import worker
from curvelab.library import progress
from curvelab.tools.demo import course_explorers
from tests.explorers import NEXT, make, opened, picture, words


@pytest.fixture(params=cl.explore.__all__)
def explorer(request):
    """Unlike `opened`, this workbench draws its backgrounds."""
    return make("workbench") if request.param == "workbench" else opened(request.param)


def any_value(control, rng):
    if hasattr(control, "options"):
        options = [o[1] if isinstance(o, tuple) else o for o in control.options]
        return options[rng.integers(len(options))]
    if hasattr(control, "min"):
        return type(control.value)(
            rng.choice([control.min, control.max, rng.uniform(control.min, control.max)])
        )
    if hasattr(control, "ax"):  # points, often stacked on one another in a corner
        corners = np.array([control.ax.get_xlim(), control.ax.get_ylim()]).T
        moved = corners[0] + rng.choice(
            [0, 0.5, 1], (rng.choice([1, len(control.value)]), 2)
        ) * np.ptp(corners, axis=0)
        return np.where(np.array(control.step) > 0, moved, control.value)
    return bool(rng.integers(2)) if isinstance(control.value, bool) else control.value


def test_any_settings_give_a_picture_or_an_explanation(explorer):
    rng, first = np.random.default_rng(0), words(explorer)
    for _ in range(15):
        explorer.set(
            {name: any_value(c, rng) for name, c in explorer.controls.items() if rng.random() < 0.6}
        )
        said, frame = words(explorer), json.loads(explorer.live.frame)
        assert frame["problem"] or frame["readout"]
        assert not re.search(r"\b(nan|inf)\b", said + explorer.live.frame)
    explorer.reset()
    if "Paste" not in explorer.controls:  # the workbench keeps the chosen columns
        assert words(explorer) == first


def test_sliders_and_points_leave_the_axes_alone(explorer):
    rng, background = np.random.default_rng(1), explorer.live.background
    explorer._repr_mimebundle_()
    for name, control in explorer.controls.items():
        if hasattr(control, "min") or hasattr(control, "ax"):
            explorer.set({name: any_value(control, rng)})
    explorer.set({})
    explorer.wait()
    assert explorer.live.background == background


@pytest.mark.parametrize("name", cl.explore.__all__)
def test_scenes_reveal_a_change(name):
    explorer = opened(name)
    assert 2 <= len(explorer.scenes) <= 3
    for scene in explorer.scenes:
        explorer.set_up(scene)
        before = words(explorer), picture(explorer)
        explorer.set(scene.reveal)
        assert (words(explorer), picture(explorer)) != before


@pytest.mark.parametrize(
    "name, settings, expected",
    [
        ("exact_or_best", {"Predict at x": 10}, "13.6, and the interpolant 138"),
        (
            "exact_or_best",
            {"Predict at x": 7, "Point": [(1, 3), (2, 4), (3, 4.5), (4, 6), (5, 8)]},
            "9.9, and the interpolant 1.5",
        ),
        ("degree_and_noise", {"Points": 5, "Degree": 9}, "only 5 points"),
        (
            "degree_and_noise",
            {"Degree": 3, "Noise": 0, "True curve": "parabola"},
            "ŷ = −0.9 + 1.8x²",
        ),
        ("bias_and_variance", {"Degree": 0, "Noise": 1, "Points": 20}, "variance 0.050"),
        (
            "gauss_newton_steps",
            {"Try": "start 3", "Damping": True, "Steps": 15},
            "Converged to a local minimum",
        ),
        ("gauss_newton_steps", {"Steps": 15}, "Converged to the global minimum"),
        ("gauss_newton_steps", {"Try": "start 2", "Steps": 15}, "Diverging"),
        ("gauss_newton_steps", {"Try": "start 2", "Steps": 15}, "off the map"),
        ("parameter_sliders", {"Parameter 1": -150, "Parameter 4": -150}, "off the plot"),
        ("derivation", {"Model": "a*exp(b*x)"}, "not linear in b"),
        (
            "choose_predictors",
            {"x2": True, "x4": True, "Show every model": True},
            "5.33:  number 1 of 16",
        ),
        ("runge", {"Nodes": 15, "Spacing": "Chebyshev"}, "error is 0.047,"),
        ("workbench", {"Tab": 2, "Model": "exponential"}, "80.6 / 17"),
        ("workbench", {"Tab": 2, "Model": "exponential", "Points left out": "9"}, "21.94 / 16"),
        ("derivation", {"Model": "your own"}, "Type a model"),
        ("exact_or_best", {"Point": [(1, 3), (2, 4), (2, 5), (4, 6), (5, 8)]}, "Points 2 and 3"),
        ("humidity_window", {"First row": 19700, "Rows in the window": 500}, "no later"),
        ("humidity_window", {}, "96.6%"),
        ("humidity_window", {"Rows in the window": 19735}, "48.3%"),
        ("epidemic", {NEXT: True}, "12,627"),
        ("epidemic", {NEXT: True, "Days ahead": 50}, "−3,778,658"),
    ],
)
def test_what_they_say(name, settings, expected):
    made = opened(name)
    made.set(settings)
    assert expected in words(made)


def test_menus_say_when_the_learner_has_taken_over():
    ex = opened("derivation")
    ex.set({"Or type your own": "a*x^3"})
    assert ex.controls["Model"].value == "your own" and "a*x^3" in words(ex)
    ex.set({"Model": "c"})
    assert ex.controls["Or type your own"].value == "" and "Model: c." in words(ex)

    ex = opened("gauss_newton_steps")
    ex.set({"Start": [(3, 1)]})
    assert ex.controls["Try"].value == "your own"
    ex.set({"Try": "start 1", "Steps": 0})
    assert "A = 0.8,  w = 1.65" in words(ex)


def test_days_ahead_stop_where_the_data_do():
    ex = opened("epidemic")
    ex.set({"Days ahead": 50, "Last day seen": 80})
    assert ex.controls["Days ahead"].value == 12 and "day 92" in words(ex)
    ex.set({"Last day seen": 42, "Days ahead": 50})
    assert ex.controls["Days ahead"].value == 50


@pytest.mark.parametrize("model", ["a*x + b", "a*x^2 + b*x + c", "a + b*ln(x) + c*sin(x) + d/x"])
def test_each_step_of_a_derivation_is_new(model):
    ex, pages = opened("derivation"), set()
    for step in range(1, 5):
        ex.set({"Or type your own": model, "Step": step})
        pages.add(ex.live.spoken.partition("In LaTeX")[2])
    assert len(pages) == 4 and not ex.problem


def test_a_failed_fit_is_not_tried_again():
    ex = opened("parameter_sliders")
    ex.set({"Formula": "A*B*x", "Fit": True})
    assert words(ex) and ex.problem
    ex.set({"Parameter 1": 5})
    assert "T = " in words(ex) and not ex.problem


def test_the_demo_has_every_explorer():
    assert sorted(make.__name__ for make in course_explorers().values()) == cl.explore.__all__


def test_a_slow_update_shows_progress_and_stops():
    ex, told = cl.Explorer("A test"), threading.Event()
    slow = ex.tick("Slow")
    ex.live.observe(lambda change: "Searching" in change.new and told.set(), "frame")

    def update():
        while slow.value:
            progress.report("Searching")
        return "done"

    ex.start(update).set({"Slow": True})
    assert told.wait(60)
    (stop,) = [
        w for w in ex.panel.children if isinstance(w, widgets.Button) and w.description == "Stop"
    ]
    stop.click()
    assert "Stopped" in ex.problem
    ex.reset()
    assert words(ex) == '["done"]'


def test_a_slow_update_ends_where_python_has_no_threads(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    monkeypatch.setattr(worker, "SLOW_SECONDS", 0)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    ex, frames = cl.explore.parameter_sliders(), []
    ex.live.observe(lambda change: frames.append(change.new), "frame")
    ex.set({"Fit": True})
    assert "Searching" in frames[0] and "Best fit" in frames[-1]
    with warnings.catch_warnings(action="error"):  # tqdm warns if it wants a thread
        assert cl.fit([0, 1, 2], [4, 2, 1], "A*b^x").params == pytest.approx({"A": 4, "b": 0.5})


def test_fit_shows_the_best_fit_however_small_its_values():
    ex = cl.explore.parameter_sliders()
    ex.set({"Formula": "A*x^n*exp(-k*x) + c"})
    ex.set({"Fit": True})
    assert "T = 2.019" in words(ex)


def test_the_documented_example():
    page = (Path(__file__).parents[1] / "docs/your-own-explorer.md").read_text("utf-8")
    code, names = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {}
    exec(code, names)
    before = json.loads(names["ex"].live.frame)["shapes"]
    names["ex"].set({"Window": 1})
    assert "0.00" in words(names["ex"]) and json.loads(names["ex"].live.frame)["shapes"] != before
