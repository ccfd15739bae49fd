"""Heart rate at a reference power: the slow change that the adapting model takes out of the drift.

Every day is measured against one and the same model, so that a change is the athlete's and not the model's.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from math import sqrt
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.drift.days import Day
from physiology.methods.drift.fits import BAND_SDS
from physiology.methods.drift.learning import Personal
from physiology.methods.drift.steady import SETTLED_S

TREND_DAYS = 90
MIN_RIDING_DAYS, MIN_SPAN_DAYS = 10, 42
SMOOTHING_DAYS = 12
# Neighbouring days err alike, which widens every interval over days by about this much.
RUNS_FACTOR = 1.5
FURTHEST_BPM = 12


class Change(NamedTuple):
    since: date
    bpm: float
    margin_bpm: float


def reference_bpm(model: Personal, means: Floats, power_w: float) -> Floats:
    """For each day's means: the heart rate that this steady power would have cost, in usual conditions."""
    return _levels_bpm(model, means) + model.fit().steady(power_w, SETTLED_S).bpm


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
        rows = slice(bisect_left(ordinals, max(ordinals[last] - TREND_DAYS, same_meter_since)), last + 1)
        if len(ordinals[rows]) < MIN_RIDING_DAYS or ordinals[last] - ordinals[rows.start] < MIN_SPAN_DAYS:
            yield None
        else:
            yield Change(days[rows.start].date, *_line_bpm(ordinals[rows], _levels_bpm(day.model, means[rows])))


def _levels_bpm(model: Personal, means: Floats) -> Floats:
    return means @ np.append(-model.weights, 1)


def _line_bpm(ordinals: Sequence[int], levels_bpm: Floats) -> tuple[float, float]:
    """A straight line's rise from the first day to the last, and its margin. Freak days are pulled in first."""
    count = len(ordinals)
    share = (np.array(ordinals) - sum(ordinals) / count) / (ordinals[-1] - ordinals[0])
    slope = share / (share @ share)
    line_bpm = levels_bpm.sum() / count + share * (slope @ levels_bpm)
    off_bpm = (levels_bpm - line_bpm).clip(-FURTHEST_BPM, FURTHEST_BPM)
    margin_bpm = BAND_SDS * RUNS_FACTOR * sqrt(off_bpm @ off_bpm / (count - 2) * (slope @ slope))
    return float(slope @ (line_bpm + off_bpm)), margin_bpm
