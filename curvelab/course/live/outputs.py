"""What a notebook stores for one of our widgets. `labextension/` shows it in JupyterLab."""

from typing import Any

import anywidget
from IPython.display import JSON

from .cell_records import current_record, records

Bundle = tuple[dict[str, Any], dict[str, Any]]

WIDGET = "application/vnd.jupyter.widget-view+json"
MARK = "application/vnd.curvelab.live"  # tells the extension that an output is ours


def bundle(view: dict[str, Any], part: anywidget.AnyWidget, still: dict[str, Any]) -> Bundle:
    """The widget's own `view`, with a `still` by MIME type for wherever it cannot run.

    Colab needs the metadata of an anywidget, which is the widget itself or a `part` of it.
    """
    if WIDGET in view:
        current_record().widget_ids.append(view[WIDGET]["model_id"])
    _, metadata = anywidget.AnyWidget._repr_mimebundle_(part) or ({}, {})
    return view | still | {MARK: "curvelab"}, metadata


def at_rest(data: dict[str, Any]) -> dict[str, Any]:
    """One output's data as a shipped notebook holds it: with no widget, since none is running."""
    return {kind: content for kind, content in data.items() if kind != WIDGET}


def shown_by_cell() -> JSON:
    """The extension asks for this after a reload, to find the widgets that were never saved."""
    return JSON({cell: record.widget_ids for cell, record in records.items()})
