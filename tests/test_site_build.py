"""`curvelab site` when things go wrong, and the second time. test_site.py opens what it builds."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from curvelab import InputError
from curvelab.tools import cli
from curvelab.tools.site import output_folder, wheels
from tests.site import served

WORKFLOW = Path(__file__).parents[1] / ".github" / "workflows" / "site.yml"


def tree(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def folder_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def mirror(pyodide, tmp_path, monkeypatch):
    copy = shutil.copytree(pyodide, tmp_path / "mirror")
    monkeypatch.setenv("CURVELAB_PYODIDE", str(copy))
    return copy


@pytest.mark.parametrize(
    "name, damage, message",
    [
        ("numpy-*", lambda path: path.write_bytes(b"?"), "numpy.* does not have the checksum"),
        ("scipy-*", Path.unlink, "has no .*scipy"),
        ("pyodide.asm.wasm", Path.unlink, "has no .*pyodide.asm.wasm"),
        (wheels.LOCK, lambda path: path.write_text("<html>"), "is not Pyodide's lock file"),
        (wheels.LOCK, lambda path: path.write_text('{"info": {}, "packages": {}}'), "lock file"),
    ],
)
def test_a_damaged_pyodide_is_refused_and_nothing_is_made(mirror, tmp_path, name, damage, message):
    damage(next(mirror.glob(name)))
    with pytest.raises(SystemExit, match=message):
        cli.main(["site", str(tmp_path / "new" / "site")])
    assert [path.name for path in tmp_path.iterdir()] == ["mirror"]


def test_a_late_failure_leaves_the_earlier_site_whole(mirror, downloads, tmp_path, monkeypatch):
    output_folder.place(folder_of(tmp_path / "a", {"index.html": "first"}), tmp_path / "site")
    before = tree(tmp_path / "site")
    monkeypatch.setattr(wheels, "FROM_PIP", "comm")
    monkeypatch.setattr(wheels.metadata, "version", lambda name: "no version")
    with pytest.raises(SystemExit, match="pip failed, and said"):
        cli.main(["site", str(tmp_path / "site")])
    assert tree(tmp_path / "site") == before


def test_a_download_is_checked_against_the_lock_file_and_kept(mirror, tmp_path, monkeypatch):
    monkeypatch.delenv("CURVELAB_PYODIDE")
    monkeypatch.setattr(wheels.pooch, "os_cache", lambda name: tmp_path / "cache")
    with served(mirror) as server:
        monkeypatch.setattr(wheels, "ADDRESS", server.url)
        good, bad, *_ = wheels.read_lock()["wheels"].items()
        (mirror / bad[0]).write_bytes(b"?")
        for _ in range(2):
            assert wheels.pyodide_file(*good).read_bytes() == (mirror / good[0]).read_bytes()
        assert sum(good[0] in path for path, _ in server.sent) == 1
        with pytest.raises(InputError, match="did not have the checksum"):
            wheels.pyodide_file(*bad)
        with pytest.raises(InputError, match="Could not download.*set CURVELAB_PYODIDE"):
            wheels.pyodide_file("absent.whl")
    assert not list((tmp_path / "cache").rglob(bad[0]))


def test_a_new_build_replaces_only_its_own_files(tmp_path):
    site = folder_of(tmp_path / "site", {".git/HEAD": "main"})
    output_folder.place(folder_of(tmp_path / "a", {"index.html": "1", "python/old": "1"}), site)
    mine = {".git/HEAD": "main", "CNAME": "course.test", "python/notes": "mine"}
    folder_of(site, mine)
    new = {"index.html": "2", "python/new": "2"}
    output_folder.place(folder_of(tmp_path / "b", new), site)
    after = tree(site)
    assert json.loads(after.pop(output_folder.RECORD)).keys() == new.keys()
    assert after == mine | new


@pytest.mark.parametrize("name", ["index.html", "new.html"])
def test_a_file_that_the_user_wrote_stops_the_build(tmp_path, name):
    site = tmp_path / "site"
    output_folder.place(folder_of(tmp_path / "a", {"index.html": "1"}), site)
    before = tree(folder_of(site, {name: "mine"}))
    with pytest.raises(InputError, match=f"{name} is not as curvelab wrote it"):
        output_folder.place(folder_of(tmp_path / "b", {"index.html": "2", "new.html": "2"}), site)
    assert tree(site) == before


@pytest.mark.parametrize("name, message", [("", "holds other files"), ("thesis.tex", "is a file")])
def test_another_folder_is_refused_at_once(tmp_path, name, message):
    folder_of(tmp_path, {"thesis.tex": "years of work"})
    with pytest.raises(SystemExit, match=message):
        cli.main(["site", str(tmp_path / name)])
    assert tree(tmp_path) == {"thesis.tex": "years of work"}


def test_missing_tools_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=r"pip install \"\.\[site\]\""):
        cli.main(["site", str(tmp_path)])


def test_the_workflow_publishes_the_folder_that_it_builds():
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["build"]["steps"]
    assert f"curvelab site {steps[-1]['with']['path']}" in [step.get("run") for step in steps]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_actionlint_accepts_the_workflow():
    assert subprocess.run(["actionlint", WORKFLOW]).returncode == 0
