"""A gas test from any table whose columns `vocabulary` knows, or that a coach has named."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from athletes.recordings.cleaning import clean
from athletes.recordings.lab.finder import HEADER_SEARCH_ROWS, Column, Found, cell, filled, find_table, is_figure
from athletes.recordings.lab.quantities import VO2, heart_is_stuck, is_treadmill, quantities, stray_breaths
from athletes.recordings.lab.sheets import as_text, read_sheets
from athletes.recordings.lab.times import clock_seconds, counted_seconds, running_on
from athletes.recordings.lab.vocabulary import POUND_KG, QUANTITIES, TIME_UNITS, WEIGHT, Meaning
from athletes.recordings.samples import CHANNELS, Floats, Recording, Samples, UnreadableError

TIME, VO2_PER_KG = "time_s", "vo2_ml_min_kg"
NEEDED = {TIME: "time", VO2: "VO2", VO2_PER_KG: "VO2"}
MAPPABLE = {name: one.label for name, one in QUANTITIES.items() if name in CHANNELS or name in NEEDED}
MIN_LAB_TEST_S = 30
NO_NUMBER = re.compile(r"\D+|#.*")
HEART_NOTE = "The heart rate does not follow the effort, so it has been left out."


@dataclass(frozen=True)
class CartFile:
    samples: Samples
    notes: list[str]
    weight_kg: float | None
    # The weight that VO2 was worked out with, if the file has it only per kg and states none
    assumed_kg: float | None
    on_treadmill: bool


def preview(content: bytes) -> list[Column]:
    columns = find_table(read_sheets(content), NEEDED).preview()
    return [column if column.quantity in MAPPABLE else column._replace(quantity=None) for column in columns]


def read_cart(
    content: bytes, columns: Mapping[int, str] | None = None, time_unit: str = "", weight_kg: float | None = None
) -> CartFile:
    """`columns` are quantities by the number of their column. `weight_kg` serves VO2 per kg if the file has none."""
    try:
        found = find_table(read_sheets(content), NEEDED)
    except UnreadableError as error:
        raise UnreadableError(f"No VO2 was found. {error}") from error
    meanings = _mapped(found, columns) if columns else found.meanings
    for kind in ("VO2", "time"):
        if not any(NEEDED.get(one.quantity) == kind for one in meanings.values()):
            raise UnreadableError(f"No {kind} was found among the columns. If it has another name, map the columns.")
    time_s, numbers = _read(found, meanings, time_unit)
    stated_kg, assumed_kg, read = _weight_kg(found), None, quantities(meanings, numbers)
    if VO2 not in read and VO2_PER_KG in read:
        if not (used_kg := stated_kg or weight_kg):
            raise UnreadableError("VO2 is only given per kg, so the athlete's weight is needed. Give it with the test.")
        read[VO2], assumed_kg = read[VO2_PER_KG] * used_kg, None if stated_kg else used_kg
    return CartFile(*_cleaned(time_s, read), stated_kg, assumed_kg, is_treadmill(read))


def _cleaned(time_s: Floats, read: Mapping[str, Floats]) -> tuple[Samples, list[str]]:
    strays = stray_breaths(read.get(VO2, np.zeros(len(time_s))))
    samples = clean(Recording(time_s[~strays], {name: v[~strays] for name, v in read.items() if name in CHANNELS}))
    if np.isfinite(samples[VO2]).sum() < MIN_LAB_TEST_S:
        raise UnreadableError(f"The test has less than {MIN_LAB_TEST_S} seconds of VO2.")
    notes = [f"Stray breaths, far above their neighbours, have been left out: {strays.sum()}."] if strays.any() else []
    return (samples.without("heart_rate_bpm"), [*notes, HEART_NOTE]) if heart_is_stuck(samples) else (samples, notes)


def _mapped(found: Found, columns: Mapping[int, str]) -> dict[int, Meaning]:
    """A column keeps the unit in its heading. What cannot be mapped stays as it was recognised."""
    meanings = {index: one for index, one in found.meanings.items() if one.quantity not in MAPPABLE}
    for number, quantity in columns.items():
        known = found.meanings.get(number - 1)
        meanings[number - 1] = known if known and known.quantity == quantity else Meaning(quantity, 0, 0)
    return meanings


def _read(found: Found, meanings: Mapping[int, Meaning], time_unit: str) -> tuple[Floats, dict[int, Floats]]:
    """The time, and every other column that has a meaning."""
    indices = sorted(meanings, key=lambda index: (meanings[index].rank, index))
    time = next(index for index in indices if meanings[index].quantity == TIME)
    gases = [index for index in indices if meanings[index].quantity in (VO2, VO2_PER_KG)]
    if not (rows := _sample_rows(found.body, time, gases)):
        raise UnreadableError("No row has both a time and VO2.")
    if found.sheet.separator == " " and len({len(row) for row in [*found.header[:1], *rows]}) > 1:
        raise UnreadableError("With only spaces between the columns, every row needs one cell for each name.")
    wanted = [index for index in indices if meanings[index].quantity not in (TIME, "lactate_mmol_l")]
    rows = _without_stray_text(rows, {index: meanings[index] for index in wanted if index not in gases})
    stamps = [cell(row, time) for row in rows]
    if any(":" in stamp for stamp in stamps):
        return running_on(clock_seconds(stamps)), found.numbers(rows, wanted)
    numbers = found.numbers(rows, [time, *wanted])
    return running_on(counted_seconds(numbers.pop(time), TIME_UNITS.get(time_unit, meanings[time].factor))), numbers


def _sample_rows(body: Sequence[Sequence[Any]], time: int, gases: Sequence[int]) -> list[Sequence[Any]]:
    """A time with only words beside it is a marker. After a title, such as Events, a row needs VO2."""
    rows: list[Sequence[Any]] = []
    after_title = False
    for row in body:
        stamp, has_gas = cell(row, time), any(is_figure(cell(row, index)) for index in gases)
        if is_figure(stamp):
            rows += [row] * (has_gas or (not after_title and sum(map(is_figure, row)) > 1))
        elif has_gas and stamp[:1].isdigit():
            raise UnreadableError(
                f"The time {f'after {cell(rows[-1], time)[:30]}' if rows else 'of the first row'} is no number."
            )
        else:
            after_title |= bool(rows and filled(stamp))
    return rows


def _without_stray_text(rows: list[Sequence[Any]], optional: Mapping[int, Meaning]) -> list[Sequence[Any]]:
    """A few cells such as *** are a sensor's dropouts. A column full of text is refused later, if it is needed."""
    for index, one in optional.items():
        texts = [number for number, row in enumerate(rows) if NO_NUMBER.fullmatch(cell(row, index))]
        for number in texts if one.quantity not in MAPPABLE or len(texts) < len(rows) / 5 else ():
            rows[number] = [*rows[number][:index], "", *rows[number][index + 1 :]]
    return rows


def _weight_kg(found: Found) -> float | None:
    """The only personal detail that is read. It stands above the table, or to its left."""
    left = min(found.meanings, default=0)
    for number, row in enumerate(found.sheet.rows[:HEADER_SEARCH_ROWS]):
        cells = row[: left if number >= found.first_row else 20]
        if stated := WEIGHT.search("|".join(map(as_text, cells))[:1000].replace('"', "")):
            heading_unit, amount, unit, also_kg = stated.groups()
            is_pounds = not also_kg and (unit or heading_unit or "").lower().startswith(("lb", "pound"))
            weight_kg = float((also_kg or amount).replace(",", ".")) * (POUND_KG if is_pounds else 1)
            return round(weight_kg, 2) if 20 <= weight_kg <= 300 else None
    return None
