"""What differs in the browser's Python. `python/start.js` sets it up as each kernel starts."""

import gzip
import importlib
import inspect
import json
import math
import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from itertools import filterfalse
from types import FrameType, SimpleNamespace
from typing import Any

from curvelab.library.errors import InputError

# Slow to import, and sure to run no code of a learner's or a teacher's.
AHEAD = "pandas scipy sklearn sympy"
# Given a file's address within the site, and words to show meanwhile, this waits for its bytes.
_download: Callable[[str, str], Any]


def fetch(address: str, name: str) -> bytes:
    """One of the site's gzipped files."""
    content = _download(address, f"Loading {name}…")
    if not content:
        raise InputError(
            f"Could not load {name} from the course's site. Check your connection, and run the "
            "cell again. If that fails, reload the page: your work is saved."
        )
    return gzip.decompress(content.to_bytes())


def fetch_on_open(files: Any, download: Callable[[str, str], Any], index: str) -> None:
    """Fetch a file's pack when it is first opened, whether by a cell or by a slider's callback.

    `files` is from `python/files.js`. `index` is JSON: each pack's file, size and needs.
    """
    global _download
    _download = download
    packs = json.loads(index)

    def fill(path: str) -> None:
        if not (wanted := files.packOf(os.path.normpath(path))):
            return
        for name in filterfalse(files.isUnpacked, [*packs[wanted]["needs"], wanted]):
            label = f"{wanted.split('-')[0]} ({math.ceil(packs[name]['size'] / 1e6)} MB)"
            content = fetch(f"python/{packs[name]['file']}", label)
            files.unpack(name, importlib.import_module("pyodide.ffi").to_js(content))

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            fill(os.fsdecode(arguments[0]))
        elif event == "import" and arguments[1]:  # a compiled module, which Python does not open
            fill(arguments[1])

    sys.addaudithook(on_event)


def import_kernel() -> None:
    """Import JupyterLite's kernel, without two slow imports that few notebooks have a use for."""
    # IPython imports its whole terminal for the sake of `embed`, which a browser cannot run.
    terminal = "IPython.terminal.embed"
    sys.modules[terminal] = SimpleNamespace(embed=None)  # type: ignore[assignment]
    importlib.import_module("pyodide_kernel")
    del sys.modules[terminal]

    # The kernel only writes its settings into piplite's one module. `%pip` calls `install`.
    installer = "piplite.piplite"
    settings: Any = SimpleNamespace()

    def install(*arguments: Any, **options: Any) -> Any:
        if sys.modules[installer] is settings:
            del sys.modules[installer]
            vars(importlib.import_module(installer)).update(vars(settings))
        return sys.modules[installer].install(*arguments, **options)

    package: Any = module_from_spec(PathFinder.find_spec("piplite"))  # type: ignore[arg-type]
    package.piplite = settings
    package.install = install
    sys.modules |= {"piplite": package, installer: settings}


def import_matplotlib() -> None:
    """It cleans the same docstrings thousands of times as it is imported, so remember them."""
    cleandoc = inspect.cleandoc
    inspect.cleandoc = cache(cleandoc)
    importlib.import_module("matplotlib.figure")
    inspect.cleandoc = cleandoc


def import_ahead(comm: Any, message: dict[str, Any]) -> None:
    """Import the packages that the page names, before a cell needs them."""
    for name in set(AHEAD.split()).intersection(message["content"]["data"]["names"]):
        with suppress(InputError):  # the learner's own cell will try again, and say so
            importlib.import_module(name)


def interrupt(_: int, frame: FrameType | None) -> None:
    """Stop a cell's own code. The page signals again and again, so any other moment can pass.

    An import is left to finish, since half a package would stay broken until a restart.
    """
    modules = {caller.f_globals.get("__name__") for caller, _ in traceback.walk_stack(frame)}
    if "__main__" in modules and not modules & {"importlib._bootstrap", "_frozen_importlib"}:
        raise KeyboardInterrupt


def sleep(seconds: float) -> None:
    """In place of Pyodide's own, during which no interrupt is seen."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def prepare() -> None:
    """Set up a new kernel, once the packs of the start have come."""
    from curvelab.course import datasets

    datasets.fetch_from_site = fetch
    signal.signal(signal.SIGINT, interrupt)
    time.sleep = sleep  # type: ignore[assignment]

    shell = importlib.import_module("pyodide_kernel").ipython_shell
    shell.Completer.use_jedi = False  # it reads source, and the site has bytecode
    shell.kernel.comm_manager.register_target("curvelab-import", import_ahead)
    # scikit-learn 1.8 says this of C=np.inf, which is its own way to ask for no penalty.
    warnings.filterwarnings("ignore", "Setting penalty=None will ignore the C")
    # Each look in the learner's folder is a request to the page, so look there last.
    sys.path[:] = [*filter(None, sys.path), ""]

    # Do the slow part of any lesson's first figure while the learner reads.
    for module in ("library.fitting", "course.live.explorer"):
        importlib.import_module(f"curvelab.{module}")
