"""Find the lessons, and copy them in the learner's or the solved edition."""

import json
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
    """Copy each lesson that the folder lacks. Returns the new files."""
    folder.mkdir(parents=True, exist_ok=True)
    copied = []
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
        copied.append(folder / lesson.name)
    return copied
