"""Heart rate at a reference power: the slow change that the adapting model takes out of the drift.

Every day is measured against one and the same model, so that a change is the athlete's and not the model's.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from math import pi, sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.drift.days import Day
from physiology.methods.drift.fits import BAND_SDS
from physiology.methods.drift.learning import Personal
from physiology.methods.drift.steady import SETTLED_S
from physiology.methods.drift.sums import residuals_bpm

TREND_DAYS = 90
MIN_DAYS_AT_EACH_END, MIN_SPAN_DAYS = 4, 42
CLEAR_BPM, CLEAR_MARGINS = 3, 1.5
SMOOTHING_DAYS = 12
# Neighbouring days err alike, which widens every interval over days by about this much.
RUNS_FACTOR = 1.5
FURTHEST_BPM = 12


class Change(NamedTuple):
    since: date
    bpm: float
    margin_bpm: float

    @property
    def is_clear(self) -> bool:
        return abs(self.bpm) >= max(CLEAR_BPM, CLEAR_MARGINS * self.margin_bpm)


def reference_bpm(model: Personal, means: Floats, power_w: float) -> Floats:
    """For each day's means: the heart rate that this steady power would have cost, in usual conditions."""
    return residuals_bpm(means, model.weights) + model.fit().steady(power_w, SETTLED_S).bpm


def smoothed_bpm(ordinals: Floats, values_bpm: Floats) -> tuple[Floats, Floats]:
    """At each day, a mean over the weeks around it and half the width of its 80% interval."""
    at = (ordinals - ordinals[0]).astype(int)
    kernel = np.exp(-0.5 * (np.arange(-3 * SMOOTHING_DAYS, 3 * SMOOTHING_DAYS + 1) / SMOOTHING_DAYS) ** 2)

    def around(values: Floats, weights: Floats) -> Floats:
        return np.convolve(np.bincount(at, values), weights)[at + len(kernel) // 2]

    total = around(ones := np.ones(len(at)), kernel)
    rough_bpm = around(values_bpm, kernel) / total
    off_bpm = (values_bpm - rough_bpm).clip(-FURTHEST_BPM, FURTHEST_BPM)
    sd_bpm = sqrt((off_bpm @ off_bpm + FURTHEST_BPM**2) / len(at))
    margins_bpm = BAND_SDS * RUNS_FACTOR * sd_bpm * np.sqrt(around(ones, kernel**2)) / total
    return around(rough_bpm + off_bpm, kernel) / total, margins_bpm


def changes(days: Sequence[Day]) -> Iterator[Change | None]:
    """As known on each day: the change over the months before it, but not across a step from a new power meter."""
    ordinals, means, same_meter_since = [day.date.toordinal() for day in days], np.array([d.means for d in days]), 0
    for last, day in enumerate(days):
        if day.verdict and day.verdict.meter_step:
            same_meter_since = day.verdict.meter_step.date.toordinal()
        first = bisect_left(ordinals, max(ordinals[last] - TREND_DAYS, same_meter_since))
        third_days = (ordinals[last] - ordinals[first]) / 3
        then = slice(first, bisect_right(ordinals, ordinals[first] + third_days))
        now = slice(bisect_left(ordinals, ordinals[last] - third_days), last + 1)
        if 3 * third_days < MIN_SPAN_DAYS or min(len(ordinals[then]), len(ordinals[now])) < MIN_DAYS_AT_EACH_END:
            yield None
        else:
            levels_bpm = (residuals_bpm(means[part], day.after.model.weights).tolist() for part in (then, now))
            yield _change(days[(then.start + then.stop) // 2].date, *levels_bpm)


def _change(since: date, then_bpm: Sequence[float], now_bpm: Sequence[float]) -> Change:
    """Between medians, which a week's illness or a faulty strap hardly moves."""
    before_bpm, after_bpm = median(then_bpm), median(now_bpm)
    off_bpm = [abs(bpm - before_bpm) for bpm in then_bpm] + [abs(bpm - after_bpm) for bpm in now_bpm]
    # For a normal spread, this is the standard error of a difference of medians.
    error_bpm = pi / 2 * fmean(np.minimum(off_bpm, FURTHEST_BPM).tolist()) * sqrt(1 / len(then_bpm) + 1 / len(now_bpm))
    return Change(since, after_bpm - before_bpm, BAND_SDS * RUNS_FACTOR * error_bpm)
