"""The site's start, size and memory, in Chromium from a plain file server. Linux only.

`python -m benchmarks.site SITE` takes a folder that `curvelab site` built; `--help` says more. The
yardstick is stock Pyodide, from CURVELAB_PYODIDE or its own address, drawing one matplotlib figure.
"""

import argparse
import contextlib
import shutil
import statistics
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from curvelab.course import lessons
from curvelab.tools.site import wheels
from tests.browser import LAUNCH, LIVE, run_all
from tests.site import Handler, first_figure, served, visit

LESSON = "05_degree_and_noise"
EXPLORER = "degree_and_noise"
RATES = {"On loopback": None, "At 20 Mbit/s": 20e6 / 8}  # bytes a second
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


class Line:
    """A line that all connections share. A browser's own throttle does not reach its workers."""

    def __init__(self, rate):
        self.rate = rate
        self.free_at = 0
        self.lock = threading.Lock()

    def carry(self, size):
        with self.lock:
            # A thread wakes late, so a line that has only just come free has lost no time.
            self.free_at = max(self.free_at, time.perf_counter() - 0.01) + size / self.rate
            arrival = self.free_at
        time.sleep(max(0, arrival - time.perf_counter()))


class Throttled(Handler):
    def copyfile(self, source, output):
        with contextlib.suppress(ConnectionError):
            while chunk := source.read(32_768):
                if self.server.line.rate:
                    self.server.line.carry(len(chunk))
                self.server.sent.append((self.path, len(chunk)))
                output.write(chunk)


@contextlib.contextmanager
def throttled(folder, line):
    with served(folder) as server:
        server.line = line
        server.RequestHandlerClass = partial(Throttled, directory=folder.parent)
        yield server


def timed(window, server, address, selector):
    """The seconds from following a link until the selector is found, and the MB sent by then."""
    page = window.new_page()
    server.sent.clear()
    began = time.perf_counter()
    page.goto(server.url + address, wait_until="commit")
    page.wait_for_selector(selector, timeout=180_000)
    seconds = time.perf_counter() - began
    if address.startswith("lessons/"):
        page.wait_for_load_state()  # its pictures count too
    megabytes = sent(server)
    page.close()
    return seconds, megabytes


def sent(server):
    return sum(size for _, size in server.sent) / 1e6


def tab_megabytes():
    """The page and its Python are one process, and the largest that the browser has."""
    every = psutil.Process().children(recursive=True)
    pages = [each for each in every if "--type=renderer" in " ".join(each.cmdline())]
    return max(page.memory_full_info().pss for page in pages) / 1e6


def one_round(playwright, server, stock):
    links = {
        "plain page": (server, f"lessons/{LESSON}.html", "h1"),
        "notebook's text": (
            server,
            f"lab/index.html?path={LESSON}.ipynb",
            ".jp-RenderedMarkdown h1",
        ),
        "stock Pyodide": (stock, "", "img"),
        "explorer": (server, f"lab/index.html?show={EXPLORER}", LIVE),
    }
    seconds = {}
    megabytes = {}
    for name, link in links.items():
        with new_browser(playwright) as window:
            seconds[name], megabytes[name] = timed(window, *link)
            if name == "explorer":
                seconds["explorer again"], megabytes["explorer again"] = timed(window, *link)
    return {
        **{f"{name}, s": value for name, value in seconds.items()},
        **{f"{name}, MB": value for name, value in megabytes.items()},
        "text sooner (at least 10)": seconds["notebook's text"] / seconds["plain page"],
        "explorer / stock (at most 0.6)": seconds["explorer"] / seconds["stock Pyodide"],
    }


def cold_links(playwright, server, stock, count):
    rounds = [one_round(playwright, server, stock) for _ in range(count)]
    for name in rounds[0]:
        values = [each[name] for each in rounds]
        spread = f"({min(values):.2f} to {max(values):.2f})"
        print(f"{name:32} {statistics.median(values):5.2f}  {spread}", flush=True)


def each_lesson(playwright, server, numbers, runs_all):
    print("\nOn loopback: s to the first live figure, and MB before it (at most 45)")
    if runs_all:
        print("Then s to run all, and the tab's MB")
    for lesson in lessons.paths():
        if lesson.name[:2] in numbers or not numbers:
            with new_browser(playwright) as window:
                server.sent.clear()
                began = time.perf_counter()
                page = visit(window, server.url, f"path={lesson.name}")
                first_figure(page)
                row = f"{lesson.stem:36} {time.perf_counter() - began:5.1f} {sent(server):5.1f}"
                if runs_all:
                    began = time.perf_counter()
                    run_all(page)
                    row += f" {time.perf_counter() - began:5.1f} {tab_megabytes():5.0f}"
                print(row, flush=True)
    with new_browser(playwright) as window:
        seconds, megabytes = timed(window, server, "lab/index.html?show=workbench", LIVE)
        print(f"{'workbench':36} {seconds:5.1f} {megabytes:5.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="only these lessons")
    parser.add_argument("--rounds", type=int, default=3, help="of the cold links, at each speed")
    parser.add_argument("--run-all", action="store_true", help="also run each lesson to its end")
    options = parser.parse_args()
    line = Line(None)
    with (
        tempfile.TemporaryDirectory() as scratch,
        throttled(stock_site(Path(scratch, "stock")), line) as stock,
        throttled(options.site.resolve(), line) as server,
        sync_playwright() as playwright,
    ):
        for title, line.rate in RATES.items() if options.rounds else ():
            print(f"\n{title}, from a cold link")
            cold_links(playwright, server, stock, options.rounds)
        line.rate = None
        each_lesson(playwright, server, options.lessons, options.run_all)


if __name__ == "__main__":
    main()
