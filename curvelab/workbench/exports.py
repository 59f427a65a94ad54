"""What a student takes away. In each format, the table's own text stays text."""

import csv
import io
import json
import math
import re
import unicodedata

import sympy as sp

from curvelab.pictures import report, text
from curvelab.workbench.analysis import Result, Selection, arguments, write_rows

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
    return (
        scores if fit.chi2 is None else scores | {"chi2": fit.chi2, "degrees of freedom": fit.dof}
    )


def as_csv(selection: Selection, results: list[Result], labels: list[str]) -> str:
    def inert(cell: str) -> str:  # a spreadsheet would run a cell that starts like a formula
        return f"'{cell}" if re.match(r"\s*[=+\-@]", cell) else cell

    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(
        ["model", "formula", "x", "y", "left out", "quantity", "value", "standard error"]
    )
    x, y = labels
    for result in results:
        fit = result.fit
        origin = fit.data.predictors.origins.get("x")
        about = [
            result.name,
            str(fit.model.formula.expr),
            f"{x}, days from {origin}" if origin else x,
            y,
            f"points {write_rows(selection.left_out)}" if selection.left_out else "none",
        ]
        rows = [(k, v, fit.stderr[k]) for k, v in fit.params.items()]
        for name, *numbers in [*rows, *((k, v, "") for k, v in _scores(result).items())]:
            writer.writerow(
                [*map(inert, [*about, name]), *("" if str(v) == "nan" else v for v in numbers)]
            )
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
    value = re.sub(r"e(−?\d+)", r" \\times 10^{\1}", value)
    return "$" + value.replace("−", "-").replace("±", r"\pm") + "$"


def as_latex(selection: Selection, results: list[Result], labels: list[str]) -> str:
    def plain(words: str) -> str:
        return "".join(TEX.get(c, c) for c in words)

    x, y = map(plain, labels)
    lines = [r"\begin{tabular}{lr}", r"\hline", rf"$x$ & {x} \\", rf"$y$ & {y} \\"]
    lines.append(rf"points left out & {write_rows(selection.left_out) or 'none'} \\")
    for result in results:
        fit = result.fit
        formula = sp.latex(fit.model.formula.expr, ln_notation=True)
        lines += [r"\hline", rf"\multicolumn{{2}}{{l}}{{$y = {formula}$}} \\"]
        for symbol, value in zip(fit.model.formula.params, text.parameters(fit).values()):
            lines.append(rf"${sp.latex(symbol)}$ & {_tex_number(value)} \\")
        for name, score in _scores(result).items():
            name = {"R2": "$R^2$", "chi2": r"$\chi^2$", "n": "$n$"}.get(name, name)
            places = {"$n$": 0, "degrees of freedom": 0, "AIC": 1}.get(name)
            fixed = places is not None and math.isfinite(score)
            value = f"{score:.{places}f}" if fixed else text.number(score)
            lines.append(rf"{name} & {_tex_number(value)} \\")
        lines += [rf"\multicolumn{{2}}{{l}}{{{plain(note)}}} \\" for note in report.notes(fit)]
    return _greek("\n".join([*lines, r"\hline", r"\end{tabular}", ""]))


def as_code(selection: Selection, results: list[Result], labels: list[str]) -> str:
    """Every piece of the user's text goes in as an escaped literal, so it can only be a string."""
    source = selection.reading.upload
    given = repr(source.name) if isinstance(source.content, bytes) else _block(source.content)
    options = "".join(f", {name}={value!r}" for name, value in selection.reading.options.items())
    lines = ["import curvelab as cl", "", f"table = cl.read_table({given}{options})"]
    if selection.left_out:
        rows = [row - 1 for row in sorted(selection.left_out)]
        lines.append(f"table = table.drop(index={rows})  # left out; pandas counts from 0")
    lines.append(f"table = table.dropna(subset={selection.columns!r})")
    lines.append(f"x, y = table[{selection.x!r}], table[{selection.y!r}]")
    for k, result in enumerate(results, start=1):
        name, keywords = "fit" if k == 1 else f"fit{k}", arguments(result.name)
        if not result.fit.model.is_linear:
            keywords["start"] = {p: float(f"{v:.12g}") for p, v in result.fit.params.items()}
        call = "".join(f", {key}={value!r}" for key, value in keywords.items())
        call += "" if selection.sigma is None else f", sigma=table[{selection.sigma!r}]"
        lines += [
            "",
            f"{name} = cl.fit(x, y{call})",
            f'print({name}, f"AIC {{{name}.aic:.1f}}", sep="\\n")',
        ]
        if not math.isnan(result.held_out):
            lines.append(f"print({name}.held_out())")
    plot = f"figure = fit.plot(xlabel={labels[0]!r}, ylabel={labels[1]!r})"
    return "\n".join([*lines, "", plot, '# figure.savefig("fit.pdf")', ""])


def _block(pasted: str) -> str:
    """A triple-quoted literal. With every quote escaped, the text cannot end it."""
    lines = (json.dumps(line, ensure_ascii=False)[1:-1] for line in pasted.rstrip("\n").split("\n"))
    return '"""' + "".join(f"{line}\n" for line in lines) + '"""'


WRITERS = {"csv": as_csv, "tex": as_latex, "py": as_code}
