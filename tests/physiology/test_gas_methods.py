import io
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from athletes.recordings.samples import Samples
from athletes.recordings.signals import lagged
from physiology.methods import oxygen_files
from physiology.methods.ao20 import published
from physiology.methods.gas.families import DYNAMIC, FAMILIES, OWN
from physiology.methods.gas.inputs import VCO2, VO2, Inputs, SmoothedTest
from physiology.methods.gas.personal import GasModel, PersonalFit
from physiology.methods.gas.structures import Dynamic, Parameters
from physiology.methods.networks import IncompatibleWeightsError, dump_weights, load_weights
from tests.support import files

PRIORS = oxygen_files.shipped_priors()
POPULATION = GasModel(PRIORS)


def output(structure, weights, power_w):
    inputs = Inputs(Samples(np.arange(len(power_w)), {"power_w": 1.0 * np.array(power_w)}))
    return structure.response([(inputs, np.ones(len(power_w), bool))]).output(weights)


def test_the_dynamic_model_follows_the_papers_equations():
    weights = np.log(Parameters(0.5, 0.01, 4, 0.3, 250, 50, 30, 10, 200, 100))
    moderate, severe = (output(Dynamic(), weights, [power_w] * 3000) for power_w in (150, 300))
    assert moderate[39] == pytest.approx(0.5 + 1.5 * (1 - np.exp(-1)))
    assert moderate[-1] == pytest.approx(0.5 + 1.5 + 0.3 * np.exp(-2))
    assert severe[299] == pytest.approx(3.5 + 0.5 * (1 - np.exp(-1)), abs=0.001)
    assert severe[-1] == pytest.approx(4)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(["dynamic", "hammerstein-power"]))
def test_any_weights_settle(seed, name):
    rng = np.random.default_rng(seed)
    structure = rng.choice(np.array(FAMILIES[name].stages[0]))
    values = output(structure, rng.multivariate_normal(*structure.wide_prior()), [300] * 30_000)
    assert np.ptp(values[-1000:]) < 1e-3


@pytest.mark.parametrize("delay_s", [0, 20])
def test_the_search_finds_a_delay(delay_s):
    power_w = np.repeat(np.random.default_rng(0).choice([0.0, 150, 400], 40), 60)
    vo2_ml_min = 600 + 10 * lagged(np.append(np.zeros(delay_s), power_w)[: len(power_w)], 15)
    test, family = (
        SmoothedTest(Samples(np.arange(2400), {"power_w": power_w, VO2: vo2_ml_min})),
        FAMILIES["wiener-power"],
    )
    ((order, _),) = family.fitted(family.fit(PRIORS, [test], VO2, trust=100), VO2)
    assert order.delay_s == delay_s


def test_more_tests_narrow_the_intervals():
    tests = [SmoothedTest(files.lab_samples("steps", seed=seed)) for seed in range(4)]
    one, four = (next(iter(DYNAMIC.fit(PRIORS, some, VO2).values())).covariance for some in (tests[:1], tests))
    assert four[1, 1] < 0.7 * one[1, 1]


def test_a_model_that_predicts_left_out_tests_clearly_better_is_chosen():
    def misleading_heart(seed):
        test = files.lab_samples(("ramp", "steps", "steps")[seed], seed=seed)
        vo2_ml_min = DYNAMIC.estimate(PRIORS, {}, Inputs(test))
        heart_bpm = test["heart_rate_bpm"] + 40 * (seed - 1)
        return SmoothedTest(
            Samples(test.time_s, {"power_w": test["power_w"], "heart_rate_bpm": heart_bpm, VO2: vo2_ml_min})
        )

    tests = list(map(misleading_heart, range(3)))
    model = PersonalFit(PRIORS, tests).model
    assert (model.family, PersonalFit(PRIORS, tests[:2]).model.family) == (DYNAMIC, OWN)
    assert np.isfinite(model.estimate(Inputs(files.ride_samples(0, 5).without("power_w")))).all()


@pytest.mark.parametrize("sensors", [["power_w"], ["heart_rate_bpm"], ["power_w", "heart_rate_bpm"]])
def test_a_test_with_few_sensors_still_personalises_a_ride_with_many(sensors):
    test, ride = files.lab_samples(), files.ride_samples(0, 20)
    small = Samples(test.time_s, {VO2: 0.6 * test[VO2], **{name: test[name] for name in sensors}})
    model = PersonalFit(PRIORS, [SmoothedTest(small)]).model
    if "power_w" not in sensors:
        # The population's model of power is the better one.
        assert (model.estimate(Inputs(ride)) == POPULATION.estimate(Inputs(ride))).all()
        ride = ride.without("power_w")
    vo2_ml_min, vco2_ml_min = (model.estimate(Inputs(ride), gas) for gas in (VO2, VCO2))
    assert vo2_ml_min.mean() < 0.75 * POPULATION.estimate(Inputs(ride)).mean()
    assert 0.7 < vco2_ml_min.mean() / vo2_ml_min.mean() < 1.1


def test_a_pause_leaves_no_spike():
    time_s, first = np.append(np.arange(600), np.arange(1200, 1300)), np.arange(700) < 600
    ride = Samples(time_s, {"power_w": np.where(first, 300.0, 100), "heart_rate_bpm": np.where(first, 175.0, 95)})
    after_ml_min = POPULATION.estimate(Inputs(ride))[600:]
    assert after_ml_min[0] < after_ml_min[10]


def test_weights_of_another_format_are_not_loaded():
    future = published.Network()
    future.format_version += 1
    with pytest.raises(IncompatibleWeightsError):
        load_weights(published.Network(), dump_weights(future))


def test_the_papers_windows_lie_within_the_highest_plateau():
    power_w = np.repeat([100.0, 300, 200, 300], [50, 25, 10, 19])
    test = Samples(np.arange(104), {"power_w": power_w, VO2: 1.0 * np.arange(104)})
    assert published.plateau_windows([test]).ao20_ml_min == pytest.approx(59.5 + np.arange(6))


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
        ),
    ],
)
def test_the_papers_network_learns_its_windows(device):
    bodies = [replace(files.BODY, ftp_w=ftp_w) for ftp_w in (180, 330)]
    windows = published.plateau_windows([files.lab_samples("steps", body) for body in bodies])
    learnt, checked = published.random_split(windows, (0.5, 0.5))
    errors_ml_min = (
        published.train(learnt, checked, torch.device(device), epochs=2).estimate_ml_min(checked.sensors)
        - checked.ao20_ml_min
    )
    assert np.mean(errors_ml_min**2) < 0.15 * checked.ao20_ml_min.var()


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labs")
    for rider, body in enumerate([files.BODY, replace(files.BODY, oxygen_cost_ml_min_w=12.5)]):
        (folder / "simulated" / str(rider)).mkdir(parents=True)
        for protocol in ("ramp", "steps"):
            (folder / "simulated" / str(rider) / f"{protocol}.csv").write_bytes(files.lab_test(protocol, body, rider))
    return folder


def test_pretraining_writes_models_scored_on_left_out_riders(labs, tmp_path):
    call_command("pretrain_gas", labs, "--output", tmp_path, "--epochs", 1, stdout=io.StringIO())
    errors = json.loads((tmp_path / oxygen_files.FIGURES_FILE.name).read_text())["errors"]
    assert errors.keys() == oxygen_files.shipped_errors().keys()
    assert errors["vo2_ml_min, served"]["other_tests"] < errors["vo2_ml_min, served"]["no_test"]
    assert oxygen_files.load_priors((tmp_path / oxygen_files.PRIORS_FILE.name).read_bytes()).keys() == PRIORS.keys()
    assert load_weights(published.Network(), (tmp_path / oxygen_files.NETWORK_FILE.name).read_bytes()).centres.all()


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (
            ["gas"],
            [
                "wiener-power, the paper: fit_rmse=60",
                "wiener-power, simulated: fit_rmse=",
                "left out, vo2_ml_min, served",
            ],
        ),
        (
            ["ao20", "--search", 1, "--epochs", 1],
            ["search, learning_rate", "r2=0.969", "left out, LSTM", "left out, served"],
        ),
    ],
)
def test_evaluating_prints_the_papers_figures_beside_ours(labs, arguments, lines):
    call_command("evaluate", arguments[0], labs, *arguments[1:], stdout=(printed := io.StringIO()))
    assert [line for line in lines if line not in printed.getvalue()] == []
    assert "nan" not in printed.getvalue()


def test_evaluating_needs_a_folder_of_tests(tmp_path):
    with pytest.raises(CommandError, match="no CSV files"):
        call_command("evaluate", "gas", tmp_path)
