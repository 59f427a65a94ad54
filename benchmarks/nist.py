"""Accuracy on NIST's certified problems, beside scipy's curve_fit and lmfit at their defaults."""

import time
import warnings

import lmfit
import numpy as np
from scipy.optimize import curve_fit

import curvelab as cl
from curvelab.library.inputs.formula_reader import read_formula
from tests import nist


def with_curvelab(problem, start):
    fit = cl.fit(*nist.data(problem), problem["model"], start=start)
    return fit.params, fit.stderr


def as_function(problem):
    model = read_formula(problem["model"], problem["x"])
    x = {name: np.array(values) for name, values in problem["x"].items()}
    return model.names, lambda theta: model(x, theta)


def with_curve_fit(problem, start):
    names, f = as_function(problem)
    guess = [start[name] if start else 1.0 for name in names]  # ones are its default
    theta, covariance = curve_fit(lambda _, *t: f(t), [0], problem["y"], guess)
    return dict(zip(names, theta)), dict(zip(names, np.sqrt(np.diag(covariance))))


def with_lmfit(problem, start):
    names, f = as_function(problem)
    guess = lmfit.create_params(**(start or dict.fromkeys(names, 1.0)))
    result = lmfit.minimize(lambda p: f([p[name].value for name in names]) - problem["y"], guess)
    if not result.success:
        raise RuntimeError(result.message)
    found = result.params.items()
    return {k: p.value for k, p in found}, {k: p.stderr or np.nan for k, p in found}


def attempt(tool, problem, start):
    """Digits of the parameters and of the standard errors, the outcome, and the seconds taken."""
    began = time.perf_counter()
    try:
        params, errors = tool(problem, start)
    except (ValueError, RuntimeError):
        return 0, 0, "refused", time.perf_counter() - began
    seconds, (names, f) = time.perf_counter() - began, as_function(problem)
    sse = np.sum((f([params[name] for name in names]) - problem["y"]) ** 2)
    outcome = "minimum" if nist.at_minimum(sse, problem) else "wrong"
    return (
        nist.digits(params, problem["params"]),
        nist.digits(errors, problem["stderr"]),
        outcome,
        seconds,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for problem in (p for p in nist.PROBLEMS.values() if p["linear"]):
        fit = cl.fit(*nist.data(problem), problem.get("model"), degree=problem.get("degree"))
        print(f"{problem['name']:9} {nist.digits(fit.params, problem['params']):.1f} digits")
    nonlinear = [p for p in nist.PROBLEMS.values() if not p["linear"]]
    for tool in (with_curvelab, with_curve_fit, with_lmfit):
        blind = [attempt(tool, p, None) for p in nonlinear]
        runs = [(p["name"], *attempt(tool, p, s)) for p in nonlinear for s in p["starts"]]
        print(
            f"\n{tool.__name__[5:]}, from NIST's starts: 8 digits on "
            f"{sum(r[1] >= 8 for r in runs)} of {len(runs)}; fewest {min(r[1] for r in runs):.1f}; "
            f"standard errors, fewest {min(r[2] for r in runs if r[0] != 'Lanczos1'):.1f}; "
            f"wrong successes {sum(r[3] == 'wrong' and r[1] < 2 for r in runs)}\n"
            f"  with no start: the minimum on {sum(r[2] == 'minimum' for r in blind)} of "
            f"{len(blind)}; slowest {max(r[3] for r in blind):.2f} s"
        )
