"""Forms for accounts, teams, members and tokens."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.db.models import QuerySet

from athletes.models import Athlete
from athletes.names import name_words
from frontend.forms import TimeZoneField, offer_browser_zone
from pulseline.teams.models import Role, User
from pulseline.time_zones import time_zones


class AthletesField(forms.TypedMultipleChoiceField):
    def __init__(self) -> None:
        super().__init__(label="Athletes", coerce=int, required=False, widget=forms.CheckboxSelectMultiple)


class MemberForm(forms.Form):
    role = forms.ChoiceField(
        choices=Role.choices,
        initial=Role.COACH,
        help_text="Owners see everyone. Coaches see and change the athletes ticked below, and analysts only see them. "
        "For an athlete, tick who they are.",
    )
    athlete_ids = AthletesField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        athletes = Athlete.objects.order_by("archived", "group", "name")
        self.fields["athlete_ids"].choices = [(one.pk, _label(one)) for one in athletes]  # type: ignore[attr-defined]


class InvitationForm(MemberForm):
    email = forms.EmailField(max_length=254, required=False, help_text="If empty, whoever opens the link gives theirs.")
    send_email = forms.BooleanField(label="Send the link by email", required=False, initial=True)
    field_order = ["email", "send_email"]

    def __init__(self, *args: Any, can_email: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not can_email:
            del self.fields["send_email"]

    def clean_send_email(self) -> bool:
        return bool(self.cleaned_data["send_email"] and self.cleaned_data.get("email"))


class InviteAllForm(forms.Form):
    athlete_ids = AthletesField()
    send_email = forms.BooleanField(
        label="Send the links by email, where there is an address", required=False, initial=True
    )

    def __init__(self, data: Any, athletes: list[Athlete], can_email: bool) -> None:
        super().__init__(data, initial={"athlete_ids": [one.pk for one in athletes]})
        choices = [(one.pk, f"{one.name}, {one.email or 'no address'}") for one in athletes]
        self.fields["athlete_ids"].choices = choices  # type: ignore[attr-defined]
        if not can_email:
            del self.fields["send_email"]


class TeamForm(forms.Form):
    team_name = forms.CharField(label="Name of the team", max_length=100)


class NewAccountForm(forms.Form):
    email = forms.EmailField(label="Your email", max_length=254)
    name = forms.CharField(label="Your name", max_length=100, required=False)
    password = forms.CharField(
        label="Choose a password",
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-browser-zone": True}))

    def clean_time_zone(self) -> str:
        return name if (name := self.cleaned_data["time_zone"]) in time_zones() else ""


class NewTeamAndAccountForm(TeamForm, NewAccountForm):
    field_order = ["team_name"]


class AccountForm(forms.ModelForm):
    time_zone = TimeZoneField(help_text="For logs and the Monday roster. Rides and days are in each athlete’s own.")

    class Meta:
        model = User
        fields = ["name", "units", "time_zone"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.time_zone:
            self.initial["time_zone"] = "UTC"
            offer_browser_zone(self)


class LeavingForm(forms.Form):
    team_id = forms.IntegerField(widget=forms.HiddenInput)

    def clean(self) -> None:
        if self.cleaned_data.get("team_id") != self.initial["team_id"]:
            raise forms.ValidationError("You have switched teams since this page was opened. Open it again.")


class AccessForm(forms.Form):
    email = forms.EmailField()
    is_revoked = forms.BooleanField(required=False)


class ErasureForm(forms.Form):
    name = forms.CharField(label="Type the athlete’s name to confirm", widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, *args: Any, athlete: Athlete) -> None:
        super().__init__(*args)
        self.athlete = athlete

    def clean_name(self) -> None:
        if name_words(self.cleaned_data["name"]) != name_words(self.athlete.name):
            raise forms.ValidationError(f"Type “{self.athlete.name}”.")


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it")
    athlete: forms.Field = forms.ModelChoiceField(None, label="Acts as", required=False, empty_label="Me")
    lifetime = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
        coerce=lambda days: timedelta(days=int(days)),
        empty_value=None,
        required=False,
    )

    def __init__(self, *args: Any, athletes: QuerySet[Athlete], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["athlete"].queryset = athletes.order_by("name")  # type: ignore[attr-defined]


class RosterFileForm(forms.Form):
    file = forms.FileField(label="Spreadsheet or CSV", allow_empty_file=True)


class RosterChoiceForm(forms.Form):
    """`lines` carries what was read from the file, signed, from the preview to the import."""

    lines = forms.CharField(widget=forms.HiddenInput)
    time_zone = TimeZoneField(label="Time zone of new athletes who have none")


class ExportFileForm(forms.Form):
    zip = forms.FileField(label="Export (zip)")


def _label(athlete: Athlete) -> str:
    return athlete.name + "".join(f" ({note})" for note in (athlete.group, "archived" * athlete.archived) if note)
