"""A Jupyter server extension that sends a kernel's small messages without delay.

By default TCP holds a small packet until the last is acknowledged, which slows a drag.
"""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

SETTING = "kernel_websocket_connection_class"


class PromptConnection(ZMQChannelsWebsocketConnection):
    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(app: Any) -> None:
    if app.web_app.settings[SETTING] is ZMQChannelsWebsocketConnection:  # else someone chose it
        app.web_app.settings[SETTING] = PromptConnection
