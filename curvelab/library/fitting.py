"""`fit`, and its result."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import progress, solver
from .estimate import Estimate
from .inputs.groups import Grouped
from .inputs.problem import build_problem, rebuild_problem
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
    weights: Any = None,
    counts: bool = False,
    groups: Any = None,
    shared: Iterable[str] | None = None,
    fixed: Mapping[str, Any] | None = None,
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
    weights numbers in proportion to 1/σ², in place of sigma, if only the ratios are known
    counts  whether y holds counts, whose noise is Poisson's; they need no sigma
    groups  the label of each point's run, to fit several runs together
    shared  the parameters that are the same in every run
    fixed   values at which to hold any of the parameters
    start   guesses for any of the parameters; none is needed
    bounds  (low, high) for any of the parameters, with None for no limit

    x, y and the fixed values may be numbers with errors, from the `uncertainties` package.

    The mathematics is in `library/maths`: `least_squares` for a model that is linear in its
    parameters, and `gauss_newton` for any other.
    """
    problem = build_problem(
        x,
        y,
        model,
        degree,
        sigma=sigma,
        sigma_x=sigma_x,
        weights=weights,
        counts=counts,
        groups=groups,
        shared=shared,
        fixed=fixed,
        start=start,
        bounds=bounds,
    )
    with progress.shown():
        return Fit(problem, solver.solve(problem))


class Fit(Estimate):
    """A best fit. Call it to predict: `line(6)`, `line([6, 7])` or `plane(new_table)`."""

    def refit(
        self,
        x: Any,
        y: Any,
        sigma: Any = None,
        sigma_x: Any = None,
        *,
        weights: Any = None,
        groups: Any = None,
    ) -> "Fit":
        """The same model on other data. It starts from this answer, and searches if in doubt."""
        problem = rebuild_problem(self._problem, x, y, sigma, sigma_x, weights, groups)
        with progress.shown():
            return Fit(problem, solver.solve(problem, warm_start=self._solution.theta))

    @cached_property
    def equation(self) -> equations.Equation:
        """The curve as text, with enough digits to draw it again."""
        model, theta = self._solution.for_display()
        if isinstance(model, Grouped):
            return equations.Equation.of_runs(model, theta, self._data)
        return equations.Equation.of(model, theta, self._data, self.fitted)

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
