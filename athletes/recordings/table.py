"""A CSV table as people save it: any usual separator and letter case, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from athletes.recordings.samples import HEAD_BYTES, Floats, UnreadableError

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
MAX_ROWS, MAX_ROW_CHARACTERS = 1_000_000, 200_000
TOTALS = pa.array(["total", "totals", "sum", "average", "mean"])
MISSING = pa.array(["", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"])


@dataclass
class Table:
    columns: dict[str, pa.Array]
    separator: str
    text: str

    def refuse(self, column: str, value: str, problem: str) -> UnreadableError:
        cell = re.search(rf"(?<![\w.]){re.escape(value)}(?![\w.])", self.text)
        line = f"Line {self.text.count(chr(10), 0, cell.start()) + 1}: " if cell else ""
        return UnreadableError(f"{line}'{value[:40]}' in column {column} {problem}")

    def numbers(self, names: Iterable[str]) -> dict[str, Floats]:
        columns = {name: self.columns[name] for name in names if name in self.columns}
        if self.separator == ",":
            try:
                return {name: _floats(cells) for name, cells in columns.items()}
            except pa.ArrowInvalid:
                pass
        decimal_mark = self._decimal_mark(columns)
        return {name: self._spelled_numbers(name, cells, decimal_mark) for name, cells in columns.items()}

    def _decimal_mark(self, columns: dict[str, pa.Array]) -> str:
        """The mark that some cell uses in a way in which no thousands separator is used."""
        for mark in ".,":
            decisive = rf"[{mark}](\d\d?|\d{{4,}})$|^-?0?[{mark}]|\d{{4}}[{mark}]|[^\d+\-{mark}]\d{{3}}[{mark}]"
            if any(_first_match(cells, decisive) for cells in columns.values()):
                return mark
        for name, cells in columns.items():
            if value := _first_match(cells, r"\d[.,]\d"):
                raise self.refuse(name, value, "could be thousands or decimals. Save it without thousands separators.")
        return "."

    def _spelled_numbers(self, name: str, cells: pa.Array, decimal_mark: str) -> Floats:
        grouping = rf"[{',' if decimal_mark == '.' else '.'}'’ \x{{a0}}\x{{202f}}]"
        number = rf"^[+\-−]?(\d{{1,3}}({grouping}\d{{3}})+|\d+)([{decimal_mark}]\d*)?([eE][+-]?\d+)?$"
        readable = pc.match_substring_regex(cells, rf"{number}|^[+\-]?[{decimal_mark}]\d+$")
        if wrong := pc.filter(cells, pc.invert(readable)):
            raise self.refuse(name, wrong[0].as_py(), "is not a number.")
        plain = pc.replace_substring(pc.replace_substring_regex(cells, grouping, ""), decimal_mark, ".")
        return _floats(pc.replace_substring(plain, "−", "-"))


def read_table(content: bytes, known: Collection[str], also: Collection[str] = ()) -> Table | None:
    """The named columns as text, with missing cells null; None if no header names two of the known ones."""
    text = decoded(content)
    if (found := find_header(text, known)) is None:
        return None
    number, separator = found
    *_, line, body = f"{text}\n".split("\n", number + 1)
    header = [_column_name(cell) for cell in next(rows_of(line, separator))]
    return Table(_columns(body, separator, header, {*known, *also}), separator, text)


def decoded(content: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()


def find_header(text: str, known: Collection[str]) -> tuple[int, str] | None:
    """Its line, counted from 0, and its separator."""
    for number, line in enumerate(text[:HEAD_BYTES].split("\n")[:HEADER_SEARCH_LINES]):
        for separator in SEPARATORS:
            if separator in line and len(set(map(_column_name, line.split(separator))).intersection(known)) >= 2:
                return number, separator
    return None


def _column_name(cell: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower()))


def rows_of(text: str, separator: str) -> Iterator[list[str]]:
    """One at a time, and none without a limit, since a cell takes twenty times the memory of its text."""
    row_start = line_end = 0

    def lines() -> Iterator[str]:
        nonlocal line_end
        for line in re.finditer(r"[^\n]*\n|[^\n]+", text):
            if (line_end := line.end()) - row_start > MAX_ROW_CHARACTERS:
                raise UnreadableError(f"A row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters.")
            yield line[0]

    try:
        for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            row_start = line_end
            yield row
    except csv.Error as error:
        raise UnreadableError(f"The table cannot be read: {error}.") from error


def _columns(body: str, separator: str, header: Sequence[str], known: Collection[str]) -> dict[str, pa.Array]:
    if body.count("\n") > MAX_ROWS:
        raise UnreadableError(f"The table has more than the limit of {MAX_ROWS:,} rows.")
    wanted = {name: index for index, name in enumerate(header) if name in known}
    if not wanted:
        return {}
    for name in wanted:
        if header.count(name) > 1:
            raise UnreadableError(f"There are two columns named {name}. Remove one.")
    columns = {}
    for name, cells in zip(wanted, _cells(body, separator, len(header), list(wanted.values())), strict=True):
        trimmed = pc.utf8_trim_whitespace(cells)
        columns[name] = pc.if_else(pc.is_in(pc.utf8_lower(trimmed), MISSING), None, trimmed)
    return _without_label_rows(columns)


def _without_label_rows(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    """Drop rows of totals, and a row of units that agree with the names. Any other unit must stop the reading."""
    units = {name: _column_name(cells[0].as_py()) for name, cells in columns.items() if cells and cells[0].is_valid}
    if all(name.endswith(f"_{unit}") or (name == "time" and unit.isalpha()) for name, unit in units.items()):
        columns = {name: cells[1:] for name, cells in columns.items()}
    first_column = next(iter(columns.values()), None)
    if first_column is None:
        return columns
    is_sample = pc.invert(pc.is_in(pc.utf8_lower(first_column), TOTALS))
    return {name: cells.filter(is_sample) for name, cells in columns.items()}


def _cells(body: str, separator: str, width: int, wanted: list[int]) -> list[pa.Array]:
    names = [str(index) for index in range(width)]
    strings = {names[index]: pa.string() for index in wanted}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=strings, include_columns=list(strings)),
        )
        return [column.combine_chunks() for column in table.columns]
    except pa.ArrowInvalid:
        # Arrow takes only rows of one length, while people leave off empty cells or add a last separator.
        rows = rows_of(body, separator)
    pieces = [[pa.array([], pa.string())] for _ in wanted]
    while batch := [_picked(row, separator, width, wanted) for row in islice(rows, 10_000)]:
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            piece.append(pa.array(cells, pa.string()))
    return list(map(pa.concat_arrays, pieces))


def _picked(row: list[str], separator: str, width: int, wanted: list[int]) -> list[str]:
    if any(cell.strip() for cell in row[width:]):
        raise UnreadableError(f"The row '{separator.join(row)[:60]}' has more cells than the header has names.")
    return [row[index] if index < len(row) else "" for index in wanted]


def _floats(cells: pa.Array) -> Floats:
    return np.array(pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False))


def _first_match(cells: pa.Array, pattern: str) -> str | None:
    found = pc.filter(cells, pc.match_substring_regex(cells, pattern))
    return found[0].as_py() if found else None
