import re
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import curvelab as cl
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
