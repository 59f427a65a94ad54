"""A teacher's own explorers, on the projector."""

import nbformat
import pytest
from playwright.sync_api import expect

import curvelab as cl
from curvelab.tools import cli
from tests import browser

DATA = """\
%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np
import curvelab as cl

y = np.loadtxt("readings.txt")
print("not for the room")
plt.plot(y)
plt.show()
plt.plot(y)"""
EXPLORER = """\
def level(description, size):
    ex = cl.Explorer(description, size)
    ax = ex.figure.subplots()
    ax.plot(y, "o")
    line = ax.axhline(0, animated=True)
    height = ex.slider("Height", 1, 0, 9)

    def update():
        line.set_ydata([height.value] * 2)
        return f"T = {np.sum((y - height.value) ** 2):g}"

    words = "Best level", "Where is <T> least?", "At the mean."
    scene = cl.Scene(*words, setup={"Height": 2}, reveal={"Height": 3})
    return ex.start(update, [scene])

level("Three readings and a level.", (6.4, 4.1))"""


def write(path, *cells):
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)]), path)


@pytest.fixture
def talk(tmp_path):
    (folder := tmp_path / "Anna's talk").mkdir()
    (folder / "readings.txt").write_text("1\n2\n6\n")
    return folder


def test_a_notebook_is_shown_with_its_scenes_once_it_is_mended(chromium, tmp_path, talk):
    write(notebook := talk / "levels.ipynb", DATA, "undefined")
    with (
        browser.demo(tmp_path, str(notebook), "--no-browser") as url,
        chromium.new_context(viewport={"width": 1280, "height": 720}) as window,
    ):
        page = window.new_page()
        page.goto(url)
        expect(page.get_by_label("Password or token")).to_be_visible()
        page.goto(f"{url}?token={browser.TOKEN}")
        notice = page.locator(".curvelab-notice")
        expect(notice).to_contain_text("Code cell 2 of levels.ipynb failed.\nNameError")
        write(notebook, DATA)
        page.reload()
        expect(notice).to_contain_text("levels.ipynb starts no explorer")

        write(notebook, DATA, EXPLORER, "level('A tall one.', (4, 5))")
        before = notebook.read_bytes()
        page.reload()
        question, readout = page.locator(".curvelab-question"), page.locator(".curvelab-readout")
        for index in (1, 0):
            page.locator(".curvelab-bar select").select_option(index=index)
            expect(readout).to_have_text("T = 26")
            page.get_by_role("button", name="Best level").click()
            expect(question).to_have_text("Where is <T> least?")
            expect(readout).to_have_text("T = 17")
            page.get_by_role("button", name="Reveal").click()
            expect(question).to_have_text("At the mean.")
            expect(readout).to_have_text("T = 14")
            expect(readout).to_be_in_viewport(ratio=1)
        assert page.locator("img").count() == 1 and "not for the room" not in page.content()
    assert notebook.read_bytes() == before and len(list(talk.iterdir())) == 2


def test_a_script_with_one_explorer_has_no_menu(chromium, tmp_path, talk):
    (talk / "level.py").write_text(f"{DATA.partition('inline')[2]}\n{EXPLORER}")
    with (
        browser.demo(tmp_path, "--no-browser", f"{talk.name}/level.py") as url,
        chromium.new_context() as window,
    ):
        page = window.new_page()
        page.goto(f"{url}?token={browser.TOKEN}")
        expect(page.locator(".curvelab-readout")).to_have_text("T = 26")
        expect(page.locator(".curvelab-bar select")).to_be_hidden()


def test_a_file_that_is_no_notebook_starts_no_server(tmp_path):
    (tmp_path / "notes.ipynb").write_text("my notes")
    with pytest.raises(SystemExit, match="notes.ipynb cannot be read"):
        cli.main(["demo", str(tmp_path / "notes.ipynb")])


@pytest.mark.parametrize("part", ["setup", "reveal"])
def test_a_scene_must_name_real_controls(part):
    ex = cl.Explorer("A level.")
    ex.slider("Height", 1, 0, 9)
    scene = cl.Scene("Best level", "Where?", "There.", **{part: {"Hieght": 2}})
    with pytest.raises(cl.InputError, match="'Best level' sets 'Hieght'.* has 'Height'"):
        ex.start(lambda: "", [scene])
    ex.close()
