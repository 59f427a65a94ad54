"""`curvelab site`: build the site in a temporary folder, then move it to its own."""

import gzip
import inspect
import io
import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Generator, Iterator
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from curvelab.course import datasets, explorers

from . import course, figures, front, imports, lab, notebooks, output_folder, packs, wheels


def build(folder: Path, source: Path) -> Iterator[str]:
    """Write the site of the course in `source` to `folder`. Yields a line on each step."""
    output_folder.check(folder)
    chosen = course.read(source, folder)
    published = {name: notebooks.published(chosen, name) for name in chosen.notebooks}
    code = _code(chosen, published)
    yield from _contents(chosen, published)

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        site = scratch / "site"
        lock, packages = yield from _get_packages(scratch / "downloads")

        yield "Finding the explorers"
        runnable = dict(published)
        problems = list(figures.run(_write_files(chosen, published, scratch / "run"), runnable))
        found = figures.find(runnable)
        for name in (name for name, figure in found.items() if figure.title):
            yield f"  lab/index.html?{urlencode({'show': name})}"

        yield "Building JupyterLite"
        _write_files(chosen, published, scratch / "lite" / "files")
        lab.write(scratch / "lite", site)  # before any other file, since it empties the folder
        _write_figures(chosen, published, found, site)
        _write_data(code, found, site / "data")

        yield from _write_packs(packages, lock, scratch / "archives", site / "python")
        problems += imports.missing(code, packs.importable_names(packages))

        yield "Writing the pages"
        problems += front.write(chosen, published, site)
        output_folder.install(site, folder)
    yield from (f"Warning: {problem}" for problem in problems)


def _contents(chosen: course.Course, published: dict[str, Any]) -> Iterator[str]:
    """What is published, what is changed on the way, and what is not published."""
    yield f"Publishing {chosen.title}:"
    for name in dict.fromkeys([*chosen.notebooks, *chosen.files]):
        notes = [name]
        if not name.endswith(chosen.files[name].name):
            notes.append(f"renamed from {chosen.files[name].name}")
        if count := json.dumps(published.get(name)).count(notebooks.ABSENT):
            notes.append(f"with {count} of its links marked {notebooks.ABSENT}")
        yield "  " + ", ".join(notes)
    yield from (f"Leaving out {name}: {reason}" for name, reason in chosen.left_out.items())


def _code(chosen: course.Course, published: dict[str, Any]) -> dict[str, list[str]]:
    """The code cells of each notebook. A module is one cell."""
    code = {name: [c.source for c in notebooks.code_cells(n)] for name, n in published.items()}
    for name in (name for name in chosen.files if name.endswith(".py")):
        code[name] = [chosen.files[name].read_text("utf-8-sig", errors="replace")]
    return code


def _get_packages(downloads: Path) -> Generator[str, None, tuple[dict[str, Any], list[Path]]]:
    """Returns Pyodide's lock file, and the wheels."""
    yield f"Getting Pyodide {wheels.VERSION}"
    lock = wheels.read_lock()
    checksums = dict.fromkeys(wheels.RUNTIME) | lock["wheels"]  # the runtime's files have none
    packages = []
    for number, (name, checksum) in enumerate(checksums.items(), start=1):
        if number % 10 == 0:
            yield f"  {number} of {len(checksums)} files"
        path = wheels.pyodide_file(name, checksum)
        if path.suffix in (".whl", ".zip"):
            packages.append(path)

    yield "Getting the other packages, with pip"
    packages += wheels.from_pip(lock, downloads)
    return lock, [*packages, *lab.kernel_wheels(), wheels.curvelab_wheel(downloads)]


def _write_packs(
    packages: list[Path], lock: dict[str, Any], archives: Path, folder: Path
) -> Iterator[str]:
    archives.mkdir()
    stripped = [packs.strip_unused(path, archives) for path in packages]
    if node := shutil.which("node"):
        yield "Compiling the packages, which takes about half a minute"
        packs.compile_all(node, archives)
    else:
        yield "Not compiling the packages, for want of Node.js. Lessons will start half as fast"
    yield "Packing them"
    packs.write(stripped, lock, folder)


def _write_files(chosen: course.Course, published: dict[str, Any], folder: Path) -> Path:
    """Copy the course's files, with each notebook as it is published."""
    for name, path in chosen.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name in published:
            (folder / name).write_text(json.dumps(published[name], indent=1), "utf-8")
        else:
            shutil.copyfile(path, folder / name)
    return folder


def _write_figures(
    chosen: course.Course,
    published: dict[str, Any],
    found: dict[str, figures.Figure],
    site: Path,
) -> None:
    """Write the list of explorers, and the pack of files that `published.py` opens."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, path in chosen.files.items():
            if name in published:  # only its code
                cells = [c | {"outputs": []} for c in notebooks.code_cells(published[name])]
                archive.writestr(zipfile.ZipInfo(name), json.dumps({"cells": cells}))
            else:
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes())
    pack = f"files-{sha256(buffer.getvalue()).hexdigest()[:12]}.pack"
    (site / pack).write_bytes(gzip.compress(buffer.getvalue(), mtime=0))
    index = {
        "files": pack,
        "has_files": len(chosen.files) > len(published),  # besides its notebooks
        "figures": {name: vars(figure) for name, figure in found.items()},
    }
    (site / "course.json").write_text(json.dumps(index), "utf-8")


def _write_data(code: dict[str, list[str]], found: dict[str, figures.Figure], folder: Path) -> None:
    """Write the data sets that the package downloads, if the course loads them, with credits."""
    ours = [getattr(explorers, name) for name, figure in found.items() if not figure.file]
    sources = [Path(inspect.getfile(make)).read_text("utf-8") for make in ours]
    text = "\n".join(chain(sources, *code.values()))
    for name, entry in datasets.DATA_SETS.items():
        if entry.url and re.search(f"[\"']{name}[\"']", text):
            content = gzip.compress(datasets.fetch(entry).read_bytes(), compresslevel=6, mtime=0)
            folder.mkdir(exist_ok=True)
            (folder / f"{entry.file}.pack").write_bytes(content)
            with open(folder / "CREDITS.txt", "a", encoding="utf-8") as credits:
                print(
                    f"{entry.file}.pack (gzipped)",
                    entry.credit,
                    entry.url,
                    "",
                    sep="\n",
                    file=credits,
                )
