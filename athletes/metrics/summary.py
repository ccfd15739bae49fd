"""Summary figures of a ride. A figure whose input is missing is None."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from athletes.recordings.cleaning import counted_steps_m
from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import window_means

WEIGHTED_POWER_WINDOW_S = 30
# An hour, less the dropouts that any ride has
MIN_DECOUPLING_S = 3300


def ride_summary(samples: Samples) -> dict[str, Any]:
    power_w, heart_bpm = samples["power_w"], samples["heart_rate_bpm"]
    return {
        **_stretch_summary(samples, samples["distance_m"]),
        "elapsed_s": int(samples.time_s[-1] - samples.time_s[0]) + 1,
        "moving_s": _moving_s(samples),
        "heart_rate_s": int(np.isfinite(heart_bpm).sum()),
        "power_s": int(np.isfinite(power_w).sum()),
        "max_power_w": reduced(power_w, np.max),
        "work_kj": reduced(power_w / 1000, np.sum),
        "halves_decoupling_pct": decoupling_pct(power_w, heart_bpm),
    }


def laps(samples: Samples, starts_s: Sequence[float]) -> list[dict[str, Any]]:
    """`starts_s` are those of the second and later laps."""
    edges = np.unique([0, *np.searchsorted(samples.time_s, starts_s), len(samples)]).tolist()
    return [stretch(samples, slice(first, end)) for first, end in pairwise(edges)]


def stretch(samples: Samples, rows: slice) -> dict[str, Any]:
    # With the counter's second before, so that the laps' distances add up to the ride's
    counter_m = samples["distance_m"][max(rows.start - 1, 0) : rows.stop]
    return {"time_s": int(samples.time_s[rows.start]), **_stretch_summary(samples.part(rows), counter_m)}


def _stretch_summary(samples: Samples, counter_m: Floats) -> dict[str, Any]:
    return {
        "timer_s": len(samples),
        "distance_m": reduced(counter_m, lambda known_m: counted_steps_m(known_m).sum())
        or reduced(samples["speed_m_s"], np.sum),
        "mean_hr_bpm": reduced(samples["heart_rate_bpm"], np.mean),
        "max_hr_bpm": reduced(samples["heart_rate_bpm"], np.max),
        "mean_power_w": reduced(samples["power_w"], np.mean),
        "weighted_power_w": weighted_power_w(samples["power_w"]),
    }


def weighted_power_w(power_w: Floats) -> float | None:
    """Windows run across pauses and dropouts, which are left out and not counted as zeros."""
    means_w = window_means(power_w[~np.isnan(power_w)], WEIGHTED_POWER_WINDOW_S)
    return reduced(means_w, lambda values: np.mean(np.square(values * values)) ** 0.25, decimals=2)


def decoupling_pct(power_w: Floats, heart_bpm: Floats) -> float | None:
    """How much less power a heartbeat gave in the second half than in the first."""
    both = np.isfinite(power_w + heart_bpm)
    if both.sum() < MIN_DECOUPLING_S:
        return None
    halves = zip(np.array_split(power_w[both], 2), np.array_split(heart_bpm[both], 2), strict=True)
    first, second = (float(half_w.mean() / half_bpm.mean()) for half_w, half_bpm in halves)
    return round(100 * (first - second) / first, 2) if first else None


def _moving_s(samples: Samples) -> int | None:
    if not samples.channels.keys() & {"speed_m_s", "cadence_rpm", "distance_m"}:
        return None
    speed_m_s = samples["speed_m_s"] if "speed_m_s" in samples else np.diff(samples["distance_m"], prepend=0)
    return int(((speed_m_s > 0) | (samples["cadence_rpm"] > 0)).sum())


def reduced(values: Floats, reduce: Callable[[Floats], np.floating], decimals: int = 1) -> float | None:
    present = values[~np.isnan(values)]
    return round(float(reduce(present)), decimals) if len(present) else None
