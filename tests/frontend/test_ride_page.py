import re

import numpy as np
import pytest

from athletes.recordings.samples import Samples
from frontend.charts.route import route_of
from tests.support import files


def track(latitudes, longitudes):
    share = np.linspace(0, 1, 600)
    along = {"latitude_deg": latitudes, "longitude_deg": longitudes}
    channels = {name: np.interp(share, np.linspace(0, 1, len(ends)), ends) for name, ends in along.items()}
    channels["longitude_deg"] = (channels["longitude_deg"] + 180) % 360 - 180
    return Samples(np.arange(600), channels)


def test_an_interval_has_the_same_figures_on_the_page_and_in_the_api_across_a_long_pause(owner, api, athlete):
    rows = [f"{second},{100},{120}" for second in range(300)] + [
        f"{second},{300},{160}" for second in range(7200, 7500)
    ]
    content = "\n".join(["time_s,power_w,heart_rate_bpm", *rows]).encode()
    (ride,) = api.upload(athlete, content, start_time="2025-01-01T09:00Z")["ride_ids"]
    part = api.read(f"rides/{ride}/interval/?from_s=240&to_s=7380")
    assert [part[name] for name in ("timer_s", "mean_power_w", "mean_hr_bpm", "work_kj")] == [240, 250, 150, 60]
    # The chart keeps ten minutes of the pause.
    assert "250\xa0W" in owner.browser.get(f"/rides/{ride}/interval/?start=4&end=17.98").text
    minutes = owner.browser.get(f"/rides/{ride}/chart/?start=1&end=2").json()["data"][0]["x"]
    assert (len(minutes), minutes[0], minutes[-1]) == (60, 1.01, 1.99)
    api.call("get", f"rides/{ride}/interval/?from_s=400&to_s=500", status=400)
    assert "Nothing was recorded" in owner.browser.get(f"/rides/{ride}/interval/?start=7&end=8").text


@pytest.mark.parametrize("west", [10, 179.99])
def test_a_route_keeps_its_shape_far_north_and_across_the_date_line(west):
    # At 60 degrees, a degree east is half as long as a degree north.
    route = route_of(track([60, 60, 60.01], [west, west + 0.02, west + 0.02]))
    points = np.array([point.split(",") for point in route.points], float)
    assert np.ptp(points, axis=0) == pytest.approx([260, 260], abs=2)
    assert points[-1, 1] < points[0, 1]
    assert float(route.scale.removesuffix(" m")) / route.scale_width == pytest.approx(1112 / 260, rel=0.03)
    assert route.tiles == []


def test_a_ride_on_the_spot_has_no_route():
    assert route_of(track([50, 50.0001], [8, 8])) is route_of(files.ride_samples(0, 5)) is None


def test_tiles_cover_the_route_once_a_server_is_named(settings):
    settings.TILE_URL = "https://tiles.example/{z}/{x}/{y}.png"
    route = route_of(track([-0.01, 0.01], [-0.01, 0.01]))
    # The four tiles that meet at the centre of the world meet at the centre of the picture.
    corners = {re.search(r"\d+/\d+/\d+", address)[0]: (left, top) for address, left, top, *_ in route.tiles}
    assert set(corners) == {f"14/{x}/{y}" for x in (8191, 8192) for y in (8191, 8192)}
    assert corners["14/8192/8192"] == ("50.000%", "50.000%")
