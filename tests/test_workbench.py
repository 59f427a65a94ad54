import csv
import io
import json

import numpy as np
import pytest
from pytest import approx

import curvelab as cl
from curvelab.workbench.controls import SAVES

NASTY = ['=cmd|"x"', r"<script>$\oops$ it's 100%_&"]


@pytest.fixture
def bench(monkeypatch):
    made = cl.explore.workbench()
    made.saved = {}
    monkeypatch.setattr(
        made.files,
        "hand_over",
        lambda name, content: made.saved.update({name.split(".")[1]: content}),
    )
    yield made
    made.close()


def do(bench, settings):
    bench.set(settings)
    bench.wait()
    return json.dumps(bench.readout, ensure_ascii=False) + bench.problem


def nasty_file():
    rows = [
        (t, "" if t == 3 else f"{5 * np.exp(-t / 4) + 0.02 * np.sin(9 * t):.3f}", 0.05)
        for t in range(12)
    ]
    out = io.StringIO()
    csv.writer(out).writerows([[*NASTY, "err"], *rows])
    return out.getvalue()


@pytest.mark.parametrize("uploaded", [True, False])
def test_the_code_reproduces_the_results(bench, tmp_path, monkeypatch, uploaded):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_text(nasty_file())
    do(
        bench,
        {"File": ("it's.csv", nasty_file().encode())} if uploaded else {"Paste": nasty_file()},
    )
    said = do(
        bench,
        {
            "Error bars": "err",
            "Kept": ("degree 2",),
            "Or type a formula": "A*exp(-x/tau)",
            "Points left out": "6-7",
        },
    )
    assert "9 of 12 rows used; 1 with gaps, 2 left out" in said
    for kind in SAVES.values():
        do(bench, {"Save": kind})
    names = {}
    exec(bench.saved["py"].decode(), names)
    rows = list(csv.DictReader(io.StringIO(bench.saved["csv"].decode("utf-8-sig"))))
    for fit, model in ((names["fit"], "A*exp(-x/tau)"), (names["fit2"], "degree 2")):
        exported = {r["quantity"]: float(r["value"]) for r in rows if r["model"] == model}
        again = fit.params | {
            "n": 9,
            "AIC": fit.aic,
            "chi2": fit.chi2,
            "held-out RMSPE": fit.held_out().rmspe,
        }
        assert {k: exported[k] for k in again} == approx(again, rel=1e-7)
    assert names["fit"].params == approx({"A": 5, "tau": 4}, rel=0.01)
    assert rows[0]["left out"] == "points 6-7" and b"left out & 6-7" in bench.saved["tex"]
    assert rows[0]["x"] == "'" + NASTY[0]
    assert (
        rb"\textless{}script\textgreater{}\$\textbackslash{}oops\$ it's 100\%\_\&"
        in bench.saved["tex"]
    )
    assert bench.saved["png"][1:4] == b"PNG" and bench.saved["pdf"][:4] == b"%PDF"
    assert b"<svg" in bench.saved["svg"] and b"<script>" not in bench.saved["svg"]


def test_an_ambiguous_file_is_settled_by_an_option(bench):
    assert "decimal=" in do(bench, {"Paste": "x\ty\n1\t1,200\n2\t2,400\n3\t3,600\n"})
    assert "like decimal" in do(bench, {"Reading options": "decimal=print(1)"})
    assert "a = 1.2," in do(bench, {"Reading options": 'decimal=","'})


def test_dates_with_the_first_row_left_out(bench):
    do(bench, {"Paste": "day,mass\n2024-01-30,99\n2024-01-31,80\n2024-02-02,79\n2024-02-04,78\n"})
    assert "days from 2024-01-31" in do(bench, {"Points left out": "1"})
    assert bench.results[0].fit.params == approx({"a": -0.5, "b": 80})
    assert bench.view.curves[0].get_ydata()[[0, -1]] == approx([80.5, 78])


def test_a_bad_formula_or_reset_loses_no_data(bench):
    do(bench, {"Paste": "u,v\n1,3\n2,4\n3,5\n4,6\n5,8\n"})
    assert "ambiguous" in do(bench, {"Or type a formula": "ax + b"})
    bench.reset()
    assert "a = 1.20 ± 0.12" in do(bench, {})


def test_a_large_table_is_thinned_only_in_the_picture(bench):
    x = np.arange(100_000)
    y = 2 * x + np.random.default_rng(0).integers(-500, 500, len(x))
    do(
        bench,
        {"File": ("big.csv", ("x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y))).encode())},
    )
    assert list(bench.results[0].fit.params.values()) == approx(np.polyfit(x, y, 1))
    assert len(bench.view.dots.get_xdata()) <= 1500
    assert "of 100,000 points are drawn" in bench.view.bottom.get_title("right")


def test_correcting_a_table_keeps_the_choices(bench):
    table = "u,v,w\n1,9,3\n2,9,4\n3,9,5\n4,9,6\n5,9,8\n6,9,{}\n"
    do(bench, {"Model": "exponential", "Kept": ("line",)})
    assert "y = a·x + b" in do(bench, {"Paste": table.format(0)})  # the sample's models are gone
    do(bench, {"y": "w", "Points left out": "6"})
    assert "a = 1.20 ± 0.12" in do(bench, {"Paste": table.format(1)})
    said = do(bench, {"Model": "degree 9"})
    assert "10 parameters" in said and "5 of 6 rows used" in said
