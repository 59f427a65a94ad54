"""`curvelab site` when things go wrong, and the second time. test_site.py opens what it builds."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import jupyterlite_core
import pytest
import yaml

from curvelab import InputError
from curvelab.tools import cli
from curvelab.tools.site import lab, output_folder, wheels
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
    output_folder.install(folder_of(tmp_path / "a", {"index.html": "first"}), tmp_path / "site")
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
    output_folder.install(folder_of(tmp_path / "a", {"index.html": "1", "python/old": "1"}), site)
    mine = {".git/HEAD": "main", "CNAME": "course.test", "python/notes": "mine"}
    folder_of(site, mine)
    new = {"index.html": "2", "python/new": "2"}
    output_folder.install(folder_of(tmp_path / "b", new), site)
    after = tree(site)
    assert json.loads(after.pop(output_folder.MANIFEST)).keys() == new.keys()
    assert after == mine | new


@pytest.mark.parametrize("name", ["index.html", "new.html"])
def test_a_file_that_the_user_wrote_stops_the_build(tmp_path, name):
    site = tmp_path / "site"
    output_folder.install(folder_of(tmp_path / "a", {"index.html": "1"}), site)
    before = tree(folder_of(site, {name: "mine"}))
    with pytest.raises(InputError, match=f"{name} is not as curvelab wrote it"):
        output_folder.install(folder_of(tmp_path / "b", {"index.html": "2", "new.html": "2"}), site)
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


@pytest.fixture(scope="module")
def jupyterlite(tmp_path_factory):
    """The installed JupyterLite's page and scripts, where a build would put them."""
    folder = tmp_path_factory.mktemp("jupyterlite")
    with tarfile.open(next(Path(jupyterlite_core.__file__).parent.glob("*.tgz"))) as archive:
        for member in archive:
            if member.name.endswith((".js", "lab/index.html")):
                path = folder / member.name.removeprefix("package/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    for name in (lab.KERNEL, "@jupyter-widgets/jupyterlab-manager"):
        shutil.copytree(lab.extension_folder(name), folder / "extensions" / name)
    return folder


def test_the_installed_jupyterlite_has_all_that_the_site_relies_on(jupyterlite, tmp_path):
    lab.check_required_names(jupyterlite)
    page = Path(shutil.copy(jupyterlite / "lab" / "index.html", tmp_path))
    lab.edit_page(page)
    text = page.read_text("utf-8")
    assert "<title>curvelab</title>" in text and "manifest" not in text
    assert text.index("python/page.js") < text.index("bundle.js")


@pytest.mark.parametrize("missing", lab.PAGE_EDITS)
def test_an_edit_that_finds_nothing_is_named(tmp_path, missing):
    page = tmp_path / "index.html"
    page.write_text("".join(lab.PAGE_EDITS).replace(missing, ""))
    with pytest.raises(InputError, match=f"Could not find {re.escape(missing)} in .*index.html"):
        lab.edit_page(page)


@pytest.fixture
def bare_site(tmp_path):
    """Files that hold the required names, and nothing else."""
    files = {pattern.replace("*", "1"): names for pattern, names in lab.REQUIRED_NAMES.items()}
    lab.check_required_names(folder_of(tmp_path, files))
    return tmp_path


def test_a_renamed_worker_is_named(bare_site):
    worker = next(bare_site.glob(lab.WORKER))
    worker.rename(worker.with_name("kernel.worker.1.js"))
    with pytest.raises(InputError, match=r"Could not find .* in .*comlink\.worker\.\*\.js"):
        lab.check_required_names(bare_site)


def test_a_function_that_jupyterlite_no_longer_calls_is_named(bare_site):
    script = bare_site / "build" / "1.js"
    script.write_text(script.read_text().replace("getRegistrations", ""))
    with pytest.raises(InputError, match="Could not find getRegistrations in .*build/"):
        lab.check_required_names(bare_site)
