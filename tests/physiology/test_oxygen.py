import io
import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from athletes.recordings.samples import Samples
from physiology.methods import ao20, gas_exchange, wiener
from physiology.methods.networks import IncompatibleWeightsError, dump_weights, load_weights
from tests.support import files
from tests.support.teams import run_jobs

WASTEFUL = replace(files.BODY, oxygen_cost_ml_min_w=12.5)
SPRINT = b"time_s,power_w,vo2_ml_min\n" + b"".join(b"%d,%d,900\n" % (s, 800 * (60 < s < 90)) for s in range(400))


def estimate(api, athlete, ride, status=200, **more):
    return api.call("post", f"athletes/{athlete}/gas-exchange/", {"ride": ride, **more}, status=status)


def models(api, athlete):
    return {model["kind"]: model for model in api.results(f"athletes/{athlete}/models/")[::-1]}


def test_a_lab_test_is_summarised(api):
    athlete, rows = api.add_athlete(weight_kg=50), (b"%d,%d,%d\n" % (s, 100 + s, 1000 + 10 * s) for s in range(101))
    test = api.add_lab_test(athlete, b"time_s,power_w,vo2_ml_min\n" + b"".join(rows), date="2025-01-05")
    assert [test[name] for name in ("duration_s", "peak_vo2_ml_min", "peak_power_w", "weight_kg")] == [
        100,
        1905,
        200,
        50,
    ]
    assert api.read(f"lab-tests/{test['id']}/")["analysis"]["peak_vo2_ml_min_kg"] == 38.1


def test_a_file_without_vo2_or_seen_before_is_refused(api, athlete, media):
    assert "VO2" in api.add_lab_test(athlete, files.ride(0, 5), status=400)["file"][0]
    api.add_lab_test(athlete, files.lab_test())
    assert "already stored" in api.add_lab_test(athlete, files.lab_test(), status=400)["file"][0]
    assert len(media()) == 2


def test_a_power_file_supplies_what_the_cart_lacks(api, athlete):
    cart = b"time_s,vo2_ml_min\n" + b"".join(b"%d,2000\n" % second for second in range(5, 45))
    power = SimpleUploadedFile("ride.fit", files.fit_file(files.fit_records(range(100))))
    assert api.add_lab_test(athlete, cart, power_file=power)["peak_power_w"] == 239


def test_one_test_makes_a_personal_model_that_does_better_on_another(api, athlete):
    unseen = files.lab_samples("steps", WASTEFUL)
    ride = {"time_s": unseen.time_s.tolist(), **{name: unseen[name].tolist() for name in ("power_w", "cadence_rpm")}}
    before = estimate(api, athlete, ride)
    api.add_lab_test(athlete, files.lab_test("ramp", WASTEFUL))
    run_jobs()
    after = estimate(api, athlete, ride)
    errors = [gas_exchange.rmse_ml_min(np.array(reply["vo2_ml_min"]), unseen) for reply in (before, after)]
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


def test_weights_of_another_format_are_not_loaded():
    future = ao20.Corrector()
    future.format_version += 1
    with pytest.raises(IncompatibleWeightsError):
        load_weights(ao20.Corrector(), dump_weights(future))


def test_pretraining_writes_models_scored_on_left_out_riders(tmp_path):
    for rider, body in enumerate([files.BODY, WASTEFUL]):
        (tmp_path / str(rider)).mkdir()
        for protocol in ("ramp", "steps"):
            (tmp_path / str(rider) / f"{protocol}.csv").write_bytes(files.lab_test(protocol, body, rider))
    call_command("pretrain_gas", tmp_path, "--output", tmp_path / "out", stdout=io.StringIO())
    errors = json.loads((tmp_path / "out" / gas_exchange.ERRORS_FILE.name).read_text())
    assert errors.keys() == gas_exchange.shipped_errors_ml_min().keys()
    assert errors["vo2_ml_min, other tests"] < errors["vo2_ml_min, no test"]
    assert load_weights(ao20.Corrector(), (tmp_path / "out" / "ao20.safetensors").read_bytes()).output.weight.any()


@pytest.mark.parametrize("sensors", [["power_w"], ["heart_rate_bpm"], ["power_w", "heart_rate_bpm"]])
def test_a_test_with_few_sensors_still_personalises_a_ride_with_many(sensors):
    test, ride, prior = files.lab_samples(), files.ride_samples(0, 20), gas_exchange.shipped_prior()
    small = Samples(test.time_s, {"vo2_ml_min": 0.6 * test["vo2_ml_min"], **{name: test[name] for name in sensors}})
    vo2_ml_min, vco2_ml_min = (wiener.estimate_ml_min(wiener.fit(prior, [small]), ride, gas) for gas in wiener.GASES)
    assert vo2_ml_min.mean() < 0.75 * wiener.estimate_ml_min(prior.means, ride).mean()
    assert 0.7 < vco2_ml_min.mean() / vo2_ml_min.mean() < 1.1


def test_a_test_takes_the_first_weight_that_is_given_later(api, athlete):
    test = api.add_lab_test(athlete, files.lab_test())["id"]
    api.change(f"athletes/{athlete}/", weight_kg=64)
    assert api.read(f"lab-tests/{test}/")["weight_kg"] == 64
