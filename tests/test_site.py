"""The built site in Chromium, from a plain file server on a sub-path."""

import contextlib
import io
import os
import re
import runpy
import shutil
import subprocess
import sys
from urllib.parse import urlencode

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import curvelab as cl
from curvelab.course import lessons
from curvelab.tools.site import output_folder
from tests import axe, browser
from tests.browser import LIVE, cells, centre, run, wait_for_kernel, wait_until
from tests.site import PHONE, first_figure, served, visit, wait_until_stored
from tests.test_released import git
from tests.test_workbench import RUN, workbook
from tests.test_workbench_browser import enter, readout, tab
from tests.verdicts import shown

FIRST = "path=00_start_here.ipynb"
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}
WAITING = ".curvelab-waiting"
# scikit-learn brings in scipy and joblib, which are packs of their own.
FIRST_CODE = """import sklearn, pickle, pandas as pd, curvelab as cl
days = pd.date_range("2024-03-30", periods=3, tz="Europe/London")  # the second has 23 hours
curve = pickle.loads(pickle.dumps(cl.interpolate([0, 1, 2, 3], [0, 1, 8, 27], "cubic")))
print(f"{cl.fit(days, [0, 24, 47]).params['a']:.6g} {curve(4):.6g}")"""


@pytest.fixture
def window(site):
    """A first visit: no cache, and nothing stored."""
    with site.new_window() as window:
        yield window


def answer_box(page):
    page.evaluate("""async () => {
        const { content } = jupyterapp.shell.currentWidget;
        const cell = content.widgets.find(({ model }) => model.id.startsWith("00-warm-up-answer"));
        await content.scrollToCell(cell);
    }""")
    return page.locator(".jp-CodeCell", has_text="00-warm-up").locator(".cm-line").first


def expect_answer(page, words):
    """Wait for the notebook to have it before scrolling there, since a reload makes new cells."""
    wait_until(lambda: any(f"{words}\n" in cell["source"] for cell in cells(page)), words)
    expect(answer_box(page)).to_have_text(words)


def write_answer(page, words="answer = 7"):
    answer_box(page).click(click_count=3)
    page.keyboard.type(f"{words}\n")
    wait_until_stored(page, words.splitlines()[-1] + "\\n")
    page.wait_for_function(f"!{browser.PANEL}.context.model.dirty")


def upload(page, button, name, content):
    if button == "Upload Files":
        page.get_by_role("button", name="Files", exact=True).click()
    with page.expect_file_chooser() as asked:
        page.get_by_role("button", name=button).click()
    asked.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def paragraph(page, words):
    return page.locator("p:visible", has_text=words)


def opened(window, url, query=FIRST):
    page = visit(window, url, query)
    page.wait_for_selector(".curvelab-wake")
    return page


def test_python_loads_packages_and_has_time_zones_and_pickles(site):
    with site.running(FIRST_CODE) as page:
        assert shown(cells(page)[0]) == "24 64\n"


@pytest.fixture
def tablet(site):
    with site.new_window(**TABLET) as window:
        yield window


def test_a_tablets_first_figure_needs_no_heavy_package_and_one_that_failed_is_tried_again(
    tablet, server
):
    server.withheld += ["pandas-", "scikit_learn-", "scipy-", "sympy-", "mpmath-"]
    page = visit(tablet, server.url, FIRST)
    first_figure(page)
    assert sum(size for _, size in server.sent) <= 35e6
    assert cells(page)[1]["execution_count"] == 1
    x, y = last_point(page)
    browser.touch(page, x, y, y + 40, y + 120)
    expect_the_line_through_the_points(page)
    expect(page.get_by_role("link", name="Course map")).to_be_in_viewport(ratio=1)

    code = "print(cl.fit([1, 2], [2, 4], 'k*x').params)"
    assert "Could not load sympy" in run(page, code)
    server.withheld.clear()
    assert run(page, code) == "{'k': 2.0}\n"


def last_point(page):
    """Put the mouse on it, once waking has finished and scrolled the page."""
    expect(page.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0)
    wait_for_kernel(page)
    handle = page.locator(".curvelab-handle").last
    browser.scroll_to(handle)
    handle.hover()
    return centre(handle)


def expect_the_line_through_the_points(page):
    places = page.locator(".curvelab-handle").evaluate_all("all => all.map(node => node.point)")
    assert places[-1][1] < 7  # it was at 8
    slope = np.polyfit(*np.transpose(places), 1)[0]
    expect(readout(page)).to_contain_text(f"{slope:.2f}".rstrip("0").replace("-", "−"))


def test_a_lesson_can_be_read_without_python_and_the_page_says_why(chromium, server):
    server.withheld.append("numpy")
    with chromium.new_context() as window:
        page = opened(window, server.url)
        expect(paragraph(page, "You have some measurements")).to_be_visible()
        expect(page.locator(WAITING)).to_contain_text("could not start: numpy")
        server.withheld.clear()
        with page.expect_navigation():
            page.get_by_role("button", name="Reload").click()
        expect(page.locator(WAITING)).to_contain_text("Python")
        assert run(page, "print(6 * 7)") == "42\n"
        # Starting Python is no edit, so a lesson that was only read can get a new edition.
        assert not page.evaluate("jupyterapp.shell.currentWidget.context.model.dirty")
        first_figure(page)
        expect(page.locator(WAITING)).to_be_empty()


RELEASED_SITE = """
import pathlib, shutil
from curvelab.site import lab, placing

work, site = pathlib.Path("work").resolve(), pathlib.Path("site").resolve()
work.mkdir()
lab.write(work, site)
shutil.copytree(lab.HERE / "python", site / "python", dirs_exist_ok=True)
(site / "index.html").write_text('<script id="jupyter-config-data" type="text/json">{}</script>')
placing.place(site, site.parents[1] / "course")
"""


def released_site(folder):
    """The site of 8007eb3, with no Python. It is old, so a browser will trust its cache of it."""
    (source := folder / "release").mkdir()
    git("archive", "8007eb3", f"--output={source / 'release.tar'}")
    shutil.unpack_archive(source / "release.tar", source, filter="data")
    subprocess.run([sys.executable, "-c", RELEASED_SITE], cwd=source, check=True)
    for path in (folder / "course").rglob("*"):
        os.utime(path, (1e9, 1e9))
    return folder / "course"


def test_work_survives_a_closed_browser_and_a_deployment_over_the_released_site(
    chromium, built, tmp_path
):
    site = released_site(tmp_path)
    launch = chromium.browser_type.launch_persistent_context
    only_read = "path=01_what_is_a_fit.ipynb"
    with served(site) as server:
        server.python_may_load.clear()
        with launch(tmp_path / "profile", **browser.LAUNCH) as window:
            page = opened(window, server.url, only_read)
            browser.command(page, "docmanager:open", path="00_start_here.ipynb")
            expect(page).to_have_url(re.compile(FIRST))
            write_answer(page)

        ignore = shutil.ignore_patterns(output_folder.MANIFEST, "*.pack")
        output_folder.install(shutil.copytree(built, tmp_path / "new", ignore=ignore), site)

        with launch(tmp_path / "profile", **browser.LAUNCH) as window:
            page = opened(window, server.url, only_read)
            expect(paragraph(page, "The terms are in the")).to_be_attached()
            assert page.evaluate("performance.getEntriesByType('navigation')[0].type") == "reload"

            page.goto(f"{server.url}lessons/00_start_here.html")
            page.get_by_role("link", name="Return to your work").click()
            expect(page.get_by_text("newer edition")).to_be_visible()
            with page.expect_download() as download:
                page.get_by_role("button", name="Download", exact=True).click()
            mine = nbformat.read(download.value.path(), as_version=4)
            nbformat.validate(mine)
            assert any(cell.source.startswith("answer = 7\n") for cell in mine.cells)

            page.get_by_role("button", name="Open it, and keep mine").click()
            expect(paragraph(page, "On a phone or a tablet")).to_be_visible()
            expect(page).to_have_url(re.compile("path=00_start_here_v2.ipynb"))
            expect(page.get_by_text("newer edition")).to_be_hidden()
            assert not any("answer = 7" in cell["source"] for cell in cells(page))
            wait_until_stored(page, "answer = 7")


def test_a_lesson_follows_an_upload_or_another_tab_and_overwrites_neither(window, server):
    server.python_may_load.clear()
    first, second = opened(window, server.url), opened(window, server.url)
    first.bring_to_front()
    write_answer(first)
    with first.expect_download() as download:
        first.get_by_role("button", name="Download", exact=True).click()
    second.bring_to_front()
    second.evaluate("dispatchEvent(new Event('focus'))")  # under test, a page never loses it
    expect_answer(second, "answer = 7")

    elsewhere = download.value.path().read_bytes().replace(b"answer = 7", b"answer = 70")
    upload(second, "Upload Files", download.value.suggested_filename, elsewhere)
    second.locator(".jp-Dialog").get_by_role("button", name="Overwrite").click()
    expect_answer(second, "answer = 70")
    write_answer(second, "answer = 700")
    expect(second.locator(".jp-Dialog")).to_have_count(0)

    # The first tab has not been told of that, and has a change of its own.
    first.bring_to_front()
    answer_box(first).click()
    first.keyboard.type("8")
    first.locator(".jp-Dialog").get_by_role("button", name="Cancel").click()
    wait_until_stored(first, "answer = 700\\n")


def test_on_a_phone_a_lesson_is_read_run_printed_and_left(site, server):
    server.python_may_load.clear()
    with site.new_window(**PHONE) as window:
        page = window.new_page()
        page.goto(server.url)
        page.get_by_role("link", name="Start here").first.click()
        page.get_by_role("link", name="Run this lesson").click()
        assert paragraph(page, "If you see a").bounding_box()["width"] > 320
        for control in ("Course map", "Files", "Download", "Print", "Fresh copy"):
            expect(page.locator("nav").get_by_text(control)).to_be_in_viewport(ratio=1)
        expect(
            page.locator("[data-command='notebook:run-cell-and-select-next']")
        ).to_be_in_viewport()
        expect_all_to_be_printed(page)

        with window.expect_page() as glossary:
            page.get_by_role("link", name="Glossary").click()
        expect(glossary.value).to_have_url(f"{server.url}lessons/glossary.html")
        glossary.value.close()

        # Leaving at once loses nothing, and Back goes back.
        answer_box(page).click(click_count=3)
        page.keyboard.type("answer = 7\n")
        page.get_by_role("link", name="Course map").dispatch_event("click")
        expect(page.get_by_role("link", name="Return to your work")).to_have_count(1)
        page.go_back()
        page.wait_for_selector(".curvelab-wake")
        expect(answer_box(page)).to_have_text("answer = 7")
        page.go_back()
        expect(page.get_by_role("link", name="Return to your work")).to_be_visible()


def expect_all_to_be_printed(page):
    """Even the end of a cell that is long, wide and out of view."""
    source = "".join(f"line{k} = 0\n" for k in range(300)) + "wide = " + "1 + " * 60 + "987654"
    page.wait_for_selector(".curvelab-wake")
    page.evaluate(f"text => {browser.PANEL}.model.cells.get(5).sharedModel.source = text", source)
    page.evaluate("window.print = () => (window.printed = true); 0")
    page.get_by_role("button", name="Print").click()
    page.wait_for_function("window.printed")
    text = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    for words in ("Start here", "line150", "line299", "987654", "never leave the browser"):
        assert words.replace(" ", "") in "".join(text.split())
    assert "Fresh copy" not in text


def test_cells_that_are_run_at_once_wait_for_python_and_a_restart_ends_any_loop(window, server):
    page = visit(window, server.url, "")
    page.wait_for_selector(".jp-Launcher")
    page.evaluate("""() => {
        const { sessions } = jupyterapp.serviceManager;
        const start = sessions.startNew.bind(sessions);
        const later = new Promise((resume) => (window.resume = resume));
        sessions.startNew = (...given) => later.then(() => start(...given));
    }""")
    browser.command(page, "docmanager:open", path=lessons.paths()[0].name)
    paragraph(page, "You have some measurements").click()
    for index in range(1, 5):
        page.keyboard.press("Shift+Enter")
        page.wait_for_function(f"jupyterapp.shell.currentWidget.content.activeCellIndex == {index}")
    page.evaluate("resume()")
    expect(page.locator(".curvelab-output[data-state=live]")).to_have_count(2)
    expect_a_restart_to_end_a_loop_that_ignores_stop(page)


def expect_a_restart_to_end_a_loop_that_ignores_stop(page):
    write_answer(page, "print('round' + 'about')\nsum(__import__('itertools').repeat(0))")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("roundabout")).to_be_visible()
    page.locator("[data-command='notebook:interrupt-kernel']").click()
    page.get_by_role("button", name="Restart Python").click()
    assert run(page, "print(6 * 7)") == "42\n"

    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(1)")
    expect(page.locator(".curvelab-output").first).to_have_attribute("data-state", "stopped")
    page.get_by_role("button", name="Wake it").first.click()
    expect(page.locator(".curvelab-output").first).to_have_attribute("data-state", "live")
    for _ in range(2):
        page.locator(".curvelab-handle").last.press("Shift+ArrowDown")
    expect_the_line_through_the_points(page)


def test_a_reload_and_the_map_lead_to_a_renamed_lesson_and_to_a_fresh_copy(site, window, server):
    server.python_may_load.clear()
    page = opened(window, server.url)
    write_answer(page)
    page.evaluate(f"{browser.PANEL}.context.rename('my work.ipynb')")
    expect(page).to_have_url(re.compile("path=my.work.ipynb"))
    page.reload()
    page.wait_for_selector(".curvelab-wake")
    expect_answer(page, "answer = 7")

    front = window.new_page()
    front.goto(server.url)
    start = front.get_by_role("link", name="Return to your work")
    expect(start).to_have_attribute("href", re.compile(r"\?path=my\+work.ipynb"))
    page.get_by_role("button", name="Fresh copy").click()
    expect(page).to_have_url(re.compile("path=00_start_here_v2.ipynb"))
    front.reload()
    expect(start).to_have_attribute("href", re.compile("path=00_start_here_v2.ipynb"))

    # So does a link from another notebook.
    browser.command(page, "docmanager:open", path="12_your_own_data.ipynb")
    expect(page).to_have_url(re.compile("path=12"))
    expect(page.locator(".jp-Notebook")).to_have_count(1)
    page.get_by_role("link", name="Back to the map of the course").click()
    expect(page).to_have_url(re.compile("path=00_start_here_v2.ipynb"))
    # JupyterLite says this of a kernel that is closed before it has started.
    site.errors[:] = [error for error in site.errors if "isposed" not in error.message]


def test_python_reads_and_writes_the_file_list_after_any_kind_of_load(window, server):
    page = opened(window, server.url)
    upload(page, "Upload Files", "mine.csv", "t,µ\n1,2\n2,5\n".encode())
    expect(page).to_have_url(re.compile("mine.csv"))  # JupyterLab shows what was uploaded
    page.get_by_role("button", name="Back to the lesson").click()
    code = "import shutil\nprint(open(shutil.copyfile('mine.csv', 'out.csv')).readline(), end='')"
    assert run(page, code) == "t,µ\n"
    assert run(page, "print(open('glossary.ipynb').read(1))") == "{\n"  # a published file
    for ignore_cache in (False, True):
        page.evaluate("window.old = true")
        window.new_cdp_session(page).send("Page.reload", {"ignoreCache": ignore_cache})
        page.wait_for_function("!window.old && navigator.serviceWorker.controller")
        page.wait_for_selector(".curvelab-wake")
        page.get_by_role("button", name="Files", exact=True).click()
        expect(page.locator(".jp-DirListing-item", has_text="out.csv")).to_be_visible()
        assert run(page, code) == "t,µ\n"


THIRD_LEFT_OUT = '"left_out":"3"'


def workbench(window, url):
    page = visit(window, url, "show=workbench")
    page.wait_for_selector(LIVE)
    return page


def test_the_workbench_takes_a_file_keeps_it_and_hands_back_code(window, server, tmp_path):
    (tmp_path / "run.xlsx").write_bytes(workbook(Monday=RUN, Tuesday=RUN))
    page = workbench(window, server.url.replace("127.0.0.1", browser.PLAIN_HOST))
    assert not page.evaluate("isSecureContext")  # which must work too
    assert not page.locator("#main").is_visible()
    assert axe.faults(page) == []
    upload(page, "Upload a file", "run.xlsx", (tmp_path / "run.xlsx").read_bytes())
    page.get_by_role("button", name="Tuesday").click()
    expect(readout(page)).to_contain_text("6 of 6 rows used")
    tab(page, "Fit")
    enter(page, "Points left out", "3")
    expect(readout(page)).to_contain_text("1 left out")
    wait_until_stored(page, THIRD_LEFT_OUT)

    # A second tab opens on that work. A change in each loses neither.
    first, page = page, workbench(window, page.url.split("lab/")[0])
    expect(readout(page)).to_contain_text(re.compile("run.xlsx.* 5 of 6 rows used"))
    enter(first, "Points left out", "1, 3")
    wait_until_stored(first, '"left_out":"1, 3"')
    first.close()
    tab(page, "Fit")
    page.get_by_label("Log y").check()
    expect(page.locator(".curvelab-problem")).to_contain_text("Another tab")
    for button, words in [("Undo", "2 left out"), ("Redo", "1 left out")]:
        page.get_by_role("button", name=button).click()
        expect(readout(page)).to_contain_text(words)
    tab(page, "Save")
    beginnings = {"PNG": b"\x89PNG", "SVG": b"<?xml", "PDF": b"%PDF", "LaTeX": b"", "Python": b""}
    for kind, beginning in beginnings.items():
        with page.expect_download() as download:
            page.get_by_role("button", name=f"({kind})").click()
        assert download.value.path().read_bytes().startswith(beginning)
    with contextlib.chdir(tmp_path):
        names = runpy.run_path(str(download.value.path()))
    x, y = np.delete(np.array(RUN, float), 2, axis=0).T
    assert list(names["fit"].params.values()) == pytest.approx(np.polyfit(x, y, 1))

    expect_a_slow_search_to_show_progress_and_end(page)


def expect_a_slow_search_to_show_progress_and_end(page):
    x = np.linspace(0, 1, 1000)
    y = np.cos(60 * x) + 0.8 * np.cos(66 * x) + np.random.default_rng(0).normal(0, 0.02, len(x))
    tab(page, "Data")
    rows = "\n".join(f"{a:.6f},{b:.6f}" for a, b in zip(x, y))
    upload(page, "Upload a file", "beats.csv", f"t,v\n{rows}".encode())
    expect(readout(page)).to_contain_text("1,000")
    tab(page, "Fit")
    enter(page, "Or type a formula", "A*cos(u*x + p) + B*cos(w*x + q)")
    expect(page.locator(".curvelab-problem")).to_contain_text(re.compile(r"… \d+\.\d s"))
    expect(readout(page)).to_contain_text(re.compile(r"= (66\.0|65\.9)"), timeout=120_000)


# What Chromium does in a frame when third-party cookies are blocked. Its headless shell has no
# such setting.
NO_STORAGE = """if (window !== top) {
    const refuse = () => { throw new DOMException("Access is denied", "SecurityError"); };
    for (const name of ["localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, { get: refuse, configurable: true });
    }
    IDBFactory.prototype.open = refuse;
}"""


def test_one_figure_opens_at_its_scene_in_a_frame_with_no_storage(site, window, server, tmp_path):
    scene = cl.explore.degree_and_noise().scenes[1]
    query = urlencode({"show": "degree_and_noise", "scene": scene.name.lower()})
    (tmp_path / "index.html").write_text(
        f'<iframe src="{server.url}lab/index.html?{query}" width="800" height="600"></iframe>'
    )
    window.add_init_script(NO_STORAGE)
    with served(tmp_path) as platform:
        page = window.new_page()
        page.goto(platform.url.replace("127.0.0.1", browser.PLAIN_HOST))
        site.requests.remove(page.url)
        frame = page.frame_locator("iframe")
        expect(frame.locator(".curvelab-question")).to_have_text(scene.question)
        expect(frame.locator(".curvelab-bar select")).to_be_hidden()
        expect(frame.locator(".curvelab-stage")).to_be_in_viewport(ratio=1)
        frame.get_by_role("button", name="Reveal").click()  # so nothing covers it
        expect(frame.locator(".curvelab-question")).to_have_text(scene.answer)
    assert not [path for path, _ in server.sent if re.search("sympy|pandas|scipy", path)]
