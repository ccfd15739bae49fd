"""The athlete's own page, made for a phone."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from athletes import services
from athletes.access import get_athlete
from athletes.models import Upload
from athletes.profiles import current_profile
from athletes.trends import Period
from athletes.uploads import IMPORT_JOB, create_upload
from coaching import feedback
from coaching.models import CheckIn
from coaching.planning.days import days_of
from coaching.roster.entries import entry_of
from frontend.coaching_forms import CheckInForm, QuickUploadForm, RatingForm
from frontend.pages.base import PageRequest, page, posted, submit
from frontend.pages.calendar import races_context
from pulseline.teams.locking import team_transaction

SHOWN_RIDES, SHOWN_COMMENTS, DAYS_AHEAD = 3, 4, 6
UPLOAD_SHOWN_FOR = timedelta(hours=1)


@page
def today_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=request.method == "POST")
    today, *ahead = days_of(athlete, day := athlete.local_date(), day + timedelta(days=DAYS_AHEAD))
    morning = today.check_in or CheckIn(athlete=athlete, date=day)
    check_in = CheckInForm(request.POST if "check_in" in request.POST else None, instance=morning)
    upload = QuickUploadForm(*posted(request)) if "upload" in request.POST else QuickUploadForm()

    @team_transaction()
    def save_check_in(values: dict[str, Any]) -> None:
        services.edit(CheckIn.objects.filter(athlete=athlete, date=day).first() or morning, values)
        messages.info(request, "Checked in.")

    if submit(check_in, save_check_in) or submit(upload, lambda values: create_upload(athlete, values["rides"])):
        return redirect("today", pk)
    entry, rides = entry_of(request.actor, athlete), Period().rides(athlete)[:SHOWN_RIDES]
    uploads = Upload.objects.filter(athlete=athlete, created_at__gt=timezone.now() - UPLOAD_SHOWN_FOR)
    context = {
        "athlete": athlete,
        "day": today,
        "ahead": [one for one in ahead if one.planned or one.races],
        "check_in": check_in,
        "upload_form": upload,
        "upload": uploads.select_related("job").first(),
        "is_busy": entry.facts.working_on & {IMPORT_JOB, "training", "drift"},
        "rides": [(ride, RatingForm(initial=vars(ride), auto_id=f"ride{ride.pk}_%s")) for ride in rides],
        "comments": feedback.comments().filter(athlete=athlete)[:SHOWN_COMMENTS],
        "has_threshold": today.planned and current_profile(athlete).ftp_w,
        "entry": entry,
        **races_context(entry),
    }
    return render(request, "pages/today.html", context)
