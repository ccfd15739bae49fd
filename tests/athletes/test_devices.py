"""Public files from real head units, watches and apps."""

import csv
import tempfile
from contextlib import suppress

import pytest

from athletes.metrics.summary import ride_summary
from athletes.recordings.archives import Archive
from athletes.recordings.cleaning import clean
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import UnreadableError

TOLERANCES = {"timer_s": 0.05, "mean_hr_bpm": 0.01, "mean_power_w": 0.025, "weighted_power_w": 0.02, "distance_m": 0.02}
# Its listed mean includes 131 readings of 1 bpm.
FAULTY_STRAP = ("unknown-maker-broken-dates.fit", "mean_hr_bpm")


def rides_in(path):
    with path.open("rb") as file, tempfile.TemporaryFile() as inner:
        archive = Archive(file, inner)
        for member in archive.members(path.name):
            with suppress(UnreadableError):
                yield from read_rides(archive.read(member).plain)


def test_every_file_gives_its_known_rides_and_figures(shared_data):
    with (shared_data / "devices" / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        rides = list(rides_in(shared_data / "devices" / row["file"]))
        assert len(rides) == int(row["rides"]), row["file"]
        for field, tolerance in TOLERANCES.items():
            if row[field] and (row["file"], field) != FAULTY_STRAP:
                expected = None if row[field] == "none" else pytest.approx(float(row[field]), rel=tolerance)
                assert ride_summary(clean(rides[0]))[field] == expected, (row["file"], field)


@pytest.mark.parametrize(
    ("richer", "poorer"),
    [
        ("garmin-edge1000-ride-a.fit", "strava-export-ride-a.gpx"),
        ("garmin-connect-ns3-watts.tcx", "garmin-connect-no-power.gpx"),
    ],
)
def test_an_export_of_a_ride_joins_the_devices_file(api, athlete, shared_data, richer, poorer):
    for name in (poorer, richer):
        api.upload(athlete, (shared_data / "devices" / name).read_bytes(), name=name)
    (ride,) = api.results(f"athletes/{athlete}/rides/")
    assert [source["name"] for source in api.read(f"rides/{ride['id']}/")["sources"]] == [richer, poorer]
