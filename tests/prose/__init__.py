"""Tie each number in a lesson's prose to what computes it.

NN.txt lists phrases of lesson NN, one a line, exactly as its Markdown has them.

    each extra megaparsec adds {law.params['a']:.0f} km/s

A phrase is an f-string, evaluated in the solved lesson's kernel at the cell that holds it.
Besides the lesson's own names, it can use those of `probe.py`. Other lines are:

    next: a phrase     evaluated after the next code cell, for prose that says what is coming
    >>> name = value   run before each later phrase of its paragraph
    # a source         required above a given: a phrase in which nothing is computed
"""

import ast
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat

import curvelab as cl
from curvelab.course.exercises import find

FOLDER = Path(__file__).parent

# Digits that follow a letter are part of a name, as in x1 and RH_2.
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?|(?<![\w.])\.\d+")
FIELD = r"([-−]?\d+(?:,\d{3})*(?:\.\d+)?%?|[A-Za-z]+)"
NO_QUANTITY = [
    r"`[^`\n]*[(\[][^`\n]*`",  # a call or an index, in a hint
    r"\]\([^)]+\)",  # the address of a link
    r"(?<![\d.,])0\d(?![.,]?\d)|[Ll]esson 1\d\b|\b1\d(?= · | \| \[|\]\()",  # a lesson's number
    r"\*\*(?:Exercise|Trap) \d+\.|## Step \d:|(?m:^(?:\*\*)?\d\. )",  # a place in a list
]
MATHS = re.compile(r"\$\$.*?\$\$|\$.*?\$", re.DOTALL)
SCRIPT = re.compile(r"[_^](?:\d|\{(?:i=|-)?\d\})")


@dataclass(frozen=True)
class Phrase:
    text: str
    setup: str = ""
    ahead: bool = False

    @property
    def source(self):
        return f'rf"""{self.text}"""'

    @cached_property
    def pattern(self):
        """Matches the phrase with any number or word in each field, and never half a number."""
        parts = [
            re.escape(part.value) if isinstance(part, ast.Constant) else FIELD
            for part in ast.parse(self.source, mode="eval").body.values
        ]
        return re.compile(rf"(?<![\w.−]){''.join(parts)}(?!\w|[.,]\d)")

    @property
    def is_given(self):
        return self.pattern.groups == 0


def phrases(number):
    found = []
    for paragraph in (FOLDER / f"{number}.txt").read_text("utf-8").split("\n\n"):
        setup, has_source = "", False
        for line in paragraph.splitlines():
            if line.startswith("# "):
                has_source = True
            elif line.startswith(">>> "):
                setup += line.removeprefix(">>> ") + "\n"
            else:
                phrase = Phrase(line.removeprefix("next: "), setup, line.startswith("next: "))
                assert has_source or not phrase.is_given, f"Give the source of: {line}"
                found.append(phrase)
    return found


def _text(cell):
    """A text cell's prose, or the words of the exercise or prediction that a code cell shows."""
    if cell["cell_type"] == "markdown":
        return "" if cell["id"].endswith("-remark") else cell["source"]
    shown = re.search(r'cl\.(check|model_answer|predict)\("([^"]+)"', cell["source"])
    if shown and shown[1] == "predict":
        p = cl.predict(shown[2])
        truth = f"The truth is {p.as_text(p.right)}." * (not p.choices)
        return "\n".join([p.question, truth, *sum(p.choices.items(), ()), p.low, p.high, p.outcome])
    return f"{find(shown[2]).hint}\n{find(shown[2]).remark}" if shown else ""


def texts(notebook):
    return {cell["id"]: text for cell in notebook["cells"] if (text := _text(cell))}


def _is_algebra(maths):
    """Beside its powers and subscripts it has only 0, 1 and 2, and not as a result: $a = 2$."""
    digits = set(NUMBER.findall(SCRIPT.sub("", maths)))
    return digits <= {"0", "1", "2"} and not re.search(r"= *-?[12]\.?\$", maths)


def quantities(text):
    """Each number in the text that a phrase has to cover, as a match."""

    def blank(match):
        return " " * len(match[0])

    def blank_algebra(match):
        return blank(match) if _is_algebra(match[0]) else SCRIPT.sub(blank, match[0])

    text = re.sub("|".join(NO_QUANTITY), blank, text)
    return list(NUMBER.finditer(MATHS.sub(blank_algebra, text)))


def _probe(asked):
    jobs = [(key, phrase.setup, phrase.source) for key, phrase in asked]
    module = f"__import__('runpy').run_path({str(FOLDER / 'probe.py')!r})"
    source = f"{module}['report']({jobs!r}, globals())"
    return nbformat.v4.new_code_cell(source, metadata={"tags": ["probe"]})


def _key(cell_id, phrase):
    return f"{cell_id} {phrase.text}"


def with_probes(notebook, phrases):
    """The notebook, with a cell that fills in the phrases wherever the prose has some."""
    tied = [phrase for phrase in phrases if not phrase.is_given]
    cells, waiting = [], []
    for cell in notebook["cells"]:
        cells.append(cell)
        text = _text(cell)
        held = [(_key(cell["id"], p), p) for p in tied if p.pattern.search(text)]
        due = [(key, phrase) for key, phrase in held if not phrase.ahead]
        if cell["cell_type"] == "code" and "cl.predict(" not in cell["source"]:
            due, waiting = due + waiting, []
        waiting += [(key, phrase) for key, phrase in held if phrase.ahead]
        if due:
            cells.append(_probe(due))
    return {**notebook, "cells": cells}


def is_probe(cell):
    return "probe" in cell.metadata.get("tags", [])


def computed(notebook):
    """What the probes of a notebook that has run made of each phrase."""
    found = {}
    for cell in filter(is_probe, notebook.cells):
        found |= json.loads(cell.outputs[-1].text)
    return found


def faults(texts, phrases, computed):
    """Each wrong number, each number that no phrase covers, and each phrase that is not used."""
    found, unused = [], list(phrases)
    for cell_id, text in texts.items():
        covered = set()
        for phrase in phrases:
            for match in phrase.pattern.finditer(text):
                unused = [other for other in unused if other is not phrase]
                covered.update(range(*match.span()))
                right = match[0] if phrase.is_given else computed.get(_key(cell_id, phrase))
                if match[0] != right:
                    found.append(f"{cell_id} says {match[0]!r}, but its code gives {right!r}")
        for number in quantities(text):
            if number.start() not in covered:
                around = text[max(0, number.start() - 25) : number.end() + 25]
                found.append(f"{cell_id} has no phrase for {number[0]} in {around!r}")
    return found + [f"The lesson never says {phrase.text!r}" for phrase in unused]
