"""What the oxygen models say outside the lab: VO2max over time, and the fuel of a ride or a plan."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from athletes.lab_tests import counted_tests, likely_max_hr_bpm, maximality
from athletes.metrics.fuel import Fuel, mean_fuel, typical_vo2max_ml_min
from athletes.metrics.zones import ASSUMED_RESTING_BPM, seconds_at_each, zone_seconds
from athletes.models import Athlete, Ride
from athletes.profiles import History
from athletes.recordings.samples import Floats, Samples
from physiology.methods import vo2max
from physiology.methods.gas.inputs import Inputs
from physiology.models import VO2_BIN_ML_MIN, RideOxygen
from physiology.oxygen.serving import OxygenModels

NEAR_MAX_SHARE = 0.9
# An estimate is not carried further than this from the nearest effort or test.
REACH_DAYS = 365


class Capacity:
    """An athlete's VO2max and exchange ratios, on any day."""

    def __init__(self, athlete: Athlete) -> None:
        self.athlete, self.history = athlete, History.of(athlete)
        self.tests = list(counted_tests(athlete.pk))
        self.readings = vo2max.weekly([*self._measured(), *self._efforts()])

    def _measured(self) -> list[vo2max.Reading]:
        for test in self.tests:
            test.athlete = self.athlete
        maximal = [test for test in self.tests if maximality(test, self.history).is_likely]
        return [vo2max.Reading(t.date.toordinal(), t.peak_vo2_ml_min, True) for t in maximal if t.peak_vo2_ml_min]

    def _efforts(self) -> list[vo2max.Reading]:
        rows: Any = RideOxygen.objects.filter(ride__athlete=self.athlete, ride__counts_for_bests=True).exclude(
            hardest_hr_bpm=None
        )
        readings, zone = [], self.athlete.zone
        for start, vo2_ml_min, heart_bpm in rows.values_list(
            "ride__start_time", "hardest_vo2_ml_min", "hardest_hr_bpm"
        ):
            profile = self.history.on(day := start.astimezone(zone).date())
            resting_bpm, max_bpm = (
                profile.resting_hr_bpm or ASSUMED_RESTING_BPM,
                likely_max_hr_bpm(self.athlete, profile, day),
            )
            if max_bpm and (shown_ml_min := vo2max.shown_ml_min(vo2_ml_min, heart_bpm, resting_bpm, max_bpm)):
                readings.append(vo2max.Reading(day.toordinal(), shown_ml_min, False))
        return readings

    def on(self, days: Sequence[date]) -> list[dict[str, Any]]:
        """Only for the days that there is an estimate for."""
        near = [day for day in days if any(abs(one.day - day.toordinal()) <= REACH_DAYS for one in self.readings)]
        curve = vo2max.curve_ml_min(self.readings, [day.toordinal() for day in near]).T.round().tolist() if near else []
        return [
            {
                "date": day,
                "vo2max_ml_min": middle,
                "low_ml_min": low,
                "high_ml_min": high,
                "vo2max_ml_min_kg": (weight_kg := self.history.on(day).weight_kg) and round(middle / weight_kg, 1),
            }
            for day, (low, middle, high) in zip(near, curve, strict=True)
        ]

    def vo2max_ml_min(self, day: date) -> float | None:
        return next((row["vo2max_ml_min"] for row in self.on([day])), None)

    def trend(self) -> list[dict[str, Any]]:
        """On the day of each reading, and today."""
        readings = {date.fromordinal(one.day): one for one in sorted(self.readings, key=lambda one: one.is_lab)}
        rows = self.on(sorted({*readings, self.athlete.local_date()}))
        for row in rows:
            reading = readings.get(row["date"])
            row["lab_ml_min"] = reading.vo2max_ml_min if reading and reading.is_lab else None
            row["effort_ml_min"] = round(reading.vo2max_ml_min) if reading and not reading.is_lab else None
        return rows

    def fuel(
        self, day: date, vo2_ml_min: Floats, time_s: Floats, band_ml_min: float, vo2max_ml_min: float | None
    ) -> Fuel | None:
        """By the nearest incremental test with CO2, if there is one."""
        tests = [test for test in self.tests if test.exchange_ratios and abs((test.date - day).days) <= REACH_DAYS]
        measured = min(tests, key=lambda test: abs(test.date - day)).exchange_ratios if tests else []
        ftp_w = self.history.on(day).ftp_w
        scale_ml_min = vo2max_ml_min or (ftp_w and typical_vo2max_ml_min(ftp_w))
        return mean_fuel(vo2_ml_min, time_s, band_ml_min, scale_ml_min, measured)


class RideFigures(NamedTuple):
    is_personal: bool
    mean_vo2_ml_min: float | None = None
    vo2_band_ml_min: float | None = None
    peak_ao20_ml_min: float | None = None
    ao20_band_ml_min: float | None = None
    vo2max_ml_min: float | None = None
    above_90_pct_vo2max_s: int | None = None
    fuel: Fuel | None = None


def ride_figures(ride: Ride) -> RideFigures:
    models, row = OxygenModels.of(ride.athlete), RideOxygen.objects.filter(ride=ride).first()
    if row is None or row.mean_vo2_ml_min is None:
        return RideFigures(bool(models.gas))
    capacity, day = Capacity(ride.athlete), ride.athlete.local_date(ride.start_time)
    has_power, vo2max_ml_min = 2 * ride.power_s > ride.heart_rate_s, capacity.vo2max_ml_min(day)
    times_s = zone_seconds(
        row.distribution, [NEAR_MAX_SHARE * vo2max_ml_min / VO2_BIN_ML_MIN] if vo2max_ml_min else None
    )
    binned_s, band_ml_min = seconds_at_each(row.distribution), models.vo2_band_ml_min(has_power)
    return RideFigures(
        is_personal=bool(models.gas),
        mean_vo2_ml_min=row.mean_vo2_ml_min,
        vo2_band_ml_min=band_ml_min,
        peak_ao20_ml_min=row.peak_ao20_ml_min,
        ao20_band_ml_min=models.ao20_band_ml_min(has_power),
        vo2max_ml_min=vo2max_ml_min,
        above_90_pct_vo2max_s=times_s[1] if times_s else None,
        fuel=capacity.fuel(
            day, (np.arange(len(binned_s)) + 0.5) * VO2_BIN_ML_MIN, binned_s, band_ml_min, vo2max_ml_min
        ),
    )


def planned_fuel(athlete: Athlete, samples: Samples) -> Fuel | None:
    models = OxygenModels.of(athlete)
    vo2_ml_min = models.model.estimate(Inputs(samples))
    capacity, today = Capacity(athlete), athlete.local_date()
    return capacity.fuel(
        today, vo2_ml_min, np.ones(len(samples)), models.vo2_band_ml_min(), capacity.vo2max_ml_min(today)
    )
