"""Gather Pyodide's runtime, and a wheel of each package that the course imports."""

import json
import os
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import pooch

from curvelab.course.datasets import TIMEOUT, DownloadError
from curvelab.library.errors import InputError

# JupyterLite's kernel 0.8.8 expects Pyodide 314.0.8. This release has the same ABI, and is the one
# that the site's tests have been run with.
VERSION = "314.0.3"
ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
LOCK = "pyodide-lock.json"
# The interpreter itself, and with it the standard library.
INTERPRETER = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"]
RUNTIME = [*INTERPRETER, "python_stdlib.zip"]
FROM_PYODIDE = "ipython matplotlib micropip pandas scikit-learn scipy sympy tqdm typing-extensions"
# Pyodide has none of these, or only an older one.
FROM_PIP = """anywidget chardet comm ipywidgets lazy-loader olefile psygnal python-calamine
tzdata uncertainties"""
# The public modules that have no file, since they are part of the interpreter.
BUILT_IN = """array atexit binascii builtins cmath errno faulthandler fcntl gc itertools js marshal
math mmap posix pyexpat pyodide_js select sys termios time unicodedata zlib"""
PACKAGE = Path(__file__).parents[2]


def pyodide_file(name: str, sha256: str | None = None) -> Path:
    """One of Pyodide's files: from the folder in CURVELAB_PYODIDE, or downloaded to a cache."""
    if folder := os.environ.get("CURVELAB_PYODIDE"):
        path = Path(folder).expanduser().resolve() / name
        if not path.is_file():
            raise InputError(f"CURVELAB_PYODIDE should hold Pyodide {VERSION}, but has no {path}.")
        if sha256 and pooch.file_hash(str(path)) != sha256:
            raise InputError(f"{path} does not have the checksum that Pyodide's lock file gives.")
        return path
    pooch.get_logger().setLevel("WARNING")
    cache = pooch.os_cache("curvelab") / f"pyodide-{VERSION}"
    download = pooch.HTTPDownloader(timeout=TIMEOUT)
    try:
        return Path(pooch.retrieve(ADDRESS + name, sha256, name, cache, downloader=download))
    except ValueError:
        cause = "it did not have the checksum that Pyodide's lock file gives"
    except OSError as error:
        cause = type(error).__name__
    raise DownloadError(
        f"Could not download {ADDRESS}{name} ({cause}). Try again, "
        f"or set CURVELAB_PYODIDE to a folder that holds Pyodide {VERSION}."
    )


def read_lock() -> dict[str, Any]:
    """The lock file's `info` on the platform, and the `wheels` that the course needs."""
    path = pyodide_file(LOCK)
    try:
        lock = json.loads(path.read_bytes())
        return {"info": lock["info"], "wheels": _wheel_checksums(lock, FROM_PYODIDE.split())}
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} is not Pyodide's lock file.") from None


def _wheel_checksums(lock: dict[str, Any], names: list[str]) -> dict[str, str]:
    """The checksum of each wheel that these packages need, by its file's name."""
    found: dict[str, str] = {}
    for name in names:
        entry = lock["packages"][name.lower().replace("_", "-")]
        found |= {entry["file_name"]: entry["sha256"]} | _wheel_checksums(lock, entry["depends"])
    return found


def from_pip(lock: dict[str, Any], folder: Path) -> list[Path]:
    """Download the FROM_PIP wheels into the folder, which pip creates.

    None is newer than the one installed here, whose JavaScript half goes into the site.
    """
    info = lock["info"]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"--dest={folder}"]
    command += ["--only-binary=:all:", f"--python-version={info['python']}"]
    command += [f"--platform=pyemscripten_{info['abi_version']}_wasm32"]
    run_tool("pip", [*command, *(f"{name}<={metadata.version(name)}" for name in FROM_PIP.split())])
    return sorted(folder.glob("*.whl"))


def curvelab_wheel(folder: Path) -> Path:
    """This copy of curvelab, laid out as a wheel."""
    path = folder / "curvelab-site.whl"
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as wheel:
        for file in sorted(PACKAGE.rglob("*")):
            if file.is_file() and file.suffix not in (".pyc", ".ipynb"):
                wheel.write(file, file.relative_to(PACKAGE.parent))
    return path


def run_tool(tool: str, command: list[Any], **settings: Any) -> None:
    """Run a build tool quietly. If it fails, the end of its output is the error."""
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **settings
    )
    if result.returncode:
        lines = [line[:200] for line in (result.stderr or result.stdout).strip().splitlines()[-8:]]
        raise InputError("\n  ".join([f"{tool} failed, and said:", *lines]))
