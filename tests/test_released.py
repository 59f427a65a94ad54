"""What learners already have from the first release still works: notebooks and exported code."""

import json
import re
import subprocess
from pathlib import Path

import nbformat
import pytest

import curvelab as cl
from curvelab.course.refresh import executed
from tests.conftest import shared
from tests.verdicts import verdicts

RELEASE = "b1a20bc"
ROOT = Path(__file__).parents[1]
# Code that the release's workbench saved, on made-up tables, and the parameters that it showed.
EXPORTS = ROOT / "tests" / "data" / "released_workbench"
EXPECTED = json.loads((EXPORTS / "expected.json").read_text("utf-8"))


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")


@pytest.fixture(scope="module")
def released_answers():
    """The release's exercises, each with its right answer and its listed mistakes."""
    try:
        git("cat-file", "-e", RELEASE)
    except subprocess.CalledProcessError:
        pytest.skip(f"needs the commit {RELEASE}, which is not in this clone")
    names = {}
    exec(git("show", f"{RELEASE}:curvelab/course/exercises.py"), names)
    return names["EXERCISES"]


def solved_lesson(number):
    """The released notebook, with each answer copied from the solution in the cell below it."""
    paths = git("ls-tree", "--name-only", RELEASE, "notebooks/").split()
    (path,) = [path for path in paths if path.startswith(f"notebooks/{number}_")]
    notebook = nbformat.reads(git("show", f"{RELEASE}:{path}"), as_version=4)
    for cell, below in zip(notebook.cells, notebook.cells[1:]):
        if cell.source.startswith("answer = ..."):
            (solution,) = re.findall(r"```python\n(.*?)\n```", below.source, re.DOTALL)
            cell.source = cell.source.replace("answer = ...", solution)
    return notebook


@pytest.mark.parametrize("number", [f"{k:02}" for k in range(13)])
def test_a_released_lesson_runs_and_its_solutions_are_right(released_answers, number):
    if number == "11":
        shared("data/download")
    names = [name for name in released_answers if name.startswith(number)]
    assert verdicts(executed(solved_lesson(number))) == ["✓"] * len(names)


def test_released_answers_keep_their_verdicts(released_answers):
    assert len(released_answers) == 49
    for name, exercise in released_answers.items():
        assert cl.check(name, exercise.right), name
        for mistake in exercise.mistakes:
            assert cl.check(name, mistake).status == "wrong", (name, mistake)


@pytest.mark.parametrize("export", EXPECTED)
def test_exported_code_gives_the_same_parameters(export, monkeypatch):
    monkeypatch.chdir(EXPORTS)
    names = {}
    exec((EXPORTS / f"{export}.txt").read_text("utf-8"), names)
    for fit, params in EXPECTED[export].items():
        assert names[fit].params == pytest.approx(params, rel=1e-6)
