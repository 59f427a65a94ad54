"""The demo's server: Voilà, guarded as JupyterLab is."""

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
    def serve(cls, flags: list[str], own: Path | None = None) -> None:
        """The page stands in a folder of its own, since Voilà serves pictures from beside it."""
        page = nbformat.read(PAGE, as_version=4)
        if own:
            page.metadata.title = own.stem
            page.cells[0].source = f"from curvelab.tools.demo.own import show\n\nshow({str(own)!r})"
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(page, path := Path(folder, PAGE.name))
            cls.launch_instance([str(path), *flags], config=Config(DEFAULTS))

    def init_settings(self) -> dict[str, Any]:
        """Voilà answers to any Host. Take Jupyter's rule, and its settings for that rule."""
        jupyter = ServerApp(config=self.config, ip=self.ip)
        return super().init_settings() | {
            "allow_remote_access": jupyter.allow_remote_access,
            "local_hostnames": jupyter.local_hostnames,
        }

    def launch_browser(self) -> None:
        """Voilà's own leaves the token out. A private file keeps it off the list of processes."""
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
