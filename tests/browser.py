"""Drive real JupyterLab, or the demo, in Chromium. The tests and the benchmarks share this."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbformat
import psutil
from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PLAIN_HOST = "course.test"  # this machine, under a name that a browser does not count as secure
LAUNCH = {
    "executable_path": CHROMIUM,
    "args": [
        *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
        f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1",
    ],
}
TOKEN = "curvelab-test"
FIGURE = ".curvelab-figure"
PACKAGE = Path(__file__).parents[1] / "curvelab"
SHARED_DATA = {
    "tools/demo/template": "voila/templates/curvelab",
    "tools/labextension": "labextensions/curvelab",
}
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def free_port():
    with socket.socket() as s:
        s.bind(("127.0.0.1", 0))
        return s.getsockname()[1]


def private_environment(home):
    """Keep the user's Jupyter settings out. Serve this checkout's files, not the installed."""
    for source, place in SHARED_DATA.items():
        shutil.copytree(PACKAGE / source, home / "jupyter_path" / place, dirs_exist_ok=True)
    names = [
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_PATH",
        "JUPYTERLAB_SETTINGS_DIR",
        "JUPYTERLAB_WORKSPACES_DIR",
        "IPYTHONDIR",
    ]
    return (
        os.environ | {name: str(home / name.lower()) for name in names} | {"JUPYTER_TOKEN": TOKEN}
    )


@contextlib.contextmanager
def running(command, url, home, **variables):
    """Run a server until the block ends, once `url` answers. A variable given as None is unset."""
    environment = private_environment(home) | variables
    environment = {name: value for name, value in environment.items() if value is not None}
    with open(home / "server.log", "w") as log:
        process = psutil.Popen(
            command, env=environment, cwd=home, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        for _ in range(600):
            with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=5):
                break
            assert process.poll() is None, (home / "server.log").read_text()
            time.sleep(0.1)
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**LAUNCH)


class Lab:
    def __init__(self, browser, url, folder, process=None, token=TOKEN):
        self.browser, self.url, self.folder, self.process, self.token = (
            browser,
            url,
            Path(folder),
            process,
            token,
        )
        self.count = 0

    def write(self, *cells):
        self.count += 1
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / f"scratch{self.count}.ipynb")
        return f"scratch{self.count}.ipynb"

    @contextlib.contextmanager
    def open(self, name, size=(1280, 720), **context):
        """Open a notebook in a window of its own, and run every cell."""
        self.count += 1
        viewport = {"width": size[0], "height": size[1]}
        with self.browser.new_context(viewport=viewport, **context) as window:
            page = window.new_page()
            page.set_default_timeout(90_000)
            page.goto(f"{self.url}/lab/workspaces/w{self.count}/tree/{name}?token={self.token}")
            run_all(page)
            try:
                yield page
            finally:
                page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    @contextlib.contextmanager
    def explorer(self, call, **context):
        with self.open(
            self.write(f"import curvelab as cl\n\ncl.explore.{call}"), **context
        ) as page:
            page.wait_for_selector(f"{FIGURE}:not([data-frame='0'])")
            page.locator(".curvelab-explorer").evaluate(
                "node => node.scrollIntoView({block: 'center'})"
            )
            page.wait_for_timeout(300)
            yield page


@contextlib.contextmanager
def jupyterlab(browser, home, *flags):
    """JupyterLab, as the `curvelab` command starts it."""
    port, folder = free_port(), home / "lessons"
    launch = [sys.executable, "-m", "curvelab", str(folder), "--no-browser", "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    with running(
        [*launch, "--expose-app-in-browser", *OFFLINE, *flags], f"{url}/api", home
    ) as process:
        yield Lab(browser, url, folder, process)


@contextlib.contextmanager
def plain_jupyterlab(browser, home):
    """JupyterLab as Binder starts it: not by our command, and with no notebook trusted."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    launch = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--port={port}"]
    with running([*launch, "--expose-app-in-browser", *OFFLINE], f"{url}/api", home) as process:
        yield Lab(browser, url, home, process)


@contextlib.contextmanager
def demo(home, *flags, **variables):
    """The demo's address. With no flags, it opens no browser."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    launch = [sys.executable, "-m", "curvelab", "demo", f"--port={port}"]
    with running([*launch, *(flags or ["--no-browser"])], f"{url}/login", home, **variables):
        yield url


def command(page, name, **arguments):
    page.evaluate(
        "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})",
        [name, arguments],
    )


def run_all(page):
    wait_for_kernel(page)
    command(page, "notebook:run-all-cells")


def wait_for_kernel(page):
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status == 'idle'")


def slider(scope, name):
    return scope.locator(f".widget-hslider:has(label:text-is('{name}')) .noUi-handle")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(page, x, *heights):
    """Put a finger down at the first height, slide it through the others, and lift it."""
    screen = page.context.new_cdp_session(page)
    for k, y in enumerate(heights):
        event = {"type": "touchMove" if k else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        screen.send("Input.dispatchTouchEvent", event)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
