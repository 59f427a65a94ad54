"""A notebook as a plain page, to read with no Python."""

import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from nbconvert.filters import strip_ansi
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from curvelab.course import checks
from curvelab.course.checking.verdict import STYLES, folded
from curvelab.library.errors import InputError

from .notebooks import NEEDS_PYTHON
from .prose import Prose, parse

# Lines that ask or check a question. Their output says all that a reader needs.
WIRING = re.compile(
    r"^(answer = \.\.\.|# Investigate here\.|cl\.(predict|check|model_answer)\(.*\))$", re.MULTILINE
)
HOLDS_ANSWER = re.compile(r"\b(Prediction|Exercise)\(")
# What an exercise says before it has an answer.
UNANSWERED = re.compile(rf"^<div [^>]*>{STYLES['unanswered'][0]}.*?</div>")
PICTURE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
HEADINGS = "h1, h2, h3, h4, h5, h6"


class Page:
    """Making one writes its pictures to the site."""

    def __init__(self, notebook: Any, prose: Prose) -> None:
        self.prose = prose
        self.has_code = any(cell.cell_type == "code" for cell in notebook.cells)
        cells = [self._cell(cell) for cell in notebook.cells]
        self.body = parse("\n".join(cells))
        # Whether its last cell says which lesson is next.
        self.leads_on = bool(re.search(r'href="[./]*lessons/(?!glossary)', "".join(cells[-1:])))
        # As in JupyterLab, a heading's id is its text, with hyphens for spaces.
        for heading in self.body.select(HEADINGS):
            heading["id"] = heading.get_text().replace(" ", "-")
        # Whatever may be wider than a phone scrolls by itself, by keyboard too.
        for wide in self.body.select("table, pre, .display-math"):
            wide["tabindex"] = "0"
        first = self.body.select_one(HEADINGS)
        self.title = first.get_text() if first else Path(prose.name).stem
        self.heading = first.decode_contents() if first else html.escape(self.title)  # as HTML
        if first:
            first.decompose()  # the template shows it, above the button

    def _cell(self, cell: Any) -> str:
        tags = cell.metadata.get("tags", [])
        if "remove-cell" in tags:
            return ""
        if cell.cell_type == "markdown":
            return self.prose.markdown(cell.source, cell.get("attachments"))
        if cell.cell_type == "raw":
            return _plain(cell.source)
        source = WIRING.sub("", cell.source).strip()
        code = source and highlight(source, PythonLexer(), HtmlFormatter(cssclass="code"))
        if cell.metadata.get("jupyter", {}).get("source_hidden") or HOLDS_ANSWER.search(source):
            code = folded("The code, which may give an answer away", code)
        outputs = "".join(self._output(output, cell) for output in cell.outputs)
        if asked := re.fullmatch(r'cl\.predict\("(.*)"\)', cell.source.strip()):
            return f'<div class="prediction">{outputs}{_outcome(asked[1])}</div>'
        return f'<div class="cell">{code}{outputs}</div>'

    def _output(self, output: Any, cell: Any) -> str:
        """Its richest form that needs no script."""
        data = output.get("data", {})
        if picture_type := next((kind for kind in PICTURE_TYPES if kind in data), None):
            return self._figure(output, picture_type, cell.metadata.get("alt"))
        if "text/html" in data and "<script" not in data["text/html"]:
            return self.prose.html(data["text/html"])
        if "text/markdown" in data:
            return self.prose.markdown(UNANSWERED.sub("", data["text/markdown"]))
        if "text/latex" in data:
            return self.prose.html(f"<p>{html.escape(data['text/latex'])}</p>")
        if data.keys() - {"text/plain"}:
            return _plain(NEEDS_PYTHON)
        return _plain(
            output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        )

    def _figure(self, output: Any, kind: str, description: str | None) -> str:
        """An explorer's picture opens it live. Any other opens at its full size."""
        address, size = self.prose.picture(output.data[kind], kind)
        size |= output.metadata.get(kind, {})
        attributes: dict[str, str] = {
            key: str(size[key]) for key in ("width", "height") if key in size
        }
        attributes |= {
            "src": address,
            "alt": description or output.data.get("text/plain", "A picture"),
        }
        image = " ".join(f'{key}="{html.escape(value)}"' for key, value in attributes.items())
        caption = ""
        if figure := output.metadata.get("curvelab_figure"):
            address = f"{self.prose.root}lab/index.html?{urlencode({'show': figure})}"
            caption = "<span>Open this figure live</span>"
        return f'<figure><a href="{address}"><img {image}>{caption}</a></figure>'


def _plain(text: str) -> str:
    return text and f'<pre class="output">{html.escape(strip_ansi(text))}</pre>'


def _outcome(name: str) -> str:
    """What a prediction of ours reveals, folded away."""
    try:
        prediction = checks.predict(name)
    except InputError:
        return ""
    answer = html.escape(prediction.as_text(prediction.right))
    words = f"<p><strong>{answer}.</strong> {html.escape(prediction.outcome)}</p>"
    return folded("Guess first, and then see what happens", words)
