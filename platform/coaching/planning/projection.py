"""Fitness and form on days to come, from the planned loads."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import NamedTuple

import numpy as np
from django.db.models.functions import Coalesce

from athletes.models import Standing
from athletes.trends import monday_of
from coaching.models import PlannedRide

USUAL_DAYS = 28
# With rides planned on fewer days than this, a week's plan is not full.
MIN_PLANNED_DAYS = 3


class ProjectedDay(NamedTuple):
    date: date
    load: float
    # False where the load is the athlete's usual, for lack of a plan
    is_planned: bool
    fitness: float
    fatigue: float
    form: float


def planned_loads(athlete_ids: Collection[int], since: date, until: date) -> dict[int, dict[date, float]]:
    rides = PlannedRide.objects.filter(athlete_id__in=athlete_ids, date__range=(since, until)).order_by()
    loads: dict[int, dict[date, float]] = defaultdict(dict)
    for pk, day, load in rides.values_list("athlete_id", "date", Coalesce("manual_load", "plan_load")):
        if load is not None:
            loads[pk][day] = loads[pk].get(day, 0) + load
    return loads


def planned_days(planned: Mapping[date, float], days: Sequence[date]) -> dict[date, float]:
    """The loads of those days that the plan covers. Once it has begun, an empty day of a full week is rest."""
    rides_a_week, first = (
        Counter(monday_of(day) for day, load in planned.items() if load),
        min(planned, default=date.max),
    )
    covered = (
        day for day in days if day in planned or (day > first and rides_a_week[monday_of(day)] >= MIN_PLANNED_DAYS)
    )
    return {day: planned.get(day, 0.0) for day in covered}


def project(
    standing: Standing, today: date, until: date, planned: Mapping[date, float], race_days: Collection[date]
) -> list[ProjectedDay]:
    """From today on. Without a plan, a day is the mean of the last four weeks, and a race their hardest day."""
    done, days = (
        standing.loads_until(today),
        [today + timedelta(days=ahead) for ahead in range((until - today).days + 1)],
    )
    if not days:
        return []
    recent = done[-1 - USUAL_DAYS : -1].tolist() or [0.0]
    plan, usual = planned_days(planned, [day for day in days if day in planned or day not in race_days]), fmean(recent)
    loads = [plan.get(day, max(recent) if day in race_days else usual) for day in days]
    loads[0] = max(float(done[-1]), planned.get(today, 0.0)) if done[-1] else loads[0]
    curves = standing.curves(np.append(done[:-1], loads))
    load, *figures = np.round([loads, *(curve[-len(days) :] for curve in curves[:3])], 1).tolist()
    return list(map(ProjectedDay, days, load, map(plan.__contains__, days), *figures))
