import re
from typing import Any

from django import forms

from athletes.models import LabTest, LactateTest, ModelledSport
from athletes.models.validators import WEIGHT_LIMITS_KG, reading
from athletes.recordings.lab.carts import MAPPABLE
from athletes.recordings.lab.lactate_table import COLUMNS, read_steps
from frontend.forms import date_input
from frontend.templatetags.pulseline import clock
from frontend.units import MeasureField

POWER_FILE_HELP = "Or a ride with the test’s power, in any format. Either is aligned with the breaths."


class LabTestForm(forms.ModelForm):
    weight_kg = MeasureField("Weight on the day", "weight", WEIGHT_LIMITS_KG)
    power_file = forms.FileField(required=False, help_text=POWER_FILE_HELP)

    class Meta:
        model = LabTest
        fields = ["date", "title", "sport", "weight_kg", "protocol", "power_file", "offset_s", "excluded"]
        widgets = {"date": date_input(), "protocol": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.power_samples_file:
            self.fields["without_file"] = forms.BooleanField(label="Remove the power file", required=False)

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        return {"power_file": None} | changed if changed.pop("without_file", False) else changed


class NewLabTestForm(LabTestForm):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="An export of COSMED, Cortex, Parvo, Vyntus, ZAN or Breeze, or any table with time and VO2. "
        "Of the athlete’s details in it, only the weight is read; the file itself is kept as it is.",
    )
    sport = forms.ChoiceField(choices=[("", "From the file"), *ModelledSport.choices], required=False)
    time_unit = forms.ChoiceField(
        label="Unit of the time",
        choices=[("", "From the file"), ("s", "Seconds"), ("min", "Minutes"), ("ms", "Milliseconds")],
        required=False,
    )
    weight_kg = MeasureField(
        "Weight on the day", "weight", WEIGHT_LIMITS_KG, help_text="If empty, from the file or the profile"
    )
    field_order = ["file", "date", "title", "weight_kg", "sport"]

    class Meta(LabTestForm.Meta):
        fields = ["file", "date", "title", "weight_kg", "protocol", "power_file"]

    @property
    def file_mark(self) -> str:
        """Columns that were mapped for one file say nothing about the next."""
        return f"{file.size} {file.name}" if (file := self.files.get("file")) else ""

    @property
    def columns(self) -> dict[int, str]:
        mapped = ((re.fullmatch(r"column-([1-9]\d{0,2})", name), value) for name, value in self.data.items())
        is_for_this_file = self.data.get("mapped_file") == self.file_mark
        return {int(name[1]): value for name, value in mapped if is_for_this_file and name and value in MAPPABLE}


class ClockField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return clock(value) if isinstance(value, int) else value

    def to_python(self, value: Any) -> Any:
        if not (text := (value or "").strip()):
            return None
        if not (found := re.fullmatch(r"(?:(\d):)?(\d{1,3}):([0-5]\d)", text)):
            raise forms.ValidationError("Give minutes and seconds, such as 12:30.")
        return 3600 * int(found[1] or 0) + 60 * int(found[2]) + int(found[3])


class ThresholdsForm(forms.Form):
    vt1_s = ClockField(label="VT1 at", required=False)
    vt2_s = ClockField(label="VT2 at", required=False)

    def __init__(self, data: Any, test: LabTest) -> None:
        super().__init__(data, initial={"vt1_s": test.vt1_s, "vt2_s": test.vt2_s})
        for field, point in zip(self.fields.values(), test.thresholds, strict=True):
            field.widget.attrs["placeholder"] = clock(point["time_s"]) if point else "m:ss"


class StepsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        rows = (["" if step[name] is None else f"{step[name]:g}" for name in COLUMNS] for step in value)
        return "\n".join(map("\t".join, [["Power", "Lactate", "HR"], *rows]))

    def to_python(self, value: Any) -> Any:
        with reading():
            return read_steps(value) if (value or "").strip() else None


class LactateTestForm(forms.ModelForm):
    steps = StepsField(
        widget=forms.Textarea({"rows": 10, "placeholder": "100  1.1  112\n130  1.0  124\n…"}),
        help_text="Type or paste one step a line: watts, lactate in mmol/l and, if you have it, heart rate. "
        "With a header, the columns can be in any order. 0 W is the resting value.",
    )

    class Meta:
        model = LactateTest
        fields = ["date", "title", "sport", "steps", "first_method", "second_method"]
        widgets = {"date": date_input()}
