"""What the tests of the explorers share."""

import json

import curvelab as cl
from tests.conftest import shared

NEXT = "Show what came next"


def make(name):
    if name in ("humidity_window", "epidemic"):
        shared("data/download")
    return getattr(cl.explore, name)()


def words(explorer):
    explorer.wait()
    return json.dumps(explorer.readout, ensure_ascii=False) + explorer.problem


def labelled(explorer, label):
    """The points of the line that has this name in a legend."""
    (line,) = [a for ax in explorer.figure.axes for a in ax.lines if a.get_label() == label]
    return line.get_xydata()[: None if line.get_visible() else 0]
