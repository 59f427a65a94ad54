import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import curvelab as cl
from curvelab.course import exercises
from curvelab.course.cells import with_exercises
from curvelab.course.exercises import EXERCISES
from curvelab.course.worksheet import write_worksheet


@pytest.mark.parametrize("name", EXERCISES)
def test_each_wrong_answer_gets_its_own_hint(name):
    exercise = EXERCISES[name]
    assert cl.check(name, exercise.right) and cl.check(name, ...).status == "unanswered"
    assert exercise.mistakes
    for mistake, hint in exercise.mistakes.items():
        verdict = cl.check(name, mistake)
        assert verdict.status == "wrong" and hint in verdict.message


@pytest.mark.parametrize(
    "name, answer",
    [
        *[
            ("03-mae", a)
            for a in ("1/2", Fraction(1, 2), sp.Rational(1, 2), np.float32(0.5), [0.5], 0.7 - 0.2)
        ],
        *[
            ("04-lagrange", a)
            for a in ("y = 1 + 2x²", "2x(x - 1) + 2x + 1", 2 * sp.Symbol("x", real=True) ** 2 + 1)
        ],
        *[("02-linear", a) for a in ("c and a", ["A", "C"], "AC")],
        *[("03-solve", a) for a in ("1, 3/2", np.array([1, 1.5]), {"b": 1.5, "a": 1})],
        ("03-r2", 0.83),
        ("02-derivative", "2ax^2 - 2xy"),
        ("06-jacobian", "-Axe^(-kx)"),
        ("02-origin", "Sxy/Sxx"),
        ("00-formula", "-2X + 5"),
        ("10-odds", "75%"),
        ("08-predict", 46),
        ("08-shape", "4x4"),
    ],
)
def test_equivalent_answers(name, answer):
    assert cl.check(name, answer)


@pytest.mark.parametrize(
    "answer", [np.nan, np.inf, "<script>", "9**9**9**9", object(), [[1, 2], [3]], {}, print, 1j]
)
def test_nonsense_gets_a_calm_no(answer):
    for name in ("03-mae", "03-solve", "02-linear", "04-lagrange"):
        verdict = cl.check(name, answer)
        assert verdict.status == "wrong" and "<script>" not in verdict._repr_html_()


def heavy_imports(code):
    """Which of the slow libraries a fresh Python has loaded after running the code."""
    script = f"import sys, curvelab as cl; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    return {"sympy", "scipy", "pandas"} & set(loaded)


def test_only_formulas_and_typed_numbers_need_sympy():
    plain = [
        "assert cl.check('03-r2', 0.83)",
        "assert not cl.check('07-noise', 5)",
        "assert not cl.check('03-solve', (1, 7))",
        "assert cl.check('02-linear', 'A, C')",
        "assert not cl.check('00-formula', ...)",
    ]
    assert not heavy_imports("; ".join(plain))
    assert "sympy" in heavy_imports("assert cl.check('00-formula', '5 - 2x')")


def test_practice_needs_no_slow_library():
    assert not heavy_imports("p = cl.practice(1); assert p.check(p.a, p.b) and p.solution")


NEW_EXERCISE = """
[13-double]
title = "Double."
question = "What is twice 4?"
right = 8
mistakes = [{ answer = 16, hint = "That is its square." }]
hint = "Add it to itself."
solution = "answer = 4 + 4"
"""


def test_one_file_makes_an_exercise_in_both_editions(tmp_path, monkeypatch):
    (tmp_path / "13_new.toml").write_text(NEW_EXERCISE)
    monkeypatch.setattr(exercises, "FOLDER", tmp_path)
    text, place = {"metadata": {}}, {"metadata": {"tags": ["exercise"]}}
    blank = with_exercises({"cells": [text, place, text]}, "13_new")
    first, question, answer, help_, last = blank["cells"]
    assert first is last is text
    assert question["source"] == "**Exercise 1. Double.** What is twice 4?"
    assert answer["source"] == 'answer = ...\ncl.check("13-double", answer)'
    assert "Add it to itself." in help_["source"] and "<details open>" not in help_["source"]

    _, _, answer, help_, _ = with_exercises(blank, "13_new", solved=True)["cells"]
    assert answer["source"].startswith("answer = 4 + 4") and "<details open>" in help_["source"]
    with pytest.raises(ValueError, match="Tag a cell"):
        with_exercises({"cells": [text]}, "13_new")


@pytest.mark.parametrize("seed", range(25))
def test_practice_problems_are_kind_and_right(seed):
    problem = cl.practice(seed)
    a, b = np.polyfit(problem.x, problem.y, 1)
    assert problem == cl.practice(seed)
    assert problem.check(round(a, 1), round(b, 1)) and not problem.check(b, a)
    assert f"a = {a:.3g}".replace("-", "−") in problem.solution


def test_worksheets_differ_and_the_key_solves_them(tmp_path):
    sheet, key = (path.read_text("utf-8") for path in write_worksheet(tmp_path, 40, 3, seed=1))
    asked, answered = (re.findall(r"</b> ((?:\(\d+, \d+\),? ?)+)", page) for page in (sheet, key))
    assert asked == answered and len(set(asked)) == 120 and "so a =" not in sheet
    for points, slope in zip(asked, re.findall(r"so a = (\S+)\.<", key), strict=True):
        x, y = np.array(re.findall(r"\d+", points), int).reshape(-1, 2).T
        assert float(slope.replace("−", "-")) == pytest.approx(np.polyfit(x, y, 1)[0])
    with pytest.raises(cl.InputError, match="already exists"):
        write_worksheet(tmp_path, 1, 1, seed=2)
