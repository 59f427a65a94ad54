"""`fit`, and its result."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import progress, solver
from .errors import InputError
from .estimate import Estimate
from .inputs.data import read_again, with_noise
from .inputs.problem import build_problem
from .reports import equations, report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def fit(
    x: Any,
    y: Any,
    model: Any = None,
    *,
    degree: int | None = None,
    sigma: Any = None,
    sigma_x: Any = None,
    counts: bool = False,
    fixed: Mapping[str, float] | None = None,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
) -> "Fit":
    """Fit a model to the points by least squares.

    x       one column of numbers or dates, or a table of predictors
    model   a formula ("A*exp(-k*x) + c"), a sympy expression, or the name of a family such as
            "gaussian"; by default a line, or a plane over a table
    degree  a polynomial instead, with coefficients b0, b1, ... in ascending powers
    sigma   known standard deviations of y: one for all, or one for each point
    sigma_x the same for x, if it has errors too
    counts  whether y holds counts, whose noise is Poisson's; they need no sigma
    fixed   values at which to hold any of the parameters
    start   guesses for any of the parameters; none is needed
    bounds  (low, high) for any of the parameters, with None for no limit

    The mathematics is in `library/maths`: `least_squares` for a model that is linear in its
    parameters, and `gauss_newton` for any other.
    """
    problem = build_problem(x, y, model, degree, sigma, start, bounds, sigma_x, counts, fixed)
    with progress.shown():
        return Fit(problem, solver.solve(problem))


class Fit(Estimate):
    """A best fit. Call it to predict: `line(6)`, `line([6, 7])` or `plane(new_table)`."""

    def refit(self, x: Any, y: Any, sigma: Any = None, sigma_x: Any = None) -> "Fit":
        """The same model on similar data. It starts from this answer, so it needs no search."""
        for name, given in {"sigma": sigma, "sigma_x": sigma_x}.items():
            if given is None and getattr(self._data, name) is not None:
                raise InputError(f"This fit had {name}, so give it for the new points too.")
        data = with_noise(read_again(self._data, x, y, sigma), y, sigma_x, self._data.counts)
        problem = replace(self._problem, data=data)
        with progress.shown():
            return Fit(problem, solver.solve(problem, warm_start=self._solution.theta))

    @cached_property
    def equation(self) -> equations.Equation:
        """The curve as text, with enough digits to draw it again."""
        return equations.Equation.of(*self._solution.for_display(), self._data, self.fitted)

    def plot(
        self,
        bands: bool = False,
        xlabel: str | None = None,
        ylabel: str | None = None,
        *,
        ax: "Axes | None" = None,
        xscale: str | None = None,
        yscale: str | None = None,
        label: str | None = None,
    ) -> "Figure":
        """The data and the curve, over the residuals. `bands` adds both 95% bands.

        To join another fit's figure, pass its `axes[0]` as `ax`, and give each curve a `label`.
        """
        from .plots.fit_plot import plot_fit

        return plot_fit(self, bands, (xlabel, ylabel), ax, (xscale, yscale), label)

    def __repr__(self) -> str:
        return report.plain(self, self.equation)

    def _repr_html_(self) -> str:
        return report.rich(self, self.equation)
