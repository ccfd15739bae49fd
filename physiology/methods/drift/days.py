"""Drift, day by day. Nothing on or after a day shapes the model that it is measured against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import hypot
from statistics import median
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.drift import alerts
from physiology.methods.drift.conditions import Conditions
from physiology.methods.drift.learning import EFFECTS, PRIOR_BPM, Learnt, Lesson, Personal
from physiology.methods.drift.scoring import Score, follows_effort, score
from physiology.methods.drift.sums import RideSums

TYPICAL_MISFIT_BPM = 5.0
# An illness that sends someone indoors must not teach the model that this explains it.
EFFECTS_WAIT = timedelta(days=14)


class Outing(NamedTuple):
    sums: RideSums
    conditions: Conditions = Conditions()
    power_meter: str = ""
    perceived_effort: int | None = None
    weighted_power_w: float = 0.0


class Memory(NamedTuple):
    """All that the days so far hand on to the next."""

    learnt: Learnt
    model: Personal
    # The weights of heat and of riding indoors after each recent day, the one in use first
    effects_bpm: Sequence[tuple[date, Floats]]
    # Of the latest day that had a drift
    verdict: alerts.Verdict | None

    @classmethod
    def of(cls, learnt: Learnt, effects_bpm: Sequence[tuple[date, Floats]], verdict: alerts.Verdict | None) -> "Memory":
        weights, covariance = learnt.solve()
        while len(effects_bpm) > 1 and effects_bpm[1][0] + EFFECTS_WAIT <= learnt.latest:
            effects_bpm = effects_bpm[1:]
        model = Personal(weights, covariance, learnt.usual(), _error_sd_bpm(verdict), effects_bpm[0][1])
        return cls(learnt, model, [*effects_bpm, (learnt.latest, weights[EFFECTS])], verdict)


@dataclass(frozen=True)
class Day:
    date: date
    after: Memory
    # Of (conditions, terms, heart rate)
    means: Floats
    # None for a sensor fault, and while too little has been learnt
    ride_drifts_bpm: list[float | None]
    verdict: alerts.Verdict | None


def judge_days(history: Mapping[date, Sequence[Outing]]) -> list[Day]:
    days, memory = [], Memory.of(Learnt.nothing(), [(date.min, PRIOR_BPM[EFFECTS])], None)
    for day in sorted(history):
        if judged := judge_day(memory, day, history[day]):
            days.append(judged)
            memory = judged.after
    return days


def judge_day(before: Memory, day: date, outings: Sequence[Outing]) -> Day | None:
    """None if the heart rate follows the effort in none of its rides."""
    model, scores, lessons, verdict = before.model, [], [], None
    for outing in outings:
        fit, sums = model.fit(outing.conditions.warmth), outing.sums
        scores.append(score(fit, sums) if before.learnt.is_enough else None)
        # A ride at an impossible level still teaches a little, since it may be the model that is wrong.
        if scores[-1] or follows_effort(fit, sums):
            means = np.concatenate([model.columns(outing.conditions), sums.worth_s @ sums.means / sums.total_worth_s])
            lessons.append(Lesson(day, sums, means))
    if not lessons:
        return None
    if used := [(outing, found) for outing, found in zip(outings, scores, strict=True) if found]:
        verdict = alerts.judge(before.verdict, _reading(model, day, used))
    after = Memory.of(before.learnt.after(lessons, model.weights), before.effects_bpm, verdict or before.verdict)
    means = np.dot(_shares([lesson.sums.scored_s for lesson in lessons]), [lesson.means for lesson in lessons])
    return Day(day, after, means, [found.level.bpm if found else None for found in scores], verdict)


def _reading(model: Personal, day: date, used: Sequence[tuple[Outing, Score]]) -> alerts.Reading:
    shares = _shares([found.worth_s for _, found in used])
    rows = [
        (*found.level, found.sums.misfit_bpm(found.fit.weights), *model.explained_bpm(outing.conditions))
        for outing, found in used
    ]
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


def _shares(amounts: Sequence[float]) -> list[float]:
    return [amount / sum(amounts) for amount in amounts]


def _error_sd_bpm(verdict: alerts.Verdict | None) -> float:
    """A fit flatters its own rides, so the band comes from the errors that were made on unseen days."""
    if verdict is None:
        return hypot(TYPICAL_MISFIT_BPM, alerts.TYPICAL_SPREAD_BPM)
    return hypot(median([TYPICAL_MISFIT_BPM, *(day.misfit_bpm for day in verdict.readings)]), verdict.spread_bpm)
