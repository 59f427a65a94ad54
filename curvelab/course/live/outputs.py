"""What a notebook stores for one of our widgets. `labextension/` shows it in JupyterLab."""

from typing import Any

import anywidget
from IPython.core.getipython import get_ipython
from IPython.display import JSON

Bundle = tuple[dict[str, Any], dict[str, Any]]

WIDGET = "application/vnd.jupyter.widget-view+json"
MARK = "application/vnd.curvelab.live"  # tells the extension that an output is ours

# Each cell's last run that showed any of our widgets, and their ids.
_shown: dict[str, tuple[str, list[str]]] = {}


def bundle(view: dict[str, Any], part: anywidget.AnyWidget, still: dict[str, Any]) -> Bundle:
    """The widget's own `view`, with a `still` by MIME type for wherever it cannot run.

    Colab needs the metadata of an anywidget, which is the widget itself or a `part` of it.
    """
    cell, run = running_cell()
    if cell and WIDGET in view:
        last_run, ids = _shown.get(cell, ("", []))
        earlier = ids if run == last_run else []
        _shown[cell] = run, [*earlier, view[WIDGET]["model_id"]]
    own = anywidget.AnyWidget._repr_mimebundle_(part)
    return view | still | {MARK: "curvelab"}, own[1] if own else {}


def at_rest(data: dict[str, Any]) -> dict[str, Any]:
    """One output's data as a shipped notebook holds it: with no widget, since none is running."""
    return {kind: content for kind, content in data.items() if kind != WIDGET}


def running_cell() -> tuple[str, str]:
    """A name for the notebook cell that is running, and one for this run of it. Else both empty."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if hasattr(kernel, "get_parent") and kernel else {}
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")
    return (cell, request["header"]["msg_id"]) if cell else ("", "")


def shown_by_cell() -> JSON:
    """The extension asks for this after a reload, to find the widgets that were never saved."""
    return JSON({cell: ids for cell, (_, ids) in _shown.items()})
