from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from athletes.metrics.fuel import burnt_g_h, mean_fuel
from athletes.recordings.samples import Samples
from physiology.methods.vo2max import Reading, curve_ml_min, hardest_stretch, weekly
from tests.support import files
from tests.support.teams import run_jobs

PROFILE = {"ftp_w": 260, "max_hr_bpm": 190, "resting_hr_bpm": 50, "weight_kg": 70}


def ride(api, athlete, days_ago, *stretches):
    start = datetime.now(UTC) - timedelta(days=days_ago)
    return api.upload(athlete, files.steady(*stretches, start=start))["ride_ids"][0]


def test_the_fuels_are_those_of_jeukendrup_and_wallis_and_stop_at_a_ratio_of_one():
    carbohydrate_g_h, fat_g_h = burnt_g_h(np.full(3, 3000), np.array([0.9, 1, 1.2]))
    assert carbohydrate_g_h == pytest.approx([148.9, 224.6, 224.6], abs=0.1)
    assert fat_g_h == pytest.approx([29.5, 0, 0], abs=0.1)
    fuel = mean_fuel(np.array([2000, 3900]), np.array([300, 100]), 0, 4000, [])
    assert (fuel.above_ratio_one_pct, fuel.is_personal) == (25, False)
    assert mean_fuel(np.array([2000]), np.ones(1), 0, 4000, [[1500, 0.8], [2500, 0.8]]).fat_g_h == pytest.approx(
        40, abs=1
    )


def test_a_lab_test_sets_the_level_and_efforts_the_change():
    efforts = [Reading(day, 4400 * (1 + day / 3000), False) for day in range(0, 301, 7)]
    alone, anchored = (curve_ml_min(readings, [0, 300]) for readings in (efforts, [*efforts, Reading(0, 4000, True)]))
    assert alone[1, 0] == pytest.approx(4400, rel=0.03)
    assert anchored[1] == pytest.approx([4000, 4400], rel=0.03)
    assert (np.ptp(anchored, axis=0) < 0.7 * np.ptp(alone, axis=0)).all()
    soon, later = np.ptp(curve_ml_min([Reading(0, 4000, True)], [1, 300]), axis=0)
    assert later > 2 * soon


def test_each_week_counts_its_best_effort():
    readings = [Reading(7, 4000, False), Reading(8, 4200, False), Reading(9, 3000, True), Reading(14, 3900, False)]
    assert weekly(readings) == readings[1:]


def test_a_sprint_is_no_effort():
    vo2_ml_min = np.repeat([2000.0, 6000, 2000, 4000, 2000], [300, 30, 300, 200, 300])
    samples = Samples(np.arange(1130), {"power_w": vo2_ml_min / 12, "heart_rate_bpm": vo2_ml_min / 25})
    assert hardest_stretch(samples, vo2_ml_min) == (4000, 160)
    assert hardest_stretch(samples.without("power_w"), vo2_ml_min) is None


def test_hard_efforts_give_vo2max_and_a_maximal_test_anchors_it(owner, api):
    athlete = api.add_athlete(**PROFILE)
    easy = ride(api, athlete, 20, (1800, 150, 130))
    figures = api.read(f"rides/{easy}/oxygen/")
    assert (api.results(f"athletes/{athlete}/vo2max/"), figures["above_90_pct_vo2max_s"]) == ([], None)
    assert figures["mean_vo2_ml_min"] == api.read(f"rides/{easy}/")["mean_vo2_ml_min"] == pytest.approx(2250, abs=200)
    assert (80 < figures["fuel"]["carbohydrate_g_h"] < 120, 20 < figures["fuel"]["fat_g_h"] < 40) == (True, True)

    hard = ride(api, athlete, 10, (600, 150, 150), (360, 320, 184), (300, 100, 150))
    today = api.results(f"athletes/{athlete}/vo2max/")[-1]
    assert today["low_ml_min"] < files.BODY.vo2max_ml_min < today["high_ml_min"]
    assert 120 < api.read(f"rides/{hard}/oxygen/")["above_90_pct_vo2max_s"] < 360
    assert api.read(f"rides/{easy}/oxygen/")["above_90_pct_vo2max_s"] == 0

    test = api.add_lab_test(athlete, files.lab_test())
    run_jobs()
    anchored = api.results(f"athletes/{athlete}/vo2max/")[-1]
    assert anchored["vo2max_ml_min"] == pytest.approx(anchored["lab_ml_min"], rel=0.02)
    assert anchored["high_ml_min"] - anchored["low_ml_min"] < (today["high_ml_min"] - today["low_ml_min"]) / 2
    assert api.read(f"rides/{easy}/oxygen/")["fuel"]["is_personal"]
    assert "by the athlete’s test" in owner.browser.get(f"/rides/{easy}/").text
    api.change(f"lab-tests/{test['id']}/", excluded=True)
    api.change(f"rides/{hard}/", counts_for_bests=False)
    assert api.results(f"athletes/{athlete}/vo2max/") == []


def test_a_test_that_was_not_maximal_is_no_vo2max(api):
    athlete = api.add_athlete(**PROFILE)
    api.add_lab_test(athlete, files.lab_csv(files.lab_samples().part(slice(600))), date=date(2026, 1, 1))
    assert api.results(f"athletes/{athlete}/vo2max/") == []


def test_a_harder_plan_needs_more_carbohydrate(owner, api, athlete):
    easy, hard = (api.create(f"athletes/{athlete}/pacing-plans/", power_w=power_w)["id"] for power_w in (150, 240))
    assert api.read(f"pacing-plans/{easy}/estimate/")["fuel"] is None
    api.change(f"athletes/{athlete}/", ftp_w=260)
    less, more = (api.read(f"pacing-plans/{plan}/estimate/")["fuel"] for plan in (easy, hard))
    assert more["carbohydrate_g_h"] > 1.7 * less["carbohydrate_g_h"]
    assert more["fat_g_h"] < less["fat_g_h"]
    assert f"{more['carbohydrate_g_h']:.0f}\xa0g in all" in owner.browser.get(f"/pacing-plans/{hard}/card/").text
