"""A network's errors on rides that it has not learnt from, beside persistence, and calibration on those rides.

Every ride counts the same, however long it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from athletes.recordings.samples import Floats
from forecasting.methods.network import QUANTILES, Forecaster, change_bpm, is_planned
from forecasting.methods.steps import HORIZONS_S, Steps, columns

# From two minutes in, every half minute
SCORED_STEPS = slice(24, None, 6)
SHRINKS = np.linspace(0, 1, 11)
RIDES_AT_ONCE = 12
# A calibration rests on the one before it as much as on this many rides.
PRIOR_RIDES = 1


@dataclass(frozen=True)
class Outcomes:
    """Changes from the current heart rate: what happened, as (forecast, horizon), and low, middle and high."""

    actual_bpm: Floats
    forecast_bpm: Floats
    # Of its ride's scored forecasts at that horizon; 0 where there is nothing to score
    share: Floats

    def error_bpm(self) -> Floats:
        return self.mean(np.abs(self.actual_bpm - self.forecast_bpm[..., 1]))

    def persistence_error_bpm(self) -> Floats:
        return self.mean(np.abs(self.actual_bpm))

    def coverage(self) -> Floats:
        inside = (self.forecast_bpm[..., 0] <= self.actual_bpm) & (self.actual_bpm <= self.forecast_bpm[..., 2])
        return self.mean(inside.astype(float))

    def mean(self, values: Floats) -> Floats:
        """Per horizon; NaN where nothing is scored."""
        with np.errstate(invalid="ignore"):
            return (values * self.share).sum(axis=0, where=self.share > 0) / self.share.sum(axis=0)


@dataclass(frozen=True)
class Exam:
    """Rides as an LSTM has read them, on which any network that shares the LSTM can be scored."""

    features: Tensor
    current_bpm: Floats
    actual_bpm: Floats
    share: Floats

    @classmethod
    @torch.no_grad()
    def of(cls, network: Forecaster, rides: Sequence[Steps], *, planned: bool) -> "Exam":
        features, scored = [], []
        for first in range(0, len(rides), RIDES_AT_ONCE):
            some = [torch.from_numpy(ride) for ride in rides[first : first + RIDES_AT_ONCE]]
            table = pad_sequence(some, batch_first=True, padding_value=torch.nan)
            if not planned:
                table[..., columns("plan")] = torch.nan
            read = network.features(table.to(network.band.device), SCORED_STEPS)
            own = [ride[SCORED_STEPS] for ride in some]
            features += [rows[: len(ride)] for rows, ride in zip(read, own, strict=True)]
            scored += own
        known = [(~change_bpm(ride).isnan() & (is_planned(ride) | (not planned))).double() for ride in scored]
        rows, share = torch.cat(scored), torch.cat([ride / ride.sum(dim=0).clamp(min=1) for ride in known])
        return cls(torch.cat(features), rows[:, :1].double().numpy(), change_bpm(rows).double().numpy(), share.numpy())

    def outcomes(self, network: Forecaster) -> Outcomes:
        return Outcomes(self.actual_bpm, network(self.features).cpu().double().numpy(), self.share)


def exams(network: Forecaster, rides: Sequence[Steps]) -> tuple[Exam, Exam]:
    """Without a plan, and told the power to come."""
    return Exam.of(network, rides, planned=False), Exam.of(network, rides, planned=True)


def calibrate(network: Forecaster, seen: Sequence[Outcomes]) -> None:
    """Shrink towards persistence where that is better, and stretch the band until it holds 80%.

    `seen` are outcomes without and with a plan, under the network's present calibration.
    """
    shrink, band = np.ones((2, len(seen), len(HORIZONS_S)))
    for mode, outcomes in enumerate(seen):
        for horizon in np.flatnonzero(outcomes.share.any(axis=0)):
            known = outcomes.share[:, horizon] > 0
            share, actual = outcomes.share[known, horizon], outcomes.actual_bpm[known, horizon]
            low, middle, high = outcomes.forecast_bpm[known, horizon].T
            trust = share.sum() / (share.sum() + PRIOR_RIDES)
            best = SHRINKS[(np.abs(actual - SHRINKS[:, None] * middle) * share).sum(axis=1).argmin()]
            shrink[mode, horizon] = 1 - trust * (1 - best)
            miss = actual - shrink[mode, horizon] * middle
            reach = np.abs(miss) / np.maximum(np.where(miss > 0, high - middle, middle - low), 0.1)
            held = np.quantile(reach, QUANTILES[-1] - QUANTILES[0], weights=share, method="inverted_cdf")
            band[mode, horizon] = 1 - trust * (1 - held)
    network.shrink = network.shrink * torch.from_numpy(shrink).to(network.shrink)
    network.band = network.band * torch.from_numpy(band).to(network.band)
