import contextlib
import re
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.summary import ride_summary
from athletes.recordings import tracks
from athletes.recordings.cleaning import clean
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import NotAnActivityError, UnreadableError
from athletes.recordings.sports import sport_of
from tests.support.files import fit_ride, gpx, stamp, tcx

CLEAN = tcx([range(30), range(30, 60)])


def read(content):
    (ride,) = read_rides(content)
    return ride.start, {name: values.tolist() for name, values in clean(ride).channels.items()}


def test_tcx_reads_as_fit_does_and_has_its_laps():
    (ride,) = read_rides(CLEAN)
    assert read(CLEAN) == read(fit_ride(range(60)))
    assert (ride.sport, ride.lap_starts_s.tolist(), ride.notes) == ("cycling", [0, 30], [])


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + b" " * 10 + CLEAN,
        CLEAN.replace(b"ns3:", b"").replace(b' xmlns="urn:tcx"', b""),
        CLEAN.replace(b' xmlns:ns3="urn:extension"', b""),
        CLEAN.replace(b".0<", b",0<"),
        CLEAN.replace(b"Z<", b".000+00:00<"),
        CLEAN.replace(b"<Value>", b"<!-- a note --><Value>\r\n  "),
        CLEAN.replace(b"<Extensions>", b"<Cadence/><Extensions>"),
        re.sub(rb"(<Time>.*?</Time>)(.*?</HeartRateBpm>)", rb"\1\2</Trackpoint><Trackpoint>\1", CLEAN),
    ],
    ids=["spaces", "no namespace", "undeclared prefix", "comma", "offset", "comments", "empty", "partial points"],
)
def test_xml_as_apps_write_it_reads_the_same(saved):
    assert (read(saved), read_rides(saved)[0].notes) == (read(CLEAN), [])


@pytest.mark.parametrize("piece_bytes", [130, 197, 1000])
def test_where_a_piece_ends_makes_no_difference(monkeypatch, piece_bytes):
    contents = (CLEAN, CLEAN.replace(b' xmlns:ns3="urn:extension"', b""), gpx(range(60)))
    whole = list(map(read, contents))
    monkeypatch.setattr(tracks, "PIECE_BYTES", piece_bytes)
    assert list(map(read, contents)) == whole


def test_each_activity_is_a_ride():
    assert [len(ride.time_s) for ride in read_rides(tcx([range(5)], [], [range(900, 910)]))] == [5, 10]


def test_a_cut_off_file_keeps_its_whole_points_and_says_so():
    (ride,) = read_rides(CLEAN[: CLEAN.rindex(b"<ns3:Watts>") + 12])
    assert (len(ride.time_s), np.nanmin(ride.channels["power_w"])) == (59, 200)
    assert "cut off" in ride.notes[0]


def test_a_reading_that_is_no_number_is_left_out_and_counted():
    (ride,) = read_rides(CLEAN.replace(b">207<", b">lots<"))
    assert (np.isnan(ride.channels["power_w"]).sum(), ride.notes[0][-2:]) == (2, "2.")


def test_gpx_gives_its_title_sport_and_the_distance_between_its_points():
    (ride,) = read_rides(gpx(range(101), "Hills &amp; dales", "Trail Run"))
    assert (ride.title, ride.sport) == ("Hills & dales", "running")
    assert ride_summary(clean(ride))["distance_m"] == pytest.approx(1112, abs=1)


def test_a_time_without_an_offset_is_local_in_tcx_and_utc_in_gpx():
    starts = [read_rides(file.replace(b"Z<", b"<"), ZoneInfo("Asia/Tokyo"))[0].start for file in (CLEAN, gpx(range(5)))]
    assert [(read(CLEAN)[0] - start).total_seconds() for start in starts] == [9 * 3600, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace(b"Activity", b"Course"), "course"),
        (re.sub(rb"<time>.*?</time>", b"", gpx(range(5))), "planned route"),
        (gpx([]), "export it as FIT"),
        (b"<html><p>A gpx file</p></html>", "neither TCX nor GPX"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_an_activity_is_named(content, cause):
    with pytest.raises(NotAnActivityError, match=cause):
        read_rides(content)


@pytest.mark.parametrize("padding", [0, 100_000])
def test_entities_are_never_expanded(tmp_path, padding):
    (tmp_path / "secret").write_text("Private words")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    entities = f'<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}">'
    for title in ("&e12;", "&file;"):
        with pytest.raises(UnreadableError, match="entities"):
            read_rides(f"<!DOCTYPE gpx [{' ' * padding}{entities}]>".encode() + gpx(range(5), title))


def test_a_name_in_every_point_is_no_obstacle():
    named = gpx(range(30_000), "Long").replace(b"<time>", b"<name>p</name><type>t</type><time>")
    (ride,) = read_rides(named)
    assert (len(ride.time_s), ride.title) == (30_000, "Long")


def test_endless_markup_is_refused():
    with pytest.raises(UnreadableError, match="more markup"):
        read_rides(b"<gpx><trk>" + b"<name/>" * 60_000)


def test_deep_nesting_is_refused():
    with pytest.raises(UnreadableError, match="depth"):
        read_rides(b"<gpx>" + b"<a>" * 100_000)


@given(st.sampled_from([tcx([range(3)]), gpx(range(3), "A")]), st.data())
def test_damage_fails_only_with_the_readers_own_error(content, data):
    for _ in range(3):
        at = data.draw(st.integers(0, len(content)))
        patch = data.draw(st.sampled_from([b"", b"9", b"-", b"e99", b"<", b"&", b"\xff", b"<trk>", b"<Lap/>"]))
        content = content[:at] + patch + content[at + data.draw(st.integers(0, 3)) :]
    with contextlib.suppress(UnreadableError):
        assert all(len(clean(ride)) for ride in read_rides(content))


@pytest.mark.parametrize("wrong", [b"1970-01-01T00:00:00Z", b"0001-01-01T00:00:00Z", b"1980-01-06T00:00:00Z", b"soon"])
def test_one_bad_time_costs_one_point(wrong):
    samples = clean(read_rides(CLEAN.replace(f"<Time>{stamp(20)}".encode(), b"<Time>" + wrong))[0])
    assert (len(samples), np.ptp(samples.time_s)) == (60, 59)


@pytest.mark.parametrize("written", ["Fish & chips", "Fish &amp; chips", "<![CDATA[Fish & chips]]>"])
def test_an_ampersand_in_a_title(written):
    assert read_rides(gpx(range(5), written))[0].title == "Fish & chips"


def test_other_programs_sports():
    labels = ("E-Bike Ride", "racebike", "Virtual Ride", "Backcountry Ski", "Kayaking", "Elliptical", "Other")
    sports = ["e_biking", "cycling", "cycling", "cross_country_skiing", "paddling", "fitness_equipment", None]
    assert list(map(sport_of, labels)) == sports
