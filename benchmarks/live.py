"""From a key press to the new frame, in JupyterLab in Chromium: curvelab against its peers.

The peers run the same update on the same matplotlib figure, and differ only in how it is shown.
`python -m benchmarks.live [--site FOLDER] [EXPLORER ...]` times only those named, against the
floor. With --site it uses a folder that `curvelab site` built, and no server.
"""

import argparse
import contextlib
import tempfile
from pathlib import Path

import curvelab as cl
from benchmarks.timing import FLOOR, frames_a_second, key_times, summary
from curvelab.tools.demo import course_explorers
from tests import browser, site
from tests.browser import FIGURE, slider

SETTLE = 7000  # ms, by when the site has fetched its other packages
EXPLORER = """
import curvelab as cl
ex = cl.explore.degree_and_noise()
ex.set({"Degree": 3, "Show every degree": True})
"""
SAME_FIGURE = """
import ipywidgets as w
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
# As in an explorer, whose messages do not make JupyterLab redraw its toolbar.
STILL = FLOOR.rstrip() + '.add_class("curvelab-explorer")'
WAYS = {
    "slider to label (floor)": ([FLOOR], ".watched", "text"),
    "the same, busy light still": ([STILL], ".watched", "text"),
    "curvelab": ([EXPLORER, "ex"], FIGURE, "data-frame"),
    "interact, inline": ([EXPLORER, SAME_FIGURE, INTERACT], ".watched", "img"),
    "ipympl": ([EXPLORER, SAME_FIGURE, IPYMPL], ".watched", "canvas"),
}


def there_and_back(steps=20, keys=("ArrowRight", "ArrowLeft")):
    return (([keys[0]] * steps + [keys[1]] * steps) * 10)[:40]


def noise_slider(lab, way):
    cells, selector, change = WAYS[way]
    with lab.open(lab.write(*cells)) as page:
        page.wait_for_selector(selector)
        page.wait_for_timeout(SETTLE)
        pause = 150 if change in ("img", "canvas") else 60  # the peers need longer to finish
        times = key_times(page, slider(page, "Noise"), selector, change, there_and_back(), pause)
    print("{:26} median {:6.1f} ms, 90th percentile {:6.1f}".format(way, *summary(times)))
    return summary(times)[0]


def peers(lab):
    floor, _, ours, interact, ipympl = (noise_slider(lab, way) for way in WAYS)
    print(f"{interact / ours:.1f}× faster than interact (target 4), ", end="")
    print(f"{ipympl / ours:.1f}× than ipympl (3); {ours / floor:.2f}× the floor (at most 2)\n")
    return floor


def dragging(lab):
    with lab.open(lab.write(EXPLORER, "ex")) as page:
        page.wait_for_selector(site.LIVE)
        page.wait_for_timeout(SETTLE)
        rates = [frames_a_second(page, slider(page, "Noise"), FIGURE) for _ in range(3)]
    print("Frames a second, dragging Noise:", *(f"{rate:.1f}" for rate in rates), end="\n\n")


def controls(name):
    """The label of each slider, and of one point in each set, with the keys that work it."""
    twin = getattr(cl.explore, name)()
    for key, control in twin.controls.items():
        if hasattr(control, "ax"):
            count = len(control.value)
            yield (
                f"{key} {count // 2}" if count > 1 else key,
                there_and_back(10, ("ArrowUp", "ArrowDown")),
            )
        elif hasattr(control, "step") and control.layout.display != "none":
            up, down = (
                round(abs(end - control.value) / control.step) for end in (control.max, control.min)
            )
            keys = ("ArrowRight", "ArrowLeft")[:: 1 if up >= down else -1]
            yield control.description, there_and_back(min(20, max(up, down)), keys)
    twin.close()


def leaving_out(page):
    """The workbench has no slider, so time Enter on each new point to leave out."""
    page.locator(".curvelab-explorer .lm-TabBar-tab", has_text="Fit").click()
    box, times = page.get_by_label("Points left out"), []
    for number in range(1, 21):
        box.fill(str(number))
        times += key_times(page, box, FIGURE, "data-frame", ["Enter"], warm_up=0)
    return times[2:]


def editing(page):
    """Time Enter on a corrected cell, in a table of 1,000 rows with errors and a new column."""
    tab = page.locator(".curvelab-explorer .lm-TabBar-tab")
    tab.filter(has_text="Data").click()
    rows = "".join(f"{k},{k**0.5 + k % 7 / 50:.3f},0.05\n" for k in range(1, 1001))
    page.get_by_label("Or paste a table").fill(f"L,T,error\n{rows}")
    tab.filter(has_text="Fit").click()
    page.get_by_label("Or type a formula").fill("T^2 = a*L + b")
    page.keyboard.press("Enter")
    tab.filter(has_text="Data").click()
    page.get_by_label("T^2, row 1", exact=True).wait_for()
    times = []
    for row in range(1, 21):
        cell = page.get_by_label(f"T, row {row}", exact=True)
        cell.fill(f"{row**0.5 + 0.07:.3f}")
        times += key_times(page, cell, FIGURE, "data-frame", ["Enter"], warm_up=0)
    return times[2:]


def timings(page, name):
    def pressing(control, keys):
        return key_times(page, control, FIGURE, "data-frame", keys)

    if name == "workbench":
        return {"Points left out": leaving_out(page), "a cell of 1,000 rows": editing(page)}
    if name == "residual_plots":
        button = page.get_by_role("button", name="Next plot")
        return {"Next plot": pressing(button, ["Space"] * 40)}
    found = {
        label: pressing(
            page.get_by_role("slider", name=label, exact=True).or_(slider(page, label)), keys
        )
        for label, keys in controls(name)
    }
    return found or {"a tick": pressing(page.get_by_role("checkbox").nth(1), ["Space"] * 40)}


def explorers(lab, names, floor):
    for name in names:
        with lab.explorer(f"{name}()") as page:
            for label, times in timings(page, name).items():
                median, slow = summary(times)
                print(
                    f"{name:20} {label:20} {median:5.1f} ms, "
                    f"{median / floor:.1f}× floor; 90th percentile {slow:.0f}"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--site", type=Path)
    parser.add_argument("names", nargs="*")
    asked = parser.parse_args()
    with contextlib.ExitStack() as stack:
        chromium = stack.enter_context(browser.chromium())
        if asked.site:
            lab = site.Site(chromium, stack.enter_context(site.served(asked.site.resolve())).url)
        else:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            lab = stack.enter_context(browser.jupyterlab(chromium, home))
        if not asked.names:
            dragging(lab)
        if asked.site or asked.names:
            floor, _ = (noise_slider(lab, way) for way in list(WAYS)[:2])
        else:
            floor = peers(lab)
        explorers(
            lab, asked.names or [make.__name__ for make in course_explorers().values()], floor
        )
