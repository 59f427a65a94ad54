"""The Gauss-Newton method, as lesson 06 writes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from curvelab.errors import InputError, listing
from curvelab.maths.inputs import Array, whole_number
from curvelab.maths.linear import column_lengths
from curvelab.maths.problem import Problem, pose

REASONS = {
    "converged": "a further step would not move the curve",
    "diverged": "the sum of squares blew up",
    "singular": "the curve no longer responds separately to each parameter, so there is no step",
    "stalled": "no fraction of the step lowers the sum of squares",
    "out of steps": "it has not settled",
}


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
    def table(self) -> pd.DataFrame:
        sums = pd.Series(self.sse, name="SSE")
        return pd.concat([pd.DataFrame(self.iterates), sums], axis=1).rename_axis("step")

    @property
    def verdict(self) -> str:
        steps = len(self.iterates) - 1
        return f"{self.reason.capitalize()} at step {steps}: {REASONS[self.reason]}."

    def __repr__(self) -> str:
        return f"{self.table.to_string(max_rows=14, float_format='{:.6g}'.format)}\n{self.verdict}"


def gauss_newton(
    x: Any, y: Any, model: Any, start: Any, damped: bool = False, max_steps: int = 50
) -> Descent:
    """Linearise, solve, repeat. With `damped`, halve each step until it goes downhill."""
    problem = pose(x, y, model, start=start)
    problem.check_enough_points()
    absent = [name for name in problem.model.names if name not in problem.start]
    if absent:
        raise InputError(f"Gauss-Newton needs a start for every parameter. Add {listing(absent)}.")
    theta = np.array([problem.start[name] for name in problem.model.names])
    if not np.isfinite(problem.loss(theta)):
        raise InputError("The formula is undefined or overflows at this start. Choose another.")
    return iterate(problem, theta, damped, whole_number(max_steps, "max_steps", 0, 10_000))


@np.errstate(all="ignore")
def iterate(problem: Problem, theta: Array, damped: bool, max_steps: int) -> Descent:
    path, sse = [theta], [problem.loss(theta)]
    size = np.linalg.norm(problem.y)

    def stop(reason: str) -> Descent:
        iterates = [dict(zip(problem.model.names, t.tolist())) for t in path]
        return Descent(iterates, [float(s) for s in sse], reason)

    while True:
        # Linearise: near theta, a step changes the fitted values by J @ step.
        J, r = problem.jacobian(theta), problem.residuals(theta)
        # Solve J @ step ≈ r. Columns of equal length keep the units out of it.
        lengths = column_lengths(J)
        step, _, rank, _ = np.linalg.lstsq(J / lengths, r)
        step = step / lengths
        if rank < len(theta) or not np.isfinite(step).all():
            return stop("singular")
        if np.linalg.norm(J @ step) <= 1e-6 * np.linalg.norm(r) + 1e-13 * size:
            return stop("converged")
        if len(path) > max_steps:
            return stop("out of steps")
        # Damp: the step points downhill, so a small enough part of it must help.
        if damped:
            parts = (step / 2**k for k in range(40))
            step = next((s for s in parts if problem.loss(theta + s) < sse[-1]), 0 * step)
            if not step.any():
                return stop("stalled")
        # Move, and repeat.
        theta = theta + step
        path.append(theta)
        sse.append(problem.loss(theta))
        if not sse[-1] < 1e30 * (sse[0] + size**2):
            return stop("diverged")
