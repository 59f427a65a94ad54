"""`curvelab site`: build the site in a temporary folder, then move it to its own."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from curvelab.course import datasets

from . import front, lab, output_folder, packs, wheels


def build(folder: Path) -> Iterator[str]:
    """Write the site to `folder`. Yields a line on each step as it begins."""
    output_folder.check(folder)
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        downloads = Path(scratch, "downloads")
        archives = Path(scratch, "archives")

        yield f"Getting Pyodide {wheels.VERSION}"
        lock = wheels.read_lock()
        checksums = dict.fromkeys(wheels.RUNTIME) | lock["wheels"]  # the runtime's files have none
        packages = []
        for number, (name, sha256) in enumerate(checksums.items(), start=1):
            yield f"  {number} of {len(checksums)}: {name}"
            path = wheels.pyodide_file(name, sha256)
            if path.suffix in (".whl", ".zip"):
                packages.append(path)

        yield "Getting the other packages, with pip"
        packages += wheels.from_pip(lock, downloads)

        yield "Building JupyterLite"
        lab.write(Path(scratch, "lite"), site)  # before any other file, since it empties the folder
        packages += [*lab.kernel_wheels(), wheels.curvelab_wheel(downloads)]

        yield "Getting lesson 11's data"
        _write_data(site / "data")

        archives.mkdir()
        stripped = [packs.strip_unused(path, archives) for path in packages]
        if node := shutil.which("node"):
            yield "Compiling the packages, which takes about half a minute"
            packs.compile_all(node, archives)
        else:
            yield "Not compiling the packages, for want of Node.js. Lessons will start half as fast"
        yield "Packing them"
        packs.write(stripped, lock, site / "python")

        yield "Drawing the front page"
        front.write(site)
        output_folder.install(site, folder)


def _write_data(folder: Path) -> None:
    """Write the data sets that the package downloads, with their credits."""
    folder.mkdir()
    credits = []
    for entry in datasets.DATA_SETS.values():
        if entry.url:
            content = gzip.compress(datasets.fetch(entry).read_bytes(), compresslevel=6, mtime=0)
            (folder / f"{entry.file}.pack").write_bytes(content)
            credits.append(f"{entry.file}.pack (gzipped)\n{entry.credit}\n{entry.url}\n")
    (folder / "CREDITS.txt").write_text("\n".join(credits), "utf-8")
