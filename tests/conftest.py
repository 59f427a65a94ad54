import contextlib
import gc
import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from filelock import FileLock
from matplotlib import pyplot

from tests import browser, collect_seldom
from tests.site import Site, served

matplotlib.use("agg")
SHARED = Path(__file__).parents[2] / "shared"
# Each worker has one core. A pool of threads for numpy would only spin, and slow the other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PYTHONSTARTUP", collect_seldom.__file__)  # which a kernel runs
# Each frame of a spinner or of a blinking cursor would be drawn, in software, for nobody.
PAUSE_ENDLESS_ANIMATIONS = """addEventListener("animationstart", ({ target }) => {
    for (const animation of target.getAnimations({ subtree: true }))
        if (animation.effect.getTiming().iterations === Infinity) animation.pause();
}, true)"""


def pytest_addoption(parser):
    parser.addoption(
        "--thorough",
        action="store_true",
        help="restart the site's Python for every lesson, and run each on a slow computer",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that needs a browser or Pyodide is slow, with no need to say so."""
    for item in items:
        if {"chromium", "pyodide"} & set(item.fixturenames):
            item.add_marker("slow")
        # Tests that share a page or a kernel go to one worker, so that it is started once.
        params = getattr(item, "callspec", None) and item.callspec.params or {}
        used = {params.get("host"), *item.fixturenames}
        if not used & {"window", "tablet"}:  # which start a page of their own
            for name in used & {"lab", "site", "binder", "kernel"}:
                item.add_marker(pytest.mark.xdist_group(name))
    # The longest tests go first, or at the end one worker would wait for the other.
    items.sort(key=lambda item: not {"built", "release"} & set(item.fixturenames))


def pytest_collection_finish():
    gc.freeze()  # all that has been imported need never be searched for garbage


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


def made_once(tmp_path_factory, name, command, **variables):
    """A folder that `command` fills. The first worker to ask runs it, and the others wait."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent
    with FileLock(root / f"{name}.lock"):
        if not (root / f"{name}.done").exists():
            subprocess.run([*command, root / name], env=os.environ | variables, check=True)
            (root / f"{name}.done").touch()
    return root / name


@pytest.fixture(scope="session")
def pyodide(tmp_path_factory):
    """A folder that stands in for Pyodide's own address."""
    if folder := os.environ.get("CURVELAB_PYODIDE"):
        return Path(folder)
    return made_once(tmp_path_factory, "pyodide", [sys.executable, shared("tools/pyodide-mirror")])


@pytest.fixture(scope="session")
def built(pyodide, tmp_path_factory):
    """The site's folder."""
    if folder := os.environ.get("CURVELAB_TEST_SITE"):
        return Path(folder)
    shared("data/download")
    command = [sys.executable, "-m", "curvelab", "site"]
    return made_once(tmp_path_factory, "course", command, CURVELAB_PYODIDE=str(pyodide))


@pytest.fixture(scope="session")
def chromium():
    if not browser.CHROMIUM:
        unavailable("needs Chromium on PATH")
    with browser.chromium("--disable-gpu") as running:
        new_context = running.new_context

        def without_animations(**options):
            window = new_context(**options)
            window.add_init_script(PAUSE_ENDLESS_ANIMATIONS)
            return window

        running.new_context = without_animations
        yield running


@pytest.fixture(scope="session")
def lab(chromium, tmp_path_factory):
    with browser.jupyterlab(chromium, tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="session")
def hosted(built, chromium):
    with served(built) as server, contextlib.closing(Site(chromium, server.url)) as site:
        yield server, site


@pytest.fixture
def server(hosted):
    server, _ = hosted
    server.sent.clear()
    yield server
    server.withheld.clear()
    server.python_may_load.set()


@pytest.fixture
def site(hosted, server):
    """Every test that uses this checks that its pages raise nothing, and ask only the site."""
    _, site = hosted
    site.requests.clear()
    site.errors.clear()
    yield site
    assert site.outside_requests() == []
    # anywidget says this of any widget that is slow to load, though ours go on to work.
    assert [e for e in site.errors if "Failed to initialize model" not in e.message] == []


@pytest.fixture(params=["lab", "site"])
def host(request, chromium):
    """A Jupyter server, and then the site, where a learner must meet the same behaviour."""
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def no_figures_left_open():
    yield
    pyplot.close("all")
