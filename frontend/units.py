"""The units that pages show and take. All that is stored, and the API, is metric."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django import forms
from django.utils.functional import lazy

from athletes.recordings.lab.vocabulary import POUND_KG
from athletes.recordings.ride_csv import FOOT_M, MILE_M
from pulseline.teams.models import Units


class Unit(NamedTuple):
    name: str
    # In the stored unit
    size: float = 1
    # What a stored zero is shown as
    zero: float = 0

    def shown(self, stored: Any) -> Any:
        return stored / self.size + self.zero

    def stored(self, shown: float) -> float:
        return (shown - self.zero) * self.size


class System(NamedTuple):
    distance: Unit
    height: Unit
    speed: Unit
    weight: Unit
    temperature: Unit


SYSTEMS: dict[str, System] = {
    Units.METRIC: System(Unit("km", 1000), Unit("m"), Unit("km/h", 1 / 3.6), Unit("kg"), Unit("°C")),
    Units.IMPERIAL: System(
        Unit("mi", MILE_M), Unit("ft", FOOT_M), Unit("mph", MILE_M / 3600), Unit("lb", POUND_KG), Unit("°F", 5 / 9, 32)
    ),
}
_current: ContextVar[str] = ContextVar("units", default=Units.METRIC)


def current() -> System:
    return SYSTEMS[_current.get()]


@contextmanager
def override(units: str) -> Iterator[None]:
    token = _current.set(units)
    try:
        yield
    finally:
        _current.reset(token)


class MeasureField(forms.FloatField):
    """Typed in the user's unit for one of a `System`'s measures. Its value and `limits` are in the stored unit."""

    def __init__(
        self, label: str, measure: str, limits: tuple[float, float], decimals: int = 1, **options: Any
    ) -> None:
        options.setdefault("required", False)
        super().__init__(**options, label=lazy(lambda: f"{label} ({self.unit.name})", str)())
        self.measure, self.limits, self.decimals = measure, limits, decimals

    @property
    def unit(self) -> Unit:
        return getattr(current(), self.measure)

    def prepare_value(self, value: Any) -> Any:
        return f"{round(self.unit.shown(value), self.decimals):.10g}" if isinstance(value, int | float) else value

    def to_python(self, value: Any) -> Any:
        typed = super().to_python(value)
        return None if typed is None else round(self.unit.stored(typed), self.decimals + 1)

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value is not None and not self.limits[0] <= value <= self.limits[1]:
            raise forms.ValidationError(
                "Give {} to {} {}.".format(*map(self.prepare_value, self.limits), self.unit.name)
            )

    def has_changed(self, initial: Any, data: Any) -> bool:
        """Converting there and back must not move a value that was left alone."""
        return (self.prepare_value(initial) or "") != (data or "")
