"""Figures across an athlete's rides, for a period."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from athletes.metrics.bests import AFTER_KJ, DURATIONS_S, load_curves
from athletes.metrics.critical_power import NoFitError, fit_critical_power
from athletes.metrics.estimates import CRITICAL_POWER_WINDOW_DAYS
from athletes.metrics.load import SETTLED_AFTER_DAYS, fitness_curves
from athletes.metrics.zones import zone_seconds
from athletes.models import Athlete, DailyLoad, ModelledSport, Ride
from athletes.profiles import History

DISTRIBUTIONS = {"power": "curves__power_distribution", "heart_rate": "curves__hr_distribution"}


class Period(NamedTuple):
    """Local days, both included. Rides dated after tomorrow have a wrong clock, and need an explicit `until`."""

    since: date | None = None
    until: date | None = None

    @classmethod
    def last(cls, days: int, until: date) -> "Period":
        return cls(until - timedelta(days=days - 1), until)

    def rides(self, athlete: Athlete) -> QuerySet[Ride]:
        until = self.until or athlete.local_date() + timedelta(days=1)
        rides = Ride.objects.filter(athlete=athlete, start_time__lte=datetime.combine(until, time.max, athlete.zone))
        return (
            rides.filter(start_time__gte=datetime.combine(self.since, time.min, athlete.zone)) if self.since else rides
        )


class Best(NamedTuple):
    duration_s: int
    after_kj: int
    power_w: float
    ride_id: int
    date: date
    time_s: int


@dataclass(frozen=True)
class CriticalPower:
    critical_power_w: float | None = None
    critical_power_margin_w: float | None = None
    w_prime_j: float | None = None
    w_prime_margin_j: float | None = None
    efforts: tuple[Best, ...] = ()
    message: str = ""


def fitness_days(athlete: Athlete, period: Period) -> dict[str, list[Any]]:
    """Columns with an entry for every day, oldest first, up to today unless the period says otherwise."""
    until = period.until or athlete.local_date()
    loads = DailyLoad.objects.filter(athlete=athlete, date__range=(athlete.starting_date or date.min, until))
    rows = list(loads.values_list("date", "load", "rides_without_load", "is_estimated"))
    first = athlete.starting_date or (rows[0][0] if rows else date.max)
    table = np.zeros((max((until - first).days + 1, 0), 3))
    table[[(row[0] - first).days for row in rows]] = np.array([row[1:] for row in rows]).reshape(-1, 3)
    curves, numbers = fitness_curves(table[:, 0], *athlete.starting_loads), np.arange(len(table))
    columns = {
        "date": np.datetime64(first) + numbers,
        **{name: values.round(3) + 0.0 for name, values in {"load": table[:, 0], **curves._asdict()}.items()},
        "rides_without_load": table[:, 1].astype(int),
        "is_estimated": table[:, 2].astype(bool),
        "is_settling": (numbers < SETTLED_AFTER_DAYS) & (athlete.starting_fitness is None),
    }
    skipped = max(((period.since or first) - first).days, 0)
    return {name: values[skipped:].tolist() for name, values in columns.items()}


def power_curve(athlete: Athlete, rides: QuerySet[Ride]) -> list[Best]:
    """Of equal efforts, the earliest is the best."""
    with_power = rides.filter(mean_power_w__gt=0).order_by("start_time")
    rows = [row for row in with_power.values_list("pk", "start_time", "curves__power_curves") if row[2]]
    if not rows:
        return []
    ride_ids, starts, stored = zip(*rows, strict=True)
    curves, bests = load_curves(stored), []
    for (row, column), winner in np.ndenumerate(np.nan_to_num(curves[..., 0]).argmax(axis=0)):
        power_w, time_s = curves[winner, row, column].tolist()
        if power_w > 0:
            day = athlete.local_date(starts[winner])
            bests.append(
                Best(DURATIONS_S[column], AFTER_KJ[row], round(power_w, 1), ride_ids[winner], day, int(time_s))
            )
    return bests


def best_efforts(athlete: Athlete, period: Period, sport: str = ModelledSport.CYCLING) -> list[Best]:
    return power_curve(athlete, period.rides(athlete).filter(sport=sport, counts_for_bests=True))


def recent(athlete: Athlete, until: date | None = None) -> Period:
    return Period.last(CRITICAL_POWER_WINDOW_DAYS, until or athlete.local_date())


def critical_power(bests: list[Best]) -> CriticalPower:
    fresh = {best.duration_s: best for best in bests if not best.after_kj}
    try:
        fit = fit_critical_power(np.array([fresh[each].power_w if each in fresh else 0 for each in DURATIONS_S]))
    except NoFitError as error:
        return CriticalPower(message=str(error))
    short, long = fresh[DURATIONS_S[fit.short]], fresh[DURATIONS_S[fit.long]]
    is_shared = short.ride_id == long.ride_id and -short.duration_s < short.time_s - long.time_s < long.duration_s
    return CriticalPower(
        round(fit.critical_power_w),
        round(fit.critical_power_margin_w),
        round(fit.w_prime_j, -2),
        round(fit.w_prime_margin_j, -2),
        (short, long),
        "The short effort is part of the long one, so they cannot both have been all-out." if is_shared else "",
    )


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def weekly_zones(
    athlete: Athlete, period: Period, sport: str = ModelledSport.CYCLING, sensors: Sequence[str] = tuple(DISTRIBUTIONS)
) -> list[dict[str, Any]]:
    """Each ride counts in the zones of its own day. Weeks begin on Monday."""
    history = History.of(athlete)
    times_s: dict[tuple[date, str, str, tuple[str, ...]], list[list[int]]] = defaultdict(list)
    rides = period.rides(athlete).filter(sport=sport).order_by("start_time")
    for start, *distributions in rides.values_list("start_time", *(DISTRIBUTIONS[sensor] for sensor in sensors)):
        day = athlete.local_date(start)
        profile, week = history.on(day, sport), monday_of(day)
        for sensor, stored in zip(sensors, distributions, strict=True):
            zones = profile.power_zones if sensor == "power" else profile.hr_zones
            if seconds := zone_seconds(stored, zones.bounds):
                times_s[week, sensor, zones.scheme, zones.names].append(seconds)
    return [
        {"week": week, "sensor": sensor, "scheme": scheme, "zone": number, "name": name, "time_s": sum(seconds)}
        for (week, sensor, scheme, names), rows in times_s.items()
        for number, (name, seconds) in enumerate(zip(names, zip(*rows, strict=True), strict=True), 1)
    ]
