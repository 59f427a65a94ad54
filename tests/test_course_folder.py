"""What `curvelab site --from` takes from a folder. test_own_course.py opens the result."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from curvelab import InputError
from curvelab.course import lessons
from curvelab.course.worksheet import write_worksheet
from curvelab.tools import cli
from curvelab.tools.site import build, course, figures, imports, notebooks, show
from tests.test_site_build import folder_of

EMPTY = nbformat.writes(new_notebook())
SAVED_WORK = next(Path(__file__).with_name("data").rglob("workbench-*.json"))


def read(folder, files):
    return course.read(folder_of(folder, files), folder / "out")


def test_with_no_description_every_notebook_is_published_in_the_order_of_its_name(tmp_path):
    names = ["Untitled.ipynb", "week 2/µ.ipynb", "Week 10.ipynb"]
    files = dict.fromkeys(names, EMPTY) | {"data/run.csv": "1", "lib/tools.py": ""}
    found = read(tmp_path / "Physics", files)
    assert (found.title, found.sections) == ("Physics", {"Lessons": names})
    assert found.files.keys() == files.keys()


def test_a_description_gives_the_title_and_order_and_may_name_our_lessons(tmp_path):
    text = '\ufefftitle = "Lab"\n[sections]\nOne = ["z #1?.ipynb", "03_worked_example.ipynb"]'
    found = read(tmp_path, {"course.toml": text, "a.ipynb": EMPTY, "z #1?.ipynb": EMPTY})
    assert found.title == "Lab"
    assert found.sections == {
        "One": ["z _1_.ipynb", "03_worked_example.ipynb"],
        "More": ["a.ipynb"],
    }
    assert found.files["03_worked_example.ipynb"] == lessons.paths()[3]
    assert found.files.keys() == set(found.notebooks)


def test_private_files_are_left_out_under_any_name(tmp_path):
    folder = tmp_path / "course"
    _, key = write_worksheet(folder / "sheets", 1, 1, 1)
    shutil.copy(key, folder / "for me.htm")
    shutil.copy(SAVED_WORK, folder)
    shutil.copy(SAVED_WORK, folder / "sheets" / "Monday.json")
    (folder / "link.csv").symlink_to(folder_of(tmp_path, {"secret": "x"}) / "secret")
    private = """.env .git/config sheets/.marks.csv .ipynb_checkpoints/a-checkpoint.ipynb Key.PDF
        ~$marks.xlsx a.py~ __pycache__/a.pyc env/pyvenv.cfg env/lib/a.py old/curvelab-site.json
        old/index.html out/index.html curvelab-solved/a.ipynb Marks.csv drafts/b.ipynb"""
    files = dict.fromkeys(private.split(), "x") | {"a.ipynb": EMPTY}
    found = read(folder, files | {"course.toml": 'leave_out = ["marks*", "drafts"]'})
    assert found.files.keys() == {"a.ipynb", "sheets/worksheet.html"}
    assert found.left_out["for me.htm"] == "a key"
    assert found.left_out["sheets/Monday.json"] == "saved workbench data"


@pytest.mark.parametrize(
    "files, message",
    [
        ({"data.csv": "1"}, "has no notebook"),
        ({"a.ipynb": "my notes"}, "a.ipynb cannot be read"),
        ({"a.ipynb": "[]"}, "a.ipynb cannot be read"),
        ({"a#.ipynb": EMPTY, "a_.ipynb": EMPTY}, "as a_.ipynb, which is taken"),
        ({"course.toml": "title = Lab"}, "not valid TOML.*line 1"),
        ({"course.toml": 'titel = "Lab"'}, "has 'titel'. Use title"),
        ({"course.toml": "title = 101"}, "title must be"),
        ({"course.toml": '[sections]\nOne = "a.ipynb"'}, "for a list of names"),
        ({"course.toml": '[sections]\nOne = ["b.ipynb"]'}, "lists b.ipynb, which is no notebook"),
        ({"course.toml": '[sections]\nOne = [".a.ipynb"]', ".a.ipynb": EMPTY}, "which is hidden"),
        ({"course.toml": '[cards]\n"a.ipynb" = "Why?"'}, "in the card of a.ipynb"),
    ],
)
def test_a_fault_is_named_before_anything_is_fetched(tmp_path, monkeypatch, files, message):
    monkeypatch.setenv("CURVELAB_PYODIDE", str(tmp_path / "none"))
    with pytest.raises(SystemExit, match=message):
        cli.main(["site", str(tmp_path / "out"), "--from", str(folder_of(tmp_path / "in", files))])
    assert not (tmp_path / "out").exists()


def test_the_site_cannot_replace_its_own_source(tmp_path):
    with pytest.raises(InputError, match="holds the course itself"):
        course.read(folder_of(tmp_path, {"a.ipynb": EMPTY}), tmp_path)


def test_a_published_notebook_loses_its_authors_state_and_its_links_to_absent_lessons(tmp_path):
    text = "See [02](02_normal_equations.ipynb#Recap), [b](b%20%232.ipynb) and [c](https://c/?%20)."
    guessed = new_code_cell("1", metadata={"curvelab_guesses": {"Why?": {"guess": "private"}}})
    notebook = new_notebook(cells=[new_markdown_cell(text), guessed])
    notebook.metadata.widgets = {"state": "private"}
    found = read(tmp_path, dict.fromkeys(["a.ipynb", "b #2.ipynb"], nbformat.writes(notebook)))
    first, second = (notebooks.published(found, name) for name in found.notebooks)
    nbformat.validate(first)
    assert "private" not in json.dumps(first)
    assert first.cells[0].source == (
        "See 02 (not in this course), [b](b%20_2.ipynb) and [c](https://c/?%20)."
    )
    assert first.cells[1].id != second.cells[1].id  # or their workbenches would share one file


@pytest.fixture(scope="module")
def ours():
    found = course.read(course.OURS, Path("out").resolve())
    return found, {name: notebooks.published(found, name) for name in found.notebooks}


def test_our_lessons_are_published_with_the_cells_that_they_have(ours):
    found, published = ours
    assert sorted(found.notebooks) == [path.name for path in lessons.with_glossary()]
    assert "More" not in found.sections and found.cards.keys() == published.keys()
    for name, notebook in published.items():
        original = nbformat.read(found.files[name], as_version=4)
        assert [(c.id, c.source) for c in notebook.cells] == [
            (c.id, c.source) for c in original.cells
        ]


def test_the_map_in_lesson_00_agrees_with_the_description(ours):
    found, published = ours
    prose = "\n".join(cell.source for cell in published["00_start_here.ipynb"].cells)
    tables = re.findall(r"\| \| (.+?) \| The question \|\n((?:\|.*\n)+)", prose)
    tracks = {name: re.findall(r"\((\w+\.ipynb)\)", rows) for name, rows in tables}
    tracks["The core"].insert(0, "00_start_here.ipynb")
    assert tracks | {"Reference": ["glossary.ipynb"]} == found.sections


def test_the_large_data_are_needed_only_with_lesson_11(ours, tmp_path, monkeypatch):
    monkeypatch.setattr(build.datasets, "fetch", lambda entry: SAVED_WORK)
    found, published = ours
    others = {name: notebook for name, notebook in published.items() if name[:2] != "11"}
    for chosen, count in [(others, 0), (published, 2)]:
        build._write_data(build._code(found, chosen), figures.find(chosen), tmp_path)
        assert len(list(tmp_path.glob("*.pack"))) == count


def test_imports_that_the_site_lacks_are_named():
    cells = ["%matplotlib inline\nimport numpy, seaborn.x as s", "def f(:", "from lib import tools"]
    code = {"a.ipynb": cells, "lib/tools.py": ["def f():\n    from lmfit import Model"]}
    assert list(imports.missing(code, {"numpy"})) == [
        "a.ipynb: it imports seaborn, which the site lacks",
        "lib/tools.py: it imports lmfit, which the site lacks",
    ]


@pytest.mark.parametrize(
    "query, menu, words",
    [
        ("show=first_fit&scene=one-outlier", 1, "The last point is about to drop"),
        ("show=first_fit&scene=One+outlier&demo=1", 2, "The last point is about to drop"),
        ("show=first_fit&scene=Two", 1, "no scene called “Two”"),
        ("show=__class__", 2, "no figure called “__class__”"),
    ],
)
def test_a_link_opens_its_figure_and_scene_or_says_what_is_missing(ours, query, menu, words):
    found = figures.find({"00": ours[1]["00_start_here.ipynb"]})
    index = {"files": "", "figures": {name: vars(figure) for name, figure in found.items()}}
    demo = show.show(query, json.dumps(index))
    assert len(demo.menu.options) == menu and words in demo.words.value
    demo.explorer.close()
