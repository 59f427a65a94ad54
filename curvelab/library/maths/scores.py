"""How good a fit is: R² (lesson 03), the ANOVA table (08), and charges for parameters (09).

SSE is the sum of squared residuals, and SST is the SSE of the model that always answers the mean.
Each score takes one number, or an array of them for many models at once.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.library.arrays import Array

from .least_squares import factor

if TYPE_CHECKING:
    import pandas as pd


def r_squared(sse: Any, sst: Any) -> Any:
    return 1 - sse / sst


def mean_square(total: Any, dof: Any) -> Any:
    """A sum of squares for each degree of freedom. With none to spare, there is no such thing."""
    return total / np.where(dof > 0, dof, np.nan)


def adjusted_r_squared(r2: Any, n: int, dof: Any) -> Any:
    return 1 - mean_square(1 - r2, dof) * (n - 1)


def mallows_cp(sse: Any, n: int, p: Any, full_mse: float) -> Any:
    """Near p for a model that leaves out nothing that the full one has found."""
    return sse / full_mse - n + 2 * p


def information(sse: Any, n: int, p: Any, charge: float) -> Any:
    """AIC, which charges 2 for a parameter, or BIC, which charges ln n.

    As in R, the size of the noise counts as one more parameter, since it too is estimated.
    """
    with np.errstate(divide="ignore"):
        return n * (np.log(2 * np.pi * sse / n) + 1) + charge * (p + 1)


def information_from_chi2(chi2: float, p: int, charge: float) -> float:
    """The same where error bars give the size of the noise, so that it need not be estimated."""
    return chi2 + charge * p


def falls_in_sse(X: Array, y: Array) -> Array:
    """How far the SSE falls as each column joins the model, from left to right.

    Each column of Q is what is new in that column of X, so the fall is the square of y along it.
    """
    _, Qty = factor(X, y)
    return Qty**2


def f_test(fall: Any, terms: int, sse: float, dof: int) -> tuple[Any, Any]:
    """F, and the chance that `terms` useless predictors would bring such a fall in the SSE."""
    from scipy import special

    with np.errstate(divide="ignore", invalid="ignore"):
        F = (fall / terms) / mean_square(sse, dof)
    return F, special.fdtrc(terms, dof, F)  # the upper tail of the F distribution


def anova(terms: list[str], falls: Array, sse: float, dof: int) -> "pd.DataFrame":
    """A row for each term with its fall in the SSE, and one for the SSE that is left."""
    import pandas as pd

    df, sums = np.array([1] * len(terms) + [dof]), np.r_[falls, sse]
    F, p = f_test(np.r_[falls, np.nan], 1, sse, dof)
    columns = {"df": df, "sum_sq": sums, "mean_sq": mean_square(sums, df), "F": F, "p": p}
    return pd.DataFrame(columns, index=[*terms, "Residuals"])
