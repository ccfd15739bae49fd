from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from athletes.access import get_athlete, get_row
from athletes.models import FileResult, Outcome, Upload
from athletes.uploads import create_upload
from frontend.forms import UploadForm
from frontend.pages.base import PageRequest, page, posted, submit
from pulseline.jobs.models import UNFINISHED

UPLOADS_PER_PAGE, FILES_PER_PAGE = 15, 100


@page
def uploads_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete, form = get_athlete(request.actor, pk, write=request.method == "POST"), UploadForm(*posted(request))

    def upload(values: dict[str, Any]) -> Upload:
        return create_upload(athlete, values["rides"], sport=values["sport"], start_time=values["start_time"])

    with timezone.override(athlete.zone):
        if submit(form, upload):
            return redirect("uploads", pk)
    every = Upload.objects.filter(athlete=athlete).select_related("job")
    context = {
        "athlete": athlete,
        "form": form,
        "max_upload_bytes": settings.MAX_UPLOAD_BYTES,
        "uploads": Paginator(every, UPLOADS_PER_PAGE).get_page(request.GET.get("page")),
        "busy": every.filter(job__status__in=UNFINISHED).exists(),
    }
    return render(request, "pages/uploads.html", context)


@page
def upload_page(request: PageRequest, pk: int) -> HttpResponse:
    upload = get_row(request.actor, Upload.objects.select_related("job"), pk)
    results, chosen = FileResult.objects.filter(upload=upload), request.GET.get("outcome")
    if chosen in Outcome.values:
        results = results.filter(outcome=chosen)
    shown = Paginator(results, FILES_PER_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "pages/upload.html", {"athlete": upload.athlete, "upload": upload, "results": shown, "chosen": chosen}
    )
