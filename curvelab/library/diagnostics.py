"""Plain-language remarks on a fit, made only where the evidence is strong."""

import numpy as np
from scipy import special

from . import solver
from .arrays import Array, centre_and_reach, column_lengths
from .errors import listing
from .fitting import Fit
from .inputs.groups import RUN
from .maths import scores
from .reports import report
from .reports.text import printable

SIGNIFICANCE = 0.005  # how often each test may raise a false alarm
EXACT = 1e-11  # of y: smaller residuals are rounding, and have no pattern to read
MIN_DOF = 3
MAX_DEGREE = 13  # of the polynomials that the test for curvature tries
DEPENDENT = 1e-8  # a squared length, out of 1, below which a direction is in the model already
HIGH_LEVERAGE = 0.95  # to dominate, a point must also have three times the next one's
TINY = 1e-300  # stands in for zero in a denominator


def remarks(fit: Fit, numbers: Array | None = None) -> dict[str, str]:
    """Remarks by kind. The points count from 1, unless they have other `numbers`."""
    if numbers is None:
        numbers = np.arange(1, fit.n + 1)
    found = {}
    # These three read the scatter, so there must be some, and points to spare.
    is_exact = np.abs(fit.residuals).max() <= EXACT * np.abs(fit._data.y).max()
    if fit.dof >= MIN_DOF and not is_exact:
        found["pattern"] = _pattern(fit)
        found["point"] = _influential_point(fit, numbers)
        found["parameter"] = _poorly_determined(fit)
    found["chi2"] = _improbable_chi2(fit)
    if report.has_root_n_bars(fit):
        found["counts"] = report.ROOT_N
    return {kind: printable(text) for kind, text in found.items() if text}


def _pattern(fit: Fit) -> str:
    """A remark if the residuals are not random along x. Like the others, "" if there is none."""
    x = fit._working.first_x if len(fit._data.predictors.names) == 1 else fit.fitted
    r = fit.residuals / fit.bars if fit._data.counts else fit.pulls
    # Do neighbours miss on the same side? That catches waves too quick for the test of curvature.
    # By chance, their correlation is about normal, with a variance of 1/n.
    ordered = r[np.lexsort([x, fit._data.x.get(RUN, 0 * x)])]
    correlation = ordered[1:] @ ordered[:-1] / (r @ r)
    if correlation > special.ndtri(1 - SIGNIFICANCE) / np.sqrt(fit.n) or _is_curved(fit, x, r):
        return "The residuals follow a pattern, so the model misses some of the shape."
    return ""


def _is_curved(fit: Fit, x: Array, r: Array) -> bool:
    """An F test: would two more powers of x take much off the weighted residuals r?"""
    # Make weighted columns of polynomials in x, each of length 1.
    centre, reach = centre_and_reach(x)
    X = np.polynomial.chebyshev.chebvander((x - centre) / reach, min(fit.p + 1, MAX_DEGREE))
    X /= fit.bars[:, None]
    X /= column_lengths(X)
    # Take out what the model can fit already, and find the k directions that remain.
    X -= fit._Q @ (fit._Q.T @ X)
    eigenvalues, eigenvectors = np.linalg.eigh(X.T @ X)
    is_new = eigenvalues > DEPENDENT
    k = int(is_new.sum())
    # Compare the sum of squares along those directions with the rest.
    explained = np.sum((r @ X @ eigenvectors[:, is_new]) ** 2 / eigenvalues[is_new])
    rest = max(r @ r - explained, TINY)
    return 0 < k < fit.dof and scores.f_test(explained, k, rest, fit.dof - k)[1] < SIGNIFICANCE


def _influential_point(fit: Fit, numbers: Array) -> str:
    """A remark on one point with a very high leverage, or else on the worst outlier."""

    def describe(i: np.integer) -> str:
        return f"Point {numbers[i]} (y = {fit._data.y[i]:.6g})"

    leverage = np.sum(fit._Q**2, axis=1)
    first, second = np.argsort(-leverage)[:2]
    if leverage[first] > max(HIGH_LEVERAGE, 3 * leverage[second]):
        return (
            f"{describe(first)} dominates: it lies so far from the rest that the fit must pass "
            "close to it, right or wrong. Check it, and measure more points near it."
        )
    # Find the point whose removal would take the most off the sum of squares.
    r = fit.pulls
    reductions = r**2 / np.maximum(1 - leverage, DEPENDENT)
    worst = np.argmax(reductions)
    # Judge it by the scatter of the others: t is its externally studentised residual.
    variance = max(r @ r - reductions[worst], TINY) / (fit.dof - 1)
    if fit._data.counts:  # empty bins hardly scatter, so assume at least Poisson's noise
        variance = max(variance, 1)
    t = np.sqrt(reductions[worst] / variance)
    # Any of the n points could have been the worst, on either side (Bonferroni's correction).
    if 2 * fit.n * special.stdtr(fit.dof - 1, -t) < SIGNIFICANCE:
        return (
            f"{describe(worst)} is an outlier: it lies far from the curve that the others follow, "
            "and pulls on the fit. Check it for a slip."
        )
    return ""


def _poorly_determined(fit: Fit) -> str:
    """A remark on the parameters, intercepts aside, whose standard errors exceed their size."""
    size = np.abs([fit.params[name] for name in fit._model.names])
    if not fit._model.is_linear:
        # A centre or a phase may well be zero, so it counts as at least its typical scale.
        typical, locations = solver.scales(fit._problem)
        size[locations] = np.maximum(size, typical)[locations]
    names = [
        name
        for j, name in enumerate(fit._model.names)
        if fit.stderr[name] > size[j] and j not in fit._model.constants
    ]
    if not names:
        return ""
    return (
        f"The data leave {listing(names)} poorly determined: the standard error is larger than "
        "the value. A simpler model, or a wider range of x, may serve better."
    )


def _improbable_chi2(fit: Fit) -> str:
    """A remark if χ² lies far out in either tail of its distribution."""
    pvalue = fit.pvalue
    if pvalue is None or not fit.dof:
        return ""
    # With no bin above 1, the deviance is as low as it can be, which is common for sparse counts.
    if pvalue > 0.5 and report.is_sparse(fit):
        return ""
    opening = f"χ² is {fit.chi2:.4g} for {fit.dof} degrees of freedom"
    if fit._data.counts and (pvalue < SIGNIFICANCE or pvalue > 1 - SIGNIFICANCE):
        return f"{opening}. The model is wrong, or these are not independent raw counts."
    if pvalue < SIGNIFICANCE:
        return f"{opening}: too high. The model is wrong, or the error bars are too small."
    if pvalue > 1 - SIGNIFICANCE:
        return f"{opening}: too low. The error bars are probably too large."
    return ""
