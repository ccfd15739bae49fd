from functools import partial

import pytest
import torch

from forecasting.methods import fitting
from forecasting.methods.training import Recipe
from pulseline.jobs.kinds import GPU_QUEUE
from pulseline.jobs.running import MAX_ATTEMPTS
from tests.support import files
from tests.support.teams import Person, run_jobs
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


def test_a_plan_counts_until_its_last_second_and_the_reply_says_what_was_used(api, athlete):
    whole, short = (forecast(api, athlete, plan={"duration_s": [s], "power_w": [400]}) for s in (120, 119))
    assert at_120_s(short) == pytest.approx(at_120_s(whole), abs=2)
    assert (short["uses_plan"], short["uses_course"]) == (True, False)
    given = {"plan": {"duration_s": [60], "power_w": [400]}, "course": {"distance_m": [0, 9e3], "altitude_m": [0, 50]}}
    reply = forecast(api, athlete, ride=STEADY | {"power_w": [None] * 900, "distance_m": list(range(900))}, **given)
    assert (reply["uses_plan"], reply["uses_course"]) == (False, True)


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


def test_a_target_zone_gives_the_time_until_it_is_left_and_an_effort(api, athlete):
    assert "no heart-rate zones" in forecast(api, athlete, status=400, hr_zone=2)["hr_zone"][0]
    api.change(f"athletes/{athlete}/", threshold_hr_bpm=170)
    assert "from 1 to 5" in forecast(api, athlete, status=400, hr_zone=6)["hr_zone"][0]
    steady, hard = (
        forecast(api, athlete, hr_zone=2, plan={"duration_s": [600], "power_w": [watts]})["target"]
        for watts in (170, 330)
    )
    assert (steady["low_bpm"], steady["high_bpm"], steady["leaves_in_s"], steady["side"]) == (116, 141, None, None)
    assert 0 < hard["leaves_in_s"] < 90
    assert hard["side"] == "above"
    assert 1 <= hard["effort"] < steady["effort"]
    top = forecast(api, athlete, hr_zone=5)["target"]
    assert top == {"low_bpm": 178, "high_bpm": None, "leaves_in_s": 0, "side": "below", "effort": 10}
    assert forecast(api, athlete)["target"] is None
    assert forecast(api, athlete, hr_zone=2, ride={"time_s": [0, 1], "power_w": [100, 100]})["target"] is None


@pytest.mark.parametrize("distance_m", [[0, 1e300], [-1e300, 5], [9e6, 1e7], [7200, 7200], [7000, 7221], [None, None]])
def test_a_course_that_is_nowhere_near_the_rider_still_gives_a_forecast(api, athlete, distance_m):
    ride = STEADY | {"distance_m": [8 * second for second in range(900)]}
    reply = forecast(api, athlete, ride=ride, course={"distance_m": distance_m, "altitude_m": [100, 120]})
    assert at_120_s(reply) == pytest.approx(131, abs=10)


@pytest.fixture
def batches(monkeypatch):
    """How many athletes each run trained, briefly. A run fails with the error that `batches.fault` gives."""

    class Batches(list):
        fault = staticmethod(lambda athletes: None)

    def fine_tuned(start, athletes, *rest, real=fitting.fine_tuned):
        sizes.append(len(athletes))
        if error := sizes.fault(len(athletes)):
            raise error
        return real(start, athletes, *rest)

    sizes = Batches()
    monkeypatch.setattr(fitting, "fine_tuned", fine_tuned)
    monkeypatch.setattr(fitting, "personalise", partial(fitting.personalise, recipe=Recipe(30, 64, 2e-3)))
    monkeypatch.setattr(fitting, "room_for_athletes", lambda device: 10)
    return sizes


@pytest.fixture
def waiting(api, athlete):
    """Three athletes in two teams, with their fine-tunes queued."""
    other = Person.new_owner().api
    athletes = [(api, athlete), (api, api.add_athlete()), (other, other.add_athlete())]
    for number, (client, pk) in enumerate(athletes):
        client.upload(pk, files.history(range(number, number + 4), minutes=50))
    return athletes


@pytest.mark.parametrize("many", [99, 3], ids=["read here", "read by other processes"])
def test_waiting_athletes_of_all_teams_train_together(batches, waiting, monkeypatch, many):
    monkeypatch.setattr("forecasting.fine_tuning.MANY_HISTORIES", many)
    run_jobs()
    assert batches == [3]
    assert len({forecast_models(*one)[0]["baseline_error_bpm"] for one in waiting}) == 3
    assert [client.read(f"athletes/{pk}/")["pending_jobs"] for client, pk in waiting] == [0, 0, 0]


def test_a_batch_that_runs_out_of_memory_is_trained_one_by_one(batches, waiting):
    batches.fault = lambda athletes: athletes > 1 and torch.OutOfMemoryError()
    run_jobs()
    assert batches == [3, 1, 1, 1]
    assert [len(forecast_models(*one)) for one in waiting] == [1, 1, 1]


def test_an_athlete_deleted_during_a_batch_does_not_cost_the_others_their_models(batches, waiting, api, athlete):
    batches.fault = lambda athletes: api.remove(f"athletes/{athlete}/")
    run_jobs()
    assert batches == [3]
    assert [len(forecast_models(*one)) for one in waiting[1:]] == [1, 1]


def test_the_previous_model_serves_through_failed_and_interrupted_runs(batches, api, athlete):
    api.upload(athlete, files.history(range(5), minutes=50), queues=["default", GPU_QUEUE])
    before = forecast(api, athlete), forecast_models(api, athlete)
    assert before[0]["model"] == "personal"
    batches.fault = lambda athletes: torch.OutOfMemoryError()
    api.upload(athlete, files.ride(6), queues=["default", GPU_QUEUE])
    assert (len(batches), api.read(f"athletes/{athlete}/")["failed_jobs"]) == (1 + MAX_ATTEMPTS, 1)
    batches.fault = lambda athletes: KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        api.upload(athlete, files.ride(7), queues=["default", GPU_QUEUE])
    assert (forecast(api, athlete), forecast_models(api, athlete)) == before
