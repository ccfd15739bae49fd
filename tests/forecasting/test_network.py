import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from athletes.recordings.datasets import history
from athletes.recordings.samples import Samples
from forecasting.methods.fitting import learnable_steps, personalise
from forecasting.methods.network import Forecaster, population_forecaster
from forecasting.methods.road import Road
from forecasting.methods.scoring import Exam, Outcomes, calibrate
from forecasting.methods.serving import Outlook, outlook, plan_per_second, replay_bpm, replayed_outlook
from forecasting.methods.steps import HORIZONS_S, NO_PLAN, recorded_steps
from forecasting.methods.training import Recipe
from forecasting.methods.zones import HeartZones
from physiology.methods.networks import dump_weights, load_weights
from tests.support import files

CPU, BRIEF = torch.device("cpu"), Recipe(steps=20, batch=32, learning_rate=2e-3)
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
DEVICES = [CPU, pytest.param(torch.device("cuda"), marks=NO_GPU)]
RIDE = files.ride_samples(1, 40)
ZONES = HeartZones([120, 140, 160], resting_bpm=50, threshold_bpm=165, max_bpm=190)


def steps_of(days, **options):
    return [recorded_steps(files.ride_samples(day, **options), "cycling") for day in days]


def outcomes(network, rides, planned=False):
    return Exam.of(network, rides, planned=planned).outcomes(network)


def replayed(ride, now, horizon_s=120, planned=False):
    rows, forecasts_bpm = replay_bpm(population_forecaster(), ride, "cycling", horizon_s, planned=planned)
    (forecast_bpm,) = forecasts_bpm[rows == now + horizon_s]
    return forecast_bpm


@settings(max_examples=20)
@given(st.integers(3, 350).map(lambda step: 5 * step + 4), st.sampled_from(HORIZONS_S))
def test_a_replayed_forecast_is_the_live_one_from_the_ride_cut_off_at_its_moment(now, horizon_s):
    road = Road.through(RIDE["distance_m"], RIDE["altitude_m"])
    live = outlook(population_forecaster(), RIDE.part(slice(now + 1)), "cycling", road, NO_PLAN).forecast_bpm
    np.testing.assert_allclose(replayed(RIDE, now, horizon_s), live[HORIZONS_S.index(horizon_s)], atol=0.01)
    told = replayed_outlook(population_forecaster(), RIDE, "cycling", now, planned=True).forecast_bpm
    np.testing.assert_allclose(replayed(RIDE, now, horizon_s, True), told[HORIZONS_S.index(horizon_s)], atol=0.01)


def test_nothing_after_now_changes_a_forecast_not_even_how_fast_the_road_is_ridden():
    now = 904
    twice_as_slowly = np.r_[: now + 1, np.repeat(np.arange(now + 1, len(RIDE)), 2), [len(RIDE) - 1] * 5]
    channels = {name: values[twice_as_slowly] for name, values in RIDE.channels.items()}
    for name in ("heart_rate_bpm", "power_w", "cadence_rpm"):
        channels[name][now + 1 :] = 60
    channels["speed_m_s"] = np.where(np.arange(len(twice_as_slowly)) > now, 3, np.nan)
    other = Samples(np.arange(len(twice_as_slowly)), channels)
    np.testing.assert_allclose(replayed(other, now), replayed(RIDE, now), atol=0.01)
    assert abs(replayed(other, now + 60)[1] - replayed(RIDE, now + 60)[1]) > 10


def test_raw_records_after_now_change_nothing_in_a_ride_that_is_recorded_every_few_seconds():
    rows, now = np.r_[4 : len(RIDE) : 5], 904
    raw = {name: values[rows] for name, values in RIDE.channels.items()}
    raised = raw | {"heart_rate_bpm": raw["heart_rate_bpm"] + 15 * (rows > now)}
    plain, other = (files.samples_of(rows - 4, **channels) for channels in (raw, raised))
    np.testing.assert_allclose(replayed(other, now - 4), replayed(plain, now - 4), atol=0.01)


@pytest.mark.parametrize("missing", ["power_w", "cadence_rpm", "altitude_m", "distance_m", "all of them"])
def test_the_shipped_network_beats_persistence_without_a_sensor(missing):
    names = RIDE.channels.keys() - {"heart_rate_bpm"} if missing == "all of them" else [missing]
    rides = [recorded_steps(files.ride_samples(day).without(*names), "cycling") for day in range(6)]
    seen = outcomes(population_forecaster(), rides)
    assert seen.error_bpm().mean() < seen.persistence_error_bpm().mean()


def test_a_plan_is_laid_out_second_by_second():
    assert plan_per_second(np.array([2, 0, 1.0]), np.array([100, 200, 300.0])).tolist() == [100, 100, 300]
    assert len(plan_per_second(np.array([1e12]), np.array([100.0]))) == max(HORIZONS_S)


@pytest.mark.parametrize("device", DEVICES, ids=str)
def test_a_fine_tuned_network_beats_the_population_on_later_rides_after_loading_on_a_cpu(device):
    (fit,), later = personalise(population_forecaster(), [steps_of(range(10))], device), steps_of(range(10, 16))
    own = outcomes(load_weights(Forecaster(), dump_weights(fit.network)), later)
    population = outcomes(population_forecaster(), later)
    assert own.error_bpm().mean() < population.error_bpm().mean() < own.persistence_error_bpm().mean()
    assert 0.65 < own.coverage().mean() < 0.92


@pytest.mark.parametrize("device", DEVICES, ids=str)
def test_training_is_seeded_owes_nothing_to_its_company_and_leaves_its_start_alone(device):
    population, rides = population_forecaster(), steps_of(range(5), minutes=40)
    shipped, others = dump_weights(population), steps_of(range(5, 11), minutes=30, offset_bpm=-20)
    (first,), (second,) = (personalise(population, [rides], device, BRIEF) for _ in range(2))
    assert first.beats_population
    assert dump_weights(first.network) == dump_weights(second.network) != shipped == dump_weights(population)
    stranger, accompanied = personalise(population, [others, rides], device, BRIEF)
    alone_bpm = first.network.forecast_bpm(rides[0])
    np.testing.assert_allclose(accompanied.network.forecast_bpm(rides[0]), alone_bpm, atol=0.02)
    assert np.abs(stranger.network.forecast_bpm(rides[0]) - alone_bpm).max() > 1


def test_the_rides_that_score_a_fine_tune_are_not_learnt_by_the_network_that_is_scored():
    earlier, latest = steps_of(range(4), minutes=40), steps_of([4], minutes=40)[0]
    misleading = latest.copy()
    misleading[:, -len(HORIZONS_S) :] += 30
    honest, misled = personalise(population_forecaster(), [[*earlier, latest], [*earlier, misleading]], CPU, BRIEF)
    np.testing.assert_allclose(misled.personal[0].forecast_bpm, honest.personal[0].forecast_bpm, atol=0.02)


@pytest.mark.parametrize("learning_rate", [3, 1e30])
def test_a_fine_tune_that_loses_or_diverges_leaves_the_populations_weights(learning_rate):
    population = population_forecaster()
    (fit,) = personalise(population, [steps_of(range(4), minutes=30)], CPU, Recipe(20, 8, learning_rate))
    assert not fit.beats_population
    assert all(map(torch.equal, fit.network.parameters(), population.parameters()))
    assert not torch.equal(fit.network.band, population.band)


def test_calibration_shrinks_a_forecast_that_knows_nothing_and_widens_a_narrow_band():
    rng, shape, network = np.random.default_rng(0), (20_000, len(HORIZONS_S)), Forecaster()
    actual_bpm, share = rng.normal(0, 10, shape), np.full(shape, 100 / shape[0])
    guessed, known = rng.normal(0, 10, shape), actual_bpm + rng.normal(0, 1, shape)
    calibrate(network, [Outcomes(actual_bpm, bpm[..., None] + [-2, 0, 2], share) for bpm in (guessed, known)])
    np.testing.assert_allclose(network.shrink.mean(dim=1), [0, 1], atol=0.03)
    np.testing.assert_allclose(2 * network.band.mean(dim=1), [12.8, 1.28], rtol=0.03)


@pytest.mark.parametrize(
    ("now_bpm", "later_bpm", "expected"),
    [
        (130, 130, (None, None, 3)),
        (130, 150, (60, "above", 2)),
        (130, 106, (51, "below", 4)),
        (145, 130, (0, "above", 3)),
        (120, 120, (None, None, 4)),
        (70, 80, (0, "below", 4)),
    ],
)
def test_guidance_says_when_the_zone_is_left_and_leans_against_the_forecast(now_bpm, later_bpm, expected):
    middle_bpm = np.interp(HORIZONS_S, [0, 120], [now_bpm, later_bpm])
    assert ZONES.target(2).guidance(Outlook(now_bpm, middle_bpm[:, None] + [-9, 0, 9]), 165) == expected


def test_the_relative_zone_error_of_the_papers_two_examples():
    wide, narrow = (HeartZones([150, first_bpm], 50, 180, 200) for first_bpm in (180, 190))
    assert wide.relative_error(np.array(185), np.array(190)) == 0.25
    assert narrow.relative_error(np.array(195), np.array(200)) == 0.5


def test_the_shipped_network_beats_persistence_on_a_real_rider_it_has_never_seen(shared_data):
    rides = learnable_steps(history(shared_data / "rides" / "evaluate" / "racer.parquet")[-20:])
    for planned, share in [(False, 0.9), (True, 0.55)]:
        seen = outcomes(population_forecaster(), rides, planned=planned)
        assert seen.error_bpm().mean() < share * seen.persistence_error_bpm().mean()
