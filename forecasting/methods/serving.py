"""Forecasts for a ride in progress, and their replay along a finished one."""

import numpy as np

from athletes.recordings.samples import Floats, Integers, Samples
from forecasting.methods.network import Forecaster, without_plan
from forecasting.methods.steps import HORIZONS_S, Course, recorded_steps, step_seconds, steps

# A heart rate older than this is nothing to forecast from.
STALE_AFTER_S = 120


def plan_per_second(duration_s: Floats, power_w: Floats) -> Floats:
    block = np.searchsorted(np.cumsum(duration_s), np.arange(1, max(HORIZONS_S) + 1) - 0.5)
    return power_w[block[block < len(power_w)]]


def forecast_bpm(network: Forecaster, samples: Samples, sport: str, course: Course | None, plan_w: Floats) -> Floats:
    """From the last sample, as (horizon, low/middle/high); NaN without a recent heart rate."""
    if np.isnan(samples["heart_rate_bpm"][samples.time_s >= samples.time_s[-1] - STALE_AFTER_S]).all():
        return np.full((len(HORIZONS_S), 3), np.nan)
    return network.forecast_bpm(steps(samples, sport, course, plan_w), slice(-1, None))[0]


def replay_bpm(network: Forecaster, samples: Samples, sport: str, horizon_s: int) -> tuple[Integers, Floats]:
    """Samples by their index, and what was forecast for each `horizon_s` earlier, knowing the road but no plan."""
    forecasts = network.forecast_bpm(without_plan(recorded_steps(samples, sport)))[:, HORIZONS_S.index(horizon_s)]
    made_s = step_seconds(samples)
    heart_bpm = np.append(samples.on_timeline("heart_rate_bpm"), np.full(horizon_s, np.nan))
    shown = ~np.isnan(heart_bpm[made_s] + heart_bpm[made_s + horizon_s])
    return np.searchsorted(samples.timeline_index, made_s[shown] + horizon_s), forecasts[shown]
