"""JupyterLite, with the lessons in it and set up to use the site's Python."""

import json
import re
import shutil
import sys
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from jupyter_core.paths import jupyter_path

from curvelab.course import lessons
from curvelab.library.errors import InputError
from curvelab.tools.site import wheels

HERE = Path(__file__).parent
KERNEL = "@jupyterlite/pyodide-kernel-extension"
# In the address of each script that starts Python, so that a cache cannot mix two deployments'.
_SCRIPTS = b"".join(path.read_bytes() for path in sorted((HERE / "python").iterdir()))
EDITION = sha256(_SCRIPTS + version("jupyterlite-pyodide-kernel").encode()).hexdigest()[:12]
HEAD = """<head>
    <link rel="icon" href="../icon.svg">
    <link rel="stylesheet" href="../extensions/curvelab-site/static/style.css">
    <link rel="stylesheet" href="../extensions/curvelab-site/static/demo.css">"""
# The kernel would install whichever of these it is not told that it has.
PRESENT = "comm ipykernel ipython jedi micropip piplite pyodide-kernel"
SETTINGS = {
    "appName": "curvelab",
    "exposeAppInBrowser": True,
    "faviconUrl": "./icon.svg",
    "disabledExtensions": [
        "@jupyterlab/notebook-extension:cell-executor",  # extension/ has its own
        "@jupyterlab/terminal-extension",
    ],
    # A link opens its own lesson. Reopening the last visit's too would start a Python for each.
    "enableMemoryStorage": True,
    "workspacesStorageDrivers": ["memoryStorageDriver"],
    "litePluginSettings": {
        f"{KERNEL}:kernel": {
            "pyodideUrl": f"./python/start.js?{EDITION}",
            "disablePyPIFallback": True,
            "loadPyodideOptions": {"packages": PRESENT.split()},
        }
    },
    "settingsOverrides": {
        "@jupyterlab/notebook-extension:tracker": {
            "kernelShutdown": True,
            "autoStartDefaultKernel": True,
        },
        "@jupyterlab/docmanager-extension:plugin": {"renameUntitledFileOnSave": False},
    },
}
# As the kernel reports them. JupyterLab would count any difference as the learner's edit.
METADATA = {
    "kernelspec": {"name": "python", "display_name": "Python (Pyodide)", "language": "python"},
    "language_info": {
        "codemirror_mode": {"name": "python", "version": 3},
        "file_extension": ".py",
        "mimetype": "text/x-python",
        "name": "python",
        "nbconvert_exporter": "python",
        "pygments_lexer": "ipython3",
        "version": "3.8",
    },
}


def installed(extension: str) -> Path:
    for folder in jupyter_path("labextensions", extension):
        if Path(folder).is_dir():
            return Path(folder)
    raise InputError(f"The JupyterLab extension {extension} is missing. Install curvelab again.")


def kernel_wheels() -> list[Path]:
    folder = installed(KERNEL) / "static" / "pypi"
    return [
        next(folder.glob(f"{name}-*.whl")) for name in ("ipykernel", "piplite", "pyodide_kernel")
    ]


def write(work: Path, site: Path) -> None:
    """`work` is an empty folder for the builder's own files."""
    (work / "files").mkdir()
    for lesson in lessons.paths():
        _write_json(work / "files" / lesson.name, _for_site(lesson))
    ours = shutil.copytree(HERE / "extension", work / "curvelab-site")
    shutil.copy(HERE.parent / "labextension" / "static" / "remoteEntry.js", ours / "static")
    shutil.copy(HERE.parent / "demo" / "template" / "demo.css", ours / "static")
    theirs = map(installed, [KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget"])
    builder = {
        "apps": ["lab"],
        "federated_extensions": [*map(str, [*theirs, HERE.parent / "labextension", ours])],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(site),
    }
    _write_json(work / "jupyter_lite_config.json", {"LiteBuildConfig": builder})
    _write_json(work / "jupyter-lite.json", {"jupyter-config-data": SETTINGS})
    wheels.run("JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], cwd=work)

    page = site / "lab" / "index.html"
    first = '<meta charset="utf-8">'
    text = page.read_text("utf-8").replace("<head>", HEAD).replace("JupyterLite<", "curvelab<")
    text = text.replace(first, f'{first}\n    <script src="../python/page.js?{EDITION}"></script>')
    text = re.sub(r'<link rel="manifest".*', "", text)  # it offers to install JupyterLite
    page.write_text(text.replace("Loading JupyterLite...", "Opening the course…"), "utf-8")
    worker = next((site / "extensions" / KERNEL).rglob("comlink.worker.*.js")).relative_to(site)
    script = f'import "./start.js?{EDITION}";\nimport "../{worker.as_posix()}";\n'
    (site / "python").mkdir()
    (site / "python" / "worker.js").write_text(script, "utf-8")


def _for_site(lesson: Path) -> Any:
    """As a Jupyter server would hand it over, with each text in one piece."""
    notebook = nbformat.reads(lessons.stamped(lesson).decode(), as_version=4)
    notebook["metadata"].update(METADATA)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":  # JupyterLite has no signatures, and trusts this
            cell["metadata"]["trusted"] = True
    return notebook


def _write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1), "utf-8")
