"""The site's start, size and memory, in Chromium from a plain file server. Linux only.

`python -m benchmarks.site SITE [NN ...]` takes a folder that `curvelab site` built. The yardstick
is stock Pyodide, from CURVELAB_PYODIDE or its own address, drawing one matplotlib figure.
"""

import contextlib
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from curvelab.course import lessons
from curvelab.tools.site import wheels
from tests.browser import LAUNCH, run_all
from tests.site import first_figure, served, visit

ROUNDS = 5
STOCK = """<script type="module">
import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide({ packages: ["matplotlib"] });
const png = pyodide.runPython(`
import base64, io
from matplotlib.figure import Figure
figure, file = Figure(), io.BytesIO()
figure.subplots().plot([1, 2, 3], [2, 4, 9])
figure.savefig(file)
base64.b64encode(file.getvalue()).decode()`);
document.body.append(Object.assign(new Image(), { src: `data:image/png;base64,${png}` }));
</script>"""


def stock_site(folder):
    folder.mkdir()
    for name in (wheels.LOCK, *wheels.RUNTIME, *wheels.read_lock()["wheels"]):
        shutil.copy(wheels.pyodide_file(name), folder)
    (folder / "index.html").write_text(STOCK)
    return folder


@contextlib.contextmanager
def new_browser(playwright):
    """With an empty cache on disk, as on a learner's first day."""
    launch = playwright.chromium.launch_persistent_context
    with tempfile.TemporaryDirectory() as profile, launch(profile, **LAUNCH) as window:
        time.sleep(1)
        yield window


def stock_start(window, server):
    server.sent.clear()
    page, began = window.new_page(), time.perf_counter()
    page.goto(server.url)
    page.wait_for_selector("img", timeout=120_000)
    return {"stock Pyodide, s": time.perf_counter() - began, "stock Pyodide, MB": sent(server)}


def our_start(window, server, label, lesson):
    server.sent.clear()
    began = time.perf_counter()
    page = visit(window, server.url, f"path={lesson.name}")
    page.wait_for_selector(".jp-RenderedMarkdown h1")
    readable = time.perf_counter() - began
    first_figure(page)
    live = time.perf_counter() - began
    return page, {f"{label}, text, s": readable, f"{label}, s": live, f"{label}, MB": sent(server)}


def sent(server):
    return sum(size for _, size in server.sent) / 1e6


def tab_megabytes():
    """The page and its Python are one process, and the largest that the browser has."""
    every = psutil.Process().children(recursive=True)
    pages = [each for each in every if "--type=renderer" in " ".join(each.cmdline())]
    return max(page.memory_full_info().pss for page in pages) / 1e6


def first_lesson(playwright, server, stock):
    rounds = []
    for _ in range(ROUNDS):
        with new_browser(playwright) as window:
            rounds.append(stock_start(window, stock))
        with new_browser(playwright) as window:
            for label in ("first visit", "second visit"):
                page, figures = our_start(window, server, label, lessons.paths()[0])
                rounds[-1] |= figures
                page.wait_for_timeout(1000)  # for the lesson to be saved
                page.close()
        rounds[-1]["ratio (at most 2)"] = (
            rounds[-1]["first visit, s"] / rounds[-1]["stock Pyodide, s"]
        )
    for name in rounds[0]:
        values = [each[name] for each in rounds]
        print(
            f"{name:24} {statistics.median(values):5.2f}  ({min(values):.2f} to {max(values):.2f})"
        )


def each_lesson(playwright, server, numbers):
    print("\nFrom a cold link: s to the first live figure, MB before it, s to run all, tab's MB")
    for lesson in lessons.paths():
        if lesson.name[:2] in numbers or not numbers:
            with new_browser(playwright) as window:
                page, figures = our_start(window, server, "", lesson)
                began = time.perf_counter()
                run_all(page)
                row = figures[", s"], figures[", MB"], time.perf_counter() - began, tab_megabytes()
                print("{:32} {:5.1f} {:4.0f} {:5.1f} {:5.0f}".format(lesson.stem, *row), flush=True)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        served(stock_site(Path(scratch, "stock"))) as stock,
        served(Path(sys.argv[1]).resolve()) as server,
        sync_playwright() as playwright,
    ):
        first_lesson(playwright, server, stock)
        each_lesson(playwright, server, sys.argv[2:])
