import pytest

from tests.support import files
from tests.support.teams import run_jobs
from worker.pipeline import catch_up

STEADY = {"time_s": list(range(900)), "heart_rate_bpm": [130 + s % 3 for s in range(900)], "power_w": [180] * 900}


def forecast(api, athlete, status=200, **body):
    return api.call("post", f"athletes/{athlete}/forecast/", {"ride": STEADY} | body, status=status)


def forecast_models(api, athlete):
    return [model for model in api.results(f"athletes/{athlete}/models/") if model["kind"] == "forecast"]


def at_120_s(reply):
    return reply["heart_rate_bpm"][reply["horizon_s"].index(120)]


def test_a_new_athlete_gets_a_forecast_with_a_band(api, athlete):
    reply = forecast(api, athlete)
    assert reply["model"] == "population"
    assert {120, 600} <= set(reply["horizon_s"])
    for low, middle, high in zip(reply["low_bpm"], reply["heart_rate_bpm"], reply["high_bpm"], strict=True):
        assert 100 < low < middle < high < 170


def test_the_plan_and_the_road_move_the_forecast(api, athlete):
    easy, hard = (forecast(api, athlete, plan={"duration_s": [600], "power_w": [watts]}) for watts in (80, 320))
    assert at_120_s(hard) > at_120_s(easy) + 20
    ride = STEADY | {"distance_m": [8 * second for second in range(900)]}
    roads = ({"distance_m": [0, 7200, 17200], "altitude_m": [900, 900, 900 + rise_m]} for rise_m in (-600, 600))
    down, up = (forecast(api, athlete, ride=ride, course=course) for course in roads)
    assert at_120_s(up) > at_120_s(down) + 8


def test_raw_sensor_data_is_cleaned_not_refused(api, athlete):
    ride = {"time_s": [0, 3, 3, 9, 10, 11], "heart_rate_bpm": [0, 140, None, 141, 255, None], "power_w": [9e9] * 6}
    assert at_120_s(forecast(api, athlete, ride=ride)) == pytest.approx(141, abs=25)


def test_without_heart_rate_the_forecast_is_null(api, athlete):
    assert set(forecast(api, athlete, ride={"time_s": [0, 1], "power_w": [100, 100]})["heart_rate_bpm"]) == {None}


@pytest.mark.parametrize("plan", [{"duration_s": [-1], "power_w": [1]}, {"duration_s": [60], "power_w": [None]}, {}])
def test_a_malformed_plan_is_refused(api, athlete, plan):
    assert "plan" in forecast(api, athlete, status=400, plan=plan)


def test_an_archive_causes_one_fine_tune_and_unchanged_data_none(api, athlete, monkeypatch):
    monkeypatch.setattr("athletes.importing.TURN_FILES", 2)
    ride_ids = api.upload(athlete, files.history(range(8)), queues=["gpu", "default"])["ride_ids"]
    api.change(f"rides/{ride_ids[0]}/", title="Only a title")
    catch_up()
    run_jobs()
    (model,) = forecast_models(api, athlete)
    assert model["in_use"]
    assert model["error_bpm"] < model["baseline_error_bpm"]
    assert (forecast(api, athlete)["model"], forecast(api, athlete, sport="running")["model"]) == (
        "personal",
        "population",
    )
    for ride in ride_ids[2:]:
        api.remove(f"rides/{ride}/")
    run_jobs()
    assert (forecast_models(api, athlete), forecast(api, athlete)["model"]) == ([], "population")
