"""The weight, thresholds and zones in force for an athlete on a day."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Q

from athletes.metrics.zones import ASSUMED_RESTING_BPM, DEFAULT_SCHEME, HEART_RATE_SCHEMES, POWER_SCHEMES, Scheme
from athletes.models import Athlete, Estimate, ModelledSport, Ride, Threshold, Weight, ZoneSet

HEART_RATES = ("resting_hr_bpm", "threshold_hr_bpm", "max_hr_bpm")
OWN_ZONES = "custom"
THRESHOLD_SHARE_OF_MAX_HR, HIGHEST_THRESHOLD_SHARE = 0.9, 0.95


@dataclass(frozen=True)
class Zones:
    scheme: str
    # Where zones 2 and up begin; None without a threshold
    bounds: list[float] | None
    names: tuple[str, ...]
    is_estimated: bool = False


@dataclass(frozen=True)
class Profile:
    """A value that was not given is estimated where the rides allow it, and is then named in `estimated`."""

    weight_kg: float | None
    ftp_w: float | None
    threshold_hr_bpm: float | None
    resting_hr_bpm: float | None
    max_hr_bpm: float | None
    critical_power_w: float | None
    w_prime_j: float | None
    estimated: Mapping[str, float]
    power_zones: Zones
    hr_zones: Zones

    def given(self, name: str) -> float | None:
        return None if name in self.estimated else getattr(self, name)


class Series:
    """Dated values, added in order."""

    def __init__(self) -> None:
        self.dates: list[date] = []
        self.values: list[Any] = []
        self.covers_earlier = False

    def on(self, day: date) -> Any:
        passed = bisect(self.dates, day)
        return self.values[max(passed - 1, 0)] if passed or self.covers_earlier else None


class History:
    def __init__(self) -> None:
        self._series: dict[tuple[str | None, str], Series] = defaultdict(Series)
        self._changes: list[date] = []
        self._profiles: dict[tuple[str, int], Profile] = {}

    @classmethod
    def of(cls, athlete: Athlete, since: date = date.min) -> "History":
        return histories([athlete.pk], since)[athlete.pk]

    def add(self, sport: str | None, name: str, day: date, value: Any, covers_earlier: bool = True) -> None:
        if value is not None:
            series = self._series[sport, name]
            if not series.dates:
                series.covers_earlier = covers_earlier
            series.dates.append(day)
            series.values.append(value)
            self._changes.insert(bisect(self._changes, day), day)

    def changed_on(self, day: date, sport: str, name: str) -> date:
        """Since when the value in force on that day has held."""
        series = self._series[sport, name]
        passed = bisect(series.dates, day)
        return series.dates[passed - 1] if passed > series.covers_earlier else date.min

    def on(self, day: date, sport: str = ModelledSport.CYCLING) -> Profile:
        if (key := (sport, bisect(self._changes, day))) not in self._profiles:
            self._profiles[key] = self._profile(day, sport)
        return self._profiles[key]

    def _profile(self, day: date, sport: str) -> Profile:
        """Power belongs to its sport. Heart rates fall back on cycling's."""
        given, shown = {}, dict(self._series[sport, "estimates"].on(day) or {})
        for name in Threshold.VALUES:
            given[name] = self._series[sport, name].on(day)
            if name in HEART_RATES:
                given[name] = given[name] or self._series[ModelledSport.CYCLING, name].on(day)
                for other in ModelledSport.values:
                    shown[name] = shown.get(name) or (self._series[other, "estimates"].on(day) or {}).get(name)
        shown |= _missing_heart_rates(given, shown)
        estimated = {name: shown[name] for name in Threshold.VALUES if given[name] is None and shown.get(name)}
        values = given | estimated
        return Profile(
            weight_kg=self._series[None, "weight_kg"].on(day),
            estimated=estimated,
            power_zones=self._zones(day, sport, "power", POWER_SCHEMES, values["ftp_w"], "ftp_w" in estimated),
            hr_zones=self._zones(
                day, sport, "hr", HEART_RATE_SCHEMES, values["threshold_hr_bpm"], "threshold_hr_bpm" in estimated
            ),
            **values,
        )

    def _zones(
        self,
        day: date,
        sport: str,
        sensor: str,
        schemes: Mapping[str, Scheme],
        threshold: float | None,
        estimated: bool,
    ) -> Zones:
        chosen = self._series[sport, sensor].on(day) or DEFAULT_SCHEME
        if isinstance(chosen, list):
            return Zones(OWN_ZONES, chosen, tuple(str(number + 1) for number in range(len(chosen) + 1)))
        return Zones(chosen, schemes[chosen].bounds(threshold) if threshold else None, schemes[chosen].names, estimated)


def profile_on(athlete: Athlete, day: date, sport: str = ModelledSport.CYCLING) -> Profile:
    return History.of(athlete, day).on(day, sport)


def current_profile(athlete: Athlete, sport: str = ModelledSport.CYCLING) -> Profile:
    return profile_on(athlete, athlete.local_date(), sport)


def ride_profile(ride: Ride) -> Profile:
    return profile_on(ride.athlete, ride.athlete.local_date(ride.start_time), ride.sport)


def histories(athlete_ids: Collection[int], since: date = date.min) -> dict[int, History]:
    """They hold for any day from `since` on."""
    found = {athlete_id: History() for athlete_id in athlete_ids}

    def rows(model: Any, *filters: Q) -> Any:
        return model.objects.filter(*filters, athlete_id__in=athlete_ids).order_by("date").values()

    for row in rows(Weight):
        found[row["athlete_id"]].add(None, "weight_kg", row["date"], row["weight_kg"])
    for row in rows(Threshold):
        for name in Threshold.VALUES:
            found[row["athlete_id"]].add(row["sport"], name, row["date"], row[name], row["covers_earlier"])
    for row in rows(ZoneSet):
        chosen = {"power": row["power_scheme"] or row["power_zones_w"], "hr": row["hr_scheme"] or row["hr_zones_bpm"]}
        for sensor, zones in chosen.items():
            found[row["athlete_id"]].add(row["sport"], sensor, row["date"], zones, covers_earlier=False)
    for row in rows(Estimate, Q(until=None) | Q(until__gt=since)):
        found[row["athlete_id"]].add(row["sport"], "estimates", row["date"], row["values"])
    return found


def _missing_heart_rates(given: Mapping[str, Any], shown: Mapping[str, Any]) -> dict[str, float]:
    max_bpm = given["max_hr_bpm"]
    from_max_bpm = max_bpm and round(max_bpm * THRESHOLD_SHARE_OF_MAX_HR)
    if not (threshold_bpm := given["threshold_hr_bpm"] or from_max_bpm or shown["threshold_hr_bpm"]):
        return {}
    return {
        "resting_hr_bpm": ASSUMED_RESTING_BPM,
        "threshold_hr_bpm": threshold_bpm,
        "max_hr_bpm": max(shown["max_hr_bpm"] or 0, round(threshold_bpm / HIGHEST_THRESHOLD_SHARE)),
    }
