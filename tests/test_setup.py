import json
import os
import re
import subprocess
import sys
import tomllib
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import psutil
import pytest
import yaml

from curvelab import cli
from curvelab.course import lessons
from tests import browser

ROOT = Path(__file__).parents[1]


def test_environment_files_agree():
    assert (ROOT / "environment.yml").read_text() == (ROOT / "binder/environment.yml").read_text()
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    conda = {re.sub("-base", "", d) for d in listed if isinstance(d, str)}
    pip = {d for group in listed if isinstance(group, dict) for d in group["pip"]}
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert conda | pip == {*needed, "python=3.13", "pip"}


def test_an_edited_lesson_is_never_overwritten(tmp_path):
    edited, deleted, *_ = lessons.copy_to(tmp_path)
    edited.write_text("my work")
    deleted.unlink()
    assert lessons.copy_to(tmp_path) == [deleted]
    cli.main(["solved", str(tmp_path)])
    assert edited.read_text() == "my work"


def test_the_solved_edition_has_no_blanks(tmp_path):
    cli.main(["solved", str(tmp_path)])
    cells = [c for path in tmp_path.iterdir() for c in json.loads(path.read_text())["cells"]]
    answers = ["".join(c["source"]) for c in cells if "cl.check(" in "".join(c["source"])]
    assert len(answers) > 39 and not any(lessons.BLANK in answer for answer in answers)


@pytest.mark.parametrize(
    "typed, folder, flags",
    [
        ("", "curvelab-lessons", ""),
        ("--port 8890", "curvelab-lessons", "--port 8890"),
        ("--no-browser mine --port=1", "mine", "--no-browser --port=1"),
    ],
)
def test_the_folder_is_told_from_the_flags(typed, folder, flags):
    assert cli.split_folder(typed.split(), ["no-browser"]) == (
        Path(folder).resolve(),
        flags.split(),
    )


def test_the_command_keeps_the_token_and_loopback(tmp_path):
    url = f"http://127.0.0.1:{(port := browser.free_port())}"
    command = [
        sys.executable,
        "-m",
        "curvelab",
        "--no-browser",
        "--port",
        str(port),
        *browser.OFFLINE,
    ]
    with browser.running(command, f"{url}/api", tmp_path) as process:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{url}/api/contents")
        listening = {
            c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN
        }
        assert listening <= {"127.0.0.1", "::1"}
        with urllib.request.urlopen(f"{url}/api/contents?token={browser.TOKEN}") as reply:
            assert len(json.load(reply)["content"]) == 13
    assert "/lab/tree/00_start_here.ipynb" in (tmp_path / "server.log").read_text()


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = (
        "import curvelab as cl; from curvelab.course import lessons;"
        "cl.explore.workbench(); cl.datasets.load('hubble'); print(*lessons.paths(), sep='\\n')"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    found = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert [Path(line).parent for line in found.splitlines()] == [
        tmp_path / "site/curvelab/notebooks"
    ] * 13
    assert list(
        (tmp_path / "site").glob("*.data/data/share/jupyter/voila/templates/curvelab/index.html.j2")
    )
