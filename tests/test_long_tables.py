"""Tables long enough for pandas to read their bodies, with something odd in the middle."""

import numpy as np
import pandas as pd
import pytest

from curvelab.library.tables import Question
from tests.test_read_table import read

SIZE, MIDDLE = 4000, 2345
X = np.arange(SIZE) / 8
Y = np.random.default_rng(0).normal(size=SIZE) * 10.0 ** np.linspace(-200, 200, SIZE)


def text(form="{x},{y}", middle=None, head="x,y"):
    lines = [form.format(n=n, x=x, y=y) for n, x, y in zip(range(SIZE), X.tolist(), Y.tolist())]
    if middle is not None:
        lines.insert(MIDDLE, middle)
    return "\n".join([head, *lines, ""])


FORMS = {
    "plain": text(),
    "decimal commas": text("{x};{y}", head="Run 3\nx;y").replace(".", ",") + "End of data\n",
    "a long preamble": text(head="# a note\n" * 1500 + "x,y"),
    "long settings": text("{x}s,{y} V", head="Gain,high\n" * 300 + "x,y"),
    "quoted": text('"{x}","{y}"'),
    "spaces": text("  {x}   {y}", head="x y"),
    "tabs at the ends": text("{x}\t{y}\t", head="x\ty"),
    "units": text("{x}s,{y} V"),
    "labels": text("{x},{y},run {n}", head="x,y,run"),
    "stamps": text("10:00:00.5 -> {x},{y}"),
    "stamps in brackets, and spaces": text("[10:00:00.5] {x} {y}", head="x y"),
    "commas and spaces": text("10:00:00, {x} {y}", head="t x y"),
    "named readings": text("x: {x} s, y: {y} V", head="Ready"),
    "stamped readings": text("10:00:00.5 -> x={x} y={y} state=on", head="Ready"),
    "a reading a line": text("x = {x}\ny = {y}", head="Ready"),
    "an empty column": text("{x},,{y}", head="x,,y"),
    "a comment": text(middle="# 1,2"),
    "an empty line": text(middle=""),
    "an empty row": text(middle=","),
    "a total": text() + f"Total,{Y.sum()}\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_numbers_are_exactly_pythons(form, monkeypatch):
    monkeypatch.setattr("curvelab.library.tables.text.BLOCK_CHARACTERS", 30_000)
    table = read(FORMS[form])
    assert (table["x"].tolist(), table["y"].tolist()) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize("middle", ["1,oops", "1,inf", "1,True", "1", "1,2,3", "x,y", '1,"2,5"'])
def test_an_odd_row_is_asked_about_by_its_number(middle):
    with pytest.raises(Question, match=f"Row {MIDDLE + 2},"):
        read(text(middle=middle))


@pytest.mark.parametrize("cell", ["", "n/a", "-999.0", "lost"])
def test_a_gap(cell):
    table = read(text(middle=f"1,{cell}"), missing=["-999", "lost"])
    np.testing.assert_equal(table["y"].to_numpy(), np.insert(Y, MIDDLE, np.nan))


@pytest.mark.parametrize("middle", ["1s,2 mV", "1s,2", "1V,2 s", "1s,2 V,3 V"])
def test_a_cell_in_another_unit_is_asked_about(middle):
    with pytest.raises(Question, match=f"Row {MIDDLE + 2},"):
        read(text("{x}s,{y} V", middle))


@pytest.mark.parametrize("cell", ["", "n/a"])
def test_a_gap_needs_no_unit(cell):
    table = read(text("{x}s,{y} V", f"1s,{cell}"))
    np.testing.assert_equal(table["y"].to_numpy(), np.insert(Y, MIDDLE, np.nan))
    assert table.attrs["units"] == {"x": "s", "y": "V"}


@pytest.mark.parametrize("middle", ["x:1,z:3,y:2", "x:1,y:2,z:3,extra:4"])
def test_readings_follow_their_names(middle):
    table = read(text("x:{x},y:{y},z:{n}", middle, head="Ready"))
    assert table.loc[MIDDLE, ["x", "y", "z"]].tolist() == [1, 2, 3]
    assert table["y"].drop(MIDDLE).tolist() == Y.tolist()


def test_one_column_with_a_unit():
    assert read(text("{x} cm", head="x"))["x"].tolist() == X.tolist()


def test_a_comment_column_that_most_rows_do_not_reach():
    table = read(text(middle="1,2,knocked", head="x,y,note"))
    assert table["note"].dropna().to_dict() == {MIDDLE: "knocked"}


def test_rows_and_skip():
    table = read(text(), header=1, rows=(1002, 3001), skip=2002)
    assert table["x"].tolist() == np.delete(X, 2000)[1000:2999].tolist()


def test_labels_keep_their_zeros():
    assert read(text("{n:05},{y}"), labels="x")["x"].tolist() == [f"{n:05}" for n in range(SIZE)]


def test_thousands_that_only_the_last_row_settles():
    content = "x\ty\n" + "".join(f"{n}\t1.{n % 1000:03}\n" for n in range(SIZE)) + "0,5\t1.000\n"
    assert read(content)["y"].tolist() == [1000 + n % 1000 for n in range(SIZE + 1)]


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p"])
def test_dates(form):
    moments = pd.date_range("2023-12-20", periods=SIZE, freq="1001s")
    table = read("when,y\n" + "".join(f"{moment:{form}},1\n" for moment in moments))
    assert table["when"].tolist() == moments.tolist()
