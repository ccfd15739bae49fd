from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from django import forms

from athletes.models import Ride
from coaching.models import CheckIn, PlannedRide, Preferences, Race, Rule
from coaching.models.feedback import LONGEST_COMMENT
from coaching.planning.days import Day
from forecasting.models import PacingPlan
from frontend.forms import SeveralFilesField, date_input

# What each rule says, and its limits
RULES = {
    Rule.DRIFT: ("Three riding days’ heart rate lies outside the athlete’s own band.", ()),
    Rule.RECOVERY: (
        "The last three mornings’ check-ins, against the four weeks before.",
        ("resting_hr_rise_bpm", "hrv_fall_pct", "least_sleep_h"),
    ),
    Rule.FEEL: ("The latest rated ride felt poor or awful.", ()),
    Rule.SILENCE: ("Days without a ride, not counting those known to be rest.", ("silent_after_days",)),
    Rule.FORM: ("Fitness less fatigue, this morning.", ("lowest_form",)),
    Rule.RAMP: ("The fitness gained in seven days.", ("highest_ramp",)),
    Rule.LOAD: (
        "Seven days’ load against the plan. Against the usual load, it is only a remark.",
        ("lowest_load_pct", "highest_load_pct"),
    ),
    Rule.BEST: ("The best power of a year, from 5 seconds to an hour.", ()),
    Rule.THRESHOLD: ("A ride suggests a higher threshold, or the one in force is old.", ("threshold_age_days",)),
}


class CheckInForm(forms.ModelForm):
    class Meta:
        model = CheckIn
        fields = CheckIn.VALUES


class DatedCheckInForm(CheckInForm):
    class Meta(CheckInForm.Meta):
        fields = ("date", *CheckIn.VALUES)  # type: ignore[assignment]
        widgets = {"date": date_input()}


class RaceForm(forms.ModelForm):
    class Meta:
        model = Race
        fields = ["name", "date", "priority"]
        widgets = {"date": date_input()}


class PlannedRideForm(forms.ModelForm):
    plan: forms.Field = forms.ModelChoiceField(None, label="Workout or course", required=False)

    class Meta:
        model = PlannedRide
        fields = ["date", "plan", "manual_load", "note"]
        widgets = {"date": date_input()}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["plan"]
        field.queryset = PacingPlan.objects.filter(athlete=self.instance.athlete)
        is_orphan = self.instance.plan_name and not self.instance.plan_id
        unchosen = f"Keep “{self.instance.plan_name}”, unless the load is 0" if is_orphan else "None: only a load"
        field.choices = [("", unchosen), *field.queryset.values_list("pk", "name")]
        field.help_text = "Workouts and courses are made under Pacing."


class LoadsForm(forms.Form):
    """A field for each day, named by its date. Only those that were changed count."""

    def __init__(self, data: Any, days: Sequence[Day]) -> None:
        super().__init__(data)
        for day in days:
            typed = next((one.manual_load for one in day.planned if not one.duration_s), None)
            self.fields[str(day.date)] = forms.FloatField(
                label=f"{day.date:%a} {day.date.day} {day.date:%b}",
                initial=None if typed is None else f"{typed:g}",
                show_hidden_initial=True,
                required=False,
                min_value=0,
                max_value=5000,
            )

    def changed_loads(self) -> dict[date, float | None]:
        return {date.fromisoformat(name): self.cleaned_data[name] for name in self.changed_data}


class CommentField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(label="Comment", max_length=LONGEST_COMMENT, widget=forms.Textarea({"rows": 2}), **options)


class CommentForm(forms.Form):
    text = CommentField()


class NoteForm(forms.Form):
    text = forms.CharField(label="Note", max_length=LONGEST_COMMENT, widget=forms.Textarea({"rows": 3}))


class ReviewForm(forms.Form):
    text = CommentField(required=False)


class RatingForm(ReviewForm):
    perceived_effort = forms.TypedChoiceField(
        label="How hard was it? 1 is very easy, 10 all out",
        choices=[(effort, effort) for effort in range(1, 11)],
        coerce=int,
        required=False,
        widget=forms.RadioSelect({"class": "scale"}),
    )
    feel = forms.TypedChoiceField(
        label="How did you feel?",
        choices=Ride.Feel.choices,
        coerce=int,
        required=False,
        widget=forms.RadioSelect({"class": "scale"}),
    )
    field_order = ["perceived_effort", "feel"]


class QuickUploadForm(forms.Form):
    rides = SeveralFilesField(label="Ride files", allow_empty_file=True)


class SnoozeForm(forms.Form):
    snoozed_until = forms.DateField(label="Until", widget=date_input())
    note = forms.CharField(max_length=200, required=False, help_text="For the coaches; the athlete does not see it.")
    seen = forms.CharField(required=False, widget=forms.HiddenInput)


class AthleteSettingsForm(forms.ModelForm):
    class Meta:
        model = Preferences
        fields: Sequence[str] = ["comments"]

    def changes(self) -> dict[str, Any]:
        return self.cleaned_data


class CoachSettingsForm(AthleteSettingsForm):
    rules_on = forms.MultipleChoiceField(choices=Rule.choices, required=False, widget=forms.CheckboxSelectMultiple)

    class Meta(AthleteSettingsForm.Meta):
        fields = [*Preferences.DELIVERIES, *Preferences.LIMITS]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["rules_on"] = [rule for rule in Rule.values if rule not in self.instance.rules_off]

    def rules(self) -> Iterator[tuple[Any, str, list[forms.BoundField]]]:
        for box, rule in zip(self["rules_on"], Rule, strict=True):
            yield box, RULES[rule][0], [self[name] for name in RULES[rule][1]]

    def changes(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        rules_on = values.pop("rules_on")
        return values | {"rules_off": [rule for rule in Rule.values if rule not in rules_on]}


class WindowForm(forms.Form):
    """A part of a ride, in the minutes of its chart."""

    start = forms.FloatField(label="From minute", required=False, min_value=0, max_value=1e7)
    end = forms.FloatField(label="to", required=False, min_value=0, max_value=1e7)
