"""From a key press to the new frame, in JupyterLab in Chromium: curvelab against its peers.

The peers run the same update on the same matplotlib figure, and differ only in how it is shown.
"""

import tempfile
from pathlib import Path

from benchmarks.timing import FLOOR, key_times, summary
from tests import browser
from tests.browser import FIGURE, slider

SAME_FIGURE = """
import ipywidgets as w
import curvelab as cl
ex = cl.explore.degree_and_noise()
ex.figure.set_layout_engine("none")
for artist in ex.figure.findobj(lambda a: a.get_animated()):
    artist.set_animated(False)
ex.figure.set_dpi(100)
slider = w.FloatSlider(0.3, min=0, max=1, step=0.01, description="Noise")

def update(noise):
    with ex.quietly():
        ex.set({"Noise": noise})
        ex._update()
"""
INTERACT = """
%matplotlib inline
%config InlineBackend.print_figure_kwargs = {"bbox_inches": None}
import matplotlib.pyplot as plt
plt.close(plt.figure())

def show(noise):
    update(noise)
    display(ex.figure)

w.interactive(show, noise=slider).add_class("watched")
"""
IPYMPL = """
from ipympl.backend_nbagg import Canvas, FigureManager
canvas = Canvas(ex.figure)
FigureManager(canvas, 1)
slider.observe(lambda change: (update(change.new), canvas.draw_idle()), "value")
w.VBox([slider, canvas]).add_class("watched")
"""
WAYS = {
    "slider to label (floor)": ([FLOOR], ".watched", "text"),
    "curvelab": (["import curvelab as cl\ncl.explore.degree_and_noise()"], FIGURE, "data-frame"),
    "interact, inline": ([SAME_FIGURE, INTERACT], ".watched", "img"),
    "ipympl": ([SAME_FIGURE, IPYMPL], ".watched", "canvas"),
}
# The control that makes each explorer work hardest on new values: a slider, a point, or a tick.
CONTROLS = {
    "first_fit": ["Point 4"],
    "best_line": ["Point 3", "Your a and b"],
    "derivation": ["Step"],
    "worked_example": ["Point 3"],
    "exact_or_best": ["Point 3", "Predict at x"],
    "runge": ["Nodes"],
    "degree_and_noise": ["Noise", "Points"],
    "bias_and_variance": ["Noise"],
    "gauss_newton_steps": ["Start", "Steps"],
    "parameter_sliders": ["m"],
    "anscombe": ["Point 3"],
    "extrapolation": ["Last census seen"],
    "response_surface": ["Turn"],
    "choose_predictors": ["x2"],
    "penalty_paths": ["log₁₀ α"],
    "humidity_window": ["First row"],
    "epidemic": ["Last day seen", "Days ahead"],
    "workbench": ["Points left out"],
}
# How many steps a control has room for, where that is under twenty.
ROOM = {"Step": 3, "Steps": 13, "Last census seen": 8}


def there_and_back(steps=20, keys=("ArrowRight", "ArrowLeft")):
    return (([keys[0]] * steps + [keys[1]] * steps) * 10)[:40]


def peers(lab):
    medians = {}
    for way, (cells, selector, change) in WAYS.items():
        with lab.open(lab.write(*cells)) as page:
            page.wait_for_selector(selector)
            page.wait_for_timeout(2000)
            times = key_times(page, slider(page, "Noise"), selector, change, there_and_back(), 150)
        medians[way] = summary(times)[0]
        print("{:26} median {:6.1f} ms, 90th percentile {:6.1f}".format(way, *summary(times)))
    floor, ours, interact, ipympl = medians.values()
    print(f"{interact / ours:.1f}× faster than interact (target 4), ", end="")
    print(f"{ipympl / ours:.1f}× than ipympl (3); {ours / floor:.2f}× the floor (at most 2)\n")
    return floor


def find(page, name):
    """The control, and the keys that work it."""
    if slider(page, name).count():
        return slider(page, name), there_and_back(ROOM.get(name, 20))
    if name == "x2":
        return page.get_by_role("checkbox", name=name), ["Space"] * 40
    if name == "Points left out":
        page.locator(".curvelab-explorer .lm-TabBar-tab", has_text="Fit").click()
        return page.get_by_label(name), None
    return page.get_by_role("slider", name=name), there_and_back(10, ("ArrowUp", "ArrowDown"))


def leaving_out(page, box):
    """The workbench has no slider, so time Enter on each new point to leave out."""
    times = []
    for number in range(5, 17):
        box.fill(str(number))
        times += key_times(page, box, FIGURE, "data-frame", ["Enter"], warm_up=0)
    return times[2:]


def every_explorer(lab, floor):
    for name, controls in CONTROLS.items():
        with lab.explorer(f"{name}()") as page:
            for label in controls:
                control, keys = find(page, label)
                times = (
                    key_times(page, control, FIGURE, "data-frame", keys)
                    if keys
                    else leaving_out(page, control)
                )
                median, slow = summary(times)
                print(
                    f"{name:20} {label:17} {median:5.1f} ms, "
                    f"{median / floor:.1f}× floor; 90th percentile {slow:.0f}"
                )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        browser.chromium() as chromium,
        browser.jupyterlab(chromium, Path(home)) as lab,
    ):
        every_explorer(lab, peers(lab))
