import functools
import json
import re

import nbformat
import numpy as np
import pytest

import curvelab as cl
from curvelab.course import lessons
from curvelab.course.exercises import EXERCISES
from curvelab.course.refresh import WIDGET, executed
from tests.conftest import shared

LESSONS = {path.name[:2]: path for path in lessons.paths()}
NUMBER = r"(?<![\w.^_{])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?"
each_lesson = pytest.mark.parametrize("number", LESSONS)


def saved(number):
    return nbformat.read(LESSONS[number], as_version=4)


@functools.cache
def run(number, solved):
    if number == "11":
        shared("data/download")
    return executed(lessons.with_solutions(saved(number)) if solved else saved(number))


def shown(cell):
    return "\n".join(
        o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.get("outputs", [])
    )


def verdicts(notebook):
    return [shown(cell)[0] for cell in notebook.cells if "cl.check(" in cell.source]


@each_lesson
@pytest.mark.parametrize("solved, mark", [(False, "○"), (True, "✓")])
def test_runs_cleanly(number, solved, mark):
    notebook = run(number, solved)
    assert set(verdicts(notebook)) == {mark} and len(verdicts(notebook)) >= 3
    assert not [
        o.text for c in notebook.cells for o in c.get("outputs", []) if o.get("name") == "stderr"
    ]


@each_lesson
def test_reads_on_a_static_viewer(number):
    notebook = saved(number)
    assert WIDGET not in json.dumps(notebook) and "widgets" not in notebook.metadata
    explorers = [cell for cell in notebook.cells if cell.source.count("cl.explore.")]
    assert explorers and all("image/png" in cell.outputs[0].data for cell in explorers)
    for cell, fresh in zip(notebook.cells, run(number, False).cells, strict=True):
        assert len(cell.get("outputs", [])) == len(fresh.get("outputs", [])), "refresh the outputs"
    for target in re.findall(r"\]\((\d\d_\w+\.ipynb)\)", json.dumps(notebook)):
        assert LESSONS[target[:2]].name == target


def test_every_exercise_and_explorer_is_in_a_lesson():
    code = "\n".join(
        c.source for number in LESSONS for c in saved(number).cells if c.cell_type == "code"
    )
    assert re.findall(r'cl\.check\("(.*?)"', code) == list(EXERCISES)
    assert re.findall(r"cl\.explore\.(\w+)", code) == cl.explore.__all__


def perpendicular_slope():
    points = np.array([[1, 2, 3, 4, 5], [3, 4, 5, 6, 8]])
    dx, dy = np.linalg.eigh(np.cov(points))[1][:, -1]
    return dy / dx


# Numbers in the prose that no cell shows: worked out here, or facts with their source.
ELSEWHERE = {
    "03": [perpendicular_slope(), np.mean([0, 0, 0, 0, 1])],
    "04": [0.1],
    "06": [np.log(2), 20_700],
    "07": [454.158],  # R's slope for Hubble's data
    "09": [2**14],
    # The paper's figures, a journal volume and a licence; then the MAEs, which a picture shows.
    "11": [95.87, 0.07, 95.91, 140, 4.0, 3.924, 2.853, 4.135],
}


@each_lesson
def test_numbers_in_the_prose_come_from_the_cells(number):
    """Each decimal, and each number over 100 that is not a year, rounds from a computed one."""
    cells = run(number, True).cells
    computed = "\n".join(c.source + "\n" + shown(c) for c in cells if c.cell_type == "code")
    known = np.array(
        [float(v.replace(",", "")) for v in re.findall(NUMBER, computed)]
        + ELSEWHERE.get(number, [])
    )
    known = np.r_[known, known * 100, known / 1e6]  # as percentages and as millions
    for cell in cells:
        if cell.cell_type == "markdown" and not cell.source.startswith("**Exercise"):
            for quoted in re.findall(
                NUMBER, re.sub(r"\[doi.*?\)|scikit-learn 1\.9", "", cell.source)
            ):
                value, places = float(quoted.replace(",", "")), len(quoted.partition(".")[2])
                if places or (value > 100 and not re.fullmatch(r"1[789]\d\d|20[012]\d", quoted)):
                    assert np.abs(known - value).min() <= 0.501 * 10.0**-places, quoted
