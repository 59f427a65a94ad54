"""Find the lessons, and copy them in the learner's or the solved edition."""

import json
import sqlite3
from contextlib import closing, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from .cells import BLANK as BLANK
from .cells import with_exercises
from .files import is_free, write_whole

STAMP = "curvelab_edition"  # in a copy's metadata, where a learner's edits leave it alone
# The lessons as first released, when copies had no stamp. Nothing is older than these.
FIRST_EDITIONS = {
    "884a38837ed71570",
    "00a5c74badd3416d",
    "c76840e359302a2a",
    "4994d6f245ff3c06",
    "5ec4de8643c41654",
    "1704b66751612f63",
    "4c75432614e0d4dd",
    "e2bfd08aadd8d508",
    "0e9944f13c3119d3",
    "c322c6c01caa3202",
    "1319be643f99ac6c",
    "7e0ec6fd6cdb6132",
    "8aa5a916da41f392",
}


def paths() -> list[Path]:
    package = Path(__file__).parents[1]
    folder = package / "notebooks"  # where a wheel has them
    if not folder.is_dir():
        folder = package.parent / "notebooks"  # where a checkout has them
    return sorted(folder.glob("[0-9]*.ipynb"))


def with_glossary() -> list[Path]:
    """Every notebook that a learner gets."""
    return [*paths(), *paths()[0].parent.glob("glossary.ipynb")]


def copy_to(folder: Path, solved: bool = False) -> list[Path]:
    """Copy each lesson that the folder lacks. Returns the new files, which Jupyter trusts."""
    return _write({folder / lesson.name: stamped(lesson, solved) for lesson in with_glossary()})


def newer_than(folder: Path) -> list[Path]:
    """The lessons that the folder has, but under no name in their present edition."""
    known = FIRST_EDITIONS | {_edition_of_copy(path) for path in folder.glob("*.ipynb")}
    copied = [lesson for lesson in with_glossary() if (folder / lesson.name).exists()]
    return [lesson for lesson in copied if edition(json.loads(lesson.read_bytes())) not in known]


def update(folder: Path) -> list[Path]:
    """Put each newer edition beside the learner's copy, as NAME_v2 or the next that is free."""
    contents = {}
    for lesson in newer_than(folder):
        content = stamped(lesson)
        names = (folder / f"{lesson.stem}_v{number}.ipynb" for number in count(2))
        contents[next(path for path in names if is_free(path, content))] = content
    return _write(contents)


def edition(notebook: dict[str, Any]) -> str:
    """A digest of what the cells say. Their outputs do not count."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return sha256(json.dumps(sources).encode()).hexdigest()[:16]


def _edition_of_copy(path: Path) -> str | None:
    """A copy with no stamp, such as one from a clone, can be known only by its cells."""
    try:
        notebook = json.loads(path.read_bytes())
        return str(notebook["metadata"].get(STAMP) or edition(notebook))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # it is no notebook
        return None


def stamped(lesson: Path, solved: bool = False) -> bytes:
    """A learner's copy of the lesson, which records its edition."""
    notebook = json.loads(lesson.read_bytes())
    notebook["metadata"][STAMP] = edition(notebook)
    if solved and lesson in paths():
        notebook = with_exercises(notebook, lesson.stem, solved=True)
    return json.dumps(notebook, indent=1).encode()


def _write(contents: dict[Path, bytes]) -> list[Path]:
    """Write and trust each file that does not exist yet. Returns those."""
    missing = {path: content for path, content in contents.items() if is_free(path, content)}
    _trust(list(missing.values()))  # first, so that an interruption leaves no lesson unsigned
    for path, content in missing.items():
        write_whole(path, content)
    return list(missing)


def _trust(contents: list[bytes]) -> None:
    """Jupyter strips the styles from an untrusted notebook's saved outputs.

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
