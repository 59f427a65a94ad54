"""Lesson 06."""

from typing import Any

import numpy as np

from curvelab.errors import InputError
from curvelab.explore.explorer import Explorer, Scene
from curvelab.maths.estimate import Estimate
from curvelab.maths.guesses import roles, typical_sizes
from curvelab.maths.inputs import Array
from curvelab.maths.problem import Problem, pose
from curvelab.maths.search import project
from curvelab.pictures import draw, plots, text

MOST_SLIDERS = 8
NOTCHES = 150
PEAK = "A*exp(-(x - m)^2/(2*s^2)) + c"
SCENES = [
    Scene(
        "By hand",
        "Call out values for the four sliders. How low can the room get T?",
        "The search starts from nothing but the data's scales, and Gauss-Newton finishes the job.",
        reveal={"Fit": True},
    ),
    Scene(
        "One parameter too many",
        "Here A and B multiply each other. What will the best value of each be?",
        "There is none: only their product matters. A sound program says so.",
        {"Formula": "A*B*exp(-(x - m)^2/(2*s^2))"},
        {"Fit": True},
    ),
]


def _rough_guess(problem: Problem) -> Array:
    """Values of the right size, for the sliders to begin at."""
    theta = typical_sizes(problem) / 3
    for j, position in roles(problem.model).positions.items():
        theta[j] = position({k: np.asarray(v.mean()) for k, v in problem.x.items()}, theta)[0]
    with np.errstate(all="ignore"):
        projected = project(problem, theta[None])[0][0]
    return np.where(np.isfinite(projected), projected, 1)


def parameter_sliders(x: Any = None, y: Any = None, model: str | None = None) -> Explorer:
    """A slider for each parameter of any formula, and a button that fits."""
    simulated = x is None and y is None
    if simulated:
        x = np.linspace(0, 10, 40)
        y = 4 * np.exp(-((x - 6.5) ** 2) / 1.5) + 1 + np.random.default_rng(2).normal(0, 0.25, 40)
    data = pose(x, y, degree=0)
    ((name, along),) = data.x.items()
    ex = Explorer("Points, and a curve with a slider for each parameter.")
    ylabel = "y (simulated)" if simulated else data.labels[1]
    ax = draw.axes(
        data.labels[0],
        ylabel,
        ex.figure.subplots(),
        xlim=draw.padded(along, 0.03),
        ylim=draw.padded(data.y, 0.3),
    )
    rows = plots.thin(data.y, 2000)
    draw.data(ax, along[rows], data.y[rows], markersize=plots.dot_size(len(rows)))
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

    def place(problem: Problem, theta: Array, afresh: bool) -> None:
        """Move the sliders to these values. One that cannot reach its value gets a new range."""
        typical, positions = typical_sizes(problem), roles(problem.model).positions
        for j, (slider, value) in enumerate(zip(sliders, theta)):
            notch = round((value - centres[j]) / notches[j])
            if afresh or abs(notch) > NOTCHES:
                least = typical[j] * (1 if j in problem.model.linear or not value else 0)
                room = typical[j] / 2 if j in positions else max(1.5 * abs(value), least)
                notch, notches[j] = 0, room / NOTCHES
            centres[j] = value - notch * notches[j]
            slider.value, slider.description = notch, problem.model.names[j]

    def update() -> list[str]:
        if posed.value is None or posed.value[0] != formula.value:
            problem = pose(x, y, formula.value)
            if len(problem.model.params) > MOST_SLIDERS:
                raise InputError(f"There is room for {MOST_SLIDERS} sliders. Use cl.fit for more.")
            place(problem, _rough_guess(problem), afresh=True)
            for j, slider in enumerate(sliders):
                slider.layout.display = None if j < len(problem.model.params) else "none"
            posed.value = formula.value, problem
        problem, said = posed.value[1], ""
        if wanted.value:
            try:
                fit = Estimate(problem)
            except InputError:
                wanted.value = False
                raise
            wanted.value = False
            place(problem, fit.solution.theta, afresh=False)
            said = f"Best fit:  {text.parameter_line(fit)}"
        theta = (centres + notches * [s.value for s in sliders])[: len(problem.model.params)]
        theta[np.abs(theta) < 1e-9 * notches[: len(theta)]] = 0
        values = ",  ".join(
            f"{k} = {text.number(v, 5)}" for k, v in zip(problem.model.names, theta)
        )
        heights, (low, high) = problem.model({name: grid}, theta), ax.get_ylim()
        curve.set_data(grid, heights)
        loss = problem.loss(theta)
        if not np.isfinite(loss):
            return [values, "With these values the formula is undefined at some of the points."]
        away = "" if np.any((low < heights) & (heights < high)) else "  (the curve is off the plot)"
        return [said or values, f"T = {text.number(loss)}{away}"]

    return ex.start(update, SCENES if simulated else ())
