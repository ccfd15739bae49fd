"""A ride as the network reads it: one row every five seconds, in physical units, with NaN for what is unknown."""

import numpy as np
from numpy.typing import NDArray

from athletes.recordings.columnar import StoredSamples
from athletes.recordings.samples import Floats, Integers, Samples
from athletes.recordings.signals import held, lagged, recent_means
from forecasting.methods.road import AHEAD_WIDTH, STEEPEST_PCT, Road, ahead, slowness, steepness

STEP_S = 5
HORIZONS_S = (30, 60, 120, 180, 300, 450, 600)
HEADLINE_HORIZON_S = 120
HEART_LAGS_S, MOVING_HEART_LAGS_S = (10, 30, 120, 600, 3600), (300, 1800)
PLAN_LAGS_S = (15, 45, 120)
POWER_LAGS_S = (*PLAN_LAGS_S, 2, 600, 3600)
CADENCE_LAGS_S = (2, 30, 300)
SPEED_LAGS_S, STOPPED_LAGS_S = (2, 30, 120), (30, 600)
FLAT_PACE_LAGS_S = (240, 15, 1800)
SLOPE_LAGS_S = (3, 20, 60, 200, 900)
RIDDEN_LAGS_S = (300, 1800)
MOVING_M_S, SLOWEST_PACE_M_S, FASTEST_M_S = 0.7, 1.5, 30
WIDTHS = {
    "heart": 2 + len(HEART_LAGS_S) + len(MOVING_HEART_LAGS_S),
    "power": len(POWER_LAGS_S),
    "cadence": len(CADENCE_LAGS_S),
    "speed": len(SPEED_LAGS_S) + len(FLAT_PACE_LAGS_S),
    "stopped": len(STOPPED_LAGS_S),
    "slope": len(SLOPE_LAGS_S),
    "state": 3 + len(RIDDEN_LAGS_S),
    "road": AHEAD_WIDTH,
    "plan": len(HORIZONS_S) * len(PLAN_LAGS_S),
    "target": len(HORIZONS_S),
}
NO_PLAN = np.empty(0)

Steps = NDArray[np.float32]


def columns(group: str) -> slice:
    names = list(WIDTHS)
    first = sum(WIDTHS[name] for name in names[: names.index(group)])
    return slice(first, first + WIDTHS[group])


def step_seconds(samples: Samples) -> Integers:
    """The timeline seconds that get a row; the last is the ride's latest."""
    last = int(samples.timeline_index[-1])
    return np.arange(last % STEP_S, last + 1, STEP_S)


def recorded_steps(samples: Samples, sport: str) -> Steps:
    """A finished ride, whose own road and power serve as the course and the plan."""
    return steps(samples, sport, Road.of(samples), NO_PLAN)


def stored_steps(sport: str, stored: StoredSamples) -> Steps:
    return recorded_steps(stored.load(), sport)


def steps(samples: Samples, sport: str, road: Road | None, plan_w: Floats) -> Steps:
    """`plan_w` holds the power of each second after the last sample."""
    at = step_seconds(samples)

    def per_step(values: Floats) -> Floats:
        return _step_means(np.append(np.full(STEP_S - 1 - at[0], np.nan), values))

    measured_bpm, paused = samples.on_timeline("heart_rate_bpm"), np.ones(at[-1] + 1)
    paused[samples.timeline_index] = 0
    heart_bpm, distance_m = held(measured_bpm), held(samples.on_timeline("distance_m"))
    step_bpm = per_step(heart_bpm)
    power_w = _from_first_reading(per_step(np.append(samples.on_timeline("power_w", paused=0), plan_w)))
    power_lags_w = _recent(power_w, POWER_LAGS_S)
    travelled_m_s = _rate(distance_m, FASTEST_M_S)
    measured_m_s = samples.on_timeline("speed_m_s", paused=0)
    speed_m_s = _from_first_reading(per_step(np.where(np.isnan(travelled_m_s), measured_m_s, travelled_m_s)))
    gradient_pct = _gradient_pct(per_step(_rate(held(samples.on_timeline("altitude_m")), 3)), speed_m_s)
    while_moving = np.where(speed_m_s < MOVING_M_S, np.nan, 1)
    flat_paces_m_s = _recent(while_moving * speed_m_s * slowness(np.nan_to_num(gradient_pct)), FLAT_PACE_LAGS_S)
    later = np.arange(len(at))[:, None] + np.array(HORIZONS_S) // STEP_S
    table = [
        heart_bpm[at],
        np.fmax.accumulate(heart_bpm)[at],
        *_recent(step_bpm, HEART_LAGS_S),
        *_recent(while_moving * step_bpm, MOVING_HEART_LAGS_S),
        *power_lags_w[:, : len(at)],
        *_recent(_from_first_reading(per_step(samples.on_timeline("cadence_rpm", paused=0))), CADENCE_LAGS_S),
        *_recent(speed_m_s, SPEED_LAGS_S),
        *flat_paces_m_s,
        *_recent(np.heaviside(MOVING_M_S - speed_m_s, 0), STOPPED_LAGS_S),
        *_recent(while_moving * steepness(gradient_pct), SLOPE_LAGS_S),
        paused[at],
        lagged(per_step(1.0 * np.isnan(measured_bpm)), 20 / STEP_S),
        np.full(len(at), sport == "running"),
        *(-np.expm1(-at / lag_s) for lag_s in RIDDEN_LAGS_S),
        *ahead(road, distance_m[at], np.fmax(flat_paces_m_s[0], SLOWEST_PACE_M_S)).T,
        *np.stack([_at(lag_w, later) for lag_w in power_lags_w[: len(PLAN_LAGS_S)]], axis=2).reshape(len(at), -1).T,
        *np.where(np.isnan(measured_bpm[at]), np.nan, _at(measured_bpm[at], later.T)),
    ]
    return np.ascontiguousarray(np.array(table, dtype=np.float32).T)


def without_plan(ride: Steps) -> Steps:
    unplanned = ride.copy()
    unplanned[:, columns("plan")] = np.nan
    return unplanned


def _step_means(values: Floats) -> Floats:
    """Of the known values in each full step."""
    by_step = values[: len(values) // STEP_S * STEP_S].reshape(-1, STEP_S).T.copy()
    known = ~np.isnan(by_step)
    with np.errstate(invalid="ignore"):
        return np.where(known, by_step, 0).sum(axis=0) / known.sum(axis=0)


def _recent(values: Floats, lags_s: tuple[int, ...]) -> Floats:
    return recent_means(values, [lag_s / STEP_S for lag_s in lags_s])


def _from_first_reading(values: Floats) -> Floats:
    """Zeros before it may be those of a sensor that is not there."""
    return np.where(np.logical_or.accumulate(values > 0), values, np.nan)


def _gradient_pct(climb_m_s: Floats, speed_m_s: Floats) -> Floats:
    (climb_m_s,), (speed_m_s,) = (_recent(values, (12,)) for values in (climb_m_s, speed_m_s))
    return np.clip(100 * climb_m_s / np.maximum(speed_m_s, MOVING_M_S), -STEEPEST_PCT, STEEPEST_PCT)


def _at(values: Floats, rows: Integers) -> Floats:
    return np.append(values, np.nan)[np.minimum(rows, len(values))]


def _rate(values: Floats, limit: float) -> Floats:
    return np.clip(np.diff(values, prepend=np.nan), -limit, limit)
