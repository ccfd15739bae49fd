import numpy as np
import pytest

from physiology.methods.drift.sums import WARM_UP_S
from tests.support import files
from tests.support.teams import run_jobs


def drifts(api, athlete):
    return [ride["drift_bpm"] for ride in api.results(f"athletes/{athlete}/rides/")][::-1]


def test_drift_needs_five_hours_and_the_page_says_so(owner, api, athlete):
    api.upload(athlete, files.history(range(3)))
    assert drifts(api, athlete) == [None] * 3
    for page in ("", "drift/", "calculator/"):
        assert "Needs 2 more hours" in owner.browser.get(f"/athletes/{athlete}/{page}").text


def test_upload_order_and_later_rides_change_nothing(api, athlete):
    api.upload(athlete, files.history(range(8)))
    other = api.add_athlete()
    for days in ([9, 8, 7, 6], [5, 4, 3, 2, 1, 0]):
        api.upload(other, files.history(days))
    assert drifts(api, other)[:8] == drifts(api, athlete)
    assert [drift is not None for drift in drifts(api, athlete)] == [False] * 5 + [True] * 3


def test_expected_heart_rate_is_served_and_beats_its_baseline(api, athlete):
    ride = api.upload(athlete, files.history(range(10)))["ride_ids"][-1]
    streams = api.read(f"rides/{ride}/streams/")
    residual_bpm = np.array(streams["heart_rate_bpm"], float) - np.array(streams["expected_hr_bpm"], float)
    assert np.isnan(residual_bpm).sum() == WARM_UP_S
    assert np.array(streams["residual_bpm"], float) == pytest.approx(residual_bpm, abs=0.11, nan_ok=True)
    assert np.nanmean(residual_bpm) == pytest.approx(drifts(api, athlete)[-1], abs=0.2)
    (model,) = api.results(f"athletes/{athlete}/models/")
    assert (model["kind"], model["error_ml_min"]) == ("drift", None)
    assert model["error_bpm"] < model["baseline_error_bpm"]


def test_results_follow_edits_and_deletions(api, athlete):
    ride_ids = api.upload(athlete, files.history(range(7)))["ride_ids"]
    assert len(api.results(f"athletes/{athlete}/drift/")) == 2
    api.change(f"rides/{ride_ids[-1]}/", sport="rowing")
    assert api.read(f"athletes/{athlete}/")["pending_jobs"] > 0
    run_jobs(["default"])
    assert (len(api.results(f"athletes/{athlete}/drift/")), drifts(api, athlete)[-1]) == (1, None)
    api.remove(f"rides/{ride_ids[0]}/")
    run_jobs(["default"])
    assert api.results(f"athletes/{athlete}/drift/") == api.results(f"athletes/{athlete}/models/") == []


def test_days_are_the_athletes_local_days(api, athlete):
    api.upload(athlete, files.history(range(6), hour=11))
    assert api.results(f"athletes/{athlete}/drift/")[0]["date"] == "2025-03-08"
    api.change(f"athletes/{athlete}/", time_zone="Asia/Tokyo")
    run_jobs(["default"])
    assert [day["date"] for day in api.results(f"athletes/{athlete}/drift/")] == ["2025-03-09"]


def test_the_shortest_turns_give_the_same_results(api, athlete, monkeypatch):
    api.upload(athlete, files.history(range(7)))
    monkeypatch.setattr("pulseline.jobs.running.TURN_S", -1)
    api.upload(other := api.add_athlete(), files.history(range(7)))
    whole, in_turns = (
        [(ride["drift_bpm"], ride["peak_ao20_ml_min"]) for ride in api.results(f"athletes/{pk}/rides/")]
        for pk in (athlete, other)
    )
    assert in_turns == whole
    assert None not in whole[0]


def test_a_rides_figures_agree_with_its_day_under_any_model(owner, api, athlete):
    api.upload(athlete, files.history(range(8), temperature_c=18))
    (ride,) = api.upload(athlete, files.ride(8, temperature_c=34))["ride_ids"]
    day, own = api.results(f"athletes/{athlete}/drift/")[0], api.read(f"rides/{ride}/drift/")
    names = ("drift_bpm", "margin_bpm", "heat_bpm")
    assert [own[name] for name in names] == pytest.approx([day[name] for name in names], abs=0.02)
    assert (day["low_bpm"] + day["high_bpm"]) / 2 == pytest.approx(day["heat_bpm"], abs=0.02)
    assert 3 < day["heat_bpm"] < day["drift_bpm"]
    for model in ("formula", "curve"):
        published = api.read(f"rides/{ride}/drift/?model={model}")
        assert 0 < abs(published["drift_bpm"] - own["drift_bpm"]) < 3
        residual_bpm = np.array(api.read(f"rides/{ride}/streams/?model={model}")["residual_bpm"], float)
        assert np.nanmean(residual_bpm) == pytest.approx(published["drift_bpm"], abs=0.7)
        assert owner.browser.get(f"/rides/{ride}/?model={model}").context["drift"].model == model


def test_a_ride_without_heart_rate_still_has_an_expectation(api, athlete):
    ride = api.upload(athlete, files.history(range(7)))["ride_ids"][-1]
    before_bpm = api.read(f"rides/{ride}/streams/")["expected_hr_bpm"]
    api.change(f"rides/{ride}/", use_heart_rate=False)
    run_jobs(["default"])
    assert api.read(f"rides/{ride}/streams/")["expected_hr_bpm"] == before_bpm
    assert "both power and heart rate" in api.read(f"rides/{ride}/drift/")["message"]


def test_an_old_ride_brings_later_results_up_to_date(api, athlete):
    api.upload(athlete, files.history(range(1, 9)))
    before = api.results(f"athletes/{athlete}/drift/")
    (old,) = api.upload(athlete, files.ride(0, offset_bpm=9))["ride_ids"]
    assert api.results(f"athletes/{athlete}/drift/")[0]["drift_bpm"] < before[0]["drift_bpm"] - 0.5
    api.remove(f"rides/{old}/")
    run_jobs(["default"])
    assert api.results(f"athletes/{athlete}/drift/") == before


def test_the_trend_is_served_at_any_power(owner, api, athlete):
    api.upload(athlete, files.history(range(7)))
    usual, hard = (api.results(f"athletes/{athlete}/drift-trend/{query}") for query in ("", "?power_w=240"))
    mean_w = np.mean([ride["mean_power_w"] for ride in api.results(f"athletes/{athlete}/rides/")])
    assert (len(usual), usual[0]["power_w"], hard[0]["power_w"]) == (7, pytest.approx(mean_w, abs=10), 240)
    assert usual[-1]["high_bpm"] < hard[-1]["low_bpm"] < hard[-1]["smoothed_bpm"] < hard[-1]["high_bpm"]
    assert "Heart rate at 240" in owner.browser.get(f"/athletes/{athlete}/drift/?power_w=240").text


def test_the_job_and_the_ride_agree_on_earlier_exercise_and_riding_indoors(api, athlete):
    api.upload(athlete, files.history(range(22)))
    second = api.upload(athlete, files.history([0, 2, 4, 21], hour=2, offset_bpm=9))["ride_ids"]
    assert api.read(f"rides/{second[-1]}/drift/")["drift_bpm"] == pytest.approx(drifts(api, athlete)[-1], abs=0.02)
    assert drifts(api, athlete)[-1] < 5
    (raised,) = api.upload(athlete, files.ride(-1, offset_bpm=9))["ride_ids"]
    for ride in (raised, second[-1]):
        api.change(f"rides/{ride}/", indoor=True)
    run_jobs(["default"])
    assert (
        api.read(f"rides/{second[-1]}/drift/")["indoor_bpm"]
        > api.results(f"athletes/{athlete}/drift/")[0]["indoor_bpm"]
        > 0.5
    )
