"""A network's errors on rides that it has not learnt from, beside persistence, and calibration on those rides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from athletes.recordings.samples import Floats
from forecasting.methods.network import QUANTILES, Forecaster, without_plan
from forecasting.methods.steps import HORIZONS_S, Steps, columns

# From two minutes in, every half minute
SCORED_STEPS = slice(24, None, 6)
MIN_FORECASTS = 50
SHRINKS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Outcomes:
    """Changes from the current heart rate: what happened, as (forecast, horizon), and low, middle and high."""

    actual_bpm: Floats
    forecast_bpm: Floats

    def error_bpm(self) -> Floats:
        return self._mean(np.abs(self.actual_bpm - self.forecast_bpm[..., 1]))

    def persistence_error_bpm(self) -> Floats:
        return self._mean(np.abs(self.actual_bpm))

    def coverage(self) -> Floats:
        inside = (self.forecast_bpm[..., 0] <= self.actual_bpm) & (self.actual_bpm <= self.forecast_bpm[..., 2])
        return self._mean(inside.astype(float))

    def _mean(self, values: Floats) -> Floats:
        known = ~np.isnan(self.actual_bpm)
        with np.errstate(invalid="ignore"):
            return values.sum(axis=0, where=known) / known.sum(axis=0)


def outcomes(network: Forecaster, rides: Sequence[Steps], *, planned: bool) -> Outcomes:
    actual, forecast = [], []
    for ride in rides:
        scored = ride[SCORED_STEPS]
        now_bpm = scored[:, columns("heart")][:, :1]
        change_bpm = scored[:, columns("target")] - now_bpm
        if planned:
            change_bpm[np.isnan(scored[:, columns("plan")][:, 0])] = np.nan
        actual.append(change_bpm)
        forecast.append(
            network.forecast_bpm(ride if planned else without_plan(ride), SCORED_STEPS) - now_bpm[..., None]
        )
    return Outcomes(np.concatenate(actual, dtype=float), np.concatenate(forecast))


def calibrate(network: Forecaster, rides: Sequence[Steps]) -> None:
    """Shrink towards persistence where that is better, and stretch the band until it holds 80% of these rides."""
    for planned in (False, True):
        seen = outcomes(network, rides, planned=planned)
        for horizon in range(len(HORIZONS_S)):
            known = ~np.isnan(seen.actual_bpm[:, horizon])
            if known.sum() < MIN_FORECASTS:
                continue
            actual, (low, middle, high) = seen.actual_bpm[known, horizon], seen.forecast_bpm[known, horizon].T
            shrink = SHRINKS[np.abs(actual - SHRINKS[:, None] * middle).mean(axis=1).argmin()]
            miss = actual - shrink * middle
            reach = np.abs(miss) / np.maximum(np.where(miss > 0, high - middle, middle - low), 0.1)
            network.shrink[int(planned), horizon] *= shrink
            network.band[int(planned), horizon] *= np.quantile(reach, QUANTILES[-1] - QUANTILES[0])


def reset_calibration(network: Forecaster) -> None:
    for buffer in (network.shrink, network.band):
        torch.nn.init.ones_(buffer)
