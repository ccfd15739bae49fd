"""A ride as the network reads it: one row every five seconds, in physical units, with NaN for what is unknown."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import held, lagged, recent_mean

STEP_S = 5
HORIZONS_S = (30, 60, 120, 180, 300, 450, 600)
HEART_LAGS_S = (10, 30, 120, 600, 3600)
PLAN_LAGS_S = (15, 45, 120)
POWER_LAGS_S = (*PLAN_LAGS_S, 4, 600, 3600)
ROAD_EDGES_M = (-100, 0, 100, 250, 500, 1000, 2000, 4000)
COURSE_GRID_M = 10
SLOWEST_PACE_M_S = 2
WIDTHS = {
    "heart": 2 + len(HEART_LAGS_S),
    "power": len(POWER_LAGS_S),
    "cadence": 2,
    "speed": 3,
    "climb": 2,
    "state": 4,
    "road": len(ROAD_EDGES_M) - 1 + 2 * len(HORIZONS_S),
    "plan": len(HORIZONS_S) * len(PLAN_LAGS_S),
    "target": len(HORIZONS_S),
}

Steps = NDArray[np.float32]


@dataclass(frozen=True)
class Course:
    """The road by distance. Indexed by time it would tell the network how fast the rider is going to ride."""

    distance_m: Floats
    altitude_m: Floats

    @classmethod
    def through(cls, distance_m: Floats, altitude_m: Floats) -> "Course | None":
        known = np.isfinite(distance_m + altitude_m)
        return cls(np.maximum.accumulate(distance_m[known]), altitude_m[known]) if known.sum() > 1 else None

    def gradient_percent(self, from_m: Floats, to_m: Floats) -> Floats:
        from_m, to_m = (np.round(at_m / COURSE_GRID_M) * COURSE_GRID_M for at_m in (from_m, to_m))
        before_m = np.interp(from_m, self.distance_m, self.altitude_m)
        after_m = np.interp(to_m, self.distance_m, self.altitude_m, left=np.nan, right=np.nan)
        return np.clip(100 * (after_m - before_m) / (to_m - from_m), -25, 25)


def columns(group: str) -> slice:
    names = list(WIDTHS)
    first = sum(WIDTHS[name] for name in names[: names.index(group)])
    return slice(first, first + WIDTHS[group])


def step_seconds(samples: Samples) -> NDArray[np.int64]:
    """The timeline seconds that get a row; the last is the ride's latest."""
    last = int(samples.timeline_index[-1])
    return np.arange(last % STEP_S, last + 1, STEP_S)


def recorded_steps(samples: Samples, sport: str) -> Steps:
    """A finished ride, whose own road and power serve as the course and the plan."""
    return steps(samples, sport, Course.through(samples["distance_m"], samples["altitude_m"]), np.empty(0))


def steps(samples: Samples, sport: str, course: Course | None, plan_w: Floats) -> Steps:
    """`plan_w` holds the power of each second after the last sample."""
    at = step_seconds(samples)
    ahead = at[:, None] + HORIZONS_S
    measured_bpm = samples.on_timeline("heart_rate_bpm")
    heart_bpm = held(measured_bpm)
    power_w = np.append(samples.on_timeline("power_w", paused=0), plan_w)
    power_w[~np.logical_or.accumulate(power_w > 0)] = np.nan
    power_lags_w = [recent_mean(power_w, lag_s) for lag_s in POWER_LAGS_S]
    planned_w = np.stack([_at(values, ahead) for values in power_lags_w[: len(PLAN_LAGS_S)]], axis=2)
    distance_m = held(samples.on_timeline("distance_m"))
    speed_m_s = _rate(distance_m, 30) if "distance_m" in samples else samples.on_timeline("speed_m_s", paused=0)
    cadence_rpm = samples.on_timeline("cadence_rpm", paused=0 if "cadence_rpm" in samples else np.nan)
    paused = np.ones(len(heart_bpm))
    paused[samples.timeline_index] = 0
    history = [
        heart_bpm,
        np.fmax.accumulate(heart_bpm),
        *(recent_mean(heart_bpm, lag_s) for lag_s in HEART_LAGS_S),
        *power_lags_w,
        *(recent_mean(cadence_rpm, lag_s) for lag_s in (4, 30)),
        *(recent_mean(speed_m_s, lag_s) for lag_s in (4, 30, 120)),
        *(recent_mean(_rate(held(samples.on_timeline("altitude_m")), 3), lag_s) for lag_s in (10, 45)),
        paused,
        lagged(1.0 * np.isnan(measured_bpm), 20),
        1 - np.exp(-np.arange(len(paused)) / 900),
        np.full(len(paused), sport == "running"),
    ]
    pace_m_s = recent_mean(np.where(speed_m_s > 1, speed_m_s, np.nan), 120)[at]
    road = _road(course, distance_m[at], np.fmax(pace_m_s, SLOWEST_PACE_M_S))
    target_bpm = np.where(np.isnan(measured_bpm[at, None]), np.nan, _at(measured_bpm, ahead))
    return np.column_stack(
        [*(values[at] for values in history), road, planned_w.reshape(len(at), -1), target_bpm]
    ).astype(np.float32)


def _at(values: Floats, seconds: NDArray[np.int64]) -> Floats:
    return np.append(values, np.nan)[np.minimum(seconds, len(values))]


def _rate(values: Floats, limit: float) -> Floats:
    return np.clip(np.diff(values, prepend=np.nan), -limit, limit)


def _road(course: Course | None, distance_m: Floats, pace_m_s: Floats) -> Floats:
    if course is None:
        return np.full((len(distance_m), WIDTHS["road"]), np.nan)
    here_m, pace_m_s, horizons_s = distance_m[:, None], pace_m_s[:, None], np.array(HORIZONS_S)
    edges_m, reached_m = here_m + ROAD_EDGES_M, here_m + pace_m_s * horizons_s
    # The further ahead, the less sure the position, so the wider the stretch.
    stretch_m = pace_m_s * (20 + 0.3 * horizons_s)
    return np.column_stack(
        [
            course.gradient_percent(edges_m[:, :-1], edges_m[:, 1:]),
            course.gradient_percent(here_m, reached_m),
            course.gradient_percent(reached_m - stretch_m, reached_m),
        ]
    )
