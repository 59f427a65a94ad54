import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

from tests import browser

matplotlib.use("agg")
SHARED = Path(__file__).parents[2] / "shared"


def shared(name):
    """A path in ../shared. A clone without that folder skips; one with it must have the file."""
    if not SHARED.is_dir():
        pytest.skip(f"needs ../shared/{name}, which is not part of the repository")
    if not (SHARED / name).exists():
        pytest.fail(f"../shared has no {name}")
    return SHARED / name


def unavailable(reason):
    """Skip on a contributor's machine, but never in CI."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def no_downloads():
    """Lesson 11's files come from ../shared, so that no test reaches for the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CURVELAB_DATA", str(SHARED / "data" / "download"))
        yield


@pytest.fixture
def downloads():
    return shared("data/download")


@pytest.fixture(scope="session")
def pyodide(tmp_path_factory):
    """A folder that stands in for Pyodide's own address."""
    if folder := os.environ.get("CURVELAB_PYODIDE"):
        return Path(folder)
    folder = tmp_path_factory.mktemp("pyodide")
    subprocess.run([sys.executable, shared("tools/pyodide-mirror"), folder], check=True)
    return folder


@pytest.fixture(scope="session")
def chromium():
    if not browser.CHROMIUM:
        unavailable("needs Chromium on PATH")
    with browser.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def lab(chromium, tmp_path_factory):
    with browser.jupyterlab(chromium, tmp_path_factory.mktemp("lab")) as running:
        yield running
