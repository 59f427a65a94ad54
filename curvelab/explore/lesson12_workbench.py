"""12 The workbench"""

import curvelab as cl


def workbench() -> cl.Explorer:
    """Upload or paste a table, compare models, and take away the figure, results and code."""

    from curvelab.workbench.controls import Workbench

    return Workbench()
