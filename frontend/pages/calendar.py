"""An athlete's calendar, and planning their daily loads."""

from calendar import Calendar
from datetime import date, timedelta
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from athletes.access import get_athlete
from athletes.models import Athlete
from athletes.models.validators import validate_day
from athletes.trends import monday_of
from coaching.models import Race
from coaching.planning.days import Day, days_of, set_loads
from coaching.planning.outlook import projection_of
from coaching.roster.entries import Entry, entry_of
from frontend.coaching_forms import LoadsForm
from frontend.pages.base import PageRequest, page, posted, submit

PLANNED_WEEKS, LISTED_RACES = 4, 5


class DayChoice(forms.Form):
    day = forms.DateField(validators=[validate_day])


@page
def calendar_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    month = _chosen_day(request, athlete).replace(day=1)
    first, *_, last = Calendar().itermonthdates(month.year, month.month)
    days = days_of(athlete, first, last)
    context = {
        "athlete": athlete,
        "month": month,
        "before": str(month - timedelta(days=1)),
        "after": str(month + timedelta(days=31)),
        "today": athlete.local_date(),
        "weeks": [_week(days[monday : monday + 7]) for monday in range(0, len(days), 7)],
        "is_empty": not any(day.rides or day.planned or day.races or day.check_in for day in days),
    }
    return render(request, "pages/calendar.html", context)


@page
def loads_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    first, span = monday_of(_chosen_day(request, athlete)), timedelta(weeks=PLANNED_WEEKS)
    days = days_of(athlete, first, first + span - timedelta(days=1))
    form = LoadsForm(posted(request)[0], days)
    if submit(form, lambda _: set_loads(athlete, form.changed_loads())):
        return redirect(request.get_full_path())
    entry = entry_of(request.actor, athlete)
    forms_by_day = {day.date: day.form for day in projection_of(entry, days[-1].date)}
    context = {
        "athlete": athlete,
        "form": form,
        "days": [(day, form[str(day.date)], forms_by_day.get(day.date)) for day in days],
        **{name: str(day) for name, day in (("first", first), ("before", first - span), ("after", first + span))},
        **races_context(entry),
    }
    return render(request, "pages/loads.html", context)


def races_context(entry: Entry) -> dict[str, Any]:
    """The next races, each with its projected day."""
    races = list(Race.objects.filter(athlete=entry.athlete, date__gte=entry.facts.today)[:LISTED_RACES])
    projected = {day.date: day for day in projection_of(entry, races[-1].date)} if races else {}
    return {"races": [(race, (race.date - entry.facts.today).days, projected.get(race.date)) for race in races]}


def _chosen_day(request: PageRequest, athlete: Athlete) -> date:
    form = DayChoice(request.GET)
    return form.cleaned_data["day"] if form.is_valid() else athlete.local_date()


def _week(days: list[Day]) -> dict[str, Any]:
    totals = {name: sum(getattr(day, name) or 0 for day in days) for name in ("timer_s", "load", "planned_load")}
    return {"days": days, **totals}
