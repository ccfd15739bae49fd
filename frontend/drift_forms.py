from typing import Any

from django import forms

from athletes.models import ModelledSport
from frontend.forms import DurationField
from physiology.drift.efforts import LIMITS


class LimitedField(forms.FloatField):
    """Typed in a unit of its own, which is `per_unit` of those in `LIMITS`."""

    def __init__(self, name: str, label: str, per_unit: float = 1, **options: Any) -> None:
        lowest, highest = (round(limit / per_unit, 1) for limit in LIMITS[name])
        super().__init__(label=label, required=False, min_value=lowest, max_value=highest, **options)
        self.per_unit = per_unit

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return typed and typed * self.per_unit


class ReferencePowerForm(forms.Form):
    power_w = LimitedField("power_w", "Reference power (W)")


class EffortForm(forms.Form):
    power_w = LimitedField("power_w", "Power (W)")
    speed_m_s = LimitedField("speed_m_s", "Or speed (km/h)", 1 / 3.6)
    duration_s = DurationField(label="Duration (h:mm)", required=False)
    distance_m = LimitedField("distance_m", "Or distance (km)", 1000)
    heart_rate_bpm = LimitedField("heart_rate_bpm", "Final HR (bpm)")
    gradient_pct = LimitedField("gradient_pct", "Gradient (%)")
    drag_area_m2 = LimitedField("drag_area_m2", "Drag area (m²)")

    def __init__(self, data: Any, sport: str) -> None:
        super().__init__(data)
        if sport != ModelledSport.CYCLING:
            del self.fields["gradient_pct"], self.fields["drag_area_m2"]

    def clean_duration_s(self) -> int | None:
        return self.cleaned_data["duration_s"] or None
