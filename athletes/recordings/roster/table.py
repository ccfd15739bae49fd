"""Finding the table of athletes among titles, units and totals, and reading its rows."""

import re
import statistics
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from athletes.recordings.lab.finder import EMPTY
from athletes.recordings.lab.sheets import MAX_COLUMNS, MAX_TEXT_ROWS, Sheet, as_text, read_sheets
from athletes.recordings.lab.vocabulary import POUND_KG, words
from athletes.recordings.roster import cells
from athletes.recordings.roster.headings import UNITS, Heading, heading_of, unit_factor
from athletes.recordings.samples import UnreadableError
from athletes.recordings.table import HEADER_SEARCH_LINES, SEPARATORS, rows_of

MAX_ATHLETES, MAX_ROWS, LONGEST_CELL = 500, 5000, 300
TOO_MANY = f"There are more athletes than the limit of {MAX_ATHLETES}. Split the file."
NAME_PARTS = ("first_name", "name", "last_name")
TEXT_READERS = {"sex": cells.sex, "birth_year": cells.birth_year, "time_zone": cells.time_zone, "email": cells.email}
TOTAL = re.compile(r"(grand |sub|team )?(totals?|sum|average|avg|mean|median)")
# Half of no team weighs more in kilograms, or less in pounds.
PARTING_WEIGHT = 100
# A smaller W′ is in kJ, or has a mark between its thousands.
LEAST_W_PRIME_J = 100
# What word processors put in their place
AS_TYPED = str.maketrans("’\u2018–—", "''--")
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")


class Row(NamedTuple):
    # As a spreadsheet shows it
    number: int
    cells: list[str]


@dataclass
class Line:
    number: int
    values: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


class Roster(NamedTuple):
    lines: list[Line]
    unused_headings: list[str]


def read_roster(content: bytes, *, in_pounds: bool = False) -> Roster:
    """From every table with a column of names. `in_pounds` is for weights without a unit."""
    tables = [Table(block, in_pounds) for sheet in read_sheets(content, _split) for block in _blocks(sheet)]
    # Beside a list of athletes, one with names alone is of something else, such as races.
    tables = [table for table in tables if not table.has_only_names] or tables
    if not tables:
        raise UnreadableError("No column of names was found. Head it Name, or First name and Last name.")
    lines = list(islice((line for table in tables for line in table.lines()), MAX_ATHLETES + 1))
    if not lines:
        raise UnreadableError("There is no athlete below the header.")
    if len(lines) > MAX_ATHLETES:
        raise UnreadableError(TOO_MANY)
    return Roster(lines, list(dict.fromkeys(heading for table in tables for heading in table.unused_headings)))


def _blocks(sheet: Sheet) -> list[list[Row]]:
    """Each begins with its header, since a later one may have other columns."""
    filled = (Row(number, _texts(row)) for number, row in enumerate(sheet.rows, sheet.rows_above + 1) if any(row))
    rows = list(islice((row for row in filled if any(row.cells)), MAX_ROWS + 1))
    if (first := _header([row.cells for row in rows])[0]) is None:
        return []
    if len(rows) > MAX_ROWS:
        raise UnreadableError(TOO_MANY)
    blocks = [[rows[first]]]
    for row in rows[first + 1 :]:
        if row.cells == rows[first].cells or _is_header(row.cells):
            blocks.append([])
        blocks[-1].append(row)
    return blocks


def _is_header(row: Sequence[str]) -> bool:
    """A rider may well be called Rider, in a group called Squad, but their row also has a figure or an address."""
    return not any(re.search(r"^\d|@", text) for text in row) and _header([list(row)])[1] > 1


class Table:
    def __init__(self, rows: Sequence[Row], in_pounds: bool) -> None:
        (_, self.header), *self.body = rows
        self.columns = _columns(self.header)
        if {"first_name", "last_name"} <= {one.field for one in self.columns.values()}:
            self.columns = {index: one for index, one in self.columns.items() if one.field != "name"}
        fields = [heading.field for heading in self.columns.values()]
        if doubled := [self.header[index] for index, one in self.columns.items() if fields.count(one.field) > 1]:
            raise UnreadableError(f"The columns {' and '.join(doubled)} mean the same. Remove one.")
        for number, row in rows:
            read = row if row is self.header else (row[index] for index in self.columns if index < len(row))
            if "\ufffd" in "".join(read):
                raise UnreadableError(f"Row {number} is not UTF-8 text. Save the file as .xlsx or as CSV UTF-8.")
        if self.body and self._take_units(self.body[0].cells):
            del self.body[0]
        self.body = [row for row in self.body if self._is_athlete(row.cells)]
        self._settle_weight_unit(in_pounds)
        if {"h", "m"} <= {words(text) for text in self._column("sex")}:
            raise UnreadableError("Beside H, the M under sex could mean either. Write female and male.")

    @property
    def has_only_names(self) -> bool:
        return all(one.field in NAME_PARTS for one in self.columns.values())

    @property
    def unused_headings(self) -> list[str]:
        return [heading[:40] for index, heading in enumerate(self.header) if heading and index not in self.columns]

    def lines(self) -> Iterator[Line]:
        for number, row in self.body:
            line = Line(number)
            for index, heading in self.columns.items():
                if text := _cell(row, index, heading):
                    try:
                        line.values[heading.field] = _value(heading, text)
                    except ValueError as error:
                        line.problems.append(f"“{text[:40]}” under {self.header[index]} {error}")
            name = " ".join(filter(None, (line.values.pop(part, None) for part in NAME_PARTS))).translate(AS_TYPED)
            line.values = {"name": name} | {key: value for key, value in line.values.items() if value is not None}
            if any(row[len(self.header) :]):
                line.problems = ["It has more cells than the header has names. Is a comma in one of them?"]
            yield line

    def _column(self, name: str) -> list[str]:
        return [_cell(row, index) for index, one in self.columns.items() if one.field == name for _, row in self.body]

    def _name(self, row: Sequence[str]) -> str:
        return " ".join(
            _cell(row, index, one) for index, one in self.columns.items() if one.field in NAME_PARTS
        ).strip()

    def _is_athlete(self, row: Sequence[str]) -> bool:
        """Not a total, or a note below the table."""
        name, filled = self._name(row), [text for text in row if text]
        is_note = len(filled) == 1 and (not name or re.search(r"^\W|[:=]|\d{4}", name))
        is_blank = not any(_cell(row, index, one) for index, one in self.columns.items())
        return not (is_blank or is_note or TOTAL.fullmatch(words(name or row[0])))

    def _take_units(self, row: Sequence[str]) -> bool:
        """Whether this is a row of units."""
        units = {index: words(_cell(row, index)) for index, one in self.columns.items() if one.field in UNITS}
        if not any(units.values()) or any(re.search(r"\d", unit) and unit != "1 min" for unit in units.values()):
            return False
        factors = {index: unit_factor(self.columns[index].field, unit) for index, unit in units.items() if unit}
        if self._name(row) and not any(factors.values()):
            return False
        for index, factor in factors.items():
            if not factor:
                raise UnreadableError(f"The unit “{row[index][:20]}” under {self.header[index]} is not known.")
            self.columns[index] = self.columns[index]._replace(factor=factor)
        return True

    def _settle_weight_unit(self, in_pounds: bool) -> None:
        for index, heading in self.columns.items():
            if heading != Heading("weight_kg"):
                continue
            for _, row in self.body:
                if (
                    index + 1 not in self.columns
                    and _cell(row, index)
                    and unit_factor("weight_kg", words(_cell(row, index + 1)))
                ):
                    row[index] += row[index + 1]
            bare = [
                int(found[1]) for text in self._column("weight_kg") if (found := re.fullmatch(r"(\d+)([.,]\d*)?", text))
            ]
            if bare and (statistics.median(bare) > PARTING_WEIGHT) != in_pounds:
                raise UnreadableError("The weights could be in either unit. Head them Weight (kg) or Weight (lb).")
            self.columns[index] = heading._replace(factor=POUND_KG if in_pounds else 1)


def _value(heading: Heading, text: str) -> Any:
    if heading.field not in UNITS:
        return TEXT_READERS.get(heading.field, str)(text)
    number, own_factor = cells.amount(heading.field, text)
    if heading.field == "w_prime_j":
        return round(number * 1000 if number < LEAST_W_PRIME_J else number, 2)
    return round(number * (own_factor or heading.factor or 1), 2)


def _split(text: str) -> Sheet:
    """At the separator that gives the best header. A list of names alone has none, and may have commas in them."""
    head = text.split("\n", HEADER_SEARCH_LINES)[:HEADER_SEARCH_LINES]

    def merit(separator: str) -> tuple[int, bool]:
        number, known = _header([_texts(line.split(separator, MAX_COLUMNS)) for line in head])
        return known, number is not None and separator in head[number]

    separator = max(f"\t{SEPARATORS}", key=merit)
    return Sheet(list(islice(rows_of(text, separator), MAX_TEXT_ROWS)), separator)


def _header(rows: Sequence[list[str]]) -> tuple[int | None, int]:
    """Of the rows with a column of names, the first with the most known headings; and how many it has."""
    known = {
        number: {one.field for one in _columns(row).values()} for number, row in enumerate(rows[:HEADER_SEARCH_LINES])
    }
    counts = {number: len(fields) for number, fields in known.items() if fields.intersection(NAME_PARTS)}
    best = max(counts, key=counts.__getitem__, default=None)
    return best, 0 if best is None else counts[best]


def _columns(row: Sequence[str]) -> dict[int, Heading]:
    return {index: heading for index, text in enumerate(row) if text and (heading := heading_of(text))}


def _texts(row: Sequence[Any]) -> list[str]:
    whole = (int(one) if isinstance(one, float) and one.is_integer() else one for one in row[:MAX_COLUMNS])
    return [
        " ".join(unicodedata.normalize("NFC", CONTROLS.sub("", as_text(one)[:LONGEST_CELL])).split()) for one in whole
    ]


def _cell(row: Sequence[str], index: int, heading: Heading | None = None) -> str:
    """Na and Nan are names, too."""
    text = row[index] if index < len(row) else ""
    is_name = heading and heading.field in NAME_PARTS and text.isalpha()
    return text if is_name or text.lower() not in EMPTY else ""
