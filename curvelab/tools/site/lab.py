"""JupyterLite, with the lessons in it and set up to use the site's Python."""

import json
import shutil
import sys
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_path

from curvelab.library.errors import InputError

from . import wheels

HERE = Path(__file__).parent
KERNEL = "@jupyterlite/pyodide-kernel-extension"
# Our two extensions, by name.
EXTENSIONS = {"curvelab": HERE.parent / "labextension", "curvelab-site": HERE / "extension"}
DEMO_STYLE = HERE.parent / "demo" / "template" / "demo.css"
# In the address of each of our scripts and styles, so that a cache cannot mix two deployments'.
_PATHS = [*HERE.glob("python/*"), *HERE.parent.glob("**/*extension/static/*"), DEMO_STYLE]
_CONTENT = b"".join(path.read_bytes() for path in sorted(_PATHS))
CACHE_KEY = sha256(_CONTENT + version("jupyterlite-pyodide-kernel").encode()).hexdigest()[:12]
SCRIPTS = f"extensions/curvelab-site/{CACHE_KEY}"
# Each piece of JupyterLite's lab/index.html that we change, and what it becomes.
PAGE_EDITS = {
    "<html>": '<html lang="en">',
    "<head>": f"""<head>
    <link rel="icon" href="../icon.svg">
    <link rel="stylesheet" href="../{SCRIPTS}/style.css">
    <link rel="stylesheet" href="../{SCRIPTS}/demo.css">""",
    "<title>JupyterLite<": "<title>curvelab<",
    '<meta charset="utf-8">': f"""<meta charset="utf-8">
    <script src="../{SCRIPTS}/storage.js"></script>
    <script src="../python/page.js?{CACHE_KEY}"></script>""",
    '<link rel="manifest" href="../manifest.webmanifest">': "",  # it offers to install JupyterLite
    "Loading JupyterLite...": "Opening the course…",
}
KERNEL_FILES = f"extensions/{KERNEL}/static"
WORKER = f"{KERNEL_FILES}/comlink.worker.*.js"
# The names that our scripts and settings replace, wrap or call, by the files that must have them.
REQUIRED_NAMES = {
    "build/*.js": """service-worker.js enableCache getRegistrations pushState IServiceWorkerManager
        @jupyterlab/notebook-extension:cell-executor workspacesStorageDrivers
        @jupyterlite/application-extension:opener IKernelClient contentsStorageName""",
    "service-worker.js": "enableCache",
    WORKER: "loadPyodide loadPyodideOptions _kernelMessage",
    f"{KERNEL_FILES}/*.js": "comlink.worker kernelId pyodideUrl disablePyPIFallback .enabled",
    f"{KERNEL_FILES}/pypi/all.json": "ipykernel- piplite- pyodide_kernel-",
    "extensions/@jupyter-widgets/jupyterlab-manager/static/*.js": "registerWidgetManager",
}
# The kernel would install whichever of these it is not told that it has.
PREINSTALLED = "comm ipykernel ipython jedi micropip piplite pyodide-kernel"
SETTINGS = {
    "appName": "curvelab",
    "exposeAppInBrowser": True,
    "faviconUrl": "./icon.svg",
    "disabledExtensions": [
        "@jupyterlab/notebook-extension:cell-executor",  # extension/ has its own
        "@jupyterlite/application-extension:opener",  # and its own way to open a link's lesson
        "@jupyterlite/application-extension:mode-support",  # it would add to the address
        "@jupyterlab/terminal-extension",
    ],
    # A link opens its own lesson. Reopening the last visit's too would start a Python for each.
    "enableMemoryStorage": True,
    "workspacesStorageDrivers": ["memoryStorageDriver"],
    "litePluginSettings": {
        f"{KERNEL}:kernel": {
            "pyodideUrl": f"./python/start.js?{CACHE_KEY}",
            "disablePyPIFallback": True,
            "loadPyodideOptions": {"packages": PREINSTALLED.split()},
        }
    },
    "settingsOverrides": {
        "@jupyterlab/notebook-extension:tracker": {
            "kernelShutdown": True,
            "autoStartDefaultKernel": True,
        },
        "@jupyterlab/statusbar-extension:plugin": {"visible": False},
        "@jupyterlab/docmanager-extension:plugin": {"renameUntitledFileOnSave": False},
    },
}


def extension_folder(extension: str) -> Path:
    """The folder of a JupyterLab extension in this environment."""
    for folder in jupyter_path("labextensions", extension):
        if Path(folder).is_dir():
            return Path(folder)
    raise InputError(f"The JupyterLab extension {extension} is missing. Install curvelab again.")


def kernel_wheels() -> list[Path]:
    """The Python half of JupyterLite's kernel."""
    folder = extension_folder(KERNEL) / "static" / "pypi"
    return [
        next(folder.glob(f"{name}-*.whl")) for name in ("ipykernel", "piplite", "pyodide_kernel")
    ]


def write(work: Path, site: Path) -> None:
    """Build JupyterLite into `site`. `work` is the builder's folder, with the course in files/."""
    for name, folder in EXTENSIONS.items():
        package = json.loads((folder / "package.json").read_bytes())
        package["jupyterlab"]["_build"]["load"] = f"{CACHE_KEY}/remoteEntry.js"
        scripts = shutil.copytree(folder / "static", work / name / CACHE_KEY)
        shutil.copy(EXTENSIONS["curvelab"] / "static" / "remoteEntry.js", scripts)
        _write_json(work / name / "package.json", package)
    shutil.copy(DEMO_STYLE, work / "curvelab-site" / CACHE_KEY)
    third_party = map(
        extension_folder, [KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget"]
    )
    build_config = {
        "apps": ["lab"],
        "federated_extensions": [*map(str, [*third_party, *map(work.joinpath, EXTENSIONS)])],
        "ignore_contents": [],  # it would drop Untitled.ipynb, or a folder called lib
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(site),
    }
    _write_json(work / "jupyter_lite_config.json", {"LiteBuildConfig": build_config})
    _write_json(work / "jupyter-lite.json", {"jupyter-config-data": SETTINGS})
    (work / "lab").mkdir()
    _write_json(
        work / "lab" / "jupyter-lite.json", {"jupyter-config-data": {"mode": "single-document"}}
    )
    wheels.run_tool("JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], cwd=work)

    check_required_names(site)
    edit_page(site / "lab" / "index.html")
    # The worker that page.js starts early: our loader of Python, then the kernel's own script.
    worker = next(site.glob(WORKER)).relative_to(site)
    script = f'import "./start.js?{CACHE_KEY}";\nimport "../{worker.as_posix()}";\n'
    (site / "python").mkdir()
    (site / "python" / "worker.js").write_text(script, "utf-8")


def check_required_names(site: Path) -> None:
    """Fail the build, and not a learner's page, if JupyterLite has dropped a name that we use."""
    for pattern, names in REQUIRED_NAMES.items():
        text = "".join(path.read_text("utf-8") for path in site.glob(pattern))
        for name in names.split():
            _require(name, text, pattern)


def edit_page(page: Path) -> None:
    """Make each of PAGE_EDITS, or fail if one finds nothing to edit."""
    text = page.read_text("utf-8")
    for old, new in PAGE_EDITS.items():
        _require(old, text, "lab/index.html")
        text = text.replace(old, new)
    page.write_text(text, "utf-8")


def _require(part: str, text: str, files: str) -> None:
    if part not in text:
        raise InputError(
            f"Could not find {part} in JupyterLite's {files}, and the site relies on it. Install "
            'the tested versions: python -m pip install -c constraints.txt ".[site]"'
        )


def _write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1), "utf-8")
