"""12 The workbench"""

from typing import Any

import curvelab as cl


def workbench(table: Any = None, x: str | None = None, y: str | None = None) -> cl.Explorer:
    """Upload or paste a table, compare models, and take away the figure, results and code.

    Give `table` to open on your own: a DataFrame, a file's path, or text. x and y name its columns.
    """

    from curvelab.course.workbench.controls import Workbench

    return Workbench(table, x, y)
