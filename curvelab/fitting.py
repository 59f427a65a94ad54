"""`fit`, and its result: the mathematics joined to its pictures and text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from matplotlib.figure import Figure
from tqdm import tqdm

from curvelab.maths.estimate import Estimate
from curvelab.maths.problem import pose
from curvelab.maths.search import progress
from curvelab.pictures import plots, text


class Fit(Estimate):
    """A best fit. Call it to predict: `line(6)`, `line([6, 7])` or `plane(new_table)`."""

    def plot(
        self, bands: bool = False, xlabel: str | None = None, ylabel: str | None = None
    ) -> Figure:
        """The data and the curve, over the residuals. `bands` adds both 95% bands."""
        return plots.plot_fit(self, bands, xlabel, ylabel)

    def __repr__(self) -> str:
        return text.summary(self)

    def _repr_html_(self) -> str:
        return text.summary_html(self)


def fit(
    x: Any,
    y: Any,
    model: Any = None,
    *,
    degree: int | None = None,
    sigma: Any = None,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
) -> Fit:
    """Fit a model to the points by least squares.

    x       one column of numbers or dates, or a table of predictors
    model   a formula ("A*exp(-k*x) + c"), a sympy expression, or one of the families gaussian,
            sine, sigmoid, exponential and power; by default a line, or a plane over a table
    degree  a polynomial instead, with coefficients b0, b1, ... in ascending powers
    sigma   known standard deviations of y: one for all, or one for each point
    start   guesses for any of the parameters; none is needed
    bounds  (low, high) for any of the parameters, with None for no limit
    """
    problem = pose(x, y, model, degree, sigma, start, bounds)
    if problem.model.is_linear:
        return Fit(problem)
    with _progress_line():
        return Fit(problem)


@contextmanager
def _progress_line() -> Iterator[None]:
    """After two seconds, say what is going on."""
    layout = "{desc}: {n} steps in {elapsed}. Interrupt to stop."
    with tqdm(bar_format=layout, delay=2, leave=False) as bar:

        def report(doing: str) -> None:
            bar.set_description_str(doing, refresh=False)
            bar.update()

        token = progress.set(report)
        try:
            yield
        finally:
            progress.reset(token)
