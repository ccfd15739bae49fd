"""Drift, day by day. Nothing on or after a day shapes the model that it is measured against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import hypot
from statistics import median
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.drift import alerts
from physiology.methods.drift.conditions import Conditions
from physiology.methods.drift.learning import MIN_LEARNT_S, Learnt, Lesson, Personal
from physiology.methods.drift.scoring import Score, score
from physiology.methods.drift.sums import RideSums

TYPICAL_MISFIT_BPM = 5.0


class Outing(NamedTuple):
    sums: RideSums
    conditions: Conditions = Conditions()
    power_meter: str = ""
    perceived_effort: int | None = None
    weighted_power_w: float = 0.0


@dataclass(frozen=True)
class Day:
    date: date
    # After this day
    learnt: Learnt
    model: Personal
    # Of (conditions, terms, heart rate)
    means: Floats
    # None for a ride whose heart rate does not follow the effort, and for all while too little has been learnt
    ride_drifts_bpm: list[float | None]
    verdict: alerts.Verdict | None
    # The latest days that have a drift, up to and with this one
    readings: Sequence[alerts.Reading]


def judge_days(history: Mapping[date, Sequence[Outing]]) -> list[Day]:
    days: list[Day] = []
    for day in sorted(history):
        if judged := judge_day(days[-1] if days else None, day, history[day]):
            days.append(judged)
    return days


def judge_day(before: Day | None, day: date, outings: Sequence[Outing]) -> Day | None:
    """None if the heart rate follows the effort in none of its rides."""
    learnt, readings = (before.learnt, before.readings) if before else (Learnt.nothing(), [])
    model, is_ready = before.model if before else learnt.personal(0), learnt.scored_s >= MIN_LEARNT_S
    scores = [score(model.fit(outing.conditions.warmth), outing.sums) for outing in outings]
    if not (used := [(outing, found) for outing, found in zip(outings, scores, strict=True) if found]):
        return None
    total_s, verdict = sum(found.worth_s for _, found in used), None
    shares = [found.worth_s / total_s for _, found in used]
    if is_ready:
        readings = [*readings[-alerts.REMEMBERED_DAYS :], _reading(model, day, used, shares)]
        verdict = alerts.judge(readings)
    lessons = [_lesson(model, outing, found, is_ready) for outing, found in used]
    learnt = learnt.after(day, lessons)
    return Day(
        date=day,
        learnt=learnt,
        model=learnt.personal(_error_sd_bpm(readings, verdict)),
        means=np.dot(shares, [lesson.means for lesson in lessons]),
        ride_drifts_bpm=[found.level.bpm if found and is_ready else None for found in scores],
        verdict=verdict,
        readings=readings,
    )


def _lesson(model: Personal, outing: Outing, found: Score, is_ready: bool) -> Lesson:
    sums = outing.sums
    means = np.concatenate([model.columns(outing.conditions), sums.worth_s @ sums.means / sums.worth_s.sum()])
    if not is_ready:
        return Lesson(sums, means, 0, 0)
    return Lesson(sums, means, means[-1] - means[:-1] @ model.weights, found.misfit_bpm)


def _reading(
    model: Personal, day: date, used: Sequence[tuple[Outing, Score]], shares: Sequence[float]
) -> alerts.Reading:
    rows = [(*found.level, found.misfit_bpm, *model.explained_bpm(outing.conditions)) for outing, found in used]
    drift_bpm, margin_bpm, misfit_bpm, heat_bpm, indoor_bpm = np.dot(shares, rows).tolist()
    main = used[shares.index(max(shares))][0]
    rated = [outing for outing, _ in used if outing.perceived_effort]
    hardest = max(rated, key=lambda outing: outing.perceived_effort or 0, default=main)
    return alerts.Reading(
        date=day,
        drift_bpm=drift_bpm,
        margin_bpm=margin_bpm,
        misfit_bpm=misfit_bpm,
        heat_bpm=heat_bpm,
        indoor_bpm=indoor_bpm,
        unexplained_bpm=drift_bpm - heat_bpm - indoor_bpm,
        power_meter=main.power_meter,
        perceived_effort=hardest.perceived_effort,
        weighted_power_w=hardest.weighted_power_w,
    )


def _error_sd_bpm(readings: Sequence[alerts.Reading], verdict: alerts.Verdict | None) -> float:
    """A fit flatters its own rides, so the band comes from the errors that were made on unseen days."""
    misfit_bpm = median([TYPICAL_MISFIT_BPM, *(reading.misfit_bpm for reading in readings)])
    return hypot(misfit_bpm, verdict.spread_bpm if verdict else alerts.TYPICAL_SPREAD_BPM)
