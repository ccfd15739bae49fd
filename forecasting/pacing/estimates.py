"""What to expect of a plan, by the athlete's latest model and today's thresholds."""

from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from athletes.metrics.load import power_load
from athletes.metrics.summary import weighted_power_w
from athletes.models import ModelledSport
from athletes.profiles import current_profile
from athletes.recordings.samples import Floats
from athletes.ride_metrics import balance_j
from forecasting.methods.zones import Target
from forecasting.models import PacingPlan
from forecasting.zones import heart_zones
from physiology.drift.baselines import Baseline
from physiology.drift.efforts import stamina_warnings
from physiology.methods.drift.conditions import Conditions
from physiology.methods.drift.fits import Expected
from physiology.methods.drift.sums import WARM_UP_S
from physiology.methods.motion import WALKING_M_S
from physiology.oxygen.road import planned_fuel

FINEST_STEP_S, MAX_ROWS = 5, 4000
NOTABLY_UNFAMILIAR_SHARE = 0.1
NOTABLE_WALK_M = 100


class Expectation:
    """The model of heart rate for the plan's temperature."""

    def __init__(self, plan: PacingPlan) -> None:
        baseline = Baseline.latest(plan.athlete, ModelledSport.CYCLING)
        self.profile = current_profile(plan.athlete)
        self.fit, self.message = baseline.fit(), baseline.message
        if self.fit and baseline.personal:
            heat_bpm, _ = baseline.personal.explained_bpm(Conditions(temperature_c=plan.temperature_c))
            self.fit = replace(self.fit, weights=np.append(self.fit.weights[0] + heat_bpm, self.fit.weights[1:]))


class Estimate(Expectation):
    def __init__(self, plan: PacingPlan) -> None:
        super().__init__(plan)
        self.plan, self.course, self.schedule = plan, plan.course, plan.schedule()
        self.zones, last_s = heart_zones(self.profile), self.schedule.duration_s - 1
        self.seconds = np.append(np.arange(0, last_s, max(ceil(last_s / MAX_ROWS), FINEST_STEP_S)), last_s)
        w_prime_j = balance_j(self.schedule.samples, self.profile)
        self.balance_j = np.full(last_s + 1, np.nan) if w_prime_j is None else w_prime_j

    @cached_property
    def expected(self) -> Expected:
        if self.fit is None:
            unknown = np.full(len(self.seconds), np.nan)
            return Expected(unknown, unknown, np.zeros(len(unknown), bool))
        return self.fit.expect(self.fit.model.terms(self.schedule.samples, self.seconds))

    @cached_property
    def heart_bpm(self) -> Floats:
        """Low, middle and high. The model knows no maximum, so the athlete's is put on top of it."""
        unbounded_bpm = self.expected.bpm + np.outer((-1, 0, 1), self.expected.margin_bpm)
        return np.minimum(unbounded_bpm, self.profile.max_hr_bpm or np.inf)

    @property
    def target(self) -> Target | None:
        number, zones = self.plan.hr_zone, self.zones
        return zones.target(number) if number and zones and number <= zones.count else None

    def totals(self) -> dict[str, Any]:
        duration_s, power_w = self.schedule.duration_s, self.schedule.samples["power_w"]
        weighted_w, ftp_w, heart_bpm = weighted_power_w(power_w), self.profile.ftp_w, self.heart_bpm[1]
        warm_bpm, target = heart_bpm[self.seconds >= WARM_UP_S], self.fit and self.target
        totals = {
            "duration_s": duration_s,
            "distance_m": self.plan.distance_m,
            "climb_m": self.course and self.course.climb_m,
            "speed_m_s": self.course and self.course.length_m / duration_s,
            "work_kj": power_w.sum() / 1000,
            "mean_power_w": power_w.mean(),
            "weighted_power_w": weighted_w,
            "load": weighted_w and ftp_w and power_load(duration_s, weighted_w / ftp_w),
            "lowest_balance_j": self.balance_j.min(),
            "mean_hr_bpm": heart_bpm.mean(),
            "max_hr_bpm": heart_bpm.max(),
            "margin_bpm": self.expected.margin_bpm.mean(),
            "in_zone_pct": 100 * target.holds(warm_bpm).mean() if target and len(warm_bpm) else None,
        }
        return _known(totals) | {
            "fuel": planned_fuel(self.plan.athlete, self.schedule.samples),
            "message": self.message,
            "warnings": self._warnings(weighted_w),
        }

    def splits(self) -> list[dict[str, Any]]:
        edges_s = self.schedule.split_edges_s
        edges_m, altitude_m = self._place_m(edges_s)
        last_s = np.ceil(edges_s[1:]).astype(int) - 1
        low_bpm, heart_bpm, high_bpm = (np.interp(last_s, self.seconds, bpm) for bpm in self.heart_bpm)
        work_j = np.diff(self.schedule.work_j(edges_s))
        columns = {
            "start_s": edges_s[:-1].round().astype(int),
            "duration_s": self.schedule.split_lengths_s,
            "start_m": edges_m[:-1],
            "distance_m": np.diff(edges_m),
            "gradient_pct": 100 * np.diff(altitude_m) / np.diff(edges_m),
            "speed_m_s": np.diff(edges_m) / np.diff(edges_s),
            "power_w": self.schedule.planned_w,
            "mean_power_w": self.schedule.split_means_w,
            "work_kj": work_j / 1000,
            "balance_j": self.balance_j[last_s],
            "heart_rate_bpm": heart_bpm,
            "low_bpm": low_bpm,
            "high_bpm": high_bpm,
        }
        rows = zip(*(values.round(2).tolist() for values in columns.values()), strict=True)
        return [_known(dict(zip(columns, row, strict=True))) for row in rows]

    def streams(self) -> dict[str, Floats]:
        """Each row's power is the mean since the row before."""
        ends_s = np.append(0.0, self.seconds + 1)
        distance_m, altitude_m = self._place_m(ends_s[1:])
        return {
            "time_s": self.seconds.astype(float),
            "distance_m": distance_m,
            "altitude_m": altitude_m,
            "power_w": np.diff(self.schedule.work_j(ends_s)) / np.diff(np.minimum(ends_s, self.schedule.time_s[-1])),
            "balance_j": self.balance_j[self.seconds],
            **dict(zip(("low_bpm", "heart_rate_bpm", "high_bpm"), self.heart_bpm, strict=True)),
        }

    def _place_m(self, time_s: Floats) -> Floats:
        """Distance and altitude; NaN in a workout."""
        if self.course is None or self.schedule.distance_m is None:
            return np.full((2, len(time_s)), np.nan)
        distance_m = np.interp(time_s, self.schedule.time_s, self.schedule.distance_m)
        return np.array([distance_m, self.course.altitude_at_m(distance_m)])

    def _warnings(self, weighted_w: float | None) -> list[str]:
        warnings = stamina_warnings(weighted_w or 0, self.schedule.duration_s, self.expected.bpm.max(), self.profile)
        if self.balance_j.min() < 0:
            warnings.append(f"W′ runs out after {np.argmax(self.balance_j < 0) / 60:.0f} minutes.")
        if (self.expected.is_unfamiliar & (self.seconds >= WARM_UP_S)).mean() > NOTABLY_UNFAMILIAR_SHARE:
            warnings.append("Part of this is unlike the rides learnt, so the band is wide there.")
        if (walked_m := self.schedule.walked_m) >= NOTABLE_WALK_M:
            warnings.append(
                f"For {walked_m / WALKING_M_S / 60:.0f} minutes the watts are too few to ride, and count as walking."
            )
        return warnings


def _known(figures: dict[str, Any]) -> dict[str, Any]:
    return {name: None if value is None or np.isnan(value) else value for name, value in figures.items()}
