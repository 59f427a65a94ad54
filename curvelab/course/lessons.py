"""Find the lessons, and copy them in the learner's or the solved edition."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from curvelab.course.cells import BLANK as BLANK
from curvelab.course.cells import with_exercises


def paths() -> list[Path]:
    package = Path(__file__).parents[1]
    folder = package / "notebooks"  # where a wheel has them; a checkout has them one level up
    return sorted(
        (folder if folder.is_dir() else package.parent / "notebooks").glob("[0-9]*.ipynb")
    )


def copy_to(folder: Path, solved: bool = False) -> list[Path]:
    """Copy each lesson that the folder lacks. Returns the new files, which Jupyter trusts."""
    folder.mkdir(parents=True, exist_ok=True)
    copied = {}
    for lesson in paths():
        content = lesson.read_bytes()
        if solved:
            notebook = with_exercises(json.loads(content), lesson.stem, solved=True)
            content = json.dumps(notebook, indent=1).encode()
        try:
            with open(folder / lesson.name, "xb") as file:
                file.write(content)
        except FileExistsError:
            continue
        copied[folder / lesson.name] = content
    _trust(list(copied.values()))
    return list(copied)


def _trust(contents: list[bytes]) -> None:
    """Jupyter shows an untrusted notebook's widgets as pictures once the page is reloaded.

    What is signed is the text that we wrote, never what a file holds.
    """
    import nbformat
    from jupyter_core.paths import jupyter_data_dir
    from nbformat.sign import NotebookNotary

    with suppress(OSError, sqlite3.Error):  # the lessons still run if no signature can be kept
        Path(jupyter_data_dir()).mkdir(mode=0o700, parents=True, exist_ok=True)
        notary = NotebookNotary(data_dir=jupyter_data_dir())
        with closing(notary.store):
            for content in contents:
                notary.sign(nbformat.reads(content.decode(), as_version=4))
