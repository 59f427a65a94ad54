"""A course: a folder of notebooks and their files, with its title and order in course.toml."""

import re
import stat
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curvelab.course import lessons
from curvelab.course.workbench.persistence import is_saved_work
from curvelab.course.worksheet import KEY_HEADING
from curvelab.library.errors import InputError, listing

from .output_folder import MANIFEST

DESCRIPTION = "course.toml"
OURS = lessons.paths()[0].parent
# The type of each key's value, in the description and in a card.
KEYS = {"title": str, "summary": str, "leave_out": list, "sections": dict, "cards": dict}
CARD_KEYS = {"question": str, "explorer": str, "axes": int, "settings": dict}
# Editors' backups and locks, and what systems and tools leave behind.
LITTER = re.compile(r"~\$.*|.*~|#.*#|__pycache__|__MACOSX|node_modules|Thumbs\.db|desktop\.ini")
# A folder that holds one of these is a built site, or a Python environment.
GENERATED = (MANIFEST, "pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Course:
    """Each file goes by its name on the site: its path within the folder, with forward slashes."""

    title: str
    summary: str  # Markdown
    sections: dict[str, list[str]]  # the notebooks under each heading
    cards: dict[str, dict[str, Any]]  # what the map shows of a notebook
    files: dict[str, Path]  # all that is published
    left_out: dict[str, str]  # and why

    @property
    def notebooks(self) -> list[str]:
        """In order, and each once."""
        return list(dict.fromkeys(name for names in self.sections.values() for name in names))


def site_name(name: str) -> str:
    """JupyterLite cannot open a file with #, ? or % in its name."""
    return re.sub("[#?%]", "_", name)


def read(folder: Path, output: Path) -> Course:
    """The course in the folder. `output` is where its site will go, which may be within it."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if output == folder or output in folder.parents:
        raise InputError(f"The site cannot go in {output}, which holds the course itself.")
    description = _read_description(folder / DESCRIPTION)
    found = dict(_walk(folder, output, description.get("leave_out", [])))
    files: dict[str, Path] = {}
    left_out = {}
    for path, reason in found.items():
        name = site_name(path.relative_to(folder).as_posix())
        if reason:
            left_out[name] = reason
        elif files.setdefault(name, path) != path:
            raise InputError(f"{path.name} would be published as {name}, which is taken.")
    files.pop(DESCRIPTION, None)

    # A section may name one of curvelab's lessons that the folder has no copy of.
    written = description.get("sections", {})
    sections = {heading: [*map(site_name, names)] for heading, names in written.items()}
    listed = [name for names in sections.values() for name in names]
    available = {path.name: path for path in lessons.with_glossary()} | files
    for name in listed:
        if name in left_out or name not in available or not name.endswith(".ipynb"):
            reason = left_out.get(name, "no notebook of the folder's, or of curvelab's")
            raise InputError(f"{DESCRIPTION} lists {name}, which is {reason}.")
        files[name] = available[name]

    # Any other notebooks come last, in the order of their names.
    if others := [name for name in files if name.endswith(".ipynb") and name not in listed]:
        heading = "More" if listed else "Lessons"
        sections[heading] = sections.get(heading, []) + others
    elif not listed:
        raise InputError(f"{folder} has no notebook to publish.")
    cards = _read_description(OURS / DESCRIPTION)["cards"]
    cards |= {site_name(name): card for name, card in description.get("cards", {}).items()}
    title = description.get("title", folder.name)
    return Course(title, description.get("summary", ""), sections, cards, files, left_out)


def _read_description(path: Path) -> dict[str, Any]:
    try:
        description = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None
    _check_keys(description, KEYS, "")
    for name, card in description.get("cards", {}).items():
        _check_keys(card, CARD_KEYS, f" in the card of {name}")
    for names in [description.get("leave_out", []), *description.get("sections", {}).values()]:
        if not isinstance(names, list) or not all(name and type(name) is str for name in names):
            raise InputError(f'{DESCRIPTION} has {names!r} for a list of names, like ["a", "b"].')
    return description


def _check_keys(table: Any, types: dict[str, Any], where: str) -> None:
    for key in table if isinstance(table, dict) else [table]:
        if key not in list(types):
            raise InputError(f"{DESCRIPTION} has {key!r}{where}. Use {listing(types, 'or')}.")
        if not isinstance(table[key], types[key]):
            raise InputError(f"In {DESCRIPTION}, {key}{where} must be a {types[key].__name__}.")


def _walk(folder: Path, output: Path, patterns: list[str]) -> Iterator[tuple[Path, str]]:
    """Each file, with the reason to leave it out if there is one. Such a folder is not entered."""
    for path in sorted(folder.iterdir(), key=_natural_order):
        if path == output or any((path / name).exists() for name in GENERATED):
            yield path, "a site or an environment"
        elif reason := _reason_to_leave_out(path, patterns):
            yield path, reason
        elif path.is_dir():
            yield from _walk(path, output, patterns)
        else:
            yield path, _private_content(path.read_bytes())


def _natural_order(path: Path) -> str:
    """So that "week 2" comes before "Week 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.lower())


def _reason_to_leave_out(path: Path, patterns: list[str]) -> str:
    hidden_on_windows = getattr(path.lstat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    if path.name.startswith(".") or hidden_on_windows or LITTER.fullmatch(path.name):
        return "hidden"
    if path.is_symlink() or not (path.is_file() or path.is_dir()):
        return "a link, or no ordinary file"
    if any(Path(str(path).lower()).match(pattern.lower()) for pattern in patterns):
        return "named in leave_out"
    # The key may have been printed to a PDF. These are the folders that our commands write.
    if re.fullmatch(r"key\.(html?|pdf)|curvelab-solved", path.name, re.IGNORECASE):
        return "a key"
    return ""


def _private_content(content: bytes) -> str:
    """Known by what it holds, whatever it has been renamed to."""
    if KEY_HEADING.encode() in content:
        return "a key"
    is_notebook = b'"nbformat"' in content
    return "saved workbench data" if is_saved_work(content) and not is_notebook else ""
