"""Printable practice sheets, a different one for each student, and their key."""

import itertools
from pathlib import Path

from curvelab.library.errors import InputError
from curvelab.library.inputs.values import whole_number

from .files import is_free, write_whole
from .practice import Practice, practice

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 11pt/1.35 Georgia, serif; max-width: 17cm; margin: auto }}
section {{ break-before: page }}  article, .key {{ break-inside: avoid }}
h1 {{ font-size: 15pt; break-after: avoid }}
table {{ border-collapse: collapse; float: left; margin: 0 1cm 3mm 0 }}  p.task {{ clear: both }}
td, th {{ border: 1px solid #777; width: 1.2cm; height: 0.65cm; text-align: center }}
</style>
{body}
</html>
"""
KEY_HEADING = '<div class="key"><h1>Key to'  # by which `curvelab site` knows not to publish one
ROW = "<tr><th>{}</th><td>{}</td><td>{}</td><td></td><td></td></tr>"


def _question(number: int, problem: Practice) -> str:
    rows = "".join(ROW.format("", x, y) for x, y in zip(problem.x, problem.y))
    rows += ROW.format("Σ", "", "")
    return (
        f'<article><p class="task"><b>{number}.</b> {problem.points}</p>'
        f"<table><tr><th></th><th>x</th><th>y</th><th>x²</th><th>xy</th></tr>{rows}</table>"
        "<p>a = ______ &emsp; b = ______ &emsp; T = ______</p></article>"
    )


def _answer(number: int, problem: Practice) -> str:
    lines = "<br>".join([problem.points, *problem.working])
    return f"<article><p><b>{number}.</b> {lines}</p></article>"


def write_worksheet(folder: Path, students: int, problems: int, seed: int) -> list[Path]:
    """No problem appears twice, and the same arguments always give the same sheets."""
    students = whole_number(students, "--students", 1, 1000)
    problems = whole_number(problems, "--problems", 1, 10)

    # Draw problems until enough are different. A dict is a set that keeps its order.
    chosen: dict[Practice, None] = {}
    for k in itertools.count(whole_number(seed, "--seed", 0, 10**9) * 10**6):
        chosen[practice(k)] = None
        if len(chosen) == students * problems:
            break
    sheets = []
    key = []
    pool = iter(chosen)
    for student in range(1, students + 1):
        numbered = list(enumerate(itertools.islice(pool, problems), start=1))
        title = f"Sheet {student} (seed {seed})"
        sheets.append(
            f"<section><h1>Least squares by hand: {title}</h1><p>Name: {'_' * 40}</p>"
            "<p>For each problem, fill in the table, write the two normal equations, and solve "
            "them for the line ŷ = ax + b. Then find T, the sum of squared residuals.</p>"
            f"{''.join(_question(*item) for item in numbered)}</section>"
        )
        answers = "".join(_answer(*item) for item in numbered)
        key.append(f"{KEY_HEADING} {title}</h1>{answers}</div>")

    pages = {
        folder / f"{name}.html": PAGE.format(title=name.title(), body="\n".join(parts)).encode()
        for name, parts in {"worksheet": sheets, "key": key}.items()
    }
    for path, content in pages.items():
        # An interrupted run may have left this very page.
        if not is_free(path, content) and path.read_bytes() != content:
            raise InputError(f"{path} already exists. Name another folder, or move it.")
    for path, content in pages.items():
        write_whole(path, content)
    return list(pages)
