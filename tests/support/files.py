"""Generated input files."""

import io
import struct
import zipfile
from datetime import UTC, datetime, timedelta

import numpy as np

from athletes.recordings.readers import read_lab_test, read_rides
from athletes.recordings.samples import Recording, clean
from coaching.simulator.body import Body
from coaching.simulator.recordings import lab_test_csv, ride_csv

BODY = Body(weight_kg=70, ftp_w=260, resting_hr_bpm=50, max_hr_bpm=190)
FIRST_START = datetime(2025, 3, 3, 9, tzinfo=UTC)
WORKOUTS = ("endurance", "intervals", "tempo")


def ride(day=0, minutes=80, offset_bpm=0, hour=0):
    start = FIRST_START + timedelta(days=day, hours=hour)
    return ride_csv(BODY, start, WORKOUTS[day % 3], minutes * 60, offset_bpm, np.random.default_rng(abs(day)))


def ride_samples(*args, **options):
    return clean(read_rides(ride(*args, **options))[0])


def lab_test(protocol="ramp", body=BODY, seed=0):
    return lab_test_csv(body, protocol, np.random.default_rng(seed))


def lab_samples(*args, **options):
    return read_lab_test(lab_test(*args, **options))


def samples_of(time_s, timer_stops_s=None, **channels):
    arrays = {name: np.array(values, float) for name, values in channels.items()}
    stops = None if timer_stops_s is None else np.array(timer_stops_s, float)
    return clean(Recording(np.array(time_s, float), arrays, timer_stops_s=stops))


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def history(days, **options):
    return zipped({f"{day}.csv": ride(day, **options) for day in days})


FIT_START_S = 1_100_000_000
FIT_TYPES = {"B": 2, "H": 0x84, "I": 0x86}


def fit_messages(number, fields, rows, order="<"):
    """`fields` maps field numbers to struct codes."""
    definition = struct.pack(f"{order}BBBHB", 0x40, 0, order == ">", number, len(fields))
    definition += b"".join(bytes([field, struct.calcsize(code), FIT_TYPES[code]]) for field, code in fields.items())
    return definition + b"".join(b"\0" + struct.pack(order + "".join(fields.values()), *row) for row in rows)


def fit_records(seconds, order="<"):
    rows = [(FIT_START_S + second, 120 + second % 7, 200 + second % 50, 800 * second) for second in seconds]
    return fit_messages(20, {253: "I", 3: "B", 7: "H", 5: "I"}, rows, order)


def fit_file(*messages, file_type=4):
    body = fit_messages(0, {0: "B"}, [(file_type,)]) + b"".join(messages)
    return struct.pack("<BBHI4s", 12, 16, 2000, len(body), b".FIT") + body + b"\0\0"
