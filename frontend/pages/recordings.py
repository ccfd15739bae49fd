"""Uploads, rides and lab tests."""

from typing import Any

from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from athletes.access import get_athlete, get_row
from athletes.lab_tests import create_lab_test
from athletes.models import LabTest, ModelledSport, Ride, Upload
from athletes.uploads import create_upload
from frontend.api import rides_with_results
from frontend.charts.recordings import RIDE_CHARTS, lab_test_figure
from frontend.forms import NewLabTestForm, UploadForm
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, form_page, json_response, page, posted, submit
from physiology import drift
from physiology.oxygen import OxygenModels, analyse_lab_test
from pulseline.jobs.models import UNFINISHED

SHOWN_UPLOADS = 100


@page
def uploads_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete, form = get_athlete(request.actor, pk, write=request.method == "POST"), UploadForm(*posted(request))

    def upload(values: dict[str, Any]) -> None:
        for file in values["rides"]:
            create_upload(athlete, file, sport=values["sport"], start_time=values["start_time"])

    with timezone.override(athlete.zone):
        if submit(form, upload):
            return redirect("uploads", pk)
    latest = Upload.objects.filter(athlete=athlete).select_related("job").order_by("-pk")
    uploads = list(latest.annotate(ride_count=Count("rides"))[:SHOWN_UPLOADS])
    busy = any(upload.status in UNFINISHED for upload in uploads)
    return render(request, "pages/uploads.html", {"athlete": athlete, "form": form, "uploads": uploads, "busy": busy})


@page
def ride_page(request: PageRequest, pk: int) -> HttpResponse:
    ride = get_row(request.actor, rides_with_results(), pk)
    is_modelled = ride.sport in ModelledSport.values
    context = {
        **progress_context(ride.athlete),
        "ride": ride,
        "day": drift.day_of(ride),
        "is_modelled": is_modelled,
        "drift_needs_h": drift.hours_still_needed(ride.athlete, ride.sport),
        "oxygen_models": OxygenModels.of(ride.athlete),
    }
    return render(request, "pages/ride.html", context)


@page
def ride_chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    ride = get_row(request.actor, Ride.objects.all(), pk)
    if name not in RIDE_CHARTS:
        raise Http404
    return json_response(RIDE_CHARTS[name](ride))


@page
def add_lab_test(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    return form_page(
        request,
        NewLabTestForm(*posted(request), initial={"date": athlete.local_date()}),
        lambda values: reverse("labtest", args=[create_lab_test(athlete, **values).pk]),
        back=reverse("athlete", args=[pk]),
        title=f"Add a lab test for {athlete}",
        button="Upload",
    )


@page
def lab_test_page(request: PageRequest, pk: int) -> HttpResponse:
    test = get_row(request.actor, LabTest.objects.all(), pk)
    context = {**progress_context(test.athlete), "test": test, "analysis": analyse_lab_test(test)}
    return render(request, "pages/lab_test.html", context)


@page
def lab_test_chart(request: PageRequest, pk: int) -> HttpResponse:
    return json_response(lab_test_figure(get_row(request.actor, LabTest.objects.all(), pk)))
