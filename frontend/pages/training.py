"""An athlete's fitness, best efforts and zones over a period, and threshold suggestions."""

from datetime import date, timedelta
from typing import NamedTuple

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.db.models import Count, Max, Sum
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from athletes import suggestions, trends
from athletes.access import get_athlete, get_row
from athletes.metrics.bests import AFTER_KJ
from athletes.models import Athlete, DailyLoad, ModelledSport, Suggestion
from athletes.profiles import current_profile
from athletes.trends import Period
from frontend.charts.training import TRAINING_CHARTS
from frontend.pages.athletes import progress_context, training_context
from frontend.pages.base import PageRequest, json_response, page

SPANS = {"42": "6 weeks", "90": "90 days", "365": "Year", "all": "All"}
EPOCH = date(1970, 1, 1)
LISTED_DURATIONS_S = (5, 30, 60, 300, 1200, 3600)


class Choice(NamedTuple):
    span: str
    period: Period
    sport: str


@page
def training_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    span, period, sport = _choice(request, athlete)
    bests = trends.best_efforts(athlete, period, sport)
    by_key = {(best.duration_s, best.after_kj): best for best in bests}
    loads = DailyLoad.objects.filter(athlete=athlete, date__range=(period.since or EPOCH, period.until))
    rides = period.rides(athlete)
    context = {
        **progress_context(athlete),
        **training_context(athlete),
        "spans": SPANS,
        "span": span,
        "sport": sport,
        "sports": ModelledSport.values
        if sport != ModelledSport.CYCLING or rides.filter(sport="running").exists()
        else [],
        "query": urlencode({"span": span, "sport": sport}),
        "export": urlencode({"format": "csv", "sport": sport, "since": str(period.since or EPOCH)}),
        "profile": current_profile(athlete, sport),
        "has_estimated_load": loads.filter(is_estimated=True).exists(),
        "rides_without_load": loads.aggregate(rides=Sum("rides_without_load"))["rides"],
        "recorded": rides.filter(sport=sport).aggregate(power=Count("mean_power_w"), heart_rate=Count("mean_hr_bpm")),
        "bests": {
            duration_s: [by_key.get((duration_s, after_kj)) for after_kj in AFTER_KJ]
            for duration_s in LISTED_DURATIONS_S
            if (duration_s, 0) in by_key
        },
        "fit": trends.critical_power(bests),
    }
    return render(request, "pages/training.html", context)


@page
def chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    if name not in TRAINING_CHARTS:
        raise Http404
    _, period, sport = _choice(request, athlete)
    return json_response(TRAINING_CHARTS[name](athlete, period, sport))


@page
@require_POST
def decide(request: PageRequest, pk: int) -> HttpResponse:
    suggestion = get_row(request.actor, Suggestion.objects.all(), pk, write=True)
    if (decision := request.POST.get("decision", "")) not in Suggestion.Decision.values:
        raise BadRequest
    try:
        suggestions.decide(suggestion, decision)
        messages.info(request, f"The {str(suggestion).lower()} was {decision}.")
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect("training", suggestion.athlete_id)


def _choice(request: PageRequest, athlete: Athlete) -> Choice:
    """By default 90 days, or all of a history that ended before them."""
    today, span, sport = athlete.local_date(), request.GET.get("span"), request.GET.get("sport")
    if span not in SPANS:
        last = Period().rides(athlete).aggregate(last=Max("start_time"))["last"]
        span = "all" if last and athlete.local_date(last) <= today - timedelta(days=90) else "90"
    period = Period(until=today) if span == "all" else Period.last(int(span), today)
    return Choice(span, period, sport if sport in ModelledSport.values else ModelledSport.CYCLING)
