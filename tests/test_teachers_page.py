"""The page on a teacher's own material, run as a notebook of theirs."""

import re
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from curvelab.course.refresh import executed
from tests import browser
from tests.verdicts import shown

PAGE = (Path(__file__).parents[1] / "docs/your-own-explorer.md").read_text("utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
NOTEBOOK = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(block) for block in BLOCKS])


def test_every_block_runs_and_says_what_the_page_promises():
    explorer, prediction, number, function, own_data = map(shown, executed(NOTEBOOK).cells)
    assert "moving average" in explorer and own_data.startswith("Explorer")
    assert "Which window" in prediction and "flattens" not in prediction
    assert (
        number.startswith("✓") and "Take off the bottom" in function and "expected  4" in function
    )


def test_the_notebook_can_be_projected(chromium, tmp_path):
    nbformat.write(NOTEBOOK, tmp_path / "mine.ipynb")
    with (
        browser.demo(tmp_path, "mine.ipynb", "--no-browser") as url,
        chromium.new_context() as window,
    ):
        page = window.new_page()
        page.goto(f"{url}/?token={browser.TOKEN}")
        page.get_by_role("button", name="Too wide").click(timeout=90_000)
        page.get_by_role("button", name="Reveal").click()
        expect(page.locator(".curvelab-question")).to_contain_text("Nearly flat")
