"""The job that keeps an athlete's estimates, daily loads, standing, suggestions and usage up to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet, Sum

from athletes.computed_rows import RowChanges
from athletes.metrics.bests import DURATIONS_S, load_curves
from athletes.metrics.estimates import estimates_by_day, evidence
from athletes.models import Athlete, DailyLoad, Estimate, ModelledSport, Ride, Source, Standing, Suggestion, Usage
from athletes.profiles import History
from athletes.ride_metrics import LOAD_INPUTS, Load, load_of
from athletes.standing import standing_values
from athletes.suggestions import Efforts, suggest
from athletes.trends import Period
from pulseline.jobs.running import Lease


def update_training(lease: Lease) -> None:
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    efforts = [found for sport in ModelledSport.values if (found := _efforts(athlete, sport))]
    estimates = [row for found in efforts for row in _estimates(found)]
    _replace(lease, athlete, Estimate.objects.all(), estimates)
    history = History.of(athlete)
    _replace(lease, athlete, DailyLoad.objects.all(), list(_daily_loads(athlete, history)))
    standing = standing_values(
        athlete, next((found for found in efforts if found.sport == ModelledSport.CYCLING), None)
    )
    _replace(lease, athlete, Standing.objects.all(), [standing] if standing else [])
    suggestions = [row for found in efforts for row in suggest(athlete, history, found)]
    _replace(lease, athlete, Suggestion.objects.filter(decision=None), suggestions)
    _replace(lease, athlete, Usage.objects.all(), [_usage(athlete)])


def _usage(athlete: Athlete) -> dict[str, int]:
    ridden = Ride.objects.filter(athlete=athlete).aggregate(rides=Count("pk"), timer_s=Sum("timer_s", default=0))
    return ridden | Source.objects.filter(athlete=athlete).aggregate(size_bytes=Sum("size_bytes", default=0))


def _efforts(athlete: Athlete, sport: str) -> Efforts | None:
    rides = Period().rides(athlete).filter(sport=sport, counts_for_bests=True, curves__isnull=False)
    columns = ("pk", "start_time", "curves__power_curves", "curves__best_20_min_bpm", "curves__best_30_s_bpm")
    if not (rows := list(rides.order_by("start_time").values_list(*columns))):
        return None
    ids, starts, curves, *hearts_bpm = zip(*rows, strict=True)
    bests_w = np.full((len(rows), len(DURATIONS_S)), np.nan)
    bests_w[[bool(stored) for stored in curves]] = load_curves(curves)[:, 0, :, 0]
    shown = evidence(bests_w, *np.array(hearts_bpm, float))
    return Efforts(sport, ids, list(map(athlete.local_date, starts)), bests_w, shown)


def _estimates(efforts: Efforts) -> Iterator[dict[str, Any]]:
    changes = [*estimates_by_day(efforts.days, efforts.bests_w, efforts.shown), (None, None)]
    for (day, values), (until, _) in pairwise(changes):
        yield {"sport": efforts.sport, "date": day, "until": until, "values": values}


def _daily_loads(athlete: Athlete, history: History) -> Iterator[dict[str, Any]]:
    days: dict[Any, list[Load | None]] = defaultdict(list)
    for ride in Ride.objects.filter(athlete=athlete).values_list(*LOAD_INPUTS, named=True):
        day = athlete.local_date(ride.start_time)
        days[day].append(load_of(ride, athlete, history.on(day, ride.sport)))
    for day, loads in days.items():
        yield {
            "date": day,
            "load": round(sum((load.value for load in loads if load), 0.0), 2),
            "rides_without_load": loads.count(None),
            "is_estimated": any(load.is_estimated for load in loads if load),
        }


def _replace(lease: Lease, athlete: Athlete, rows: QuerySet[Any], wanted: Sequence[dict[str, Any]]) -> None:
    if changes := RowChanges(athlete, rows, wanted):
        with lease.commit():
            changes.apply()
