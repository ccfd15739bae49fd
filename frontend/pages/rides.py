from collections.abc import Callable
from typing import Any

import numpy as np
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from athletes.access import get_row
from athletes.metrics.summary import laps
from athletes.models import ModelledSport, Ride, Source
from athletes.profiles import Profile, ride_profile
from athletes.recordings.samples import Samples
from athletes.ride_metrics import balance_j, ride_metrics, zone_times
from coaching import feedback
from coaching.models import Review
from coaching.planning.comparison import Comparison
from frontend.api import rides_with_results
from frontend.charts.recordings import RIDE_CHARTS
from frontend.charts.ride import linked_figure
from frontend.charts.route import route_of
from frontend.coaching_forms import CommentForm, WindowForm
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, json_response, page
from frontend.pages.drift import chosen_model
from physiology.drift.analysis import Analysis
from physiology.drift.baselines import drift_days
from physiology.drift.intervals import interval_figures
from physiology.methods.drift.terms import MODELS, OWN
from physiology.oxygen.road import ride_figures

# Below this share of the ride, the page says how much a sensor covers.
NOTABLE_COVERAGE = 0.95


@page
def ride_page(request: PageRequest, pk: int) -> HttpResponse:
    ride = get_row(request.actor, rides_with_results(), pk)
    profile, analysis = ride_profile(ride), Analysis.of(ride, chosen_model(request))
    context = {
        **progress_context(ride.athlete),
        "ride": ride,
        "profile": profile,
        "metrics": ride_metrics(ride, ride.athlete, profile),
        "comments": feedback.comments().filter(ride=ride).reverse(),
        "form": CommentForm(),
        "review": Review.objects.filter(ride=ride).select_related("reviewer").first(),
        **_plan_context(Comparison.of(ride, analysis)),
        **({} if ride.is_manual else _recorded_context(ride, profile, analysis)),
    }
    return render(request, "pages/ride.html", context)


def _plan_context(comparison: Comparison | None) -> dict[str, Any]:
    if comparison is None:
        return {}
    steps = _selectable(comparison.steps(), comparison.samples, "done_s")
    return {"planned": comparison.planned, "against_plan": comparison.totals(), "steps": steps}


def _selectable(stretches: list[dict[str, Any]], samples: Samples, length: str) -> list[dict[str, Any]]:
    """Adds the minutes of the chart at which each begins and ends."""
    for one in (one for one in stretches if one[length]):
        first = int(np.searchsorted(samples.time_s, one["time_s"]))
        start_s, last_s = samples.timeline_index[[first, first + one[length] - 1]].tolist()
        one["window"] = f"{start_s / 60:.2f} {(last_s + 1) / 60:.2f}"
    return stretches


def _recorded_context(ride: Ride, profile: Profile, analysis: Analysis) -> dict[str, Any]:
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
        "laps": _selectable(laps(samples, ride.lap_starts_s), samples, "timer_s") if ride.lap_starts_s else [],
        "route": route_of(samples),
        "tile_credit": settings.TILE_CREDIT,
        "window": WindowForm(),
        "lowest_balance_j": None if w_prime_j is None else float(w_prime_j.min()),
        "sources": list(ride.sources.all()),
        "drift": analysis.figures(),
        "day": days.first() if analysis.model == OWN.name else None,
        "model": analysis.model,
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
def linked_chart(request: PageRequest, pk: int) -> HttpResponse:
    ride = get_row(request.actor, Ride.objects.all(), pk)
    analysis = Analysis.of(ride, chosen_model(request))
    rows = _chosen_rows(request, analysis.samples)
    return json_response(
        linked_figure(analysis, Comparison.of(ride, analysis), rows if rows.start < rows.stop else slice(None))
    )


@page
def interval(request: PageRequest, pk: int) -> HttpResponse:
    analysis = Analysis.of(get_row(request.actor, Ride.objects.all(), pk), chosen_model(request))
    try:
        context: dict[str, Any] = {"part": interval_figures(analysis, _chosen_rows(request, analysis.samples))}
    except ValidationError as error:
        context = {"problem": error.message}
    return render(request, "parts/interval.html", context)


def _chosen_rows(request: PageRequest, samples: Samples) -> slice:
    form = WindowForm(request.GET)
    start, end = form.cleaned_data.values() if form.is_valid() else (None, None)
    edges_s = np.round([60 * (start or 0), np.inf if end is None else 60 * end])
    return slice(*np.searchsorted(samples.timeline_index, edges_s).tolist())


@page
@require_POST
def change_source(request: PageRequest, pk: int, change: Callable[[Source], None]) -> HttpResponse:
    source = get_row(request.actor, Source.objects.all(), pk, write=True)
    try:
        change(source)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect("ride", source.ride_id)
