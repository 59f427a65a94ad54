"""`gauss_newton`: lesson 06's method on a formula, with every step kept."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.library.arrays import length
from curvelab.library.errors import InputError, listing
from curvelab.library.inputs.problem import build_problem
from curvelab.library.inputs.values import whole_number
from curvelab.library.maths.gauss_newton import REASONS, iterate

if TYPE_CHECKING:
    import pandas as pd

MAX_STEPS = 10_000
TOLERANCE = 1e-6  # by then the table's six digits have stopped changing
ROUNDING = 1e-13  # of y; on exact data the residuals get no smaller


@dataclass(frozen=True, repr=False)
class Descent:
    """Every iterate from the start on, its sum of squares, and a key of REASONS."""

    iterates: list[dict[str, float]]
    sse: list[float]
    reason: str

    @property
    def converged(self) -> bool:
        return self.reason == "converged"

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each step, with the parameters and the sum of squares."""
        import pandas as pd

        sums = pd.Series(self.sse, name="SSE")
        return pd.concat([pd.DataFrame(self.iterates), sums], axis=1).rename_axis("step")

    @property
    def verdict(self) -> str:
        """A sentence on when and why the iteration stopped."""
        steps = len(self.iterates) - 1
        return f"{self.reason.capitalize()} at step {steps}: {REASONS[self.reason]}."

    def __repr__(self) -> str:
        return f"{self.table.to_string(max_rows=14, float_format='{:.6g}'.format)}\n{self.verdict}"


@np.errstate(all="ignore")
def gauss_newton(
    x: Any, y: Any, model: Any, start: Any, damped: bool = False, max_steps: int = 50
) -> Descent:
    """Linearise, solve, repeat. With `damped`, halve each step until it goes downhill."""
    problem = build_problem(x, y, model, start=start)
    problem.check_enough_points()
    names = problem.model.names
    absent = [name for name in names if name not in problem.start]
    if absent:
        raise InputError(f"Gauss-Newton needs a start for every parameter. Add {listing(absent)}.")
    theta = np.array([problem.start[name] for name in names])
    if not np.isfinite(problem.loss(theta)):
        raise InputError("The formula is undefined or overflows at this start. Choose another.")
    run = iterate(
        problem.residuals,
        problem.jacobian,
        theta,
        damped=damped,
        max_steps=whole_number(max_steps, "max_steps", 0, MAX_STEPS),
        tolerance=TOLERANCE,
        rounding=ROUNDING * length(problem.data.y),
    )
    iterates = [dict(zip(names, values.tolist())) for values in run.iterates]
    # fmin turns NaN, where a step has left the formula's domain, into inf.
    return Descent(iterates, np.fmin(run.totals, np.inf).tolist(), run.reason)
