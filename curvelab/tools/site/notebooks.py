"""A course's notebook, as the site publishes it."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

import nbformat

from curvelab.course import cells, lessons
from curvelab.course.live.outputs import at_rest
from curvelab.course.prediction import GUESSES
from curvelab.library.errors import InputError

from .course import Course, site_name

ABSENT = "(not in this course)"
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


def published(course: Course, name: str) -> Any:
    """The notebook as a Jupyter server would hand it over, less its author's guesses and state."""
    try:
        notebook = nbformat.reads(course.files[name].read_text("utf-8-sig"), as_version=4)
        edition = lessons.edition(notebook)
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{name} cannot be read as a notebook. Mend it, or move it.") from error
    notebook.nbformat_minor = 5  # the first to give cells ids
    notebook.metadata.pop("widgets", None)  # their state, which would hold a workbench's data
    notebook.metadata.update(METADATA | {lessons.STAMP: edition, "curvelab_lesson": name})

    absent = {path.name for path in lessons.with_glossary()} - course.files.keys()
    for index, cell in enumerate(notebook.cells):
        cell.metadata.pop(GUESSES, None)
        if not is_ours(cell):
            # By this form of id, a cell is the lesson's own, and so has no limit of time.
            # A workbench is saved under its cell's id, so no two notebooks may share one.
            cell.id = f"cell-00-{zlib.crc32((name + cell.get('id', str(index))).encode())}"
        if cell.cell_type == "markdown":
            cell.source = _relinked(cell.source, absent)
        if cell.cell_type == "code":
            cell.metadata.trusted = True  # JupyterLite has no signatures, and trusts this
            for output in cell.outputs:
                with suppress(AttributeError):  # printed text has no data
                    output.data = at_rest(output.data)
    return notebook


def is_ours(cell: Any) -> bool:
    """Whether the cell came with one of curvelab's lessons."""
    return bool(re.fullmatch(r"cell-\d{2,}", cell.get("id", ""))) or cells.is_exercise(cell)


def _relinked(markdown: str, absent: set[str]) -> str:
    """With each link to a file under its name on the site, and none to an absent lesson."""

    def replace(link: re.Match[str]) -> str:
        words, target, ending = link.groups()
        if target in absent:
            return f"{words} {ABSENT}"
        name = unquote(target)
        return (
            link[0] if site_name(name) == name else f"[{words}]({quote(site_name(name))}{ending})"
        )

    return re.sub(r"\[([^][]*)\]\(([^#():?]+)(#[^()]*|)\)", replace, markdown)


def code_cells(notebook: Any) -> Iterator[Any]:
    return (cell for cell in notebook.cells if cell.cell_type == "code")
