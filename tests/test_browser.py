"""Real sliders and real drags in Chromium. A test of `host` runs on a server and on the site."""

import csv
import io
import shutil
from pathlib import Path

import nbformat
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

import curvelab as cl
from curvelab.course import lessons
from curvelab.tools.demo import course_explorers
from tests import browser
from tests.browser import FIGURE, centre, command, slider


def readout(scope):
    return scope.locator(".curvelab-readout")


def point(page, number):
    return page.get_by_role("slider", name=f"Point {number}")


def test_dragging_a_point_updates_the_fit_before_letting_go(host):
    with host.explorer("worked_example()") as page:
        expect(readout(page)).to_contain_text("a = 1.2,  b = 1.6,  T = 0.4")
        background = page.locator(f"{FIGURE} img").get_attribute("src")
        (x, y), unit = centre(point(page, 5)), centre(point(page, 1))[1] - centre(point(page, 2))[1]
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x, y + unit, steps=8)  # down to (5, 7), on y = x + 2
        expect(readout(page)).to_contain_text("a = 1,  b = 2,  T = 0")
        page.mouse.up()
        expect(readout(page)).to_contain_text("85 = 15b + 55a")
        assert page.locator(f"{FIGURE} img").get_attribute("src") == background
        page.get_by_role("button", name="Reset").click()
        expect(point(page, 5)).to_have_attribute("aria-valuetext", "5, 8")


def test_touch_and_keyboard(host):
    with host.explorer("worked_example()") as page:
        (x, y), unit = centre(point(page, 5)), centre(point(page, 1))[1] - centre(point(page, 2))[1]
        browser.touch(page, x, y, y + unit * 0.7, y + unit)
        expect(readout(page)).to_contain_text("a = 1,  b = 2,")
        for key in ("Shift+Tab", "Shift+Tab", "Shift+ArrowUp"):  # the middle point, up by 5
            page.keyboard.press(key)
        expect(readout(page)).to_contain_text("a = 1,  b = 3,  T = 20")


def test_sliders_act_during_a_drag_and_explain_the_impossible(host):
    with host.explorer("degree_and_noise()") as page:
        for key in ("b", "ArrowUp", "ArrowUp"):  # to bump, then back two; b must not add a cell
            page.get_by_label("True curve", exact=True).press(key)
        assert page.locator(".jp-Cell").count() == 1
        for _ in range(3):
            slider(page, "Degree").press("ArrowRight")
        for name in ("Noise", "Points"):
            x, y = centre(slider(page, name))
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(x - 150, y, steps=5)
            if name == "Noise":
                expect(readout(page)).to_contain_text("ŷ = −0.9 + 1.8x²")
            page.mouse.up()
        expect(page.locator(".curvelab-problem")).to_contain_text("only 3 points")
        slider(page, "Degree").press("ArrowLeft")
        expect(readout(page)).to_contain_text("Training error 0.000")


def test_the_surface_turns_the_way_the_hand_moves(host):
    # The floor is the first shape drawn in ink, and its third corner is the nearest.
    near_corner = """() => {
        const path = [...document.querySelectorAll('.curvelab-stage path')]
            .find(p => p.style.stroke == 'rgb(34, 34, 34)');
        const [x, y] = path.getAttribute('d').match(/[-\\d.]+/g).slice(4, 6).map(Number);
        return new DOMPoint(x, y).matrixTransform(path.getScreenCTM()).toJSON();
    }"""
    with host.explorer("response_surface()") as page:
        x, y = centre(page.locator(".curvelab-stage"))
        page.mouse.move(x, y)
        page.mouse.down()
        for axis, sign, hand in [("x", 1, (x + 120, y)), ("y", -1, (x + 120, y - 80))]:
            before = page.evaluate(near_corner)[axis]
            page.mouse.move(*hand, steps=6)
            page.wait_for_function(f"{sign} * (({near_corner})().{axis} - {before}) > 15")
        page.mouse.up()
        expect(slider(page, "Turn")).not_to_have_attribute("aria-valuenow", "28.0")
        page.get_by_role("button", name="Reset").click()
        expect(slider(page, "Turn")).to_have_attribute("aria-valuenow", "28.0")


def test_the_fit_button_leaves_the_sliders_at_the_fit(host):
    with host.explorer("parameter_sliders([0, 1, 2, 3], [8, 4, 2, 1], 'A*b^x')") as page:
        page.get_by_role("button", name="Fit").click()
        expect(readout(page)).to_contain_text("Best fit:  A = 8")
        slider(page, "A").press("ArrowRight")
        expect(readout(page)).not_to_contain_text("Best fit")
        expect(readout(page)).to_contain_text("b = 0.5")


def test_a_hidden_slider_returns(host):
    with host.explorer("parameter_sliders([0, 1, 2, 3], [8, 4, 2, 1], 'A*b^x + c')") as page:
        for formula, count in [("A*x", 1), ("A*b^x + c", 3)]:
            page.locator(".curvelab-controls input[type=text]").fill(formula)
            page.keyboard.press("Enter")
            expect(page.locator(".widget-hslider:visible")).to_have_count(count)


def test_two_on_a_page_and_a_rerun_leaks_nothing(host):
    make = "cl.explore.worked_example()"
    count = (
        "import gc, ipywidgets\n"
        "widgets = (o for o in gc.get_objects() if issubclass(type(o), ipywidgets.Widget))\n"
        "print('open widgets', sum(w.comm is not None for w in widgets))"
    )
    with host.running(
        "import curvelab as cl", make, make, "cl.explore.workbench()", count, size=(1280, 2200)
    ) as page:
        counted = page.locator(".jp-OutputArea-output", has_text="open widgets")
        before = counted.inner_text()
        first, second = page.locator(FIGURE).nth(0), page.locator(FIGURE).nth(1)
        point(first, 3).press("Shift+ArrowUp")
        expect(readout(first)).to_contain_text("b = 2.6")
        expect(readout(second)).to_contain_text("b = 1.6")
        assert page.locator(f"{FIGURE} [id], {FIGURE} style").count() == 0
        for _ in range(3):
            command(page, "notebook:run-all-cells")
        expect(counted).to_have_text(before)
        point(second, 3).press("Shift+ArrowUp")
        expect(readout(second)).to_contain_text("b = 2.6")


def test_the_dark_theme(lab):
    with lab.explorer("first_fit()") as page:
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        try:
            page.wait_for_selector("body[data-jp-theme-light=false]", state="attached")
            page.wait_for_selector("#jupyterlab-splash", state="detached")
            pixels = imread(io.BytesIO(page.locator(".curvelab-stage").screenshot()))[..., :3].mean(
                axis=2
            )
            assert pixels.mean() < 0.2 and pixels.max() > 0.8
        finally:
            command(page, "apputils:change-theme", theme="JupyterLab Light")
            page.wait_for_selector("body[data-jp-theme-light=true]", state="attached")


def test_every_explorer_fits_the_window_beside_its_controls(host, downloads):
    cells = [f"cl.explore.{name}()" for name in cl.explore.__all__]
    with host.running("import curvelab as cl", *cells) as page:
        room = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()
        for k, call in enumerate(cells, start=1):
            page.evaluate(f"jupyterapp.shell.currentWidget.content.scrollToItem({k})")
            cell = page.locator(f".jp-Cell[data-windowed-list-index='{k}']")
            expect(cell.locator(FIGURE)).not_to_have_attribute("data-frame", "0")
            whole, controls, figure = (
                cell.locator(s).bounding_box()
                for s in (".curvelab-explorer", ".curvelab-controls", FIGURE)
            )
            assert (
                whole["height"] < room["height"]
                and figure["x"] + figure["width"] < room["x"] + room["width"]
            ), call
            assert figure["x"] > controls["x"] + controls["width"], call
            assert len(cell.locator(f"{FIGURE} img").get_attribute("alt")) > 30


def test_the_first_lesson_runs_live(host):
    with host.running(*nbformat.read(lessons.paths()[0], as_version=4).cells) as page:
        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(1)")
        before = readout(page).inner_text()
        point(page, 7).press("Shift+ArrowDown")
        expect(point(page, 7)).to_have_attribute("aria-valuetext", "9, 7")
        expect(readout(page)).not_to_have_text(before)
        for key in ("Escape", "ArrowDown"):  # out of the figure, and on down the page
            page.keyboard.press(key)
        page.wait_for_function("jupyterapp.shell.currentWidget.content.activeCellIndex == 2")


def test_from_a_semicolon_file_to_the_downloaded_result(host, tmp_path):
    name = "<img src=x onerror=alert(1)> $a$"
    rows = "0,5;3\r\n1,0;4\r\n1,5;5\r\n1,7;\r\n2,0;6\r\n2,2;1\r\n2,5;8\r\n"
    (tmp_path / "run.csv").write_bytes(f"Versuch 3\r\nZeit (µs);{name}\r\n{rows}".encode("cp1252"))
    with host.explorer("workbench()") as page:
        page.locator(".curvelab-explorer input[type=file]").set_input_files(tmp_path / "run.csv")
        expect(readout(page)).to_contain_text("6 of 7 rows used; 1 with gaps")
        expect(page.get_by_label("Zeit (µs), unit")).to_have_value("µs")
        expect(page.get_by_label(f"{name}, row 1")).to_have_value("3")
        assert page.locator(".curvelab-explorer img").count() == 1

        # The fifth dot drawn is (2.2, 1), the stray one.
        stray = page.evaluate("""() => {
            const path = [...document.querySelectorAll('.curvelab-stage path')]
                .find(p => p.style.fill == 'rgb(0, 114, 178)');
            const [x, y] = path.getAttribute('d').split('M')[5].split(/[ a]/).map(Number);
            return new DOMPoint(x, y).matrixTransform(path.getScreenCTM()).toJSON();
        }""")
        for left_out in (1, 0, 1):
            page.mouse.click(stray["x"], stray["y"])
            expect(readout(page)).to_contain_text(f"{left_out} left out")
        expect(readout(page)).to_contain_text("a = 2.40 ± 0.23")

        page.locator(".curvelab-explorer .lm-TabBar-tab", has_text="Save").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Results (CSV)").click()
        with open(download.value.path(), encoding="utf-8-sig") as file:
            values = {row["quantity"]: float(row["value"]) for row in csv.DictReader(file)}
        assert [values["a"], values["b"], values["SSE"]] == pytest.approx([2.4, 1.6, 0.4])


def test_uploads_past_jupyters_message_size_and_past_our_limit(lab, tmp_path):
    (tmp_path / "wide.csv").write_text(
        "x,y,note\n" + "".join(f"{k},{2 * k},{'word' * 2500}\n" for k in range(1200))
    )
    (tmp_path / "huge.csv").write_bytes(b"1" * 50_000_001)
    with lab.explorer("workbench()") as page:
        chooser = page.locator(".curvelab-explorer input[type=file]")
        chooser.set_input_files(tmp_path / "huge.csv")
        expect(page.locator(".curvelab-problem")).to_contain_text("limit of 50 MB")
        chooser.set_input_files(tmp_path / "wide.csv")
        expect(readout(page)).to_contain_text("1,200 of 1,200 rows used")


FILLS_THE_SCREEN = """([width, height]) => {
    const parts = ".curvelab-figure, .curvelab-controls, .curvelab-bar > *";
    const boxes = [...document.querySelectorAll(parts)].map((node) => node.getBoundingClientRect());
    return innerWidth === width
        && boxes.every((box) => box.bottom <= height && box.right <= width)
        && document.querySelector(".curvelab-stage").clientWidth > width / 2
        && document.documentElement.scrollHeight <= height;
}"""


def expect_to_fit_each_projector(page):
    for width, height in [(1920, 1080), (1280, 720)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(FILLS_THE_SCREEN, arg=[width, height])


def test_the_demo_fills_a_projector_with_no_network(chromium, downloads, tmp_path):
    with browser.demo(tmp_path) as url, chromium.new_context() as window:
        page, outside = window.new_page(), []
        window.route(
            lambda address: not address.startswith(url),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.goto(f"{url}?token={browser.TOKEN}")
        question = page.locator(".curvelab-question")
        for title, make in course_explorers().items():
            twin = make()
            page.locator(".curvelab-bar select").select_option(label=title)
            expect(page.locator(FIGURE)).to_have_attribute("aria-label", twin.live.description)
            assert twin.scenes
            for scene in twin.scenes:
                page.get_by_role("button", name=scene.name).click()
                expect(question).to_have_text(scene.question)
                page.get_by_role("button", name="Reveal").click()
                expect(question).to_have_text(scene.answer)
                expect_to_fit_each_projector(page)
            twin.close()
        assert page.locator(".jp-InputArea-editor").count() == 0 and not outside


def test_the_demo_opens_from_a_jupyter_server_as_on_binder(lab):
    shutil.copy(Path(cl.__file__).parent / "demo/demo.ipynb", lab.folder)
    with lab.browser.new_context() as window:
        page, requests = window.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{lab.url}/voila/render/demo.ipynb?token={browser.TOKEN}")
        expect(readout(page)).to_contain_text("Best straight line")
        expect(page.locator(".curvelab-demo")).to_have_css("position", "fixed")
        assert not [url for url in requests if not url.startswith((lab.url, "data:", "blob:"))]
