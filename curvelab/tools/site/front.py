"""The part of the site that needs no Python: the course's map, and a page for each notebook."""

import shutil
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt

from curvelab.course import explorers
from curvelab.library.errors import InputError

from . import lab, mathml
from .course import DESCRIPTION, Course
from .pages import Page, address_of, write_picture

HERE = Path(__file__).with_name("templates")


def write(course: Course, notebooks: dict[str, Any], site: Path) -> Iterator[str]:
    """Write the pages. Yields a line for each fault in one, such as a broken link."""
    pages = {name: Page(name, notebooks[name], course.files, site) for name in course.notebooks}
    symbols = {c for page in pages.values() for math in page.body.select("math") for c in math.text}
    text = "".join(sorted(symbols))
    font = f"math-{sha256(text.encode()).hexdigest()[:12]}.woff"
    mathml.write_font(text, site / font)
    shutil.copy(HERE / "icon.svg", site)

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(HERE), autoescape=True)
    templates.filters.update(address_of=address_of, markdown=MarkdownIt("js-default").render)
    templates.globals.update(course=course, pages=pages, font=font, scripts=lab.SCRIPTS)

    def render(template: str, path: Path, **values: Any) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(templates.get_template(template).render(values), "utf-8")

    for page, following in zip(pages.values(), [*course.notebooks[1:], None]):
        values = {"page": page, "root": page.root, "following": following}
        render("lesson.html", site / address_of(page.name), **values)
        yield from (f"{page.name}: {problem}" for problem in dict.fromkeys(page.problems))
    pictures = {name: _card_picture(course, page, site) for name, page in pages.items()}
    has_data = (site / "data" / "CREDITS.txt").exists()
    render("map.html", site / "index.html", root="./", pictures=pictures, has_data=has_data)


def _card_picture(course: Course, page: Page, site: Path) -> str | None:
    """The address of the explorer that its card names, or else of its first picture."""
    card = course.cards.get(page.name, {})
    if "explorer" not in card:
        return next(iter(page.pictures), None)
    try:
        picture = _draw_picture(card["explorer"], card.get("axes", 0), card.get("settings", {}))
    except (AttributeError, LookupError) as error:
        raise InputError(f"In {DESCRIPTION}, the card of {page.name} is wrong: {error!r}") from None
    return write_picture(picture, "image/svg+xml", site)[0]


def _draw_picture(name: str, axes_index: int, settings: dict[str, Any]) -> bytes:
    """An SVG of one of the explorer's axes, with no scale and no words."""
    explorer = getattr(explorers, name)()
    explorer.set(settings)
    explorer.wait()
    figure = explorer.figure
    figure.set(layout_engine="none", size_inches=(3.6, 2.28))
    ax = figure.axes[axes_index]
    # Hide all else, and let these axes fill the picture.
    for part in (*figure.axes, *figure.legends, *ax.texts, ax.get_legend()):
        if part and part is not ax:
            part.set_visible(False)
    ax.set(position=(0.02, 0.03, 0.96, 0.94), title="", aspect="auto")
    ax.set_axis_off()
    explorer.live.marks = {}
    explorer.live.handles = [group for group in explorer.live.handles if group.ax is ax]
    picture: bytes = explorer.live.still("svg")
    explorer.close()
    return picture
