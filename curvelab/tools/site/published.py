"""The course's files as they were published, for a browser's Python that has no file list.

It has none in a frame with no storage, or at a plain http:// address.
"""

import io
import os
import zipfile
from pathlib import Path

from . import kernel

FOLDER = Path("/tmp/course")


def published_copy(pack: str, name: str) -> Path:
    """The path of a file, among the others of its course. Its folder becomes the current one."""
    if not FOLDER.exists():
        zipfile.ZipFile(io.BytesIO(kernel.fetch(pack, "the course's files"))).extractall(FOLDER)
    path = FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)  # the learner may have made it
    os.chdir(path.parent)
    return path
