"""Summary figures of a ride or a lab test. A figure whose input is missing is None."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import median_filter

from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import window_means

WEIGHTED_POWER_WINDOW_S = 30
PEAK_VO2_WINDOW_S = 20
RESET_M, LONGEST_STEP_M = 100, 10_000


def ride_summary(samples: Samples) -> dict[str, float | None]:
    return {
        "timer_s": len(samples),
        "elapsed_s": int(samples.time_s[-1] - samples.time_s[0]) + 1,
        "distance_m": _of(samples["distance_m"], _counted_m) or _of(samples["speed_m_s"], np.sum),
        "mean_hr_bpm": _of(samples["heart_rate_bpm"], np.mean),
        "max_hr_bpm": _of(samples["heart_rate_bpm"], np.max),
        "mean_power_w": _of(samples["power_w"], np.mean),
        "weighted_power_w": weighted_power_w(samples["power_w"]),
    }


def lab_summary(samples: Samples) -> dict[str, float | None]:
    return {
        "duration_s": int(samples.time_s[-1] - samples.time_s[0]),
        "peak_vo2_ml_min": _of(window_means(samples.on_timeline("vo2_ml_min"), PEAK_VO2_WINDOW_S), np.max),
        "peak_power_w": _of(samples["power_w"], np.max),
        "peak_hr_bpm": _of(samples["heart_rate_bpm"], np.max),
    }


def weighted_power_w(power_w: Floats) -> float | None:
    """Windows run across pauses and dropouts, which are left out and not counted as zeros."""
    means_w = window_means(power_w[~np.isnan(power_w)], WEIGHTED_POWER_WINDOW_S)
    return _of(means_w, lambda values: np.mean(values**4) ** 0.25)


def _counted_m(counter_m: Floats) -> np.floating:
    """The median drops single bad readings. A long step back is a reset; one forwards may be a tunnel's end."""
    steps_m = np.diff(median_filter(counter_m, 5, mode="nearest"))
    return steps_m[(steps_m > -RESET_M) & (steps_m < LONGEST_STEP_M)].sum()


def _of(values: Floats, reduce: Callable[[Floats], np.floating]) -> float | None:
    present = values[~np.isnan(values)]
    return round(float(reduce(present)), 1) if len(present) else None
