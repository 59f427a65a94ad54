"""What curvelab changes in a Jupyter server. As an extension, it sends messages without delay."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

SETTING = "kernel_websocket_connection_class"
NEWS = "@jupyterlab/apputils-extension:announcements"


class PromptConnection(ZMQChannelsWebsocketConnection):
    """By default TCP holds a small packet until the last is acknowledged, which slows a drag."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def hide_news(app: Any) -> None:
    """Keep JupyterLab's news pop-up off the figures, for this run only: no setting is written."""
    earlier_hook = app.web_app.settings.get("page_config_hook")

    def hook(handler: Any, page: dict[str, Any]) -> dict[str, Any]:
        page = earlier_hook(handler, page) if earlier_hook else page
        return page | {"disabledExtensions": [*page.get("disabledExtensions", []), NEWS]}

    app.web_app.settings["page_config_hook"] = hook


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(app: Any) -> None:
    if app.web_app.settings[SETTING] is ZMQChannelsWebsocketConnection:  # else someone chose it
        app.web_app.settings[SETTING] = PromptConnection
