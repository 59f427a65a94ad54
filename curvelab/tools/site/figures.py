"""Find a course's explorers, for its demo and for links to one figure. `show.py` opens them."""

import re
import subprocess
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from curvelab.course.live.outputs import at_rest
from curvelab.tools.demo import course_explorers

from .notebooks import code_cells, is_ours

PREFIX = "Explorer: "  # of an explorer's output, as plain text
TIME_LIMIT = 120  # seconds for a cell
SHOW_SCRIPT = "from curvelab.tools.demo.user_file import explorers_of\ndisplay(*explorers_of({!r}))"


@dataclass(frozen=True)
class Figure:
    """One of curvelab's explorers has only a title. Any other is made by running part of a file."""

    title: str  # in the demo's menu. With none, it is not listed there
    file: str = ""
    cells: int = 0  # how many of the file's code cells are run
    description: str = ""  # which tells it from the file's other explorers


def _explorers_in(cell: Any) -> list[Any]:
    return [o for o in cell.outputs if o.get("data", {}).get("text/plain", "").startswith(PREFIX)]


def run(folder: Path, notebooks: dict[str, Any]) -> Iterator[str]:
    """Run a teacher's files that may start an explorer, and save its picture in its cell.

    `folder` is a scratch copy of the published files. A script joins `notebooks`, as one cell.
    Yields a line for each cell that fails.
    """
    scripts = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.py")}
    for name in sorted(name for name, code in scripts.items() if b"Explorer(" in code):
        cell = nbformat.v4.new_code_cell(SHOW_SCRIPT.format(Path(name).name))
        notebooks[name] = nbformat.v4.new_notebook(cells=[cell])
    # A notebook may also get its explorer from a module.
    words = [r"Explorer\(", r"\bexplore\b"]
    words += [re.escape(Path(n).stem) for n, code in scripts.items() if b"xplore" in code]

    for name, notebook in notebooks.items():
        own_code = "\n".join(cell.source for cell in code_cells(notebook) if not is_ours(cell))
        if not re.search("|".join(words), own_code):
            continue
        fresh = NotebookClient(
            nbformat.from_dict(notebook),
            kernel_name="python3",
            allow_errors=True,
            timeout=TIME_LIMIT,
            interrupt_on_timeout=True,
            resources={"metadata": {"path": (folder / name).parent}},
        ).execute(stderr=subprocess.DEVNULL)
        for number, (cell, ran) in enumerate(zip(code_cells(notebook), code_cells(fresh)), start=1):
            if not _explorers_in(cell):
                cell.outputs += [o | {"data": at_rest(o.data)} for o in _explorers_in(ran)]
                cell.outputs = nbformat.from_dict(cell.outputs)
            for error in (output for output in ran.outputs if output.output_type == "error"):
                yield f"{name}: code cell {number} fails here, with {error.ename}: {error.evalue}"


def find(notebooks: dict[str, Any]) -> dict[str, Figure]:
    """Each explorer, by its name in a link. That name is also put in its output's metadata."""
    ours = {make.__name__: Figure(title) for title, make in course_explorers().items()}
    used = {"workbench"}
    figures: dict[str, Figure] = {}
    for file, notebook in notebooks.items():
        for number, cell in enumerate(code_cells(notebook), start=1):
            plain_call = re.search(r"\bexplore\.(\w+)\(\)\s*$", cell.source)
            for output in _explorers_in(cell):
                if plain_call and plain_call[1] in ours:
                    name = plain_call[1]
                    used.add(name)
                else:
                    name = _free_name(file, {*figures, *ours, "demo"})
                    description = output.data["text/plain"].removeprefix(PREFIX)
                    title = (
                        ""
                        if is_ours(cell)
                        else f"{name}: {textwrap.shorten(description, 50, placeholder='…')}"
                    )
                    figures[name] = Figure(title, file, number, description)
                output.metadata.curvelab_figure = name
    return {name: ours[name] for name in ours if name in used} | figures


def _free_name(file: str, taken: set[str]) -> str:
    """The file's name with no ending, and then NAME-2 and so on."""
    stem = file.rpartition(".")[0]
    names = (f"{stem}-{k}" if k > 1 else stem for k in count(1))
    return next(name for name in names if name not in taken)
