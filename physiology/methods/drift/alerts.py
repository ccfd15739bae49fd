"""Judging a day's drift against the athlete's own earlier days."""

from collections.abc import Sequence
from datetime import date
from math import copysign, sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from physiology.methods.drift.fits import BAND_SDS

REMEMBERED_DAYS = 60
# The spread assumed for a new athlete, and how many days of their own it is worth
TYPICAL_SPREAD_BPM, TYPICAL_SPREAD_DAYS = 5.0, 4
# A day counts towards the spread as at most this many times the median day.
FURTHEST_MEDIANS = 3.7
ALERT_DAYS = 3
# Riding days further apart than this are not one episode.
ALERT_SPAN_DAYS = 21
# The least mean of an episode: in bpm, and in units of the athlete's spread
RISE, FALL = (4.0, 0.8), (8.0, 1.6)
# The middle day must reach this share of it, so that one freak day raises no alert.
MIDDLE_DAY_SHARE = 0.6
# With a wider spread than this, even a rise of the size that illness brings is lost in it, and
# only a change as large as a fall must be raises an alert.
TOO_VARIABLE_BPM = 9.0
# Perceived effort is high if it is this far above that of the rated days nearest in power.
HARDER_POINTS, COMPARED_DAYS = 1.5, 5
MIN_RATED_DAYS, HARD_POINTS = 3, 7
# A step is pointed out for this many days with the new meter, and for as long as its alert lasts.
STEP_DAYS, LEAST_STEP_BPM = 10, 3.0


class Reading(NamedTuple):
    date: date
    drift_bpm: float
    margin_bpm: float
    misfit_bpm: float
    heat_bpm: float
    indoor_bpm: float
    unexplained_bpm: float
    power_meter: str
    perceived_effort: int | None
    weighted_power_w: float


class Step(NamedTuple):
    date: date
    bpm: float


class Verdict(NamedTuple):
    # The latest days, ending with this one
    readings: Sequence[Reading]
    # What normal is: the days before the episode, or before the run of alerts that it continues
    earlier: Sequence[Reading]
    # The standard deviation of their unexplained drift
    spread_bpm: float
    is_too_variable: bool
    episode: Sequence[Reading]
    # The episode's means; None unless it has three days
    recent_bpm: float | None
    recent_explained_bpm: float | None
    alert: str | None
    # None if the perceived efforts do not say
    felt_hard: bool | None
    meter_step: Step | None

    @property
    def reading(self) -> Reading:
        return self.readings[-1]

    @property
    def normal_bpm(self) -> float:
        return BAND_SDS * self.spread_bpm


def judge(before: Verdict | None, today: Reading) -> Verdict:
    readings = [*(before.readings[1 - REMEMBERED_DAYS - ALERT_DAYS :] if before else ()), today]
    episode = [day for day in readings[-ALERT_DAYS:] if (today.date - day.date).days <= ALERT_SPAN_DAYS]
    run = before if before and before.alert and len(episode) == ALERT_DAYS else None
    earlier = run.earlier if run else readings[: -len(episode)]
    (spread_bpm, scatter_bpm), felt_hard = _spreads_bpm(earlier), _felt_hard(episode, earlier)
    is_too_variable, recent_bpm, explained_bpm, alert = scatter_bpm > TOO_VARIABLE_BPM, None, None, None
    if len(episode) == ALERT_DAYS:
        weights = [1 / (spread_bpm**2 + (day.margin_bpm / BAND_SDS) ** 2) for day in episode]
        recent_bpm = fmean([day.drift_bpm for day in episode], weights)
        explained_bpm = fmean([day.heat_bpm + day.indoor_bpm for day in episode], weights)
        is_worrying = recent_bpm > explained_bpm or felt_hard
        least_bpm, least_spreads = RISE if is_worrying and not is_too_variable else FALL
        alert = _alert(episode, recent_bpm - explained_bpm, max(least_bpm, least_spreads * spread_bpm))
    is_same_step = run and alert == run.alert and today.power_meter == run.reading.power_meter
    step = _meter_step(readings, spread_bpm) or (run.meter_step if run and is_same_step else None)
    return Verdict(
        readings, earlier, spread_bpm, is_too_variable, episode, recent_bpm, explained_bpm, alert, felt_hard, step
    )


def _spreads_bpm(days: Sequence[Reading]) -> tuple[float, float]:
    """Around zero, and around the days' own mean: an athlete who is getting fitter is not for that hard to judge."""
    if not days:
        return TYPICAL_SPREAD_BPM, TYPICAL_SPREAD_BPM
    drifts_bpm = np.array([day.unexplained_bpm for day in days])
    furthest_bpm = FURTHEST_MEDIANS * max(median(np.abs(drifts_bpm).tolist()), 1)
    drifts_bpm = drifts_bpm.clip(-furthest_bpm, furthest_bpm)
    mean_square, own_share = drifts_bpm @ drifts_bpm / len(days), len(days) / (len(days) + TYPICAL_SPREAD_DAYS)
    spread_bpm, scatter_bpm = (
        own_share * sqrt(abs(variance)) + (1 - own_share) * TYPICAL_SPREAD_BPM
        for variance in (mean_square, mean_square - (drifts_bpm.sum() / len(days)) ** 2)
    )
    return spread_bpm, scatter_bpm


def _alert(episode: Sequence[Reading], mean_bpm: float, bar_bpm: float) -> str | None:
    # If all three days were unlike anything learnt, their own margins set the bar.
    bar_bpm = copysign(max(bar_bpm, min(day.margin_bpm for day in episode)), mean_bpm)
    if mean_bpm / bar_bpm < 1 or median(day.unexplained_bpm for day in episode) / bar_bpm < MIDDLE_DAY_SHARE:
        return None
    return "high" if mean_bpm > 0 else "low"


def _felt_hard(episode: Sequence[Reading], earlier: Sequence[Reading]) -> bool | None:
    if not (own := _ratings(episode)):
        return None
    if len(rated := _ratings(earlier)) < MIN_RATED_DAYS:
        return fmean(points for _, points in own) >= HARD_POINTS or None

    def usual_points(power_w: float) -> float:
        return median(points for _, points in sorted(rated, key=lambda day: abs(day[0] - power_w))[:COMPARED_DAYS])

    return fmean(points - usual_points(power_w) for power_w, points in own) >= HARDER_POINTS


def _ratings(days: Sequence[Reading]) -> list[tuple[float, int]]:
    return [(day.weighted_power_w, day.perceived_effort) for day in days if day.perceived_effort]


def _meter_step(readings: Sequence[Reading], spread_bpm: float) -> Step | None:
    if not (meter := readings[-1].power_meter):
        return None
    own = [at for at, day in enumerate(readings) if day.power_meter == meter]
    before = readings[max(own[0] - STEP_DAYS, 0) : own[0]]
    if not (2 <= len(own) <= STEP_DAYS and len(before) >= ALERT_DAYS):
        return None
    step_bpm = median(readings[at].unexplained_bpm for at in own) - median(day.unexplained_bpm for day in before)
    margin_bpm = BAND_SDS * spread_bpm * sqrt(1 / len(own) + 1 / len(before))
    return Step(readings[own[0]].date, step_bpm) if abs(step_bpm) >= max(LEAST_STEP_BPM, margin_bpm) else None
