"""Lab tests as Pulseline CSV."""

import numpy as np

from athletes.recordings.cleaning import clean
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import (
    GAS_CHANNELS,
    POSITION_CHANNELS,
    RIDE_CHANNELS,
    Recording,
    Samples,
    UnreadableError,
)
from athletes.recordings.table import read_table

MIN_LAB_TEST_S = 30
# No breathing adult is below this in ml/min, or above it in l/min or in ml/min/kg.
LEAST_PEAK_ML_MIN = 120


def read_lab_test(content: bytes) -> Samples:
    table = read_table(content, ["time_s", *RIDE_CHANNELS, *GAS_CHANNELS])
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
    ride = clean(read_rides(ride_content)[0]).without(*POSITION_CHANNELS)
    if "power_w" not in ride:
        raise UnreadableError("This ride has no power.")
    wanted_s = test.time_s - test.time_s[0] + ride.time_s[0]
    at = np.minimum(np.searchsorted(ride.time_s, wanted_s), len(ride) - 1)
    sensors = {name: np.where(ride.time_s[at] == wanted_s, ride[name][at], np.nan) for name in ride.channels}
    sensors = {name: values for name, values in sensors.items() if np.isfinite(values).any()}
    return Samples(test.time_s, {**sensors, **test.channels, "power_w": sensors.get("power_w", test["power_w"])})
