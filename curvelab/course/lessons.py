"""Find the lessons, copy them, and derive the solved edition.

An exercise is a code cell that starts `answer = ...`. The cell after it holds the solution, as a
fenced block of Python inside <details>.
"""

import json
import re
from pathlib import Path
from typing import Any

BLANK = "answer = ..."


def paths() -> list[Path]:
    package = Path(__file__).parents[1]
    folder = package / "notebooks"  # where a wheel has them; a checkout has them one level up
    return sorted(
        (folder if folder.is_dir() else package.parent / "notebooks").glob("[0-9]*.ipynb")
    )


def with_solutions(notebook: dict[str, Any]) -> dict[str, Any]:
    cells = [dict(cell) for cell in notebook["cells"]]
    for cell, after in zip(cells, cells[1:]):
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and source.startswith(BLANK):
            (solution,) = re.findall(r"```python\n(.*?)\n```", "".join(after["source"]), re.DOTALL)
            cell.update(source=source.replace(BLANK, solution), outputs=[], execution_count=None)
            after["source"] = "".join(after["source"]).replace("<details>", "<details open>")
    return {**notebook, "cells": cells}


def copy_to(folder: Path, solved: bool = False) -> list[Path]:
    """Copy each lesson that the folder lacks. Returns the new files."""
    folder.mkdir(parents=True, exist_ok=True)
    copied = []
    for lesson in paths():
        content = lesson.read_bytes()
        if solved:
            content = json.dumps(with_solutions(json.loads(content)), indent=1).encode()
        try:
            with open(folder / lesson.name, "xb") as file:
                file.write(content)
        except FileExistsError:
            continue
        copied.append(folder / lesson.name)
    return copied
