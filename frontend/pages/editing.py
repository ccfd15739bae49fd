"""Adding, changing and deleting athletes and their rows."""

from django.forms import ModelForm
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone

from athletes import services
from athletes.access import get_athlete, get_row
from athletes.models import AthleteRow, LabTest, LactateTest, Ride, Threshold, Upload, Weight, ZoneSet
from coaching.models import CheckIn, PlannedRide, Race
from forecasting.models import PacingPlan
from frontend.coaching_forms import DatedCheckInForm, PlannedRideForm, RaceForm
from frontend.forms import (
    AthleteForm,
    ManualRideForm,
    NewAthleteForm,
    RideForm,
    StartingFitnessForm,
    ThresholdForm,
    WeightForm,
    ZoneSetForm,
)
from frontend.lab_forms import LactateTestForm
from frontend.pages.base import PageRequest, confirm_page, form_page, page, posted
from pulseline.teams.access import require

LISTINGS = {Upload: "uploads", Ride: "athlete", LabTest: "lab", LactateTest: "lab", PacingPlan: "pacing"}
ROW_FORMS: dict[type[AthleteRow], type[ModelForm]] = {
    Weight: WeightForm,
    Threshold: ThresholdForm,
    ZoneSet: ZoneSetForm,
    Ride: RideForm,
    LactateTest: LactateTestForm,
    CheckIn: DatedCheckInForm,
    Race: RaceForm,
    PlannedRide: PlannedRideForm,
}


@page
def add_athlete(request: PageRequest) -> HttpResponse:
    require(request.actor.coaches)
    return form_page(
        request,
        NewAthleteForm(*posted(request)),
        lambda values: reverse("athlete", args=[services.create_athlete(request.actor, values).pk]),
        back=reverse("roster"),
        title="Add an athlete",
        text="Only the name is needed. Thresholds given here also cover earlier rides.",
    )


@page
def edit_athlete(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    form, back = AthleteForm(*posted(request), instance=athlete), reverse("athlete-profile", args=[pk])
    return form_page(request, form, lambda _: save_changes(form), back=back, title=f"Edit {athlete}")


@page
def edit_starting_fitness(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    form, back = StartingFitnessForm(*posted(request), instance=athlete), reverse("training", args=[pk])
    text = "Without one, fitness starts from zero and reads low for four months. Take it from the tool used so far."
    return form_page(request, form, lambda _: save_changes(form), back=back, title="Starting fitness", text=text)


@page
def add_row(
    request: PageRequest, pk: int, model: type[Weight | Threshold | ZoneSet | CheckIn | Race | PlannedRide]
) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    row = model(athlete=athlete, date=athlete.local_date())
    return _row_page(request, row, f"New {model._meta.verbose_name} for {athlete}")


@page
def add_ride(request: PageRequest, pk: int) -> HttpResponse:
    athlete = get_athlete(request.actor, pk, write=True)
    ride = Ride(athlete=athlete, start_time=timezone.now().replace(minute=0, second=0, microsecond=0))

    def add(_: object) -> str:
        services.save(ride)
        return reverse("ride", args=[ride.pk])

    with timezone.override(athlete.zone):
        form, text = ManualRideForm(*posted(request), instance=ride), "For a ride or workout that was not recorded."
        return form_page(
            request, form, add, back=reverse("athlete", args=[pk]), title=f"Add a ride for {athlete}", text=text
        )


@page
def edit_row(request: PageRequest, pk: int, model: type[AthleteRow]) -> HttpResponse:
    row = get_row(request.actor, model.objects.all(), pk, write=True)
    return _row_page(request, row, f"Edit {_described(row)}")


@page
def delete_row(request: PageRequest, pk: int, model: type[AthleteRow]) -> HttpResponse:
    row = get_row(request.actor, model.objects.all(), pk, write=True)
    text = (
        "The rides that it added are kept."
        if isinstance(row, Upload)
        else f"{'Its comments are deleted too. ' * isinstance(row, Ride)}This cannot be undone."
    )
    back = _listing(row)
    return confirm_page(request, lambda: services.delete(row), back=back, title=f"Delete {_described(row)}?", text=text)


def save_changes(form: ModelForm) -> None:
    services.edit(form.instance, {name: getattr(form.instance, name) for name in form.changed_data})


def _described(row: AthleteRow) -> str:
    if isinstance(row, Ride):
        return f"{row.athlete}’s ride of {row.athlete.local_date(row.start_time)}"
    return f"{row.athlete}’s {str(row)[0].lower()}{str(row)[1:]}"


def _offered(request: PageRequest) -> dict[str, str]:
    """What a link fills in on a new row. A submitted form is compared with the empty row, so that it all counts."""
    return request.GET.dict() if request.method == "GET" else {}


def _listing(row: AthleteRow) -> str:
    if isinstance(row, CheckIn | Race | PlannedRide):
        return reverse("calendar", args=[row.athlete_id], query={"day": str(row.date)})
    return reverse(LISTINGS.get(type(row), "athlete-profile"), args=[row.athlete_id])


def _row_page(request: PageRequest, row: AthleteRow, title: str) -> HttpResponse:
    kind = row._meta.model_name

    def place() -> str:
        return reverse(kind, args=[row.pk]) if isinstance(row, Ride | LactateTest) else _listing(row)

    def save(_: object) -> str:
        save_changes(form)
        return place()

    with timezone.override(row.athlete.zone):
        form_class = ManualRideForm if isinstance(row, Ride) and row.is_manual else ROW_FORMS[type(row)]
        form = form_class(*posted(request), instance=row, initial=None if row.pk else _offered(request))
        removal = row.pk and reverse(f"{kind}-delete", args=[row.pk])
        return form_page(request, form, save, back=place(), title=title, removal=removal)
