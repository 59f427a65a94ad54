"""What a notebook stores for one of our widgets."""

from typing import Any

import anywidget

Bundle = tuple[dict[str, Any], dict[str, Any]]


def bundle(view: dict[str, Any], part: anywidget.AnyWidget, still: dict[str, Any]) -> Bundle:
    """The widget's own `view`, with a `still` by MIME type for wherever it cannot run.

    Colab needs the metadata of an anywidget, which is the widget itself or a `part` of it.
    """
    own = anywidget.AnyWidget._repr_mimebundle_(part)
    return view | still, own[1] if own else {}
