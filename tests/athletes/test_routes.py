import gzip
import io
import re

import numpy as np
import pytest

from athletes.recordings.readers import read_rides
from athletes.recordings.routes import read_route, route_of
from athletes.recordings.samples import NotAnActivityError, UnreadableError
from tests.support import files

GPX, ROUTE = files.gpx_course(), files.gpx_course(tags=("rte", "rtept"))
POINT = "<Trackpoint><AltitudeMeters>{2}</AltitudeMeters><DistanceMeters>{0}</DistanceMeters></Trackpoint>"
TRACK = "".join(POINT.format(*point) for point in files.course_points())
TCX = f"<TrainingCenterDatabase><Courses><Course><Track>{TRACK}</Track></Course></Courses></TrainingCenterDatabase>"


def read(content):
    return read_route(io.BytesIO(content))


def inner(gpx):
    return re.sub(rb"</?gpx[^>]*>", b"", gpx)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(GPX, id="track"),
        pytest.param(ROUTE, id="route"),
        pytest.param(gzip.compress(GPX), id="gzipped"),
        pytest.param(files.fit_course(), id="FIT"),
        pytest.param(TCX.encode(), id="TCX"),
        pytest.param(b"<gpx>" + inner(ROUTE) + inner(GPX) + b"</gpx>", id="both"),
        pytest.param(re.sub(rb"(<ele>280.0</ele></trkpt>)", rb"\1</trkseg><trkseg>", GPX), id="segments"),
        pytest.param(
            re.sub(rb"(<trkpt[^>]*><ele>280.0</ele></trkpt>)", rb"\1</trkseg></trk><trk><trkseg>\1", GPX), id="tracks"
        ),
        pytest.param(GPX.replace(b"<ele>190.0</ele>", b"").replace(b"<ele>130.0", b"<ele>-32768"), id="holes"),
        pytest.param(GPX.replace(b"<ele>100.0", b"<ele>0", 3), id="zeros for no altitude"),
        pytest.param(GPX.replace(b'lon="8"><ele>130.0', b'lon="8.5"><ele>130.0'), id="a stray point"),
    ],
)
def test_every_form_of_a_course_gives_the_same_road(content):
    route, (distance_m, _, altitude_m) = read(content), np.array(list(files.course_points())).T
    assert route.distance_m[-1] == pytest.approx(10_000, abs=1)
    np.testing.assert_allclose(np.interp(distance_m, route.distance_m, route.altitude_m), altitude_m, atol=0.2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a letter", "not FIT, TCX or GPX"),
        (re.sub(rb"<ele>.*?</ele>", b"", GPX), "no altitude"),
        (re.sub(rb"<ele>.*?</ele>", b"<ele>0</ele>", GPX), "no altitude"),
        (re.sub(rb"<ele>(?!100).*?</ele>", b"", GPX), "no altitude for 6.0 km"),
        (GPX.replace(b'lon="8"', b'lon="8.5"', 50), "jumps by 36 km"),
        (ROUTE.replace(b"</rtept>", b'<g:rpt xmlns:g="urn:g" lat="1" lon="1"/></rtept>'), "as a track"),
        (GPX[:5000], "cut off"),
        (files.fit_course()[:500], "cut off"),
        (gzip.compress(GPX)[:-200], "cut off"),
        (files.zipped({"a.gpx": GPX}), "Unpack it"),
        (b"<gpx>" + 2 * inner(GPX) + b"</gpx>", "2 tracks that do not join up"),
        (b'<gpx><wpt lat="1" lon="1"/></gpx>', "no road"),
        (files.steady((60, 200, 140)), "no road"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_one_whole_road_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(content)


def test_a_distance_counter_that_resets_still_gives_the_whole_road():
    route = route_of("", [{"distance_m": np.tile(np.arange(0, 5000.0, 5), 2), "altitude_m": np.arange(2000.0) / 10}])
    assert route.distance_m[-1] == pytest.approx(10_000, rel=0.01)


def test_distances_that_lie_far_apart_or_in_records_of_their_own_count_in_full():
    sparse = {"distance_m": np.array([0, 2e3, np.nan, 17e3, 30e3]), "altitude_m": np.array([5.0, 9, 9, 80, 5])}
    assert route_of("", [sparse]).distance_m[-1] == 30_000
    rows = np.arange(1000.0)
    split = {
        "distance_m": np.where(rows % 2, np.nan, 5 * rows),
        "altitude_m": np.where(rows % 2, 50 + rows / 10, np.nan),
    }
    assert np.interp(2500, *route_of("", [split])[1:]) == pytest.approx(100)


def test_a_tcx_course_has_its_own_name_and_not_that_of_a_turn():
    turn = "<CoursePoint><Name>Left</Name></CoursePoint>"
    assert read(TCX.replace("<Track>", f"<Name>Hill race</Name>{turn}<Track>").encode()).title == "Hill race"


def test_a_timed_route_is_still_no_ride():
    with pytest.raises(NotAnActivityError, match="planned route"):
        read_rides(ROUTE.replace(b"<ele>", b"<time>2025-01-01T10:00:00Z</time><ele>"))


def test_real_courses(shared_data):
    fit, tcx = ((shared_data / "devices" / name).read_bytes() for name in ("garmin-course.fit", "course-only.tcx"))
    assert read(fit).title
    assert read(fit).distance_m[-1] == pytest.approx(317, abs=1)
    assert read(tcx).distance_m[-1] == pytest.approx(400, abs=1)
