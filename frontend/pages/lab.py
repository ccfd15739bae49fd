"""An athlete's tests and oxygen models, and lactate tests."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from athletes import lab_tests, services
from athletes.access import get_athlete, get_row
from athletes.metrics.lactate import FIRST_METHODS, SECOND_METHODS
from athletes.models import LabTest, LactateTest
from frontend.charts.lab import lactate_figure
from frontend.charts.oxygen import AO20, TARGETS, points_of
from frontend.lab_forms import LactateTestForm
from frontend.pages.athletes import progress_context
from frontend.pages.base import PageRequest, form_page, json_response, page, posted
from physiology.methods.gas.inputs import VO2
from physiology.models import PersonalModel
from physiology.oxygen.lab import disagreements_ml_min, fitted_models, latest_fit


@page
def lab_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk)
    gas, ao20 = latest_fit(athlete), latest_fit(athlete, PersonalModel.Kind.AO20)
    targets = {name: label for name, label in TARGETS.items() if points_of(ao20 if name == AO20 else gas, name)}
    target = wanted if (wanted := request.GET.get("target", VO2)) in targets else VO2
    context = {
        **progress_context(athlete),
        "tests": list(LabTest.objects.filter(athlete=athlete)),
        "lactate_tests": list(LactateTest.objects.filter(athlete=athlete)),
        "disagreeing": disagreements_ml_min(gas),
        "fit": ao20 if target == AO20 else gas,
        "targets": targets,
        "target": target,
        "models": [model for model in fitted_models(gas) if model["target"] == target],
    }
    return render(request, "pages/lab.html", context)


@page
def add_lactate_test(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    test = LactateTest(athlete=athlete, date=athlete.local_date())

    def add(_: object) -> str:
        services.save(test)
        return reverse("lactatetest", args=[test.pk])

    form, back = LactateTestForm(*posted(request), instance=test), reverse("lab", args=[pk])
    return form_page(request, form, add, back=back, title=f"Add a lactate test for {athlete}")


@page
def lactate_page(request: PageRequest, pk: int) -> HttpResponse:
    test = get_row(request.actor, LactateTest.objects.all(), pk)
    curve, chosen = test.curve, (test.first_method, test.second_method)
    methods = [
        {"threshold": threshold, "label": method.label, "point": curve.threshold(name), "is_chosen": name in chosen}
        for threshold, group in (("LT1", FIRST_METHODS), ("LT2", SECOND_METHODS))
        for name, method in group.items()
    ]
    return render(request, "pages/lactate_test.html", {"athlete": test.athlete, "test": test, "methods": methods})


@page
def lactate_chart(request: PageRequest, pk: int) -> HttpResponse:
    return json_response(lactate_figure(get_row(request.actor, LactateTest.objects.all(), pk)))


@page
@require_POST
def set_zones(request: PageRequest, pk: int, model: type[LabTest | LactateTest]) -> HttpResponse:
    test = get_row(request.actor, model.objects.all(), pk, write=True)
    try:
        lab_tests.set_zones(test)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(str(model._meta.model_name), pk)
    messages.success(request, f"The test’s zones hold from {test.date}, until any later entry.")
    return redirect("athlete-profile", test.athlete_id)
