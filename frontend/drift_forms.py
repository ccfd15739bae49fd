from typing import Any

from django import forms

from athletes.models import ModelledSport
from frontend.forms import DurationField
from frontend.units import MeasureField
from physiology.drift.efforts import LIMITS


class LimitedField(forms.FloatField):
    def __init__(self, name: str, label: str) -> None:
        super().__init__(label=label, required=False, min_value=LIMITS[name][0], max_value=LIMITS[name][1])


class ReferencePowerForm(forms.Form):
    power_w = LimitedField("power_w", "Reference power (W)")


class EffortForm(forms.Form):
    power_w = LimitedField("power_w", "Power (W)")
    speed_m_s = MeasureField("Or speed", "speed", LIMITS["speed_m_s"], decimals=3)
    duration_s = DurationField(label="Duration (h:mm)", required=False)
    distance_m = MeasureField("Or distance", "distance", LIMITS["distance_m"])
    heart_rate_bpm = LimitedField("heart_rate_bpm", "Final HR (bpm)")
    gradient_pct = LimitedField("gradient_pct", "Gradient (%)")
    drag_area_m2 = LimitedField("drag_area_m2", "Drag area (m²)")

    def __init__(self, data: Any, sport: str) -> None:
        super().__init__(data)
        if sport != ModelledSport.CYCLING:
            del self.fields["gradient_pct"], self.fields["drag_area_m2"]

    def clean_duration_s(self) -> int | None:
        return self.cleaned_data["duration_s"] or None
