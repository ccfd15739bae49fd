"""The population model and personal models, each with its score on rides held out from its training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from athletes.recordings.datasets import DatedRide
from athletes.recordings.samples import Floats
from forecasting.methods.network import Forecaster
from forecasting.methods.scoring import Outcomes, calibrate, outcomes, reset_calibration
from forecasting.methods.steps import STEP_S, Steps, columns, recorded_steps
from forecasting.methods.training import FINE_TUNING, PRETRAINING, Recipe, train

MIN_RIDE_S = 900
MIN_RIDES = 4
MIN_HISTORY_S = 3 * 3600
# Only the latest riding is learnt from, which also bounds the time and memory of a fine-tune.
MAX_HISTORY_S = 250 * 3600
HELD_OUT_SHARE = 0.2
MAX_HELD_OUT_RIDES = 12
LEFT_OUT_EVERY_NTH_RIDER = 4


@dataclass(frozen=True)
class PersonalFit:
    """Errors are per horizon, without a plan, and from before the calibration on the same rides."""

    network: Forecaster
    held_out_rides: int
    error_bpm: Floats
    population_error_bpm: Floats
    persistence_error_bpm: Floats

    @property
    def beats_population(self) -> bool:
        return bool(self.error_bpm.mean() < self.population_error_bpm.mean())


def is_learnable(ride: Steps) -> bool:
    return bool(np.isfinite(ride[:, columns("target")][:, -1]).sum() * STEP_S >= MIN_RIDE_S / 4)


def learnable_steps(rides: Sequence[DatedRide]) -> list[Steps]:
    return list(filter(is_learnable, (recorded_steps(ride.samples, ride.sport) for ride in rides)))


def personalise(population: Forecaster, rides: Sequence[Steps], device: torch.device) -> PersonalFit:
    """Fine-tune on the earlier of these rides, given oldest first, and score and calibrate on the latest."""
    held_out = int(np.clip(round(len(rides) * HELD_OUT_SHARE), 1, MAX_HELD_OUT_RIDES))
    earlier, latest = rides[:-held_out], rides[-held_out:]
    network = train(population, earlier, FINE_TUNING, device)
    reset_calibration(network)
    seen = outcomes(network, latest, planned=False)
    population_error_bpm = outcomes(population, latest, planned=False).error_bpm()
    calibrate(network, latest)
    return PersonalFit(network.cpu(), held_out, seen.error_bpm(), population_error_bpm, seen.persistence_error_bpm())


def pretrain(
    riders: Mapping[str, Sequence[Steps]], device: torch.device, recipe: Recipe = PRETRAINING
) -> tuple[Forecaster, Outcomes]:
    """Train on everyone. The calibration and the returned outcomes come from a trial run that left riders out."""
    left_out = list(riders)[::LEFT_OUT_EVERY_NTH_RIDER]
    unseen = [ride for name in left_out for ride in riders[name][-MAX_HELD_OUT_RIDES:]]
    trial = _train_on_riders([rides for name, rides in riders.items() if name not in left_out], recipe, device)
    seen = outcomes(trial, unseen, planned=False)
    calibrate(trial, unseen)
    network = _train_on_riders(list(riders.values()), recipe, device)
    network.shrink, network.band = trial.shrink, trial.band
    return network.cpu(), seen


def _train_on_riders(histories: Sequence[Sequence[Steps]], recipe: Recipe, device: torch.device) -> Forecaster:
    # A rider counts with the square root of their hours, so that a few long histories do not make the population.
    weights = [len(ride) / np.sqrt(sum(map(len, rides))) for rides in histories for ride in rides]
    return train(None, [ride for rides in histories for ride in rides], recipe, device, weights)
