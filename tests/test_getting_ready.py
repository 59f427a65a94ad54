"""The second day, on a server and on the site: a lesson gets itself ready, whatever was left."""

import contextlib
import json

import nbformat
import pytest
from playwright.sync_api import expect

from curvelab.course import lessons
from curvelab.course.cells import with_exercises
from curvelab.course.exercises import of_lesson
from tests import outputs
from tests.browser import (
    CLEAR_NAMES,
    FIGURE,
    LIVE,
    PANEL,
    TELL_OF_RESTART,
    boxes,
    cells,
    command,
    run,
    run_all,
    wait_for_kernel,
    wait_until,
)
from tests.conftest import shared
from tests.site import Site, without_widgets
from tests.test_released import FIRST, git
from tests.verdicts import shown, verdicts

LESSONS = {path.name[:2]: path for path in lessons.paths()}
ENDLESS = "def helper():\n    while True:\n        print(1)\n\nhelper()"


def solved(number):
    path = LESSONS[number]
    notebook = with_exercises(json.loads(path.read_bytes()), path.stem, solved=True)
    return nbformat.reads(json.dumps(notebook), as_version=4).cells


@contextlib.contextmanager
def next_day(host, saved_cells, quickly=False):
    """The lesson is saved, and its kernel restarted.

    The site's Python is slow to start. `quickly` clears its names, and tells the page of a restart.
    """
    with host.holding(saved_cells) as page:
        command(page, "docmanager:save")
        if quickly and isinstance(host, Site):
            run(page, CLEAR_NAMES)
            page.evaluate(TELL_OF_RESTART)
        else:
            page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        expect_state(page, "not-ready")
        yield page


def hurry(page, seconds):
    """Let the page's next timers of this length fire five times as soon."""
    page.evaluate(f"""() => {{
        const real = setTimeout;
        window.setTimeout = (f, ms, ...more) => real(f, ms / (ms === {seconds}e3 ? 5 : 1), ...more);
        window.calm = () => (window.setTimeout = real);
    }}""")


def expect_state(page, state):
    bar = page.locator(".curvelab-readiness")
    expect(bar).to_have_attribute("data-state", state)
    expect(bar).to_be_in_viewport(ratio=1)


def go_to(page, index):
    page.evaluate(
        f"{PANEL}.content.activeCellIndex = {index}; {PANEL}.content.scrollToItem({index})"
    )
    return page.locator(f".jp-Cell[data-windowed-list-index='{index}']")


def run_cell(page, index):
    cell = go_to(page, index)
    command(page, "notebook:run-cell")
    return cell


def indices(saved_cells, words):
    return [k for k, c in enumerate(saved_cells) if c.cell_type == "code" and words in c.source]


@pytest.mark.parametrize("number", LESSONS)
def test_the_last_exercise_comes_first_and_every_result_is_the_saved_one(host, number, request):
    if number == "11":
        shared("data/download")
    saved = solved(number)
    last = indices(saved, "cl.check(")[-1]
    with next_day(host, saved, quickly=not request.config.option.thorough) as page:
        answer = run_cell(page, last)
        expect(answer.get_by_text("✓ Right")).to_be_attached()
        expect(answer).to_be_in_viewport()
        expect_state(page, "ready")
        for index in indices(saved, ""):
            if index > last:
                run_cell(page, index)
        fresh = nbformat.from_dict({"cells": without_widgets(cells(page))})
        expect(page.locator(".jp-Dialog")).to_have_count(0)
        expect_explorers_to_fit_the_window(page, len(indices(saved, "cl.explore.")))
    if isinstance(host, Site) and number != "11":
        assert not [url for url in host.requests if "energydata" in url]

    kinds = {o.get("name") or o.output_type for c in fresh.cells for o in c.get("outputs", [])}
    assert not kinds & {"stderr", "error"}
    checked = [e for e in of_lesson(LESSONS[number].stem).values() if e.right is not None]
    assert verdicts(fresh) == ["✓"] * len(checked)
    assert [cell.source for cell in fresh.cells] == [cell.source for cell in saved]
    pairs = [pair for pair in zip(saved, fresh.cells) if pair[0].get("outputs")]
    assert outputs.all_differences(*zip(*pairs), outputs.OTHER_RELEASE) == []


def expect_explorers_to_fit_the_window(page, count):
    """Each beside its controls. test_lessons.py makes sure that every explorer is in a lesson."""
    expect(page.locator(LIVE)).to_have_count(count)
    (room,) = boxes(page, ".jp-NotebookPanel .jp-WindowedPanel-outer")
    parts = (boxes(page, s) for s in (".curvelab-explorer", ".curvelab-controls", FIGURE))
    for whole, controls, figure in zip(*parts, strict=True):
        assert 0 < whole["height"] < room["height"]
        assert controls["right"] < figure["left"] < figure["right"] < room["right"]
    assert page.locator(".curvelab-narrow").count() == 0


def test_errors_and_an_endless_loop_above_do_not_hold_up_a_verdict(host):
    saved = solved("00")
    first, second, last = indices(saved, "cl.check(")
    saved[first].source = "answer = 1 / 0"
    saved[second].source = ENDLESS
    saved[last].source = saved[last].source.replace("answer)", "mine(answer))")
    saved.insert(last, nbformat.v4.new_code_cell("def mine(value):\n    return value"))
    with next_day(host, saved, quickly=True) as page:
        run(page, "import sympy")  # which the shorter limit leaves no time for
        hurry(page, 10)
        expect(run_cell(page, last + 1)).to_contain_text("✓ Right")
        page.evaluate("calm()")
        expect_state(page, "ready")
        assert shown(cells(page)[second]).startswith("This cell was stopped while")


def test_a_guess_is_kept_and_waking_leaves_the_focus_out_of_the_code(host, request):
    saved = solved("00")
    (index,) = indices(saved, "cl.predict(")
    with next_day(host, saved, quickly=True) as page:
        run(page, "import curvelab; curvelab.predict.cache_clear()")
        cell = go_to(page, index)
        cell.get_by_role("button", name="Wake it").click()
        guess = cell.locator(".curvelab-prediction button").first
        words = guess.inner_text()
        page.keyboard.press("Tab")
        guess.click()
        cell.get_by_role("button", name="What happened?").click()
        expect(cell.locator("dd").first).to_have_text(words)
        kept = nbformat.reads(page.evaluate(f"{PANEL}.model.toString()"), as_version=4).cells
        kept = without_widgets(kept)
        assert [c.source for c in kept] == [c.source for c in saved]

    with next_day(host, kept, quickly=not request.config.option.thorough) as page:
        run(page, "import curvelab; curvelab.predict.cache_clear()")
        cell = go_to(page, index)
        expect(cell.locator(".curvelab-wake")).to_contain_text(f"You said {words}.")
        page.get_by_role("button", name="Get ready").click()
        expect_state(page, "ready")
        expect(cell.locator("dd").first).to_have_text(words)
        assert page.evaluate(f"{PANEL}.content.mode") == "command"


@pytest.mark.parametrize(
    "loop",
    [
        ENDLESS,
        "while True: pass",
        "import time\nwhile True: time.sleep(0.2)",
        "while True: display(1)",
    ],
    ids=["printing", "silent", "sleeping", "displaying"],
)
def test_an_endless_loop_stops_and_its_edit_and_the_names_are_kept(site, loop):
    with site.running("kept = 7", "pass") as page:
        source = json.dumps(f"print('round' + 'about')\n{loop}")
        page.evaluate(f"{PANEL}.model.cells.get(1).sharedModel.source = {source}")
        go_to(page, 1).locator(".cm-line").first.click()
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("roundabout")).to_be_attached()
        stored = f"jupyterapp.serviceManager.contents.get({PANEL}.context.path, {{content: true}})"
        wait_until(lambda: "while True" in json.dumps(page.evaluate(stored)), "it is saved")
        page.locator("[data-command='notebook:interrupt-kernel']").click()
        assert run(page, "print(sum(kept for _ in range(10**6)))") == "7000000\n"
        assert "KeyboardInterrupt" in cells(page)[1]["outputs"][-1]["ename"]


def test_a_notebook_that_is_no_lesson_runs_only_what_it_is_told_to(lab):
    code = ["import curvelab as cl", 'cl.check("00-warm-up", 7)']
    with lab.page() as page:
        lab.show(page, lab.write(*code))
        wait_for_kernel(page)
        expect(run_cell(page, 1)).to_contain_text("NameError")
        expect(page.locator(".curvelab-readiness")).to_have_count(0)


def test_a_lesson_of_the_first_release_gets_ready_and_a_broken_cell_is_pointed_out(lab):
    saved = nbformat.reads(git("show", f"{FIRST}:notebooks/00_start_here.ipynb"), 4).cells
    last = indices(saved, "cl.check(")[-1]
    saved[last].source = saved[last].source.replace("...", '"5 - 2x"')
    broken = indices(saved, "")[1]
    saved[broken].source = "a typing error"
    with next_day(lab, saved) as page:
        expect(run_cell(page, last)).to_contain_text("✓ Right")
        page.get_by_role("button", name="Show it").click()
        expect(page.get_by_text("SyntaxError")).to_be_in_viewport()
        page.evaluate(f"{PANEL}.model.cells.get({broken}).sharedModel.source = 'pass'")
        run_cell(page, broken)
        expect_state(page, "ready")


def test_figures_wake_as_they_come_into_view_and_a_reload_keeps_the_lesson_ready(lab):
    saved = solved("03")
    with lab.page() as page:
        lab.show(page, lab.write(*saved))
        expect_state(page, "not-ready")
        run_cell(page, 1)
        expect_state(page, "ready")
        figure = go_to(page, indices(saved, "cl.explore.")[0]).locator(".curvelab-output")
        expect(figure).to_have_attribute("data-state", "live")
        assert cells(page)[indices(saved, "cl.check(")[0]]["execution_count"] is None
        page.reload()
        expect_state(page, "ready")
        page.evaluate(f"{PANEL}.sessionContext.shutdown()")  # as a hub does with an idle kernel
        expect_state(page, "not-ready")
        expect(run_cell(page, indices(saved, "cl.check(")[0])).to_contain_text("✓ Right")


def pytest_generate_tests(metafunc):
    if "throttled" in metafunc.fixturenames:
        metafunc.parametrize("throttled", LESSONS if metafunc.config.option.thorough else ["13"])


def test_run_all_on_a_slow_computer(lab, throttled):
    if throttled == "11":
        shared("data/download")
    saved = nbformat.read(LESSONS[throttled], as_version=4).cells
    with lab.holding(saved) as page:
        run(page, "import curvelab; curvelab.predict.cache_clear()")
        session = page.context.new_cdp_session(page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": 6})
        run_all(page)
        expect_all_live(page, saved)
        counts = [cell["execution_count"] for cell in cells(page) if "outputs" in cell]
        assert counts == list(range(counts[0], counts[0] + len(counts)))  # each ran once
        session.send("Emulation.setCPUThrottlingRate", {"rate": 1})


def expect_all_live(page, saved):
    for index in indices(saved, "cl.explore."):
        expect(go_to(page, index).locator(".curvelab-readout")).not_to_be_empty()
    for index in indices(saved, "cl.predict("):
        prediction = go_to(page, index).locator(".curvelab-prediction")
        expect(prediction).to_be_visible()
        for box in prediction.locator("input").all():
            box.fill("1")
        prediction.locator("button").first.dispatch_event("click")
        expect(prediction).to_contain_text("You said")


def test_a_figure_that_fails_to_start_says_so_and_can_be_tried_again(lab):
    with lab.holding(["import curvelab as cl\ncl.explore.first_fit()"]) as page:
        wait_for_kernel(page)
        page.evaluate("""() => {
            const real = URL.createObjectURL;  // which anywidget uses to load a widget's script
            URL.createObjectURL = () => ((URL.createObjectURL = real), "blob:nothing");
        }""")
        hurry(page, 15)
        run_all(page)
        page.get_by_role("button", name="Try again").click()
        page.evaluate("calm()")
        expect(page.locator(".curvelab-readout")).to_contain_text("Best straight line")
