import numpy as np
import pytest

import curvelab as cl
from benchmarks.remarks import false_alarms


@pytest.mark.parametrize(
    "name, kinds, words",
    [
        ("I", [], ""),
        ("II", ["pattern"], "pattern"),
        ("III", ["point"], "Point 3 (y = 12.74) is an outlier"),
        ("IV", ["point"], "Point 8 (y = 12.5) dominates"),
    ],
)
def test_anscombe(name, kinds, words):
    rows = cl.datasets.load("anscombe").query("dataset == @name")
    remarks = cl.remarks(cl.fit(rows["x"], rows["y"]))
    assert list(remarks) == kinds and words in " ".join(remarks.values())


@pytest.mark.parametrize("sigma, words", [(0.1, "too high"), (10, "too low")])
def test_misjudged_error_bars(sigma, words):
    x = np.arange(30)
    y = x + np.random.default_rng(0).normal(size=30)
    assert words in cl.remarks(cl.fit(x, y, sigma=sigma))["chi2"]


def test_a_needless_parameter_is_named():
    x = np.arange(-3, 4)
    y = 5 * x + [1, -1, -1, 0, 1, 1, -1]
    assert "b2 poorly" in cl.remarks(cl.fit(x, y, degree=2))["parameter"]


def test_remarks_are_rare_on_well_behaved_data():
    assert np.mean(list(false_alarms(runs=40).values())) < 0.04
