"""What a solver hands back."""

from dataclasses import dataclass, field, replace

from curvelab.library.arrays import Array, Columns
from curvelab.library.inputs.data import Data
from curvelab.library.inputs.models import Model


@dataclass(frozen=True)
class Solution:
    """The best parameters. For noise of size 1, their covariance is `root @ root.T`.

    `held` lists the places of those that ended at a bound. For counts or errors in x, `working`
    is the ordinary problem that has the same answer, and the squares of `pulls` add up to χ².
    """

    model: Model
    theta: Array
    cov_factor: Array
    at_bound: list[int]
    working: Data | None = field(default=None, kw_only=True)
    pulls: Array | None = field(default=None, kw_only=True)

    def predict(self, x: Columns) -> Array:
        return self.model(x, self.theta)

    def cov_factor_at(self, x: Columns) -> Array:
        """The same root for the curve's values, with a row for each x."""
        return self.model.jacobian(x, self.theta) @ self.cov_factor

    def moved(self, z: Array) -> "Solution":
        """Another curve, so many standard errors away in each independent direction."""
        return replace(self, theta=self.theta + self.cov_factor @ z)

    def stretched(self, by: Array) -> "Solution":
        return replace(self, cov_factor=self.cov_factor @ by)

    def for_display(self) -> tuple[Model, Array]:
        """The curve in the form that is best to write down."""
        return self.model, self.theta
