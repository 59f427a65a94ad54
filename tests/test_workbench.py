import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from pytest import approx

import curvelab as cl
from curvelab.course.workbench.controls import SAVES
from curvelab.tools.demo import Demo, course_explorers
from tests.explorers import without_background

NASTY = ['=cmd|"x"', r"<script>$\oops$ it's 100%_&"]


@pytest.fixture
def bench(monkeypatch):
    made = without_background(cl.explore.workbench())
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


def test_dates_with_the_first_row_left_out(bench):
    do(bench, {"Paste": "day,mass\n2024-01-30,99\n2024-01-31,80\n2024-02-02,79\n2024-02-04,78\n"})
    assert "days from 2024-01-31" in do(bench, {"Points left out": "1"})
    assert bench.results[0].fit.params == approx({"a": -0.5, "b": 80})
    assert bench.view.curves[0].get_ydata()[[0, -2]] == approx([80.5, 78])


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
    assert len(bench.view.dots[0].get_xdata()) <= 1500
    assert "of 100,000 points are drawn" in bench.view.bottom.get_title("right")


def test_correcting_a_table_keeps_the_choices(bench):
    table = "u,v,w\n1,9,3\n2,9,4\n3,9,5\n4,9,6\n5,9,8\n6,9,{}\n"
    do(bench, {"Model": "exponential", "Kept": ("line",)})
    assert "y = a·x + b" in do(bench, {"Paste": table.format(0)})  # the sample's models are gone
    do(bench, {"y": "w", "Points left out": "6"})
    assert "a = 1.20 ± 0.12" in do(bench, {"Paste": table.format(1)})
    said = do(bench, {"Model": "degree 9"})
    assert "10 parameters" in said and "5 of 6 rows used" in said


def table(rows, names="t,v"):
    return names + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [("t", "v"), *rows]:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def answer(bench, keyword, value=None):
    """Work the button or menu whose choice sets this option, whatever the reader calls it."""
    label = next(
        label
        for asked in bench.questions.shown
        for label, choice in asked.choices.items()
        if keyword in choice and value in (None, choice[keyword]) and label != asked.chosen
    )
    buttons = [c for c in bench.questions.children if c.description == label]
    if buttons:
        buttons[0].click()
    else:
        menus = [c for c in bench.questions.children if hasattr(c, "options")]
        next(c for c in menus if label in dict(c.options).values()).value = label
    return do(bench, {})


def params(bench):
    return bench.results[0].fit.params


def run_code(bench):
    do(bench, {"Save": "py"})
    names = {}
    exec(bench.saved["py"].decode(), names)
    return names


def run_saved_code(bench):
    return run_code(bench)["fit"].params


def type_in(bench, **message):
    """As the table on the page reports it."""
    bench._edited(message)
    return do(bench, {})


RUN = [(1, 3), (2, 5), (3, 70), (4, 9), (5, 11), (6, 13)]  # 2t + 1, but for point 3
OTHER = [(t, 20 - 3 * t) for t in range(1, 7)]
STRAY = [*RUN[:2], (3, "oops"), *RUN[3:]]
CHOICES = {
    "Points left out": "3",
    "Label for y": "mine",
    "Kept": ("degree 2",),
    "Model": "degree 3",
}
AFRESH = {"Points left out": "", "Label for y": "", "Kept": (), "Model": "line"}


def choices(bench):
    return {name: bench.controls[name].value for name in CHOICES}


def test_an_answer_is_a_click_and_can_be_changed(bench):
    said = do(bench, {"Paste": "x\ty\n1\t1,200\n2\t2,400\n3\t3,600\n4\t9,000\n"})
    assert not bench.results and "=" not in said and not bench.view.top.get_visible()
    answer(bench, "decimal", ",")
    do(bench, {"Points left out": "4"})
    assert params(bench)["a"] == approx(1.2)
    answer(bench, "decimal", ".")
    assert params(bench)["a"] == approx(1200) == run_saved_code(bench)["a"]


def test_two_sheets_and_a_stray_cell(bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two.xlsx").write_bytes(content := workbook(A=STRAY, B=OTHER))
    do(bench, {"File": ("two.xlsx", content)})
    assert "oops" in answer(bench, "sheet", "A")
    assert "5 of 6 rows used; 1 with gaps" in answer(bench, "missing")
    assert run_saved_code(bench) == approx({"a": 2, "b": 1})
    do(bench, CHOICES)
    answer(bench, "sheet", "B")
    assert choices(bench) == AFRESH and bench.tables.reading.options == {"sheet": "B"}
    assert params(bench) == approx({"a": -3, "b": 20})


def test_strays_are_asked_about_only_in_the_columns_used(bench):
    rows = [(t, 2 * t, "bad" if t == 2 else 3 * t, "off" if t == 4 else 5 * t) for t in range(8)]
    do(bench, {"Paste": table(rows, "t,u,v,w")})
    assert not bench.problem and not bench.questions.children
    assert params(bench)["a"] == approx(2) == run_saved_code(bench)["a"]
    for column, stray, slope in [("w", "off", 5), ("v", "bad", 3)]:
        assert stray in do(bench, {"y": column})
        answer(bench, "missing")
        assert params(bench)["a"] == approx(slope) == run_saved_code(bench)["a"]
    assert "7 of 8 rows used" in do(bench, {"y": "w"})


@pytest.mark.parametrize("new", [OTHER, [(t, v + 0.5) for t, v in RUN]])
def test_new_data_of_the_same_shape_start_afresh(bench, new):
    do(bench, {"Paste": table(RUN)})
    do(bench, CHOICES)
    do(bench, {"Paste": table(new)})
    assert choices(bench) == AFRESH


def test_two_spectra_that_share_their_zeros_are_different_data(bench):
    first, second = ([(k, size * (40 <= k < 50)) for k in range(100)] for size in (7, 9))
    do(bench, {"Paste": table(first)})
    do(bench, CHOICES)
    do(bench, {"Paste": table(second)})
    assert choices(bench) == AFRESH


def test_answers_pass_to_a_correction_but_not_to_new_data(bench):
    do(bench, {"Paste": table(STRAY)})
    answer(bench, "missing")
    assert "6 of 7 rows used" in do(bench, {"Paste": table([*STRAY, (7, 15)])})
    assert "oops" in do(bench, {"Paste": table([*OTHER, (7, "oops")])})
    assert not bench.results and not bench.tables.reading.answers


@pytest.mark.parametrize(
    "corrected, left_out",
    [
        (table([*RUN, (7, 15)]), "3"),
        (table([(0, 1), *RUN]), "4"),
        (table(RUN[1:]), "2"),
        (table(RUN[::-1]), "4"),
        (table([*RUN[:2], *RUN[3:]]), ""),
        (table([*RUN[:2], (2.5, 6), (3, 71), *RUN[3:]]), "4"),
        (table([*RUN[:2], (30, 70), *RUN[3:]]), "3"),
        (table(RUN, "t,speed"), "3"),
        (table([(t, v, 0.1) for t, v in RUN], "t,v,error"), "3"),
    ],
)
def test_the_same_points_stay_left_out_of_a_corrected_table(bench, corrected, left_out):
    do(bench, {"Paste": table(RUN)})
    do(bench, CHOICES)
    do(bench, {"Paste": "t,v\n"})  # on the way, as while typing
    do(bench, {"Paste": corrected})
    assert choices(bench) == CHOICES | {"Points left out": left_out}


def test_a_correction_that_brings_a_stray_cell_loses_no_choices(bench):
    do(bench, {"Paste": table(RUN)})
    do(bench, CHOICES)
    assert "oops" in do(bench, {"Paste": table([(0, "oops"), *RUN])})
    answer(bench, "missing")
    assert choices(bench) == CHOICES | {"Points left out": "4"}


def test_an_undefined_point_has_the_workbenchs_number(bench):
    do(bench, {"Paste": table([(1, 1), (2, ""), (3, 2), (0, 5), (4, 3), (5, 4)])})
    said = do(bench, {"Points left out": "1", "Or type a formula": "a*ln(x) + b"})
    assert "undefined at point 4, where x = 0." in said


def test_leaving_out_a_wild_point_finds_the_true_valley(bench):
    x = np.arange(21.0)
    y = 5 * np.exp(-((x - 6) ** 2) / 8) + 2 * np.exp(-((x - 16) ** 2) / 8) + 0.01 * np.sin(7 * x)
    y[16] = 20
    do(bench, {"Paste": table(zip(x, y))})
    do(bench, {"Or type a formula": "A*exp(-(x - m)^2/8)"})
    assert params(bench)["m"] == approx(16, abs=0.5)
    do(bench, {"Points left out": "17"})
    assert params(bench) == approx({"A": 5, "m": 6}, rel=0.01)


def test_the_saved_figure_is_whole_and_scaled_to_the_points_used(bench):
    formula = "amplitude*x + offset + curvature_of_the_response*x^2 + another_long_coefficient*x^3"
    labels = ["time since $the$ start " * 6, "the speed of the <trolley> in $m/s$ " * 3]
    do(bench, {"Paste": table([*RUN, (500, 1001)])})
    do(bench, {"Or type a formula": formula, "Kept": ("line",), "Points left out": "3, 7"})
    do(bench, {"Label for x": labels[0], "Label for y": labels[1], "Curve legend": formula})
    drawn = run_code(bench)["figure"]
    drawn.draw_without_rendering()
    top, bottom = drawn.axes
    assert top.get_ylim()[1] < 15 and top.get_xlim()[1] < 7
    texts = [bottom.xaxis.label, top.yaxis.label, *top.get_legend().get_texts()]
    whole = [*labels, "data", "left out (2 beyond the axes)", formula, "$y = a \\cdot x + b$ a = 2"]
    for text, words in zip(texts, whole, strict=True):
        assert " ".join(text.get_text().replace("\\$", "$").split()).startswith(words.strip())
    corners = np.concatenate([text.get_window_extent().corners() for text in texts])
    assert drawn.bbox.count_contains(corners) == len(corners)
    do(bench, {"Label for y": "$a$ <b>", "Save": "svg"})
    assert "$a$ <b>" in ElementTree.fromstring(bench.saved["svg"]).itertext()


def test_the_demos_scenes_are_about_the_sample_and_spare_an_upload():
    demo = Demo()
    demo.menu.value = title = next(
        t for t, make in course_explorers().items() if make.__name__ == "workbench"
    )
    bench = demo.explorer
    demo.buttons.children[1].click()
    do(bench, {"File": ("run.csv", table(RUN).encode())})
    assert demo.reveal.disabled and demo.words.value != bench.scenes[1].question
    do(bench, CHOICES)
    for scene_button in demo.buttons.children:
        scene_button.click()
        demo.reveal.click()
        assert "cooling tea" in do(bench, {})
    demo.menu.index = 0
    demo.menu.value = title
    demo.explorer.back.click()
    assert "run.csv" in do(demo.explorer, {}) and choices(demo.explorer) == CHOICES
    assert demo.reveal.disabled
