"""A notebook as a plain page, to read with no Python."""

import base64
import html
import io
import posixpath
import re
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from latex2mathml.converter import Converter
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert.filters import strip_ansi
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from curvelab.course import checks
from curvelab.course.checking.verdict import STYLES, folded
from curvelab.library.errors import InputError

from . import mathml
from .course import site_name

# Lines that ask or check a question. Their output says all that a reader needs.
WIRING = re.compile(
    r"^(answer = \.\.\.|# Investigate here\.|cl\.(predict|check|model_answer)\(.*)$", re.MULTILINE
)
# What an exercise says before it has an answer.
UNANSWERED = re.compile(rf"^<div [^>]*>{STYLES['unanswered'][0]}.*?</div>")
MATH_IN_HTML = re.compile(r"(\$\$?)([^$]+)\1")
PICTURE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")


def address_of(notebook: str) -> str:
    """A notebook's page, from the site's root."""
    return f"lessons/{notebook.removesuffix('.ipynb')}.html"


def write_picture(content: bytes, kind: str, site: Path) -> tuple[str, dict[str, int]]:
    """Returns its address from the site's root, and its width and height if it has them."""
    size = {}
    ending = kind.removeprefix("image/").removesuffix("+xml")
    if ending == "png":
        picture = Image.open(io.BytesIO(content))
        size = {"width": picture.width, "height": picture.height}
        picture.save(webp := io.BytesIO(), ending := "webp", lossless=True, quality=50)
        content = webp.getvalue()
    address = f"pictures/{sha256(content).hexdigest()[:12]}.{ending}"
    (site / "pictures").mkdir(exist_ok=True)
    (site / address).write_bytes(content)
    return address, size


class Page:
    """Making one writes its pictures to the site. `files` names all that is published."""

    def __init__(self, name: str, notebook: Any, files: Collection[str], site: Path) -> None:
        self.name = name
        self.files = files
        self.site = site
        self.root = "../" * (name.count("/") + 1)  # the site's, from this page
        self.problems: list[str] = []
        self.pictures: list[str] = []  # those of its outputs, by their addresses
        self.leads_on = False  # whether it links to another notebook
        self.has_code = any(cell.cell_type == "code" for cell in notebook.cells)
        self._converter = Converter()
        self._markdown = MarkdownIt("js-default", {"html": True})
        self._markdown.use(dollarmath_plugin, double_inline=True, renderer=self._typeset_dollars)
        self._markdown.use(amsmath_plugin, renderer=lambda latex: self._typeset(latex, True))

        self.body = _parse("\n".join(map(self._cell, notebook.cells)))
        # As in JupyterLab, a heading's id is its text, with hyphens for spaces.
        for heading in self.body.select("h1, h2, h3, h4, h5, h6"):
            heading["id"] = heading.get_text().replace(" ", "-")
        # Whatever may be wider than a phone scrolls by itself, by keyboard too.
        for wide in self.body.select("table, pre, .display-math"):
            wide["tabindex"] = "0"
        for formula in self.body.select(".inline-math"):
            _join_to_punctuation(formula)
        first = self.body.select_one("h1") or self.body.select_one("h2")
        self.title = first.get_text() if first else Path(name).stem
        if first and first.name == "h1":
            first.decompose()  # the template shows it, above the button

    def _cell(self, cell: Any) -> str:
        if cell.cell_type == "markdown":
            return self._linked(self._markdown.render(cell.source), cell.get("attachments", {}))
        if cell.cell_type != "code":
            return ""
        source = WIRING.sub("", cell.source).strip()
        parts = [highlight(source, PythonLexer(), HtmlFormatter(cssclass="code"))] if source else []
        parts += [self._output(output, cell) for output in cell.outputs]
        if asked := re.fullmatch(r'cl\.predict\("(.*)"\)', cell.source.strip()):
            return f'<div class="prediction">{"".join(parts)}{_outcome(asked[1])}</div>'
        return f'<div class="cell">{"".join(parts)}</div>'

    def _output(self, output: Any, cell: Any) -> str:
        """Its richest form that needs no script."""
        data = output.get("data", {})
        if picture_type := next((kind for kind in PICTURE_TYPES if kind in data), None):
            return self._figure(output, picture_type, cell.metadata.get("alt"))
        if "text/html" in data and "<script" not in data["text/html"]:
            return self._linked(self._with_math(data["text/html"]), {})
        if markdown := data.get("text/markdown") or data.get("text/latex"):
            return self._linked(self._markdown.render(UNANSWERED.sub("", markdown)), {})
        text = (
            output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        )
        return f'<pre class="output">{html.escape(strip_ansi(text))}</pre>' if text else ""

    def _figure(self, output: Any, kind: str, description: str | None) -> str:
        """An explorer's picture opens it live. Any other opens at its full size."""
        address, size = write_picture(_decoded(output.data[kind], kind), kind, self.site)
        self.pictures.append(address)
        size |= output.metadata.get(kind, {})
        attributes: dict[str, Any] = {
            key: str(size[key]) for key in ("width", "height") if key in size
        }
        alt = description or output.data.get("text/plain", "A picture")
        image = Tag(name="img")
        image.attrs.update(attributes, src=self.root + address, alt=alt)
        caption = ""
        if figure := output.metadata.get("curvelab_figure"):
            address = f"lab/index.html?{urlencode({'show': figure})}"
            caption = "<span>Open this figure live</span>"
        return f'<figure><a href="{self.root}{address}">{image}{caption}</a></figure>'

    def _typeset_dollars(self, latex: str, options: dict[str, Any]) -> str:
        return self._typeset(latex, options["display_mode"])

    def _typeset(self, latex: str, is_display: bool) -> str:
        try:
            typeset = mathml.typeset(latex, is_display, self._converter)
        except Exception:  # latex2mathml's errors have no common class
            typeset = f"<code>{html.escape(latex)}</code>"
        if "\\" in typeset or "<code>" in typeset:
            self.problems.append(f"its page cannot typeset {' '.join(latex.split())}")
        return typeset

    def _with_math(self, source: str) -> str:
        """Typeset what stands between dollar signs, where JupyterLab would."""
        soup = _parse(source)
        for text in soup.find_all(string=MATH_IN_HTML):
            if text.parent and not text.parent.css.closest(".tex2jax_ignore, pre, code, style"):
                typeset = MATH_IN_HTML.sub(
                    lambda found: self._typeset(html.unescape(found[2]), found[1] == "$$"),
                    html.escape(text),
                )
                text.replace_with(_parse(typeset))
        return str(soup)

    def _linked(self, source: str, attachments: dict[str, Any]) -> str:
        """The HTML with no scripts, and with each link and picture at its address on the site."""
        soup = _parse(source)
        for script in soup.select("script"):
            script.decompose()
        for tag in soup.find_all(True):
            tag.attrs = {key: value for key, value in tag.attrs.items() if key[:2] != "on"}
            for key in tag.attrs.keys() & {"href", "src"}:
                if address := self._address(str(tag[key]), key == "src", attachments):
                    tag[key] = address
                else:  # leave its words
                    tag.append(str(tag.get("alt", "")))
                    tag.unwrap()
        return str(soup)

    def _address(self, written: str, is_embedded: bool, attachments: dict[str, Any]) -> str | None:
        """Where a link leads from this page, or None if it is broken."""
        url = urlsplit(written)
        path = unquote(url.path)
        if url.scheme == "attachment" and path in attachments:
            kind, content = next(iter(attachments[path].items()))
            return self.root + write_picture(_decoded(content, kind), kind, self.site)[0]
        if url.netloc and is_embedded:
            self.problems.append(f"its page does not show {written}, which is on another site")
            return None
        if url.scheme in ("http", "https", "mailto", "data") or url.netloc or not path:
            return written
        name = site_name(posixpath.normpath(posixpath.join(posixpath.dirname(self.name), path)))
        if name not in self.files:
            self.problems.append(f"the link to {unquote(written)} is broken")
            return None
        self.leads_on |= name.endswith(".ipynb")
        target = address_of(name) if name.endswith(".ipynb") else f"files/{name}"
        return self.root + quote(target) + (f"#{url.fragment}" if url.fragment else "")


def _parse(source: str) -> BeautifulSoup:
    return BeautifulSoup(source, "html.parser")


def _join_to_punctuation(formula: Tag) -> None:
    """Or a line could start with the comma that follows it."""
    following = formula.next_sibling
    if isinstance(following, NavigableString) and (found := re.match(r"\S+", following)):
        formula.append(found[0])
        following.replace_with(following[found.end() :])


def _decoded(content: str, kind: str) -> bytes:
    return content.encode() if "svg" in kind else base64.b64decode(content)


def _outcome(name: str) -> str:
    """What a prediction of ours reveals, folded away."""
    try:
        prediction = checks.predict(name)
    except InputError:
        return ""
    answer = html.escape(prediction.as_text(prediction.right))
    words = f"<p><strong>{answer}.</strong> {html.escape(prediction.outcome)}</p>"
    return folded("Guess first, and then see what happens", words)
