"""VO2max over time, from hard efforts on the road and maximal lab tests.

It is a random walk. A lab test measures it; an effort measures it times a factor of the athlete's own, such as the
error of their power meter. The tests reveal that factor, and so anchor the whole curve.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import window_means
from physiology.methods.drift.fits import BAND_SDS

EFFORT_S, SETTLED_S = 180, 60
# Of the reserve between resting and maximum heart rate, which is about the share of VO2max in use
HARD_SHARE = 0.85
# Standard deviations as shares of VO2max. Those of an effort and of the factor were measured in the lab; the rest are
# assumed.
DAILY_SD, LAB_SD, EFFORT_SD, FACTOR_SD, UNKNOWN_SD = 0.004, 0.03, 0.055, 0.1, 1.0
# Efforts within days of each other err alike, so each week counts once.
WEEK_DAYS = 7


class Stretch(NamedTuple):
    vo2_ml_min: float
    heart_rate_bpm: float


class Reading(NamedTuple):
    # As an ordinal
    day: int
    vo2max_ml_min: float
    is_lab: bool


def hardest_stretch(samples: Samples, vo2_ml_min: Floats) -> Stretch | None:
    """The last minute of the three with the most VO2, so that a sprint is not taken for an effort."""
    usable_ml_min = np.full(samples.timeline_index[-1] + 1, np.nan)
    usable_ml_min[samples.timeline_index] = vo2_ml_min + 0 * (samples["power_w"] + samples["heart_rate_bpm"])
    means_ml_min = window_means(np.nan_to_num(usable_ml_min), EFFORT_S)
    if not means_ml_min.any():
        return None
    end = int(means_ml_min.argmax()) + EFFORT_S
    last = np.array([usable_ml_min, samples.on_timeline("heart_rate_bpm")])[:, end - SETTLED_S : end]
    known = np.isfinite(last[0])
    return Stretch(*last[:, known].mean(axis=1).tolist()) if known.mean() > 0.8 else None


def shown_ml_min(vo2_ml_min: float, heart_rate_bpm: float, resting_bpm: float, max_bpm: float) -> float | None:
    """The VO2max that a stretch shows, or None if it was not hard."""
    share = (heart_rate_bpm - resting_bpm) / max(max_bpm - resting_bpm, 1)
    return vo2_ml_min / min(share, 1) if share >= HARD_SHARE else None


def weekly(readings: Sequence[Reading]) -> list[Reading]:
    """Every lab test, and the best effort of each week, oldest first."""
    best = {
        reading.day // WEEK_DAYS: reading
        for reading in sorted(readings, key=lambda r: r.vo2max_ml_min)
        if not reading.is_lab
    }
    return sorted([*best.values(), *(reading for reading in readings if reading.is_lab)])


def curve_ml_min(readings: Sequence[Reading], days: Sequence[int]) -> Floats:
    """Rows of the low end of the 80% interval, the estimate and the high end, on these days."""
    day, values_ml_min, is_lab = np.array(readings).T
    first, wanted, logs = min(day.min(), min(days)), np.array(days), np.log(values_ml_min)

    def walk(one: Floats, other: Floats) -> Floats:
        return UNKNOWN_SD**2 + DAILY_SD**2 * (np.minimum(one, other) - first)

    noise = FACTOR_SD**2 * np.outer(1 - is_lab, 1 - is_lab) + np.diag(np.where(is_lab, LAB_SD, EFFORT_SD) ** 2)
    across = walk(day[:, None], wanted)
    weights = np.linalg.solve(walk(day[:, None], day) + noise, across)
    middle = logs.mean() + (logs - logs.mean()) @ weights
    reach = BAND_SDS * np.sqrt(walk(wanted, wanted) - (across * weights).sum(axis=0))
    return np.exp([middle - reach, middle, middle + reach])
