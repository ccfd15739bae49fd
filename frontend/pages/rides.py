from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from athletes.access import get_row
from athletes.metrics.summary import laps
from athletes.models import ModelledSport, Ride, Source
from athletes.profiles import Profile, ride_profile
from athletes.ride_metrics import balance_j, ride_metrics, zone_times
from frontend.api import rides_with_results
from frontend.charts.drift import ride_figure
from frontend.charts.recordings import RIDE_CHARTS
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, json_response, page
from frontend.pages.drift import chosen_model
from physiology.drift.analysis import Analysis
from physiology.drift.baselines import drift_days
from physiology.methods.drift.terms import MODELS, OWN
from physiology.oxygen.road import ride_figures

# Below this share of the ride, the page says how much a sensor covers.
NOTABLE_COVERAGE = 0.95


@page
def ride_page(request: PageRequest, pk: int) -> HttpResponse:
    ride = get_row(request.actor, rides_with_results(), pk)
    profile = ride_profile(ride)
    context = {
        **progress_context(ride.athlete),
        "ride": ride,
        "profile": profile,
        "metrics": ride_metrics(ride, ride.athlete, profile),
        **({} if ride.is_manual else _recorded_context(ride, profile, chosen_model(request))),
    }
    return render(request, "pages/ride.html", context)


def _recorded_context(ride: Ride, profile: Profile, model: str) -> dict[str, Any]:
    analysis = Analysis.of(ride, model)
    days = drift_days(ride.athlete, ride.sport).filter(date=analysis.baseline.day)
    samples, covered_s = analysis.samples, {"Power": ride.power_s, "Heart rate": ride.heart_rate_s}
    w_prime_j = balance_j(samples, profile)
    return {
        **zone_times(ride, profile),
        "coverage": {
            sensor: 100 * seconds // ride.timer_s
            for sensor, seconds in covered_s.items()
            if 0 < seconds < NOTABLE_COVERAGE * ride.timer_s
        },
        "laps": laps(samples, ride.lap_starts_s) if ride.lap_starts_s else [],
        "lowest_balance_j": None if w_prime_j is None else float(w_prime_j.min()),
        "sources": list(ride.sources.all()),
        "drift": analysis.figures(),
        "day": days.first() if model == OWN.name else None,
        "model": model,
        "models": MODELS.values(),
        "has_expectation": analysis.fit and ride.mean_power_w,
        "is_modelled": ride.sport in ModelledSport.values,
        "has_road": ride.sport == ModelledSport.CYCLING and "altitude_m" in samples and "distance_m" in samples,
        "oxygen": ride_figures(ride),
    }


@page
def ride_chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    ride = get_row(request.actor, Ride.objects.all(), pk)
    if name not in RIDE_CHARTS or ride.is_manual:
        raise Http404
    return json_response(RIDE_CHARTS[name](ride))


@page
def drift_chart(request: PageRequest, pk: int) -> HttpResponse:
    ride = get_row(request.actor, Ride.objects.all(), pk)
    return json_response(ride_figure(Analysis.of(ride, chosen_model(request))))


@page
@require_POST
def change_source(request: PageRequest, pk: int, change: Callable[[Source], None]) -> HttpResponse:
    source = get_row(request.actor, Source.objects.all(), pk, write=True)
    try:
        change(source)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect("ride", source.ride_id)
