"""06 Gauss-Newton"""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import colormaps

import curvelab as cl
from curvelab import draw, text

MODEL = "A*sin(w*x)"
STEPS = 15
STARTS = {"a good start": (0.8, 1.65), "a bad start": (0.2, 1.35), "a wrong valley": (0.8, 0.9)}
SCENES = [
    cl.Scene(
        "A bad start",
        "This start lies on the slope of the right valley. Will Gauss-Newton walk down into it?",
        "No. The first step jumps clean over it, and it never finds its way back.",
        {"Try": "a bad start", "Steps": 0},
        {"Steps": STEPS},
    ),
    cl.Scene(
        "Damping to the rescue",
        "The same start. What if each step is halved until it goes downhill?",
        "Shorter steps stay where the linear picture holds, and reach the bottom.",
        {"Try": "a bad start", "Steps": STEPS},
        {"Damping": True},
    ),
    cl.Scene(
        "A wrong valley",
        "With damping, every step goes downhill. Must it end at the best fit?",
        "It converges, to a poor fit. Converged means the bottom of some valley.",
        {"Try": "a wrong valley", "Steps": 0, "Damping": True},
        {"Steps": STEPS},
    ),
]


def gauss_newton_steps() -> cl.Explorer:
    """Drag the start on the contours of T, and step through the iterates."""
    rng, x = np.random.default_rng(6), np.linspace(0, 6, 25)
    y = 2 * np.sin(2 * x) + rng.normal(0, 0.3, len(x))
    wave = cl.sketch(x, y, MODEL)
    ex = cl.Explorer(
        "Left: contours of T over frequency w and amplitude A, with Gauss-Newton's path from a "
        "start that can be dragged. Right: simulated points, and the curve at the current step.",
        size=(6.4, 3.6),
    )
    left, right = ex.figure.subplots(1, 2, width_ratios=[1.15, 1])
    draw.axes(
        "frequency w",
        "amplitude A",
        left,
        xlim=(0.2, 4),
        ylim=(-1.5, 3.2),
        title="T: bluer is lower",
    )
    draw.axes(
        "x",
        "y (simulated)",
        right,
        xlim=(-0.2, 6.2),
        ylim=(-3.2, 3.2),
        title="ŷ = A·sin(w·x); dashed: start",
    )
    w, A = np.meshgrid(np.linspace(0.2, 4, 120), np.linspace(-1.5, 3.2, 60))
    levels = [0, 5, 15, 30, 45, 53, 55, 56.5, 58, 59.5, 62, 75, 110, 400]
    shades = colormaps["Blues_r"](np.linspace(0.25, 1, len(levels) - 1))
    left.contourf(w, A, wave.sse({"A": A, "w": w}), levels, colors=shades)
    left.grid(False)
    draw.data(right, x, y, markersize=4)
    trail = draw.curve(left, marker="o", markersize=3.5, linewidth=1.2)
    here = draw.unseen(left, color=draw.RED, markersize=12, markeredgewidth=2, zorder=5)
    first, curve = draw.curve(right, nth=1, linewidth=1), draw.curve(right)
    grid = np.linspace(0, 6, 240)

    preset = ex.choice("Try", STARTS, then=lambda: ex.set({"Start": [STARTS[preset.value][::-1]]}))
    steps, damping = ex.slider("Steps", 1, 0, STEPS), ex.tick("Damping")
    start = ex.points(
        "Start", left, [STARTS[preset.value][::-1]], (0.01, 0.02), draw.GREEN, square=True
    )

    @lru_cache(maxsize=1)
    def descent(w: float, A: float, damped: bool) -> Any:
        return cl.gauss_newton(x, y, MODEL, {"A": A, "w": w}, damped, STEPS)

    def update() -> list[str]:
        run = descent(*start.value[0], damping.value)
        path = np.array([list(values.values()) for values in run.iterates[: steps.value + 1]])
        (A, w), k = path[-1], len(path) - 1
        trail.set_data(path[:, 1], path[:, 0])
        here.set_data([w], [A])
        first.set_data(grid, wave(grid, run.iterates[0]))
        curve.set_data(grid, wave(grid, run.iterates[k]))
        away = "" if 0.2 <= w <= 4 and -1.5 <= A <= 3.2 else "  (off the map)"
        values = {"A": A, "w": w, "T": run.sse[k]}
        now = (
            f"Step {k}:  " + ",  ".join(f"{n} = {text.number(v)}" for n, v in values.items()) + away
        )
        return [now, run.verdict if k == len(run.iterates) - 1 else "Raise Steps to go on."]

    return ex.start(update, SCENES)
