"""What a solver hands back."""

from dataclasses import dataclass

from curvelab.arrays import Array, Columns
from curvelab.inputs.models import Model


@dataclass(frozen=True)
class Solution:
    """The best parameters. For noise of size 1, their covariance is `root @ root.T`.

    `held` lists the places of those that ended at a bound.
    """

    model: Model
    theta: Array
    root: Array
    held: list[int]

    def predict(self, x: Columns) -> Array:
        return self.model(x, self.theta)

    def root_at(self, x: Columns) -> Array:
        """The same root for the curve's values, with a row for each x."""
        return self.model.jacobian(x, self.theta) @ self.root

    def written(self) -> tuple[Model, Array]:
        """The curve in the form that is best to write down."""
        return self.model, self.theta
