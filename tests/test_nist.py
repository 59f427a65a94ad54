import pytest

import curvelab as cl
from tests import nist
from tests.conftest import shared


def problems(linear):
    return [name for name, p in nist.PROBLEMS.items() if p["linear"] == linear] or ["absent"]


@pytest.fixture
def problem(request):
    shared("nist/problems.json")
    return nist.PROBLEMS[request.param]


@pytest.mark.parametrize("problem", problems(linear=True), indirect=True)
def test_linear(problem):
    fit = cl.fit(*nist.data(problem), problem.get("model"), degree=problem.get("degree"))
    assert nist.digits(fit.params, problem["params"]) >= 13
    assert nist.digits(fit.stderr, problem["stderr"]) >= 9


@pytest.mark.parametrize("problem", ["Filip"], indirect=True)
def test_a_typed_polynomial_is_as_accurate(problem):
    formula = " + ".join(f"b{k}*x^{k}" for k in range(10, -1, -1))
    assert nist.digits(cl.fit(*nist.data(problem), formula).params, problem["params"]) >= 13


@pytest.mark.parametrize("problem", problems(linear=False), indirect=True)
def test_nonlinear_from_both_starts(problem):
    for start in problem["starts"]:
        fit = cl.fit(*nist.data(problem), problem["model"], start=start)
        assert nist.digits(fit.params, problem["params"]) >= 10
        if problem["name"] != "Lanczos1":  # its residuals are rounding errors
            assert nist.digits(fit.stderr, problem["stderr"]) >= 10


@pytest.mark.parametrize("problem", problems(linear=False), indirect=True)
def test_nonlinear_with_no_start(problem):
    first, second = (cl.fit(*nist.data(problem), problem["model"]) for _ in range(2))
    assert nist.at_minimum(first.sse, problem)
    assert first.params == second.params
