"""Fitness and form on days to come, from the planned loads."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import Sum
from django.db.models.functions import Coalesce

from athletes.models import Athlete, Standing
from coaching.models import PlannedRide, Race

USUAL_DAYS = 28
# With fewer planned days than this, a week's plan is not complete.
MIN_PLANNED_DAYS = 3
# Without a race or a planned ride later than this, a projection ends here.
USUAL_REACH = timedelta(days=21)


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
    for pk, day, load in rides.values_list("athlete_id", "date").annotate(
        sum=Sum(Coalesce("manual_load", "plan_load"))
    ):
        if load is not None:
            loads[pk][day] = load
    return loads


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def project(standing: Standing | None, today: date, until: date, planned: Mapping[date, float]) -> list[ProjectedDay]:
    """From today on. Empty days are rest in a week whose plan is complete, and otherwise as in the last four weeks."""
    if standing is None or standing.since > today or until < today:
        return []
    done = standing.loads_until(today)
    usual = float(done[-1 - USUAL_DAYS : -1].mean()) if len(done) > 1 else 0.0
    planned_weeks = Counter(map(monday_of, planned))
    days = [today + timedelta(days=ahead) for ahead in range((until - today).days + 1)]
    is_planned = [day in planned or planned_weeks[monday_of(day)] >= MIN_PLANNED_DAYS for day in days]
    loads = [planned.get(day, 0.0) if known else usual for day, known in zip(days, is_planned, strict=True)]
    loads[0] = max(float(done[-1]), planned.get(today, 0.0)) if done[-1] else loads[0]
    curves = standing.curves(np.append(done[:-1], loads))
    load, *figures = np.round([loads, *(curve[-len(days) :] for curve in curves[:3])], 1).tolist()
    return list(map(ProjectedDay, days, load, is_planned, *figures))


def projection_of(athlete: Athlete, until: date | None = None) -> list[ProjectedDay]:
    """By default up to the last race or planned ride."""
    today, standing = athlete.local_date(), Standing.objects.filter(athlete=athlete).first()
    planned = planned_loads([athlete.pk], monday_of(today), date.max)[athlete.pk]
    race_days = Race.objects.filter(athlete=athlete, date__gt=today).values_list("date", flat=True)
    return project(standing, today, until or max([today + USUAL_REACH, *planned, *race_days]), planned)
