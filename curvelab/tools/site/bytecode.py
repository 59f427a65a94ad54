"""Compile an archive's modules, which halves the time to import them. This runs in Pyodide."""

import io
import marshal
import site
import warnings
import zipfile
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path

UNCHECKED = (1).to_bytes(4, "little")  # PEP 552: bytecode that is never compared with its source


def compile_archive(path: str) -> None:
    """Bytecode replaces the source, except curvelab's, which a learner may want to read."""
    warnings.simplefilter("ignore", SyntaxWarning)
    packages = Path(site.getsitepackages()[0])
    prefix = packages.parent if path.endswith("python_stdlib.zip") else packages
    old = zipfile.ZipFile(io.BytesIO(Path(path).read_bytes()))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            keep_source = name.startswith("curvelab/")
            if keep_source or not name.endswith(".py"):
                new.writestr(zipfile.ZipInfo(name), content)
            if name.endswith(".py"):
                header = MAGIC_NUMBER + UNCHECKED + source_hash(content)
                code = compile(content, f"{prefix}/{name}", "exec", dont_inherit=True)
                # Python looks in __pycache__ only for a module that has its source.
                pyc_name = cache_from_source(name) if keep_source else f"{name}c"
                new.writestr(zipfile.ZipInfo(pyc_name), header + marshal.dumps(code))
    Path(path).write_bytes(buffer.getvalue())
