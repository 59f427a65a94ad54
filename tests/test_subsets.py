"""The CSV files hold R 4.2.2's scores for every subset."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import curvelab as cl


@pytest.mark.parametrize("name, response", [("cement", "heat"), ("appliances", "RH_1")])
def test_every_score_matches_r(name, response, request):
    if name == "appliances":
        request.getfixturevalue("downloads")
    expected = pd.read_csv(
        Path(__file__).parent / f"data/{name}_subsets.csv", index_col=0, keep_default_na=False
    )
    table = cl.datasets.load(name)
    found = cl.all_subsets(table[expected.index[-1].split()], table[response])
    found.index = found["predictors"].map(" ".join)
    assert len(found) == len(expected)
    assert found.loc[expected.index, expected.columns].to_numpy() == approx(
        expected.to_numpy(), rel=1e-8
    )


def test_choosing_on_cement():
    table = cl.datasets.load("cement")
    subsets = cl.all_subsets(table.drop(columns="heat"), table["heat"])
    best = cl.best_of_each_size(subsets)
    assert cl.lowest_mse(subsets) == ["x1", "x2", "x4"]
    assert best["predictors"].tolist()[:3] == [(), ("x4",), ("x1", "x2")]
    assert best["cp"].iloc[2] == approx(5.79044831761138 * 10 / 5.98295491881237 - 13 + 6)
    assert len(cl.plot_subsets(subsets).axes) == 2


@pytest.mark.parametrize("seed, rows", [(0, 30), (1, 30), (2, 5), (3, 2000)])
def test_dependent_subsets_are_marked_and_the_rest_are_right(seed, rows):
    rng = np.random.default_rng(seed)
    base = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    base = base.assign(
        total=base["a"] + base["b"], twin=base["c"], flat=0.1, d=rng.normal(size=rows)
    )
    base = base[rng.permutation(base.columns)]
    y = rng.normal(size=rows)
    table = (base + rng.choice([0, 1000], 7)) * 10.0 ** rng.integers(-8, 8, 7)
    for row in cl.all_subsets(table, y).itertuples():
        A = np.c_[np.ones(rows), base[list(row.predictors)]]
        b, _, rank, _ = np.linalg.lstsq(A, y, rcond=1e-10)
        assert row.dependent == (rank < A.shape[1]), row.predictors
        r2 = np.nan if row.dependent else 1 - np.var(y - A @ b) / np.var(y)
        assert row.r2 == approx(r2, abs=1e-8, nan_ok=True)


def test_too_many_candidates():
    with pytest.raises(cl.InputError, match="stepwise.*lasso"):
        cl.all_subsets(np.zeros((30, 21)), np.arange(30))
