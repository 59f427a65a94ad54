"""Put a finished site in its folder, replacing only what an earlier build wrote there."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from curvelab.library.errors import InputError

RECORD = "curvelab-site.json"  # the checksum of each file that the build wrote


def check(folder: Path, names: Iterable[str] = ()) -> dict[str, str]:
    """Refuse if a file of the user's stands where one of `names` will go. Returns the record."""
    if not folder.exists():
        return {}
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder.")
    try:
        record = dict(json.loads((folder / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} holds other files. Name a new or empty folder.") from None
        record = {}
    for name in {*record, *names}:
        path = folder / name
        ours = path.is_file() and folder in path.resolve().parents
        if path.exists() and not (ours and _checksum(path) == record.get(name)):
            raise InputError(f"{path} is not as curvelab wrote it. Move it, or name a new folder.")
    return record


def place(site: Path, folder: Path) -> None:
    files = sorted(path for path in site.rglob("*") if path.is_file())
    new = {path.relative_to(site).as_posix(): _checksum(path) for path in files}
    old = check(folder, new)
    (site / RECORD).write_text(json.dumps(new, indent=1), "utf-8")
    # Copy to the folder's own disk first. What follows is only renaming, which needs no room.
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    with tempfile.TemporaryDirectory(dir=nearest, prefix=".curvelab-") as near:
        ready = shutil.copytree(site, Path(near, "site"))
        for name in [*new, RECORD]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(folder / name)
    for name in old.keys() - new.keys():
        (folder / name).unlink(missing_ok=True)


def _checksum(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
