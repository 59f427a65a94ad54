"""Serve a built site plainly, and drive it. The tests and the benchmarks share this."""

import contextlib
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import nbformat

from curvelab.course.live.outputs import at_rest
from tests.browser import LIVE, PATIENCE, PLAIN_HOST, Lab, wait_until

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


class Handler(SimpleHTTPRequestHandler):
    """Python's own file server: no compression, and no headers but a type, a size and a date."""

    def send_head(self):
        if self.path.endswith("python/index.json"):
            self.server.python_may_load.wait()
        if any(part in self.path for part in self.server.withheld):
            return self.send_error(503)
        return super().send_head()

    def copyfile(self, source, output):
        self.server.sent.append((urlsplit(self.path).path, os.fstat(source.fileno()).st_size))
        with contextlib.suppress(ConnectionError):
            super().copyfile(source, output)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served(folder):
    """The folder, on a sub-path. `sent` lists each file and its size; `withheld` ones fail.

    Clear `python_may_load` to spare a test that needs no Python the cost of starting it.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        server.sent, server.withheld = [], []
        server.python_may_load = threading.Event()
        server.python_may_load.set()
        server.url = f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.python_may_load.set()
            server.shutdown()


def visit(window, url, query):
    page = window.new_page()
    page.set_default_timeout(1000 * PATIENCE)
    page.goto(f"{url}lab/index.html?{query}")
    return page


def first_figure(page):
    """Run a lesson's cells down to its first explorer, as soon as the page lets a learner ask."""
    page.locator(".curvelab-output:has(img) .curvelab-wake button").first.dispatch_event("click")
    page.wait_for_selector(LIVE, state="attached")


def without_widgets(cells):
    """The cells as a shipped lesson has them."""
    found = nbformat.from_dict(cells)
    for cell in found:
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = at_rest(output.data)
    return found


def wait_until_stored(page, text):
    """Until the browser's storage has a file with this text in it, and no save is under way."""
    script = """async (text) => {
        const saving = new URL("saving.js", document.querySelector("[href*=curvelab-site]").href);
        await (await import(saving)).allSaved();
        const { contents } = jupyterapp.serviceManager;
        const all = (await contents.get("")).content;
        const files = all.filter(({ name }) => /^(00|workbench)/.test(name));
        const read = await Promise.all(
            files.map(({ path }) => contents.get(path, { content: true })),
        );
        return JSON.stringify(read).includes(text);
    }"""
    wait_until(lambda: page.evaluate(script, text), f"{text!r} is stored")


class Site(Lab):
    """Notebooks on the site, as `Lab` has them on a server. Its pages are watched."""

    kernel_name = "python"

    def __init__(self, browser, url):
        super().__init__(browser, url, "")
        self.requests = []
        self.errors = []
        self._written = {}

    def store(self, name, notebook):
        self._written[name] = notebook

    def address(self):
        return f"{self.url}lab/index.html"

    def new_window(self, **options):
        window = super().new_window(**options)
        window.on("request", lambda request: self.requests.append(request.url))
        window.on("weberror", lambda fault: self.errors.append(fault.error))
        return window

    def show(self, page, name):
        if name in self._written:
            file = {"type": "notebook", "format": "json", "content": self._written.pop(name)}
            page.evaluate("args => jupyterapp.serviceManager.contents.save(...args)", [name, file])
        super().show(page, name)

    def outside_requests(self):
        origin = self.url.rsplit("/", 2)[0]
        home = (origin, origin.replace("127.0.0.1", PLAIN_HOST), "data:")
        return [url for url in self.requests if not url.removeprefix("blob:").startswith(home)]
