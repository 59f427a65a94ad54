"""Get at what a source holds: its text, or the rows of one sheet of a workbook."""

import datetime
import io
import os
import re
import zipfile
from collections.abc import Sequence
from typing import IO
from xml.etree import ElementTree

from charset_normalizer import from_bytes
from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from curvelab.errors import InputError
from curvelab.tables.cells import Row, Stored
from curvelab.tables.question import Question

Source = str | os.PathLike[str] | IO[str] | IO[bytes]

MAX_BYTES = 50_000_000
MAX_CELLS = 5_000_000
TOO_LARGE = "is over the limit of 50 MB. Save only the rows and columns that you need."
NOT_A_TABLE = "This is not a text table or a readable xlsx workbook. Save it as CSV UTF-8 or xlsx."
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

_CELL = r'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,7})"'
FILLED_CELL = re.compile(_CELL + r"[^<>]*(?<!/)>")
NOT_A_NOTE = re.compile(
    r'\br="(?!A\d)[A-Z]+\d+"[^<>]*(?<!/)>|<(?:\w+:)?c (?![^<>]*t="[^n])[^<>]*(?<!/)>'
)
UNSAVED_FORMULA = re.compile(
    _CELL + r'(?![^<>]*t="str")[^<>]*>\s*<(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>\s*)?'
    r"(?:</?(?:\w+:)?v ?/?>\s*)*</(?:\w+:)?c>"
)


def load(source: Source) -> str | bytes:
    """Return a workbook as bytes and anything else as text."""
    content = _read(source)
    if len(content) > MAX_BYTES:
        raise InputError(f"The table {TOO_LARGE}")
    if isinstance(content, bytes):
        if content.startswith(b"PK\x03\x04"):
            return content
        # A table has too few words to judge by: "°C" is taken for Chinese, and a UTF-8 minus for
        # three Western letters. With no sample to judge, the first encoding that fits wins.
        match = from_bytes(content, steps=1, chunk_size=1, cp_isolation=ENCODINGS).best()
        if match is None:
            raise InputError(NOT_A_TABLE)
        content = str(match)
    start = content[:2000].lstrip()
    if re.search(r'[\x01-\x08]|^(%PDF|\{\s*["\\]|\[\s*[\[{]|<(?i:!doctype|html|\?xml))', start):
        raise InputError(NOT_A_TABLE)
    return content.lstrip("\ufeff").rstrip("\x1a").replace("\0", "")


def _read(source: Source) -> str | bytes:
    if isinstance(source, str) and ("\n" in source or "\r" in source):
        return source
    try:
        if isinstance(source, str | os.PathLike):
            with open(os.path.expanduser(source), "rb") as file:
                return file.read(MAX_BYTES + 1)
        if hasattr(source, "read"):
            return source.read(MAX_BYTES + 1)
    except UnicodeError as error:
        raise InputError('The file is not in the encoding it was opened in. Use "rb".') from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the file ({error}). Give the path of a file on this computer, "
            "an open file, or pasted text of two lines or more."
        ) from error
    raise InputError(f"Give a path, an open file or pasted text, not a {type(source).__name__}.")


def sheet_rows(content: bytes, sheet: str | int | None) -> list[Row]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise InputError(f"Unpacked, the workbook {TOO_LARGE}")
        sheets = _sheet_xml(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _choose_sheet(book, sheets, sheet)
        _check_sheet(name, sheets[name])
        grid: Sequence[Sequence[object]] = book.get_sheet_by_name(
            name, load_merged_cells=False
        ).to_python(skip_empty_area=False, preserve_errors=True)
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, XML and calamine each fail in several ways
        raise InputError(NOT_A_TABLE) from error
    rows = ((n, [*map(_text, row)]) for n, row in enumerate(grid, 1) if row.count("") < len(row))
    return [Row(number, cells, "\t".join(cells).strip()) for number, cells in rows]


def _sheet_xml(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): link.attrib["Target"].removeprefix("/xl/") for link in links}
    return {
        sheet.attrib["name"]: archive.read("xl/" + paths[link]).decode(errors="replace")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _choose_sheet(book: CalamineWorkbook, xml: dict[str, str], sheet: str | int | None) -> str:
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    filled = [name for name in visible if FILLED_CELL.search(xml[name])] or book.sheet_names[:1]
    # A sheet with nothing but text in column A is a cover note.
    filled = [name for name in filled if NOT_A_NOTE.search(xml[name])] or filled
    if sheet is None and len(filled) == 1:
        return filled[0]
    if sheet in xml:
        return str(sheet)
    if isinstance(sheet, int) and 1 <= sheet <= len(visible):
        return visible[sheet - 1]
    problem = "several sheets" if sheet is None else f"no sheet {sheet!r}"
    raise Question(f"The workbook has {problem}.", {name: {"sheet": name} for name in filled})


def _check_sheet(name: str, xml: str) -> None:
    """Calamine reads an uncalculated formula as a gap, and allocates a sheet's whole rectangle."""
    if ("<f" in xml or ":f" in xml) and (formula := UNSAVED_FORMULA.search(xml)):
        raise InputError(
            f"Cell {formula[1]}{formula[2]} of sheet {name!r} is a formula with no saved value. "
            "Open the workbook in a spreadsheet program and save it again."
        )
    places = FILLED_CELL.findall(xml) or [("A", "1")]
    height = max(int(row) for _, row in places)
    last = max({column for column, _ in places}, key=lambda column: (len(column), column))
    width = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(last[::-1]))
    if height * width > MAX_CELLS:
        raise InputError(
            f"Sheet {name!r} reaches column {last} and row {height}, over the limit of "
            f"{MAX_CELLS:,} cells. Delete the far-off cells, or copy the table to a new sheet."
        )


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return Stored(repr(cell).removesuffix(".0"))
    if isinstance(cell, datetime.timedelta) and cell.days >= 0:
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return cell.value if isinstance(cell, CellError) else str(cell).strip()
