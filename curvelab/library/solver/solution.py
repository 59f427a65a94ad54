"""What a solver hands back."""

from dataclasses import dataclass, field, replace

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.models import Model


@dataclass(frozen=True)
class Solution:
    """The best parameters, and how sure they are.

    cov_factor  L, where L @ L.T is the parameters' covariance for noise of size 1
    at_bound    the indices of the parameters that ended at a bound
    working     for counts or errors in x, the ordinary weighted data that have the same best fit
    pulls       for the same two, the standardised residuals, whose squares add up to χ²
    """

    model: Model
    theta: Array
    cov_factor: Array
    at_bound: list[int]
    working: Data | None = field(default=None, kw_only=True)
    pulls: Array | None = field(default=None, kw_only=True)

    def predict(self, x: Columns) -> Array:
        return self.model(x, self.theta)

    def derivative(self, x: Columns, order: int = 1) -> Array:
        """Of the curve, with respect to the first predictor."""
        return self.model.derivative(x, self.theta, order)

    def cov_factor_at(self, x: Columns) -> Array:
        """The factor of the covariance of the curve's values, with a row for each x."""
        return self.model.jacobian(x, self.theta) @ self.cov_factor

    def with_any_direction(self) -> "Solution":
        """The same curve, with an L of full rank: one that ignores the bounds, and the data too."""
        return replace(self, cov_factor=np.eye(len(self.theta)))

    def with_cov_factor_times(self, matrix: Array) -> "Solution":
        """The same curve, with L @ matrix in place of L."""
        return replace(self, cov_factor=self.cov_factor @ matrix)

    def for_display(self) -> tuple[Model, Array]:
        """The model and its values, in the form that is best to write down."""
        return self.model, self.theta
