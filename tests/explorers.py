"""What the tests of the explorers share."""

import functools
import json
from unittest import mock

from matplotlib.figure import Figure

import curvelab as cl
from tests.conftest import shared

NEXT = "Show what came next"


def make(name):
    if name in ("humidity_window", "epidemic"):
        shared("data/download")
    return getattr(cl.explore, name)()


@functools.cache
def _made_once(name):
    explorer = make(name)
    return explorer, words(explorer), picture(explorer)


def opened(name):
    """An explorer as it opens. Making one is slow, so tests share it, and must not close it."""
    if name == "workbench":  # its Reset keeps the table and the chosen columns
        return without_background(make(name))
    explorer, *opening = _made_once(name)
    explorer.reset()
    assert [words(explorer), picture(explorer)] == opening
    return explorer


def without_background(explorer):
    """Have it draw no more backgrounds, for a test that never looks at one."""
    explorer.figure.savefig = lambda *_, **__: None
    return explorer


def never_drawn(name):
    """An explorer that does not even draw its first background."""
    with mock.patch.object(Figure, "savefig"):
        return without_background(make(name))


def words(explorer):
    explorer.wait()
    return json.dumps(explorer.readout, ensure_ascii=False) + explorer.problem


def picture(explorer):
    return json.loads(explorer.live.frame)["shapes"]


def labelled(explorer, label):
    """The points of the line that has this name in a legend."""
    (line,) = [a for ax in explorer.figure.axes for a in ax.lines if a.get_label() == label]
    return line.get_xydata()[: None if line.get_visible() else 0]
