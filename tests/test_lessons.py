import functools
import itertools
import json
import re
import tomllib

import nbformat
import pytest

import curvelab as cl
from curvelab.course import lessons
from curvelab.course.cells import with_exercises
from curvelab.course.checks import PREDICTIONS
from curvelab.course.exercises import of_lesson
from curvelab.course.live.outputs import WIDGET
from curvelab.course.refresh import executed
from curvelab.tools.demo import TITLES
from tests import outputs, prose
from tests.conftest import shared
from tests.verdicts import verdicts

LESSONS = {path.name[:2]: path for path in lessons.paths()}
each_lesson = pytest.mark.parametrize("number", LESSONS)


def saved(number):
    return nbformat.read(LESSONS[number], as_version=4)


@functools.cache
def run(number, solved):
    if number == "11":
        shared("data/download")
    if not solved:
        notebook = saved(number)  # and then each cell again, from the bottom up
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        notebook.cells += [
            nbformat.from_dict(cell | {"id": f"again-{cell.id}"}) for cell in code[::-1]
        ]
        return executed(notebook)
    notebook = with_exercises(saved(number), LESSONS[number].stem, solved=True)
    return executed(prose.with_probes(notebook, prose.phrases(number)))


@each_lesson
@pytest.mark.parametrize("solved, mark", [(False, "○"), (True, "✓")])
def test_runs_cleanly(number, solved, mark):
    notebook = run(number, solved)
    checked = [e for e in of_lesson(LESSONS[number].stem).values() if e.right is not None]
    assert verdicts(notebook) == [mark] * len(checked) * (1 if solved else 2)
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in shown if output.get("name") == "stderr"]


@each_lesson
def test_reads_on_a_static_viewer(number):
    notebook = saved(number)
    assert WIDGET not in json.dumps(notebook) and "widgets" not in notebook.metadata
    explorers = [cell for cell in notebook.cells if cell.source.count("cl.explore.")]
    assert explorers and all("image/png" in cell.outputs[0].data for cell in explorers)
    for target in re.findall(r"\]\((\d\d_\w+\.ipynb)\)", json.dumps(notebook)):
        assert LESSONS[target[:2]].name == target


@each_lesson
def test_saved_outputs_are_those_of_a_fresh_run(number):
    pairs = zip(saved(number).cells, run(number, False).cells)
    stale = [fault for old, new in pairs for fault in outputs.differences(old, new)]
    assert not stale, "\n".join([*stale, f"Run python -m curvelab.course.refresh {number}"])


@each_lesson
def test_any_cell_can_be_run_again_with_the_same_result(number):
    cells = {cell.id: cell for cell in run(number, False).cells}
    pairs = [(cell, cells[f"again-{k}"]) for k, cell in cells.items() if f"again-{k}" in cells]
    assert pairs and not [fault for pair in pairs for fault in outputs.differences(*pair)]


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
    assert re.findall(r'cl\.predict\("(.*?)"', code) == list(
        tomllib.loads(PREDICTIONS.read_text("utf-8"))
    )
    assert re.findall(r"cl\.explore\.(\w+)", code) == [make.__name__ for make in TITLES.values()]


@each_lesson
def test_numbers_in_the_prose_are_what_the_cells_compute(number):
    computed = prose.computed(run(number, True))
    faults = prose.faults(prose.texts(saved(number)), prose.phrases(number), computed)
    assert not faults, "\n".join(faults)


@each_lesson
def test_changing_any_number_in_the_prose_is_caught(number):
    texts, phrases = prose.texts(saved(number)), prose.phrases(number)
    computed = prose.computed(run(number, True))
    assert not prose.faults(texts, phrases, computed), "mend the prose first"
    for cell_id, text in texts.items():
        for quoted in prose.quantities(text):
            last = quoted.end() - 1
            changed = text[:last] + str((int(text[last]) + 1) % 10) + text[last + 1 :]
            faults = prose.faults(texts | {cell_id: changed}, phrases, computed)
            assert faults, f"{quoted[0]} in {cell_id} can change unnoticed"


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
