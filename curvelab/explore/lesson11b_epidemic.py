"""11 An epidemic"""

from typing import Any

import curvelab as cl
from curvelab import draw
from curvelab.course.forecasts import forecaster

SCENES = [
    cl.Scene(
        "A week ahead",
        "All three models follow the first 42 days. Which is closest on day 48?",
        "The polynomial is 12% low. Over a few days, it does respectably.",
        reveal={"Show what came next": True},
    ),
    cl.Scene(
        "Fifty days ahead",
        "The same three fits. What does the polynomial say for day 92?",
        "Minus 3.8 million cases. A polynomial knows nothing about epidemics.",
        {"Show what came next": True},
        {"Days ahead": 50, "Vertical axis up to": "220,000"},
    ),
]


def epidemic() -> cl.Explorer:
    """Move the last day seen, and compare three forecasts of India's COVID-19 cases."""
    cases = cl.datasets.load("covid_india")
    ex = cl.Explorer(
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
    # A kink has many valleys, so the last answer would be no guide to the next.
    forecast = forecaster(
        ex, ax, x, y, models, lambda v: f"{v:,.0f}".replace("-", "−"), "day ", afresh=["two lines"]
    )

    def update() -> cl.Readout:
        top = int(zoom.value.replace(",", ""))
        if ax.get_ylim()[1] != top:
            ax.set_ylim(-0.1 * top, top)
        return forecast(last.value, min(last.value + ahead.value, len(x)))

    return ex.start(update, SCENES)
