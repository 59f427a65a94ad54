"""Markdown or HTML as part of a plain page: typeset, with its links, and with no scripts."""

import base64
import html
import io
import posixpath
import re
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Comment, Tag
from latex2mathml.converter import Converter
from markdown_it import MarkdownIt
from PIL import Image

from . import mathml
from .course import site_name

# A formula between any of JupyterLab's delimiters, and the punctuation that follows it.
# As in Pandoc, a dollar sign before a digit is a price, and closes no formula.
MATH = re.compile(
    r"""(?: \$\$(?P<display>.+?)\$\$
        | \\\\?\[(?P<bracketed>.+?)\\\\?\]
        | (?P<environment>\\begin\{(?P<name>[a-z*]+)\}.*?\\end\{(?P=name)\})
        | (?: \$(?P<inline>(?:(?!\n\n)[^$])+)\$(?!\d) | \\\\?\((?P<rounded>.+?)\\\\?\) )
          (?P<tail>[-\w.,;:!?)'’]*)
    )""",
    re.DOTALL | re.VERBOSE,
)
# In Markdown, code and escaped characters come before formulas.
MATH_IN_MARKDOWN = re.compile(rf"(?P<kept>(`+).+?\2|\\[$[(])|{MATH.pattern}", MATH.flags)
MARKDOWN = MarkdownIt("js-default", {"html": True})
WEBP_LIMIT = 16383  # pixels


def address_of(notebook: str) -> str:
    """A notebook's page, from the site's root."""
    return f"lessons/{notebook.removesuffix('.ipynb')}.html"


def write_picture(content: str, kind: str, site: Path) -> tuple[str, dict[str, int]]:
    """`content` is as a notebook has it. Returns its address on the site, and any size."""
    is_markup = content.lstrip().startswith("<")
    data = content.encode() if is_markup else base64.b64decode(content)
    size = {}
    ending = kind.removeprefix("image/").removesuffix("+xml")
    if ending == "png":
        picture = Image.open(io.BytesIO(data))
        size = {"width": picture.width, "height": picture.height}
        if max(picture.size) <= WEBP_LIMIT:
            picture.save(webp := io.BytesIO(), ending := "webp", lossless=True, quality=50)
            data = webp.getvalue()
    address = f"pictures/{sha256(data).hexdigest()[:12]}.{ending}"
    (site / "pictures").mkdir(exist_ok=True)
    (site / address).write_bytes(data)
    return address, size


def parse(source: str) -> BeautifulSoup:
    return BeautifulSoup(source, "html.parser")


def _hide_from_markdown(found: re.Match[str]) -> str:
    """Write a formula's signs as numbered characters, so that * is no emphasis and | no column."""
    if found["kept"]:
        return "<span>$</span>" if found[0] == r"\$" else found[0]
    tail = found["tail"] or ""
    return re.sub(r"[\W_]", lambda sign: f"&#{ord(sign[0])};", found[0].removesuffix(tail)) + tail


class Prose:
    """For the notebook `name`, or with none for the map. `files` names all that is published."""

    def __init__(self, name: str, files: Collection[str], site: Path) -> None:
        self.name = name
        self.files = files
        self.site = site
        self.root = "../" * (name.count("/") + 1) if name else "./"  # the site's, from the page
        self.problems: list[str] = []
        self.pictures: list[str] = []  # by their addresses on the site
        self.symbols: set[str] = set()  # that its formulas need
        self._converter = Converter()

    def markdown(self, text: str, attachments: Any = None) -> str:
        hidden = MATH_IN_MARKDOWN.sub(_hide_from_markdown, text)
        return self.html(MARKDOWN.render(hidden), attachments)

    def html(self, source: str, attachments: Any = None) -> str:
        soup = parse(source)
        for unwanted in [*soup.select("script, link"), *soup.find_all(string=_is_comment)]:
            unwanted.extract()
        for tag in soup.find_all(True):
            tag.attrs = {key: value for key, value in tag.attrs.items() if key[:2] != "on"}
            for key in tag.attrs.keys() & {"href", "src"}:
                self._relink(tag, key, attachments or {})
        for text in soup.find_all(string=MATH):
            if text.parent and not text.parent.css.closest(".tex2jax_ignore, pre, code, style"):
                text.replace_with(parse(MATH.sub(self._typeset, html.escape(text, quote=False))))
        return str(soup)

    def picture(self, content: str, kind: str) -> tuple[str, dict[str, int]]:
        """Write it to the site. Returns its address from the page, and any size."""
        address, size = write_picture(content, kind, self.site)
        self.pictures.append(address)
        return self.root + address, size

    def _typeset(self, found: re.Match[str]) -> str:
        display = found["display"] or found["bracketed"] or found["environment"]
        latex = html.unescape(display or found["inline"] or found["rounded"])
        try:
            typeset = mathml.typeset(latex, bool(display), self._converter)
        except Exception:  # latex2mathml's errors have no common class
            typeset = f"<code>{html.escape(latex)}</code>"
        if "\\" in typeset or "<code>" in typeset:
            self.problems.append(f"its page cannot typeset {' '.join(latex.split())}")
        self.symbols |= set(html.unescape(typeset))
        # The punctuation goes within, or a line could start with it.
        kind = "display" if display else "inline"
        return f'<span class="{kind}-math">{typeset}{found["tail"] or ""}</span>'

    def _relink(self, tag: Tag, key: str, attachments: dict[str, Any]) -> None:
        """Point a link or a picture to its address on the site."""
        written = str(tag[key])
        url = urlsplit(written)
        path = unquote(url.path)
        name = site_name(posixpath.normpath(posixpath.join(posixpath.dirname(self.name), path)))
        attached = {unquote(key): value for key, value in attachments.items()}.get(path)
        if url.scheme == "attachment" and attached:
            kind, content = next(iter(attached.items()))
            tag[key] = self.picture(content, kind)[0]
        elif url.scheme in ("http", "https") and key == "src":
            self.problems.append(f"its page only links to {written}, which is on another site")
            tag.string = str(tag.get("alt") or written)
            tag.name, tag.attrs = "a", {"href": written}
            tag.can_be_empty_element = False
        elif url.scheme in ("http", "https", "mailto", "data") or not (url.scheme or path):
            pass
        elif name in self.files:
            target = address_of(name) if name.endswith(".ipynb") else f"files/{name}"
            tag[key] = self.root + quote(target) + (f"#{url.fragment}" if url.fragment else "")
        else:
            self.problems.append(f"the link to {unquote(written)} is broken")
            tag.append(str(tag.get("alt", "")))
            tag.unwrap()


def _is_comment(text: Any) -> bool:
    return isinstance(text, Comment)
