"""Pretraining on many riders and fine-tuning on one: the same loop over random crops, with different recipes."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from forecasting.methods.network import QUANTILES, Forecaster, current_bpm
from forecasting.methods.steps import HORIZONS_S, PLAN_LAGS_S, Steps, columns
from physiology.methods.networks import optimise

CROP_STEPS = 180
# Neighbouring steps say nearly the same, and the head costs more than the LSTM.
SCORED_STEPS = slice(5, None, 3)
DROPPED_SHARES = {"cadence": 0.25, "road": 0.15, "speed": 0.1, "climb": 0.1, "power": 0.15}
UNPLANNED_SHARE = 0.5
SHORT_PLAN_SHARE = 0.2


@dataclass(frozen=True)
class Recipe:
    steps: int
    crops: int
    learning_rate: float
    # How far the random scale and offset of heart rate and power reach; 1 spans the differences between riders.
    variation: float
    seed: int = 0


PRETRAINING = Recipe(steps=3000, crops=96, learning_rate=4e-3, variation=1.0)
FINE_TUNING = Recipe(steps=200, crops=32, learning_rate=1.5e-3, variation=0.25)


def train(
    start: Forecaster | None,
    rides: Sequence[Steps],
    recipe: Recipe,
    device: torch.device,
    ride_weights: Sequence[float] | None = None,
) -> Forecaster:
    """A trained copy of `start`, or a new network, on `device`. Rides are drawn by length unless weights are given."""
    torch.manual_seed(recipe.seed)
    network = (Forecaster() if start is None else copy.deepcopy(start)).to(device)
    network.lstm.flatten_parameters()
    table = torch.from_numpy(np.concatenate([*rides, np.full_like(rides[0][:1], np.nan)])).to(device)
    crop_rows = _crop_rows([len(ride) for ride in rides], ride_weights, recipe).to(device)
    batches, offsets = iter(crop_rows), torch.arange(CROP_STEPS, device=device)
    quantiles = torch.tensor(QUANTILES, device=device)

    def pinball_loss() -> Tensor:
        first, end = next(batches)[..., None]
        crops = _augmented(table[torch.where(first + offsets < end, first + offsets, -1)], recipe.variation)
        scored = crops[:, SCORED_STEPS]
        actual = (scored[..., columns("target")] - current_bpm(scored))[..., None]
        known = ~actual.isnan()
        error = actual.nan_to_num(0.0) - network(crops, SCORED_STEPS)
        return (torch.maximum(quantiles * error, (quantiles - 1) * error) * known).sum() / known.sum().clamp(min=1)

    optimise(network, pinball_loss, recipe.steps, recipe.learning_rate)
    return network


def _crop_rows(lengths: Sequence[int], ride_weights: Sequence[float] | None, recipe: Recipe) -> Tensor:
    """For each step, each crop's first row and the end of its ride."""
    rng, sizes = np.random.default_rng(recipe.seed), np.array(lengths)
    weights = np.array(lengths if ride_weights is None else ride_weights, dtype=float)
    ride = rng.choice(len(sizes), (recipe.steps, recipe.crops), p=weights / weights.sum())
    ends = np.cumsum(sizes)[ride]
    within = rng.integers(-CROP_STEPS // 2, np.maximum(sizes[ride] - CROP_STEPS // 2, 1)).clip(min=0)
    return torch.from_numpy(np.stack([ends - sizes[ride] + within, ends], axis=1))


def _augmented(crops: Tensor, variation: float) -> Tensor:
    draws = iter(torch.rand(12, len(crops), 1, 1, device=crops.device))

    def either_way(reach: float) -> Tensor:
        return (2 * next(draws) - 1) * reach * variation

    heart_scale, heart_offset_bpm, power_scale = 1 + either_way(0.25), either_way(18), either_way(0.45).exp()
    for group in ("heart", "target"):
        crops[..., columns(group)].sub_(135).mul_(heart_scale).add_(135 + heart_offset_bpm)
    for group in ("power", "plan"):
        crops[..., columns(group)].mul_(power_scale)
    crops[..., columns("speed")].mul_(either_way(0.25).exp())
    dropped = {group: next(draws) < share for group, share in DROPPED_SHARES.items()}
    for group, drop in dropped.items():
        crops[..., columns(group)].masked_fill_(drop, torch.nan)
    horizon = torch.arange(len(HORIZONS_S) * len(PLAN_LAGS_S), device=crops.device) // len(PLAN_LAGS_S)
    past_plan = horizon >= next(draws) / SHORT_PLAN_SHARE * len(HORIZONS_S)
    crops[..., columns("plan")].masked_fill_(dropped["power"] | (next(draws) < UNPLANNED_SHARE) | past_plan, torch.nan)
    return crops
