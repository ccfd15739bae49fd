"""An athlete's access and data: who sees it, exporting, archiving and erasing."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import logout
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from athletes import erasure, services, sharing
from athletes.access import get_athlete, visible_athletes
from athletes.models import Upload
from coaching.transfer import exporting
from frontend.pages.base import PageRequest, form_page, outlasts_suspension, page, posted, submit
from frontend.pages.team import audit_context
from frontend.team_forms import AccessForm, ErasureForm
from pulseline.jobs.models import UNFINISHED
from pulseline.teams import audit
from pulseline.teams.access import require
from pulseline.teams.models import User

ARCHIVED_PER_PAGE = 100


@page
@outlasts_suspension
def data_page(request: PageRequest, pk: int) -> HttpResponse:
    actor, athlete, form = request.actor, get_athlete(request.actor, pk), AccessForm(*posted(request))
    require(actor.is_athlete or not form.is_bound)

    def change(values: dict[str, Any]) -> None:
        (sharing.revoke if values["is_revoked"] else sharing.restore)(actor, athlete, values["email"])

    if submit(form, change):
        return redirect("athlete-data", pk)
    context = {
        "athlete": athlete,
        "form": form,
        "people": sharing.access_to(athlete),
        "tokens": sharing.tokens_as(athlete),
        "invitations": sharing.invitations_to(athlete),
        "is_importing": Upload.objects.filter(athlete=athlete, job__status__in=UNFINISHED).exists(),
        "may_erase": erasure.may_erase(actor, athlete),
        **audit_context(request, audit.entries_about(pk)),
    }
    return render(request, "pages/data.html", context)


@page
@outlasts_suspension
@require_POST
def export(request: PageRequest, pk: int) -> Any:
    return exporting.export(request.actor, get_athlete(request.actor, pk))


@page
@require_POST
def archive(request: PageRequest, pk: int) -> HttpResponse:
    services.set_archived(request.actor, get_athlete(request.actor, pk), "back" not in request.POST)
    return redirect("athlete-data", pk)


@page
def archived_page(request: PageRequest) -> HttpResponse:
    athletes = Paginator(visible_athletes(request.actor).filter(archived=True).order_by("name"), ARCHIVED_PER_PAGE)
    return render(request, "pages/archived.html", {"athletes": athletes.get_page(request.GET.get("page"))})


@page
@outlasts_suspension
def erase(request: PageRequest, pk: int) -> HttpResponse:
    actor, athlete = request.actor, get_athlete(request.actor, pk)
    require(erasure.may_erase(actor, athlete))

    def act(_: object) -> str:
        erasure.erase(actor, athlete)
        if not User.objects.filter(pk=actor.membership.user_id).exists():
            logout(request)
        messages.info(request, "The athlete and all their data have been erased.")
        return reverse("roster")

    text = (
        "Every ride, test, check-in, comment, file and model is deleted, with the athlete’s sign-in to this team. "
        "This cannot be undone, so export first if any of it is to be kept."
    )
    context = {"title": f"Erase {athlete}?", "text": text, "button": "Erase", "dangerous": True}
    form = ErasureForm(*posted(request), athlete=athlete)
    return form_page(request, form, act, back=reverse("athlete-data", args=[pk]), **context)
