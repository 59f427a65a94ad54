"""What a check says, and how a notebook shows it."""

import html
from dataclasses import dataclass
from typing import Any

from curvelab.library.reports.text import printable

# The mark and the colour of each status.
STYLES = {"right": ("✓", "#009E73"), "wrong": ("✗", "#E69F00"), "unanswered": ("○", "#888888")}


class Note(str):
    """Markdown that a notebook shows as such."""

    def _repr_markdown_(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True, repr=False)
class Verdict:
    """`evidence` is a call and what came of it. `help` is Markdown, folded away beneath."""

    status: str  # a key of STYLES
    message: str
    evidence: str = ""
    help: str = ""

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return printable(f"{STYLES[self.status][0]} {self.message}\n{self.evidence}".strip())

    def _repr_markdown_(self) -> str:
        mark, colour = STYLES[self.status]
        style = f"border-left: 4px solid {colour}; padding: 4px 10px; margin-bottom: 6px"
        code = '<pre style="margin: 6px 0; white-space: pre-wrap">{}</pre>'
        evidence = code.format(_escape(self.evidence)) if self.evidence else ""
        content = f"{mark} {_escape(self.message)}{evidence}"
        return f'<div class="tex2jax_ignore" style="{style}">{content}</div>\n\n{self.help}'


def _escape(text: str) -> str:
    """A learner's own words may be in it, so nothing may act as HTML, Markdown or TeX."""
    return html.escape(text).replace("$", "<span>&#36;</span>").replace("\n", "<br>")


def folded(summary: str, body: str) -> str:
    """Markdown that shows the body once the summary is clicked.

    It belongs in a cell's output: in a text cell, a double click would open the source.
    """
    if not body:
        return ""
    return f"<details><summary>{summary}</summary>\n\n{body.strip()}\n\n</details>\n"


def fold(*lines: object) -> Note:
    """A result that stays out of sight until it is clicked, so that Run All spoils no guess."""
    text = _escape("\n".join(map(str, lines)))
    summary = "Guess first, and then open the result"
    return Note(folded(summary, f'<pre class="tex2jax_ignore">{text}</pre>'))
