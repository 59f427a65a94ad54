"""08 Response surface"""

from functools import cache
from typing import Any

import numpy as np

import curvelab as cl
from curvelab import draw

from .common.lettering import Labels, outline_patch

SURFACES = {
    "plane": "b0 + b1*wind + b2*temp",
    "quadratic": "b0 + b1*wind + b2*temp + b3*wind^2 + b4*temp^2 + b5*wind*temp",
}
LOW, HIGH = np.array([0, 55, 0]), np.array([21, 100, 170])
POINT = 1 / 184  # in the units of the axes
# One line that runs up the vertical axis and round the floor of the box.
FRAME = np.where([[0, 1, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], HIGH, LOW)
# Each label's position among the data (mph, °F, ppb), and its offset on the page in points.
LABELS = [
    *((str(mph), (mph, 55, 0), (4, -11)) for mph in (5, 10, 15, 20)),
    *((str(degrees), (0, degrees, 0), (-4, -11)) for degrees in (60, 75, 90)),
    *((str(ppb), (0, 100, ppb), (-14, 0)) for ppb in (0, 50, 100, 150)),
    ("wind (mph)", (10, 49, 0), (20, -27)),
    ("temperature (°F)", (-4, 77, 0), (-28, -27)),
    ("ozone (ppb)", (0, 100, 170), (-6, 10)),
]
SCENES = [
    cl.Scene(
        "Edge on",
        "The plane will turn until we see it from its edge. Will the points lie evenly about it?",
        "No: they curve, above it at both ends. A plane underfits.",
        {"Tilt": 0},
        {"Turn": 50},
    ),
    cl.Scene(
        "Three more terms",
        "The plane predicts negative ozone on cool, windy days. Will three more terms help?",
        "The surface levels off there, and is still linear in its parameters.",
        reveal={"Surface": "quadratic"},
    ),
]


def response_surface() -> cl.Explorer:
    """A plane or a quadratic surface over two predictors, to be turned and tilted."""
    air = cl.datasets.load("air_quality").dropna()
    *predictors, ozone = air[["wind_mph", "temperature_f", "ozone_ppb"]].to_numpy(float).T
    table = dict(zip(("wind", "temp"), predictors))
    ex = cl.Explorer(
        "Ozone against wind and temperature in three dimensions, with a fitted surface.", (6.4, 4)
    )
    ax = ex.figure.add_axes((0, 0, 1, 1), xlim=(-1.3, 1.2), ylim=(-0.9, 0.665))
    ax.set_axis_off()
    ex.figure.set_layout_engine("none")
    floor = draw.line(ax, color=draw.INK, linewidth=0.8)
    misses = draw.residuals(ax, linewidth=0.6)
    mesh = draw.curve(ax, linewidth=0.8, alpha=0.8)
    dots = draw.data(ax, markersize=4)
    ticks = draw.data(ax, color=draw.INK, markersize=3)
    words, anchors, offsets = zip(*LABELS)
    labels = Labels(outline_patch(ax, draw.INK, zorder=5), words, 9 * POINT, 3.3 * POINT)
    surface = ex.choice("Surface", SURFACES)
    # Tilt is the height of the near edge, so that it rises with the hand.
    turn = ex.slider("Turn", 28, 16, 74, 2)
    tilt = ex.slider("Tilt", -18, -40, 0, 2)
    ex.drag_moves(turn, tilt)
    show_misses = ex.tick("Show residuals", True)

    # The mesh is one line, of nine wires each way with a NaN after each, over the data's range.
    across, along = np.meshgrid(
        np.linspace(0, 1, 9), np.r_[np.linspace(0, 1, 13), np.nan], indexing="ij"
    )
    wires = np.array([np.r_[across.ravel(), along.ravel()], np.r_[along.ravel(), across.ravel()]])
    wind, temp = np.nan_to_num(wires) * np.array([[18], [40]]) + np.array([[2.5], [57]])

    @cache
    def fitted(name: str) -> tuple[cl.Fit, np.ndarray, str]:
        """The fit, its heights along the mesh, and the readout."""
        fit = cl.fit(table, ozone, SURFACES[name])
        heights = fit({"wind": wind, "temp": temp})
        heights[np.isnan(wires).any(axis=0)] = np.nan
        return fit, heights, f"{fit.equation}\nR² = {fit.r2:.3f},  RMSE = {fit.rmse:.1f} ppb"

    def view(*coordinates: Any) -> tuple[np.ndarray, np.ndarray]:
        """Project wind, temperature and ozone onto the page. The box is first made a cube."""
        u, v, up = (
            (np.asarray(c) - low) / (high - low) - 0.5
            for c, low, high in zip(coordinates, LOW, HIGH)
        )
        a, b = np.radians([-turn.value, -tilt.value])
        depth = -u * np.sin(a) + v * np.cos(a)
        return 1.25 * (u * np.cos(a) + v * np.sin(a)), 0.8 * (up * np.cos(b) + depth * np.sin(b))

    def update() -> str:
        fit, heights, summary = fitted(surface.value)
        mesh.set_data(*view(wind, temp, heights))
        dots.set_data(*view(*table.values(), ozone))
        east, up = draw.sticks(table["wind"], ozone, fit.fitted)
        misses.set(data=view(east, np.repeat(table["temp"], 3), up), visible=show_misses.value)
        floor.set_data(*view(*FRAME.T))
        positions = np.transpose(view(*zip(*anchors)))
        ticks.set_data(*positions[:-3].T)  # the last three are the axes' names
        scale = 1.3 if ex.is_narrow else 1  # on a phone, the words must not shrink with the axes
        labels.move_to(positions + scale * POINT * np.array(offsets), scale)
        return summary

    return ex.start(update, SCENES)
