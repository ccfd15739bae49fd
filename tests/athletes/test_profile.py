from datetime import date

import pytest

from athletes.models import Athlete
from athletes.profiles import profile_on
from tests.support import files
from tests.support.teams import Api, run_jobs


def profile(owner, athlete, day, sport="cycling"):
    with owner.scope():
        return profile_on(Athlete.objects.get(pk=athlete), date.fromisoformat(day), sport)


def test_thresholds_given_at_creation_get_zones_and_cover_the_past(owner, api):
    made = api.create("athletes/", name="A", ftp_w=200, threshold_hr_bpm=100, weight_kg=60, sex="female")
    assert (made["power_zones_w"], made["hr_zones_bpm"]) == ([110, 150, 180, 210, 240, 300], [68, 83, 94, 105])
    assert (made["max_hr_bpm"], made["birth_year"]) == (None, None)
    assert profile(owner, made["id"], "2001-01-01").ftp_w == 200


def test_each_threshold_holds_until_another_replaces_it(owner, api, athlete):
    api.create(f"athletes/{athlete}/thresholds/", date="2024-01-01", ftp_w=200, max_hr_bpm=190)
    later = api.create(f"athletes/{athlete}/thresholds/", date="2024-06-01", ftp_w=220)
    assert [profile(owner, athlete, day).ftp_w for day in ("2024-05-31", "2024-06-01")] == [200, 220]
    assert profile(owner, athlete, "2024-06-01").max_hr_bpm == 190
    assert profile(owner, athlete, "2024-06-01", "running").ftp_w is None
    assert api.change(f"athletes/{athlete}/", ftp_w=240)["ftp_w"] == 240
    api.remove(f"thresholds/{later['id']}/")
    assert profile(owner, athlete, "2024-07-01").ftp_w == 200


def test_own_zones_replace_the_default_from_their_date(owner, api):
    athlete = api.add_athlete(ftp_w=200)
    zones = api.create(f"athletes/{athlete}/zones/", date="2024-06-01", power_zones_w=[150, 200])
    assert [len(profile(owner, athlete, day).power_zones.bounds) for day in ("2024-05-31", "2024-06-01")] == [6, 2]
    api.call("patch", f"zones/{zones['id']}/", {"power_zones_w": [200, 150]}, status=400)


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": ""},
        {"weight_kg": 0},
        {"weight_kg": "NaN"},
        {"ftp_w": 5000},
        {"time_zone": "Mars/Base"},
        {"birth_year": 85},
        {"threshold_hr_bpm": 190, "max_hr_bpm": 180},
    ],
)
def test_a_bad_value_is_refused_and_nothing_is_stored(api, wrong):
    api.call("post", "athletes/", {"name": "A"} | wrong, status=400)
    assert api.results("athletes/") == []


def test_a_day_has_one_weight(api, athlete):
    api.create(f"athletes/{athlete}/weights/", date="2024-01-01", weight_kg=70)
    api.call("post", f"athletes/{athlete}/weights/", {"date": "2024-01-01", "weight_kg": 71}, status=400)


def test_deleting_an_athlete_leaves_no_file_or_token(api, athlete, media):
    token = Api(api.create(f"athletes/{athlete}/tokens/", name="watch")["token"])
    api.upload(athlete, files.ride(0, 5))
    api.add_lab_test(athlete, files.lab_test())
    run_jobs()
    api.start_upload(athlete, files.ride(1, 5))
    assert len(media()) == 6
    media()[0].with_name("left-by-a-killed-import").touch()
    api.remove(f"athletes/{athlete}/")
    run_jobs()
    assert media() == []
    token.call("get", "athletes/", status=401)
