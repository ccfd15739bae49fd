from datetime import date, timedelta

import numpy as np
import pytest

from physiology.methods import heart_rate
from physiology.methods.drift import judge_days
from tests.support import files
from tests.support.teams import run_jobs


def judged(offsets_bpm):
    sums = [heart_rate.ride_sums(files.ride_samples(day, offset_bpm=bpm)) for day, bpm in enumerate(offsets_bpm)]
    return list(judge_days({date(2025, 1, 1) + timedelta(day): [ride] for day, ride in enumerate(sums)}))


def drifts(api, athlete):
    return [ride["drift_bpm"] for ride in api.results(f"athletes/{athlete}/rides/")][::-1]


def test_a_days_heart_rate_does_not_shape_its_own_expectation():
    plain, raised = judged([0] * 8)[-1], judged([0] * 7 + [6])[-1]
    assert plain.weights.tolist() == raised.weights.tolist()
    assert raised.drift_bpm - plain.drift_bpm == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize(
    ("last_days_bpm", "alert"), [([0, 0, 0], None), ([9, 9, 9], "high"), ([-12, -12, -12], "low"), ([0, 0, 30], None)]
)
def test_only_a_sustained_change_raises_an_alert(last_days_bpm, alert):
    assert judged([0] * 12 + last_days_bpm)[-1].alert == alert


def test_a_stuck_strap_is_left_out():
    samples = files.ride_samples()
    whole_s = heart_rate.ride_sums(samples).seconds
    samples["heart_rate_bpm"][1000:2000] = 140
    assert heart_rate.ride_sums(samples).seconds == pytest.approx(whole_s - 1000, abs=40)


def test_drift_needs_five_hours_and_the_page_says_so(owner, api, athlete):
    api.upload(athlete, files.history(range(3)))
    assert drifts(api, athlete) == [None] * 3
    assert "Needs 2 more hours" in owner.browser.get(f"/athletes/{athlete}/").text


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
    assert np.isnan(residual_bpm).sum() == heart_rate.WARM_UP_S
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
