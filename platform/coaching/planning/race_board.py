"""Everyone who races soon."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from athletes.access import visible_athletes
from athletes.models import Athlete
from coaching.models import PlannedRide, Race
from coaching.planning.projection import monday_of, planned_loads, project
from coaching.roster.entries import Entry, roster
from pulseline.teams.access import Actor

AHEAD_DAYS = 21


class Start(NamedTuple):
    race: Race
    entry: Entry
    days_left: int
    # On the morning of the race; None without loads, or while rides are missing
    form: float | None
    fitness: float | None
    # How many of the days left rest on a plan
    planned_days: int
    race_plan: PlannedRide | None


def race_board(actor: Actor) -> list[Start]:
    # Wide enough for the whole weeks, in any time zone
    since, until = (
        monday_of(timezone.now().date() - timedelta(days=1)),
        timezone.now().date() + timedelta(AHEAD_DAYS + 8),
    )
    races = list(Race.objects.filter(athlete__in=visible_athletes(actor), date__range=(since, until)))
    racers = list({race.athlete_id for race in races})
    entries = {entry.athlete.pk: entry for entry in roster(actor, Athlete.objects.filter(pk__in=racers))}
    planned, starts = planned_loads(racers, since, until), []
    on_race_days = PlannedRide.objects.filter(athlete_id__in=racers, date__in={race.date for race in races})
    with_plans = on_race_days.exclude(plan=None).defer("intervals", "section_ends_m").order_by("duration_s")
    plans = {(one.athlete_id, one.date): one for one in with_plans}
    for race in races:
        if (entry := entries.get(pk := race.athlete_id)) and 0 <= (
            left := (race.date - entry.facts.today).days
        ) <= AHEAD_DAYS:
            days = project(entry.facts.standing, entry.facts.today, race.date, planned[pk])
            form, fitness = (days[-1].form, days[-1].fitness) if days and entry.week.form is not None else (None, None)
            covered = sum(day.is_planned for day in days[:-1])
            starts.append(Start(race, entry, left, form, fitness, covered, plans.get((pk, race.date))))
    return starts
