import re
from typing import Any

from django import forms
from django.db.models import QuerySet

from athletes.models import Athlete, ModelledSport, Ride
from athletes.models.validators import WEIGHT_LIMITS_KG
from athletes.profiles import Profile
from forecasting.methods.pacing import LONGEST_S
from forecasting.models import (
    BIKE_LIMITS_KG,
    HIGHEST_W,
    INTERVAL_LIMITS,
    MAX_ROWS,
    SECTION_LIMITS,
    TEMPERATURE_LIMITS_C,
    PacingPlan,
)
from frontend.forms import DurationField
from frontend.templatetags.pulseline import clock, distance, named_ranges
from frontend.units import MeasureField

OFFERED = 50
CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,4}):([0-5]\d)")
# Two decimals are left out, since 1.30 may mean a minute and a half.
AMOUNTS = re.compile(
    r"(?:(\d{1,2}(?:[.,]\d)?) ?h(?:ours?|rs?)? ?)?"
    r"(?:(\d{1,4}(?:[.,]\d)?) ?(?:m(?:in(?:ute)?s?)?|['’]|$) ?)?"
    r"(?:(\d{1,5}) ?(?:s(?:ec(?:ond)?s?)?|\"|$))?"
)


class WattsField(forms.FloatField):
    def __init__(self, label: str, **options: Any) -> None:
        super().__init__(label=label, min_value=0, max_value=HIGHEST_W, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value:g}" if isinstance(value, float) else value


class ZoneField(forms.TypedChoiceField):
    def __init__(self, profile: Profile, none: str = "", **options: Any) -> None:
        zones = [(number, f"{name}: {bpm} bpm") for number, (name, bpm) in enumerate(named_ranges(profile.hr_zones), 1)]
        choices = [("", none), *zones] if none else zones
        super().__init__(choices=choices, coerce=int, empty_value=None, required=not none, **options)


class ClockField(forms.CharField):
    """An interval's length, as 4:30, 1:05:00, 45 s, 1 h 10, or minutes alone."""

    def prepare_value(self, value: Any) -> Any:
        return (clock(value) if value else "") if isinstance(value, int) else value

    def to_python(self, value: Any) -> Any:
        if not (text := (value or "").strip().lower()):
            return None
        if not (found := CLOCK.fullmatch(text) or AMOUNTS.fullmatch(text)):
            raise forms.ValidationError("Give minutes and seconds, such as 4:30, or minutes alone.")
        hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in found.groups())
        return round(3600 * hours + 60 * minutes + seconds)


class StartField(MeasureField):
    def __init__(self) -> None:
        # Four decimals of a mile give the metre back.
        super().__init__("From", "distance", SECTION_LIMITS["start_m"], decimals=4)

    def clean(self, value: Any) -> int | None:
        start_m = super().clean(value)
        return None if start_m is None else round(start_m)


class RowForm(forms.Form):
    """An empty row is left out. Any other needs both of `NEEDED`."""

    NEEDED: tuple[str, str]

    def clean(self) -> None:
        if not self.errors and any(self.cleaned_data[name] is not None for name in self.NEEDED):
            self.require(*self.NEEDED)

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self.errors and self.cleaned_data[name] is None:
                self.add_error(name, "Fill this in, or empty the row to remove it.")


class SectionForm(RowForm):
    NEEDED = ("start_m", "power_w")
    start_m = StartField()
    power_w = WattsField("Watts", required=False)


class IntervalForm(RowForm):
    NEEDED = ("duration_s", "power_w")
    repeats = forms.IntegerField(label="Repeats", min_value=1, max_value=INTERVAL_LIMITS["repeats"][1], required=False)
    duration_s = ClockField(label="Time", required=False)
    power_w = WattsField("Watts", required=False)
    rest_s = ClockField(label="Rest", required=False)
    rest_w = WattsField("Rest watts", required=False)

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("rest_s") or self.cleaned_data.get("rest_w"):
            self.require(*self.NEEDED, "rest_s")
        if self.cleaned_data.get("duration_s") == 0:
            self.add_error("duration_s", "Give at least a second.")
        for name, default in {"repeats": 1, "rest_s": 0, "rest_w": 0}.items():
            self.cleaned_data[name] = self.cleaned_data.get(name) or default


def rows_formset(plan: PacingPlan, data: Any) -> Any:
    form, rows, blank = (SectionForm, plan.sections, 1) if plan.distance_m else (IntervalForm, plan.intervals, 3)
    formset = forms.formset_factory(form, extra=blank, max_num=MAX_ROWS, absolute_max=MAX_ROWS)(data, initial=rows)
    for row in formset:
        for field in row.fields.values():
            field.widget.attrs["aria-label"] = field.label
    return formset


def typed_rows(plan: PacingPlan, formset: Any) -> dict[str, Any]:
    rows = [form.cleaned_data for form in formset if form.cleaned_data.get("power_w") is not None]
    return {"sections": sorted(rows, key=lambda row: row["start_m"])} if plan.distance_m else {"intervals": rows}


class ZoneForm(forms.Form):
    def __init__(self, data: Any, profile: Profile, hr_zone: int | None) -> None:
        super().__init__(data)
        self.fields["hr_zone"] = ZoneField(profile, label="Heart-rate zone", initial=hr_zone or 2)


class NewPlanForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)

    def __init__(self, *args: Any, profile: Profile, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["hr_zone"] = ZoneField(
            profile,
            "None: I will set the watts",
            label="Stay in a heart-rate zone",
            help_text="You can change the watts next.",
        )


class NewWorkoutForm(NewPlanForm):
    duration_s = DurationField(
        label="Duration", initial=3600, help_text="Hours and minutes, such as 1:30, or minutes alone"
    )

    def clean_duration_s(self) -> int:
        if not 0 < (duration_s := self.cleaned_data["duration_s"]) <= LONGEST_S:
            raise forms.ValidationError(f"Give a minute to {LONGEST_S // 3600} hours.")
        return duration_s


class NewCourseForm(NewPlanForm):
    file = forms.FileField(
        label="Course file", required=False, allow_empty_file=True, help_text="GPX, TCX or FIT, with altitude"
    )
    ride: forms.Field = forms.ModelChoiceField(None, label="Or the road of a ride", required=False, empty_label="")
    copied: forms.Field = forms.ModelChoiceField(None, label="Or the course of a plan", required=False, empty_label="")
    weight_kg = MeasureField("Rider", "weight", WEIGHT_LIMITS_KG, required=True)
    field_order = ["file", "ride", "copied", "name", "weight_kg"]

    def __init__(self, *args: Any, athlete: Athlete, visible: QuerySet[Athlete], ride: str, **kwargs: Any) -> None:
        """The latest rides and plans are offered, and the ride that a link names."""
        super().__init__(*args, **kwargs)
        rides = Ride.objects.filter(athlete=athlete, sport=ModelledSport.CYCLING, distance_m__gt=0).exclude(
            samples_name=""
        )
        plans = PacingPlan.objects.filter(athlete__in=visible, distance_m__isnull=False)
        offered = dict.fromkeys(
            [*(rides.filter(pk=ride) if re.fullmatch("[0-9]{1,15}", ride) else ()), *rides[:OFFERED]]
        )
        self._offer(
            "ride", rides, {r.pk: f"{athlete.local_date(r.start_time)}, {distance(r.distance_m)}: {r}" for r in offered}
        )
        named = plans.values_list("pk", "name", "distance_m", "athlete__name")[:OFFERED]
        self._offer("copied", plans, {pk: f"{name}, {distance(length_m)} ({who})" for pk, name, length_m, who in named})
        self.initial.update(ride=ride, weight_kg=kwargs["profile"].weight_kg)

    def _offer(self, name: str, allowed: QuerySet[Any], labels: dict[int, str]) -> None:
        field: Any = self.fields[name]
        field.queryset, field.choices = allowed, [("", ""), *labels.items()]

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data[name] for name in ("file", "ride", "copied")):
            raise forms.ValidationError("Choose a course file, a ride or another plan.")


class SettingsForm(forms.ModelForm):
    temperature_c = MeasureField(
        "Temperature", "temperature", TEMPERATURE_LIMITS_C, help_text="If empty, the athlete’s usual"
    )
    weight_kg = MeasureField("Rider", "weight", WEIGHT_LIMITS_KG)
    bike_kg = MeasureField("Bike and kit", "weight", BIKE_LIMITS_KG, required=True)

    class Meta:
        model = PacingPlan
        fields = [*PacingPlan.SETTINGS, "hr_zone", *PacingPlan.COURSE_SETTINGS]

    def __init__(self, *args: Any, profile: Profile, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["hr_zone"] = ZoneField(
            profile, "None", label="Target zone", help_text="This leaves the watts as they are."
        )
        for name in () if self.instance.distance_m else PacingPlan.COURSE_SETTINGS:
            del self.fields[name]
