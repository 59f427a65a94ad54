"""A learner's folder, after curvelab has been upgraded."""

import shutil

import nbformat
import pytest

from curvelab.course import lessons
from curvelab.tools import cli


@pytest.fixture
def shipped(tmp_path_factory, monkeypatch):
    """Two lessons that a test can revise."""
    folder = tmp_path_factory.mktemp("shipped")
    paths = [folder / lesson.name for lesson in lessons.paths()[:2]]
    for path in paths:
        shutil.copy(lessons.paths()[0].with_name(path.name), path)
    monkeypatch.setattr(lessons, "paths", lambda: paths)
    monkeypatch.setattr(lessons, "FIRST_EDITIONS", set())
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(folder / "jupyter"))
    return paths


def edit(path, words):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_markdown_cell(words))
    nbformat.write(notebook, path)


def test_a_learners_edits_and_new_outputs_are_no_new_edition(shipped, tmp_path):
    mine, _ = lessons.copy_to(tmp_path)
    edit(mine, "My notes")
    refreshed = nbformat.read(shipped[1], as_version=4)
    next(cell for cell in refreshed.cells if cell.get("outputs")).outputs = []
    nbformat.write(refreshed, shipped[1])
    assert lessons.newer_than(tmp_path) == []


def test_each_new_edition_goes_beside_the_old_once(shipped, tmp_path, capsys):
    mine, _ = lessons.copy_to(tmp_path)
    edit(mine, "My notes")
    work = mine.read_bytes()
    for number in (2, 3):
        edit(shipped[0], f"Edition {number}")
        assert lessons.newer_than(tmp_path) == shipped[:1]
        cli.main(["update", str(tmp_path)])
        new = mine.with_stem(f"{mine.stem}_v{number}")
        assert f"Edition {number}" in new.read_text() and new.name in capsys.readouterr().out
        edit(new, "More notes")
        assert lessons.newer_than(tmp_path) == []
    new.rename(tmp_path / "my own name.ipynb")
    cli.main(["update", str(tmp_path)])
    assert "up to date" in capsys.readouterr().out
    assert mine.read_bytes() == work and len(list(tmp_path.iterdir())) == 4


def test_a_copy_with_no_stamp_is_older_only_if_the_lesson_has_changed(shipped, tmp_path):
    stamped = lessons.copy_to(tmp_path / "stamped")
    lessons.FIRST_EDITIONS.update(nbformat.read(p, 4).metadata[lessons.STAMP] for p in stamped)
    for lesson in shipped:
        edit(shutil.copy(lesson, tmp_path), "My notes")
    edit(shipped[1], "A second edition")
    assert lessons.newer_than(tmp_path) == shipped[1:]


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff", b'{"metadata": 1}', b'{"metadata": {}}'])
def test_a_damaged_copy_is_offered_afresh(shipped, tmp_path, content):
    (tmp_path / shipped[0].name).write_bytes(content)
    assert lessons.newer_than(tmp_path) == shipped[:1]
