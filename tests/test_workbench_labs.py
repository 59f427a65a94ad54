"""A whole experiment in the workbench, in which nothing is lost. The browser's turn is in
test_workbench_browser.py."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import curvelab as cl
from curvelab.course.workbench import persistence
from curvelab.course.workbench.work import COUNTS, NO_BARS
from tests import labs, test_workbench
from tests.test_workbench import (
    CHOICES,
    OTHER,
    RUN,
    answer,
    choices,
    do,
    params,
    run_code,
    table,
    type_in,
    workbook,
)

bench = test_workbench.bench
# Files that the workbench of 8007eb3 had the site store, and what it showed for each.
RELEASED = Path(__file__).parent / "data" / "released_workbench" / "stored"


def quantities(bench):
    return [q for result in bench.results for q in (*result.parameters, *result.derived)]


@pytest.mark.parametrize("lab", labs.LABS)
def test_an_experiment(bench, lab):
    (text, expected), (name, unit, steps) = lab(), labs.LABS[lab]
    do(bench, {"Paste": text})
    for _, control, value in steps:
        if isinstance(control, tuple):
            type_in(bench, **{control[1]: [control[0], value]})
        else:
            do(
                bench,
                {control: dict(getattr(bench.controls[control], "options", ())).get(value, value)},
            )
    (found,) = (q for q in quantities(bench) if q.name == name)
    assert [found.value, found.error] == approx(expected, rel=1e-5) and found.unit == unit
    assert not bench.problem
    expect_the_code_to_agree(bench)


def expect_the_code_to_agree(bench):
    names = run_code(bench)
    for result in bench.results:
        again = names[result.variable].uncertain | names.get(
            result.variable.replace("fit", "derived"), {}
        )
        for shown in (*result.parameters, *result.derived):
            number = again[shown.name]
            pair = getattr(number, "n", number), getattr(number, "s", 0)
            assert pair == approx((shown.value, shown.error), rel=1e-9, nan_ok=True)


def random_step(bench, rng):
    column = rng.choice(list(bench.tables.raw))
    cell = [column, rng.randrange(len(bench.tables.raw) + 1), rng.choice(["", "3,5", "2003", "?"])]
    menu = rng.choice(["x", "y", "Error bars", "Errors in x", "Average", "Runs"])
    typed = {
        "Model": ["line", "degree 2", "exponential"],
        "Points left out": ["", "1", "2, 4-5"],
        "New columns": ["", "w = u^2", "ln(u); 1/year", "w = mean(u, v)"],
        "Fixed values": ["", "b = 1 ± 0.1", "c = 0"],
        "Shared by the runs": ["", "a"],
        "Derived quantity": ["", "q = 2(1)*a/b", "q = 1/k"],
        "New readings of y, to find x": ["", "4, 4.1", "3 ± 0.1; 5 ± 0.2"],
    }
    name = rng.choice(list(typed))
    rng.choice(
        [
            lambda: type_in(bench, cells=[cell]),
            lambda: type_in(bench, error=[column, rng.choice(["", "0.1", "2%"])]),
            lambda: type_in(bench, name=[column, rng.choice(["p'", "u", "v"])]),
            lambda: do(bench, {menu: rng.choice(bench.controls[menu].options)[1]}),
            *[lambda: do(bench, {name: rng.choice(typed[name])})] * 3,
            lambda: bench._respond(bench._keep),
            bench.undo.click,
        ]
    )()
    bench.wait()


@pytest.mark.parametrize("seed", range(4))
def test_after_random_edits_the_code_and_the_file_give_the_screen_and_all_can_be_undone(
    bench, seed, monkeypatch
):
    monkeypatch.setattr(cl, "plot_report", lambda *_, **__: None)  # slow, and no number is in it
    rng = random.Random(seed)
    rows = [
        (2000 + k % 6, 2 * 1.3 ** (k % 6) + rng.gauss(0, 0.1), rng.gauss(4, 1), "AB"[k // 6])
        for k in range(12)
    ]
    opening = do(bench, {})
    do(bench, {"Paste": table(rows, "year,u,v,run")})
    checked = 0
    for _ in range(25):
        random_step(bench, rng)
        if bench.results:
            expect_the_code_to_agree(bench)
            checked += 1
    assert checked > 5

    last = bench.work, do(bench, {"Save": "json"})
    assert persistence.read(bench.saved["json"])[0] == [bench.work]
    steps = len(bench.history.past) - 1
    for button, screen in [(bench.undo, opening), (bench.redo, last[1])]:
        for _ in range(steps):
            button.click()
        assert do(bench, {}) == screen
    assert bench.work == last[0]


def test_an_exponential_on_years_has_one_origin_on_the_screen_and_in_the_code(bench):
    do(bench, {"Paste": table((2000 + k, 5 * 1.2**k + (-1) ** k / 50) for k in range(12))})
    do(bench, {"Model": "exponential"})
    assert "x − 2001" in do(bench, {"Points left out": "1"})
    assert params(bench)["A"] == approx(6, rel=0.01)
    expect_the_code_to_agree(bench)


def test_no_ordinary_click_loses_the_work(bench):
    do(bench, {"File": ("two.xlsx", workbook(A=RUN, B=OTHER))})
    answer(bench, "sheet", "A")
    do(bench, CHOICES)
    answer(bench, "sheet", "B")
    answer(bench, "sheet", "A")
    do(bench, {"Paste": "x"})
    assert choices(bench) == CHOICES and bench.work.upload.name == "two.xlsx"
    for text in (table(OTHER), "x,y\n1", "x,y\n1,", "x,y\n1,2"):
        do(bench, {"Paste": text})
    for text in ("x,y\n1", table(OTHER), ""):  # each paste is a step, and the keys make one
        bench.undo.click()
        assert bench.pasted.value == text
    assert choices(bench) == CHOICES and bench.pasted.value == ""
    assert "Reset" not in repr(bench.tabs.children[0].children + bench.panel.children[1:])


def test_a_table_can_be_typed_from_nothing(bench):
    next(
        b
        for row in bench.tabs.children[0].children
        for b in getattr(row, "children", ())
        if "Empty" in repr(b)
    ).click()
    type_in(bench, cells=[[c, k, str(v)] for k, row in enumerate(RUN) for c, v in zip("xy", row)])
    bench._edited({"cells": [["y", 2, "seven"]]})
    assert "not a number" in bench.grid.page["problem"]
    type_in(bench, cells=[["y", 2, "7,0"]])
    for old, new, unit in [("x", "t", "s"), ("y", "v", "m/s")]:
        type_in(bench, name=[old, new])
        said = type_in(bench, unit=[new, unit])
    assert '"a = 2 m/s²", "b = 1 m/s"' in said and bench.analysis.points.labels == [
        "t (s)",
        "v (m/s)",
    ]
    expect_the_code_to_agree(bench)


def test_errors_open_as_errors_and_hints_point_to_runs_and_counts(bench):
    rows = [(k, 0.01, 2 * k + k % 2 / 9, 0.1) for k in range(6)]
    do(bench, {"Paste": table(rows, "length,its error,period,dperiod")})
    assert bench.analysis.points.columns == ["length", "period", "period error", "length error"]
    assert "If run names the runs" in do(bench, {"Paste": labs.discharges()[0]})
    assert "set Error bars to counts" in do(bench, {"Paste": table(RUN)})
    assert "to counts" not in do(bench, {"Error bars": COUNTS})


def test_x_and_y_from_one_measurement_cannot_both_have_bars(bench):
    do(bench, {"Paste": labs.arrhenius()[0], "New columns": "1/T; ln(k/T)"})
    type_in(bench, error=["T (K)", "0.5"])
    assert "same measurement" in do(bench, {"x": "1/T", "y": "ln(k/T)"})
    assert do(bench, {"Errors in x": NO_BARS}) and bench.results


def test_a_dataframe_is_taken_as_it_is():
    frame = pd.DataFrame(
        {"t": pd.to_timedelta([0, 12, 24], unit="h"), 400: [1, 2, 3], 500: [0.1, 1 / 3, np.pi]}
    )
    bench = cl.explore.workbench(frame)
    assert params(bench) == approx({"a": 2, "b": 1}) and bench.tables.raw["500"].equals(frame[500])


def test_the_rows_can_be_picked_where_the_reader_is_unsure(bench):
    said = do(bench, {"Paste": table(OTHER) + "\n" + table(RUN[3:])})
    assert not bench.results and "  9  t,v" in bench.grid.page["lines"], said
    do(bench, {"Or pick the first and last row": "9 to 12"})
    assert params(bench) == approx({"a": 2, "b": 1}) == run_code(bench)["fit"].params


def stored_by(bench, monkeypatch, kept="{}"):
    """What the workbench sends to the site's page, which has this in its file."""
    sent = []
    monkeypatch.setattr(bench.files, "send", lambda message: sent.append(message["keep"]))
    bench.files._receive(None, {"kept": kept}, [])
    bench.wait()
    return sent


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("workbench-*.json")), ids=lambda path: path.stem
)
def test_a_released_file_opens_whole_and_is_not_replaced_by_opening(bench, monkeypatch, path):
    expected = json.loads((RELEASED / "shown.json").read_text("utf-8"))[path.name]
    assert stored_by(bench, monkeypatch, path.read_text("utf-8")) == []
    found = [number for q in quantities(bench) for number in (q.value, q.error)]
    assert found == approx(expected["numbers"], rel=1e-5)
    assert bench.analysis.points.labels == expected["labels"]
    assert list(bench.analysis.points.logs) == expected["logs"]


def test_start_afresh_can_be_undone_after_a_reload_and_a_damaged_file_is_left_alone(
    bench, monkeypatch
):
    sent = stored_by(bench, monkeypatch)
    do(bench, {"Paste": table(RUN)})
    bench._respond(lambda: bench._do(bench.opening))
    first, last = map(json.loads, sent)
    assert not last["uploads"]  # the page has them
    later = cl.explore.workbench()
    stored_by(later, monkeypatch, json.dumps(last | {"uploads": first["uploads"]}))
    later.undo.click()
    assert "Pasted text" in do(later, {})

    broken = cl.explore.workbench()
    sent = stored_by(broken, monkeypatch, json.dumps(last))
    assert "damaged" in broken.problem and do(broken, {"Model": "degree 2"}) and not sent


SWINGS = "L (m),t1 (s),t2 (s)\n0.2,0.9,0.91\n0.4,1.27,1.28\n0.6,1.55,\n0.8,1.79,1.8\n1,2,2.02\n"
READINGS = "New readings of y, to find x"


def repeats(labels):
    rows = [
        (x, 2 * x + k + noise * x, label)
        for k, label in enumerate(labels)
        for x in (1, 2, 3, 4)
        for noise in (-0.02, 0.03)
    ]
    return table(rows, "x,θ max (°),run")


def test_formulas_follow_a_new_name_and_typing_outlasts_a_corrected_paste(bench):
    do(bench, {"Paste": SWINGS, "New columns": "T = mean(t1, t2); 1 / L"})
    type_in(bench, error=["L (m)", "L/100"])
    assert "error bar: point 3" in do(bench, {"Or type a formula": "T^2 = 4*pi^2*L/g"})
    assert bench.tables.label("1/L") == "1/L (1/m)"
    before = params(bench)
    for old, new in [("L (m)", "arm length (m)"), ("t1 (s)", "first")]:
        type_in(bench, name=[old, new])
        assert params(bench) == approx(before) and not bench.problem
    type_in(bench, cells=[["first", 0, "0.89"], ["first", 1, "1.2"], ["arm length (m)", 5, "1.2"]])
    do(bench, {"Paste": SWINGS.replace("1.27", "1.26")})
    assert bench.tables.raw["first"][:2].tolist() == [0.89, 1.26] and len(bench.tables.raw) == 6
    assert bench.results and not bench.problem
    expect_the_code_to_agree(bench)


@pytest.mark.parametrize("labels", [(1, 2), ("2024-03-01", "2024-03-02")])
def test_runs_keep_their_labels_as_they_were_written(bench, labels):
    do(bench, {"Paste": repeats(labels), "Runs": "run", "Or type a formula": "θ max = k*x + c"})
    said = do(bench, {READINGS: "5", "Derived quantity": "c[{1}] - c[{0}]".format(*labels)})
    assert not bench.problem and f"x[{labels[1]}] = " in said
    assert bench.results[0].derived[-1].value == approx(1)
    expect_the_code_to_agree(bench)


def test_a_mean_that_is_left_out_is_never_swapped_for_another(bench):
    do(bench, {"Paste": repeats("AB"), "Average": "x", "Points left out": "3"})
    type_in(bench, cells=[["x", 0, "1.5"]])
    assert bench.work.left_out == "4"
    do(bench, {"Runs": "run"})
    assert bench.work.left_out == ""


def test_a_slip_in_a_new_columns_first_cell_can_be_mended(bench):
    do(bench, {"Paste": table(RUN)})
    for row, text in [(0, "1o"), (1, "2"), (0, "1")]:
        type_in(bench, cells=[["w", row, text]])
    assert bench.tables.raw["w"][:2].tolist() == [1, 2]


def test_a_histogram_can_move_to_a_new_column(bench):
    do(bench, {"Paste": "n\n" + "\n".join("3445556678"), "New columns": "r = n^2"})
    do(bench, {"Histogram of": "r"})
    assert bench.work.x == "r"


def test_a_slip_in_a_box_is_named_and_zero_is_exact_however_it_is_written(bench):
    do(bench, {"Paste": table(RUN)})
    assert "no result called m/s" in do(bench, {"Units of the results": "m/s"})
    assert do(bench, {READINGS: "9 ± 0"}) == do(bench, {READINGS: "9 ± 0.0"})
    assert "Cannot fix 'b = q'" in do(bench, {"Fixed values": "b = q"})


@pytest.mark.parametrize(
    "chosen, advice",
    [
        ({READINGS: "1e6"}, "Measure standards that span the reading."),
        ({READINGS: "2", "Or type a formula": "a*(x-3)^2 + c"}, "on one side of the turn."),
        ({READINGS: "2, 9000"}, "Put ; between samples, and write decimals with a point."),
        ({READINGS: "2", "Error bars": "bar"}, "differ, so type the reading with its own, as in"),
    ],
)
def test_advice_on_a_reading_is_in_the_workbenchs_terms(bench, chosen, advice):
    rows = [(1, 4.1, 0.1), (2, 1, 0.2), (3, 0.1, 0.1), (4, 1.1, 0.3), (5, 3.9, 0.1), (6, 9, 0.2)]
    do(bench, {"Paste": table(rows, "x,y,bar")})
    assert advice in do(bench, chosen)


@pytest.mark.parametrize("typed", ["(1.5 ± 0.1)e-3", "(1.5+-0.1)E-3", "1.5e-3 +/− 1e-4"])
def test_a_constant_and_its_error_may_share_an_exponent(typed):
    inverse = cl.evaluate(f"3/{typed}")
    assert (inverse.n, inverse.s) == approx((2000, 2000 / 15))


def test_the_latex_has_no_sign_that_stops_pdflatex(bench):
    do(bench, {"Paste": table(RUN, "c (mg L⁻¹),A₄₂₀ (V/√Hz)"), "Save": "tex"})
    latex = bench.saved["tex"].decode()
    assert max(latex) <= "ÿ" and r"L\ensuremath{{}^{-1}}" in latex
