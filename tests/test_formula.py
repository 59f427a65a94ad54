import pytest
import sympy as sp

import curvelab as cl
from curvelab.inputs.naming import read_formula

a, b, c, k, x = sp.symbols("a b c k x")


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("y = a*x^2 + b", a * x**2 + b),
        ("f(x) = a x² − b", a * x**2 - b),
        ("2x + b", 2 * x + b),
        ("a e^x", a * sp.exp(x)),
        ("a*e^(-k x)", a * sp.exp(-k * x)),
        ("2e^x + b", 2 * sp.exp(x) + b),
        ("a*ln(x) + b*LOG10(x)", a * sp.log(x) + b * sp.log(x, 10)),
        ("a(x - b)^2", a * (x - b) ** 2),
        ("-x^2*a", -a * x**2),
        ("a*x^-2", a / x**2),
        ("a*2^3^2", 512 * a),
        ("a/b/x", a / (b * x)),
        ("a|x - b|", a * sp.Abs(x - b)),
        ("a*np.sin(2πx)", a * sp.sin(2 * sp.pi * x)),
        ("1.5e-3*a*x", sp.Rational(3, 2000) * a * x),
        ("a*exp(-k*t)", a * sp.exp(-k * x)),
        ("a*x + e", a * x + sp.Symbol("e")),
    ],
)
def test_reads_as_typed(typed, meant):
    assert read_formula(typed).expr == meant


@pytest.mark.parametrize(
    "name", ["E", "I", "N", "S", "O", "Q", "beta", "gamma", "lambda", "τ", "Vmax"]
)
def test_special_looking_names_are_parameters(name):
    assert cl.fit([1, 2, 3], [2, 4, 6], f"{name}*x").params == pytest.approx({name: 2})


@pytest.mark.parametrize(
    "typed, cause",
    [
        ("a/2x", "ambiguous"),
        ("a*e^k(x - 1)", "ambiguous"),
        ("a*e^2x", "ambiguous"),
        ("ax + b", r"a\*x"),
        ("a*x^2 + bx", r"b\*x"),
        ("a*sin x", "brackets"),
        ("a*sinn(x)", "not a known function"),
        ("1,5*a*x", "comma"),
        ("a*(x + b", "ends too soon"),
        ("a*X + b", "letter case"),
        ("ln(y) = a*x", "left side"),
        ("y = a*y + x", "both sides"),
        ("2*x", "no parameters"),
        ("", "empty"),
        ("a*x/0", "divides by zero"),
        ("e*x + e^x", "both a parameter"),
        ("9**9**9**9", "too large"),
        ("a*((9x)^999)^999", "too large"),
        ("a*x + exp(exp(exp(exp(9))))", "too large"),
        ("a*exp(x + 1e200*ln(9))", "too large"),
        ("a*x + 1e999999999", "too large"),
        ("(" * 400 + "a*x" + ")" * 400, "nested"),
        ("a*x" + " + 1" * 1000, "limit"),
    ],
)
def test_refusals_name_the_cause(typed, cause):
    with pytest.raises(cl.InputError, match=cause):
        read_formula(typed)


def test_no_text_is_run(tmp_path):
    attack = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for typed in (attack, f"a*x + {attack}", "x.__class__", "__import__('os')"):
        with pytest.raises(cl.InputError):
            read_formula(typed)
    table = {attack: [1, 2, 4]}
    assert cl.fit(table, [2, 4, 8], f"a*`{attack}`").params == pytest.approx({"a": 2})
    assert cl.fit([1, 2], [2, 4], sp.Symbol(attack) * x).params == pytest.approx({attack: 2})
    assert not list(tmp_path.iterdir())
