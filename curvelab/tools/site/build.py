"""`curvelab site`: make the whole site out of sight, then put it in its folder."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from curvelab.course import datasets
from curvelab.tools.site import front, lab, output_folder, packs, wheels


def build(folder: Path) -> Iterator[str]:
    """Yields a line on each step as it begins."""
    output_folder.check(folder)
    with tempfile.TemporaryDirectory() as scratch:
        site, downloads, archives, lite = (Path(scratch, name) for name in ("site", *"abc"))
        for each in (site, downloads, archives, lite):
            each.mkdir()

        yield f"Getting Pyodide {wheels.VERSION}"
        lock = wheels.read_lock()
        files = dict.fromkeys(wheels.RUNTIME) | lock["wheels"]
        paths = {}
        for number, (name, sha256) in enumerate(files.items(), start=1):
            yield f"  {number} of {len(files)}: {name}"
            paths[name] = wheels.pyodide_file(name, sha256)

        yield "Building JupyterLite"
        lab.write(lite, site)  # first, since it empties the folder

        yield "Getting lesson 11's data"
        _write_data(site / "data")

        yield "Getting the other packages, with pip"
        wanted = [path for path in paths.values() if path.suffix in (".whl", ".zip")]
        wanted += [*wheels.from_pip(lock, downloads), *lab.kernel_wheels(), wheels.own(downloads)]
        slim = [packs.slimmed(path, archives) for path in wanted]

        if node := shutil.which("node"):
            yield "Compiling them, which takes about half a minute"
            packs.compile_all(node, archives)
        else:
            yield "Not compiling them, for want of Node.js. Lessons will start half as fast"
        yield "Packing them"
        packs.write(slim, lock, site / "python")

        yield "Drawing the front page"
        front.write(site)
        output_folder.place(site, folder)


def _write_data(folder: Path) -> None:
    folder.mkdir()
    credits = []
    for entry in datasets.DATA_SETS.values():
        if entry.url:
            content = gzip.compress(datasets.fetch(entry).read_bytes(), compresslevel=6, mtime=0)
            (folder / f"{entry.file}.pack").write_bytes(content)
            credits.append(f"{entry.file}.pack (gzipped)\n{entry.credit}\n{entry.url}\n")
    (folder / "CREDITS.txt").write_text("\n".join(credits), "utf-8")
