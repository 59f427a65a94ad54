"""Compile an archive's modules, which halves the time to import them. This runs in Pyodide."""

import importlib.util
import io
import marshal
import site
import warnings
import zipfile
from pathlib import Path

UNCHECKED = (1).to_bytes(4, "little")  # PEP 552: bytecode that is never compared with its source


def compile_archive(path: str) -> None:
    """Bytecode replaces the source, except curvelab's, which a learner may want to read."""
    warnings.simplefilter("ignore", SyntaxWarning)
    home = "/lib" if path.endswith("python_stdlib.zip") else site.getsitepackages()[0]
    old, written = zipfile.ZipFile(io.BytesIO(Path(path).read_bytes())), io.BytesIO()
    with zipfile.ZipFile(written, "w") as new:
        for name in old.namelist():
            content, kept = old.read(name), name.startswith("curvelab/")
            if kept or not name.endswith(".py"):
                new.writestr(zipfile.ZipInfo(name), content)
            if name.endswith(".py"):
                header = (
                    importlib.util.MAGIC_NUMBER + UNCHECKED + importlib.util.source_hash(content)
                )
                code = compile(content, f"{home}/{name}", "exec", dont_inherit=True)
                place = importlib.util.cache_from_source(name) if kept else f"{name}c"
                new.writestr(zipfile.ZipInfo(place), header + marshal.dumps(code))
    Path(path).write_bytes(written.getvalue())
