"""Adding athletes from a coach's list, or from an export."""

from collections import Counter
from dataclasses import astuple

from django.contrib import messages
from django.core import signing
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render

from athletes import roster_import
from athletes.recordings.roster.table import Line
from athletes.roster_import import Effect
from coaching.transfer.restoring import add_from_export
from frontend.forms import offer_browser_zone
from frontend.pages.base import PageRequest, page, posted, submit
from frontend.team_forms import ExportFileForm, RosterChoiceForm, RosterFileForm
from pulseline.teams.access import require
from pulseline.teams.models import Units

SALT = "roster import"


@page
def import_page(request: PageRequest) -> HttpResponse:
    actor, user = request.actor, request.actor.membership.user
    require(actor.coaches)
    if "lines" in request.POST:
        return _import_chosen(request)
    sent, unsent = posted(request), (None, None)
    for_roster, for_export = (unsent, sent) if "export" in request.POST else (sent, unsent)
    roster_form, export_form = RosterFileForm(*for_roster), ExportFileForm(*for_export)
    if upload := submit(export_form, lambda values: add_from_export(actor, values["zip"])):
        return redirect("uploads", upload.athlete_id)
    if roster := submit(
        roster_form, lambda values: roster_import.read(**values, in_pounds=user.units == Units.IMPERIAL)
    ):
        lines = signing.dumps(list(map(astuple, roster.lines)), salt=SALT, compress=True)
        form = RosterChoiceForm(initial={"lines": lines, "time_zone": user.time_zone or "UTC"})
        if not user.time_zone:
            offer_browser_zone(form)
        entries = roster_import.preview(actor, roster.lines)
        context = {"form": form, "entries": entries, "counts": _counts(entries), "unused": roster.unused_headings}
        context["doubts_bare"] = sum(entry.is_bare for entry in entries) < len(entries) / 2
        context["can_import"] = any(entry.effect in (Effect.NEW, Effect.UPDATED) for entry in entries)
        return render(request, "pages/roster_preview.html", context)
    return render(request, "pages/import.html", {"roster_form": roster_form, "export_form": export_form})


def _import_chosen(request: PageRequest) -> HttpResponse:
    form, chosen = RosterChoiceForm(request.POST), set(request.POST.getlist("chosen"))
    if not form.is_valid():
        raise BadRequest
    try:
        lines = signing.loads(form.cleaned_data["lines"], salt=SALT)
    except signing.BadSignature as error:
        raise BadRequest from error
    lines = [Line(*line) for index, line in enumerate(lines) if str(index) in chosen]
    entries = roster_import.apply(request.actor, lines, form.cleaned_data["time_zone"])
    messages.info(request, f"Imported: {_counts(entries) or 'nothing'}.")
    for entry in entries:
        if entry.problems:
            messages.info(request, f"Row {entry.number} was left out. {' '.join(entry.problems)}")
    return redirect(
        "invite-athletes" if request.actor.is_owner and any(entry.is_added for entry in entries) else "roster"
    )


def _counts(entries: list[roster_import.Entry]) -> str:
    counts = Counter(entry.effect for entry in entries)
    return ", ".join(f"{counts[effect]} {effect}" for effect in Effect if counts[effect])
