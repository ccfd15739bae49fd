"""Ride and lab files, recognised by their content."""

from datetime import UTC, datetime, tzinfo

import numpy as np

from athletes.recordings.clock import epoch_seconds
from athletes.recordings.fit import read_fit
from athletes.recordings.fit_messages import is_fit
from athletes.recordings.samples import (
    CHANNELS,
    LONGEST_GAP_S,
    RIDE_CHANNELS,
    NotAnActivityError,
    Recording,
    Samples,
    UnreadableError,
    clean,
)
from athletes.recordings.table import read_table

LATEST_EPOCH_S = 2**32
MIN_LAB_TEST_S = 30
# No breathing adult is below this in ml/min, or above it in l/min or in ml/min/kg.
LEAST_PEAK_ML_MIN = 120


def read_rides(content: bytes, zone: tzinfo = UTC) -> list[Recording]:
    if not content.strip():
        raise UnreadableError("The file is empty.")
    return read_fit(content) if is_fit(content) else [_read_ride_csv(content, zone)]


def _read_ride_csv(content: bytes, zone: tzinfo) -> Recording:
    table = read_table(content, ["time", "time_s", *RIDE_CHANNELS])
    if table is None:
        raise NotAnActivityError(
            "This is neither a FIT file nor a UTF-8 CSV whose header has time or time_s "
            "and a column such as heart_rate_bpm or power_w."
        )
    if not table.columns.keys() & {"time", "time_s"}:
        raise UnreadableError("The header has no column named time or time_s.")
    dated = "time" in table.columns
    channels = table.numbers(RIDE_CHANNELS if dated else ["time_s", *RIDE_CHANNELS])
    time_s = epoch_seconds(table, zone) if dated else channels.pop("time_s")
    if not np.isfinite(time_s).any():
        raise UnreadableError("The table has a header but no rows with a time.")
    if len(gaps_s := np.diff(np.unique(time_s[np.isfinite(time_s)]))) and gaps_s.min() > LONGEST_GAP_S:
        raise UnreadableError("The rows are all more than ten minutes apart. Is time_s in milliseconds?")
    first_s = float(time_s[np.isfinite(time_s)].min())
    if dated and not 0 < first_s < LATEST_EPOCH_S:
        raise UnreadableError("The first time is before 1970 or after 2105.")
    return Recording(time_s - first_s, channels, datetime.fromtimestamp(first_s, UTC) if dated else None)


def read_lab_test(content: bytes) -> Samples:
    table = read_table(content, ["time_s", *CHANNELS])
    if table is None or not {"time_s", "vo2_ml_min"} <= table.columns.keys():
        raise UnreadableError("No VO2 was found: a lab test is a UTF-8 CSV with the columns time_s and vo2_ml_min.")
    channels = table.numbers(table.columns)
    for gas in channels.keys() & {"vo2_ml_min", "vco2_ml_min"}:
        if 0 < np.nanmax(channels[gas], initial=0) < LEAST_PEAK_ML_MIN:
            raise UnreadableError(
                f"The column {gas} seems to hold litres, or millilitres per kg. Convert it to ml/min."
            )
    samples = clean(Recording(channels.pop("time_s"), channels))
    if np.isfinite(samples["vo2_ml_min"]).sum() < MIN_LAB_TEST_S:
        raise UnreadableError(f"The test has less than {MIN_LAB_TEST_S} seconds of VO2.")
    return samples


def with_ride_sensors(test: Samples, ride_content: bytes) -> Samples:
    """The test with the power of a ride that started with it, and any other of the ride's sensors that it lacks."""
    ride = clean(read_rides(ride_content)[0])
    if "power_w" not in ride:
        raise UnreadableError("This ride has no power.")
    wanted_s = test.time_s - test.time_s[0] + ride.time_s[0]
    at = np.minimum(np.searchsorted(ride.time_s, wanted_s), len(ride) - 1)
    sensors = {name: np.where(ride.time_s[at] == wanted_s, ride[name][at], np.nan) for name in ride.channels}
    sensors = {name: values for name, values in sensors.items() if np.isfinite(values).any()}
    return Samples(test.time_s, {**sensors, **test.channels, "power_w": sensors.get("power_w", test["power_w"])})
