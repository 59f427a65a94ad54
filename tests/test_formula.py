import pytest
import sympy as sp

import curvelab as cl
from curvelab.library.inputs.formula_reader import read_formula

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
        ("½a*x^2", a * x**2 / 2),
        ("a*x^½", a * sp.sqrt(x)),
        ("a√(x)", a * sp.sqrt(x)),
        ("a*t^2/2", a * x**2 / 2),
        ("1/2*a*t^2", a * x**2 / 2),
        ("a/2*x^2 + b*x^3/6", a * x**2 / 2 + b * x**3 / 6),
        ("a*x^(1/2) + b*x^(3)/2", a * sp.sqrt(x) + b * x**3 / 2),
        ("a*e^x/(1 + e^x)", a * sp.exp(x) / (1 + sp.exp(x))),
        ("a*e^-x*sin(x)", a * sp.exp(-x) * sp.sin(x)),
        ("a*10^-3*x", a * x / 1000),
        ("a*exp(-k/2*x)", a * sp.exp(-k * x / 2)),
        ("a*sin(x/k*2*pi)", a * sp.sin(2 * sp.pi * x / k)),
        ("a*sinc(k*x)", a * sp.sinc(k * x)),
        ("f(z) = a*z + b", a * x + b),
        ("(" * 12 + "a*x" + ")" * 12, a * x),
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
        ("a*x^1/2", r"x\^\(1/2\), or x\^\(1\)/2"),
        ("a*x^3/2", r"x\^\(3/2\), or x\^\(3\)/2"),
        ("a*(x + b)^-1/n", r"\^\(-1/n\)"),
        ("1½a*x", "ambiguous"),
        ("A*exp(-(x-m)^2/2*s^2)", r"/\(2\*s\^2\), or \*s\^2/2"),
        ("A*exp(-t/R*C)", r"/\(R\*C\)"),
        ("A*e^-k*x", r"e\^\(-k\*x\)"),
        ("A*e^-x/tau", r"e\^\(-x/tau\)"),
        ("N*2^-t/h", r"2\^\(-t/h\)"),
        ("A*E^(-k*x)", "Euler"),
        ("a*Ln x+b", r"brackets.*ln\(x\)"),
        ("a*np.sinc(x)", "π"),
        ("Vmax*S/(Km + S)", r"f\(S\) ="),
        ("(" * 13 + "a*x" + ")" * 13, "nested"),
        ("a" + "^x" * 400, "nested"),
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


def test_the_left_side_names_the_variable():
    S = [1, 2, 4, 8]
    fit = cl.fit(S, [6 * s / (2 + s) for s in S], "v(S) = Vmax*S/(x + S)")
    assert fit.params == pytest.approx({"Vmax": 6, "x": 2})


def test_a_column_in_the_wrong_case_is_not_a_parameter():
    table = {"T1": [5, 7, 9, 8], "T2": [1, 2, 2, 5], "B": [0, 1, 0, 0]}
    with pytest.raises(cl.InputError, match="t2 would be a parameter.*column T2"):
        cl.fit(table, [8, 10, 14, 6], "k*(T1 - t2)")
    fit = cl.fit(table, [9, 11, 15, 7], "k*(T1 - T2) + b")
    assert fit.params == pytest.approx({"k": 2, "b": 1})


@pytest.mark.parametrize("typed, stray", [("a*x^2 + b*X + c", "X"), ("a*exp(-k*x) + b*t", "t")])
def test_two_spellings_of_the_variable_are_named_as_the_cause(typed, stray):
    with pytest.raises(cl.InputError, match=f"{stray} reads as a parameter"):
        cl.fit([1, 2, 3, 4, 5, 6], [9, 5.1, 2.9, 2, 1.5, 1.3], typed)
