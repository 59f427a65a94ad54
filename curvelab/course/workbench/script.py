"""The Python that does a learner's work again.

Every piece of their text goes in as an escaped literal, so it can only be a string.
"""

import json
import math
import re

from . import scales
from .analysis import Result, Selection, arguments


def as_code(selection: Selection, results: list[Result], labels: list[str]) -> str:
    lines = [*_imports(results), "", *_table(selection)]
    for k, result in enumerate(results, start=1):
        number = str(k) if k > 1 else ""
        lines += ["", *_fit(selection, result, number), *_derived(result, number)]
    return "\n".join([*lines, "", *_plot(selection, labels), '# figure.savefig("fit.pdf")', ""])


def _imports(results: list[Result]) -> list[str]:
    code = " ".join(each.code() for result in results for each in result.derived)
    lines = ["import math", ""] if re.search(r"\bmath\.", code) else []
    lines += ["from uncertainties import umath", ""] if "umath." in code else []
    return [*lines, "import curvelab as cl"]


def _table(selection: Selection) -> list[str]:
    source = selection.reading.upload
    given = repr(source.name) if isinstance(source.content, bytes) else _block(source.content)
    options = "".join(f", {name}={value!r}" for name, value in selection.reading.options.items())
    lines = [f"table = cl.read_table({given}{options})"]
    if selection.left_out:
        rows = [row - 1 for row in sorted(selection.left_out)]
        lines.append(f"table = table.drop(index={rows})  # left out; pandas counts from 0")
    lines.append(f"table = table.dropna(subset={selection.columns!r})")
    return [*lines, f"x, y = table[{selection.x!r}], table[{selection.y!r}]"]


def _block(pasted: str) -> str:
    """A triple-quoted literal. With every quote escaped, the text cannot end it."""
    lines = (json.dumps(line, ensure_ascii=False)[1:-1] for line in pasted.rstrip("\n").split("\n"))
    return '"""' + "".join(f"{line}\n" for line in lines) + '"""'


def _fit(selection: Selection, result: Result, number: str) -> list[str]:
    fit, name, keywords = result.fit, f"fit{number}", arguments(result.name)
    if fit._problem.fixed:
        keywords["fixed"] = fit._problem.fixed
    if not fit._model.is_linear:
        keywords["start"] = {p: float(f"{fit.params[p]:.12g}") for p in fit._model.names}
    if selection.counts:
        keywords["counts"] = True
    call = "".join(f", {key}={value!r}" for key, value in keywords.items())
    call += "".join(f", {key}=table[{column!r}]" for key, column in selection.error_columns.items())
    lines = [f"{name} = cl.fit(x, y{call})", f'print({name}, f"AIC {{{name}.aic:.1f}}", sep="\\n")']
    return lines if math.isnan(result.held_out) else [*lines, f"print({name}.held_out())"]


def _derived(result: Result, number: str) -> list[str]:
    if not result.derived:
        return []
    return [
        f"p = fit{number}.uncertain  # arithmetic on these carries their errors and correlations",
        f"derived{number} = {{",
        *(f"    {each.name!r}: {each.code()}," for each in result.derived),
        "}",
        f"for name, value in derived{number}.items():",
        '    print(name, "=", value)',
    ]


def _plot(selection: Selection, labels: list[str]) -> list[str]:
    xlabel, ylabel = (label.replace("$", r"\$") for label in labels)  # or else $…$ would be TeX
    (log_x, log_y), call = selection.logs, f"xlabel={xlabel!r}, ylabel={ylabel!r}"
    hides_some = (selection.off_scale[0] & selection.used).any()  # which `plot` would refuse
    call += ', xscale="log"' if log_x and not hides_some else ""
    call += ', yscale="log"' if log_y else ""
    lines = [f"figure = fit.plot({call})"]
    if hides_some:
        title = f"Fitted but not drawn: {scales.arrow_labels(selection)[0]}"
        x, _, _, sigma_x = (values[selection.used] for values in selection.coordinates)
        low, high = scales.limits(x, sigma_x, log=True, margin=0.05)
        xlim = f"({low:.6g}, {high:.6g})"
        lines.append(f'figure.axes[0].set(xscale="log", xlim={xlim}, title={title!r})')
    return lines
