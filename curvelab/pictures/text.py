"""Results as text: numbers rounded to their uncertainty, equations and summaries."""

import html
import re
from collections.abc import Sequence

import numpy as np
import sympy as sp
from sympy.printing.str import StrPrinter

from curvelab.maths.estimate import Estimate

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SPELLINGS = {
    "**": "^",
    "*": "·",
    "-": "−",
    "log(": "ln(",
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "pi": "π",
}


def number(value: float, digits: int = 4) -> str:
    if np.isnan(value):
        return "undefined"
    text = f"{value + 0.0:.{digits}g}"
    if "e" in text and 1 <= abs(value) < 1e7:
        text = f"{float(text):.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def with_error(value: float, error: float) -> str:
    """`1.20 ± 0.12`: the error to two digits, and the value to the same place."""
    if not error > 1e-15 * abs(value) or not np.isfinite(error):
        return number(value, 10 if error >= 0 else 6)
    place = int(f"{error:.1e}".split("e")[1]) - 1
    power = int(np.floor(np.log10(max(abs(value), error))))
    if -4 <= power <= 6 or (power > 0 and place <= 0):
        power = 0
    a, b = (
        f"{round(v, -place) / 10.0**power + 0.0:.{max(power - place, 0)}f}" for v in (value, error)
    )
    return (f"({a} ± {b})e{power}" if power else f"{a} ± {b}").replace("-", "−")


def polynomial(coefficients: Sequence[float], digits: int = 3) -> str:
    """`1.6 + 1.2x`, from ascending coefficients, without the cost of sympy."""
    powers = ["", "x", *(f"x{k}".translate(RAISED) for k in range(2, len(coefficients)))]
    terms = [number(c, digits) + power for c, power in zip(coefficients, powers) if c]
    return (" + ".join(terms) or "0").replace("+ −", "− ")


def line(a: float, b: float) -> str:
    return f"ŷ = {a:z.2f}x + {b:z.2f}".replace("+ -", "− ").replace("-", "−")


class _Printer(StrPrinter):
    """Prints `2.5·x²`. Names pass through as slots, so that no replacement can touch them."""

    def __init__(self, digits: int, values: dict[sp.Symbol, float]) -> None:
        super().__init__()
        self.digits, self.values, self.symbols = digits, values, list[sp.Symbol]()

    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        self.symbols.append(symbol)
        return f"{{{len(self.symbols) - 1}}}"

    _print_Dummy = _print_Symbol

    def _print_Float(self, value: sp.Float) -> str:
        fitted = value._prec <= 53  # a finer one is a round centre, which must stay whole
        return number(float(value), self.digits if fitted else 15).replace("−", "-")

    def _print_Rational(self, value: sp.Rational) -> str:
        return f"{float(value):.15g}" if value.q > 9 else super()._print_Rational(value)

    def _as_ordered_terms(self, expr: sp.Expr, order: str | None = None) -> list[sp.Expr]:
        """`x − m` and `w·x + φ`, where sympy would put the parameter first."""
        terms = super()._as_ordered_terms(expr, order)
        if self._print_level > 1:
            terms.sort(key=lambda term: term in self.values or -term in self.values)
        if len(terms) == 2:
            terms.sort(key=lambda term: term.could_extract_minus_sign())
        return terms

    def _fill(self, slot: re.Match[str]) -> str:
        before, symbol, raised = slot[1], self.symbols[int(slot[2])], slot[3]
        if symbol not in self.values:
            return before + symbol.name
        value = self.values[symbol]
        digits, opposite = (
            number(abs(value), self.digits),
            {"+ ": "− ", "− ": "+ ", "−": "", "": "−"},
        )
        if value >= 0:
            return before + digits
        if before in opposite and not raised:
            return opposite[before] + digits
        return f"{before}(−{digits})"

    def show(self, expr: sp.Expr) -> str:
        text = re.sub(r"\*\*(\d+)(?![\d.e])", lambda m: m[1].translate(RAISED), self.doprint(expr))
        for old, new in SPELLINGS.items():
            text = text.replace(old, new)
        return re.sub(r"([+−] |[−·/^]?)\{(\d+)\}(?=([⁰¹²³⁴⁵⁶⁷⁸⁹^]?))", self._fill, text)


def formula(expr: sp.Expr, digits: int = 4) -> str:
    return _Printer(digits, {}).show(expr)


def equation(fit: Estimate) -> str:
    """The fitted curve, with enough digits that copying it gives the same picture."""
    problem, model, theta = fit.problem, fit.problem.model, fit.solution.theta
    if model.is_linear and any(f._prec > 53 for f in fit.expr.atoms(sp.Float)):
        return "ŷ = " + formula(fit.expr, 4 + fit.p // 2)
    some = problem.rows(np.arange(0, fit.n, 1 + fit.n // 2000))
    spread = np.ptp(fit.fitted) or np.abs(fit.fitted).max() or 1
    reach = np.abs(model.jacobian(some.x, theta) * theta)
    digits = int(np.clip(np.ceil(np.log10(max(reach.sum(axis=1).max() / spread, 1)) + 3), 4, 16))
    # Each number hides behind a symbol, so that sympy keeps the formula's shape and order.
    masks = [sp.Dummy(f"!{j:03}") for j in range(fit.p)]
    # A term that moves the curve by less than rounding does is zero.
    dust = [j for j in model.linear if reach[:, j].max() <= 1e-14 * np.abs(problem.y).max()]
    masked = model.expr.xreplace(
        {p: masks[j] * int(j not in dust) for j, p in enumerate(model.params)}
    )
    return "ŷ = " + _Printer(digits, dict(zip(masks, theta))).show(masked)


def quality(fit: Estimate) -> str:
    parts = [f"n = {fit.n}", f"SSE = {number(fit.sse)}"]
    if fit.dof:
        parts.append(f"RMSE = {number(fit.rmse)}")
    if np.isfinite(fit.r2):
        nines = int(-np.log10(np.clip(1 - fit.r2, 1e-7, 1)))
        # Without an intercept some programs change R²'s meaning, so say that this does not.
        plain = any(slope.is_number for slope in fit.problem.model.slopes)
        parts.append(f"R²{'' if plain else ' (centred)'} = {number(fit.r2, max(3, nines + 2))}")
    if fit.chi2 is not None:
        parts.append(f"χ² = {number(fit.chi2)} on {fit.dof} degrees of freedom")
    return ",  ".join(parts)


def notes(fit: Estimate) -> list[str]:
    said = fit.problem.predictors.notes()
    said += [
        f"{name} is held at its bound, so it has no standard error."
        for name in fit.solution.at_bound
    ]
    if not fit.dof and fit.chi2 is None:
        said.append("The curve has as many parameters as points, so there are no standard errors.")
    return said


def parameters(fit: Estimate) -> dict[str, str]:
    exact = fit.chi2 is None and np.abs(fit.residuals).max() <= 1e-14 * np.abs(fit.problem.y).max()
    errors = {name: error * (not exact) for name, error in fit.stderr.items()}
    return {name: with_error(value, errors[name]) for name, value in fit.params.items()}


def parameter_line(fit: Estimate) -> str:
    return ",   ".join(f"{name} = {value}" for name, value in parameters(fit).items())


def summary(fit: Estimate) -> str:
    rows = [f"  {name} = {value}" for name, value in parameters(fit).items()]
    return "\n".join([equation(fit), *rows, quality(fit), *notes(fit)])


def summary_html(fit: Estimate) -> str:
    def plain(text: str) -> str:  # MathJax leaves <code> alone, so a $ in a name stays a $
        safe = html.escape(text)
        return f"<code>{safe}</code>" if "$" in text or "\\" in text else safe

    rows = "".join(f"<tr><td>{plain(k)}</td><td>{v}</td></tr>" for k, v in parameters(fit).items())
    return (
        f"<p><strong>{plain(equation(fit))}</strong></p>"
        '<table style="margin-left: 0"><thead><tr><th>parameter</th><th>value ± standard error</th>'
        f"</tr></thead><tbody>{rows}</tbody></table>"
        f"<p>{'<br>'.join(map(plain, [quality(fit), *notes(fit)]))}</p>"
    )
