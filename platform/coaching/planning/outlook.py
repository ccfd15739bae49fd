"""Projections for one athlete, and for everyone who races soon."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from django.utils import timezone

from athletes.access import active_athletes
from athletes.models import Athlete
from coaching.models import PlannedRide, Race
from coaching.planning.projection import ProjectedDay, planned_loads, project
from coaching.roster.entries import Entry, roster
from coaching.roster.facts import RECENT_DAYS
from pulseline.teams.access import Actor

AHEAD_DAYS = 21


class Start(NamedTuple):
    race: Race
    entry: Entry
    days_left: int
    projected: ProjectedDay | None
    # How many of the days left rest on a plan
    planned_days: int
    plan_id: int | None


def projection_of(entry: Entry, until: date | None = None) -> list[ProjectedDay]:
    """By default three weeks, or up to the last race or planned ride."""
    pk, today = entry.athlete.pk, entry.facts.today
    planned = planned_loads([pk], today - timedelta(days=RECENT_DAYS), date.max)[pk]
    race_days = set(Race.objects.filter(athlete_id=pk, date__gte=today).values_list("date", flat=True))
    return _project(entry, until or max([today + timedelta(days=AHEAD_DAYS), *planned, *race_days]), planned, race_days)


def upcoming_races(actor: Actor) -> list[Race]:
    races = Race.objects.filter(athlete__in=active_athletes(actor), date__range=_soon()).select_related("athlete")
    return [race for race in races if 0 <= (race.date - race.athlete.local_date()).days <= AHEAD_DAYS]


def race_board(actor: Actor, races: Sequence[Race]) -> list[Start]:
    racers, (first, last) = list({race.athlete_id for race in races}), _soon()
    entries = {entry.athlete.pk: entry for entry in roster(actor, Athlete.objects.filter(pk__in=racers))}
    planned = planned_loads(racers, first - timedelta(days=RECENT_DAYS), last + timedelta(days=6))
    within, race_days = {"athlete_id__in": racers, "date__range": (first, last)}, defaultdict(set)
    for pk, day in Race.objects.filter(**within).values_list("athlete_id", "date"):
        race_days[pk].add(day)
    longest_last = PlannedRide.objects.filter(**within, plan__isnull=False).order_by("duration_s")
    plan_ids = {(pk, day): plan_id for pk, day, plan_id in longest_last.values_list("athlete_id", "date", "plan_id")}
    starts = []
    for race in races:
        if entry := entries.get(pk := race.athlete_id):
            days, days_left = (
                _project(entry, race.date, planned[pk], race_days[pk]),
                (race.date - entry.facts.today).days,
            )
            covered = sum(day.is_planned for day in days[:-1])
            starts.append(
                Start(race, entry, days_left, days[-1] if days else None, covered, plan_ids.get((pk, race.date)))
            )
    return starts


def _soon() -> tuple[date, date]:
    """With a day either way for time zones."""
    today = timezone.now().date()
    return today - timedelta(days=1), today + timedelta(days=AHEAD_DAYS + 1)


def _project(entry: Entry, until: date, planned: Mapping[date, float], race_days: set[date]) -> list[ProjectedDay]:
    """Nothing while rides are missing: the form would be that of a rest."""
    standing = entry.facts.standing
    return (
        project(standing, entry.facts.today, until, planned, race_days)
        if standing and entry.week.form is not None
        else []
    )
