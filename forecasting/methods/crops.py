"""Quarter hours cut from rides at random, as other riders with other sensors might have recorded them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from athletes.recordings.samples import Floats, Integers
from forecasting.methods.steps import HORIZONS_S, PLAN_LAGS_S, WIDTHS, Steps, columns

CROP_STEPS = 180
# Neighbouring steps say nearly the same, and the heads cost more than the LSTM.
LEARNT_STEPS = slice(5, None, 4)
DROPPED_SHARES = {
    ("cadence",): 0.25,
    ("power",): 0.15,
    ("road",): 0.1,
    ("slope", "road"): 0.06,
    ("speed", "stopped", "slope", "road"): 0.06,
}
UNPLANNED_SHARE = 0.55
SHORT_PLAN_SHARE = 0.2
HEART_SCALE, HEART_OFFSET_BPM, POWER_SCALE, SPEED_SCALE = 0.25, 40, 0.45, 0.6


class Crops:
    """The rides lie on the device in one table, and crops are cut and altered there."""

    def __init__(self, rides: Sequence[Steps], device: torch.device, seed: int) -> None:
        self.lengths = np.array([len(ride) for ride in rides])
        beyond_any_ride = np.full_like(rides[0][:1], np.nan)
        self.table = torch.from_numpy(np.concatenate([*rides, beyond_any_ride])).to(device)
        self.rng = np.random.default_rng(seed)

    def choose_rides(self, count: int, weights: Floats) -> Integers:
        return np.sort(self.rng.choice(len(weights), count, p=weights / weights.sum()))

    def cut(self, ride: Integers, variation: float, sparseness: float) -> Tensor:
        """One from each ride given, as (crop, step, column).

        A variation of 1 spans the differences between riders, and `sparseness` scales how often sensors are dropped.
        """
        lengths, ends = self.lengths[ride], np.cumsum(self.lengths)[ride]
        within = self.rng.integers(-CROP_STEPS // 2, np.maximum(lengths - CROP_STEPS // 2, 1)).clip(min=0)
        first, end = torch.from_numpy(np.stack([ends - lengths + within, ends])[..., None]).to(self.table.device)
        rows = first + torch.arange(CROP_STEPS, device=first.device)
        draws = torch.from_numpy(self.rng.random((11, len(ride), 1, 1), np.float32)).to(first.device)
        return _augmented(self.table[torch.where(rows < end, rows, -1)], draws, variation, sparseness)


def _augmented(crops: Tensor, uniform: Tensor, variation: float, sparseness: float) -> Tensor:
    draws = iter(uniform)

    def either_way(reach: float) -> Tensor:
        return (2 * next(draws) - 1) * (reach * variation)

    heart_scale, heart_offset_bpm = 1 + either_way(HEART_SCALE), either_way(HEART_OFFSET_BPM)
    power_scale = either_way(POWER_SCALE).exp()
    for group in ("heart", "target"):
        crops[..., columns(group)].sub_(135).mul_(heart_scale).add_(135 + heart_offset_bpm)
    for group in ("power", "plan"):
        crops[..., columns(group)].mul_(power_scale)
    crops[..., columns("speed")].mul_(either_way(SPEED_SCALE).exp())
    for groups, share in DROPPED_SHARES.items():
        is_dropped = next(draws) < share * sparseness
        for group in groups:
            crops[..., columns(group)].masked_fill_(is_dropped, torch.nan)
    horizon = torch.arange(WIDTHS["plan"], device=crops.device) // len(PLAN_LAGS_S)
    past_plan = horizon >= next(draws) / SHORT_PLAN_SHARE * len(HORIZONS_S)
    crops[..., columns("plan")].masked_fill_((next(draws) < UNPLANNED_SHARE) | past_plan, torch.nan)
    return crops
