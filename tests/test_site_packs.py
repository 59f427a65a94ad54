"""The site's Python comes in packs: what goes into each, and how the rest comes later."""

import json
import zipfile

from curvelab.tools.site import grouping, packs
from curvelab.tools.site.grouping import File
from tests.browser import run

# No stage opens any of these: modules, compiled modules, data, a font and a package's metadata.
RARELY_USED = """import importlib.metadata, sqlite3, zoneinfo, IPython.terminal.embed
from matplotlib.textpath import TextPath
from scipy import ndimage
print(
    sqlite3.connect(":memory:").execute("select 6 * 7").fetchone()[0],
    ndimage.label([1, 0, 1])[1],
    zoneinfo.ZoneInfo("Asia/Kolkata"),
    len(TextPath((0, 0), "l", prop="DejaVu Serif")) > 4,
    any(file.name == "RECORD" for file in importlib.metadata.files("numpy")),
)"""
# It is imported late, and must still get the kernel's settings.
INSTALLER = """import piplite.cli
await piplite.install([])
print(piplite.piplite._PIPLITE_DISABLE_PYPI)"""


def files_of(*names):
    """Each name is "package:file", and a file's path is its name."""
    pairs = [name.split(":") for name in names]
    return {name: File(package, name, bytes(3_000_000)) for package, name in pairs}


def test_a_file_goes_where_no_stage_must_fetch_another_package_to_get_it():
    opened = {
        "os.pyc": "python",
        "mpmath-1.dist-info/METADATA": "python",
        "curvelab/__pycache__/a.cpython-314.pyc": "figure",
        "decimal.pyc": "pandas",
        "scipy/__init__.pyc": "scipy-special",
        "scipy/stats/a.pyc": "scipy-stats",
        "scipy/a.pyc": "scikit_learn",
        "mpmath/a.pyc": "sympy",
        "/dev/null": "sympy",
    }
    expected = {
        "python_stdlib:os.pyc": "python",
        "python_stdlib:decimal.pyc": "lessons",
        "python_stdlib:sqlite3/a.pyc": "python_stdlib-more-sqlite3",
        "curvelab:curvelab/__pycache__/a.cpython-314.pyc": "figure",
        "curvelab:curvelab/a.py": "figure",
        "scipy:scipy/__init__.pyc": "scipy-special",
        "scipy:scipy/stats/a.pyc": "scipy-stats",
        "scipy:scipy/a.pyc": "scipy-special",
        "scipy:scipy/signal/windows/a.pyc": "scipy-more-signal",
        "mpmath:mpmath-1.dist-info/METADATA": "python",
        "mpmath:mpmath-1.dist-info/RECORD": "metadata",
        "mpmath:mpmath/a.pyc": "sympy",
        "matplotlib:matplotlib/fonts/Serif.ttf": "font-Serif",
        "tqdm:tqdm/contrib/a.pyc": "tqdm-more",
    }
    found = grouping.by_stage(files_of(*expected), opened)
    assert dict(zip(expected, found.values())) == expected


def test_without_node_a_pack_is_a_package():
    files = files_of("python_stdlib:os.py", "curvelab:curvelab/a.py", "scipy:scipy.libs/a.so")
    assert list(grouping.by_package(files).values()) == ["python", "python", "scipy"]


def test_the_names_that_can_be_imported(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name in ("sklearn/a.py", "six.py", "fast.cpython-314.so", "six-1.dist-info/RECORD"):
            wheel.writestr(name, "")
    names = packs.importable_names([tmp_path / "a.whl"])
    assert names >= {"sklearn", "six", "fast", "math", "sys"}
    assert not names & {"six-1", "tkinter"}


def test_the_heaviest_lesson_leaves_room_for_jupyterlab_in_45_megabytes(built):
    index = json.loads((built / "python" / "index.json").read_bytes())
    main = {name: pack["size"] for name, pack in index["packs"].items() if "-more" not in name}
    spare = [name for name in main if name.startswith(("font-", "metadata"))]
    total = sum(size for name, size in main.items() if name not in spare)
    assert total - main["scikit_learn"] < 34e6  # lesson 17 uses all the others


def test_any_file_comes_when_it_is_opened_and_a_failure_can_be_tried_again(site, server):
    with site.running("import matplotlib.figure") as page:
        server.withheld.append("font-DejaVuSerif")
        assert "Could not load font" in run(page, RARELY_USED)
        server.withheld.clear()
        assert run(page, RARELY_USED) == "42 2 Asia/Kolkata True True\n"
        assert run(page, INSTALLER) == "True\n"
