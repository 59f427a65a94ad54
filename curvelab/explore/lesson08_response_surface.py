"""08 Response surface"""

from functools import cache
from typing import Any

import numpy as np

import curvelab as cl
from curvelab import draw

SURFACES = {
    "plane": "b0 + b1*wind + b2*temp",
    "quadratic": "b0 + b1*wind + b2*temp + b3*wind^2 + b4*temp^2 + b5*wind*temp",
}
LOW, HIGH = np.array([0, 55, 0]), np.array([21, 100, 170])
# Where each label stands, as fractions of the three axes.
LABELS = {
    "wind: 0 → 21 mph": (0.62, -0.2, -0.3),
    "temperature: 100 ← 55 °F": (-0.22, 0.7, -0.12),
    "ozone: 0 ↑ 170 ppb": (0, 1, 1.06),
}
SCENES = [
    cl.Scene(
        "Edge on",
        "The plane will turn until we see it edge on. Will the points scatter evenly about it?",
        "No: they curve, above it at both ends. A plane is too stiff.",
        {"Tilt": 0},
        {"Turn": 50},
    ),
    cl.Scene(
        "Let it bend",
        "The plane predicts negative ozone on cool, windy days. Will three more terms help?",
        "The surface levels off there, and is still linear in its parameters.",
        reveal={"Surface": "quadratic"},
    ),
]


def response_surface() -> cl.Explorer:
    """A plane or a quadratic surface over two predictors, to be turned and tilted."""
    air = cl.datasets.load("air_quality").dropna()
    table, ozone = {"wind": air["wind_mph"], "temp": air["temperature_f"]}, air["ozone_ppb"]
    ex = cl.Explorer(
        "Ozone against wind and temperature in three dimensions, with a fitted surface.", (6.4, 4)
    )
    ax = ex.figure.add_axes((0, 0, 1, 1), xlim=(-1.35, 1.15), ylim=(-0.95, 0.75))
    ax.set_axis_off()
    ex.figure.set_layout_engine("none")
    floor, misses = draw.line(ax, color=draw.INK, linewidth=0.8), draw.residuals(ax, linewidth=0.6)
    mesh, dots = draw.curve(ax, linewidth=0.8, alpha=0.8), draw.data(ax, markersize=4)
    labels = [ax.text(0, 0, words, ha="center", size=9, animated=True) for words in LABELS]
    surface = ex.choice("Surface", SURFACES)
    turn, tilt = ex.slider("Turn", 28, 16, 74, 2), ex.slider("Tilt", 18, 0, 40, 2)
    show_misses = ex.tick("Show residuals", True)

    across, along = np.meshgrid(
        np.linspace(0, 1, 9), np.r_[np.linspace(0, 1, 13), np.nan], indexing="ij"
    )
    wires = np.array([np.r_[across.ravel(), along.ravel()], np.r_[along.ravel(), across.ravel()]])
    wind, temp = np.nan_to_num(wires) * np.array([[18], [40]]) + np.array([[2.5], [57]])

    @cache
    def fitted(name: str) -> tuple[cl.Fit, np.ndarray, str]:
        fit = cl.fit(table, ozone, SURFACES[name])
        heights = fit({"wind": wind, "temp": temp}) + 0 * wires.sum(axis=0)
        return fit, heights, f"{fit.equation}\nR² = {fit.r2:.3f},  RMSE = {fit.rmse:.1f} ppb"

    def view(*coordinates: Any) -> tuple[np.ndarray, np.ndarray]:
        u, v, up = (
            (np.asarray(c) - low) / (high - low) - 0.5
            for c, low, high in zip(coordinates, LOW, HIGH)
        )
        a, b = np.radians([-turn.value, tilt.value])
        depth = -u * np.sin(a) + v * np.cos(a)
        return 1.25 * (u * np.cos(a) + v * np.sin(a)), 0.85 * (up * np.cos(b) + depth * np.sin(b))

    def update() -> str:
        fit, heights, words = fitted(surface.value)
        mesh.set_data(*view(wind, temp, heights))
        dots.set_data(*view(*table.values(), ozone))
        east, up = draw.sticks(table["wind"].to_numpy(), ozone, fit.fitted)
        misses.set(data=view(east, np.repeat(table["temp"], 3), up), visible=show_misses.value)
        corners = np.array([[0, 1, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        floor.set_data(*view(*(LOW + corners * (HIGH - LOW)).T))
        spots = np.array(list(LABELS.values()))
        for label, spot in zip(labels, zip(*view(*(LOW + spots * (HIGH - LOW)).T))):
            label.set_position(spot)
        return words

    return ex.start(update, SCENES)
