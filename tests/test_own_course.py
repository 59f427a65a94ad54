"""A teacher's folder, built by `curvelab site --from` and opened in Chromium."""

import contextlib
import io
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from curvelab.course import lessons
from curvelab.course.worksheet import write_worksheet
from curvelab.tools import cli
from curvelab.tools.site import build
from tests import axe
from tests.browser import LIVE, PLAIN_HOST, new_window, wait_until
from tests.site import first_figure, served, visit
from tests.test_own_demo import EXPLORER
from tests.test_site_build import folder_of

MODULE = "import numpy as np\nimport curvelab as cl\n\ny = np.loadtxt('data/readings.txt')\n\n"
PENDULUM = [
    new_markdown_cell("# Levels\n\n[The notes](notes.pdf) are lost."),
    new_code_cell("answer = 1 / 0"),
    new_code_cell("from levels import level\n\nlevel('Three readings and a level.', (6.4, 4.1))"),
    new_code_cell("def never():\n    import seaborn"),
]
FILES = {
    "course.toml": 'title = "Lab <b>"\n[sections]\nFirst = ["week 1/Lab #1.ipynb"]',
    "week 1/Lab #1.ipynb": nbformat.writes(new_notebook(cells=PENDULUM)),
    "week 1/levels.py": MODULE + EXPLORER.rpartition("\n")[0],
    "week 1/data/readings.txt": "1\n2\n6\n",
    "Untitled.ipynb": nbformat.writes(new_notebook(cells=[new_markdown_cell("Hello")])),
    "script.py": "import curvelab as cl\ncl.Explorer('A blank.').start(lambda: 'From a script')",
    ".env": "a password",
}


@pytest.fixture(scope="module")
def hers(built, pyodide, tmp_path_factory):
    """Her site's folder, and what the build said. It borrows our site's Python, to save time."""

    def borrow_packs(*arguments):
        shutil.copytree(built / "python", arguments[-1], dirs_exist_ok=True)
        yield "Borrowing"
        return {"curvelab", "numpy"}

    root = tmp_path_factory.mktemp("hers")
    folder = folder_of(root / "course", FILES)
    shutil.copy(lessons.paths()[0], folder)
    write_worksheet(folder, 1, 1, 1)
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as said:
        patch.setenv("CURVELAB_PYODIDE", str(pyodide))
        patch.setenv("CURVELAB_DATA", str(root / "none"))
        patch.setattr(build, "_write_packs", borrow_packs)
        patch.setattr(build.wheels, "from_pip", lambda _, downloads: downloads.mkdir() or [])
        cli.main(["site", str(folder / "site"), "--from", str(folder)])
    return folder / "site", said.getvalue()


def test_her_course_is_listed_checked_read_and_run(hers, chromium):
    site, said = hers
    expect_a_full_report(said)
    published = {path.name for path in (site / "files").rglob("*.*")}
    assert published == {
        *("00_start_here.ipynb", "Lab _1.ipynb", "Untitled.ipynb", "levels.py", "readings.txt"),
        *("script.py", "worksheet.html"),
    }
    assert not (site / "data").exists()
    with served(site) as server, new_window(chromium) as window:
        # Python has no file list at such an address. test_site.py reads a file through the list.
        expect_her_lesson_to_run(window.new_page(), server.url.replace("127.0.0.1", PLAIN_HOST))
        expect_her_explorers_in_the_demo(window, server.url)


def expect_a_full_report(said):
    for line in [
        "  week 1/Lab _1.ipynb, renamed from Lab #1.ipynb",
        "  week 1/data/readings.txt",
        "Leaving out .env: hidden",
        "Leaving out key.html: a key",
        "  lab/index.html?show=week+1%2FLab+_1",
        "Lab _1.ipynb: the link to notes.pdf is broken",
        "Lab _1.ipynb: it imports seaborn, which the site lacks",
        "Lab _1.ipynb: code cell 1 fails here, with ZeroDivisionError",
    ]:
        assert line in said
    assert re.search(r"00_start_here.ipynb, with \d+ of its links marked", said)


def expect_her_lesson_to_run(page, url):
    page.goto(url)
    expect(page.locator("h1")).to_have_text("Lab <b>")
    expect(page.locator("h3")).to_have_text(["Levels", "00 · Start here", "Untitled"])
    assert page.locator("img").evaluate_all("all => all.map(a => a.naturalWidth > 0)") == [True] * 3
    page.get_by_role("link", name="Start here", exact=True).click()
    expect(page.get_by_role("img", name="Three readings")).to_be_visible()
    expect(page.get_by_role("link", name="Next: 00 · Start here")).to_be_visible()
    page.get_by_role("link", name="Run this lesson").click()
    page.wait_for_selector(".curvelab-wake")
    page.evaluate("jupyterapp.shell.currentWidget.model.sharedModel.deleteCell(1)")
    first_figure(page)
    expect(page.locator(".curvelab-readout")).to_have_text("T = 26")

    # Moving on ends that Python.
    (first,) = page.workers
    page.get_by_role("button", name="Fresh copy").click()
    expect(page).to_have_url(re.compile("path=week.1%2FLab._1_v2.ipynb"))
    wait_until(lambda: page.evaluate("1") and first not in page.workers, "its worker has ended")
    page.close()


def expect_her_explorers_in_the_demo(window, url):
    page = visit(window, url, "show=demo")
    page.wait_for_selector(LIVE)
    assert not page.locator("#main").is_visible()
    question, menu = page.locator(".curvelab-question"), page.get_by_label("Explorer")
    titles = ["00 A first fit", "12 The workbench", "Three readings", "A blank."]
    expect(menu.locator("option")).to_contain_text(titles)
    page.get_by_role("button", name="One outlier").click()
    expect(page).to_have_url(re.compile(r"\?show=first_fit&scene=One\+outlier&demo=1$"))
    page.get_by_role("button", name="Reveal").click()
    expect(question).to_contain_text("One point in seven")
    assert axe.faults(page) == []

    menu.select_option(index=3)
    expect(page.locator(".curvelab-readout")).to_have_text("From a script")
    menu.select_option(index=2)
    page.get_by_role("button", name="Best level").click()
    expect(question).to_have_text("Where is <T> least?")
    expect(page.locator(".curvelab-readout")).to_have_text("T = 17")
    expect(page).to_have_url(re.compile(r"\?show=week\+1%2FLab\+_1&scene=Best\+level&demo=1$"))
    page.get_by_role("link", name="Course map").click()
    expect(page).to_have_url(url)
