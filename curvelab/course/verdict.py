"""What a check says, and how a notebook shows it."""

import html
from dataclasses import dataclass
from typing import Any

from curvelab.library.reports.text import printable

LOOKS = {"right": ("✓", "#009E73"), "wrong": ("✗", "#E69F00"), "unanswered": ("○", "#888888")}


class Note(str):
    """Markdown that a notebook shows as such."""

    def _repr_markdown_(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True, repr=False)
class Verdict:
    """`evidence` is a call and what came of it. `help` is Markdown, folded away beneath."""

    status: str  # a key of LOOKS
    message: str
    evidence: str = ""
    help: str = ""

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return printable(f"{LOOKS[self.status][0]} {self.message}\n{self.evidence}".strip())

    def _repr_markdown_(self) -> str:
        mark, colour = LOOKS[self.status]
        style = f"border-left: 4px solid {colour}; padding: 4px 10px; margin-bottom: 6px"
        code = '<pre style="margin: 6px 0; white-space: pre-wrap">{}</pre>'
        evidence = code.format(_inert(self.evidence)) if self.evidence else ""
        said = f"{mark} {_inert(self.message)}{evidence}"
        return f'<div class="tex2jax_ignore" style="{style}">{said}</div>\n\n{self.help}'


def _inert(text: str) -> str:
    """A learner's own words may be in it, so nothing may act as HTML, Markdown or TeX."""
    return html.escape(text).replace("$", "<span>&#36;</span>").replace("\n", "<br>")


def folded(summary: str, body: str) -> str:
    """In a cell's output, unlike a text cell, a double click cannot open the source."""
    return (
        f"<details><summary>{summary}</summary>\n\n{body.strip()}\n\n</details>\n" if body else ""
    )


def fold(*lines: object) -> Note:
    """A result that stays out of sight until it is clicked, so that Run All spoils no guess."""
    shown = _inert("\n".join(map(str, lines)))
    return Note(
        folded(
            "Guess first, and then open the result", f'<pre class="tex2jax_ignore">{shown}</pre>'
        )
    )
