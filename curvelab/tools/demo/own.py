"""Run a teacher's notebook or script out of sight, and show its explorers in the demo."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib import pyplot

from curvelab.course.live.explorer import Explorer
from curvelab.library.errors import InputError
from curvelab.tools.demo import Demo


def code_of(path: Path) -> list[str]:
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
        explorers = _explorers_of(Path(file))
    except InputError as error:
        notice = f"{error}\n\nMend the file, save it, and reload this page."
        return widgets.Label(notice).add_class("curvelab-notice")
    return Demo({f"{k}. {each.live.description}": each for k, each in enumerate(explorers, 1)})


def _explorers_of(path: Path) -> list[Explorer]:
    made: list[Any] = []
    widgets.Widget.on_widget_constructed(made.append)
    try:
        with capture_output():
            _run(path)
    finally:
        widgets.Widget.on_widget_constructed(None)
        pyplot.close("all")  # or the kernel would add the file's other plots to the page
    explorers = [each for each in made if isinstance(each, Explorer) and each.running]
    if not explorers:
        raise InputError(
            f"{path.name} starts no explorer. Make one with ex = cl.Explorer(...), "
            "and end with ex.start(update)."
        )
    return explorers


def _run(path: Path) -> None:
    """Run the file as Jupyter would: in its own folder, and with IPython's % commands."""
    cells, shell = code_of(path), InteractiveShell.instance()
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    shell.user_ns["__file__"] = str(path)
    for number, source in enumerate(cells, start=1):
        place = f"Code cell {number} of {path.name}" if len(cells) > 1 else path.name
        try:
            exec(compile(shell.transform_cell(source), place, "exec"), shell.user_ns)
        except (Exception, SystemExit) as error:
            raise InputError(f"{place} failed.\n{type(error).__name__}: {error}") from error
