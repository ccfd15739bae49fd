"""A gas test: adding it, its report, and correcting it."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from athletes import lab_tests
from athletes.access import get_athlete, get_row
from athletes.models import LabTest
from athletes.recordings.lab.carts import MAPPABLE
from frontend.charts.lab import LAB_CHARTS, PANELS
from frontend.lab_forms import LabTestForm, NewLabTestForm, ThresholdsForm
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, form_page, json_response, page, posted, submit
from physiology.oxygen.lab import analyse

COMPARED_TESTS = 5


@page
def add_lab_test(request: PageRequest, pk: int) -> HttpResponse:
    """htmx sends the form and replaces only its outcome, so the file stays chosen while its columns are mapped."""
    athlete = get_athlete(request.actor, pk, write=True)
    form, wants_preview = (
        NewLabTestForm(*posted(request), initial={"date": athlete.local_date()}),
        "preview" in request.POST,
    )
    if not wants_preview and (
        test := submit(form, lambda values: lab_tests.create_lab_test(athlete, columns=form.columns, **values))
    ):
        address = reverse("labtest", args=[test.pk])
        return HttpResponseClientRedirect(address) if "HX-Request" in request.headers else redirect(address)
    context = {"athlete": athlete, "form": form, "quantities": MAPPABLE}
    if "file" in request.FILES and (wants_preview or form.has_error("file") or form.columns):
        try:
            columns, mapped = lab_tests.preview(request.FILES["file"]), form.columns  # type: ignore[arg-type]
            context["columns"] = [one._replace(quantity=mapped.get(one.number)) if mapped else one for one in columns]
        except ValidationError as error:
            if not form.has_error("file"):
                form.add_error(None, error)
    return render(request, "pages/new_lab_test.html", context)


@page
def lab_test_page(request: PageRequest, pk: int) -> HttpResponse:
    test = _test(request, pk)
    form = ThresholdsForm(posted(request)[0], test)
    if submit(form, lambda values: lab_tests.edit_lab_test(_test(request, pk), **values)):
        return redirect(reverse("labtest", args=[pk]) + "#thresholds")
    return render(request, "pages/lab_test.html", progress_context(test.athlete) | _report(test) | {"form": form})


@page
def report_page(request: PageRequest, pk: int) -> HttpResponse:
    return render(request, "pages/lab_report.html", _report(_test(request, pk)))


@page
def chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    test = _test(request, pk)
    if name not in LAB_CHARTS:
        raise Http404
    return json_response(LAB_CHARTS[name](test))


@page
def edit_page(request: PageRequest, pk: int) -> HttpResponse:
    test = get_row(request.actor, LabTest.objects.all(), pk, write=True)
    form, title = LabTestForm(*posted(request), instance=test), f"Edit {test.athlete}’s lab test of {test.date}"
    back = reverse("labtest", args=[pk])
    return form_page(request, form, lambda _: lab_tests.edit_lab_test(test, **form.changes()), back=back, title=title)


@page
@require_POST
def exclude(request: PageRequest, pk: int) -> HttpResponse:
    lab_tests.edit_lab_test(_test(request, pk), excluded="include" not in request.POST)
    return redirect("labtest", pk)


def _test(request: PageRequest, pk: int) -> LabTest:
    return get_row(request.actor, LabTest.objects.all(), pk, write=request.method == "POST")


def _report(test: LabTest) -> dict[str, Any]:
    samples = test.samples()
    analysis = analyse(test, samples)
    return {
        "athlete": test.athlete,
        "test": test,
        "analysis": analysis,
        "has_fuel": any(stage.fat_g_h is not None for stage in analysis.stages),
        "panels": {name: panel.title for name, panel in PANELS.items() if panel.shown(samples)},
        "compared": [test, *lab_tests.earlier_tests(test).filter(excluded=False)[:COMPARED_TESTS]],
    }
