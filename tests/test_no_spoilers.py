"""No explorer answers its lesson's question as it opens, and no scene before Reveal."""

import re

import pytest

import curvelab as cl
from tests.explorers import NEXT, labelled, opened, picture, words

pytestmark = pytest.mark.xdist_group("explorers")  # so that only one worker makes them
# For each scene, a pattern for its answer. The page must show it after Reveal, and not before.
ANSWERS = {
    "first_fit": ["whole slope", "far less"],
    "best_line": [r"3\.705", "Best line:|best possible|line moves"],
    "derivation": ["mean", "^Yes|is linear"],
    "worked_example": [r"b = 2\.6|Only the intercept", "No one line"],
    "exact_or_best": ["138", r"22\.5|interpolant 1\.5"],
    "runge": [r"7\.2|grows", r"Chebyshev|0\.047"],
    "degree_and_noise": ["wild|huge|lowest", "reduce", "gentle"],
    "bias_and_variance": ["wrong", "(?i)right on|differ widely"],
    "parameter_sliders": ["Best fit", "too many|product"],
    "gauss_newton_steps": ["bad|off the map", "Converged to the global", "local minimum"],
    "repeated_slopes": [r"68%|\d of 100", "same factor"],
    "residual_plots": ["wrong shape|bends", "drift"],
    "anscombe": ["arch|pattern", r"^One\.|One point|Point \d"],
    "extrapolation": [r"\d million", "863 million"],
    "response_surface": ["curve", "bend|levels off"],
    "choose_predictors": [r"5\.983|of 16", "x1 and x2|of 16"],
    "penalty_paths": ["x4 holds", "none go|keeps all"],
    "humidity_window": [r"48\.3", "It does"],
    "epidemic": ["12,627|14,352", "3,778,658"],
    "workbench": [r"decay|exp\b|exponential", r"20\.8"],
    "error_bars": ["too low|correlation", r"vanishes|correlation 0\.00", r"four times|11\.3"],
    "repeated_counts": [r"too short|\d\d\.\d s", "harmless"],
    "shadow": ["right angles|Best line", r"Into the plane|T = 0\.00"],
    "lost_digits": ['twelve|"12"', "about six|have none"],
    "levenberg_marquardt": ["right angles", r"Better than|to 0\.1"],
}


def page(ex):
    """The words that the explorer shows: its readout, and what its controls say."""
    said = [words(ex)]
    for control in ex.controls.values():
        said += [getattr(control, part, "") for part in ("description", "placeholder", "label")]
    return "\n".join(map(str, said))


@pytest.mark.parametrize("name", cl.explore.__all__)
def test_a_scene_keeps_its_answer_until_reveal(name):
    ex = opened(name)
    opening = words(ex), picture(ex)
    for scene, answer in zip(ex.scenes, ANSWERS[name], strict=True):
        ex.set_up(scene)
        before = words(ex), picture(ex)
        assert not re.search(answer, f"{scene.name}\n{scene.question}\n{page(ex)}"), scene.name
        ex.set(scene.reveal)
        assert re.search(answer, f"{scene.answer}\n{page(ex)}"), scene.name
        ex.set_up(scene)  # for the next class
        assert name == "workbench" or (words(ex), picture(ex)) == before
    ex.reset()
    assert name == "workbench" or (words(ex), picture(ex)) == opening


def reach(ex, *labels):
    """How far to the right these lines are drawn."""
    return {labelled(ex, label)[:, 0].max() for label in labels}


def test_the_interpolant_is_drawn_only_as_far_as_the_prediction():
    ex = opened("exact_or_best")
    assert reach(ex, "best line", "interpolant") == {5}
    assert not any(artist.get_visible() for artist in ex.figure.axes[1].texts)
    ex.set({"Predict at x": 10})
    assert reach(ex, "best line", "interpolant") == {10}
    assert all(artist.get_visible() for artist in ex.figure.axes[1].texts)


def test_the_errors_are_traced_as_degrees_are_visited():
    ex = opened("degree_and_noise")
    for settings, traced in [({}, 0), ({"Degree": 6}, 6), ({"Degree": 2, "Noise": 1}, 6)]:
        ex.set(settings)
        assert reach(ex, "training", "test") == {traced} and "lowest" not in words(ex)
    ex.set({"Show every degree": True})
    assert reach(ex, "training", "test") == {15} and "lowest" in words(ex)


def test_the_bundle_of_fits_does_not_open_at_its_tightest():
    assert opened("bias_and_variance").controls["Degree"].value > 1


@pytest.mark.parametrize(
    "name, last, target", [("extrapolation", 1940, 2020), ("epidemic", 42, 48)]
)
def test_forecasts_wait_for_the_tick(name, last, target):
    ex = opened(name)
    assert reach(ex, "seen", "degree 6") == {last} and not len(labelled(ex, "unseen"))
    assert {row[-1] for row in ex.readout[0][1:]} == {"?"}
    ex.set({NEXT: True})
    assert reach(ex, "unseen", "degree 6") == {target} and "?" not in words(ex)


def test_models_appear_as_they_are_visited():
    ex = opened("choose_predictors")

    def dots():
        lines = [line for line in ex.figure.axes[1].lines if line.get_visible()]
        return len({tuple(xy) for line in lines for xy in line.get_xydata()})

    for settings, count in [({}, 1), ({"x2": True}, 2), ({"x2": False}, 2)]:
        ex.set(settings)
        assert dots() == count and "of 16" not in words(ex)
    ex.set({"Show every model": True})
    assert dots() == 16


def test_each_penalty_is_traced_as_far_as_its_slider_has_been():
    ex = opened("penalty_paths")
    for settings, traced in [
        ({}, -3),
        ({"log₁₀ α": 2}, 2),
        ({"log₁₀ α": -1}, 2),
        ({"Penalty": "ridge"}, -1),
        ({"Penalty": "lasso"}, 2),
    ]:
        ex.set(settings)
        assert reach(ex, "x1", "x4") == {traced}
