"""The demo's server: Voilà, with JupyterLab's token and its check of the Host header."""

import html
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import nbformat
from jupyter_server.serverapp import ServerApp
from traitlets.config import Config
from voila.app import Voila

from .user_file import read_cells

PAGE = Path(__file__).parents[2] / "demo" / "demo.ipynb"  # where links to Binder expect it
DEFAULTS = {
    "Voila": {
        "auto_token": True,
        "kernel_websocket_connection_class": "curvelab.server.PromptConnection",
    },
    "VoilaConfiguration": {"template": "curvelab"},
    # A page ends its kernel as it closes, unless it was still loading. Such a kernel has no
    # connection, and only those are culled. The times are in seconds.
    "MappingKernelManager": {"cull_idle_timeout": 120, "cull_interval": 60},
}


class DemoApp(Voila):
    @classmethod
    def serve(cls, flags: list[str], user_file: Path | None) -> None:
        """Run the server, with the course's explorers or those of a notebook or script."""
        page = nbformat.read(PAGE, as_version=4)
        if user_file:
            read_cells(user_file)  # a file that cannot be read is refused before a server starts
            page.metadata.title = user_file.stem
            page.cells[
                0
            ].source = f"from curvelab.tools.demo.user_file import show\n\nshow({str(user_file)!r})"
        # Voilà serves any picture from beside the page, so the page gets an empty folder.
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, PAGE.name)
            nbformat.write(page, path)
            cls.launch_instance([str(path), *flags], config=Config(DEFAULTS))

    def init_settings(self) -> dict[str, Any]:
        """Voilà answers to any Host. Take Jupyter's rule, and its settings for that rule."""
        jupyter = ServerApp(config=self.config, ip=self.ip)
        return super().init_settings() | {
            "allow_remote_access": jupyter.allow_remote_access,
            "local_hostnames": jupyter.local_hostnames,
        }

    def launch_browser(self) -> None:
        """Open the demo with its token, which Voilà's method leaves out.

        The browser is given a private file that redirects, so that the token is not shown in the
        list of processes.
        """
        try:
            browser = webbrowser.get(self.browser or None)
        except webbrowser.Error:
            self.log.warning("No web browser was found. Open the address above.")
            return
        token = self.identity_provider.token
        query = "?" + urlencode({"token": token}) if token else ""
        url = html.escape(self.connection_url + query)
        page = Path(self.connection_dir, "open.html")
        page.write_text(
            f'<meta http-equiv="refresh" content="0;url={url}"><a href="{url}">Open the demo</a>',
            "utf-8",
        )
        threading.Thread(target=browser.open, args=[page.as_uri()], daemon=True).start()
