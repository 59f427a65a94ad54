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
from playwright.sync_api import expect, sync_playwright

# The headless shell is the same engine with no window around it, and is quicker to start.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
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
LIVE = f"{FIGURE}:not([data-frame='0'])"
PATIENCE = int(
    os.environ.get("CURVELAB_PATIENCE", 60)
)  # seconds to wait for any condition, before a test fails
PANEL = "jupyterapp.shell.currentWidget"
LOAD = f"notebook => {PANEL}.model.fromJSON(notebook)"
TELL_OF_RESTART = f"{PANEL}.sessionContext.statusChanged.emit('restarting')"
# A reset collects garbage, which takes a second on the site. The next need not search what is left.
CLEAR_NAMES = "%reset -f\n__import__('gc').freeze()"
CLOSE_ALL = """async () => {
    const documents = [...jupyterapp.shell.widgets("main")].filter((widget) => widget.context);
    await Promise.all(documents.map(({ context }) => context.sessionContext.shutdown()));
    for (const widget of documents) widget.dispose();
}"""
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

expect.set_options(timeout=1000 * PATIENCE)


def wait_until(condition, what):
    """Poll, for a condition that Playwright cannot wait for by itself."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting until {what}"
        time.sleep(0.05)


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

    def answers():
        assert process.poll() is None, (home / "server.log").read_text()
        with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=5):
            return True

    try:
        wait_until(answers, f"{url} answers")
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


@contextlib.contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**LAUNCH | {"args": [*LAUNCH["args"], *flags]})


def new_window(browser, **options):
    window = browser.new_context(**options)
    window.set_default_timeout(1000 * PATIENCE)
    return window


class Lab:
    """Loading JupyterLab costs more than most tests do, so notebooks take turns in one page."""

    kernel_name = "python3"

    def __init__(self, browser, url, folder, process=None, token=TOKEN):
        self.browser = browser
        self.url = url
        self.folder = Path(folder)
        self.process = process
        self.token = token
        self.count = 0
        self._idle_page = None
        self._running_page = None

    def notebook(self, cells):
        """Each of the cells is a whole one, or a code cell's source."""
        cells = [nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in cells]
        kernelspec = {"name": self.kernel_name, "display_name": "Python"}
        return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})

    def write(self, *cells):
        self.count += 1
        self.store(f"scratch{self.count}.ipynb", self.notebook(cells))
        return f"scratch{self.count}.ipynb"

    def store(self, name, notebook):
        nbformat.write(notebook, self.folder / name)

    def address(self):
        """Of a workspace that has nothing open."""
        self.count += 1
        return f"{self.url}/lab/workspaces/w{self.count}?token={self.token}"

    def new_window(self, **options):
        return new_window(self.browser, **options)

    def new_page(self, **options):
        page = self.new_window(**options).new_page()
        page.on("dialog", lambda dialog: dialog.accept())  # whether to leave with unsaved work
        page.goto(self.address())
        page.wait_for_selector(".jp-Launcher")
        return page

    @contextlib.contextmanager
    def page(self, size=(1280, 720), **options):
        """JupyterLab with no notebook open. Any of Playwright's `options` give it a new window."""
        if options or not self._idle_page:
            page = self.new_page(**options)
        else:
            page, self._idle_page = self._idle_page, None
        try:
            page.set_viewport_size({"width": size[0], "height": size[1]})
            yield page
            page.evaluate(CLOSE_ALL)
            if not (options or self._idle_page):
                self._idle_page = page
        finally:
            if page is not self._idle_page:  # so a test that fails leaves nothing to the next
                page.context.close()

    def close(self):
        for page in filter(None, [self._idle_page, self._running_page]):
            page.context.close()

    def show(self, page, name):
        command(page, "docmanager:open", path=name)

    @contextlib.contextmanager
    def open(self, name, size=(1280, 720), **options):
        """Open a notebook with a fresh kernel, and run every cell."""
        with self.page(size, **options) as page:
            self.show(page, name)
            run_all(page)
            yield page

    @contextlib.contextmanager
    def holding(self, cells, size=(1280, 720)):
        """A notebook with these cells, in a page and a running kernel that tests share."""
        page, self._running_page = self._running_page, None
        if not page:
            page = self.new_page(has_touch=True)
            self.show(page, self.write("pass"))
            wait_for_kernel(page)
        try:
            page.set_viewport_size({"width": size[0], "height": size[1]})
            page.evaluate(LOAD, self.notebook(cells))
            yield page
            page.evaluate(LOAD, self.notebook(["pass"]))
            page.evaluate(TELL_OF_RESTART)  # or a lesson would take the next cells for its own
            self._running_page = page
        finally:
            if page is not self._running_page:
                page.context.close()

    @contextlib.contextmanager
    def running(self, *cells, size=(1280, 720)):
        """Run these cells, with none of the last test's names."""
        with self.holding(cells, size) as page:
            run(page, CLEAR_NAMES)
            run_all(page)
            yield page

    @contextlib.contextmanager
    def explorer(self, call, **options):
        with self.running(f"import curvelab as cl\n\ncl.explore.{call}", **options) as page:
            page.wait_for_selector(LIVE)
            scroll_to(page.locator(".curvelab-explorer"))
            yield page


@contextlib.contextmanager
def jupyterlab(browser, home, *flags):
    """JupyterLab, as the `curvelab` command starts it."""
    port, folder = free_port(), home / "lessons"
    launch = [sys.executable, "-m", "curvelab", str(folder), "--no-browser", "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    launch += ["--expose-app-in-browser", *OFFLINE, *flags]
    with (
        running(launch, f"{url}/api", home) as process,
        contextlib.closing(Lab(browser, url, folder, process)) as lab,
    ):
        yield lab


@contextlib.contextmanager
def plain_jupyterlab(browser, home):
    """JupyterLab as Binder starts it: not by our command, and with no notebook trusted."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    launch = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--port={port}"]
    with (
        running([*launch, "--expose-app-in-browser", *OFFLINE], f"{url}/api", home) as process,
        contextlib.closing(Lab(browser, url, home, process)) as lab,
    ):
        yield lab


@contextlib.contextmanager
def demo(home, *flags, **variables):
    """The demo's address. With no flags, it opens no browser."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    launch = [sys.executable, "-m", "curvelab", "demo", f"--port={port}"]
    with running([*launch, *(flags or ["--no-browser"])], f"{url}/login", home, **variables):
        yield url


def evaluate(page, script, argument=None):
    """As page.evaluate, which would wait for ever for a promise that is never kept."""
    late = (
        f"new Promise((_, fail) => setTimeout(fail, {1000 * PATIENCE}, Error('Gave up waiting')))"
    )
    return page.evaluate(f"argument => Promise.race([({script})(argument), {late}])", argument)


def command(page, name, **arguments):
    evaluate(
        page,
        "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})",
        [name, arguments],
    )


def run_all(page):
    wait_for_kernel(page)
    command(page, "notebook:run-all-cells")
    # JupyterLab gives the last cell the focus once it is drawn, which must not come during a test.
    evaluate(
        page,
        f"() => {PANEL}.content.activeCell.ready.then(() => new Promise(requestAnimationFrame))",
    )


def wait_for_kernel(page):
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status == 'idle'")


def run(page, code):
    """What the code prints in the notebook's kernel."""
    wait_for_kernel(page)
    script = """async (code) => {
        const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
        const future = kernel.requestExecute({ code });
        let said = "";
        future.onIOPub = ({ content }) => (said += content.text ?? content.evalue ?? "");
        await future.done;
        return said;
    }"""
    return evaluate(page, script, code)


def cells(page):
    return page.evaluate(f"{PANEL}.model.toJSON().cells")


def slider(scope, name):
    return scope.locator(f".widget-hslider:has(label:text-is('{name}')) .noUi-handle")


def scroll_to(locator):
    """Bring it to the middle of the window, and wait until it has stopped moving."""
    locator.evaluate("node => node.scrollIntoView({block: 'center'})")
    locator.element_handle().wait_for_element_state("stable")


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


def boxes(page, selector):
    script = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    return page.locator(selector).evaluate_all(script)
