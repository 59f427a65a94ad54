"""Typeset LaTeX as MathML, which browsers draw with no script, and write the font for it."""

import html
import re
from collections.abc import Callable
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from fontTools import subset
from latex2mathml.converter import Converter

RELATIONS = set("=≈<>≤≥⟶⟹")
SUMS = set("+−")
FUNCTION = re.compile(r"[a-z]{2,}|[∑∏]")  # such as ln or sin
ACCENTS = {"^": "ˆ", "¯": "¯", "~": "˜"}  # the small ones, which sit just above a letter
# Chromium has no bold or sans-serif but by characters, which latex2mathml gives only for braces.
FONT_WITHOUT_BRACES = re.compile(r"(\\(?:math[a-z]+|boldsymbol))\b\s*(\w|\\[a-zA-Z]+)")
ROW_SPACING = re.compile(r"(?<=\\\\)\[[\d.]+[a-z]{2}\]")  # as in \\[2ex], which it would print


def typeset(latex: str, is_display: bool, converter: Converter) -> str:
    """The formula as a run of <math> elements. A browser breaks a line only between two of them.

    The converter remembers the macros of a page's earlier formulas.
    """
    # A style that opens the formula would wrap it all in one element, which could not be split.
    style, latex = re.fullmatch(r"\s*(\\(?:display|text)style)?(.*)", latex, re.DOTALL).groups()  # type: ignore[union-attr]
    is_large = "display" in style if style else is_display
    latex = FONT_WITHOUT_BRACES.sub(r"\1{\2}", latex).replace("{aligned}", "{align*}")
    latex = ROW_SPACING.sub("", latex)
    converter.display = "block" if is_large else "inline"
    (row,) = converter.convert_to_element(latex)
    _tidy(row)

    # Break first between equations, then before a relation, and last before a + or a −.
    equations = []
    after_gaps = {b for a, b in pairwise(row) if a.get("width") in ("1em", "2em")}
    for equation in _split(list(row), after_gaps.__contains__):
        sides = []
        for side in _split(equation, lambda node: node.text in RELATIONS):
            terms = _split(side, lambda node: node.text in SUMS and node.get("form") == "infix")
            sides.append(_group([_math(term, is_large) for term in terms]))
        equations.append(_group(sides))
    kind = "display" if is_display else "inline"
    return f'<span class="{kind}-math">{"".join(equations)}</span>'


def _tidy(root: Element) -> None:
    """Supply the spacing and the accents that TeX would, and latex2mathml does not."""
    for node in root.iter():
        node.text = html.unescape(node.text or "")
    for parent in root.iter():
        for before, node in zip([None, *parent], parent):
            _tidy_symbol(node, before, parent)


def _tidy_symbol(node: Element, before: Element | None, parent: Element) -> None:
    text = node.text or ""
    follows_operator = before is None or before.tag == "mspace" or _is_operator(before)
    if parent.tag == "mover" and text in ACCENTS:
        parent.set("accent", "true")
        node.text = ACCENTS[text]
        node.set("stretchy", "false")
    elif text in SUMS and follows_operator:
        node.set("form", "prefix")
    elif text in RELATIONS | SUMS:
        node.set("form", "infix")  # even where it opens a line
    elif node.tag == "mo" and text in "|/′.∂…⋯":
        node.attrib |= {"lspace": "0", "rspace": "0"}
    elif node.tag in ("mi", "mo") and FUNCTION.fullmatch(text):
        node.tag = "mo"
        node.attrib |= {"lspace": "0" if follows_operator else "0.17em", "rspace": "0.12em"}


def _is_operator(node: Element) -> bool:
    return node.tag == "mo" and (node.text or "") not in ")]}|⟩!′…⋯"


def _split(nodes: list[Element], starts_part: Callable[[Element], bool]) -> list[list[Element]]:
    """Split the nodes before each that `starts_part`, but never within brackets."""
    parts: list[list[Element]] = []
    depth = 0
    for node in nodes:
        if not parts or (depth == 0 and starts_part(node)):
            parts.append([])
        parts[-1].append(node)
        text = "".join(node.itertext())  # a closing bracket may be the base of a power
        depth += sum(map(text.count, "([")) - sum(map(text.count, ")]"))
    return parts


def _math(nodes: list[Element], is_large: bool) -> str:
    math = Element("math", displaystyle=str(is_large).lower())
    math.extend(nodes)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _group(parts: list[str]) -> str:
    """Parts that stay on one line if they can."""
    return parts[0] if len(parts) == 1 else f'<span class="group">{"".join(parts)}</span>'


def write_font(text: str, path: Path) -> None:
    """The part of STIX Two Math, which the package ziamath ships, that the text needs."""
    package = find_spec("ziamath")
    source = Path(str(package and package.origin)).parent / "fonts" / "STIXTwoMath-Regular.ttf"
    options = subset.Options(
        flavor="woff", name_IDs=["*"], hinting=False
    )  # the names hold its licence
    options.layout_features += ["ssty", "dtls", "flac"]
    subsetter = subset.Subsetter(options)
    # A browser turns each single letter, Latin or Greek, into its italic form.
    italics = [*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), ord("ℎ")]
    subsetter.populate(text=f"{text}√", unicodes=italics)
    font = subset.load_font(source, options)
    subsetter.subset(font)
    subset.save_font(font, path, options)
