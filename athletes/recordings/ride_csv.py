"""Rides as CSV, in the layouts of Pulseline, GoldenCheetah, its OpenData project, and PowerTap or WKO."""

from datetime import tzinfo
from functools import partial

import numpy as np

from athletes.recordings.clock import epoch_seconds, start_at
from athletes.recordings.samples import (
    LONGEST_GAP_S,
    POSITION_CHANNELS,
    RIDE_CHANNELS,
    Floats,
    Recording,
    UnreadableError,
)
from athletes.recordings.table import decoded, find_header, read_table

MILE_M, FOOT_M = 1609.344, 0.3048
# Quantity: its columns in order of preference, each with the factor to our unit
COLUMNS: dict[str, dict[str, float]] = {
    **{name: {name: 1} for name in RIDE_CHANNELS | POSITION_CHANNELS},
    "time_s": {"time_s": 1, "secs": 1, "minutes": 60},
    "heart_rate_bpm": {"heart_rate_bpm": 1, "hr": 1, "hrate": 1},
    "power_w": {"power_w": 1, "watts": 1, "power": 1},
    "cadence_rpm": {"cadence_rpm": 1, "cad": 1, "cadence": 1},
    "speed_m_s": {"speed_m_s": 1, "kph": 1 / 3.6, "km_h": 1 / 3.6, "mph": MILE_M / 3600},
    "distance_m": {"distance_m": 1, "km": 1000, "miles": MILE_M},
    "altitude_m": {"altitude_m": 1, "alt": 1, "altitude_feet": FOOT_M},
    "temperature_c": {"temperature_c": 1, "temp": 1},
    "latitude_deg": {"latitude_deg": 1, "lat": 1},
    "longitude_deg": {"longitude_deg": 1, "lon": 1},
}
# An ID beside any other clock is a row number or a name.
LAP_COLUMNS = {"secs": "interval", "minutes": "id"}
HEADINGS = {"time", *(column for columns in COLUMNS.values() for column in columns)}


def is_ride_csv(head: bytes) -> bool:
    return find_header(decoded(head), HEADINGS) is not None


def read_ride_csv(content: bytes, zone: tzinfo) -> list[Recording]:
    table = read_table(content, HEADINGS, also=LAP_COLUMNS.values())
    if table is None or not table.columns.keys() & {"time", *COLUMNS["time_s"]}:
        raise UnreadableError("The header has no column named time or time_s.")
    found = {name: next(filter(table.columns.__contains__, columns), "") for name, columns in COLUMNS.items()}
    if dated := "time" in table.columns:
        found["time_s"] = ""
    numbers = table.numbers([*found.values(), lap_column := LAP_COLUMNS.get(found["time_s"], "")])
    with np.errstate(over="ignore"):
        channels = {name: numbers[column] * COLUMNS[name][column] for name, column in found.items() if column}
    if dated:
        time_s = epoch_seconds(table.columns["time"], zone, partial(table.refuse, "time"))
    else:
        # Minutes have too few decimals to fall in the right second.
        time_s = channels.pop("time_s").round(0 if found["time_s"] == "minutes" else 6)
    if not (timed := np.isfinite(time_s)).any():
        raise UnreadableError("The table has a header but no rows with a time.")
    if len(gaps_s := np.diff(np.unique(time_s[timed]))) and gaps_s.min() > LONGEST_GAP_S:
        raise UnreadableError("The rows are all more than ten minutes apart. Is the time in milliseconds?")
    first_s = float(time_s[timed].min())
    recording = Recording(time_s - first_s, channels, start_at(first_s) if dated else None)
    if lap_column in numbers:
        recording.lap_starts_s = _changes_s(recording.time_s, numbers[lap_column])
    return [recording]


def _changes_s(time_s: Floats, lap_numbers: Floats) -> Floats:
    known = np.isfinite(lap_numbers)
    return time_s[known][1:][np.diff(lap_numbers[known]) != 0]
