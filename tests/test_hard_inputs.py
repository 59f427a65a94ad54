"""Small inputs on which common fitting tools go wrong."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import curvelab as cl

CASES = {
    c["id"]: c for c in json.loads((Path(__file__).parent / "data/hard_inputs.json").read_text())
}
CAUSES = {
    "redundant-parameter": "a and c cannot be told apart",
    "missing-value": r"y\[5\] is missing",
    "duplicate-x": "x = 2 has two different y, 5 and 8",
    "dummy-trap": "day and night are linearly dependent",
}


def run(case):
    given = case["input"]
    if case["task"] == "regression":
        return cl.fit(pd.DataFrame(given["X"]), given["y"], None if given["intercept"] else "b*x")
    x, y = given["x"], given["y"]
    if case["task"] == "interpolate":
        return cl.interpolate(x, y, given["method"])(given["at"])
    if "container" in given:
        x, y = (pd.Series(v, dtype=given["dtype"]) for v in (x, y))
    elif "dtype" in given:
        x = np.array(x, given["dtype"])
    return cl.fit(
        x, y, given.get("model"), **{k: given.get(k) for k in ("degree", "sigma", "start")}
    )


@pytest.mark.parametrize("name", CAUSES)
def test_refused_with_the_cause(name):
    with pytest.raises(cl.InputError, match=CAUSES[name]):
        run(CASES[name])


@pytest.mark.parametrize("name", [name for name in CASES if name not in CAUSES])
def test_fitted(name):
    fit, expected = run(CASES[name]), CASES[name]["expected"]
    if "values" in expected:
        assert fit == approx(expected["values"])
        return
    found = {
        "params": fit.params,
        "coef": list(fit.params.values()),
        "stderr": fit.stderr if "params" in expected else list(fit.stderr.values()),
        "rss": fit.sse if fit.chi2 is None else fit.chi2,
        "chi2": fit.chi2,
        "fitted": fit.fitted,
        "r2_centered": fit.r2,
    }
    if "sequential_ss" in expected:
        found["sequential_ss"] = fit.anova()["sum_sq"].drop("Residuals").to_dict()
    for key in expected.keys() - {"outcome", "note", "r2_uncentered"}:
        assert found[key] == approx(
            expected[key], rel=1e-6, abs=0 if np.all(expected[key]) else 1e-10
        ), key
