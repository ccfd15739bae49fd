import re
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from frontend.charts.athlete import ATHLETE_CHARTS
from frontend.charts.recordings import RIDE_CHARTS
from frontend.charts.training import TRAINING_CHARTS
from tests.support import files


@pytest.mark.parametrize(
    "content",
    [
        b"time_s,heart_rate_bpm\n0,120\n",
        b"time_s,power_w\n0,120\n1,130\n",
        b"time_s,altitude_m\n0,120\n1,121\n",
        b"time_s,heart_rate_bpm,power_w\n0,120,100\n1,121,100\n2,121,100\n2000000,130,100\n",
    ],
)
def test_a_sparse_ride_still_has_its_pages(owner, api, athlete, content):
    (ride,) = api.upload(athlete, content, start_time="2025-01-01T09:00Z", queues=["default", "gpu"])["ride_ids"]
    assert api.read(f"athletes/{athlete}/")["pending_jobs"] == 0
    paths = ["/", f"/athletes/{athlete}/", f"/rides/{ride}/", f"/rides/{ride}/chart/", f"/rides/{ride}/interval/"]
    paths += [f"/rides/{ride}/charts/{name}/" for name in RIDE_CHARTS]
    paths += [f"/athletes/{athlete}/charts/{name}/" for name in ATHLETE_CHARTS]
    paths += [f"/athletes/{athlete}/{name}/" for name in ("training", "profile", "uploads", "today", "calendar")]
    paths += [f"/athletes/{athlete}/trends/{name}/?span={span}" for name in TRAINING_CHARTS for span in (42, "all")]
    assert {owner.browser.get(path).status_code for path in paths} == {200}


def test_a_form_shows_what_the_service_refuses_and_keeps_the_input(owner, api):
    reply = owner.browser.post("/athletes/new/", {"name": "Kept Name", "time_zone": "UTC", "ftp_w": 9000})
    assert "less than or equal to 700" in reply.text
    assert "Kept Name" in reply.text
    assert api.results("athletes/") == []


def test_dated_values_are_added_edited_and_deleted_on_pages(owner, api, athlete):
    form = {"date": "2025-01-01", "sport": "cycling", "power_zones_w": "100; 200 300"}
    owner.browser.post(f"/athletes/{athlete}/zones/new/", form)
    assert "already exists" in owner.browser.post(f"/athletes/{athlete}/zones/new/", form).text
    (zones,) = api.results(f"athletes/{athlete}/zones/")
    assert 'value="100, 200, 300"' in owner.browser.get(f"/zones/{zones['id']}/edit/").text
    assert (
        "from 250"
        in owner.browser.post(f"/zones/{zones['id']}/edit/", form | {"power_zones_w": "250"}, follow=True).text
    )
    owner.browser.post(f"/zones/{zones['id']}/delete/")
    assert api.results(f"athletes/{athlete}/zones/") == []


def test_times_are_shown_and_typed_in_the_athletes_zone(owner, api):
    athlete = api.add_athlete(time_zone="Asia/Tokyo")
    (ride,) = api.upload(athlete, files.ride(0, 5))["ride_ids"]
    assert "3 Mar 2025, 18:00" in owner.browser.get(f"/rides/{ride}/").text
    assert 'value="2025-03-03T18:00:00"' in owner.browser.get(f"/rides/{ride}/edit/").text
    owner.browser.post(f"/rides/{ride}/edit/", {"sport": "cycling", "start_time": "2025-03-03T19:00:00"})
    assert api.read(f"rides/{ride}/")["start_time"] == "2025-03-03T10:00:00Z"


def test_a_bad_lab_file_is_explained_on_the_form(owner, athlete):
    form = {"file": SimpleUploadedFile("test.csv", b"hello"), "date": "2025-01-01"}
    assert "No VO2 was found" in owner.browser.post(f"/athletes/{athlete}/lab-tests/new/", form).text


def test_an_athlete_lands_on_their_own_page(owner, athlete):
    assert owner.add_member("athlete", [athlete]).browser.get("/").url == f"/athletes/{athlete}/today/"


@pytest.mark.parametrize("duration", ["1:30", "90", "1h30", "90 min"])
def test_a_manual_ride_is_added_and_edited_on_pages(owner, api, athlete, duration):
    form = {"sport": "cycling", "start_time": "2025-01-01T09:00", "timer_s": duration, "distance_m": "40.5"}
    page = owner.browser.post(f"/athletes/{athlete}/rides/new/", form | {"perceived_effort": 4})["Location"]
    assert "from perceived effort" in owner.browser.get(page).text
    ride = api.read(page[1:])
    assert (ride["timer_s"], ride["distance_m"], ride["load"], ride["use_power"]) == (5400, 40_500, 60, True)
    assert 'value="1:30"' in owner.browser.get(f"{page}edit/").text
    assert "Give a duration" in owner.browser.post(f"{page}edit/", form | {"timer_s": ""}).text
    owner.browser.post(f"{page}edit/", form | {"timer_s": "45", "distance_m": "", "manual_load": 33})
    ride = api.read(page[1:])
    assert (ride["timer_s"], ride["distance_m"], ride["load"]) == (2700, None, 33)


def test_a_sensor_is_switched_off_on_the_rides_form(owner, api, athlete):
    (ride,) = api.upload(athlete, files.steady((60, 200, 140)))["ride_ids"]
    form = {"sport": "cycling", "start_time": "2025-03-03T09:00", "use_power": "on", "counts_for_bests": "on"}
    assert "Heart rate is switched off" in owner.browser.post(f"/rides/{ride}/edit/", form, follow=True).text
    assert [api.read(f"rides/{ride}/")[name] for name in ("mean_hr_bpm", "mean_power_w")] == [None, 200]


def test_a_ride_in_the_hour_that_is_lived_twice_can_be_edited(owner, api):
    content = files.steady((60, 200, 140), start=datetime(2025, 10, 26, 1, 30, tzinfo=UTC))
    (ride,) = api.upload(api.add_athlete(time_zone="Europe/Paris"), content)["ride_ids"]
    shown = re.search(r'name="initial-start_time" value="(.*?)"', owner.browser.get(f"/rides/{ride}/edit/").text)[1]
    form = {"title": "Night", "sport": "cycling", "start_time": "2025-10-26T02:30", "initial-start_time": shown}
    owner.browser.post(f"/rides/{ride}/edit/", form)
    assert [api.read(f"rides/{ride}/")[name] for name in ("title", "start_time")] == ["Night", "2025-10-26T01:30:00Z"]
