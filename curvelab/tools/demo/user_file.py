"""Run a teacher's notebook or script with its output hidden, and show its explorers in the demo."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib import pyplot

from curvelab.course.live.explorer import Explorer
from curvelab.library.errors import InputError

from . import Demo


def read_cells(path: Path) -> list[str]:
    """The source of each code cell. A script is one cell."""
    if path.suffix.lower() not in (".ipynb", ".py"):
        raise InputError(f"The demo takes a notebook (.ipynb) or a .py file, not {path.name}.")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix.lower() == ".py":
            return [text]
        cells = json.loads(text)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path.name} cannot be read as a {path.suffix} file.") from error


def show(file: str) -> Any:
    """The demo of the file's explorers, or a notice that says why there is none."""
    try:
        explorers = explorers_of(file)
        if not explorers:
            raise InputError(
                f"{Path(file).name} starts no explorer. Make one with ex = cl.Explorer(...), "
                "and end with ex.start(update)."
            )
    except InputError as error:
        notice = f"{error}\n\nMend the file, save it, and reload this page."
        return widgets.Label(notice).add_class("curvelab-notice")
    return Demo(
        {f"{n}. {explorer.live.description}": explorer for n, explorer in enumerate(explorers, 1)}
    )


def explorers_of(
    file: str | Path, cells: int | None = None, failures: list[str] | None = None
) -> list[Explorer]:
    """Run the file, or so many of its code cells, and return the explorers that it starts.

    Given a list for `failures`, it notes each cell that fails there, and goes on.
    """
    constructed: list[Any] = []
    widgets.Widget.on_widget_constructed(constructed.append)
    try:
        with capture_output():
            for failure in _run_file(Path(file).resolve(), cells):
                if failures is None:
                    raise InputError(failure)
                failures.append(failure)
    finally:
        widgets.Widget.on_widget_constructed(None)
        pyplot.close("all")  # or the kernel would add the file's other plots to the page
    return [each for each in constructed if isinstance(each, Explorer) and each.running]


def _run_file(path: Path, count: int | None) -> Iterator[str]:
    """Run it as Jupyter would, in its own folder and with % commands. Yields each failure."""
    cells = read_cells(path)
    shell = InteractiveShell.instance()
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    shell.user_ns["__file__"] = str(path)
    for number, source in enumerate(cells[:count], start=1):
        location = f"Code cell {number} of {path.name}" if len(cells) > 1 else path.name
        try:
            exec(compile(shell.transform_cell(source), location, "exec"), shell.user_ns)
        except (Exception, SystemExit) as error:
            yield f"{location} failed.\n{type(error).__name__}: {error}"
