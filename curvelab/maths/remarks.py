"""Plain-language remarks on a fit, made only where the evidence is strong."""

from typing import Any

import numpy as np
from scipy import special

from curvelab.errors import listing
from curvelab.maths.estimate import Estimate
from curvelab.maths.guesses import roles, typical_sizes
from curvelab.maths.inputs import Array
from curvelab.maths.linear import column_lengths, frame

RARE = 0.005  # how often each test may speak up when nothing is wrong


def remarks(fit: Estimate, numbers: Array | None = None) -> dict[str, str]:
    """Remarks by kind. The points count from 1, unless they have other `numbers`."""
    found = {
        "pattern": _pattern(fit),
        "point": _dominant_point(fit, np.arange(1, fit.n + 1) if numbers is None else numbers),
        "parameter": _loose_parameters(fit),
        "chi2": _error_bars(fit),
    }
    return {kind: text for kind, text in found.items() if text}


def _measurable(fit: Estimate) -> bool:
    return fit.dof >= 3 and np.abs(fit.residuals).max() > 1e-11 * np.abs(fit.problem.y).max()


def _pattern(fit: Estimate) -> str:
    if not _measurable(fit):
        return ""
    problem = fit.problem
    x = next(iter(problem.x.values())) if len(problem.x) == 1 else fit.fitted
    r, Q = fit.residuals * problem.weights, fit.directions
    # Would two more powers of x take much off the residuals? That is an F test.
    centre, half = frame(x)
    bends = np.polynomial.chebyshev.chebvander((x - centre) / half, min(fit.p, 12) + 1)
    bends *= problem.weights[:, None]
    bends /= column_lengths(bends)
    bends -= Q @ (Q.T @ bends)
    sizes, axes = np.linalg.eigh(bends.T @ bends)
    new = sizes > 1e-8
    gain, k = np.sum((r @ bends @ axes[:, new]) ** 2 / sizes[new]), int(new.sum())
    left = max(r @ r - gain, 1e-300)
    bent = (
        0 < k < fit.dof and special.fdtrc(k, fit.dof - k, gain / k / (left / (fit.dof - k))) < RARE
    )
    # Do neighbours miss on the same side? That catches waves too quick for the powers.
    r = r[np.argsort(x, kind="stable")]
    runs = r[1:] @ r[:-1] / (r @ r) > special.ndtri(1 - RARE) / np.sqrt(fit.n)
    if bent or runs:
        return "The residuals follow a pattern, so the model misses some of the shape."
    return ""


def _dominant_point(fit: Estimate, numbers: Array) -> str:
    if not _measurable(fit):
        return ""
    h, r = fit.leverage, fit.residuals * fit.problem.weights

    def name(k: Any) -> str:
        return f"Point {numbers[k]} (y = {fit.problem.y[k]:.6g})"

    k, next_k = np.argsort(-h)[:2]
    if h[k] > 0.95 and h[k] > 3 * h[next_k]:
        return (
            f"{name(k)} dominates: it lies so far from the rest that the fit must pass "
            "close to it, right or wrong. Check it, and measure more points near it."
        )
    # Judge each point by the fit to the others: its studentised residual.
    own = r**2 / np.maximum(1 - h, 1e-9)
    k = np.argmax(own)
    t = np.sqrt(own[k] * (fit.dof - 1) / max(r @ r - own[k], 1e-300))
    if 2 * fit.n * special.stdtr(fit.dof - 1, -t) < RARE:
        return (
            f"{name(k)} is an outlier: it lies far from the curve that the others follow, "
            "and pulls on the fit. Check it for a slip."
        )
    return ""


def _loose_parameters(fit: Estimate) -> str:
    """An offset, a centre or a phase may well be zero, so those are judged by their reach."""
    model, scale = fit.problem.model, np.abs(fit.solution.theta)
    places = [] if model.is_linear else [*roles(model).positions, *roles(model).phases]
    if places:
        scale[places] = np.maximum(scale, typical_sizes(fit.problem))[places]
    loose = [
        name
        for j, (name, error) in enumerate(fit.stderr.items())
        if error > scale[j] and not model.slopes[j].is_number
    ]
    if not loose or not _measurable(fit):
        return ""
    return (
        f"The data leave {listing(loose)} poorly determined: the standard error is larger than "
        "the value. A simpler model, or a wider range of x, may serve better."
    )


def _error_bars(fit: Estimate) -> str:
    if fit.chi2 is None or not fit.dof:
        return ""
    chance = special.chdtrc(fit.dof, fit.chi2)
    opening = f"χ² is {fit.chi2:.4g} for {fit.dof} degrees of freedom"
    if chance < RARE:
        return f"{opening}: too high. The model is wrong, or the error bars are too small."
    if chance > 1 - RARE:
        return f"{opening}: too low. The error bars are probably too large."
    return ""
