import re
from datetime import timedelta
from html import unescape

import numpy as np
import pytest
from django.utils import timezone

from coaching.simulator.body import heart_rate_bpm, oxygen_uptake_ml_min
from physiology.models import LiveRide
from tests.support import files
from tests.support.teams import run_jobs


@pytest.fixture
def athlete(api):
    athlete = api.add_athlete(ftp_w=260, threshold_hr_bpm=172, max_hr_bpm=190, weight_kg=70)
    api.upload(athlete, files.history(range(9)))
    return athlete


def true_bpm(power_w, duration_s):
    vo2_ml_min = oxygen_uptake_ml_min(files.BODY, np.full(duration_s, float(power_w)))
    return np.mean([heart_rate_bpm(files.BODY, vo2_ml_min, 0, np.random.default_rng(seed))[-1] for seed in range(20)])


def calculate(api, athlete, status=200, **body):
    return api.call("post", f"athletes/{athlete}/calculator/", body, status=status)


def test_zones_go_both_ways_and_can_be_put_to_use(owner, api, athlete):
    zones = api.read(f"athletes/{athlete}/derived-zones/")
    assert [bound["power_w"] for bound in zones["from_power_zones"]] == [143, 195, 234, 273, 312, 390]
    assert [bound["heart_rate_bpm"] for bound in zones["from_hr_zones"]] == [117, 143, 162, 181]
    assert zones["from_power_zones"][-1]["heart_rate_bpm"] is None
    for bound in zones["from_power_zones"][:4] + zones["from_hr_zones"][:3]:
        assert bound["heart_rate_bpm"] == pytest.approx(true_bpm(bound["power_w"], 1200), abs=3)
    link = re.search(r'href="([^"]+)">Use these', owner.browser.get(f"/athletes/{athlete}/calculator/").text)[1]
    offered = owner.browser.get(unescape(link)).context["form"]
    typed = {field.name: field.value() or "" for field in offered}
    assert owner.browser.post(unescape(link), typed).status_code == 302
    wanted_bpm = [bound["heart_rate_bpm"] for bound in zones["from_power_zones"] if bound["heart_rate_bpm"]]
    assert api.results(f"athletes/{athlete}/zones/")[0]["hr_zones_bpm"] == wanted_bpm


def test_the_calculator_answers_in_the_api_and_on_the_page(owner, api, athlete):
    effort = calculate(api, athlete, power_w=200, duration_s=5400)
    assert effort["low_bpm"] < true_bpm(200, 5400) < effort["high_bpm"] < effort["low_bpm"] + 16
    assert (effort["speed_m_s"] * 3.6, effort["warnings"]) == (pytest.approx(33.8, abs=0.1), [])
    page = owner.browser.get(f"/athletes/{athlete}/calculator/?speed_m_s=33.8&duration_s=1:30")
    assert page.context["effort"]["power_w"] == pytest.approx(200, abs=1)
    assert calculate(api, athlete, power_w=270, duration_s=4000)["warnings"]
    published = calculate(api, athlete, power_w=200, duration_s=5400, model="formula")
    assert published["heart_rate_bpm"] == published["mean_hr_bpm"] == pytest.approx(effort["mean_hr_bpm"], abs=5)


def test_the_calculator_says_why_it_has_no_answer(owner, api, athlete):
    for body, cause in [
        ({"power_w": 200}, "exactly two"),
        ({"power_w": 200, "speed_m_s": 9}, "exactly two"),
        ({"power_w": 200, "distance_m": 500}, "10 minutes to 24 hours"),
        ({"power_w": 600, "duration_s": 3600}, "maximum of 190"),
        ({"heart_rate_bpm": 41, "duration_s": 3600}, "No steady power"),
        ({"heart_rate_bpm": 185, "power_w": 150}, "stays below 185"),
        ({"speed_m_s": 5, "duration_s": 3600, "gradient_pct": -8}, "That takes 0 W"),
        ({"power_w": 200, "duration_s": 3600, "sport": "running"}, "Needs 5 more hours of running"),
    ]:
        assert cause in str(calculate(api, athlete, 400, **body))
    assert "exactly two" in owner.browser.get(f"/athletes/{athlete}/calculator/?power_w=200").text


def test_a_runners_speed_comes_from_their_own_runs(api):
    runner = api.add_athlete()
    api.upload(runner, files.history(range(6)), sport="running")
    runs = api.results(f"athletes/{runner}/rides/")
    work_j_m = 1000 * sum(run["work_kj"] for run in runs) / sum(run["distance_m"] for run in runs)
    effort = calculate(api, runner, power_w=180, duration_s=3600, sport="running")
    assert effort["speed_m_s"] == pytest.approx(180 / work_j_m, abs=0.01)
    assert api.read(f"athletes/{runner}/derived-zones/")["message"].startswith("Needs 5 more hours of cycling")


def test_live_drift_leaves_out_a_strap_fault_and_its_own_upload(api, athlete):
    path, ride = f"athletes/{athlete}/live-drift/", files.so_far(40)
    ride["heart_rate_bpm"][1900:] = [bpm / 2 for bpm in ride["heart_rate_bpm"][1900:]]
    before = api.call("post", path, {"ride": ride}, status=200)
    assert (before["recent_drift_bpm"], before["drift_bpm"]) == (None, pytest.approx(0, abs=3))
    api.upload(athlete, files.steady((2400, 200, None), start=timezone.now() - timedelta(seconds=2420)))
    assert api.read(path) == before


def test_live_drift_follows_a_ride_and_agrees_with_its_upload(owner, api, athlete):
    path, page = f"athletes/{athlete}/live-drift/", f"/athletes/{athlete}/live/"
    assert "No ride is in progress" in owner.browser.get(page).text
    warming, early, whole = (
        api.call("post", path, {"ride": files.so_far(minutes, 8)}, status=200) for minutes in (5, 15, 80)
    )
    assert (warming["expected_hr_bpm"], warming["recent_drift_bpm"], early["drift_bpm"]) == (None, None, None)
    assert (early["recent_drift_bpm"], whole["drift_bpm"]) == pytest.approx((8, 8), abs=2.5)
    assert api.read(path) == whole
    assert "Rise within the ride" in owner.browser.get(page).text
    with owner.scope():
        LiveRide.objects.update(received_at=timezone.now() - timedelta(hours=2))
    assert api.read(path)["received_at"] is None
    (ride,) = api.upload(athlete, files.ride(30, offset_bpm=8))["ride_ids"]
    assert api.read(f"rides/{ride}/")["drift_bpm"] == pytest.approx(whole["drift_bpm"], abs=0.02)
    run_jobs(["default"])
    with owner.scope():
        assert not LiveRide.objects.exists()
