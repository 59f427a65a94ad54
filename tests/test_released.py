"""What learners have from each release still works: lessons, the docs' examples, exported code."""

import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
import pytest

import curvelab as cl
from curvelab.course.refresh import executed
from tests.browser import CLEAR_NAMES
from tests.conftest import SHARED
from tests.verdicts import verdicts

FIRST = "b1a20bc"
# Each release's commit, and how many of its exercises have a right answer.
RELEASES = {FIRST: 49, "8007eb3": 70}
USER_DOCS = ["README.md", "docs/tables.md", "docs/your-own-explorer.md"]  # those with examples
ROOT = Path(__file__).parents[1]
# Code that the first release's workbench saved, on made-up tables, and the parameters it showed.
EXPORTS = ROOT / "tests" / "data" / "released_workbench"
EXPECTED = json.loads((EXPORTS / "expected.json").read_text("utf-8"))


def git(command, release, *arguments):
    if subprocess.run(["git", "cat-file", "-e", release[:7]], cwd=ROOT).returncode:
        pytest.skip(f"needs the commit {release[:7]}, which is not in this clone")
    return subprocess.check_output(["git", command, release, *arguments], cwd=ROOT).decode()


@pytest.fixture(scope="module")
def released_answers():
    """The first release's exercises, each with its right answer and its listed mistakes."""
    names = {}
    exec(git("show", f"{FIRST}:curvelab/course/exercises.py"), names)
    return names["EXERCISES"]


def solved_lessons(release, folder):
    """As that release's own `curvelab solved` wrote them."""
    git("archive", release, f"--output={folder / 'release.tar'}")
    with tarfile.open(folder / "release.tar") as archive:
        archive.extractall(folder, filter="data")
    subprocess.run([sys.executable, "-m", "curvelab", "solved", "solved"], cwd=folder, check=True)
    return [nbformat.read(path, as_version=4) for path in sorted(folder.glob("solved/*.ipynb"))]


def run_in_turn(sources_of_each):
    """Run several notebooks' code in one kernel, clearing its names between them."""
    sources = [source for sources in sources_of_each for source in (CLEAR_NAMES, *sources)]
    return executed(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)]))


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_the_released_lessons_run_and_their_solutions_are_right(release, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "signatures"))
    lessons = solved_lessons(release, tmp_path)
    code = [[c.source for c in lesson.cells if c.cell_type == "code"] for lesson in lessons]
    checks = [sum("cl.check(" in source for source in sources) for sources in code]
    assert sum(checks) == RELEASES[release]
    if not SHARED.is_dir():  # which has lesson 11's data
        del code[11], checks[11]
    assert verdicts(run_in_turn(code)) == ["✓"] * sum(checks)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.slow
def test_the_examples_in_the_released_docs_run(release):
    pages = [git("show", f"{release}:{name}") for name in USER_DOCS]
    examples = [re.findall(r"```python\n(.*?)```", page, re.DOTALL) for page in pages]
    readme, tables, _ = examples
    # What the comments in those examples promise.
    readme.append("assert line.params == {'a': 1.2, 'b': 1.6}")
    tables.append("assert table['period'].tolist() == [1.0, 1.42]")
    tables.append("assert table.attrs['units'] == {'length': 'm', 'period': 's'}")
    shown = [output for cell in run_in_turn(examples).cells for output in cell.outputs]
    assert sum("image/png" in output.get("data", {}) for output in shown) >= 3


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
