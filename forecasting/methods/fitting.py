"""The population model and personal models, each with its score on rides held out from its training."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from athletes.recordings.datasets import DatedRide
from forecasting.methods.network import Forecaster, Heads
from forecasting.methods.scoring import Outcomes, calibrate, exams
from forecasting.methods.steps import STEP_S, Steps, columns, recorded_steps
from forecasting.methods.training import FINE_TUNING, PRETRAINING, Recipe, examples, fine_tuned, pretrained

MIN_RIDE_S = 900
MIN_RIDES = 4
MIN_HISTORY_S = 3 * 3600
# Only the latest riding is learnt from, which also bounds the time and memory of a fine-tune.
MAX_HISTORY_S = 150 * 3600
HELD_OUT_SHARE = 0.2
MAX_HELD_OUT_RIDES = 12
# With this much riding, the heads keep half of what fine-tuning has changed.
HALF_TRUSTED_S = 10 * 3600
LEFT_OUT_EVERY_NTH_RIDER, MAX_LEFT_OUT_RIDERS = 4, 50
MAX_TOGETHER, ATHLETE_BYTES = 100, 150 * 2**20
CPU = torch.device("cpu")


@dataclass(frozen=True)
class PersonalFit:
    """Outcomes are without and with a plan, on the held-out rides and from before the calibration on them."""

    # The personal network if it wins, and else the population's; either with the athlete's calibration
    network: Forecaster
    beats_population: bool
    held_out_rides: int
    personal: Sequence[Outcomes]
    population: Sequence[Outcomes]


def is_learnable(ride: Steps) -> bool:
    return bool(np.isfinite(ride[:, columns("target")][:, -1]).sum() * STEP_S >= MIN_RIDE_S / 4)


def learnable_steps(rides: Iterable[DatedRide]) -> list[Steps]:
    return list(filter(is_learnable, (recorded_steps(ride.samples, ride.sport) for ride in rides)))


def latest_count(durations_s: Sequence[int]) -> int:
    """How many of these rides, given newest first, a fine-tune reads."""
    return max(int(np.searchsorted(np.cumsum(durations_s), MAX_HISTORY_S, "right")), MIN_RIDES)


def room_for_athletes(device: torch.device) -> int:
    """How many train together. A CPU gains nothing from company, and its first athlete would only wait longer."""
    if device.type != "cuda":
        return 1
    torch.cuda.empty_cache()
    return min(max(torch.cuda.mem_get_info(device)[0] // ATHLETE_BYTES, 1), MAX_TOGETHER)


def personalise(
    population: Forecaster, histories: Iterable[Sequence[Steps]], device: torch.device, recipe: Recipe = FINE_TUNING
) -> list[PersonalFit]:
    """Each history, oldest ride first, is read once and then lives on the device.

    A trial that has not seen the latest rides is scored and calibrated on them. Its twin learns them too, and serves.
    """
    start, learnt, counts, papers, trusts = population.on(device), [], [], [], []
    for rides in histories:
        held_out = int(np.clip(round(len(rides) * HELD_OUT_SHARE), 1, MAX_HELD_OUT_RIDES))
        learnt.append(examples(start, rides, recipe.seed))
        counts.append((len(rides) - held_out, len(rides)))
        papers.append(exams(start, rides[-held_out:]))
        trusts.append(1 / (1 + HALF_TRUSTED_S / (STEP_S * sum(map(len, rides)))))
    if not learnt:
        return []
    fits = []
    tuned = fine_tuned(start.heads, learnt, np.array(counts), recipe)
    for heads, paper, (earlier, every), trust in zip(tuned, papers, counts, trusts, strict=True):
        trial, twin = (start.with_heads(_partly(own, start.heads, trust)) for own in heads)
        personal, shipped = ([exam.outcomes(network) for exam in paper] for network in (trial, start))
        wins = _total_error_bpm(personal) < _total_error_bpm(shipped)
        served = (twin if wins else population).on(CPU)
        calibrate(served, personal if wins else shipped)
        fits.append(PersonalFit(served, wins, every - earlier, personal, shipped))
    return fits


def pretrain(
    riders: Mapping[str, Sequence[Steps]], device: torch.device, recipe: Recipe = PRETRAINING
) -> tuple[Forecaster, Sequence[Outcomes]]:
    """Train on everyone. The calibration and the returned outcomes come from a trial run that left riders out."""
    left_out = list(riders)[::LEFT_OUT_EVERY_NTH_RIDER][:MAX_LEFT_OUT_RIDERS]
    unseen = [ride for name in left_out for ride in riders[name][-MAX_HELD_OUT_RIDES:]]
    trial = _train_on_riders([rides for name, rides in riders.items() if name not in left_out], recipe, device)
    seen = [exam.outcomes(trial) for exam in exams(trial, unseen)]
    network = _train_on_riders(list(riders.values()), recipe, device).cpu()
    calibrate(network, seen)
    return network, seen


@torch.no_grad()
def _partly(tuned: Heads, start: Heads, share: float) -> Heads:
    for own, shipped in zip(tuned.parameters(), start.parameters(), strict=True):
        own.lerp_(shipped, 1 - share)
    return tuned


def _total_error_bpm(seen: Sequence[Outcomes]) -> float:
    """A network that has diverged has none, and so cannot win."""
    return sum(float(one.error_bpm().sum(where=one.share.any(axis=0))) for one in seen)


def _train_on_riders(histories: Sequence[Sequence[Steps]], recipe: Recipe, device: torch.device) -> Forecaster:
    # A rider counts with the square root of their hours, so that a few long histories do not make the population.
    lengths = [np.array([len(ride) for ride in rides]) for rides in histories]
    weights = np.concatenate([own / np.sqrt(own.sum()) for own in lengths])
    return pretrained([ride for rides in histories for ride in rides], weights, recipe, device)
