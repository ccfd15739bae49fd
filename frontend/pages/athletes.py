"""An athlete's overview and profile."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from athletes.access import get_athlete, get_job
from athletes.models import Athlete, ModelledSport, Ride, Suggestion, Threshold, Weight, ZoneSet
from athletes.profiles import History
from athletes.ride_metrics import ride_metrics
from athletes.trends import Period, fitness_days
from coaching import feedback
from coaching.roster.entries import entry_of
from forecasting.fine_tuning import still_needed
from frontend.api import rides_with_results
from frontend.charts.athlete import ATHLETE_CHARTS
from frontend.pages.base import PageRequest, json_response, page
from frontend.pages.calendar import races_context
from physiology.drift import live
from physiology.drift.baselines import Baseline, drift_days, learnt_sports
from physiology.models import PersonalModel, RideOxygen
from physiology.oxygen.lab import disagreements_ml_min
from physiology.oxygen.road import Capacity
from pulseline.jobs.models import Status
from pulseline.jobs.queue import outstanding_jobs, retry

RIDES_PER_PAGE, SHOWN_COMMENTS = 20, 4


@page
def athlete_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    versions = PersonalModel.objects.filter(athlete=athlete).order_by("kind", "sport", "pk")
    models = list({(model.kind, model.sport): model for model in versions}.values())
    rides = Paginator(rides_with_results().filter(athlete=athlete), RIDES_PER_PAGE)
    shown, capacity = rides.get_page(request.GET.get("page")), Capacity(athlete)
    history = capacity.history
    for ride in shown:
        profile = history.on(athlete.local_date(ride.start_time), ride.sport)
        vars(ride)["metrics"] = ride_metrics(ride, athlete, profile)
    context = {
        **progress_context(athlete),
        **training_context(athlete),
        **races_context(entry := entry_of(request.actor, athlete)),
        "entry": entry,
        "comments": feedback.comments().filter(athlete=athlete)[:SHOWN_COMMENTS],
        "profile": history.on(athlete.local_date()),
        "models": models,
        "forecast_sports": [model.sport for model in models if model.kind == PersonalModel.Kind.FORECAST],
        "drift_sports": {
            sport: "" if drift_days(athlete, sport).exists() else Baseline.latest(athlete, sport).before_first_drift
            for sport in learnt_sports(athlete)
        },
        "is_live": live.in_progress(athlete).exists(),
        "forecast_needs": still_needed(athlete),
        "has_ao20": RideOxygen.objects.filter(ride__athlete=athlete, peak_ao20_ml_min__isnull=False).exists(),
        "vo2max": next(iter(capacity.on([athlete.local_date()])), None),
        "has_vo2max": bool(capacity.readings),
        "is_anchored": any(reading.is_lab for reading in capacity.readings),
        "has_odd_test": any(disagreements_ml_min(model) for model in models if model.kind == model.Kind.GAS_EXCHANGE),
        "rides": shown,
        "has_estimated_load": any(vars(ride)["metrics"].load_is_estimated for ride in shown),
    }
    return render(request, "pages/athlete.html", context)


@page
def chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    if name not in ATHLETE_CHARTS:
        raise Http404
    return json_response(ATHLETE_CHARTS[name](athlete))


@page
def profile_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    history, runs = History.of(athlete), Ride.objects.filter(athlete=athlete, sport=ModelledSport.RUNNING).exists()
    sports = ModelledSport.values if runs else [ModelledSport.CYCLING]
    context = {
        "athlete": athlete,
        "profiles": {sport: history.on(athlete.local_date(), sport) for sport in sports},
        "weights": Weight.objects.filter(athlete=athlete),
        "thresholds": Threshold.objects.filter(athlete=athlete),
        "zone_sets": ZoneSet.objects.filter(athlete=athlete),
    }
    return render(request, "pages/profile.html", context)


@page
def progress(request: PageRequest, pk: int) -> HttpResponse:
    context = progress_context(get_athlete(request.actor, pk))
    return render(request, "parts/progress.html", context) if context["working"] else HttpResponseClientRefresh()


def training_context(athlete: Athlete) -> dict[str, Any]:
    today = fitness_days(athlete, Period(since=athlete.local_date()))
    return {
        "today": {name: values[0] for name, values in today.items() if values},
        "suggestions": list(Suggestion.objects.filter(athlete=athlete, decision=None).order_by("sport", "name")),
    }


def progress_context(athlete: Athlete) -> dict[str, Any]:
    jobs = list(outstanding_jobs().filter(athlete_id=athlete.pk).order_by("-status", "queued_at"))
    return {
        "athlete": athlete,
        "working": {job.kind: job.spec.label for job in jobs if job.status != Status.FAILED},
        "failed_jobs": [job for job in jobs if job.status == Status.FAILED],
    }


@page
@require_POST
def retry_job(request: PageRequest, pk: int) -> HttpResponse:
    job = get_job(request.actor, pk, write=True)
    retry(job)
    return redirect("athlete" if job.coalesces else "uploads", job.athlete_id)
