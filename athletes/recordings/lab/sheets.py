"""A file of any kind as sheets of cells. What the cells mean is left to `finder`."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook

from athletes.recordings.samples import HEAD_BYTES, UnreadableError
from athletes.recordings.table import decoded, rows_of

MAX_BYTES, MAX_TEXT_BYTES, MAX_UNPACKED_BYTES, MAX_TEXT_ROWS = 32 * 2**20, 8 * 2**20, 64 * 2**20, 100_000
MAX_SHEETS, MAX_COLUMNS, MAX_CELLS = 20, 260, 2_000_000
# A filled cell past row 29,999 or column IZ. The library holds the whole rectangle in memory, however empty it is.
FAR_CELL = re.compile(
    rb""" r=["'](?:[A-Z]{3}\d+|[J-Z][A-Z]\d+|[A-Z]*(?:[3-9]\d{4}|\d{6,}))["'][^>]*(?<!/)><(?:\w+:)?(?:v|is|f)\b"""
)
XML = "{urn:schemas-microsoft-com:office:spreadsheet}"
# A comma comes last, since it may be the decimal mark of any of the others.
SEPARATORS = "\t;|,"
SPACED = re.compile(r" *[^\s;|]*[^\s;|,]( +(\d+,\d+|[^\s;|,]+))+ *")
GAP = re.compile(r" +(?![ (\[]|rate\b)", re.IGNORECASE)


class Sheet(NamedTuple):
    # Text, numbers or times
    rows: list[list[Any]]
    # Of a text file, for reading its numbers and naming its lines
    separator: str = ","
    text: str = ""
    # Of a workbook, whose rows begin at the first that is filled
    rows_above: int = 0


def read_sheets(content: bytes, split: Callable[[str], Sheet] | None = None) -> list[Sheet]:
    """`split` is for text that is not a table of figures."""
    if not content.strip():
        raise UnreadableError("The file is empty.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content)
    if XML[1:-1].encode() in content[:HEAD_BYTES]:
        return _xml_workbook(content)
    if len(content) > MAX_TEXT_BYTES:
        raise UnreadableError(f"The text is larger than the limit of {MAX_TEXT_BYTES >> 20} MB.")
    text = decoded(content)
    # Fixed-width exports leave a few NULs in a list; UTF-16 has them from its first line on.
    if "\0" in (text.lstrip().partition("\n")[0] if split else text)[:HEAD_BYTES]:
        raise UnreadableError("This is neither a spreadsheet nor UTF-8 text. Save it as .xlsx or as UTF-8 CSV.")
    return [(split or (_numbered_parameters if re.search(r"^P=\d+,", text, re.MULTILINE) else text_sheet))(text)]


def text_sheet(text: str) -> Sheet:
    lines = list(filter(str.strip, text.split("\n", MAX_TEXT_ROWS)))
    if text.count("\n") > MAX_TEXT_ROWS:
        raise UnreadableError(f"The table has more than the limit of {MAX_TEXT_ROWS:,} rows.")
    counts = {separator: sum(separator in line for line in lines) for separator in SEPARATORS}
    # People also type spaces between the figures, and carts line them up with spaces.
    if sum(bool(SPACED.fullmatch(line)) for line in lines[:1000]) > len(lines[:1000]) / 2:
        return Sheet([GAP.split(line.strip(), MAX_COLUMNS) for line in lines], " ", text)
    separator = next(one for one, count in counts.items() if count >= max(counts.values()) / 2)
    return Sheet(list(rows_of(text, separator)), separator, text)


def as_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell).strip()


def _workbook(content: bytes) -> list[Sheet]:
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets, cells = [], 0
        for name in book.sheet_names[:MAX_SHEETS]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if (cells := cells + sheet.height * sheet.width) > MAX_CELLS:
                raise UnreadableError(f"The spreadsheet is larger than the limit of {MAX_CELLS:,} cells.")
            sheets.append(Sheet(sheet.to_python(), rows_above=(sheet.start or [0])[0]))
        return sheets
    except UnreadableError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UnreadableError("The spreadsheet is damaged, or has a password.") from error


def _check_size(archive: zipfile.ZipFile) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise UnreadableError("This is not an .xlsx workbook. Save it as one, or unpack it if it is a zip.")
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"The spreadsheet unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB.")
    if any(FAR_CELL.search(archive.read(entry)) for entry in archive.infolist()):
        raise UnreadableError(f"A sheet is larger than the limit of 29,999 rows and {MAX_COLUMNS} columns.")


def _xml_workbook(content: bytes) -> list[Sheet]:
    sheets = [Sheet([])]
    try:
        tags = (f"{XML}Row", f"{XML}Worksheet")
        for _, element in etree.iterparse(io.BytesIO(content.lstrip()), tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                sheets[-1].rows.append(_xml_row(element))
            else:
                sheets.append(Sheet([]))
            element.clear()
    except (etree.XMLSyntaxError, ValueError) as error:
        raise UnreadableError("The spreadsheet is damaged.") from error
    return sheets[:MAX_SHEETS]


def _xml_row(row: Any) -> list[str]:
    cells, column = dict[int, str](), 0
    for cell in row.iterchildren(f"{XML}Cell"):
        column = int(cell.get(f"{XML}Index", column + 1))
        cells[column] = cell.findtext(f"{XML}Data", "")
        column += int(cell.get(f"{XML}MergeAcross", 0))
    return [cells.get(number, "") for number in range(1, min(column, MAX_COLUMNS) + 1)]


def _numbered_parameters(text: str) -> Sheet:
    """ZAN's layout: settings, a line `P=id,divisor,name` for each column, and a line `B1=flag,…` for each breath."""
    columns = re.findall(r"^P=\d+,(0*[1-9]\d{0,12}(?:\.\d*)?),(.*)", text, re.MULTILINE)[:MAX_COLUMNS]
    settings = [line.split("=") for line in re.findall(r"^(?![PB]\d*=)\w+=.*", text, re.MULTILINE)]
    divisors = [float(divisor) for divisor, _ in columns]
    try:
        breaths = [
            [float(cell) / divisor for cell, divisor in zip(line.split(","), divisors, strict=True)]
            for line in re.findall(r"^B\d+=\d+,(.*)", text, re.MULTILINE)
        ]
    except ValueError as error:
        raise UnreadableError("A breath does not have one number for each of the file's parameters.") from error
    return Sheet([*settings, [name for _, name in columns], *breaths])
