import re
from typing import Any

from django import forms

from athletes.models import Athlete, Ride, Threshold, Weight, ZoneSet
from athletes.models.validators import WEIGHT_LIMITS_KG
from athletes.recordings.samples import RIDE_CHANNELS
from athletes.recordings.sports import WORDS
from frontend.units import MeasureField
from pulseline.time_zones import time_zones

COMMON_SPORTS = ("cycling", "running", "swimming", "walking", "hiking", "rowing", "training")


def date_input() -> forms.DateInput:
    return forms.DateInput({"type": "date"}, "%Y-%m-%d")


def time_input() -> forms.DateTimeInput:
    return forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")


def sport_choices(*others: str) -> list[tuple[str, str]]:
    return [(sport, sport.replace("_", " ").capitalize()) for sport in dict.fromkeys([*COMMON_SPORTS, *WORDS, *others])]


class TimeZoneField(forms.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(choices=lambda: [(name, name) for name in sorted(time_zones())], initial="UTC", **options)


def offer_browser_zone(form: forms.BaseForm) -> None:
    form.fields["time_zone"].widget.attrs["data-browser-zone"] = not form.is_bound


class AthleteForm(forms.ModelForm):
    time_zone = TimeZoneField()

    class Meta:
        model = Athlete
        fields = ["name", "email", "group", "sex", "birth_year", "time_zone"]


class NewAthleteForm(AthleteForm):
    weight_kg = MeasureField("Weight", "weight", WEIGHT_LIMITS_KG)
    ftp_w = forms.FloatField(label="Threshold power (W)", required=False)
    threshold_hr_bpm = forms.FloatField(label="Threshold HR (bpm)", required=False)
    resting_hr_bpm = forms.FloatField(label="Resting HR (bpm)", required=False)
    max_hr_bpm = forms.FloatField(label="Maximum HR (bpm)", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offer_browser_zone(self)


class StartingFitnessForm(forms.ModelForm):
    class Meta:
        model = Athlete
        fields = Athlete.STARTING_VALUES
        widgets = {"starting_date": date_input()}


class WeightForm(forms.ModelForm):
    weight_kg = MeasureField("Weight", "weight", WEIGHT_LIMITS_KG, required=True)

    class Meta:
        model = Weight
        fields = ["date", "weight_kg"]
        widgets = {"date": date_input()}


class ThresholdForm(forms.ModelForm):
    class Meta:
        model = Threshold
        fields = ["date", "sport", *Threshold.VALUES, "covers_earlier"]
        widgets = {"date": date_input()}


class BoundsField(forms.CharField):
    def __init__(self, label: str, example: str) -> None:
        super().__init__(label=label, required=False, help_text=f"Where zones 2 and up begin, such as {example}")

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(f"{bound:g}" for bound in value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        try:
            return [float(part) for part in re.findall(r"[^\s,;]+", value or "")] or None
        except ValueError as error:
            raise forms.ValidationError("Give numbers, separated by commas.") from error


class ZoneSetForm(forms.ModelForm):
    power_zones_w = BoundsField("Or your own power zones (W)", "140, 190, 225, 260")
    hr_zones_bpm = BoundsField("Or your own heart-rate zones (bpm)", "120, 145, 160, 172")

    class Meta:
        model = ZoneSet
        fields = ["date", "sport", *ZoneSet.VALUES]
        widgets = {"date": date_input()}


class RideForm(forms.ModelForm):
    class Meta:
        model = Ride
        fields = Ride.EDITABLE
        widgets = {"start_time": time_input()}

    field_order = [
        "title",
        "perceived_effort",
        "feel",
        "sport",
        "start_time",
        "manual_load",
        "manual_ftp_w",
        "power_meter",
    ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["sport"] = forms.ChoiceField(choices=sport_choices(self.instance.sport))
        self.fields["start_time"].show_hidden_initial = True
        # An untouched start is left alone: a richer file may have moved it, or it may lie in an hour lived twice.
        shown, sent = (self.data.get(key, "").replace(" ", "T") + ":00" for key in ("initial-start_time", "start_time"))
        if self.is_bound and self.instance.pk and shown[:19] == sent[:19]:
            del self.fields["start_time"]


class DurationField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return f"{value // 3600}:{value // 60 % 60:02}" if isinstance(value, int) else value

    def to_python(self, value: Any) -> Any:
        if not (found := re.fullmatch(r"(?:(\d{1,3}) ?[:h] ?)?(\d{1,4})? ?(?:min)?", (value or "").strip().lower())):
            raise forms.ValidationError("Give hours and minutes, such as 1:30, or minutes alone.")
        return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.prepare_value(initial) != data


class ManualRideForm(RideForm):
    timer_s = DurationField(label="Duration", help_text="Hours and minutes, such as 1:30, or minutes alone")
    distance_m = MeasureField("Distance", "distance", RIDE_CHANNELS["distance_m"], decimals=3)
    field_order = ["title", "sport", "start_time", "timer_s", "distance_m"]

    class Meta(RideForm.Meta):
        fields = ("title", "sport", "start_time", "perceived_effort", "feel", "manual_load", "indoor")  # type: ignore[assignment]
        help_texts = {"manual_load": "100 is an hour at threshold. If empty, the perceived effort gives the load."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.update(timer_s=self.instance.timer_s, distance_m=self.instance.distance_m)

    def clean(self) -> None:
        """The model does not offer these two to forms, since a recorded ride measures them."""
        self.instance.timer_s = self.cleaned_data.get("timer_s", 1)
        self.instance.distance_m = self.cleaned_data.get("distance_m")


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


class UploadForm(forms.Form):
    rides = SeveralFilesField(
        label="Files",
        allow_empty_file=True,
        help_text="FIT, TCX, GPX or CSV, gzipped or zipped, or a whole Strava, Garmin or Pulseline export",
    )
    sport = forms.ChoiceField(choices=sport_choices(), help_text="Only for files that name no sport")
    start_time = forms.DateTimeField(required=False, widget=time_input(), help_text="Only for files without a date")
