"""A frame holds what a fresh drawing of its artists would."""

import json
import re

import numpy as np
import pytest
from matplotlib.backend_bases import RendererBase
from matplotlib.markers import MarkerStyle
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D, IdentityTransform

import curvelab as cl
from curvelab.course.live import edges
from curvelab.course.live.shapes import ShapeRenderer
from tests.explorers import opened
from tests.test_edges import extremes

pytestmark = pytest.mark.xdist_group("explorers")  # so that only one worker makes them
RESTYLINGS = [
    {"color": np.array([0.1, 0.2, 0.3])},
    {"color": np.array([0.3, 0.2, 0.1])},
    {"alpha": 0.5},
    {"linewidth": 3},
    {"linestyle": (0, (1, 2))},
    {"dashes": [4, 2]},
    {"dashes": [5, 2]},
    {"gapcolor": "green"},
    {"marker": "o"},
    {"markersize": 9},
    {"markerfacecolor": "red"},
    {"markeredgecolor": "blue"},
    {"markeredgewidth": 2},
    *({"fillstyle": style} for style in ("none", "left", "full")),
    *({"markevery": every} for every in (2, None)),
    *({"marker": marker} for marker in ("s", ".", "x")),
    {"marker": MarkerStyle("x", transform=Affine2D().rotate_deg(20))},
    *({"drawstyle": style} for style in ("steps", "default")),
    *({"path_effects": effects} for effects in ([withStroke(linewidth=5)], [])),
    *({"visible": visible} for visible in (False, True)),
    {"transform": IdentityTransform()},
    {"clip_on": False},
    {"linestyle": "none"},
]


def assert_as_if_drawn_afresh(ex):
    moving = [a for ax in ex.figure.axes for a in ax.get_children() if a.get_animated()]
    moving.sort(key=lambda artist: artist.get_zorder())
    fresh = [list(shape) for a in moving for shape in ShapeRenderer(ex.figure).shapes_of(a)]
    heads = [list(mark.as_shape(ex.figure)) for mark in ex.live.marks.values()]
    assert json.loads(ex.live.frame)["shapes"] == fresh + heads
    assert [a in ex.live.marks for a in moving] == [bool(edges.for_artist(a)) for a in moving]


@pytest.mark.parametrize("settings", [{}, {"yscale": "log"}, {"projection": "polar"}])
def test_a_line_follows_every_change_of_points_and_style(settings):
    ex, rng = cl.Explorer("A test"), np.random.default_rng(0)
    ax = ex.figure.add_subplot(xlim=(0, 6), ylim=(1, 10), **settings)
    line = cl.draw.line(ax)
    ex.start(lambda: "")
    for style in RESTYLINGS:
        line.set(**style)
        for y in (rng.uniform(2, 9, 5), [3, np.nan, 40, 1e30, -2, 5], [], rng.uniform(2, 9, 3)):
            line.set_data(np.arange(len(y)), y)
            ex.set({})
            assert_as_if_drawn_afresh(ex)


@pytest.mark.parametrize("name", cl.explore.__all__)
def test_an_explorers_frames_are_as_if_drawn_afresh(name):
    ex = opened(name)
    for settings in list(extremes(ex))[-4:]:
        ex.set(settings)
        ex.wait()
        if not ex.problem:
            assert_as_if_drawn_afresh(ex)


def test_path_data_count_in_tenths_of_a_point():
    ex = cl.Explorer("A test")
    corners = [(1, 2), (3.04, 4.06), (5, 6), (7, 8), (1, 1), (2, 2), (3, 3), (np.nan, np.nan)]
    codes = [Path.MOVETO, Path.LINETO, *[Path.CURVE3] * 2, *[Path.CURVE4] * 3, Path.CLOSEPOLY]
    patch = PathPatch(Path(corners, codes), transform=IdentityTransform(), linewidth=1.5)
    ((_, data, style),) = ShapeRenderer(ex.figure).shapes_of(patch)
    assert data == "M10 20L30 41Q50 60 70 80C10 10 20 20 30 30Z"
    assert style.endswith("stroke-width:15")


def test_crosses_in_one_path_stand_where_separate_ones_would(monkeypatch):
    ex = cl.Explorer("A test")
    (crosses,) = ex.figure.subplots().plot([1, 2, 4], [3, 1, 2], "x")

    def numbers():
        data = "".join(data for _, data, _ in ShapeRenderer(ex.figure).shapes_of(crosses))
        return np.array(re.findall(r"[-\d.]+", data), dtype=float).reshape(3, -1, 2)

    together = numbers().cumsum(axis=1)[:, 1:]
    monkeypatch.setattr(ShapeRenderer, "draw_markers", RendererBase.draw_markers)
    assert together == pytest.approx(numbers(), abs=1)
