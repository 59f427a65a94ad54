"""What curvelab changes in a Jupyter server. As an extension, it sends messages without delay."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

CONNECTION_CLASS = "kernel_websocket_connection_class"
NEWS_PLUGIN = "@jupyterlab/apputils-extension:announcements"


class PromptConnection(ZMQChannelsWebsocketConnection):
    """A kernel connection with TCP_NODELAY set.

    By default TCP holds a small packet until the last is acknowledged, which slows a drag.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def hide_news(app: Any) -> None:
    """Keep JupyterLab's news pop-up off the figures, for this run only: no setting is written."""
    earlier_hook = app.web_app.settings.get("page_config_hook")

    def hook(handler: Any, config: dict[str, Any]) -> dict[str, Any]:
        config = earlier_hook(handler, config) if earlier_hook else config
        return config | {"disabledExtensions": [*config.get("disabledExtensions", []), NEWS_PLUGIN]}

    app.web_app.settings["page_config_hook"] = hook


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    """Tells Jupyter that this module is a server extension. server.json enables it."""
    return [{"module": __name__}]


def _load_jupyter_server_extension(app: Any) -> None:
    """Jupyter calls this as it starts. A connection class that the user has chosen is kept."""
    if app.web_app.settings[CONNECTION_CLASS] is ZMQChannelsWebsocketConnection:
        app.web_app.settings[CONNECTION_CLASS] = PromptConnection
