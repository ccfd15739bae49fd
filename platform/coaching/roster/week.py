"""An athlete's last seven days, and whether an empty day is rest or missing data."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from django.db.models import TextChoices

from coaching.planning.projection import MIN_PLANNED_DAYS, USUAL_DAYS, planned_days
from coaching.roster.facts import LASTS_DAYS, RECENT_DAYS, Facts


class Sync(TextChoices):
    CURRENT = "current"
    RESTING = "resting", "known rest"
    MISSING = "missing", "not syncing?"
    FAILED = "failed", "upload failed"
    NEVER = "never", "none yet"


class AgainstPlan(NamedTuple):
    """Of the days that have both a plan and a known load."""

    days: int
    done: float
    planned: float


@dataclass(frozen=True)
class Week:
    """It ends today after a ride, and otherwise yesterday. What missing data would falsify is None."""

    sync: Sync
    until: date
    # None where a ride has no load, or may not have arrived
    daily_loads: list[float | None]
    timer_s: int | None = None
    load: float | None = None
    target_load: float | None = None
    target_is_planned: bool = False
    against_plan: AgainstPlan | None = None
    fitness: float | None = None
    form: float | None = None
    ramp: float | None = None
    is_settling: bool = False


def week_of(facts: Facts, silent_after_days: int) -> Week:
    today, standing, ridden = facts.today, facts.standing, {ride.date for ride in facts.rides}
    *earlier_gaps, since_last_ride = _unexplained_gaps(facts, ridden)
    is_missing, until = len(since_last_ride) > silent_after_days, today - timedelta(days=today not in ridden)
    week = Week(_sync(facts, is_missing, silent_after_days), until, [None] * 7)
    if standing is None or standing.since > today:
        return week
    unknown = set(since_last_ride).union(*(gap for gap in earlier_gaps if len(gap) > silent_after_days))
    days, past = [until - timedelta(days=ago) for ago in range(6, -1, -1)], standing.loads_until(until).tolist()
    done, before = dict(zip(days, [*[0.0] * 7, *past][-7:], strict=True)), past[-7 - USUAL_DAYS : -7]
    known = {day: load for day, load in done.items() if day not in unknown and (load or day not in ridden)}
    week = replace(week, daily_loads=list(map(known.get, days)))
    if is_missing:
        return week
    # Planning the rest of a week does not turn its past days into rest.
    so_far = {day: load for day, load in facts.planned.items() if day <= until}
    plan, curves = planned_days(so_far, days), standing.curves(standing.loads_until(today))
    compared = plan.keys() & known.keys()
    against_plan = AgainstPlan(
        len(compared), sum(map(known.__getitem__, compared)), sum(map(plan.__getitem__, compared))
    )
    usual = round(7 * sum(before) / USUAL_DAYS, 1) if len(before) == USUAL_DAYS else None
    return replace(
        week,
        timer_s=sum(ride.timer_s for ride in facts.rides if ride.date in done),
        load=round(sum(known.values()), 1) if known else None,
        target_load=round(sum(plan.values()), 1) if len(plan) == len(days) else usual,
        target_is_planned=len(plan) == len(days),
        against_plan=against_plan if len(compared) >= MIN_PLANNED_DAYS and against_plan.planned else None,
        fitness=round(float(curves.fitness[-1]), 1),
        form=round(float(curves.form[-1]), 1),
        ramp=round(float(curves.ramp[-1]), 1),
        is_settling=today < standing.settled_on,
    )


def _unexplained_gaps(facts: Facts, ridden: set[date]) -> list[list[date]]:
    """Between the rides, the days that nobody has called rest. The last gap is the one since the last ride."""
    rest = {day for day, load in facts.planned.items() if not load}
    mornings, laid_up_until = {morning.date: morning for morning in facts.mornings}, date.min
    days = [facts.today - timedelta(days=ago) for ago in range(RECENT_DAYS + LASTS_DAYS, -1, -1)]
    for day in days:
        if morning := mornings.get(day):
            laid_up_until = day + timedelta(days=LASTS_DAYS) if morning.ill or morning.injured else date.min
        if day <= laid_up_until or (morning and morning.resting):
            rest.add(day)
    runs = groupby(days[-RECENT_DAYS:], ridden.__contains__)
    return [[] if has_rides else [day for day in run if day not in rest] for has_rides, run in runs]


def _sync(facts: Facts, is_missing: bool, silent_after_days: int) -> Sync:
    if facts.is_recent(facts.failed_upload_on):
        return Sync.FAILED
    if facts.last_ride is None:
        return Sync.NEVER
    if facts.is_recent(facts.last_ride, silent_after_days):
        return Sync.CURRENT
    return Sync.MISSING if is_missing else Sync.RESTING
