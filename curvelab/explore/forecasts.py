"""Lessons 07 and 11: fit several models up to a cut-off, and see what they make of the rest."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from curvelab import datasets
from curvelab.errors import InputError
from curvelab.explore.explorer import Explorer, Scene
from curvelab.maths.estimate import Estimate
from curvelab.maths.inputs import Array
from curvelab.maths.problem import pose
from curvelab.pictures import draw
from curvelab.pictures.live import Readout

CENSUS_SCENES = [
    Scene(
        "Which would you trust?",
        "It is 1940. Which model will come closest to the count of 2020?",
        "None comes close, and the one with the best R² does worst.",
        reveal={"Show what came next": True},
    ),
    Scene(
        "Ten more years",
        "One more census arrives. Which forecast will change the most?",
        "The polynomial's. Its far end hangs on the last few points.",
        {"Show what came next": True},
        {"Last census seen": 1950},
    ),
]
EPIDEMIC_SCENES = [
    Scene(
        "A week ahead",
        "All three models follow the first 42 days. Which is closest on day 48?",
        "The polynomial is 12% low. Over a few days, it does respectably.",
        reveal={"Show what came next": True},
    ),
    Scene(
        "Fifty days ahead",
        "The same three fits. What does the polynomial say for day 92?",
        "Minus 3.8 million cases. A polynomial knows nothing about epidemics.",
        {"Show what came next": True},
        {"Days ahead": 50, "Vertical axis up to": "220,000"},
    ),
]


def _forecaster(
    ex: Explorer,
    ax: Axes,
    x: Array,
    y: Array,
    models: Mapping[str, dict[str, Any]],
    show: Callable[[float], str],
    prefix: str = "",
) -> Callable[[int, int], Readout]:
    """Draws on `ax`. Returns a function of the last x seen and the x to forecast."""
    seen, unseen = (
        draw.data(ax, markersize=4, label="seen"),
        draw.unseen(ax, markersize=4, label="unseen"),
    )
    curves = {
        name: draw.curve(ax, nth=k, linewidth=1.7, label=name) for k, name in enumerate(models)
    }
    marker, grid = draw.residuals(ax), np.linspace(*ax.get_xlim(), 200)
    draw.legend(ax, above=True, ncols=5, handletextpad=0.4)
    reveal = ex.tick("Show what came next")
    problems = {name: pose(x, y, **arguments) for name, arguments in models.items()}
    latest: dict[str, Array] = {}

    @lru_cache(maxsize=512)
    def fitted(name: str, last: int) -> Estimate | None:
        # A kink has many valleys, so the last answer would be no guide to the next.
        problem = problems[name].rows(x <= last)
        try:
            fit = Estimate(problem, None if problem.model.has_kinks else latest.get(name))
        except InputError:
            return None
        latest[name] = fit.solution.theta
        return fit

    def forecast(last: int, target: int) -> Readout:
        seen.set_data(x[x <= last], y[x <= last])
        unseen.set(data=(x[x > last], y[x > last]), visible=reveal.value)
        marker.set_data([target, target], ax.get_ylim())
        rows = [["", "R² on what it saw", f"forecast for {prefix}{target}"]]
        for name, curve in curves.items():
            fit = fitted(name, last)
            curve.set_data(grid, fit(grid) if fit else grid * np.nan)
            rows.append(
                [name, f"{fit.r2:.5f}", show(fit(target))]
                if fit
                else [name, "", "no best fit exists"]
            )
        if reveal.value and target in x:
            rows.append(["what happened", "", show(y[x == target][0])])
        return [rows]

    return forecast


def extrapolation() -> Explorer:
    """Move the cut-off on the census, and watch three models extrapolate."""
    census = datasets.load("us_population")
    ex = Explorer(
        "The US census, with a line, a polynomial and a sigmoid fitted up to a cut-off.", (6.4, 3.4)
    )
    ax = draw.axes(
        "year", "population (millions)", ex.figure.subplots(), xlim=(1785, 2030), ylim=(-60, 450)
    )
    # Up to 1860 the sigmoid has no best fit, and finding that out would stall a drag.
    last = ex.slider("Last census seen", 1940, 1870, 2020, 10)
    models: dict[str, dict[str, Any]] = {
        "line": {},
        "degree 6": {"degree": 6},
        "sigmoid": {"model": "L/(1 + exp(-k*(x - m)))"},
    }
    x, y = census["year"].to_numpy(), census["population"].to_numpy() / 1e6
    forecast = _forecaster(ex, ax, x, y, models, lambda v: f"{v:,.0f} million".replace("-", "−"))
    return ex.start(lambda: forecast(last.value, 2020), CENSUS_SCENES)


def epidemic() -> Explorer:
    """Move the last day seen, and compare three forecasts of India's COVID-19 cases."""
    cases = datasets.load("covid_india")
    ex = Explorer(
        "India's confirmed cases, with three models fitted up to the last day seen.", (6.4, 3.4)
    )
    ax = draw.axes(
        "day (1 is 1 March 2020)",
        "confirmed cases",
        ex.figure.subplots(),
        xlim=(0, 94),
        ylim=(-2e4, 2.2e5),
    )
    ax.yaxis.set_major_formatter("{x:,.0f}")
    last, ahead = ex.slider("Last day seen", 42, 20, 85), ex.slider("Days ahead", 6, 1, 50)
    models: dict[str, dict[str, Any]] = {
        "degree 6": {"degree": 6},
        "two lines": {"model": "a + b*x + c*max(x - k, 0)"},
        "exponential": {"model": "A*exp(k*x)"},
    }
    zoom = ex.choice("Vertical axis up to", ["25,000", "220,000"])
    x, y = cases["day"].to_numpy(), cases["confirmed"].to_numpy()
    forecast = _forecaster(ex, ax, x, y, models, lambda v: f"{v:,.0f}".replace("-", "−"), "day ")

    def update() -> Readout:
        top = int(zoom.value.replace(",", ""))
        if ax.get_ylim()[1] != top:
            ax.set_ylim(-0.1 * top, top)
        return forecast(last.value, min(last.value + ahead.value, len(x)))

    return ex.start(update, EPIDEMIC_SCENES)
