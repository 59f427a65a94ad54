"""06 Parameter sliders"""

from typing import Any

import numpy as np

import curvelab as cl
from curvelab import draw, text

MOST_SLIDERS = 8
NOTCHES = 150
CANCELLED = 1e-12  # what rounding leaves when a slider comes back to zero
PEAK = "A*exp(-(x - m)^2/(2*s^2)) + c"
SCENES = [
    cl.Scene(
        "By hand",
        "Call out values for the four sliders. How low can the room get T?",
        "The search starts from nothing but the data's scales, and Gauss-Newton finishes the job.",
        reveal={"Fit": True},
    ),
    cl.Scene(
        "A times B",
        "Here A and B multiply each other. What will the best value of each be?",
        "There is none: only their product matters. A sound program says so.",
        {"Formula": "A*B*exp(-(x - m)^2/(2*s^2))"},
        {"Fit": True},
    ),
]


def parameter_sliders(x: Any = None, y: Any = None, model: str | None = None) -> cl.Explorer:
    """A slider for each parameter of any formula, and a button that fits."""
    simulated = x is None and y is None
    if simulated:
        x = np.linspace(0, 10, 40)
        y = 4 * np.exp(-((x - 6.5) ** 2) / 1.5) + 1 + np.random.default_rng(2).normal(0, 0.25, 40)
    data = cl.sketch(x, y)
    along = data.x
    ex = cl.Explorer("Points, and a curve with a slider for each parameter.")
    ylabel = "y (simulated)" if simulated else data.labels[1]
    ax = draw.axes(
        data.labels[0],
        ylabel,
        ex.figure.subplots(),
        xlim=draw.padded(along, 0.03),
        ylim=draw.padded(data.y, 0.3),
    )
    rows = draw.thin(data.y, 2000)
    draw.data(ax, along[rows], data.y[rows], markersize=draw.dot_size(len(rows)))
    curve, grid = draw.curve(ax), np.linspace(along.min(), along.max(), 400)

    formula = ex.text("Formula", model or (PEAK if simulated else "a*x + b"))
    # The page snaps a slider's value to its steps, so each counts notches and the values live here.
    sliders = [
        ex.slider(f"Parameter {k + 1}", 0, -NOTCHES, NOTCHES, readout=False)
        for k in range(MOST_SLIDERS)
    ]
    centres, notches = np.zeros(MOST_SLIDERS), np.ones(MOST_SLIDERS)
    wanted, posed = ex.setting("Fit", False), ex.setting("Problem", None)
    ex.button("Fit", lambda: ex.set({"Fit": True})).button_style = "primary"

    def place(sketch: Any, params: dict[str, float]) -> None:
        """Centre each slider on its value, with a range to suit it."""
        for j, (name, room) in enumerate(sketch.room(params).items()):
            centres[j], notches[j] = params[name], room / NOTCHES
            sliders[j].value, sliders[j].description = 0, name

    def current_sketch() -> Any:
        if posed.value is None or posed.value[0] != formula.value:
            sketch = cl.sketch(x, y, formula.value)
            if len(sketch.names) > MOST_SLIDERS:
                raise cl.InputError(
                    f"There is room for {MOST_SLIDERS} sliders. Use cl.fit for more."
                )
            place(sketch, sketch.start)
            for j, slider in enumerate(sliders):
                slider.layout.display = None if j < len(sketch.names) else "none"
            posed.value = formula.value, sketch
        return posed.value[1]

    def update() -> list[str]:
        said = ""
        try:
            sketch = current_sketch()
            if wanted.value:
                fit = cl.fit(x, y, formula.value)
                place(sketch, fit.params)
                said = f"Best fit:  {text.parameter_line(fit)}"
        except cl.InputError:
            wanted.value = False
            raise
        wanted.value = False
        theta = centres + notches * [slider.value for slider in sliders]
        theta[np.abs(theta) < CANCELLED * np.abs(centres)] = 0
        params = dict(zip(sketch.names, theta))
        values = ",  ".join(f"{name} = {text.number(value, 5)}" for name, value in params.items())
        heights, (low, high) = sketch(grid, params), ax.get_ylim()
        curve.set_data(grid, heights)
        loss = sketch.sse(params)
        if not np.isfinite(loss):
            return [values, "With these values the formula is undefined at some of the points."]
        away = "" if np.any((low < heights) & (heights < high)) else "  (the curve is off the plot)"
        return [said or values, f"T = {text.number(loss)}{away}"]

    return ex.start(update, SCENES if simulated and not model else ())
