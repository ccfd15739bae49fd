"""Zones of one sensor from those of the other, and the calculator for long efforts."""

from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import F, Sum

from athletes.models import Athlete, ModelledSport
from athletes.profiles import Profile, Zones, current_profile
from athletes.trends import Period
from physiology.drift.baselines import Baseline
from physiology.methods.drift import steady
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.sums import WARM_UP_S
from physiology.methods.drift.terms import HIGHEST_W
from physiology.methods.motion import DRAG_AREA_M2, Cycling, Motion, Running

LIMITS = {
    "power_w": (steady.LOWEST_W, HIGHEST_W),
    "speed_m_s": (0.5, 30),
    "heart_rate_bpm": (40, 230),
    "duration_s": (WARM_UP_S, steady.LONGEST_S),
    "distance_m": (100, 1_000_000),
    "gradient_pct": (-15, 30),
    "drag_area_m2": (0.1, 1),
}
RECENT_RUNS = 20
# A generous rule of thumb: 114% of threshold power for 20 minutes, 82% for five hours
FATIGUE_EXPONENT = 0.12
# A bound that is less sure than this says nothing.
WIDEST_MARGIN_BPM = 25
# A maximum may be an estimate, so an answer this far above it only gets a warning.
ABOVE_MAX_BPM = 10


class Bound(NamedTuple):
    """Where a zone begins. The other sensor's value is None where the model has no answer."""

    zone: str
    power_w: float | None
    heart_rate_bpm: float | None
    # Of the heart rate at this power
    margin_bpm: float | None = None
    is_unfamiliar: bool = False


class Calculator:
    """With the latest model, and today's weight, thresholds and zones."""

    def __init__(self, athlete: Athlete, sport: str, model: str) -> None:
        baseline = Baseline.latest(athlete, sport)
        self.athlete, self.sport, self.fit, self.message = athlete, sport, baseline.fit(model), baseline.message
        self.profile = current_profile(athlete, sport)
        self.max_hr_bpm = self.profile.max_hr_bpm or LIMITS["heart_rate_bpm"][1]

    def from_power_zones(self) -> list[Bound]:
        """Heart rate cannot tell apart the zones above its maximum."""
        if self.fit is None:
            return []
        bounds, below_bpm = [], 0.0
        for name, power_w in _named(self.profile.power_zones):
            bound = _bound(self.fit, name, power_w)
            if bound.heart_rate_bpm and below_bpm < bound.heart_rate_bpm < self.max_hr_bpm:
                bounds.append(bound)
                below_bpm = bound.heart_rate_bpm
            else:
                bounds.append(bound._replace(heart_rate_bpm=None, margin_bpm=None))
        return bounds

    def from_hr_zones(self) -> list[Bound]:
        if self.fit is None:
            return []
        bounds = []
        for name, heart_bpm in _named(self.profile.hr_zones):
            power_w = steady.power_for_w(self.fit, heart_bpm)
            bound = _bound(self.fit, name, round(power_w)) if power_w else Bound(name, None, None)
            bounds.append(bound._replace(power_w=bound.heart_rate_bpm and bound.power_w, heart_rate_bpm=heart_bpm))
        return bounds

    def effort(
        self, gradient_pct: float | None = None, drag_area_m2: float | None = None, **given: float | None
    ) -> dict[str, Any]:
        if self.fit is None:
            raise ValidationError(self.message)
        try:
            effort = steady.solve(self.fit, self._motion(gradient_pct, drag_area_m2), steady.Question(**given))
        except steady.NoAnswerError as error:
            raise ValidationError(str(error)) from error
        if effort.heart_rate_bpm > (max_bpm := self.max_hr_bpm) + ABOVE_MAX_BPM:
            raise ValidationError(f"That takes {effort.power_w:.0f} W, and more than the maximum of {max_bpm:.0f} bpm.")
        warnings = ["This effort is unlike those learnt, so its band is wide."] * effort.is_unfamiliar
        warnings += stamina_warnings(effort.power_w, effort.duration_s, effort.heart_rate_bpm, self.profile)
        return effort._asdict() | {"warnings": warnings}

    def _motion(self, gradient_pct: float | None, drag_area_m2: float | None) -> Motion | None:
        if self.sport == ModelledSport.CYCLING:
            weight_kg = self.profile.weight_kg
            return Cycling(weight_kg, gradient_pct or 0, drag_area_m2 or DRAG_AREA_M2) if weight_kg else None
        if gradient_pct or drag_area_m2:
            raise ValidationError("A gradient and a drag area are for cycling. Runs are on the usual terrain.")
        runs = Period().rides(self.athlete).filter(sport=self.sport, work_kj__gt=0, distance_m__gt=1000)
        covered = runs.filter(power_s__gte=0.9 * F("timer_s")).order_by("-start_time")[:RECENT_RUNS]
        total = covered.aggregate(kj=Sum("work_kj"), m=Sum("distance_m"))
        return Running(1000 * total["kj"] / total["m"]) if total["m"] else None


def stamina_warnings(power_w: float, duration_s: float, highest_bpm: float, profile: Profile) -> list[str]:
    warnings = []
    if profile.max_hr_bpm and highest_bpm > profile.max_hr_bpm:
        warnings.append(f"The heart rate is above the maximum of {profile.max_hr_bpm:.0f} bpm.")
    lasting_w = profile.ftp_w and profile.ftp_w * (duration_s / 3600) ** -FATIGUE_EXPONENT
    if lasting_w and power_w > lasting_w:
        warnings.append(
            f"With a threshold of {profile.ftp_w:.0f} W, few hold more than {lasting_w:.0f} W for that long."
        )
    return warnings


def _named(zones: Zones) -> list[tuple[str, float]]:
    return list(zip(zones.names[1:], zones.bounds, strict=True)) if zones.bounds else []


def _bound(fit: Fit, name: str, power_w: float) -> Bound:
    (heart_bpm,), (margin_bpm,), (is_unfamiliar,) = fit.steady(power_w, steady.SETTLED_S)
    if margin_bpm > WIDEST_MARGIN_BPM:
        return Bound(name, power_w, None, None, is_unfamiliar=True)
    return Bound(name, power_w, round(heart_bpm), round(margin_bpm), bool(is_unfamiliar))
