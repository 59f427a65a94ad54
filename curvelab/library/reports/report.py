"""A fit's report: its equation, its parameters with their errors, and how close it comes."""

import html

import numpy as np

from curvelab.library.estimate import Estimate
from curvelab.library.reports.equations import Equation
from curvelab.library.reports.text import number, parameters, printable

SPARSE = 2  # expected counts
RESTING = 1e-3  # counts; a bar's variance exceeds the fitted count only where it was eased
SMALL_COUNT = 30  # √N bars pull the curve down by about one count, which matters below this
ROOT_N = "These are √N bars on small counts, which pull the curve low. Use counts=True instead."


def quality(fit: Estimate) -> str:
    parts = [f"n = {fit.n}", f"SSE = {number(fit.sse)}"]
    if fit.dof:
        parts.append(f"RMSE = {number(fit.rmse)}")
    if np.isfinite(fit.r2):
        nines = int(-np.log10(np.clip(1 - fit.r2, 1e-7, 1)))
        # Without an intercept some programs change R²'s meaning, so say that this does not.
        name = "R²" if fit._model.constants else "R² (centred)"
        parts.append(f"{name} = {number(fit.r2, max(3, nines + 2))}")
    if fit.chi2 is not None:
        name = "χ² (deviance)" if fit._data.counts else "χ²"
        parts.append(f"{name} = {number(fit.chi2)} on {fit.dof} degrees of freedom")
    if fit.pvalue is not None and fit.dof:
        parts.append(f"p-value = {number(fit.pvalue, 2 if fit.pvalue < 0.99 else 4)}")
    return ",  ".join(parts)


def notes(fit: Estimate) -> list[str]:
    said = fit._data.predictors.notes()
    said += [f"{name} is held at its bound, so it has no standard error." for name in fit._at_bound]
    if not fit.dof and fit.chi2 is None:
        said.append("The curve has as many parameters as points, so there are no standard errors.")
    if fit._data.counts and np.any(fit.bars**2 - fit.fitted > RESTING):
        said.append(
            "The curve comes down to zero at an empty bin, so its error there is one-sided."
        )
    if is_sparse(fit):
        said.append(
            f"Many bins expect under {SPARSE} counts, so the p-value is only a rough guide."
        )
    if has_root_n_bars(fit):
        said.append(ROOT_N)
    return said


def is_sparse(fit: Estimate) -> bool:
    """Whether the counts are too low for the deviance to follow the χ² distribution."""
    return fit._data.counts and bool(np.mean(fit.fitted < SPARSE) > 0.2)


def has_root_n_bars(fit: Estimate) -> bool:
    y, sigma = fit._data.y, fit._data.sigma
    if sigma is None or not 0 <= y.min() < SMALL_COUNT or np.any(y % 1) or not np.ptp(sigma):
        return False
    return bool(np.allclose(sigma[y > 0], np.sqrt(y[y > 0]), rtol=0.03))  # bars may be rounded


def _footer(fit: Estimate, equation: Equation) -> list[str]:
    unfaithful = "These terms cancel too much to be copied. For the curve's values, call the fit."
    return [quality(fit), *notes(fit), *[unfaithful] * (not equation.is_faithful)]


def plain(fit: Estimate, equation: Equation) -> str:
    rows = [f"  {name} = {value}" for name, value in parameters(fit).items()]
    return printable("\n".join([equation, *rows, *_footer(fit, equation)]))


def rich(fit: Estimate, equation: Equation) -> str:
    def inert(text: str) -> str:  # MathJax leaves <code> alone, so a $ in a name stays a $
        safe = html.escape(text)
        return f"<code>{safe}</code>" if "$" in text or "\\" in text else safe

    latex = html.escape(equation.latex)
    shown = rf"$\displaystyle {latex}$" if latex else f"<strong>{inert(equation)}</strong>"
    rows = "".join(f"<tr><td>{inert(k)}</td><td>{v}</td></tr>" for k, v in parameters(fit).items())
    return (
        f'<p style="overflow-x: auto">{shown}</p>'
        '<table style="margin-left: 0"><thead><tr><th>parameter</th><th>value ± standard error</th>'
        f"</tr></thead><tbody>{rows}</tbody></table>"
        f"<p>{'<br>'.join(map(inert, _footer(fit, equation)))}</p>"
    )
