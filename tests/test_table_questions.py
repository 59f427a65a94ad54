"""Files that can be read in two ways, and closing rows that may summarise the others."""

import pickle

import numpy as np
import pandas as pd
import pytest

from curvelab.library.tables import Question
from tests.test_read_table import NAN, read, workbook

GAPS, TEXT = "Read as gaps", "Keep the column as text"
FIRST, SECOND = [[1, 2.5], [2, 3.5], [3, 5]], [[1, 7], [2, 8]]
TWO_TABLES = {"Table 1": FIRST, "Table 2": SECOND, "All as one table": FIRST + SECOND}


def dates(*texts):
    return [[pd.Timestamp(text)] for text in texts]


# For each file, the rows that each choice leads to. A dict is a further question.
QUESTIONS = {
    "Run 3\n1,5\n2,7\n3,9\n": {
        "Several columns": [[1, 5], [2, 7], [3, 9]],
        "One column": [[1.5], [2.7], [3.9]],
    },
    "Run 3\n1,200,300\n2,400,100\n": {
        "Several columns": [[1, 200, 300], [2, 400, 100]],
        "One column": [[1200300], [2400100]],
    },
    "x,y\n1,2\n2,3\n4\n": {
        "Short rows end in gaps": [[1, 2], [2, 3], [4, NAN]],
        "Leave out such rows": [[1, 2], [2, 3]],
    },
    "Pendulum\n1,5\n2,7\n": {"Several columns": [[1, 5], [2, 7]], "One column": [[1.5], [2.7]]},
    "400,500,600\n0.12,0.31,0.08\n0.2,0.4,0.1\n": {
        "Names": [[0.12, 0.31, 0.08], [0.2, 0.4, 0.1]],
        "Data": [[400, 500, 600], [0.12, 0.31, 0.08], [0.2, 0.4, 0.1]],
    },
    "metal,2019,2020\niron,1,2\ntin,3,5\n": {
        "Names": [["iron", 1, 2], ["tin", 3, 5]],
        "Data": [["metal", 2019, 2020], ["iron", 1, 2], ["tin", 3, 5]],
    },
    "dose,10\n1,2\n4,5\n": {
        "Names": [[1, 2], [4, 5]],
        "Data": {GAPS: [[NAN, 10], [1, 2], [4, 5]], TEXT: [["dose", 10], ["1", 2], ["4", 5]]},
        "Neither": [[1, 2], [4, 5]],
    },
    "x,y\n1,2.5\n2,3.5\n3,5\n\n# run 2\n1,7\n2,8\n": TWO_TABLES,
    "x,y\n1,2.5\n2,3.5\n3,5\n\n1,7\n2,8\n": TWO_TABLES,
    "x,y\n1,2.5\n2,3.5\n3,5\nx,y\n1,7\n2,8\n": TWO_TABLES,
    "Run 1\nx,y\n1,2.5\n2,3.5\n3,5\n\nRun 2\nt,v\n1,7\n2,8\n": TWO_TABLES,
    "x,y\n1,7\n2,8\n\na,b,c\n1,2,3\n4,5,6\n7,8,8\n": {
        "Table 1": SECOND,
        "Table 2": [[1, 2, 3], [4, 5, 6], [7, 8, 8]],
    },
    "Rate,100\nmetal,m\niron,1\ntin,3\nzinc,9\n": {
        "Names in row 2": [["iron", 1], ["tin", 3], ["zinc", 9]],
        GAPS: [["Rate", 100], ["metal", NAN], ["iron", 1], ["tin", 3], ["zinc", 9]],
        TEXT: [["Rate", "100"], ["metal", "m"], ["iron", "1"], ["tin", "3"], ["zinc", "9"]],
    },
    "t\n12:58:00\n12:59:00\n1:00:00\n": {
        "It is a 12-hour clock": [[46680], [46740], [46800]],
        "It passes midnight": [[46680], [46740], [90000]],
        "Keep as written": [[46680], [46740], [3600]],
    },
    "t\n20:00:00\n08:00:00\n": {
        "It passes midnight": [[72000], [115200]],
        "Keep as written": [[72000], [28800]],
    },
    "t\n1:30\n1:45\n": {
        "Hours and minutes": [[5400], [6300]],
        "Minutes and seconds": [[90], [105]],
    },
    "d\n24/01/05\n24/01/06\n": {
        "Day first": dates("2005-01-24", "2006-01-24"),
        "Year first": dates("2024-01-05", "2024-01-06"),
    },
    "d\n01/02/2024\n": {"Day first": dates("2024-02-01"), "Month first": dates("2024-01-02")},
    "x\ty\n1\t1.234\n2\t987\n3\t1.456\n": {
        "Decimal point": [[1, 1.234], [2, 987], [3, 1.456]],
        "Decimal comma": [[1, 1234], [2, 987], [3, 1456]],
    },
    "x,y,z\n1,2\n3,4,5\n": {
        "Short rows end in gaps": [[1, 2, NAN], [3, 4, 5]],
        "Leave out such rows": [[3, 4, 5]],
    },
    "x,y\n1,2\n3,4,5\n6,7\n8,8\n": {"Leave out such rows": [[1, 2], [6, 7], [8, 8]]},
    "x,y\n1,2,3\n4,5,6\n": {"Read without names": [[1, 2, 3], [4, 5, 6]]},
    "my very first run\n1 2\n3 4\n": {"Read without names": [[1, 2], [3, 4]]},
    "x,y\nfurlong,stone\n1,2\n": {
        "Names in row 1": {
            GAPS: {GAPS: [[NAN, NAN], [1, 2]], TEXT: [[NAN, "stone"], [1, "2"]]},
            TEXT: {GAPS: [["furlong", NAN], ["1", 2]], TEXT: [["furlong", "stone"], ["1", "2"]]},
        },
        "Names in row 2": [[1, 2]],
        "Names, then units": [[1, 2]],
    },
    "x,y\n5,1 V\n6,5\n7,2 V\n": {
        GAPS: [[5, 1], [6, NAN], [7, 2]],
        TEXT: [[5, "1 V"], [6, "5"], [7, "2 V"]],
    },
    "n,m\nA,11\nB,52\nC,23\nYhteensä,86\n": {
        "Leave out the summary": [["A", 11], ["B", 52], ["C", 23]],
        "Keep as data": [["A", 11], ["B", 52], ["C", 23], ["Yhteensä", 86]],
    },
    workbook([["x", "y"], [1, "#REF!"], [2, 3]], SECOND): {
        "Run 1": {GAPS: [[1, NAN], [2, 3]], TEXT: [[1, "#REF!"], [2, "3"]]},
        "Run 2": SECOND,
    },
}


def follow(content, options):
    try:
        return read(content, **options).to_numpy().tolist()
    except Question as question:
        assert "=" not in question.problem + "".join(question.choices)
        choices = question.choices.items()
        assert all(f"{name}=" in str(question) for _, choice in choices for name in choice)
        return {label: follow(content, options | choice) for label, choice in choices}


@pytest.mark.parametrize("content", QUESTIONS, ids=lambda c: "xlsx" if isinstance(c, bytes) else c)
def test_every_choice_leads_to_its_table(content):
    np.testing.assert_equal(follow(content, {}), QUESTIONS[content])


def ask(content, **options):
    with pytest.raises(Question) as raised:
        read(content, **options)
    return raised.value


def test_one_choice_covers_a_columns_strays_and_keeps_earlier_answers():
    text = "x,y\n" + "".join(f"{n},{n}.5\n{n}.5,Err:{n}\n" for n in range(30))
    question = ask(text, missing=["?"])
    assert question.column == "y"
    assert question.choices[GAPS] == {"missing": ["?", *(f"Err:{n}" for n in range(30))]}
    assert ask(text, labels=["x"]).choices[TEXT] == {"labels": ["x", "y"]}
    assert pickle.loads(pickle.dumps(question)).choices == question.choices


@pytest.mark.parametrize("above", ["", "Rate,100\nOperator,Ann\n"])
@pytest.mark.parametrize("gap", ["", "\n", ",,\n"])
def test_an_empty_row_does_not_make_units_the_names(above, gap):
    text = f"{above}t,haze,U\n{gap}s,NTU,V\n1,2.5,3\n2,3.5,7\n"
    table = read(text, **ask(text).choices["Names, then units"])
    assert table.attrs["units"] == {"t": "s", "haze": "NTU", "U": "V"}


def test_numbers_above_an_empty_row_and_units_may_be_names_or_a_setting():
    text = "x-axis,3\n\nsecond,Volt\n0.5,2.5\n1.5,3.5\n"
    choices = ask(text).choices
    assert list(read(text, **choices["Names, then units"])) == ["x-axis", "3"]
    assert list(read(text, **choices["Names in row 3"])) == ["second", "Volt"]


def test_a_doubt_about_the_layout_names_no_column():
    assert ask("1,5\n2,7\n").column is None


def test_a_second_table_keeps_the_names_of_the_first():
    text = "t,v\n1,2.5\n2,3.5\n\n# run 2\n1,7\n2,8\n"
    assert list(read(text, **ask(text).choices["Table 2"])) == ["t", "v"]


RUNS = "run,t,v\nA,1.2,10\nB,2.4,30\nC,3.9,20\n"


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (RUNS + "Total,7.5,60\nMean,2.5,20\nMax,3.9,30\n", 3),
        (RUNS + "Mean,2.5,20\nSE,0.78,5.8\n", 3),
        (RUNS + "Summe,7.5,60\n", 3),
        (RUNS + "Mean,2.5\n", 3),
        ("run,t,v\nA,1.21,104\nB,2.43,301\nC,3.92,207\n合計,7.56,612\n", 3),
        ("t,v\n1,10\n2,30\n3,26\nkeskiarvo,22\n", 3),
        (RUNS + "Total,2.2,14\n", 4),
        ("state,n\nOH,11.8\nSC,5.1\nSD,0.9\n", 3),
        ("name,n\nmin,1\nmax,2\nmean,3\n", 3),
        ("name,n\nA,1\nB,2\nC,3\nD,6\n", 4),
        ("x,y\n1,5\n2,7\n3,7\n", 3),
        ("mass,F,state\n10,0.098,ok\n20,0.196,ok\n30,0.294,ok\n60,0.588,ok\n", 4),
    ],
)
def test_a_summary_is_known_by_its_numbers(content, count):
    assert len(read(content)) == count


def test_proportional_data_are_not_taken_for_a_total():
    table = read("mass,F\n10,0.098\n20,0.196\n30,0.294\n60,0.588\n")
    assert table.to_numpy().tolist() == [[10, 0.098], [20, 0.196], [30, 0.294], [60, 0.588]]
    assert table.attrs["skipped"] == []


@pytest.mark.parametrize("last", [[2.33, 20.25], [NAN, 1.25]])
def test_a_closing_row_with_no_label_is_data(last):
    rows = [[1, 10.5], [2, 30.25], [4, 20]]
    table = read(workbook([["t", "v"], *rows, [], last]))
    np.testing.assert_equal(table.to_numpy().tolist(), [*rows, last])


def test_an_indented_label_below_an_empty_row_may_start_a_summary():
    assert "Leave out the summary" in ask("t,u,v\n1,2,4\n2,3,7\n4,5,9\n\n,slope,1.25\n").choices


def test_a_summary_can_be_kept():
    assert len(read(RUNS + "Total,7.5,60\n", summary=False)) == 4


@pytest.mark.parametrize(
    "years", [(1967, 1968, 1969, 1970), (1998, 1999, 2000, 2001), (2020, 2035)]
)
def test_two_digit_years_stay_together(years):
    text = "d\n" + "".join(f"31/12/{year % 100:02}\n" for year in years)
    assert tuple(read(text)["d"].dt.year) == years


@pytest.mark.parametrize("missing", [-999.9, [-999.9], "-999,9"])
def test_a_number_can_mark_gaps(missing):
    np.testing.assert_equal(
        read("x;y\n1;-999,90\n2;3,5\n", missing=missing)["y"].values, [NAN, 3.5]
    )
