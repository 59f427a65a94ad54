"""A notebook as a plain page, and the built site's pages in Chromium."""

import base64
import io
import re

import pytest
from bs4 import BeautifulSoup
from latex2mathml.converter import Converter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from playwright.sync_api import expect

import curvelab as cl
from curvelab.course import lessons
from curvelab.course.datasets import DATA_SETS
from curvelab.tools.site import mathml
from curvelab.tools.site.pages import Page
from curvelab.tools.site.prose import Prose
from tests import axe
from tests.site import PHONE

FILES = {"week/a.ipynb", "b c.ipynb", "week/run 1.csv"}


def page_of(site, *cells):
    return Page(new_notebook(cells=list(cells)), Prose("week/a.ipynb", FILES, site))


def typeset(latex):
    return BeautifulSoup(mathml.typeset(latex, True, Converter()), "html.parser")


@pytest.mark.parametrize(
    "latex, pieces",
    [
        (r"a = -b + c", ["a", "=−b", "+c"]),
        (r"\textstyle (a + b)^2 - c = 0", ["(a+b)2", "−c", "=0"]),
        (r"a = 1, \qquad b = 2", ["a", "=1,", "b", "=2"]),
        (r"\mathbf x + \mathbf{x}", ["𝐱", "+𝐱"]),
        (r"\begin{aligned} a &= b \\[2ex] c &= d \end{aligned}", ["a=bc=d"]),
        (r"\text{<b>x</b>}", ["<b>x</b>"]),
    ],
)
def test_a_formula_can_break_before_a_relation_or_a_sign_outside_brackets(latex, pieces):
    assert [math.text for math in typeset(latex).select("math")] == pieces


@pytest.mark.parametrize(
    "markdown, formulas, words",
    [
        ("Then\n$$\ny = mx\n+ c\n$$", ["y=mx+c"], "Then"),
        (
            "$$F=ma$$ where $m$ is *mass*, and $$p=mv$$ (5)",
            ["F=ma", "m", "p=mv"],
            "where is mass, and (5)",
        ),
        ("| a | b |\n|-|-|\n| $|x|$ | 2 |", ["|x|"], "a b 2"),
        ("<div>\nkeep $a<b$ so\n</div>", ["a<b"], "keep so"),
        (r"\\(a\\) and \\[b\\] and \[c\]", ["a", "b"], "and and [c]"),
        (r"\$5, \$6 and `$x$` <!-- a note -->", [], "$5, $6 and $x$"),
        ("From $5 to $6.", [], "From $5 to $6."),
        ("```\n$a$\n```\n$a_1 * b_1 * c$", ["a1*b1*c"], "$a$"),
        (r"\begin{equation} {\bf F} = \bm p \label{a} \tag{4} \end{equation}", ["𝐅=p(4)"], ""),
    ],
)
def test_formulas_are_found_where_jupyterlab_finds_them(tmp_path, markdown, formulas, words):
    page = page_of(tmp_path, new_markdown_cell(markdown))
    found = [node.extract().text for node in page.body.select(".inline-math, .display-math")]
    assert [text.replace("∗", "*") for text in found] == formulas
    assert page.body.text.split() == words.split() and page.prose.problems == []


@pytest.mark.parametrize(
    "latex", [r"\begin{gather}{}\end{gather}", r"\begin{eqnarray}{}\end{eqnarray}", "{}"]
)
def test_two_equations_keep_a_row_each(latex):
    rows = typeset(latex.replace("{}", r"a = b \nonumber \\ c = d")).select("mtr")
    assert [row.text for row in rows] == ["a=b", "c=d"]


def test_a_teachers_answers_are_folded_and_her_removed_cells_are_gone(tmp_path):
    asked = new_code_cell("cl.Prediction('Why?', 7, 'Because.')")
    removed = new_markdown_cell("For tutors", metadata={"tags": ["remove-cell"]})
    body = page_of(tmp_path, asked, removed).body
    assert "Because" in body.details.extract().text and not body.text.strip()


def test_links_lead_to_pages_and_files_and_broken_ones_are_reported(tmp_path):
    text = """[b](../b%20c.ipynb#Two-words) [data](<run 1.csv>) [web](https://example.org/?a)
        [gone](gone.csv) [up](../../secret) ![plot](https://example.org/a.png)"""
    page = page_of(tmp_path, new_markdown_cell(text))
    assert [link["href"] for link in page.body.select("a")] == [
        "../../lessons/b%20c.html#Two-words",
        "../../files/week/run%201.csv",
        "https://example.org/?a",
        "https://example.org/a.png",
    ]
    assert page.body.text.split() == ["b", "data", "web", "gone", "up", "plot"]
    assert [problem.split(" is ")[0] for problem in page.prose.problems] == [
        "the link to gone.csv",
        "the link to ../../secret",
        "its page only links to https://example.org/a.png, which",
    ]


def test_text_stays_text_and_nothing_runs(tmp_path):
    words = "<script>alert(1)</script> costs $1 or $2"
    html = {"text/html": "<script>alert(1)</script>", "text/plain": words}
    outputs = [new_output("stream", text=words), new_output("display_data", html)]
    markdown = (
        '<script>alert(1)</script>\n\n<a href="javascript:alert(1)">a</a><b onclick=f()>b</b>'
    )
    page = page_of(
        tmp_path, new_code_cell(f"'{words}'", outputs=outputs), new_markdown_cell(markdown)
    )
    assert page.body.text.count(words) == 2 and "Run the lesson" in page.body.text
    assert not page.body.select("script, a, [onclick], math")


def test_a_reports_equation_is_typeset_and_a_faulty_formula_is_reported(tmp_path):
    report = {"text/html": cl.fit([1, 2, 3], [3, 5, 7])._repr_html_()}
    shown = new_code_cell(outputs=[new_output("display_data", report)])
    page = page_of(tmp_path, shown, new_markdown_cell(r"$\nosuch$ and $x^$"))
    assert page.body.select_one(".inline-math").text == "yˆ=2·x+1"
    assert page.prose.problems == [r"its page cannot typeset \nosuch", "its page cannot typeset x^"]


def test_a_picture_keeps_every_pixel_and_has_its_description(tmp_path):
    picture = Image.effect_noise((30, 20), 50).convert("RGB")
    picture.save(file := io.BytesIO(), "png")
    data = {"image/png": base64.b64encode(file.getvalue()).decode()}
    shown = new_code_cell(outputs=[new_output("display_data", data)], metadata={"alt": 'A "cloud"'})
    pasted = new_markdown_cell("![Pasted](attachment:a.png)", attachments={"a.png": data})
    images = page_of(tmp_path, shown, pasted).body.select("img")
    assert [image["alt"] for image in images] == ['A "cloud"', "Pasted"]
    for image in images:
        assert (
            Image.open(tmp_path / image["src"].removeprefix("../../")).tobytes()
            == picture.tobytes()
        )


OVERFLOW = """() => [...document.querySelectorAll(".display-math")]
    .map((node) => node.scrollWidth - node.clientWidth)
    .concat(document.documentElement.scrollWidth - 390)"""


def test_every_page_reads_on_a_phone_with_no_python(site, server, built):
    with site.new_window(**PHONE) as window:
        page, responses = window.new_page(), []
        page.on("response", lambda response: responses.append(response))
        page.goto(server.url)
        cards = page.locator(".card a:visible").evaluate_all("all => all.map((a) => a.href)")
        addresses = [f"{server.url}lessons/{path.stem}.html" for path in lessons.with_glossary()]
        assert set(cards) == set(addresses)

        for address in [server.url, *addresses]:
            responses.clear()
            page.goto(address)
            assert sum(int(r.headers.get("content-length", 0)) for r in responses) < 400_000, (
                address
            )
            assert not [r.url for r in responses if re.search("/(python|build)/", r.url)]
            assert page.locator("img").evaluate_all("all => all.every((img) => img.naturalWidth)")
            assert page.locator("details[open]").count() == 0
            page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
            *formulas, whole = page.evaluate(OVERFLOW)
            assert whole <= 0 and max(formulas, default=0) < 20, address
            assert axe.faults(page) == []
            for link in page.locator("a").evaluate_all("all => all.map((a) => a.href)"):
                path = re.split("[?#]", link)[0].removeprefix(server.url)
                assert path.startswith("https://") or (built / path).exists(), link
            page.evaluate("document.querySelectorAll('pre, code').forEach((node) => node.remove())")
            assert not re.search(r"[$\\]", page.inner_text("body")), address
    credits = (built / "data" / "CREDITS.txt").read_text("utf-8")
    assert all(entry.credit in credits for entry in DATA_SETS.values() if entry.url)


def test_a_page_folds_its_answers_and_each_explorer_leads_to_itself(site, server):
    with site.new_window() as window:
        page = window.new_page()
        page.goto(f"{server.url}lessons/05_degree_and_noise.html")
        outcome = page.get_by_text(cl.predict("05-errors").outcome)
        expect(outcome).to_be_hidden()
        page.get_by_text("Guess first").first.click()
        expect(outcome).to_be_visible()
        assert "cl.check" not in page.inner_text("main")
        links = page.get_by_role("link", name="Open this figure live")
        assert links.evaluate_all("all => all.map((a) => a.search)") == [
            "?show=degree_and_noise",
            "?show=bias_and_variance",
        ]
