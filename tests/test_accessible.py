"""Our own outputs, for a screen reader, on a phone and on paper."""

import base64
import re

import nbformat
import numpy as np
import pytest
from matplotlib.text import Text
from playwright.sync_api import expect

import curvelab as cl
from curvelab.course import lessons
from curvelab.course.live.narrow import uncrowded
from curvelab.library.plots.description import describe
from tests import axe, browser
from tests.browser import LIVE, PANEL, boxes, centre, command
from tests.explorers import make
from tests.outputs import same_picture
from tests.test_no_spoilers import ANSWERS

OURS = ".jp-OutputArea-output"
PHONE = 360  # the pixels that a cell has across a phone's 390
SCREEN = 700  # and down its 844, under the browser's bars and the notebook's
X, Y = [1, 2, 3, 4, 5], [3, 4, 5, 6, 8]


# Pictures


def test_a_plot_says_what_it_shows():
    assert describe(cl.fit(X, Y).plot(xlabel="load", ylabel="stretch", yscale="log")) == (
        "A plot of stretch on a log scale against load, showing 5 points and “fit”. "
        "A plot of residual against load, showing 5 points."
    )
    assert describe(cl.plot(X, Y, {"root": np.sqrt}, title="Trial")) == (
        "A plot of y against x, titled “Trial”, showing 5 points and “root”."
    )
    runs = cl.fit(X + X, Y + Y[::-1], groups=list("aaaaabbbbb"))
    assert "showing 10 points, “a” and “b”." in describe(runs.plot())


@pytest.mark.parametrize("path", lessons.paths(), ids=lambda path: path.stem)
def test_every_saved_picture_has_a_description(path):
    for cell in nbformat.read(path, as_version=4).cells:
        pictures = [o.data for o in cell.get("outputs", []) if "image/png" in o.get("data", {})]
        if "alt" in cell.metadata:
            assert len(pictures) == 1, cell.id
        for data in pictures:
            words = cell.metadata.get("alt", data["text/plain"])
            assert re.fullmatch(r"\w.{30,}\.", words), cell.id  # whole sentences, and no repr


# The layout for a phone


def report_room(explorer, room):
    explorer._on_message(None, {"room": room}, [])
    explorer.wait()


def words_cut_off(figure):
    """The labels, titles and legends that reach beyond the figure."""
    page = figure.bbox.padded(1)
    with uncrowded(figure):
        figure.draw_without_rendering()
        parts = [(ax.title, ax.xaxis.label, ax.yaxis.label, ax.get_legend()) for ax in figure.axes]
        texts = [text for part in sum(parts, ()) if part for text in part.findobj(Text)]
        boxes = {text.get_text(): text.get_window_extent() for text in texts if text.get_text()}
    return [words for words, box in boxes.items() if page.count_contains(box.get_points()) < 2]


@pytest.mark.slow
@pytest.mark.parametrize("name", cl.explore.__all__)
def test_no_words_are_cut_off_on_a_phone_and_none_give_an_answer_away(name):
    explorer = make(name)
    assert not any(re.search(answer, explorer.live.description) for answer in ANSWERS[name])
    explorer.live.fit_into(PHONE - 20)
    assert explorer.figure.bbox.width < PHONE - 20  # so a point is a pixel or more
    assert not words_cut_off(explorer.figure)
    explorer.close()


def test_the_saved_picture_is_the_wide_one_after_a_phone():
    explorer = make("error_bars")
    wide = explorer.live.still()
    report_room(explorer, PHONE)
    assert not same_picture(wide, explorer.live.still())
    data, _ = explorer._repr_mimebundle_()
    assert same_picture(wide, base64.b64decode(data["image/png"]))
    explorer.close()


@pytest.mark.parametrize("sharey", [False, True])
def test_a_teachers_axes_are_stacked_with_their_twins_and_colour_bars(sharey):
    explorer = cl.Explorer("Two panels.", (9, 3))
    left, right = explorer.figure.subplots(1, 2, sharey=sharey)
    twin = left.twinx()
    bar = explorer.figure.colorbar(right.pcolormesh(np.eye(3))).ax
    report_room(explorer.start(lambda: None), PHONE)
    assert (left.bbox.y0 > right.bbox.y1) != sharey  # right would have no labels of its own
    assert twin.bbox.bounds == pytest.approx(left.bbox.bounds)
    assert right.bbox.x1 < bar.bbox.x0 < bar.bbox.x1 < PHONE


# In a browser


def narrow_all(page):
    """Give each explorer the room that it has on a phone, and wait until it is laid out."""
    explorers = page.locator(".curvelab-explorer")
    explorers.evaluate_all(f"nodes => nodes.forEach(node => node.style.width = '{PHONE}px')")
    expect(page.locator(".curvelab-narrow")).to_have_count(explorers.count())


def test_every_explorer_is_accessible_and_fits_a_phone(lab, downloads):
    names = cl.explore.__all__
    cells = (f"cl.explore.{name}()" for name in names)
    with lab.running("import curvelab as cl", *cells, size=(1280, 800 * len(names))) as page:
        expect(page.locator(LIVE)).to_have_count(len(names))
        assert axe.faults(page, OURS) == []
        narrow_all(page)
        parts = (boxes(page, s) for s in (".curvelab-stage", ".curvelab-controls"))
        for name, stage, controls in zip(names, *parts, strict=True):
            assert stage["width"] == pytest.approx(PHONE, abs=8), name
            assert stage["height"] + controls["height"] < SCREEN, name


def test_a_finger_takes_the_nearest_of_two_points_on_a_phone(host):
    with host.explorer("error_bars()", size=(1280, 900)) as page:
        narrow_all(page)
        browser.scroll_to(page.locator(".curvelab-stage"))
        point = page.locator(".curvelab-handle:not(.curvelab-square)").first
        for handle in (page.locator(".curvelab-square").first, point):
            x, y = centre(handle)
            before = float(handle.get_attribute("aria-valuenow"))
            browser.touch(page, x, y, y - 10, y - 20)
            expect(handle).to_be_focused()
            assert float(handle.get_attribute("aria-valuenow")) > before

        # On paper the handles are backgrounds, which a browser leaves out unless it is told.
        page.emulate_media(media="print")
        expect(point).to_have_css("print-color-adjust", "exact")
        page.emulate_media(media="null")


def test_each_tab_of_the_workbench_is_accessible_and_reached_by_keys(lab):
    with lab.explorer("workbench()") as page:
        tabs = page.locator(".curvelab-workbench").get_by_role("tab")
        tabs.first.focus()
        for k in range(1, tabs.count()):
            page.keyboard.press("ArrowRight")
            page.keyboard.press("Enter")
            expect(tabs.nth(k)).to_have_attribute("aria-selected", "true")
            assert axe.faults(page, OURS) == []
        tabs.first.click()
        page.get_by_label("Or paste a table").fill(
            "day,y\n01/02/2020,1\n02/03/2020,2\n03/04/2020,4"
        )
        page.wait_for_selector(".curvelab-questions button")
        assert axe.faults(page, OURS) == []


OWN = """import ipywidgets
ex = cl.Explorer("A teacher's own figure.", (6.4, 1))
ex.add("Range", ipywidgets.IntRangeSlider())
ex.add("Count", ipywidgets.IntText())
ex.add("Kind", ipywidgets.Dropdown(options=["a", "b"]))
ex.add("Flag", ipywidgets.Checkbox())
ex.start(lambda: None)"""


def test_the_other_outputs_are_accessible_and_a_verdict_is_announced(host):
    described = nbformat.v4.new_code_cell(f"cl.plot({X}, {Y})", metadata={"alt": "Five dots."})
    cells = [
        "import curvelab as cl\ntwo = cl.Exercise(right=2, hint='Add.', solution='answer = 2')",
        "two.check(3)",
        "two.check(2)",
        f"fit = cl.fit({X}, {Y}, degree=3)\nfit",
        "fit.plot()",
        described,
        "cl.Prediction('How many?', 2, 'It is two.')",
        OWN,
    ]
    with host.running(*cells, size=(1280, 3000)) as page:
        page.wait_for_selector(LIVE)
        pictures = page.locator(".jp-RenderedImage img")
        expect(pictures.first).to_have_attribute("alt", re.compile("^A plot of y against x"))
        expect(pictures.last).to_have_attribute("alt", "Five dots.")
        assert axe.faults(page, OURS) == []

        # Run All says nothing. A cell that is run by itself speaks, in a region that was there.
        region = page.locator("body > .curvelab-announcements[aria-live=polite]")
        expect(region).not_to_contain_text("✓")
        page.evaluate(f"{PANEL}.content.activeCellIndex = 2")
        command(page, "notebook:run-cell")
        expect(region.locator("p").last).to_contain_text("✓ Right.")

        live = page.locator(".curvelab-prediction [aria-live=polite]")
        live.get_by_label("How many?").fill("3")
        for button in ("That is my guess", "What happened?"):
            live.get_by_role("button", name=button).click()
        expect(live).to_contain_text("It is two.")
        assert axe.faults(page, OURS) == []


def test_a_saved_lesson_is_accessible_and_silent(lab):
    cells = nbformat.read(lessons.paths()[3], as_version=4).cells
    with lab.holding(cells, size=(1280, 4000)) as page:
        expect(page.locator(".curvelab-output img")).to_have_attribute("alt", re.compile("five"))
        assert axe.faults(page, f"{OURS}, .curvelab-readiness") == []
        expect(page.locator(".curvelab-announcements")).not_to_contain_text("○")
