"""An athlete's drift, their zones and calculator, and their ride in progress."""

from itertools import takewhile
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from athletes.access import get_athlete
from athletes.models import Athlete, ModelledSport
from coaching.models import CheckIn
from coaching.roster.rules import by_drift
from frontend.charts.drift import DRIFT_CHARTS, Choice
from frontend.drift_forms import EffortForm, ReferencePowerForm
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, json_response, page, submit
from physiology.drift import live, sentences
from physiology.drift.baselines import Baseline, drift_days, learnt_sports
from physiology.drift.efforts import Calculator
from physiology.methods.drift.terms import MODELS, OWN

DAYS_PER_PAGE = 20


@page
def drift_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    context = _context(request, athlete)
    baseline, days = Baseline.latest(athlete, context["sport"]), drift_days(athlete, context["sport"])
    if latest := days.first():
        need, reason, *_ = by_drift(latest)
        notes = [note for note in (sentences.meter_step(latest), sentences.too_variable(latest)) if note not in reason]
        context |= {"latest": latest, "need": need, "reason": reason, "notes": notes, "trend": sentences.trend(latest)}
    shown = Paginator(days, DAYS_PER_PAGE).get_page(request.GET.get("page"))
    mornings = {one.date: one for one in CheckIn.objects.filter(athlete=athlete, date__in=[day.date for day in shown])}
    context |= {
        **progress_context(athlete),
        "baseline": baseline,
        "form": ReferencePowerForm(request.GET),
        "page": shown,
        "days": [(day, sentences.alert(day), mornings.get(day.date)) for day in shown],
        "has_check_ins": bool(mornings),
    }
    return render(request, "pages/drift.html", context)


@page
def calculator_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    context = _context(request, athlete)
    calculator = Calculator(athlete, context["sport"], context["model"])
    form = EffortForm(request.GET if request.GET.keys() & EffortForm.base_fields else None, calculator.sport)
    to_hr, to_power = calculator.from_power_zones(), calculator.from_hr_zones()
    context |= {
        "calculator": calculator,
        "form": form,
        "effort": submit(form, lambda given: calculator.effort(**given)),
        "to_hr": to_hr,
        "to_power": to_power,
        "new_hr_zones": _new_zones(calculator.sport, "hr_zones_bpm", [bound.heart_rate_bpm for bound in to_hr]),
        "new_power_zones": _new_zones(calculator.sport, "power_zones_w", [bound.power_w for bound in to_power]),
    }
    return render(request, "pages/calculator.html", context)


@page
def live_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    return render(
        request, "pages/live.html", {"athlete": athlete, "live": live.state(live.in_progress(athlete).first())}
    )


@page
def chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    if name not in DRIFT_CHARTS:
        raise Http404
    return json_response(DRIFT_CHARTS[name](athlete, _choice(request, ModelledSport.CYCLING)))


def chosen_model(request: PageRequest) -> str:
    return MODELS.get(request.GET.get("model", ""), OWN).name


def _choice(request: PageRequest, default_sport: str) -> Choice:
    sport, form = request.GET.get("sport", ""), ReferencePowerForm(request.GET)
    power_w = form.cleaned_data["power_w"] if form.is_valid() else None
    return Choice(sport if sport in ModelledSport.values else default_sport, chosen_model(request), power_w)


def _context(request: PageRequest, athlete: Athlete) -> dict[str, Any]:
    sports = learnt_sports(athlete)
    choice = _choice(request, sports[0])
    query = urlencode({name: value for name, value in choice._asdict().items() if value})
    return {"athlete": athlete, "sports": sports, "models": MODELS.values(), "query": query, **choice._asdict()}


def _new_zones(sport: str, name: str, bounds: list[float | None]) -> str:
    """The query that fills in the form for new zones. It stops at a missing bound, so that zones keep their numbers."""
    known = list(takewhile(bool, bounds))
    return urlencode({"sport": sport, name: ", ".join(f"{bound:g}" for bound in known)}) if known else ""
