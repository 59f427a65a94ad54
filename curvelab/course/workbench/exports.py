"""What a student takes away. In each format, the table's own text stays text."""

import csv
import io
import math
import re
import unicodedata

import sympy as sp

from curvelab.library.reports import text

from .analysis import Result, Selection, write_rows
from .script import as_code

TEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "\n": " ",
}


def _scores(result: Result) -> dict[str, float]:
    fit = result.fit
    scores = {"n": fit.n, "SSE": fit.sse, "RMSE": fit.rmse, "R2": fit.r2, "AIC": fit.aic}
    scores["held-out RMSPE"] = result.held_out
    if fit.chi2 is None or fit.pvalue is None:
        return scores
    name = "deviance" if fit._data.counts else "chi2"
    return scores | {name: fit.chi2, "degrees of freedom": fit.dof, "p-value": fit.pvalue}


def _errors(selection: Selection) -> dict[str, str]:
    """Where the errors in each variable came from."""
    in_y = "counts (Poisson)" if selection.counts else selection.sigma
    return {"errors in x": selection.sigma_x or "none", "errors in y": in_y or "none"}


def as_csv(selection: Selection, results: list[Result], labels: list[str]) -> str:
    def inert(cell: str) -> str:  # a spreadsheet would run a cell that starts like a formula
        return f"'{cell}" if re.match(r"\s*[=+\-@]", cell) else cell

    out = io.StringIO()
    writer = csv.writer(out)
    errors = _errors(selection)
    writer.writerow(
        ["model", "formula", "x", "y", "left out", "quantity", "value", "standard error", *errors]
    )
    x, y = labels
    for result in results:
        fit, formula = result.fit, result.model.formula.expr
        origin = fit._data.predictors.origins.get("x")
        about = [
            f"{x}, days from {origin}" if origin else x,
            y,
            f"points {write_rows(selection.left_out)}" if selection.left_out else "none",
        ]
        rows = [
            (formula, f"{name} (fixed)" if name in fit._problem.fixed else name, value, error)
            for (name, value), error in zip(fit.params.items(), fit.stderr.values())
        ]
        for name, ends in fit._lopsided.items():
            rows += [
                (formula, f"{name}, 95% {side}", end, math.nan)
                for side, end in zip(("low", "high"), ends)
            ]
        rows += [(each.expr, each.name, each.value, each.error) for each in result.derived]
        rows += [(formula, name, score, math.nan) for name, score in _scores(result).items()]
        for expr, name, *numbers in rows:
            words = map(inert, [result.name, str(expr), *about, name])
            cells = ("" if math.isnan(number) else number for number in numbers)
            writer.writerow([*words, *cells, *map(inert, errors.values())])
    return "\ufeff" + out.getvalue()  # the mark tells Excel that this is UTF-8


def _greek(latex: str) -> str:
    """pdfLaTeX has no Greek letters in its text fonts, and these are common in units."""

    def spelled(match: re.Match[str]) -> str:
        name = unicodedata.name(match[0]).split()[-1].lower().replace("lamda", "lambda")
        return (
            rf"\ensuremath{{{sp.latex(sp.Symbol(name.title() if match[0].isupper() else name))}}}"
        )

    return re.sub("[α-ωΑ-ΡΣ-Ω]", spelled, latex)


def _tex_number(value: str) -> str:
    if value == "undefined":
        return "--"
    if value.endswith(" (fixed)"):
        return _tex_number(value.removesuffix(" (fixed)")) + " (fixed)"
    if interval := re.fullmatch(r"(.*) \(95%: (.*) to (.*)\)", value):
        return r"{} (95\%: {} to {})".format(*map(_tex_number, interval.groups()))
    value = re.sub(r"e(−?\d+)", r" \\times 10^{\1}", value)
    return "$" + value.replace("−", "-").replace("±", r"\pm").replace("∞", r"\infty") + "$"


def as_latex(selection: Selection, results: list[Result], labels: list[str]) -> str:
    def plain(words: str) -> str:
        return "".join(TEX.get(c, c) for c in words)

    x, y = map(plain, labels)
    lines = [r"\begin{tabular}{lr}", r"\hline", rf"$x$ & {x} \\", rf"$y$ & {y} \\"]
    if selection.has_bars:
        lines += [rf"{kind} & {plain(source)} \\" for kind, source in _errors(selection).items()]
    lines.append(rf"points left out & {write_rows(selection.left_out) or 'none'} \\")
    for result in results:
        fit = result.fit
        formula = sp.latex(result.model.formula.expr, ln_notation=True)
        lines += [r"\hline", rf"\multicolumn{{2}}{{l}}{{$y = {formula}$}} \\"]
        for symbol, value in zip(result.model.formula.params, text.parameters(fit).values()):
            lines.append(rf"${sp.latex(symbol)}$ & {_tex_number(value)} \\")
        for each in result.derived:
            value = _tex_number(text.with_error(each.value, each.error))
            formula = sp.latex(each.expr, ln_notation=True)
            lines.append(rf"{{{plain(each.name)}}} $= {formula}$ & {value} \\")
        for name, score in _scores(result).items():
            name = {"R2": "$R^2$", "chi2": r"$\chi^2$", "n": "$n$"}.get(name, name)
            places = {"$n$": 0, "degrees of freedom": 0, "AIC": 1}.get(name)
            fixed = places is not None and math.isfinite(score)
            value = f"{score:.{places}f}" if fixed else text.number(score)
            lines.append(rf"{name} & {_tex_number(value)} \\")
        lines += [rf"\multicolumn{{2}}{{l}}{{{plain(note)}}} \\" for note in result.notes]
    return _greek("\n".join([*lines, r"\hline", r"\end{tabular}", ""]))


WRITERS = {"csv": as_csv, "tex": as_latex, "py": as_code}
