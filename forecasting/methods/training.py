"""Pretraining the whole network on many riders, and fine-tuning its heads for any number of athletes at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from athletes.recordings.samples import Floats, Integers
from forecasting.methods.crops import LEARNT_STEPS, Crops
from forecasting.methods.network import HEADS, QUANTILES, Forecaster, Heads, change_bpm
from forecasting.methods.steps import STEP_S, Steps
from physiology.methods.networks import optimise

PERSONAL_CROPS = 2000
HALF_LIFE_S = 60 * 3600
# An athlete mostly rides with the sensors that they have.
PERSONAL_SPARSENESS = 0.4


@dataclass(frozen=True)
class Recipe:
    steps: int
    # Crops in pretraining, and rows for each head in fine-tuning
    batch: int
    learning_rate: float
    seed: int = 0


PRETRAINING = Recipe(steps=700, batch=160, learning_rate=5e-3)
# Few large steps, because a GPU spends its time on launching them.
FINE_TUNING = Recipe(steps=250, batch=448, learning_rate=1e-2)


class Examples(NamedTuple):
    """One athlete's, in the order of their rides. There are equally many however long the history is."""

    features: Tensor
    change_bpm: Tensor
    ride: Integers


def pretrained(rides: Sequence[Steps], ride_weights: Floats, recipe: Recipe, device: torch.device) -> Forecaster:
    torch.manual_seed(recipe.seed)
    network, crops = Forecaster().on(device), Crops(rides, device, recipe.seed)

    def loss() -> Tensor:
        batch = crops.cut(crops.choose_rides(recipe.batch, ride_weights), variation=1, sparseness=1)
        features, actual_bpm = _learnt_rows(network, batch)
        return _pinball_loss(network.heads(features), actual_bpm)

    optimise(network, loss, recipe.steps, recipe.learning_rate)
    return network


@torch.no_grad()
def examples(population: Forecaster, rides: Sequence[Steps], seed: int) -> Examples:
    """Rides come oldest first, and the latest weigh most. The LSTM reads them once, and training needs it no more."""
    crops = Crops(rides, population.band.device, seed)
    age_s = STEP_S * (crops.lengths.sum() - crops.lengths.cumsum())
    ride = crops.choose_rides(PERSONAL_CROPS, crops.lengths * 0.5 ** (age_s / HALF_LIFE_S))
    features, actual_bpm = _learnt_rows(population, crops.cut(ride, variation=0, sparseness=PERSONAL_SPARSENESS))
    return Examples(features, actual_bpm, ride.repeat(len(features) // len(ride)))


def fine_tuned(start: Heads, athletes: Sequence[Examples], learnt_rides: Integers, recipe: Recipe) -> list[list[Heads]]:
    """For each athlete, a set of heads for each entry in their row of `learnt_rides`: how many first rides it learns.

    All sets share their random draws and nothing else, so that a result does not depend on who else was trained.
    """
    features = torch.cat([own.features for own in athletes])
    actual_bpm = torch.cat([own.change_bpm for own in athletes])
    rows, device = len(athletes[0].ride), features.device
    usable = np.array([own.ride.searchsorted(counts) for own, counts in zip(athletes, learnt_rides, strict=True)])
    usable_rows = torch.from_numpy(usable).to(device)[..., None, None]
    first_rows = rows * torch.arange(len(athletes), device=device)[:, None, None, None]
    uniform = np.random.default_rng(recipe.seed).random((recipe.steps, HEADS, recipe.batch))
    heads, draws = start.repeated(usable.size), iter(torch.from_numpy(uniform).to(device))

    def loss() -> Tensor:
        batch = (first_rows + (next(draws) * usable_rows).long()).flatten(0, 2)
        return _pinball_loss(heads(features[batch]), actual_bpm[batch])

    optimise(heads, loss, recipe.steps, recipe.learning_rate, clipped=False)
    groups = map(heads.group, range(usable.size))
    return [[next(groups) for _ in own] for own in usable]


def _learnt_rows(network: Forecaster, crops: Tensor) -> tuple[Tensor, Tensor]:
    return network.features(crops, LEARNT_STEPS).flatten(0, 1), change_bpm(crops[:, LEARNT_STEPS]).flatten(0, 1)


def _pinball_loss(forecast_bpm: Tensor, actual_bpm: Tensor) -> Tensor:
    """Summed over the heads, so that each learns as it would alone."""
    quantiles = torch.linspace(QUANTILES[0], QUANTILES[-1], len(QUANTILES), device=actual_bpm.device)
    error_bpm = (actual_bpm[..., None] - forecast_bpm).nan_to_num(0.0)
    return (error_bpm * (quantiles - (error_bpm < 0).float())).sum() / forecast_bpm[0].numel()
