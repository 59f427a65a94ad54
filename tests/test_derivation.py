import numpy as np
import pytest
import sympy as sp

import curvelab as cl

a, b = sp.symbols("a b")
X, Y = [1, 2, 3, 4, 5], [3, 4, 5, 6, 8]


def test_worked_example_is_exact():
    derived = cl.normal_equations("a*x + b", X, Y)
    assert derived.equations == [sp.Eq(90, 55 * a + 15 * b), sp.Eq(26, 15 * a + 5 * b)]
    assert derived.solution == {a: sp.Rational(6, 5), b: sp.Rational(8, 5)}
    assert derived.solution["a"] == sp.Rational(6, 5)
    assert r"a = \frac{6}{5} = 1.2" in derived._repr_markdown_()


def test_decimals_mean_what_was_typed():
    assert cl.normal_equations("a*x", [0.1, 0.2], [0.3, 0.6]).solution == {a: 3}


@pytest.mark.parametrize(
    "formula",
    ["a*x + b", "c", "a*x^2 + b*x + c", "a*sin(x) + b/x", "a*(x - 1) + b*ln(x) + x^2", "n*x + i"],
)
def test_closed_forms_make_the_gradient_zero(formula):
    x = range(1, 6)
    y = np.random.default_rng(0).integers(-9, 9, 5).tolist()
    general = cl.normal_equations(formula)
    data = {
        sp.IndexedBase(name)[k + 1]: v
        for name, vs in (("x", x), ("y", y))
        for k, v in enumerate(vs)
    }
    solution = {p: v.subs(general.n, 5).doit().subs(data) for p, v in general.solution.items()}
    T = sum((yi - general.model.expr.subs("x", xi)) ** 2 for xi, yi in zip(x, y))
    exact = cl.normal_equations(formula, x, y).solution
    for p, value in solution.items():
        slope = T.diff(p).subs({k: float(v) for k, v in solution.items()})
        assert float(slope) == pytest.approx(0, abs=1e-9)
        assert float(exact[p]) == pytest.approx(float(value))


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["a*exp(b*x)"], "not linear in b"),
        (["a*x + 2*b*x"], "told apart"),
        (["a*x + b", [2, 2], [1, 3]], "1 distinct"),
        (["a*x", X], "both x and y"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(cl.InputError, match=cause):
        cl.normal_equations(*arguments)


@pytest.mark.parametrize("formula, n", [("a/x + b", 200), ("a/x + b*ln(x) + c*e^x + d*sin(x)", 10)])
def test_long_exact_numbers_are_shown_as_decimals(formula, n):
    x = np.random.default_rng(0).uniform(1, 9, n)
    derived = cl.normal_equations(formula, x, 2 / x)
    assert r"a \approx 2" in derived._repr_markdown_() and len(repr(derived)) < 1000
