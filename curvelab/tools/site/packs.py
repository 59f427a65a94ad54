"""The site's `python/` folder: Pyodide, and each package as a pack that is quick to load.

A pack is an uncompressed zip, gzipped whole. That is smaller than a wheel, the browser can undo
it without Python's help, and the file server need not know how to compress.
"""

import gzip
import hashlib
import json
import os
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from curvelab.tools.site import wheels

HERE = Path(__file__).parent
# These load when they are first imported. Everything else is there when Python starts.
LATER = """chardet fonttools joblib mpmath pandas python_calamine pytz scikit_learn scipy sympy
threadpoolctl tqdm tzdata uncertainties"""
UNUSED = re.compile(
    r"""/$ | /tests/data/ | /sample_data/ | ^[^/]+\.data/
    | ^(?!curvelab/).*\.(pyi|pyx|pxd|tp|a|c|h|cpp)$       # to build or check code against it
    | ^pygments/lexers/(?!__init__|_mapping|python)     # to colour other languages""",
    re.VERBOSE,
)
WORKERS = min(os.cpu_count() or 1, 4)


def slimmed(archive: Path, folder: Path) -> Path:
    path = folder / f"{archive.stem.split('-')[0]}.zip"
    with zipfile.ZipFile(archive) as whole, zipfile.ZipFile(path, "w") as slim:
        for name in whole.namelist():
            if not UNUSED.search(name):
                slim.writestr(zipfile.ZipInfo(name), whole.read(name))
    return path


def compile_all(node: str, folder: Path) -> None:
    """Only Pyodide's own Python writes bytecode that it will read, so Node runs it here."""
    names = [path.name for path in sorted(folder.iterdir(), key=os.path.getsize)]
    runtime = wheels.pyodide_file("pyodide.mjs").as_uri()
    command = [node, HERE / "compile.mjs", runtime, HERE / "bytecode.py", folder]
    shares = [[*command, *names[first::WORKERS]] for first in range(WORKERS)]
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(partial(wheels.run, "Node.js (version 18 or later is needed)"), shares))


def write(archives: list[Path], lock: dict[str, Any], folder: Path) -> None:
    """`index.json` tells `python/start.js` what to load, and when."""
    shutil.copytree(HERE / "python", folder, dirs_exist_ok=True)
    paths = [*map(wheels.pyodide_file, wheels.PROGRAM), *archives]
    with ThreadPoolExecutor(WORKERS) as pool:
        packs = dict(zip(paths, pool.map(partial(_pack, folder=folder), paths)))
    start = {path.name: pack for path, pack in packs.items() if path.stem not in LATER.split()}
    later = {
        name: packs[path] for path in archives if path.stem in LATER.split() for name in _tops(path)
    }
    index = {"lock": {"info": lock["info"], "packages": {}}, "start": start, "later": later}
    (folder / "index.json").write_text(json.dumps(index, indent=1), "utf-8")


def _pack(path: Path, folder: Path) -> dict[str, Any]:
    """Named by its content, so that no cache can serve an older one."""
    content = path.read_bytes()
    name = f"{path.stem}-{hashlib.sha256(content).hexdigest()[:12]}.pack"
    size = (folder / name).write_bytes(gzip.compress(content, compresslevel=6, mtime=0))
    return {"file": name, "size": size}


def _tops(archive: Path) -> list[str]:
    """The names by which its code is imported."""
    with zipfile.ZipFile(archive) as files:
        code = [name for name in files.namelist() if name.endswith((".py", ".pyc"))]
    return sorted({re.split(r"[/.]", name)[0] for name in code})
