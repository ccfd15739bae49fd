"""Forecasts for a ride in progress, and their replay along a finished one."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats, Integers, Samples
from forecasting.methods.network import Forecaster
from forecasting.methods.road import Road
from forecasting.methods.steps import (
    HORIZONS_S,
    NO_PLAN,
    STEP_S,
    columns,
    recorded_steps,
    step_seconds,
    steps,
    without_plan,
)

# A heart rate older than this is nothing to forecast from.
STALE_AFTER_S = 120
RECENT_S = 600


class Outlook(NamedTuple):
    """NaN throughout without a recent heart rate."""

    current_bpm: float
    # As (horizon, low/middle/high)
    forecast_bpm: Floats
    uses_course: bool = False
    uses_plan: bool = False


def plan_per_second(duration_s: Floats, power_w: Floats) -> Floats:
    block = np.searchsorted(np.cumsum(duration_s), np.arange(1, max(HORIZONS_S) + 1) - 0.5)
    return power_w[block[block < len(power_w)]]


def outlook(network: Forecaster, samples: Samples, sport: str, road: Road | None, plan_w: Floats) -> Outlook:
    """From the last sample."""
    if np.isnan(samples["heart_rate_bpm"][samples.time_s >= samples.time_s[-1] - STALE_AFTER_S]).all():
        return Outlook(np.nan, np.full((len(HORIZONS_S), 3), np.nan))
    ride = steps(samples, sport, road, _usable(plan_w, samples["power_w"]))
    uses_course, uses_plan = (bool(np.isfinite(ride[-1, columns(group).start])) for group in ("road", "plan"))
    return Outlook(float(ride[-1, 0]), network.forecast_bpm(ride, slice(-1, None))[0], uses_course, uses_plan)


def _usable(plan_w: Floats, ridden_w: Floats) -> Floats:
    """Watts say little until the ride has shown what they cost today.

    A plan that ends between two horizons goes on to the next at the ride's recent power, or it would not count there.
    """
    if not (len(plan_w) and (ridden_w > 0).any()):
        return NO_PLAN
    until_s = HORIZONS_S[bisect_left(HORIZONS_S, len(plan_w))]
    return np.pad(plan_w, (0, until_s - len(plan_w)), constant_values=ridden_w[~np.isnan(ridden_w)][-RECENT_S:].mean())


def replayed_outlook(network: Forecaster, samples: Samples, sport: str, row: int, *, planned: bool) -> Outlook:
    """From this sample of a finished ride, knowing its road and, if `planned`, the power that followed."""
    power_w = samples.on_timeline("power_w", paused=0)[samples.timeline_index[row] + 1 :][: max(HORIZONS_S)]
    road = Road.of(samples)
    return outlook(network, samples.part(slice(row + 1)), sport, road, power_w if planned else NO_PLAN)


def replay_bpm(
    network: Forecaster, samples: Samples, sport: str, horizon_s: int, *, planned: bool, every_s: int = STEP_S
) -> tuple[Integers, Floats]:
    """Samples by their index, and what was forecast for each `horizon_s` earlier."""
    ride, asked = recorded_steps(samples, sport), slice(None, None, every_s // STEP_S)
    made_s = step_seconds(samples)[asked]
    forecasts = network.forecast_bpm(ride if planned else without_plan(ride), asked)[:, HORIZONS_S.index(horizon_s)]
    heart_bpm = np.append(samples.on_timeline("heart_rate_bpm"), np.full(horizon_s, np.nan))
    shown = ~np.isnan(heart_bpm[made_s] + heart_bpm[made_s + horizon_s])
    return np.searchsorted(samples.timeline_index, made_s[shown] + horizon_s), forecasts[shown]
