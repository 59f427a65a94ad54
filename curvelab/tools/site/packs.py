"""The site's `python/` folder: Pyodide, and Python's files in packs that are quick to load.

A pack is the files that are used together, end to end and gzipped whole. The browser can undo that
without Python's help, and the file server need not know how to compress. `grouping.py` says which
files are used together.
"""

import gzip
import hashlib
import json
import os
import re
import zipfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from . import grouping, lab, wheels
from .grouping import STAGES, STDLIB, File

HERE = Path(__file__).parent
LIBRARY = "/lib/python{}.{}"  # the standard library's folder, which also holds site-packages
OPENED = "opened.json"  # what record.mjs writes, beside the archives
# The files of a wheel that the site does without.
UNUSED = re.compile(
    r"""/$                                              # entries for folders
    | /tests/data/ | /sample_data/                      # data for tests and examples
    | ^[^/]+\.data/                                     # installed outside site-packages
    | ^anywidget/(lab|nb)extension/                     # the page has its own copy
    | ^olefile/olefile2                                 # for Python 2
    | ^(?!curvelab/).*\.(pyi|pyx|pxd|tp|a|c|h|cpp)$     # to build or check code against it
    | ^pygments/lexers/(?!__init__|_mapping|python)     # to colour other languages""",
    re.VERBOSE,
)
WORKERS = min(os.cpu_count() or 1, 4)


def strip_unused(archive: Path, folder: Path) -> Path:
    """Copy the archive into the folder, uncompressed and without its UNUSED files."""
    path = folder / f"{archive.stem.split('-')[0]}.zip"
    with zipfile.ZipFile(archive) as original, zipfile.ZipFile(path, "w") as stripped:
        for name in original.namelist():
            if not UNUSED.search(name):
                stripped.writestr(zipfile.ZipInfo(name), original.read(name))
    return path


def compile_all(node: str, folder: Path) -> None:
    """Compile each archive in the folder, and run the stages. Both need Pyodide, in Node."""
    names = [path.name for path in sorted(folder.iterdir(), key=os.path.getsize)]
    runtime = wheels.pyodide_file("pyodide.mjs").as_uri()
    command = [node, HERE / "compile.mjs", runtime, HERE / "bytecode.py", folder]
    # Deal the archives out in order of size, so that each process has a like share.
    commands = [[*command, *names[first::WORKERS]] for first in range(WORKERS)]
    run_node = partial(wheels.run_tool, "Node.js (version 18 or later is needed)")
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(run_node, commands))

    files = _read([folder / name for name in names], wheels.read_lock())
    (folder / "all").write_bytes(_joined(files))
    job = {"stages": STAGES, "sizes": _sizes(files)}
    (folder / "job.json").write_text(json.dumps(job), "utf-8")
    run_node([node, HERE / "record.mjs", runtime, folder])


def write(archives: list[Path], lock: dict[str, Any], folder: Path) -> None:
    """Write the packs and the scripts. `index.json` tells `start.js` what to load, and when."""
    for script in (HERE / "python").iterdir():  # a cache must not mix two deployments' imports
        text = script.read_text("utf-8").replace('.js";', f'.js?{lab.CACHE_KEY}";')
        (folder / script.name).write_text(text, "utf-8")

    files = _read(archives, lock)
    record = archives[0].with_name(OPENED)
    if record.exists():
        names = grouping.by_stage(files, json.loads(record.read_bytes()))
    else:
        names = grouping.by_package(files)
    groups: dict[str, dict[str, File]] = defaultdict(dict)
    for path, name in names.items():
        groups[name][path] = files[path]

    # The listing says where each file lies in its pack.
    joined = {name: wheels.pyodide_file(name).read_bytes() for name in wheels.INTERPRETER}
    joined["listing"] = json.dumps({name: _sizes(each) for name, each in groups.items()}).encode()
    joined |= {name: _joined(each) for name, each in groups.items()}
    with ThreadPoolExecutor(WORKERS) as pool:
        packs = dict(zip(joined, pool.map(partial(_write_pack, folder), joined, joined.values())))
    for name, pack in packs.items():
        stage = STAGES.get(name, {})
        pack["needs"] = [need for need in stage.get("needs", []) if need in packs]

    index = {
        "lock": {"info": lock["info"], "packages": {}},
        "start": {name: stage["start"] for name, stage in STAGES.items() if "start" in stage},
        "packs": packs,
    }
    (folder / "index.json").write_text(json.dumps(index, separators=(",", ":")), "utf-8")


def importable_names(archives: list[Path]) -> set[str]:
    """The top-level names that a notebook can import on the site."""
    names = set(wheels.BUILT_IN.split())
    for archive in archives:
        with zipfile.ZipFile(archive) as files:
            code = [name for name in files.namelist() if name.endswith((".py", ".pyc", ".so"))]
        # What comes before the first slash or dot: "scipy/linalg/x.py" gives "scipy".
        names |= {re.split(r"[/.]", name)[0] for name in code}
    return names


def _read(archives: list[Path], lock: dict[str, Any]) -> dict[str, File]:
    """Every file, by its path in Pyodide."""
    library = LIBRARY.format(*lock["info"]["python"].split("."))
    files = {}
    for path in archives:
        root = library if path.stem == STDLIB else f"{library}/site-packages"
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                files[f"{root}/{name}"] = File(path.stem, name, archive.read(name))
    return files


def _joined(files: dict[str, File]) -> bytes:
    return b"".join(file.content for file in files.values())


def _sizes(files: dict[str, File]) -> dict[str, int]:
    return {path: len(file.content) for path, file in files.items()}


def _write_pack(folder: Path, name: str, content: bytes) -> dict[str, Any]:
    """Gzip the content. The file's name has a hash in it, so that no cache serves an older one."""
    file = f"{name}-{hashlib.sha256(content).hexdigest()[:12]}.pack"
    size = (folder / file).write_bytes(gzip.compress(content, compresslevel=6, mtime=0))
    return {"file": file, "size": size}
