"""Find the imports in a course's code that the site cannot supply."""

import ast
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from IPython.core.inputtransformer2 import TransformerManager


def missing(code: dict[str, list[str]], available: Collection[str]) -> Iterator[str]:
    """A line for each. `code` has the cells of each notebook and module, by its name."""
    modules = [PurePosixPath(name).with_suffix("") for name in code if name.endswith(".py")]
    own = {part for module in modules for part in module.parts}
    for name, cells in code.items():
        imported = {package for cell in cells for package in _packages(cell)}
        for package in sorted(imported - own - set(available)):
            yield f"{name}: it imports {package}, which the site lacks"


def _packages(cell: str) -> Iterator[str]:
    try:
        tree = ast.parse(TransformerManager().transform_cell(cell))
    except (SyntaxError, ValueError):  # it may be an exercise, with a gap to fill
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
