from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from django import template
from django.conf import settings

from athletes.metrics.bests import effort_length
from athletes.profiles import Zones
from athletes.ride_metrics import ZoneTime
from athletes.roster_import import Entry
from frontend import units
from frontend.charts.training import ZONE_COLOURS
from physiology.drift import sentences
from pulseline.teams.access import memberships_of
from pulseline.teams.services import may_create_teams

register = template.Library()
register.filter(memberships_of)
register.filter(effort_length)

MISSING = "–"
ROSTER_VALUES = {
    **dict.fromkeys(("email", "group", "sex", "time_zone", "weight_kg"), "{}"),
    "birth_year": "born\xa0{}",
    "ftp_w": "FTP\xa0{:g}\xa0W",
    "threshold_hr_bpm": "LTHR\xa0{:g}",
    "resting_hr_bpm": "resting\xa0HR\xa0{:g}",
    "max_hr_bpm": "max\xa0HR\xa0{:g}",
    "critical_power_w": "CP\xa0{:g}\xa0W",
    "w_prime_j": "W′\xa0{:,g}\xa0J",
}


def _is_missing(value: object) -> bool:
    return value is None or value == ""


def _rounded(value: Any, unit: str, decimals: int) -> str:
    return MISSING if _is_missing(value) else f"{value:,.{decimals}f}\xa0{unit}".strip()


def _measure(value: Any, unit: units.Unit, decimals: int) -> str:
    return MISSING if _is_missing(value) else _rounded(unit.shown(value), unit.name, decimals)


@register.filter
def amount(value: Any, unit: str = "") -> str:
    return _rounded(value, unit, 0)


@register.filter
def tenths(value: Any, unit: str = "") -> str:
    return _rounded(value, unit, 1)


@register.filter
def hundredths(value: Any, unit: str = "") -> str:
    return _rounded(value, unit, 2)


@register.filter
def significant(value: float) -> str:
    return _rounded(value, "", 0 if abs(value) >= 30 else 1 if abs(value) >= 3 else 2).replace("-", "−")


@register.filter
def over(per_hour: float, duration_s: int) -> float:
    return per_hour * duration_s / 3600


@register.filter
def signed(value: Any) -> str:
    return MISSING if _is_missing(value) else sentences.signed(value)


@register.filter
def notable(value: float) -> str:
    return signed(value if round(value) else None)


@register.filter
def speed(speed_m_s: float | None) -> str:
    return _measure(speed_m_s, units.current().speed, 1)


@register.filter
def distance(distance_m: float | None) -> str:
    return _measure(distance_m, units.current().distance, 1)


@register.filter
def height(height_m: float | None) -> str:
    return _measure(height_m, units.current().height, 0)


@register.filter
def rise(rise_m: float) -> str:
    unit = units.current().height
    return f"{signed(unit.shown(rise_m))}\xa0{unit.name}"


@register.filter
def weight(weight_kg: float | None) -> str:
    return _measure(weight_kg, units.current().weight, 1)


@register.filter
def temperature(temperature_c: float | None) -> str:
    return _measure(temperature_c, units.current().temperature, 0)


@register.filter
def pace(speed_m_s: float) -> str:
    unit = units.current().distance
    return f"{clock(round(unit.size / speed_m_s))}\xa0min/{unit.name}"


@register.filter
def kj(work_j: float | None) -> str:
    return tenths(work_j and work_j / 1000, "kJ").replace("-", "−")


@register.filter
def clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def error_in(error: float | None, unit: str) -> str:
    return (tenths if unit == "bpm" else amount)(error, unit)


@register.filter
def signed_bpm(value: Any) -> str:
    return MISSING if _is_missing(value) else f"{value:+z.1f}\xa0bpm".replace("-", "−")


@register.filter
def slope(gradient_pct: float) -> str:
    return f"{gradient_pct:+z.1f}%".replace("-", "−")


@register.filter
def is_coasted(split: Mapping[str, float]) -> bool:
    return split["mean_power_w"] < 0.9 * split["power_w"]


@register.filter
def hours(seconds: int | None) -> str:
    return tenths(seconds and seconds / 3600)


@register.filter
def duration(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours}\xa0h\xa0{minutes:02}" if hours else f"{minutes}\xa0min"


@register.filter
def zone_ranges(bounds: Sequence[float]) -> list[str]:
    inner = [f"{lower:g}–{upper:g}" for lower, upper in pairwise(bounds)]
    return [f"under {bounds[0]:g}", *inner, f"from {bounds[-1]:g}"]


@register.filter
def named_ranges(zones: Zones) -> list[tuple[str, str]]:
    return list(zip(zones.names, zone_ranges(zones.bounds), strict=True)) if zones.bounds else []


@register.inclusion_tag("parts/zone_bars.html")
def zone_bars(times: Sequence[ZoneTime], unit: str) -> dict[str, Any]:
    total_s, ranges = sum(time.time_s for time in times), zone_ranges([time.low for time in times[1:]])
    shares = [round(100 * time.time_s / total_s) for time in times]
    return {"rows": zip(times, ranges, shares, ZONE_COLOURS[len(times)], strict=True), "unit": unit}


@register.simple_tag
def sends_email() -> bool:
    return settings.SENDS_EMAIL


@register.simple_tag
def anyone_creates_teams() -> bool:
    return may_create_teams(None)


@register.filter
def described(entry: Entry) -> list[tuple[str, bool]]:
    """Each value of a row of a roster, and whether it is a change."""
    values = entry.values | ({"weight_kg": weight(entry.values["weight_kg"])} if "weight_kg" in entry.values else {})
    return [
        (text.format(values[name]), name in entry.changes) for name, text in ROSTER_VALUES.items() if name in values
    ]
