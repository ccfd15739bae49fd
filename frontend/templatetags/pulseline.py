from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from django import template
from django.conf import settings

from athletes.metrics.bests import effort_length
from athletes.profiles import Zones
from athletes.ride_metrics import ZoneTime
from frontend.charts.training import ZONE_COLOURS
from physiology.drift import sentences
from pulseline.teams.access import memberships_of

register = template.Library()
register.filter(memberships_of)
register.filter(effort_length)

MISSING = "–"


def _is_missing(value: object) -> bool:
    return value is None or value == ""


def _rounded(value: Any, unit: str, decimals: int) -> str:
    return MISSING if _is_missing(value) else f"{value:,.{decimals}f}\xa0{unit}".strip()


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
def km_h(speed_m_s: float | None) -> str:
    return tenths(speed_m_s and speed_m_s * 3.6, "km/h")


@register.filter
def pace(speed_m_s: float) -> str:
    return f"{clock(round(1000 / speed_m_s))}\xa0min/km"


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
def km(distance_m: float | None) -> str:
    return tenths(distance_m and distance_m / 1000, "km")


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
