import itertools
import json
import re
import tomllib

import nbformat
import pytest
from jupyter_client import KernelManager

import curvelab as cl
from curvelab.course import lessons
from curvelab.course.cells import with_exercises
from curvelab.course.checks import PREDICTIONS
from curvelab.course.exercises import of_lesson
from curvelab.course.live.outputs import WIDGET
from curvelab.course.refresh import executed
from curvelab.tools.demo import course_explorers
from tests import outputs, prose
from tests.conftest import shared
from tests.verdicts import verdicts

LESSONS = {path.name[:2]: path for path in lessons.paths()}
each_lesson = pytest.mark.parametrize("number", LESSONS)


def saved(number):
    return nbformat.read(LESSONS[number], as_version=4)


@pytest.fixture(scope="module")
def running_kernel(tmp_path_factory):
    kernel = KernelManager(client_class="jupyter_client.AsyncKernelClient")
    kernel.start_kernel(cwd=tmp_path_factory.mktemp("kernel"))
    yield kernel
    kernel.shutdown_kernel(now=True)


@pytest.fixture
def kernel(running_kernel):
    """With no names in it. test_getting_ready.py runs each lesson in a kernel of its own."""
    executed(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("%reset -f")]), running_kernel
    )
    return running_kernel


def code_of(notebook):
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


@pytest.mark.slow
@each_lesson
def test_a_lessons_outputs_solutions_and_numbers_are_right_and_any_cell_can_run_again(
    number, kernel
):
    """It runs solved, and then backwards with the exercises blank. Nothing may warn."""
    if number == "11":
        shared("data/download")
    texts, phrases = prose.texts(saved(number)), prose.phrases(number)
    solved = with_exercises(saved(number), LESSONS[number].stem, solved=True)
    forwards = prose.with_probes(solved, phrases)
    blank = code_of(saved(number))
    backwards = [cell | {"id": f"again-{cell.id}"} for cell in blank[::-1]]
    notebook = executed(forwards | {"cells": forwards["cells"] + backwards}, kernel)

    checked = [e for e in of_lesson(LESSONS[number].stem).values() if e.right is not None]
    assert verdicts(notebook) == ["✓"] * len(checked) + ["○"] * len(checked)
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in shown if output.get("name") == "stderr"]

    fresh = {cell.id: cell for cell in notebook.cells}
    pairs = [(cell, fresh[f"again-{cell.id}"]) for cell in blank]
    pairs += [(cell, fresh[cell.id]) for cell in blank if cell.source == fresh[cell.id].source]
    stale = outputs.all_differences(*zip(*pairs))
    assert not stale, "\n".join([*stale, f"Run python -m curvelab.course.refresh {number}"])

    computed = prose.computed(notebook)
    faults = prose.faults(texts, phrases, computed)
    assert not faults, "\n".join(faults)

    # And a change to any of those numbers would be caught.
    for cell_id, text in texts.items():
        for quoted in prose.quantities(text):
            last = quoted.end() - 1
            changed = text[:last] + str((int(text[last]) + 1) % 10) + text[last + 1 :]
            faults = prose.faults({cell_id: changed}, phrases, computed)
            assert any(fault.startswith(cell_id) for fault in faults), (cell_id, quoted[0])


@each_lesson
def test_reads_on_a_static_viewer(number):
    notebook = saved(number)
    assert WIDGET not in json.dumps(notebook) and "widgets" not in notebook.metadata
    explorers = [cell for cell in notebook.cells if cell.source.count("cl.explore.")]
    assert explorers and all("image/png" in cell.outputs[0].data for cell in explorers)
    for target in re.findall(r"\]\((\d\d_\w+\.ipynb)\)", json.dumps(notebook)):
        assert LESSONS[target[:2]].name == target


@each_lesson
def test_the_shape_of_a_lesson(number):
    """A prediction, a function to write and an open question, with every answer out of the text."""
    cells, exercises = saved(number).cells, of_lesson(LESSONS[number].stem).values()
    text = "\n".join(cell.source for cell in cells)
    assert "cl.predict(" in text and "<details>" not in text and "**Predict:" not in text
    if number != "00":
        assert [(e.is_function, e.right is None) for e in exercises][-2:] == [
            (True, False),
            (False, True),
        ]
    for asked, below in itertools.pairwise(cells):
        if "cl.predict(" in asked.source:
            outcome = cl.predict(asked.source.split('"')[1]).outcome
            assert outcome not in json.dumps(asked.outputs, ensure_ascii=False)
            assert re.search(r"cl\.(explore|fold)", below.source) or not below.get("outputs")


@each_lesson
def test_exercise_cells_are_those_of_their_file(number):
    def written(notebook):
        return [(cell["id"], cell["cell_type"], cell["source"]) for cell in notebook["cells"]]

    refreshed = with_exercises(saved(number), LESSONS[number].stem)
    assert written(saved(number)) == written(refreshed), "refresh the lesson"


def test_every_exercise_and_explorer_is_in_a_lesson():
    code = "\n".join(
        c.source for number in LESSONS for c in saved(number).cells if c.cell_type == "code"
    )
    named = [name for path in LESSONS.values() for name in of_lesson(path.stem)]
    assert re.findall(r'cl\.(?:check|model_answer)\("(.*?)"', code) == named
    predictions = tomllib.loads(PREDICTIONS.read_text("utf-8"))
    asked = [name for name, table in predictions.items() if "retired" not in table]
    assert sorted(re.findall(r'cl\.predict\("(.*?)"', code)) == sorted(asked)
    shown = dict.fromkeys(re.findall(r"cl\.explore\.(\w+)", code))
    assert list(shown) == [make.__name__ for make in course_explorers().values()]


def test_a_lessons_own_cells_have_the_ids_by_which_the_extension_knows_them():
    """The site names a workbench's stored file after its cell, so no two may share an id."""
    cells = [cell for number in LESSONS for cell in saved(number).cells]
    assert all(re.fullmatch(r"cell-\d{2,}", c.id) for c in cells if "tags" not in c.metadata)
    workbenches = [cell.id for cell in cells if "cl.explore.workbench(" in cell.source]
    assert "cell-03" in workbenches and len(set(workbenches)) == len(workbenches)


@pytest.mark.parametrize(
    "text, numbers",
    [
        ("The sum is lowest at degree 3.", ["3"]),
        ("In lesson 05 it was 0.05, then 10 and 1,024.", ["0.05", "10", "1,024"]),
        ("**Exercise 2. Count.** Is x1 above 2?", ["2"]),
        ("$2r_i$ and $b_4 = 0$ and $x^3$", []),
        ("$a = 2$ and $y = 1.2x^3 + 7$", ["2", "1.2", "7"]),
    ],
)
def test_only_labels_and_algebra_need_no_phrase(text, numbers):
    assert [match[0] for match in prose.quantities(text)] == numbers


def test_each_term_of_the_glossary_links_to_lessons_that_have_it_in_bold():
    glossary = nbformat.read(lessons.with_glossary()[-1], as_version=4)
    rows = re.findall(
        r"\n\| \*\*(.+?)\*\* \|.*\| (.+) \|", "".join(c.source for c in glossary.cells)
    )
    assert len(rows) > 150
    prose = {path.name: "\n".join(c.source for c in saved(n).cells) for n, path in LESSONS.items()}
    missing = []
    for term, links in rows:
        for name in re.findall(r"\((.+?)\)", links):
            bold = " ".join(re.findall(r"\*\*(.+?)\*\*", prose[name])).lower()
            if not any(
                word[:6] in bold for word in re.findall(r"\w{3,}|χ²", term.lower()) or [term]
            ):
                missing.append((term, name))
    assert missing == []
