"""One five-row table in the forms that people save it in, and the files that must be refused."""

import datetime
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from curvelab.library.errors import InputError
from curvelab.library.tables import read_table

NUMBERS = [[1, 2.5], [2, -0.1], [3, 4.125], [4, 1250.5], [5, 6]]
DATA = "1,2.5\n2,-0.1\n3,4.125\n4,1250.5\n5,6\n"
CLEAN = "x,y\n" + DATA
SEMICOLONS = CLEAN.replace(",", ";")
GERMAN = SEMICOLONS.replace(".", ",")
TABS = CLEAN.replace(",", "\t")
SPACES = CLEAN.replace(",", " ")
ALIGNED = "".join(f"{x:8}{y:12}\n" for x, y in NUMBERS)


def workbook(*sheets, **cells):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Run {number}")
        for row in rows:
            sheet.append(row)
        for place, value in cells.items():
            sheet[place] = value
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def read(content, **options):
    return read_table(
        io.BytesIO(content) if isinstance(content, bytes) else io.StringIO(content), **options
    )


SHEET = [["x", "y"], *NUMBERS]
FORMS = {
    "clean": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "a mark left in text": "\ufeff" + CLEAN,
    "Excel's Unicode text": TABS.encode("utf-16"),
    "UTF-16 with no mark": TABS.encode("utf-16-le"),
    "Windows-1252": ("Größe bei 20 °C\n" + GERMAN).encode("cp1252"),
    "semicolons": SEMICOLONS,
    "tabs": TABS,
    "spaces": SPACES,
    "aligned": "       x           y\n" + ALIGNED,
    "aligned by tabs": TABS.replace("3\t", "3\t\t"),
    "title with a year": "Lab 3, 2024\n" + CLEAN,
    "aligned under a rule": "x    y\n---  ---\n" + ALIGNED,
    "Markdown": "|x|y|\n|---|--:|\n" + "".join(f"| {x} | {y} |\n" for x, y in NUMBERS),
    "code fence": f"```csv\n{CLEAN}```\n",
    "comma and space": CLEAN.replace(",", ", "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "decimal commas": GERMAN,
    "decimal commas, tabs": GERMAN.replace(";", "\t"),
    "decimal commas, spaces": GERMAN.replace(";", " "),
    "decimal commas, quoted": re.sub(r";(.*)", r',"\1"', GERMAN),
    "decimal commas, no header": GERMAN.removeprefix("x;y\n"),
    "decimal commas, spaces, no header": GERMAN.removeprefix("x;y\n").replace(";", " "),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Pendulum\n" + CLEAN,
    "title with a comma": "Pendulum, run 3\n" + CLEAN,
    "title with separators": "Pendulum;\n;\n" + GERMAN,
    "title above spaces": "My first pendulum run\n" + SPACES,
    "title, no header": "Pendulum\n" + DATA,
    "date as a title": "2024-01-05\n" + CLEAN,
    "logger settings": "Model,TX2\nRate,100\nDate,2024-01-05\n\n" + CLEAN,
    "many settings": "".join(f"Gain {n},{n}\n" for n in range(30)) + CLEAN,
    "comments": '# rig 2,"old\n# 20 C\n' + CLEAN.replace("3,", "# a pause\n3,"),
    "numpy header": "# " + SPACES,
    "commented header": "# " + CLEAN,
    "no header": DATA,
    "no header, aligned": ALIGNED,
    "units": "x,y\ns,m/s²\n" + DATA,
    "units in brackets": "x,y\n[furlong],(°C)\n" + DATA,
    "units below an empty row": "x,y\n\ns,mV\n" + DATA,
    "one unit": "x,y\n,mV\n" + DATA,
    "empty rows": "\n" + CLEAN.replace("3,", "\n,\n  \n3,") + ",\n\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in the data": "x,y\n" + DATA.replace("\n", ",\n"),
    "empty first column": re.sub(r"(?m)^(?=.)", ";", GERMAN),
    "footer": CLEAN + "End of data\n",
    "totals": CLEAN + "Total,1263.025\nMean,252.605\n",
    "Unicode minus": CLEAN.replace("-", "−"),
    "Unicode minus in UTF-8": CLEAN.replace("-", "−").encode(),
    "full-width digits": CLEAN.replace("2.5", "２．５"),
    "dashes for units": "x,y\n-,-\n" + DATA,
    "exponents and signs": CLEAN.replace("1250.5", "1.2505E+03").replace("2.5", "+2.5"),
    "no leading zero": CLEAN.replace("-0.1", "-.1"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "thousands commas, spaces": SPACES.replace("1250.5", "1,250.5"),
    "thousands points": GERMAN.replace("1250", "1.250"),
    "thousands spaces": GERMAN.replace("1250", "1\u202f250"),
    "thousands apostrophes": SEMICOLONS.replace("1250", "1'250"),
    "percent signs": "x,y\n" + DATA.replace("\n", "%\n"),
    "units in the cells": "x,y\n" + DATA.replace("\n", " mV\n"),
    "xlsx": workbook(SHEET),
    "xlsx, no header": workbook(NUMBERS),
    "xlsx, title and units": workbook([["Pendulum"], [], ["x", "y"], ["s", "m"], *NUMBERS]),
    "xlsx, away from A1": workbook([[], *([None, *row] for row in SHEET)]),
    "xlsx, numbers as text": workbook([line.split(";") for line in GERMAN.split()]),
    "xlsx, one typed comma": workbook(SHEET, B2="2,5"),
    "xlsx, a cover note first": workbook([["Read me"], ["Exported today"]], SHEET),
    "xlsx, an empty sheet first": workbook([], SHEET),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(form):
    expected = pd.DataFrame(NUMBERS, columns=["x", "y"], dtype=float)
    pd.testing.assert_frame_equal(read(FORMS[form]), expected, check_exact=True)


def test_paths_open_files_and_pasted_text(tmp_path):
    path = tmp_path / "lab.dat"
    path.write_text(CLEAN)
    with path.open() as text, path.open("rb") as binary:
        for source in (path, str(path), text, binary, CLEAN):
            assert read_table(source).to_numpy().tolist() == NUMBERS


def test_numbers_are_exactly_pythons():
    values = np.random.default_rng(0).normal(size=2000) * 10.0 ** np.arange(-100, 100, 0.1)
    assert read("v\n" + "\n".join(map(repr, values.tolist())))["v"].tolist() == values.tolist()


def test_units_and_skipped_lines_are_kept():
    table = read("Pendulum\nx,y\n(s),m\n1,2.5\n# knocked\n2,3\nTotal,5.5\n")
    assert table.attrs == {
        "units": {"x": "s", "y": "m"},
        "skipped": ["Pendulum", "# knocked", "Total,5.5"],
    }
    assert read(FORMS["percent signs"]).attrs["units"] == {"y": "%"}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ('"a, b","say ""hi"""\n' + DATA, ["a, b", 'say "hi"']),
        ("<script>alert(1)</script>,$x$\n" + DATA, ["<script>alert(1)</script>", "$x$"]),
        ("=1+1,# of turns\n" + DATA, ["=1+1", "# of turns"]),
        ("# of turns,B\n" + DATA, ["# of turns", "B"]),
        ("#,B\n" + DATA, ["#", "B"]),
        ("t,V\n" + DATA, ["t", "V"]),
        ("Trial 1,Trial 2\n" + DATA, ["Trial 1", "Trial 2"]),
        (",y\n" + DATA, ["column1", "y"]),
        ("a,a,a_2\n1,2,3\n", ["a", "a_3", "a_2"]),
        ("1,2,3\n4,5,6\n", ["column1", "column2", "column3"]),
        ("t, s;h, m\n1,5;2,5\n", ["t, s", "h, m"]),
        ("Fall time   Height in m\n" + ALIGNED, ["Fall time", "Height in m"]),
        ("t (s) h (m)\n1 2\n3 4\n", ["t (s)", "h (m)"]),
        ('"fall\ntime",h\n' + DATA, ["fall time", "h"]),
        (("T (°C),U (µV)\n" + DATA).encode("cp1252"), ["T (°C)", "U (µV)"]),
        (("Veë Böbö-Riçvötä,é\n" + DATA).encode(), ["Veë Böbö-Riçvötä", "é"]),
        (("время,长度\n" + DATA).encode(), ["время", "长度"]),
    ],
)
def test_column_names(content, names):
    assert list(read(content)) == names


NAN = float("nan")


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("x y\n1 200\n2 400\n", [[1, 200], [2, 400]]),
        ("mass\n1.5\n2\n", [[1.5], [2]]),
        ("mass\n1,5\n2,5\n", [[1.5], [2.5]]),
        ("1,5\n2\n3,5\n", [[1.5], [2], [3.5]]),
        ("x,y\n1,5\n2,7\n", [[1, 5], [2, 7]]),
        ("x,y\n1,\n2,n/a\n,3\n4,5\n", [[1, NAN], [2, NAN], [NAN, 3], [4, 5]]),
        ("x,y\nNaN,NaN\n4,5\n", [[NAN, NAN], [4, 5]]),
        ("x\ty\n1\t2\n3\n", [[1, 2], [3, NAN]]),
        ("x;y\n0,5;1,234\n1;2,345\n", [[0.5, 1.234], [1, 2.345]]),
        ("x\ty\n1\t1.234\n2\t2.345\n", [[1, 1.234], [2, 2.345]]),
        ("n,m\nrun 1,25\nrun 2,30\n", [["run 1", 25], ["run 2", 30]]),
        ("n,m\n#1,2.5\n#2,3\n", [["#1", 2.5], ["#2", 3]]),
        ("n,m\niron,\nNA,2\ntin,3\n", [["iron", NAN], ["NA", 2], ["tin", 3]]),
        ("n,m\niron,1\ntin,3\nTotal,4\n", [["iron", 1], ["tin", 3]]),
        ("metal      m\ncast iron  1\ntin        3\n", [["cast iron", 1], ["tin", 3]]),
        ("x,y,note\n1,2\n3,4,knocked\n", [[1, 2, NAN], [3, 4, "knocked"]]),
        ("t,y\n9:59:30,1\n10:00:00.5,2\n", [[35970, 1], [36000.5, 2]]),
        ("t,y\n11:30 AM,1\n12:30 PM,2\n", [[41400, 1], [45000, 2]]),
        (
            workbook([[datetime.time(1, 2), 1], [datetime.timedelta(1.25), 2]]),
            [[3720, 1], [108000, 2]],
        ),
    ],
)
def test_gaps_labels_and_times(content, rows):
    np.testing.assert_equal(read(content).to_numpy().tolist(), rows)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31", "2024-01-31"),
        ("31.01.2024", "2024-01-31"),
        ("31/01/24", "2024-01-31"),
        ("31 Jan 2024", "2024-01-31"),
        ('"January 31, 2024"', "2024-01-31"),
        ("2024-02", "2024-02-01"),
        ("1/31/2024 1:05 PM", "2024-01-31 13:05"),
        ("2024-01-31T13:05:07.25", "2024-01-31 13:05:07.25"),
        ("2024-01-31 13:05:00-05:30", "2024-01-31 18:35"),
    ],
)
def test_dates(cell, expected):
    dates = read(f"when,y\n{cell},1\n,2\n")["when"]
    assert dates.dtype.kind == "M"
    assert dates.tolist() == [pd.Timestamp(expected), pd.NaT]


def test_dates_in_a_workbook():
    moments = [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 2, 1, 9, 30)]
    assert read(workbook([[moment, 1] for moment in moments]))["x"].tolist() == moments


@pytest.mark.parametrize(
    ("content", "options", "first_row"),
    [
        ("x;y\n1;1,234\n2;2,345\n", {"decimal": ","}, [1, 1.234]),
        ('x,y\n1,"1,234"\n2,"2,345"\n', {"decimal": "."}, [1, 1234]),
        ("x;y\n1;1.234\n2;2.345\n", {"decimal": ","}, [1, 1234]),
        ("1,5\n2,7\n", {"separator": ","}, [1, 5]),
        ("1,5\n2,7\n", {"decimal": ","}, [1.5]),
        ("d,y\n01/02/2024,1\n", {"dayfirst": True}, [pd.Timestamp("2024-02-01"), 1]),
        ("d,y\n01/02/2024,1\n", {"dayfirst": False}, [pd.Timestamp("2024-01-02"), 1]),
        ("t,y\n1:30,1\n", {"clock": "m:s"}, [90, 1]),
        ("t,y\n1:30,1\n", {"clock": "h:m"}, [5400, 1]),
        ("x,y\n1,#DIV/0!\n2,3\n", {"missing": ["#DIV/0!"]}, [1, NAN]),
        (workbook(SHEET, B2="#DIV/0!"), {"missing": ["#DIV/0!"]}, [1, NAN]),
        ("id,y\n1a,1\n2,3\n3,4\n", {"labels": ["id"]}, ["1a", 1]),
        ("x,y,z\n1,2\n3,4,5\n", {"ragged": True}, [1, 2, NAN]),
        ("dose,10,20\n1,2,3\n4,5,6\n", {"header": 1}, [1, 2, 3]),
        ("x,y\nfurlong,stone\n1,2\n", {"header": 1, "units": 2}, [1, 2]),
        ("my very first run\n1 2\n3 4\n", {"header": False}, [1, 2]),
        (workbook(SHEET, [[7, 8]]), {"sheet": "Run 2"}, [7, 8]),
        (workbook(SHEET, [[7, 8]]), {"sheet": 2}, [7, 8]),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_a_doubt_names_the_argument_that_settles_it(content, options, first_row):
    with pytest.raises(InputError) as refusal:
        read(content)
    assert all(f"{argument}=" in str(refusal.value) for argument in options)
    np.testing.assert_equal(read(content, **options).iloc[0].tolist(), first_row)


def test_a_sentinel_is_a_gap_however_many_zeros_it_has():
    assert read("x,y\n1,-999.00\n2,3.25\n", missing=["-999"])["y"].isna().tolist() == [True, False]


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN.replace("4.125", "about 1.5"), "Row 6, column 'y': 'about 1.5'"),
        (CLEAN.replace("2.5", "oops"), "Row 2, column 'y': 'oops'"),
        (DATA.replace("2.5", "oops"), "Row 1, column 'y': 'oops'"),
        ("#DIV/0!,#DIV/0!\n" + DATA, "Row 1, column 'x': '#DIV/0!'"),
        ("x,y\nabout 1,about 2\n" + DATA, "Row 2, column 'x'"),
        ("x,y\nerror,error\n" + DATA, "row 2, 'error,error'"),
        ("n,m\niron,unknown\ntin,2\n", "row 2, 'iron,unknown'"),
        ("n,m,k\na,1,\nb,bad,bad\nc,2,3\nd,3,4\n", "row 3, 'b,bad,bad'"),
        ("mass\n#DIV/0!\n1\n2\n", "Row 2, column 'mass'"),
        ("x,y\n1,err\n2,err\n3,err\n4,1.5\n", "Row 2, column 'y': 'err'"),
        (CLEAN + "error,error\n", "Row 7, column 'x'"),
        (CLEAN + "\n" + CLEAN, "Row 8, 'x,y', may start a new table"),
        ('n,y\n"a\nb",1\nc,?\nd,2\n', "Row 4, column 'y'"),
        (CLEAN.replace("2.5", "inf"), "Row 2, column 'y'"),
        (CLEAN.replace("2.5", "1e999"), "not a finite number"),
        (CLEAN.replace("2.5", "10²"), "Row 2, column 'y'"),
        (CLEAN.replace("2.5", "25%"), "Row 2, column 'y'"),
        (SEMICOLONS.replace("2.5", "2,5"), "Row 2, column 'y': '2,5'"),
        (CLEAN.replace(".", ","), "Row 2, '1,2,5', has 3"),
        (SPACES.replace("3 4.125", "4.125"), "Row 4, '4.125', has 1"),
        ('x,y,n\n1,2,"a\n3,4,b\n5,6,c\n', "Row 2 has an unclosed quotation mark"),
        ("d,y\n31/01/2024,1\n01/30/2024,2\n", "Row 3, column 'd'"),
        ("d,y\n2024-02-30,1\n2024-03-01,2\n", "Row 2, column 'd'"),
        ("t,y\n23:59:00,1\n00:01:00,2\n", "Row 3, column 't': the time seems to pass midnight"),
        (workbook([["Title"], [], *SHEET], B5="#DIV/0!"), "Row 5, column 'y': '#DIV/0!'"),
        (workbook(SHEET, B3="=A3*2"), "Cell B3 of sheet 'Run 1' is a formula"),
        (workbook(SHEET, CA1000000=1), "column CA and row 1000000"),
        (workbook(SHEET)[:900], "not a text table"),
        (workbook(SHEET)[:500] + workbook(SHEET)[540:], "not a text table"),
        (workbook([]), "no rows of numbers"),
        (zipped({"word/document.xml": "<a/>"}), "not a text table"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text table"),
        (b"%PDF-1.4\n1 0 obj\n2 0 obj\n", "not a text table"),
        ('{"x": [1, 2],\n"y": [3, 4]}', "not a text table"),
        ("Dear diary,\nnothing happened.\n", "no rows of numbers"),
        ("x,y\n", "no rows of numbers"),
        (b"", "no rows of numbers"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_a_refusal_names_the_place_and_the_cause(content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)


def test_the_size_limit_covers_what_a_workbook_unpacks_to():
    large = b"1,2\n" * 12_500_001
    for content in (large, zipped({"xl/worksheets/sheet1.xml": large})):
        with pytest.raises(InputError, match="50 MB"):
            read(content)


@pytest.mark.parametrize("source", ["no such file.csv", "file:///lab.csv", ".", "", 3, None])
def test_a_source_that_cannot_be_opened(source):
    with pytest.raises(InputError, match="an open file"):
        read_table(source)


@pytest.mark.parametrize(
    "options",
    [{"decimal": ";"}, {"clock": "s"}, {"separator": "::"}, {"header": 99}, {"labels": ["z"]}],
)
def test_a_bad_argument_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        read(CLEAN, **options)


@pytest.mark.parametrize("rows", [3, 3000])
def test_a_terminals_colours_are_no_part_of_the_table(rows, tmp_path):
    lines = "".join(f"\x1b[0;32m{k},{2 * k},ok\x1b[0m\n" for k in range(rows))
    (tmp_path / "log.txt").write_text("t,v,state\n" + lines)
    found = read_table(tmp_path / "log.txt")
    assert found.to_numpy().tolist() == [[k, 2 * k, "ok"] for k in range(rows)]
