"""A ride's figures that depend on thresholds. They are worked out when read, so they are never out of date."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import models

from athletes.metrics.critical_power import w_prime_balance_j
from athletes.metrics.load import Heart, effort_load, power_load
from athletes.metrics.zones import zone_seconds
from athletes.models import Athlete, Ride, RideCurves
from athletes.profiles import HEART_RATES, HIGHEST_THRESHOLD_SHARE, Profile, Zones
from athletes.recordings.samples import Floats, Samples

# What `load_of` reads from a ride
LOAD_INPUTS = (
    *("sport", "start_time", "timer_s", "power_s", "heart_rate_s", "weighted_power_w", "mean_hr_bpm"),
    *("manual_load", "manual_ftp_w", "perceived_effort"),
)
ENOUGH_COVERAGE = 0.8
# Decoupling means something only on a steady aerobic ride of an hour or more.
STEADY_S, STEADY_VARIABILITY, AEROBIC_INTENSITY = 3600, 1.15, 0.9


class LoadSource(models.TextChoices):
    MANUAL = "manual", "typed in"
    POWER = "power", "from power"
    HEART_RATE = "heart_rate", "from heart rate"
    PERCEIVED_EFFORT = "perceived_effort", "from perceived effort"


class Load(NamedTuple):
    value: float
    source: LoadSource
    is_estimated: bool = False
    covered_s: float = float("inf")


@dataclass(frozen=True)
class RideMetrics:
    ftp_w: float | None
    ftp_is_estimated: bool
    intensity: float | None
    variability: float | None
    load: float | None
    load_source: LoadSource | None
    load_is_estimated: bool
    hr_load: float | None
    trimp: float | None
    efficiency_w_bpm: float | None
    decoupling_pct: float | None


class ZoneTime(NamedTuple):
    zone: int
    name: str
    low: float
    high: float | None
    time_s: int


def ride_metrics(ride: Ride, athlete: Athlete, profile: Profile) -> RideMetrics:
    ftp_w, ftp_is_estimated = _ftp(ride, profile)
    heart, load = _heart(athlete, profile), load_of(ride, athlete, profile)
    intensity = _ratio(ride.weighted_power_w, ftp_w)
    variability = _ratio(ride.weighted_power_w, ride.mean_power_w)
    is_steady = ride.timer_s >= STEADY_S and variability is not None and variability <= STEADY_VARIABILITY
    beats = (ride.heart_rate_s, ride.mean_hr_bpm or 0)
    return RideMetrics(
        ftp_w=ftp_w,
        ftp_is_estimated=ftp_is_estimated,
        intensity=intensity,
        variability=variability,
        load=round(load.value, 2) if load else None,
        load_source=load.source if load else None,
        load_is_estimated=bool(load and load.is_estimated),
        hr_load=round(heart.load(*beats), 2) if heart and ride.mean_hr_bpm else None,
        trimp=round(heart.trimp(*beats), 2) if heart and ride.mean_hr_bpm else None,
        efficiency_w_bpm=_ratio(ride.weighted_power_w, ride.mean_hr_bpm),
        decoupling_pct=ride.halves_decoupling_pct if is_steady and (intensity or 0) <= AEROBIC_INTENSITY else None,
    )


def load_of(ride: Any, athlete: Athlete, profile: Profile) -> Load | None:
    """The first source that covers most of the ride, or else the one that covers most."""
    loads = [] if ride.manual_load is None else [Load(ride.manual_load, LoadSource.MANUAL)]
    ftp_w, is_estimated = _ftp(ride, profile)
    if ride.weighted_power_w and ftp_w:
        value = power_load(ride.power_s, ride.weighted_power_w / ftp_w)
        loads.append(Load(value, LoadSource.POWER, is_estimated, ride.power_s))
    if ride.mean_hr_bpm and (heart := _heart(athlete, profile)):
        value, is_estimated = heart.load(ride.heart_rate_s, ride.mean_hr_bpm), "threshold_hr_bpm" in profile.estimated
        loads.append(Load(value, LoadSource.HEART_RATE, is_estimated, ride.heart_rate_s))
    if ride.perceived_effort:
        loads.append(Load(effort_load(ride.timer_s, ride.perceived_effort), LoadSource.PERCEIVED_EFFORT))
    return max(loads, key=lambda load: min(load.covered_s, ENOUGH_COVERAGE * ride.timer_s), default=None)


def zone_times(ride: Ride, profile: Profile) -> dict[str, list[ZoneTime] | None]:
    curves = RideCurves.objects.filter(ride=ride).first() or RideCurves()
    return {
        "power_zones": _zone_times(curves.power_distribution, profile.power_zones),
        "hr_zones": _zone_times(curves.hr_distribution, profile.hr_zones),
    }


def balance_j(samples: Samples, profile: Profile) -> Floats | None:
    if "power_w" in samples and profile.critical_power_w and profile.w_prime_j:
        return w_prime_balance_j(samples, profile.critical_power_w, profile.w_prime_j)
    return None


def _zone_times(distribution: Any, zones: Zones) -> list[ZoneTime] | None:
    if not (zones.bounds and (times_s := zone_seconds(distribution, zones.bounds))):
        return None
    rows = zip(zones.names, [0, *zones.bounds], [*zones.bounds, None], times_s, strict=True)
    return [ZoneTime(number, *row) for number, row in enumerate(rows, 1)]


def _ftp(ride: Any, profile: Profile) -> tuple[float | None, bool]:
    """In watts, and whether it is an estimate."""
    return (ride.manual_ftp_w, False) if ride.manual_ftp_w else (profile.ftp_w, "ftp_w" in profile.estimated)


def _heart(athlete: Athlete, profile: Profile) -> Heart | None:
    resting_bpm, threshold_bpm, max_bpm = (getattr(profile, name) or 0 for name in HEART_RATES)
    if not 0 < resting_bpm < threshold_bpm:
        return None
    # A new threshold may have overtaken a maximum from another date or sport.
    max_bpm = max_bpm if max_bpm > threshold_bpm else threshold_bpm / HIGHEST_THRESHOLD_SHARE
    return Heart(resting_bpm, threshold_bpm, max_bpm, athlete.sex)


def _ratio(numerator: float | None, denominator: float | None) -> float | None:
    return round(numerator / denominator, 3) if numerator and denominator else None
