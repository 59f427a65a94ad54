"""Serve a built site plainly, and drive it. The tests and the benchmarks share this."""

import contextlib
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import nbformat

from tests.browser import FIGURE, Lab, command, run_all

LIVE = f"{FIGURE}:not([data-frame='0'])"


class Handler(SimpleHTTPRequestHandler):
    """Python's own file server: no compression, and no headers but a type, a size and a date."""

    def send_head(self):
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
    """The folder, on a sub-path. `sent` lists each file and its size; `withheld` ones fail."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        server.sent, server.withheld = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def visit(window, url, query):
    page = window.new_page()
    page.set_default_timeout(60_000)
    page.goto(f"{url}lab/index.html?{query}")
    return page


def first_figure(page):
    """Run a lesson's cells down to its first explorer, as soon as the page lets a learner ask."""
    page.locator(".curvelab-output:has(img) .curvelab-wake button").first.dispatch_event("click")
    page.wait_for_selector(LIVE, state="attached")


def cells(page):
    return page.evaluate("jupyterapp.shell.currentWidget.context.model.toJSON().cells")


class Site(Lab):
    """Scratch notebooks on the site, as `Lab` has them on a server."""

    def __init__(self, browser, url):
        super().__init__(browser, url, "")

    def write(self, *cells):
        return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])

    @contextlib.contextmanager
    def open(self, notebook, size=(1280, 720), **context):
        viewport = {"width": size[0], "height": size[1]}
        with self.browser.new_context(viewport=viewport, **context) as window:
            page = visit(window, self.url, "")
            page.wait_for_selector(".jp-Launcher")
            notebook.metadata.kernelspec = {"name": "python", "display_name": "Python"}
            page.evaluate(
                "file => jupyterapp.serviceManager.contents.save('scratch.ipynb', file)",
                {"type": "notebook", "format": "json", "content": notebook},
            )
            command(page, "docmanager:open", path="scratch.ipynb")
            run_all(page)
            yield page
