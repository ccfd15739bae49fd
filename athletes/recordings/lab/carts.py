"""A gas test from any table whose columns `vocabulary` knows, or that a coach has named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from athletes.recordings.cleaning import clean
from athletes.recordings.lab.finder import HEADER_SEARCH_ROWS, Column, Found, cell, filled, find_table, is_figure
from athletes.recordings.lab.sheets import as_text, read_sheets
from athletes.recordings.lab.times import clock_seconds, counted_seconds, running_on
from athletes.recordings.lab.vocabulary import POUND_KG, QUANTITIES, TIME_UNITS, WEIGHT, Meaning
from athletes.recordings.samples import CHANNELS, Floats, Recording, Samples, UnreadableError
from athletes.recordings.signals import smoothed

TIME, VO2, VO2_PER_KG = "time_s", "vo2_ml_min", "vo2_ml_min_kg"
NEEDED = {TIME: "time", VO2: "VO2", VO2_PER_KG: "VO2"}
MAPPABLE = {name: one.label for name, one in QUANTITIES.items() if name in CHANNELS or name in NEEDED}
MIN_LAB_TEST_S = 30
# Nobody's gas exchange is above the first in l/min, or above the second in ml/min/kg, or below it in ml/min.
MOST_L_MIN, LEAST_PEAK_ML_MIN = 9, 120
# In km/h or mph. An ergometer that reports a speed goes faster, or has a cadence.
TREADMILL_SPEEDS = (3, 26)
HEART_NOTE = "The heart rate does not follow the effort, so it has been left out."


@dataclass(frozen=True)
class CartFile:
    samples: Samples
    weight_kg: float | None
    on_treadmill: bool
    notes: list[str]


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
    stated_kg = _weight_kg(found)
    quantities = _quantities(meanings, numbers, stated_kg or weight_kg)
    samples = clean(Recording(time_s, {name: values for name, values in quantities.items() if name in CHANNELS}))
    if np.isfinite(samples[VO2]).sum() < MIN_LAB_TEST_S:
        raise UnreadableError(f"The test has less than {MIN_LAB_TEST_S} seconds of VO2.")
    speed = np.nanmax(quantities.get("speed", 0))
    on_treadmill = TREADMILL_SPEEDS[0] < speed < TREADMILL_SPEEDS[1] and "cadence_rpm" not in samples
    if _heart_is_stuck(samples):
        return CartFile(samples.without("heart_rate_bpm"), stated_kg, bool(on_treadmill), [HEART_NOTE])
    return CartFile(samples, stated_kg, bool(on_treadmill), [])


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
    wanted = [index for index in indices if meanings[index].quantity not in (TIME, "lactate_mmol_l")]
    stamps = [cell(row, time) for row in rows]
    if any(":" in stamp for stamp in stamps):
        return running_on(clock_seconds(stamps)), found.numbers(rows, wanted)
    numbers = found.numbers(rows, [time, *wanted])
    return running_on(counted_seconds(numbers.pop(time), TIME_UNITS.get(time_unit, meanings[time].factor))), numbers


def _sample_rows(body: Sequence[Sequence[Any]], time: int, gases: Sequence[int]) -> list[Sequence[Any]]:
    """After a title, such as Events, a row needs VO2 as well as a time."""
    rows, after_title = [], False
    for row in body:
        stamp, has_gas = cell(row, time), any(is_figure(cell(row, index)) for index in gases)
        if is_figure(stamp):
            rows += [row] * (has_gas or not after_title)
        elif has_gas and stamp[:1].isdigit():
            raise UnreadableError(f"'{stamp[:40]}' is not a time.")
        else:
            after_title |= bool(rows and filled(stamp))
    return rows


def _quantities(
    meanings: Mapping[int, Meaning], numbers: Mapping[int, Floats], weight_kg: float | None
) -> dict[str, Floats]:
    """Each from the surest of its columns that has readings."""
    found: dict[str, Floats] = {}
    levels = {index: np.percentile(values[values > 0], 90) for index, values in numbers.items() if (values > 0).any()}
    # Of two columns named VO2, the one per kg lies between litres and millilitres.
    for index in sorted(
        levels, key=lambda i: meanings[i].quantity == VO2 and (levels[i] < LEAST_PEAK_ML_MIN) * levels[i]
    ):
        quantity, factor = _in_units(meanings[index], levels[index])
        found.setdefault(quantity, numbers[index] * factor)
    if VO2 not in found and VO2_PER_KG in found:
        if not weight_kg:
            raise UnreadableError("VO2 is only given per kg, so the athlete's weight is needed. Give it with the test.")
        found[VO2] = found[VO2_PER_KG] * weight_kg
    if {"breath_in_s", "breath_out_s"} <= found.keys():
        found.setdefault("breaths_per_min", 60 / np.maximum(found["breath_in_s"] + found["breath_out_s"], 0.1))
    if {"tidal_volume_l", "breaths_per_min"} <= found.keys():
        found.setdefault("ventilation_l_min", found["tidal_volume_l"] * found["breaths_per_min"])
    return found


def _in_units(meaning: Meaning, level: float) -> tuple[str, float]:
    """Where no unit is stated, the size of the readings tells it."""
    quantity, _, factor = meaning
    if quantity not in (VO2, "vco2_ml_min"):
        is_millilitres, is_kpa = quantity == "tidal_volume_l" and level > 20, quantity.endswith("mmhg") and level < 20
        return quantity, factor or (0.001 if is_millilitres else QUANTITIES[quantity].units["kpa"] if is_kpa else 1)
    if not factor and MOST_L_MIN < level < LEAST_PEAK_ML_MIN:
        return f"{quantity}_kg", 1
    factor = factor or (1000 if level <= MOST_L_MIN else 1)
    if not LEAST_PEAK_ML_MIN / 2 <= level * factor <= 1000 * MOST_L_MIN:
        label, unit = QUANTITIES[quantity].label, "litres" if factor > 1 else "millilitres"
        raise UnreadableError(
            f"{label} is headed {unit} a minute, but holds values such as {level:g}. Correct its unit."
        )
    return quantity, factor


def _weight_kg(found: Found) -> float | None:
    """The only personal detail that is read. It stands above the table, or to its left."""
    left = min(found.meanings, default=0)
    for number, row in enumerate(found.sheet.rows[:HEADER_SEARCH_ROWS]):
        if stated := WEIGHT.search("|".join(map(as_text, row[: left if number >= found.first_row else 20]))[:1000].replace('"', "")):
            heading_unit, amount, unit, also_kg = stated.groups()
            is_pounds = not also_kg and (unit or heading_unit or "").lower().startswith("lb")
            weight_kg = float((also_kg or amount).replace(",", ".")) * (POUND_KG if is_pounds else 1)
            return round(weight_kg, 2) if 20 <= weight_kg <= 300 else None
    return None


def _heart_is_stuck(samples: Samples) -> bool:
    both = np.array([smoothed(samples[VO2]), samples["heart_rate_bpm"]])
    vo2_ml_min, heart_bpm = both[:, np.isfinite(both).all(axis=0)]
    if not len(vo2_ml_min) or np.ptp(vo2_ml_min) < 1500:
        return False
    return not heart_bpm.std() or np.corrcoef(vo2_ml_min, heart_bpm)[0, 1] < 0.3
