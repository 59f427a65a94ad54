"""Which of Python's files go into which pack. `stages.toml` describes the main packs."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

STAGES = tomllib.loads(Path(__file__).with_name("stages.toml").read_text("utf-8"))
STDLIB = "python_stdlib"
METADATA = ".dist-info/"  # Pyodide reads some of each package's as it starts
LARGE = 5e6  # bytes. What no stage opens of a larger package is packed by subpackage


@dataclass(frozen=True)
class File:
    package: str
    name: str  # within the package's archive
    content: bytes


def by_package(files: dict[str, File]) -> dict[str, str]:
    """Each path's pack, where the stages cannot be run. The first has what fetches the others."""
    first = (STDLIB, "curvelab", "lazy_loader")
    return {
        path: "python" if file.package in first or METADATA in path else file.package
        for path, file in files.items()
    }


def by_stage(files: dict[str, File], opened: dict[str, str]) -> dict[str, str]:
    """Each path's pack. `opened` has the first stage to open each path, in the order of opening."""
    staged = {}
    claims: dict[str, str] = {}  # by package: the pack for its files that other stages open
    for path in filter(files.get, opened):
        stage = opened[path]
        package = files[path].package
        at_start = "start" in STAGES[stage]
        if METADATA not in path:
            claims.setdefault(package, "lessons" if at_start else stage)
        is_own = at_start or stage.startswith(package)
        staged[_source(path)] = stage if is_own else claims.get(package, stage)

    sizes: Counter[str] = Counter()
    for file in files.values():
        sizes[file.package] += len(file.content)
    return {
        path: staged.get(_source(path)) or _spare_pack(file, sizes[file.package] > LARGE)
        for path, file in files.items()
    }


def _source(path: str) -> str:
    """Bytecode and its source travel together, so that a traceback needs no download."""
    return re.sub(r"__pycache__/(\w+)\..*", r"\1.py", path)


def _spare_pack(file: File, is_large: bool) -> str:
    """The pack of a file that no stage opened."""
    if METADATA in file.name:
        return "metadata"
    if file.name.endswith(".ttf"):
        return f"font-{Path(file.name).stem}"
    # The outermost folder within the package: "signal" of "scipy/signal/windows/x.pyc".
    folders = file.name.split("/")[:-1]
    subpackage = folders[:1] if file.package == STDLIB else folders[1:2]
    return "-".join([file.package, "more", *(subpackage if is_large else [])])
