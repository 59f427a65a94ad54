"""Plain-language remarks on a fit, made only where the evidence is strong."""

from typing import Any

import numpy as np
from scipy import special

from curvelab.library import solver
from curvelab.library.arrays import Array, centre_and_reach
from curvelab.library.errors import listing
from curvelab.library.fitting import Fit
from curvelab.library.maths import scores
from curvelab.library.reports import report
from curvelab.library.reports.text import printable

RARE = 0.005  # how often each test may speak up when nothing is wrong
EXACT = 1e-11  # of y: smaller residuals are rounding, and have no pattern to read
FEWEST_DOF = 3
MOST_BENDS = 12  # powers of x, beyond which the test for a pattern adds none
NEW = 1e-8  # a bend with less than this share of its own is in the model already
DOMINANT = 0.95  # a leverage; the point must also have three times the next one's
TINY = 1e-300  # stands in for zero below a fraction


def remarks(fit: Fit, numbers: Array | None = None) -> dict[str, str]:
    """Remarks by kind. The points count from 1, unless they have other `numbers`."""
    found = {
        "pattern": _pattern(fit),
        "point": _dominant_point(fit, np.arange(1, fit.n + 1) if numbers is None else numbers),
        "parameter": _loose_parameters(fit),
        "chi2": _error_bars(fit),
        "counts": report.ROOT_N * report.has_root_n_bars(fit),
    }
    return {kind: printable(text) for kind, text in found.items() if text}


def _measurable(fit: Fit) -> bool:
    return fit.dof >= FEWEST_DOF and np.abs(fit.residuals).max() > EXACT * np.abs(fit._data.y).max()


def _pattern(fit: Fit) -> str:
    if not _measurable(fit):
        return ""
    x = fit._working.first_x if len(fit._data.x) == 1 else fit.fitted
    r, Q = (fit.residuals / fit.bars if fit._data.counts else fit.pulls), fit._Q
    # Would two more powers of x take much off the residuals? That is an F test.
    centre, reach = centre_and_reach(x)
    bends = np.polynomial.chebyshev.chebvander((x - centre) / reach, min(fit.p, MOST_BENDS) + 1)
    bends *= (fit.bars.min() / fit.bars)[:, None]
    bends /= np.maximum(np.linalg.norm(bends, axis=0), TINY)
    bends -= Q @ (Q.T @ bends)
    sizes, axes = np.linalg.eigh(bends.T @ bends)
    new = sizes > NEW
    fall, k = np.sum((r @ bends @ axes[:, new]) ** 2 / sizes[new]), int(new.sum())
    left = max(r @ r - fall, TINY)
    bent = 0 < k < fit.dof and scores.f_test(fall, k, left, fit.dof - k)[1] < RARE
    # Do neighbours miss on the same side? That catches waves too quick for the powers.
    r = r[np.argsort(x, kind="stable")]
    runs = r[1:] @ r[:-1] / (r @ r) > special.ndtri(1 - RARE) / np.sqrt(fit.n)
    if bent or runs:
        return "The residuals follow a pattern, so the model misses some of the shape."
    return ""


def _dominant_point(fit: Fit, numbers: Array) -> str:
    if not _measurable(fit):
        return ""
    h, r = np.sum(fit._Q**2, axis=1), fit.pulls

    def name(k: Any) -> str:
        return f"Point {numbers[k]} (y = {fit._data.y[k]:.6g})"

    k, next_k = np.argsort(-h)[:2]
    if h[k] > DOMINANT and h[k] > 3 * h[next_k]:
        return (
            f"{name(k)} dominates: it lies so far from the rest that the fit must pass "
            "close to it, right or wrong. Check it, and measure more points near it."
        )
    # Judge each point by the fit to the others: its studentised residual.
    own = r**2 / np.maximum(1 - h, NEW)
    k = np.argmax(own)
    scatter = max(r @ r - own[k], TINY) / (fit.dof - 1)
    t = np.sqrt(own[k] / (max(scatter, 1) if fit._data.counts else scatter))  # empty bins are quiet
    if 2 * fit.n * special.stdtr(fit.dof - 1, -t) < RARE:
        return (
            f"{name(k)} is an outlier: it lies far from the curve that the others follow, "
            "and pulls on the fit. Check it for a slip."
        )
    return ""


def _loose_parameters(fit: Fit) -> str:
    """An offset, a centre or a phase may well be zero, so those are judged by their reach."""
    scale = np.abs([fit.params[name] for name in fit._model.names])
    if not fit._model.is_linear:
        typical, places = solver.scales(fit._problem)
        scale[places] = np.maximum(scale, typical)[places]
    loose = [
        name
        for j, name in enumerate(fit._model.names)
        if fit.stderr[name] > scale[j] and j not in fit._model.constants
    ]
    if not loose or not _measurable(fit):
        return ""
    return (
        f"The data leave {listing(loose)} poorly determined: the standard error is larger than "
        "the value. A simpler model, or a wider range of x, may serve better."
    )


def _error_bars(fit: Fit) -> str:
    chance = fit.pvalue
    if chance is None or not fit.dof or report.is_sparse(fit):
        return ""
    opening = f"χ² is {fit.chi2:.4g} for {fit.dof} degrees of freedom"
    if fit._data.counts and not RARE < chance < 1 - RARE:
        return f"{opening}. The model is wrong, or these are not independent raw counts."
    if chance < RARE:
        return f"{opening}: too high. The model is wrong, or the error bars are too small."
    if chance > 1 - RARE:
        return f"{opening}: too low. The error bars are probably too large."
    return ""
