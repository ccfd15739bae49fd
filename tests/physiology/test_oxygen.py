from dataclasses import replace

import numpy as np
import pytest

from athletes.recordings.samples import Samples
from athletes.recordings.signals import smoothed
from physiology.methods.gas.families import FAMILIES
from physiology.methods.gas.personal import rmse
from tests.support import files
from tests.support.teams import run_jobs

WASTEFUL = replace(files.BODY, oxygen_cost_ml_min_w=12.5)
SPRINT = b"time_s,power_w,vo2_ml_min\n" + b"".join(b"%d,%d,900\n" % (s, 800 * (60 < s < 90)) for s in range(400))


def estimate(api, athlete, ride, status=200, **more):
    return api.call("post", f"athletes/{athlete}/gas-exchange/", {"ride": ride, **more}, status=status)


def models(api, athlete):
    return {model["kind"]: model for model in api.results(f"athletes/{athlete}/models/")[::-1]}


def test_one_test_makes_a_personal_model_that_does_better_on_another(api, athlete):
    unseen = files.lab_samples("steps", WASTEFUL)
    ride = {"time_s": unseen.time_s.tolist(), **{name: unseen[name].tolist() for name in ("power_w", "cadence_rpm")}}
    before = estimate(api, athlete, ride)
    api.add_lab_test(athlete, files.lab_test("ramp", WASTEFUL))
    run_jobs()
    after = estimate(api, athlete, ride)
    errors = [rmse(smoothed(np.array(reply["vo2_ml_min"]) - unseen["vo2_ml_min"])) for reply in (before, after)]
    assert (before["model"], after["model"]) == ("population", "personal")
    assert errors[1] < errors[0] / 2
    assert estimate(api, athlete, ride, model="population") == before
    assert [models(api, athlete)[kind]["error_ml_min"] for kind in ("gas_exchange", "ao20")] == [None, None]


def test_two_tests_give_held_out_errors_and_deleting_them_removes_the_models(api, athlete):
    (ride,) = api.upload(athlete, files.ride(1, 30))["ride_ids"]
    population_peak = api.read(f"rides/{ride}/")["peak_ao20_ml_min"]
    tests = [api.add_lab_test(athlete, files.lab_test(protocol, WASTEFUL))["id"] for protocol in ("ramp", "steps")]
    run_jobs()
    gas = models(api, athlete)["gas_exchange"]
    assert gas["in_use"]
    assert gas["error_ml_min"] < gas["population_error_ml_min"]
    assert models(api, athlete)["ao20"]["baseline_error_ml_min"] > 0
    assert api.read(f"rides/{ride}/")["peak_ao20_ml_min"] > population_peak + 200
    for test in tests:
        api.remove(f"lab-tests/{test}/")
    run_jobs()
    assert (models(api, athlete), api.read(f"rides/{ride}/")["peak_ao20_ml_min"]) == ({}, population_peak)


def test_a_sprint_alone_fits_nothing(api, athlete):
    api.add_lab_test(athlete, SPRINT)
    run_jobs()
    assert models(api, athlete) == {}


def test_raw_rows_get_one_estimate_each(api, athlete):
    ride = {"time_s": [0, 0.5, None, 3, 4, 900], "power_w": [200, 200, 200, 9000, None, 200]}
    reply = estimate(api, athlete, ride)
    assert [value is None for value in reply["vo2_ml_min"]] == [False, False, True, True, True, False]
    assert (len(reply["vco2_ml_min"]), reply["peak_ao20_ml_min"]) == (6, None)


@pytest.mark.parametrize(
    "ride", [{}, [], {"time_s": []}, {"time_s": [0, 1], "power_w": [1]}, {"time_s": ["0"]}, {"time_s": [[0]]}]
)
def test_malformed_columns_are_refused(api, athlete, ride):
    assert "ride" in estimate(api, athlete, ride, status=400)


def test_a_leaking_mask_is_pointed_out_and_leaving_it_out_refits(owner, api, athlete):
    sound = files.lab_samples("steps", seed=2)
    leaking = Samples(sound.time_s, {**sound.channels, "vo2_ml_min": 0.75 * sound["vo2_ml_min"]})
    contents = (files.lab_test("ramp"), files.lab_test("steps"), files.lab_csv(leaking))
    tests = [api.add_lab_test(athlete, content)["id"] for content in contents]
    run_jobs()
    *agreeing, odd = (api.read(f"lab-tests/{test}/")["analysis"]["disagreement_ml_min"] for test in tests)
    assert (agreeing, odd < -600) == ([None, None], True)
    assert "check a test" in owner.browser.get(f"/athletes/{athlete}/").text
    before_ml_min = models(api, athlete)["gas_exchange"]["error_ml_min"]
    assert "left out of the models" in owner.browser.post(f"/lab-tests/{tests[2]}/exclude/", follow=True).text
    run_jobs()
    assert models(api, athlete)["gas_exchange"]["error_ml_min"] < before_ml_min / 2
    assert "check a test" not in owner.browser.get(f"/athletes/{athlete}/").text


def test_every_model_is_listed_with_both_errors_and_can_be_asked(owner, api, athlete):
    for protocol in ("ramp", "steps"):
        api.add_lab_test(athlete, files.lab_test(protocol))
    run_jobs()
    listed = {(row["target"], row["model"]): row for row in api.results(f"athletes/{athlete}/gas-models/")}
    assert {model for target, model in listed if target == "vco2_ml_min"} == FAMILIES.keys()
    assert ("heart_rate_bpm", "wiener-power") in listed
    assert ("heart_rate_bpm", "wiener-both") not in listed
    own, dynamic = listed["vo2_ml_min", "pulseline"], listed["vo2_ml_min", "dynamic"]
    assert 0 < own["fit_error"] < own["prediction_error"]
    gain = next(one for one in dynamic["parameters"] if one["name"] == "Gain")
    assert 9 < gain["low"] < gain["value"] < gain["high"] < 13
    ride = {"time_s": list(range(400)), "power_w": [200] * 400, "heart_rate_bpm": [150] * 400}
    assert set(estimate(api, athlete, ride, model="wiener-cadence")["vo2_ml_min"]) == {None}
    ride["cadence_rpm"] = [88] * 400
    ends_ml_min = {estimate(api, athlete, ride, model=name)["vo2_ml_min"][-1] for name in FAMILIES}
    assert len(ends_ml_min) == len(FAMILIES)
    assert all(2300 < end_ml_min < 3100 for end_ml_min in ends_ml_min)
    peaks = {estimate(api, athlete, ride, ao20_model=name)["peak_ao20_ml_min"] for name in ("pulseline", "published")}
    assert len(peaks - {None}) == 2
    for target in ("vo2_ml_min", "heart_rate_bpm", "ao20_ml_min"):
        assert "has not seen it" in owner.browser.get(f"/athletes/{athlete}/lab/?target={target}").text
        assert len(owner.browser.get(f"/athletes/{athlete}/charts/{target}-residuals/").json()["data"]) == 2


def test_an_estimate_without_power_has_a_far_wider_band(api, athlete):
    ride = {"time_s": list(range(60)), "heart_rate_bpm": [150] * 60}
    with_power = estimate(api, athlete, ride | {"power_w": [200] * 60})
    assert estimate(api, athlete, ride)["vo2_band_ml_min"] > 2 * with_power["vo2_band_ml_min"]


def test_a_run_teaches_the_cycling_models_nothing_until_its_sport_is_corrected(api, athlete):
    test = api.add_lab_test(athlete, files.lab_test(), sport="running")
    run_jobs()
    assert (models(api, athlete), test["peak_power_w"]) == ({}, None)
    assert api.change(f"lab-tests/{test['id']}/", sport="cycling")["peak_power_w"] > 300
    run_jobs()
    assert models(api, athlete).keys() == {"gas_exchange", "ao20"}
