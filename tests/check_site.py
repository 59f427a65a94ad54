"""Open a built site's first lesson in Chromium, and fail unless its figure comes alive.

    python -m tests.check_site curvelab-site

The workflows run this before they trust a build. It needs nothing but the site.
"""

import argparse
from pathlib import Path

from tests import browser
from tests.site import first_figure, served, visit

LESSON = "00_start_here.ipynb"


def check(folder):
    with served(folder) as server, browser.chromium() as chromium, chromium.new_context() as window:
        # If the figure never comes, these lines in the log say why.
        window.on("weberror", lambda fault: print(f"Error in the page: {fault.error}"))
        window.on("requestfailed", lambda request: print(f"Could not fetch {request.url}"))
        first_figure(visit(window, server.url, f"path={LESSON}"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    if not (folder / "lab" / "index.html").is_file():
        parser.error(f"{folder} holds no site. Build one with `curvelab site`.")
    check(folder)
    print(f"The first figure of {LESSON} is live.")
