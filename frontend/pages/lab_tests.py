from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from athletes.access import get_athlete, get_row
from athletes.lab_tests import create_lab_test
from athletes.models import LabTest
from frontend.charts.recordings import lab_test_figure
from frontend.forms import NewLabTestForm
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, form_page, json_response, page, posted
from physiology.oxygen import analyse_lab_test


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
