import contextlib
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athletes.recordings.cleaning import clean
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import UnreadableError

CLEAN = "time,power_w,distance_m\n2025-05-31T09:00:00Z,200,1234.5\n2025-05-31T09:00:01Z,210,1241\n"
BERLIN = ZoneInfo("Europe/Berlin")


def read(text, zone=UTC):
    (ride,) = read_rides(text.encode(), zone)
    samples = clean(ride)
    return ride.start, samples.time_s.tolist(), {name: values.tolist() for name, values in samples.channels.items()}


def test_a_clean_file():
    channels = {"power_w": [200, 210], "distance_m": [1234.5, 1241]}
    assert read(CLEAN) == (datetime(2025, 5, 31, 9, tzinfo=UTC), [0, 1], channels)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1234.5", '"1,234.5"').replace("1241", '"1,241"'),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,5").replace("1241", "1.241"),
        CLEAN.replace("time,power_w,distance_m", "Time,Power (W),DISTANCE_M"),
        "Morning ride, by the lake\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("5\n", "5,\n"),
        CLEAN.replace("_m\n", "_m\n,W,m\n") + "Total,410,\n",
        CLEAN.replace("2025-05-31T", "31.05.2025 ").replace("Z", ""),
        CLEAN.replace("2025-05-31T09", "5/31/2025 9").replace("Z", " AM"),
        CLEAN.replace("2025-05-31T", "31 May 2025 ").replace("Z", " UTC"),
        CLEAN.replace("T09", "T11").replace("Z", "+02:00"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(saved):
    assert read(saved) == read(CLEAN)


def test_a_time_without_an_offset_is_the_athletes_local_time():
    assert read(CLEAN.replace("Z", ""), BERLIN)[0] == datetime(2025, 5, 31, 7, tzinfo=UTC)


def test_a_ride_through_the_end_of_summer_time_stays_in_order():
    assert read("time,power_w\n2025-10-26 02:59:59,100\n2025-10-26 02:00:00,200\n", BERLIN)[1] == [0, 1]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CLEAN.replace("2025-05-31T", "01/02/2025 "), "2025-01-02 or 2025-02-01"),
        (CLEAN.replace("2025-05-31T", ""), "not a date with a time"),
        (CLEAN.replace("Z", " CST"), "not a date with a time"),
        (CLEAN.replace("_m\n", "_m\n,W,km\n"), "is not a number"),
        (CLEAN.replace("210", "lots"), "Line 3: 'lots' in column power_w"),
        ("time_s;distance_m\n0;1.234\n1;1.241\n", "thousands or decimals"),
        (CLEAN.replace("distance_m", "power_w"), "two columns named power_w"),
        (CLEAN.replace("1234.5", "1234,5"), "more cells"),
        ("time,power_w\n" + "2025-05-31 09:00,200\n" * 60, "lost their seconds"),
        ("time,power_w\n", "no rows"),
        ("time_s,power_w\n0,200\n1000,200\n", "milliseconds"),
        ("heart_rate_bpm,power_w\n120,200\n", "no column named time"),
        ("Dear coach,\nhere is my ride.", "not FIT, TCX or GPX"),
        ("", "empty"),
        (CLEAN.replace("09:00:01", f"09:{'2' * 40}:01"), "not a date with a time"),
        ('"a,hr,watts\n1,2,3\n', "no column named time"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(saved, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(saved)


@given(st.sampled_from(["time,power_w\n", "time_s;power_w\n"]), st.text('0123456789,;.:-+TZe/" \n\0x', max_size=80))
def test_any_rows_fail_only_with_the_readers_own_error(header, rows):
    with contextlib.suppress(UnreadableError):
        assert read(header + rows)[1][0] == 0


@pytest.mark.parametrize(
    "saved",
    [
        "secs,cad,hr,km,kph,nm,watts,alt,lon,lat,temp,interval\n0,90,120,0,32.18688,0,200,30.48,0,0,-255,0\n"
        "1,90,121,1.609344,32.18688,0,210,30.48,0,0,-255,1\n",
        "Minutes, Torq (N-m),MPH,Watts,Miles,Cadence,Hrate,ID,Altitude (feet)\n"
        "0.017,5,20,200,0,90,120,0,100\n0.033,5,20,210,1,90,121,1,100\n",
    ],
    ids=["GoldenCheetah", "PowerTap"],
)
def test_other_programs_layouts_are_converted(saved):
    start, time_s, channels = read(saved)
    last = {name: values[-1] for name, values in channels.items()}
    assert (start, time_s, read_rides(saved.encode())[0].lap_starts_s.tolist()) == (None, [0, 1], [1])
    converted = {"speed_m_s": 8.9408, "distance_m": 1609.344, "altitude_m": 30.48}
    assert last == pytest.approx({"heart_rate_bpm": 121, "power_w": 210, "cadence_rpm": 90, **converted})


@pytest.mark.parametrize("cell", ["ab,", '"a\n",'])
def test_an_endless_row_is_refused(cell):
    with pytest.raises(UnreadableError, match="row is longer"):
        read("time_s,power_w\n" + cell * 100_000)
