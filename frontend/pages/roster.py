"""The roster and the race board."""

from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from athletes.access import active_athletes, get_athlete, own_athlete, visible_athletes
from athletes.uploads import printable
from coaching.planning.outlook import race_board, upcoming_races
from coaching.roster import acknowledging
from coaching.roster.entries import entry_of, matching, roster
from frontend.charts.miniatures import sparklines
from frontend.coaching_forms import SnoozeForm
from frontend.pages.base import PageRequest, form_page, page, posted
from pulseline.teams.access import require

ROWS_PER_PAGE = 40


@page
def roster_page(request: PageRequest) -> HttpResponse:
    actor, search, group = request.actor, *(printable(request.GET.get(name, "")) for name in ("search", "group"))
    if own := own_athlete(actor):
        return redirect("today", own.pk)
    entries = roster(actor, matching(actor, search, group))
    groups = set(active_athletes(actor).values_list("group", flat=True))
    context = {
        "entries": (shown := Paginator(entries, ROWS_PER_PAGE).get_page(request.GET.get("page"))),
        "rows": zip(shown, sparklines([entry.athlete.pk for entry in shown]), strict=True),
        "attention": sum(entry.needs_attention for entry in entries),
        "busy": sum(bool(entry.facts.working_on) for entry in entries),
        "unreviewed": (unreviewed := [pk for entry in entries for pk in entry.unreviewed_ids]),
        "first_unreviewed": unreviewed[0] if unreviewed else None,
        "is_new": not (search or group or any(entry.facts.last_ride for entry in entries)),
        "groups": sorted(groups - {""}, key=str.casefold),
        "has_athletes": bool(groups),
        "archived": visible_athletes(actor).filter(archived=True).count(),
        "search": search,
        "group": group,
        "query": request.GET.urlencode(),
    }
    return render(request, "pages/roster.html", context)


@page
@require_POST
def acknowledge(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    acknowledging.acknowledge(request.actor, athlete, request.POST.get("seen", "").split())
    return redirect(_back(request))


@page
@require_POST
def reopen(request: PageRequest, pk: int) -> HttpResponse:
    acknowledging.reopen(request.actor, get_athlete(request.actor, pk, write=True))
    return redirect(_back(request))


@page
def snooze(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    require(request.actor.coaches)
    entry = entry_of(request.actor, athlete)
    initial = {
        "snoozed_until": entry.snoozed_until or entry.facts.today + timedelta(days=7),
        "note": entry.facts.acknowledgement and entry.facts.acknowledgement.note,
        "seen": " ".join(entry.keys),
    }

    def act(values: dict[str, Any]) -> None:
        acknowledging.acknowledge(request.actor, athlete, values.pop("seen").split(), **values)

    form = SnoozeForm(*posted(request), initial=initial)
    text = "Until then, only a new comment, illness or injury asks for attention."
    return form_page(request, form, act, back=_back(request), title=f"Snooze {athlete}", text=text, button="Snooze")


@page
def races_page(request: PageRequest) -> HttpResponse:
    shown = Paginator(upcoming_races(request.actor), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "pages/races.html", {"page": shown, "starts": race_board(request.actor, list(shown))})


def _back(request: PageRequest) -> str:
    """The roster, with the group and search that it had."""
    return reverse("roster", query=request.GET)
