"""The work as JSON, for a page that keeps it. On the site, Python does not outlive a reload."""

import base64
import json
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from .reading import Upload, read
from .work import Work

FORMAT = 1


class Keeper:
    """`send` takes JSON with the fields that changed. `opening` is what the cell opens on."""

    def __init__(self, opening: Work, send: Callable[[str], None]) -> None:
        self.opened, self.send = sha256(_bytes(opening.reading.upload)).hexdigest(), send
        self.sent: Upload | None = None
        self.seen: Work | None = None

    def keep(self, work: Work) -> None:
        """Only a change is sent, so that merely opening a workbench replaces nothing."""
        earlier, self.seen = self.seen, work
        if earlier in (None, work):
            return
        fields: dict[str, Any] = {"answers": work.reading.answers, "settings": work.settings}
        if (upload := work.reading.upload) != self.sent:
            self.sent = upload
            table = {"name": upload.name, "is_text": isinstance(upload.content, str)}
            table["base64"] = base64.b64encode(_bytes(upload)).decode()
            fields |= {"format": FORMAT, "opened": self.opened, "table": table}
        self.send(json.dumps(fields))

    def restored(self, kept: str) -> Work | None:
        """None if there is nothing, or if the cell has been changed to open another table."""
        fields = json.loads(kept)
        if fields.get("opened") != self.opened:
            return None
        table, settings = fields["table"], fields["settings"]
        content = base64.b64decode(table["base64"])
        upload = Upload(table["name"], content.decode() if table["is_text"] else content)
        return Work(read(upload, fields["answers"]), settings | {"Kept": tuple(settings["Kept"])})


def _bytes(upload: Upload) -> bytes:
    return upload.content.encode() if isinstance(upload.content, str) else upload.content
