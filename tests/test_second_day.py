"""Coming back to a lesson, in plain JupyterLab as Binder starts it."""

import contextlib
import shutil

import nbformat
import psutil
import pytest
from nbconvert import HTMLExporter
from nbformat.sign import NotebookNotary
from playwright.sync_api import expect

from curvelab.course import lessons
from curvelab.course.live import outputs
from tests import browser
from tests.browser import PANEL, centre, command

EXPLORER = ["import curvelab as cl", "cl.explore.worked_example()"]
OTHER_KIND = """\
import anywidget
from curvelab.course.live import outputs

class Guess(anywidget.AnyWidget):
    _esm = "export default {render: ({el}) => {el.innerHTML = '<input class=curvelab-prediction>'}}"

    def _repr_mimebundle_(self, **more):
        view, _ = super()._repr_mimebundle_(**more)
        return outputs.bundle(view, self, {"text/html": "<p>Which way?</p>"})

Guess()"""
FOREIGN = "import ipywidgets\nipywidgets.IntSlider(description='Theirs')"


@pytest.fixture(scope="module")
def binder(chromium, tmp_path_factory):
    with browser.plain_jupyterlab(chromium, tmp_path_factory.mktemp("binder")) as running:
        yield running


@contextlib.contextmanager
def visit(lab, name, height=720):
    """Open a notebook, and run nothing."""
    with lab.page((1280, height)) as page:
        lab.show(page, name)
        yield page


@pytest.fixture(scope="module")
def saved(binder):
    """A notebook that was run and saved by a kernel that has since gone."""
    name = binder.write(*EXPLORER, OTHER_KIND, FOREIGN, "print('the', 'end')")
    with binder.open(name, size=(1280, 1600)) as page:
        expect(page.get_by_text("the end")).to_be_visible()
        command(page, "docmanager:save")
    return binder.folder / name


def copy_of(saved, name, trusted, marked=True):
    notebook = nbformat.read(saved, as_version=4)
    notebook.metadata.title = name  # so that no earlier signature fits
    notebook.cells[-1].outputs = []
    if not marked:
        del notebook.cells[1].outputs[0].data[outputs.MARK]
    nbformat.write(notebook, saved.with_name(name))
    if trusted:
        notary = NotebookNotary(data_dir=str(saved.with_name("jupyter_data_dir")))
        with contextlib.closing(notary.store):
            notary.sign(notebook)
    return name


def point(page):
    return page.locator(".curvelab-handle").nth(2)


def expect_live(page, after="b = 2.6"):
    expect(page.locator(".curvelab-output").first).to_have_attribute("data-state", "live")
    expect(page.locator(".curvelab-wake").first).to_be_hidden()
    point(page).press("Shift+ArrowUp")
    expect(page.locator(".curvelab-readout")).to_contain_text(after)


def expect_no_drag(page):
    before, (x, y) = point(page).get_attribute("aria-valuetext"), centre(point(page))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 60, steps=4)
    page.mouse.up()
    point(page).evaluate("node => node.focus()")
    page.keyboard.press("Shift+ArrowLeft")
    assert point(page).get_attribute("aria-valuetext") == before


def wake(page):
    page.get_by_role("button", name="Wake it").first.press("Enter")


def kill_kernels(server):
    for child in server.children():
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.mark.parametrize("trusted, marked", [(True, True), (False, True), (True, False)])
def test_a_reopened_lesson_shows_pictures_that_wake(binder, saved, trusted, marked):
    name = copy_of(saved, f"again_{trusted}_{marked}.ipynb", trusted, marked)
    before = saved.with_name(name).read_bytes()
    with visit(binder, name, height=1600) as page:
        browser.wait_for_kernel(page)
        explorer, guess, foreign = (page.locator(".jp-Cell").nth(k) for k in (1, 2, 3))
        expect(foreign).to_contain_text("model not found" if trusted else "IntSlider(value=0")
        expect(explorer.get_by_role("img", name="Explorer: ")).to_be_visible()
        expect(guess.locator(".curvelab-output p")).to_have_text("Which way?")
        expect(page.locator(".curvelab-wake")).to_contain_text(["Asleep", "Asleep"])
        assert foreign.locator(".curvelab-output").count() == 0
        assert "Error" not in explorer.inner_text() + guess.inner_text()
        command(page, "docmanager:save")
        kept = nbformat.read(saved.with_name(name), as_version=4).cells
        assert [c.outputs for c in kept] == [
            c.outputs for c in nbformat.reads(before, as_version=4).cells
        ]
        wake(page)
        expect_live(page)
        expect(guess).to_contain_text("Asleep")  # the cells below were not run


def test_a_lesson_opened_with_no_kernel_wakes(binder, saved):
    name = copy_of(saved, "no_kernel.ipynb", trusted=True)
    with binder.page() as page:
        command(page, "docmanager:open", path=name, kernelPreference={"shouldStart": False})
        page.get_by_role("img", name="Explorer: ").click()
        page.evaluate(f"{PANEL}.sessionContext.ready")
        assert page.evaluate(f"{PANEL}.sessionContext.hasNoKernel")
        wake(page)
        expect_live(page)


def test_a_saved_lesson_reads_on_a_static_viewer(saved):
    html, _ = HTMLExporter().from_filename(str(saved))
    assert 'src="data:image/png' in html and "<p>Which way?</p>" in html
    assert '"model_id"' not in html


def test_a_shipped_output_keeps_all_but_its_widget(saved):
    data = nbformat.read(saved, as_version=4).cells[1].outputs[0].data
    assert set(outputs.at_rest(data)) == {"image/png", "text/plain", outputs.MARK}
    assert outputs.WIDGET in data


@pytest.mark.parametrize("ending", ["restart", "death", "culling"])
def test_an_explorer_stops_with_its_kernel(binder, ending):
    with binder.open(binder.write(*EXPLORER, OTHER_KIND, FOREIGN), size=(1280, 1600)) as page:
        expect(page.get_by_text("Theirs", exact=True)).to_be_visible()
        expect_live(page)
        if ending == "restart":
            page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        elif ending == "death":
            kill_kernels(binder.process)
            page.locator(".jp-Dialog button.jp-mod-accept").click()
        else:
            kernel = page.evaluate(f"{PANEL}.sessionContext.session.kernel.id")
            assert page.request.delete(f"{binder.url}/api/kernels/{kernel}?token={binder.token}").ok
        expect(page.locator(".curvelab-wake")).to_contain_text(["no longer running"] * 2)
        expect_no_drag(page)
        assert page.locator("[inert] .curvelab-prediction").count() == 1
        assert page.locator("[inert] .widget-slider", has_text="Theirs").count() == 0
        wake(page)
        expect_live(page)


def test_a_reload_keeps_an_untrusted_lesson_live_saved_or_not(binder, saved):
    name = copy_of(saved, "reloaded.ipynb", trusted=False)
    with visit(binder, name) as page:
        browser.wait_for_kernel(page)
        wake(page)
        expect_live(page)
        page.reload()
        expect(page.locator(".curvelab-readout")).to_contain_text("b = 2.6")
        page.locator(".curvelab-explorer").get_by_role("button", name="Reset").click()
        expect(page.locator(".curvelab-readout")).to_contain_text("b = 1.6")
        command(page, "docmanager:save")
        page.reload()
        expect_live(page)


def test_a_shipped_lesson_wakes_and_outlives_a_reload(binder):
    shutil.copy(lessons.paths()[0], binder.folder)
    with visit(binder, lessons.paths()[0].name, height=1600) as page:
        expect(page.get_by_role("img", name="Explorer: ")).to_be_visible()
        page.locator(".curvelab-output:has(img)").get_by_role("button", name="Wake it").click()
        expect(point(page)).to_be_visible()
        page.reload()
        expect(point(page)).to_be_visible()


def test_waking_shows_the_cell_that_failed(binder, saved):
    name = copy_of(saved, "broken.ipynb", trusted=False)
    notebook = nbformat.read(saved.with_name(name), as_version=4)
    notebook.cells[:0] = map(nbformat.v4.new_code_cell, ["1 / 0", "pass\n" * 60])
    nbformat.write(notebook, saved.with_name(name))
    with visit(binder, name) as page:
        browser.wait_for_kernel(page)
        page.evaluate(f"{PANEL}.content.scrollToItem(3)")
        wake(page)
        expect(page.get_by_text("ZeroDivisionError").last).to_be_in_viewport()


def test_the_demo_stops_with_its_kernel_or_its_server(chromium, tmp_path):
    def open_demo():
        page = window.new_page()
        page.goto(f"{url}?token={browser.TOKEN}")
        expect(point(page)).to_be_visible()
        expect(page.locator(".curvelab-stopped")).to_be_empty()
        return page

    with chromium.new_context() as window:
        with browser.demo(tmp_path) as url:
            loses_kernel = open_demo()
            ours = psutil.Process().children()
            kill_kernels(next(child for child in ours if "demo" in child.cmdline()))
            expect(loses_kernel.locator(".curvelab-stopped")).to_contain_text("has stopped")
            loses_server = open_demo()
        for page in (loses_kernel, loses_server):
            expect(page.locator(".curvelab-stopped")).to_contain_text("has stopped")
            expect_no_drag(page)


def test_waking_a_notebook_that_is_still_opening_asks_for_no_kernel(binder, saved):
    with binder.page() as page:
        held = []  # JupyterLab reads which kernel the notebook wants once this is answered
        page.route("**/checkpoints*", lambda route: held.append(route), times=1)
        command(page, "docmanager:open", path=copy_of(saved, "opening.ipynb", trusted=False))
        wake(page)
        expect_live(page)
        held[0].continue_()
        page.evaluate(f"{PANEL}.context.ready")
        page.evaluate(f"{PANEL}.sessionContext.ready")
        page.locator(".curvelab-explorer").get_by_role("button", name="Reset").click()
        expect(page.locator(".curvelab-readout")).to_contain_text("b = 1.6")
        assert not page.locator(".jp-Dialog").count()
