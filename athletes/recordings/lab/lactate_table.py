"""Lactate steps, typed or pasted from a spreadsheet."""

import re
from itertools import zip_longest

import numpy as np

from athletes.recordings.lab.finder import Found, cell, find_table, is_figure
from athletes.recordings.lab.sheets import Sheet, text_sheet
from athletes.recordings.lab.vocabulary import meaning, words
from athletes.recordings.samples import Floats, UnreadableError

MOST_MMOL_L, MAX_CHARACTERS = 30, 20_000
STEP_RANGES = {"power_w": (0, 1000), "lactate_mmol_l": (0.1, MOST_MMOL_L), "heart_rate_bpm": (30, 235)}
POWER, LACTATE, HEART_RATE = COLUMNS = tuple(STEP_RANGES)
ADVICE = "Give one step a line: power, lactate and, if you have it, heart rate."
REST = re.compile(r"^\W*(rest(ing)?|ruhe|repos|baseline)\b", re.IGNORECASE | re.MULTILINE)
UNITS = re.compile(r"(?<=\d) ?(w|watts|bpm|mmol(/l)?)\b|<(?=\d)", re.IGNORECASE)


def read_steps(text: str) -> list[dict[str, float | None]]:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"The table is longer than the limit of {MAX_CHARACTERS:,} characters.")
    found = find_table(
        [_sheet(UNITS.sub("", REST.sub("0", "\n".join(text.splitlines()))))], {POWER: POWER, LACTATE: LACTATE}
    )
    named = {one.quantity: index for index, one in reversed(found.meanings.items()) if one.quantity in COLUMNS}
    if found.header and not {POWER, LACTATE} <= named.keys():
        raise UnreadableError("Name the columns Power, Lactate and HR, or leave out the header.")
    indices = list(named.values()) or list(range(max(map(len, found.body))))
    rows = [row for row in found.body if any(is_figure(cell(row, index)) for index in indices)]
    numbers = found.numbers(rows, indices)
    columns = {name: numbers[index] * _factor(found, index) for name, index in named.items()} or _unnamed(numbers)
    # A first step without a power is the resting value.
    columns[POWER][:1] = np.nan_to_num(columns[POWER][:1])
    steps = zip(*(columns.get(name, np.full(len(rows), np.nan)).round(2).tolist() for name in COLUMNS), strict=True)
    return [{name: None if np.isnan(v) else v for name, v in zip(COLUMNS, step, strict=True)} for step in steps]


def _sheet(text: str) -> Sheet:
    """The steps may also run from left to right."""
    sheet = text_sheet(text)
    named = {one.quantity for row in sheet.rows if row and (one := meaning(words(row[0])))}
    is_sideways = named >= {POWER, LACTATE}
    return sheet._replace(rows=list(map(list, zip_longest(*sheet.rows, fillvalue="")))) if is_sideways else sheet


def _factor(found: Found, index: int) -> float:
    return found.meanings[index].factor or 1


def _unnamed(numbers: dict[int, Floats]) -> dict[str, Floats]:
    """Lactate is told by its size. Power goes higher than heart rate, or rises more evenly, or else comes first."""
    columns = [values for values in numbers.values() if np.isfinite(values).any()]
    small = [values for values in columns if np.nanmax(values) <= MOST_MMOL_L]
    large = [values for values in columns if np.nanmax(values) > MOST_MMOL_L]
    if len(small) != 1 or len(large) not in (1, 2):
        raise UnreadableError(f"The columns cannot be told apart without a header. {ADVICE}")
    large.sort(key=lambda values: (np.nanmax(values) <= STEP_RANGES[HEART_RATE][1], np.diff(values[1:-1], 2).any()))
    return {LACTATE: small[0], **dict(zip((POWER, HEART_RATE), large, strict=False))}
