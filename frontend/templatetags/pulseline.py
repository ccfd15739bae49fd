from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

from django import template
from django.conf import settings
from django.utils import timezone

from coaching.roster import SHOWN_DAYS, DayDrift
from pulseline.teams.access import memberships_of

register = template.Library()
register.filter(memberships_of)

MISSING = "–"
SPARKLINE_REACH_BPM = 15


def _is_missing(value: object) -> bool:
    return value is None or value == ""


@register.filter
def amount(value: Any, unit: str = "") -> str:
    return MISSING if _is_missing(value) else f"{value:,.0f}\xa0{unit}".strip()


@register.filter
def tenths(value: Any, unit: str = "") -> str:
    return MISSING if _is_missing(value) else f"{value:,.1f}\xa0{unit}".strip()


@register.filter
def error_in(error: float | None, unit: str) -> str:
    return (tenths if unit == "bpm" else amount)(error, unit)


@register.filter
def signed_bpm(value: Any) -> str:
    return MISSING if _is_missing(value) else f"{value:+z.1f}\xa0bpm".replace("-", "−")


@register.filter
def km(distance_m: float | None) -> str:
    return tenths(distance_m and distance_m / 1000, "km")


@register.filter
def duration(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours}\xa0h\xa0{minutes:02}" if hours else f"{minutes}\xa0min"


@register.filter
def zone_ranges(bounds: Sequence[float]) -> list[str]:
    inner = [f"{lower:g}–{upper:g}" for lower, upper in pairwise(bounds)]
    return [f"under {bounds[0]:g}", *inner, f"from {bounds[-1]:g}"]


@register.simple_tag
def sends_email() -> bool:
    return settings.SENDS_EMAIL


@register.inclusion_tag("parts/sparkline.html")
def sparkline(days: Sequence[DayDrift]) -> dict[str, Any]:
    """Drawn in units of days and bpm, with up as negative."""
    first = timezone.now().date() - timedelta(days=SHOWN_DAYS)

    def bars(shown: list[DayDrift]) -> str:
        heights = (max(min(day.drift_bpm, SPARKLINE_REACH_BPM), -SPARKLINE_REACH_BPM) for day in shown)
        return "".join(f"M{(day.date - first).days} 0v{-bpm:.1f}" for day, bpm in zip(shown, heights, strict=True))

    return {
        "normal_bpm": days[-1].high_bpm,
        "bars": bars([day for day in days if not day.alert]),
        "alert_bars": bars([day for day in days if day.alert]),
        "latest_bpm": days[-1].drift_bpm,
    }
