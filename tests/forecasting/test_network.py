import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from django.core.management import call_command

from athletes.recordings.datasets import ride_histories
from athletes.recordings.samples import Samples
from forecasting.methods.fitting import learnable_steps, personalise
from forecasting.methods.network import Forecaster, population_forecaster
from forecasting.methods.scoring import outcomes
from forecasting.methods.serving import forecast_bpm, plan_per_second, replay_bpm
from forecasting.methods.steps import HORIZONS_S, Course, recorded_steps
from forecasting.methods.training import Recipe, train
from physiology.methods.networks import dump_weights, load_weights
from tests.support import files

CPU = torch.device("cpu")
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")


def steps_of(days):
    return [recorded_steps(files.ride_samples(day), "cycling") for day in days]


def test_a_replayed_forecast_knows_nothing_after_its_moment():
    ride, network, now = files.ride_samples(1, 40), population_forecaster(), 1204
    so_far = Samples(ride.time_s[: now + 1], {name: values[: now + 1] for name, values in ride.channels.items()})
    live = forecast_bpm(network, so_far, "cycling", Course.through(ride["distance_m"], ride["altitude_m"]), np.empty(0))
    rows, replayed = replay_bpm(network, ride, "cycling", 120)
    np.testing.assert_allclose(replayed[rows == now + 120][0], live[HORIZONS_S.index(120)], atol=0.01)


def test_a_plan_is_laid_out_second_by_second():
    assert plan_per_second(np.array([2, 0, 1.0]), np.array([100, 200, 300.0])).tolist() == [100, 100, 300]
    assert len(plan_per_second(np.array([1e12]), np.array([100.0]))) == max(HORIZONS_S)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_a_fine_tuned_network_beats_the_population_on_later_rides_after_loading_on_a_cpu(device):
    fit, later = (
        personalise(population_forecaster(), steps_of(range(10)), torch.device(device)),
        steps_of(range(10, 16)),
    )
    own = outcomes(load_weights(Forecaster(), dump_weights(fit.network)), later, planned=False)
    population = outcomes(population_forecaster(), later, planned=False)
    assert own.error_bpm().mean() < population.error_bpm().mean() < own.persistence_error_bpm().mean()
    assert 0.65 < own.coverage().mean() < 0.92


def test_training_is_seeded_and_leaves_its_start_alone():
    recipe, rides, shipped = Recipe(5, 4, 1e-3, 1), steps_of([0]), dump_weights(population_forecaster())
    first, second = (dump_weights(train(population_forecaster(), rides, recipe, CPU)) for _ in range(2))
    assert first == second != shipped == dump_weights(population_forecaster())


def test_pretraining_and_scoring_run_on_a_folder_of_riders(tmp_path):
    for rider, rides in enumerate([20, 2]):
        tables = []
        for day in range(rides):
            ride = files.ride_samples(day, 40)
            known = {"start": np.full(len(ride), np.datetime64(86400 * day, "s")), "sport": ["cycling"] * len(ride)}
            tables.append(pa.table({**known, "time_s": ride.time_s, **ride.channels}))
        pq.write_table(pa.concat_tables(tables), tmp_path / f"rider{rider}.parquet")
    printed, output = io.StringIO(), tmp_path / "weights"
    call_command("pretrain_forecast", tmp_path, "--output", output, "--steps", "20", stdout=printed)
    assert load_weights(Forecaster(), output.read_bytes()).band.ne(1).any()
    for model in ("drift", "forecast"):
        call_command("evaluate", model, tmp_path, stdout=printed)
    assert re.search(r"rider0 cycling: rides=\d+ error_bpm=\S+ formula_bpm=\S+ curve_bpm=", printed.getvalue())
    assert re.search(r"pooled, alerts: .* caught_8_bpm=", printed.getvalue())
    assert "rider0 cycling: horizon_s=600 persistence_bpm=" in printed.getvalue()


def test_the_shipped_network_beats_persistence_on_a_real_rider_it_has_never_seen(shared_data):
    rides = learnable_steps(ride_histories(shared_data / "rides" / "evaluate")["racer"][-20:])
    for planned, share in [(False, 0.9), (True, 0.55)]:
        seen = outcomes(population_forecaster(), rides, planned=planned)
        assert seen.error_bpm().mean() < share * seen.persistence_error_bpm().mean()
