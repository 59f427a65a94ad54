"""A course's notebook, as the site publishes it."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

import nbformat

from curvelab.course import cells, lessons
from curvelab.course.live.outputs import WIDGET, at_rest
from curvelab.course.prediction import GUESSES
from curvelab.library.errors import InputError

from .course import Course, site_name

NEEDS_PYTHON = "Run the lesson to see this output."
LINK = re.compile(r"\[([^][]*)\]\(([^#():?]+)(#[^()]*|)\)")  # its words, a file, and a #fragment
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

    for index, cell in enumerate(notebook.cells):
        cell.metadata.pop(GUESSES, None)
        if not _is_ours(cell):
            # By this form of id, a cell is the lesson's own, and so has no limit of time.
            # A workbench is saved under its cell's id, so no two notebooks may share one.
            cell.id = f"cell-00-{zlib.crc32((name + cell.get('id', str(index))).encode())}"
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(partial(_relinked, course, name), cell.source)
        if cell.cell_type == "code":
            cell.metadata.trusted = True  # JupyterLite has no signatures, and trusts this
            for output in cell.outputs:
                _remove_widget(output)
    return notebook


def _remove_widget(output: Any) -> None:
    """Ours leave a picture or a question. Any other would leave only its Python name."""
    if WIDGET in output.get("data", {}):
        output.data = at_rest(output.data) if len(output.data) > 2 else {"text/plain": NEEDS_PYTHON}


def _is_ours(cell: Any) -> bool:
    """Whether the cell came with one of curvelab's lessons."""
    return bool(re.fullmatch(r"cell-\d{2,}", cell.get("id", ""))) or cells.is_exercise(cell)


def _relinked(course: Course, notebook: str, link: re.Match[str]) -> str:
    """The link under its file's name on the site, or its words alone if its lesson is absent."""
    words, written, fragment = link.groups()
    name = site_name(unquote(written))
    folder = posixpath.dirname(notebook)
    lesson = posixpath.basename(name)
    is_lesson = lesson in [path.name for path in lessons.with_glossary()]
    if is_lesson and posixpath.normpath(posixpath.join(folder, name)) not in course.files:
        # It may have been moved or renamed. It is then known by its exercises.
        check = f'cl.check(\\"{lesson[:2]}-'.encode()
        copies = [n for n in course.notebooks if n.endswith(lesson)]
        copies += [n for n in course.notebooks if check in course.files[n].read_bytes()]
        if not copies:
            return f"{words} {ABSENT}"
        name = posixpath.relpath(copies[0], folder or ".")
    return link[0] if name == unquote(written) else f"[{words}]({quote(name)}{fragment})"


def code_cells(notebook: Any) -> Iterator[Any]:
    return (cell for cell in notebook.cells if cell.cell_type == "code")
