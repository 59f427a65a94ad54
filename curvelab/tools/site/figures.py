"""Find a course's explorers, for its demo and for links to one figure. `show.py` opens them."""

import re
import subprocess
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from curvelab.course import lessons
from curvelab.course.live.outputs import at_rest
from curvelab.tools.demo import course_explorers

from .notebooks import code_cells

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


@cache
def _our_code() -> set[str]:
    """The cells of curvelab's lessons, whose explorers' pictures are known to be current."""
    ours = (nbformat.read(path, as_version=4) for path in lessons.paths())
    return {cell.source for notebook in ours for cell in code_cells(notebook)}


def _explorers_in(cell: Any) -> list[Any]:
    return [o for o in cell.outputs if o.get("data", {}).get("text/plain", "").startswith(PREFIX)]


def run(folder: Path, notebooks: dict[str, Any]) -> Iterator[str]:
    """Run a teacher's files that may start an explorer, and save its picture in its cell.

    `folder` is a scratch copy of the published files. A script joins `notebooks`, as one cell.
    Yields a line for each cell that fails.
    """
    scripts = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.py")}
    for name, code in sorted(scripts.items()):
        is_in_package = (folder / name).with_name("__init__.py").exists()
        if b"Explorer(" in code and not is_in_package:
            cell = nbformat.v4.new_code_cell(SHOW_SCRIPT.format(Path(name).name))
            notebooks[name] = nbformat.v4.new_notebook(cells=[cell])
    # A notebook may also get its explorer from a module.
    words = [r"Explorer\(", r"\bexplore(\.\w| import)"]
    modules = [Path(name).with_suffix("") for name, code in scripts.items() if b"xplore" in code]
    words += [rf"(from|import) .*\b{re.escape(part)}\b" for path in modules for part in path.parts]

    for name, notebook in notebooks.items():
        own_code = "\n".join(
            cell.source for cell in code_cells(notebook) if cell.source not in _our_code()
        )
        if name.endswith(".py") or re.search("|".join(words), own_code):
            yield from (
                f"{name}: {line}" for line in _run_notebook(notebook, (folder / name).parent)
            )


def _run_notebook(notebook: Any, folder: Path) -> Iterator[str]:
    fresh = nbformat.from_dict(notebook)
    options: dict[str, Any] = {
        "allow_errors": True,
        "timeout": TIME_LIMIT,
        "interrupt_on_timeout": True,
    }
    client = NotebookClient(
        fresh, kernel_name="python3", resources={"metadata": {"path": folder}}, **options
    )
    try:
        client.execute(stderr=subprocess.DEVNULL)
    except DeadKernelError:
        yield "Python ended while it was running"
    for number, (cell, ran) in enumerate(zip(code_cells(notebook), code_cells(fresh)), start=1):
        if shown := _explorers_in(ran):  # so they match what a link will show
            cell.outputs = [o for o in cell.outputs if o not in _explorers_in(cell)] + shown
        for output in ran.outputs:
            if output in shown:
                output.data = at_rest(output.data)
            elif output.output_type == "error":
                yield f"code cell {number} fails here, with {output.ename}: {output.evalue}"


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
                        if cell.source in _our_code()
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
