"""An athlete's pacing plans: courses and workouts."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from athletes import services
from athletes.access import get_athlete, get_row, visible_athletes
from athletes.models import Athlete
from athletes.profiles import current_profile
from forecasting.models import PacingPlan
from forecasting.pacing.estimates import Estimate
from forecasting.pacing.plans import create_plan, pace_by_zone
from frontend.charts.pacing import plan_figure
from frontend.pacing_forms import NewCourseForm, NewWorkoutForm, SettingsForm, ZoneForm, rows_formset, typed_rows
from frontend.pages.base import PageRequest, form_page, json_response, page, posted, submit
from frontend.pages.editing import save_changes

PLANS_PER_PAGE = 30


@page
def pacing_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    plans = Paginator(PacingPlan.objects.filter(athlete=athlete).defer("altitudes"), PLANS_PER_PAGE)
    return render(request, "pages/pacing.html", {"athlete": athlete, "plans": plans.get_page(request.GET.get("page"))})


@page
def add_course(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    visible, ride = visible_athletes(request.actor), request.GET.get("ride", "")
    form = NewCourseForm(
        *posted(request), profile=current_profile(athlete), athlete=athlete, visible=visible, ride=ride
    )
    return _new_plan_page(request, athlete, form, title=f"Plan a course for {athlete}")


@page
def add_workout(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    form, text = (
        NewWorkoutForm(*posted(request), profile=current_profile(athlete)),
        "It begins as a steady ride; add intervals next.",
    )
    return _new_plan_page(request, athlete, form, title=f"Build a workout for {athlete}", text=text)


@page
def plan_page(request: PageRequest, pk: int) -> HttpResponse:
    """Takes either of its two forms. After a refusal it shows the stored plan, and what was typed."""
    plan, is_zone = _plan(request, pk), "hr_zone" in request.POST
    data, _ = posted(request)
    rows = rows_formset(plan, None if is_zone else data)
    zone_form = ZoneForm(data if is_zone else None, current_profile(plan.athlete), plan.hr_zone)
    # A formset has no place for the service's refusal.
    refusal = forms.Form({} if rows.is_valid() else None)
    if submit(zone_form, lambda chosen: pace_by_zone(_plan(request, pk), **chosen)) or submit(
        refusal, lambda _: services.edit(_plan(request, pk), typed_rows(plan, rows))
    ):
        return redirect("pacingplan", pk)
    context = _context(plan) | {"formset": rows, "form": zone_form, "refusal": refusal}
    return render(request, "pages/plan.html", context | {"sections": zip_longest(rows, context["splits"])})


@page
def card_page(request: PageRequest, pk: int) -> HttpResponse:
    return render(request, "pages/race_card.html", _context(_plan(request, pk)))


@page
def chart(request: PageRequest, pk: int) -> HttpResponse:
    return json_response(plan_figure(Estimate(_plan(request, pk))))


@page
def edit_settings(request: PageRequest, pk: int) -> HttpResponse:
    plan = get_row(request.actor, PacingPlan.objects.all(), pk, write=True)
    form, title = (
        SettingsForm(*posted(request), instance=plan, profile=current_profile(plan.athlete)),
        f"Settings: {plan.name}",
    )
    return form_page(request, form, lambda _: save_changes(form), back=reverse("pacingplan", args=[pk]), title=title)


def _plan(request: PageRequest, pk: int) -> PacingPlan:
    return get_row(request.actor, PacingPlan.objects.all(), pk, write=request.method == "POST")


def _new_plan_page(request: PageRequest, athlete: Athlete, form: forms.Form, **context: Any) -> HttpResponse:
    def add(values: dict[str, Any]) -> str:
        return reverse("pacingplan", args=[create_plan(athlete, **values).pk])

    return form_page(request, form, add, back=reverse("pacing", args=[athlete.pk]), button="Make the plan", **context)


def _context(plan: PacingPlan) -> dict[str, Any]:
    estimate = Estimate(plan)
    return {
        "plan": plan,
        "athlete": plan.athlete,
        "estimate": estimate,
        "totals": estimate.totals(),
        "splits": estimate.splits(),
    }
