"""The weight, thresholds and zones in force for an athlete on a day."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from athletes.models import Athlete, Threshold, Weight, ZoneSet

# Where zones 2 and up begin, in Coggan's schemes
POWER_ZONE_SHARES = (0.55, 0.75, 0.90, 1.05, 1.20, 1.50)
HEART_RATE_ZONE_SHARES = (0.68, 0.83, 0.94, 1.05)
# Stands in for the threshold, for zones only, where just the maximum is known
THRESHOLD_SHARE_OF_MAX_HR = 0.9


@dataclass(frozen=True)
class Profile:
    weight_kg: float | None
    ftp_w: float | None
    threshold_hr_bpm: float | None
    resting_hr_bpm: float | None
    max_hr_bpm: float | None
    power_zones_w: list[float] | None
    hr_zones_bpm: list[float] | None


def profile_on(athlete: Athlete, day: date, sport: str = "cycling") -> Profile:
    return profiles_on({athlete.pk: day}, sport)[athlete.pk]


def profiles_on(days: Mapping[int, date], sport: str = "cycling") -> dict[int, Profile]:
    """Given each athlete's id with a day."""
    rows: dict[int, list[Mapping[str, Any]]] = defaultdict(list)
    for history in (Weight.objects.all(), Threshold.objects.filter(sport=sport), ZoneSet.objects.filter(sport=sport)):
        for row in history.filter(athlete_id__in=days).order_by("date").values():
            rows[row["athlete_id"]].append(row)
    return {athlete_id: _profile(rows[athlete_id], day) for athlete_id, day in days.items()}


def _profile(rows: Sequence[Mapping[str, Any]], day: date) -> Profile:
    def in_force(name: str, *, covers_earlier: bool = True) -> Any:
        given = [row for row in rows if row.get(name) is not None]
        found = [row for row in given if row["date"] <= day] or (given[:1] if covers_earlier else [])
        return found[-1][name] if found else None

    values = {name: in_force(name) for name in ("weight_kg", *Threshold.VALUES)}
    anchor_bpm = values["threshold_hr_bpm"] or (values["max_hr_bpm"] or 0) * THRESHOLD_SHARE_OF_MAX_HR
    return Profile(
        **values,
        power_zones_w=in_force("power_zones_w", covers_earlier=False) or _zones(values["ftp_w"], POWER_ZONE_SHARES),
        hr_zones_bpm=in_force("hr_zones_bpm", covers_earlier=False) or _zones(anchor_bpm, HEART_RATE_ZONE_SHARES),
    )


def _zones(threshold: float | None, shares: Sequence[float]) -> list[float] | None:
    return [round(threshold * share) for share in shares] if threshold else None
