import contextlib
import struct
from datetime import UTC, datetime

import fitparse
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.summary import ride_summary
from athletes.recordings.cleaning import clean
from athletes.recordings.fit_messages import FitMessages
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import NotAnActivityError, UnreadableError
from tests.support.files import FIT_START_S, fit_file, fit_messages, fit_records, fit_ride, fit_sessions, fit_timer


@pytest.mark.parametrize("order", "<>")
def test_records_are_read_in_either_byte_order(order):
    (ride,) = read_rides(fit_file(fit_records(range(3), order), fit_sessions((0, 2))))
    assert (ride.start, ride.sport, ride.notes) == (datetime(2024, 11, 8, 11, 33, 20, tzinfo=UTC), "cycling", [])
    assert [ride.channels[name].tolist() for name in ("heart_rate_bpm", "power_w", "distance_m")] == [
        [120, 121, 122],
        [200, 201, 202],
        [0, 8, 16],
    ]


def test_a_cut_off_file_keeps_its_whole_records_and_says_so():
    (ride,) = read_rides(fit_file(fit_records(range(100)))[:-20])
    assert len(ride.time_s) == 98
    assert "cut off" in ride.notes[0]


def test_a_multisport_file_gives_a_ride_per_leg_without_transitions():
    legs = read_rides(fit_file(fit_records(range(100)), fit_sessions((0, 2), (50, 3), (60, 1))))
    assert [(leg.sport, len(leg.time_s)) for leg in legs] == [("cycling", 50), ("running", 40)]


def test_a_short_timer_stop_is_a_pause():
    (ride,) = read_rides(fit_file(fit_records([0, 1, 2, 10, 11]), fit_timer((0, 0), (2, 4), (10, 0))))
    assert len(clean(ride)) == 5


def test_compressed_timestamps_count_on_from_the_last_full_one():
    definition = fit_messages(20, {3: "B"}, [])
    compressed = b"".join(struct.pack("BB", 0x80 | (FIT_START_S + second) % 32, 130) for second in (20, 40, 45))
    (ride,) = read_rides(fit_file(fit_records([0]), definition, compressed))
    assert ride.time_s.tolist() == [0, 20, 40, 45]


def test_a_course_is_not_a_ride():
    with pytest.raises(NotAnActivityError, match="course"):
        read_rides(fit_file(fit_records(range(10)), file_type=6))


@given(st.lists(st.tuples(st.integers(12, 250), st.integers(0, 255)), max_size=8), st.integers(0, 260))
def test_damage_fails_only_with_the_readers_own_error(changes, cut):
    content = bytearray(
        fit_file(fit_timer((0, 0), (4, 4), (6, 0)), fit_sessions((0, 2), (5, 1)), fit_records(range(20)))
    )
    for position, value in changes:
        content[position] = value
    with contextlib.suppress(UnreadableError):
        for ride in read_rides(bytes(content[: len(content) - cut])):
            assert ride_summary(clean(ride))["timer_s"] > 0


@pytest.mark.parametrize("name", ["garmin-edge810-vector-power.fit", "garmin-fr920-1h-power.fit"])
def test_columns_agree_with_fitparse(shared_data, name):
    content = (shared_data / "devices" / name).read_bytes()
    records = [record.get_values() for record in fitparse.FitFile(content).get_messages("record")]
    for field in ("heart_rate", "power", "cadence", "distance", "altitude"):
        expected = np.array([record.get(field) for record in records], float)
        np.testing.assert_allclose(FitMessages(content).numbers("record", field), expected)


def test_a_spin_bike_is_indoor_cycling():
    (ride,) = read_rides(fit_file(fit_records(range(3)), fit_messages(18, {5: "B", 6: "B"}, [(4, 6)])))
    assert (ride.sport, ride.indoor) == ("cycling", True)


@pytest.mark.parametrize(
    ("devices", "meter"),
    [
        ([(120, 1, 1, 5), (11, 1, 0xFFFF, 0xFFFFFFFF), (11, 1, 7, 42), (17, 1, 32, 9)], "Quarq 42"),
        ([(17, 1, 32, 9)], "Wahoo Fitness 9"),
        ([(2, 3, 7, 42)], "Quarq 42"),
        ([(2, 5, 1, 42), (120, 1, 1, 5)], ""),
    ],
)
def test_the_power_meter_is_named(devices, meter):
    listed = fit_messages(23, {1: "B", 25: "B", 2: "H", 3: "I"}, devices)
    assert read_rides(fit_ride(range(60), listed))[0].power_meter == meter
