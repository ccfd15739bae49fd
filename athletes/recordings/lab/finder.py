"""Finding the table of samples among titles, personal details, summaries and events."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, groupby
from typing import Any, NamedTuple

import pyarrow as pa

from athletes.recordings.lab.sheets import MAX_COLUMNS, Sheet, as_text
from athletes.recordings.lab.vocabulary import Meaning, meaning, words
from athletes.recordings.samples import Floats, UnreadableError
from athletes.recordings.table import MISSING, Table

HEADER_SEARCH_ROWS, MAX_HEADERS, MAX_UNIT_ROWS = 400, 8, 3
FIGURE = re.compile(r"[-+−]?[.,]?\d[\d.,:'’ \xa0\u202f]*(e[-+]?\d+)?|.*\d:\d\d:\d\d.*", re.IGNORECASE)
EMPTY = {*MISSING.to_pylist(), "---", "\x1a"}
SHOWN_VALUES = 4


class Column(NamedTuple):
    # Counted from 1
    number: int
    heading: str
    values: list[str]
    quantity: str | None


@dataclass(frozen=True)
class Found:
    sheet: Sheet
    # The row of names, then those of units
    header: Sequence[Sequence[Any]]
    first_row: int

    @cached_property
    def meanings(self) -> dict[int, Meaning]:
        every = {index: self.meaning_of(index) for index in range(len(self.header[0]) if self.header else 0)}
        return {index: one for index, one in every.items() if one}

    @cached_property
    def body(self) -> list[list[Any]]:
        """Up to the next table. Its own header may come again on a new page, with the first column going on."""
        rows: list[list[Any]] = []
        first, latest, is_new_page = min(self.meanings, default=0), "", False
        for row in self.sheet.rows[self.first_row :]:
            if is_figure(figure := cell(row, first)):
                if is_new_page and _rough_size(figure) < _rough_size(latest):
                    break
                latest, is_new_page = figure, False
            elif self.meanings and (names := _known_names(row)):
                if names != _known_names(self.header[0]):
                    break
                is_new_page = True
                continue
            if any(map(filled, row)) and not is_new_page:
                rows.append(row)
        return rows

    def meaning_of(self, index: int) -> Meaning | None:
        heading, *beneath = [words(cell(row, index)) for row in self.header] or [""]
        return meaning(heading, " ".join(beneath).strip())

    def heading(self, index: int) -> str:
        return " ".join(" ".join(cell(row, index) for row in self.header).split())[:40]

    def numbers(self, rows: Sequence[Sequence[Any]], indices: Sequence[int]) -> dict[int, Floats]:
        width = max(map(len, self.header), default=MAX_COLUMNS)
        if any(any(map(filled, row[width:])) for row in rows):
            raise UnreadableError(
                "A row has more cells than the header has names. Is the separator also the decimal mark?"
            )
        names = {index: f"{index + 1} ({self.heading(index) or 'no name'})" for index in indices}
        columns = {
            name: pa.array([filled(cell(row, index)) for row in rows], pa.string()) for index, name in names.items()
        }
        numbers = Table(columns, self.sheet.separator, self.sheet.text).numbers(columns)
        return {index: numbers[name] for index, name in names.items()}

    def preview(self) -> list[Column]:
        """Only columns of figures, since a cart may write the athlete's details beside them."""
        rows = [row for row in self.body if is_figures(row)]
        shown, columns = rows[:: max(len(rows) // SHOWN_VALUES, 1)][:SHOWN_VALUES], []
        for index in range(min(max(map(len, shown), default=0), MAX_COLUMNS)):
            if self.meanings and not re.search("[a-z]", words(cell(self.header[0], index))):
                continue
            cells = [cell(row, index) for row in rows[:: max(len(rows) // 50, 1)]]
            # A birth date or a number of the athlete's is the same in every row.
            if index not in self.meanings and len(set(filter(filled, cells))) < 2:
                continue
            is_text = any(filled(one) and not FIGURE.fullmatch(one) for one in cells)
            if sum(map(is_figure, cells)) > (0.9 if is_text else 0 if index in self.meanings else 0.5) * len(cells):
                values = [re.sub(r"(\.\d{3})\d+$", r"\1", cell(row, index)) for row in shown]
                quantity = self.meanings[index].quantity if index in self.meanings else None
                columns.append(Column(index + 1, self.heading(index), values, quantity))
        return columns


def find_table(sheets: Sequence[Sheet], needed: Mapping[str, str]) -> Found:
    """The one that names the most of the `needed` kinds of quantity, and then the longest."""

    def merit(found: Found) -> tuple[int, int]:
        kinds = {needed[one.quantity] for one in found.meanings.values() if one.quantity in needed}
        return len(kinds), len(found.body)

    named = [found for sheet in sheets for found in _under_known_names(sheet)]
    if (best := max(named, key=merit, default=None)) and merit(best)[0]:
        return best
    if runs := [found for sheet in sheets for found in _longest_run(sheet)]:
        return max(runs, key=merit)
    raise UnreadableError("No table of numbers was found.")


def cell(row: Sequence[Any], index: int) -> str:
    return as_text(row[index]) if index < len(row) else ""


def filled(value: Any) -> str | None:
    return None if (text := as_text(value)).lower() in EMPTY else text


def is_figure(value: Any) -> bool:
    return isinstance(value, float) or bool(FIGURE.fullmatch(as_text(value)[:60]))


def is_figures(row: Sequence[Any]) -> bool:
    figures = sum(map(is_figure, row[:MAX_COLUMNS]))
    return figures >= 2 and (2 * figures >= len(row) or 2 * figures >= sum(1 for one in row if filled(one)))


def _known_names(row: Sequence[Any]) -> dict[int, str]:
    """The quantity of each column, if the row names two or more."""
    cells = ((index, one) for index, one in enumerate(row[:MAX_COLUMNS]) if isinstance(one, str) and not is_figure(one))
    known = {index: found.quantity for index, one in cells if (found := meaning(words(one)))}
    return known if len(set(known.values())) > 1 else {}


def _rough_size(figure: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,12}", re.sub(r"[.,]\d*$", "", figure[:60]))]


def _under_known_names(sheet: Sheet) -> Iterator[Found]:
    headers = 0
    for number, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
        if not (known := _known_names(row)) or (headers := headers + 1) > MAX_HEADERS:
            continue
        units: list[list[Any]] = []
        for first_row, below in enumerate(sheet.rows[number + 1 : number + HEADER_SEARCH_ROWS], number + 1):
            if any(is_figure(cell(below, index)) for index in known):
                yield Found(sheet, [row, *units[:MAX_UNIT_ROWS]], first_row)
                break
            # A lone word is the name of a phase, and no unit.
            if sum(bool(words(cell(below, index))) for index in known) > 1:
                units.append(below)


def _longest_run(sheet: Sheet) -> Iterator[Found]:
    """For a table with unknown names, or none."""
    rows = [(number, row) for number, row in enumerate(sheet.rows) if any(map(filled, row))]
    runs = [list(run) for is_data, run in groupby(rows, lambda pair: is_figures(pair[1])) if is_data]
    if runs:
        first_row, first = max(runs, key=len)[0]
        columns = [index for index, one in enumerate(first) if is_figure(one)]
        above = [row for number, row in rows if number < first_row][-MAX_UNIT_ROWS:]
        # A line of personal details has a figure in it, or leaves a column without a name.
        above = [row for row in above if not any(re.search(r"\d{4}|\d[./-]\d", as_text(one)) for one in row)]
        header = list(dropwhile(lambda row: not all(words(cell(row, index)) for index in columns), above))
        yield Found(sheet, header, first_row)
