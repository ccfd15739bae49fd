"""What a gas test measured. A figure whose input is missing is None."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from athletes.metrics import fuel
from athletes.metrics.summary import reduced
from athletes.metrics.ventilatory import Rise
from athletes.recordings.samples import Integers, Samples
from athletes.recordings.signals import window_means

PEAK_WINDOW_S = 20
# Taylor's plateau, and the usual secondary signs of a maximal test
PLATEAU_ML_MIN, MAXIMAL_RATIO, MAXIMAL_HR_SHARE = 150, 1.1, 0.95
PLATEAU_S, CLEARLY_BELOW_SHARE = 60, 0.85
STAGE_W, MIN_STAGE_S, LEAST_W, STEADY_SHARE = 25, 30, 50, 0.2
# Where no CO2 is measured: what the ratio is taken to be, up to this share of the peak VO2
ASSUMED_RATIO, AEROBIC_SHARE = 0.92, 0.8
RATIO_POINTS = 12
# A higher ratio at this share of the peak comes from breathing too hard or from the cart, and not from fuel.
EASY_SHARE, EASY_RATIO = 0.6, 0.97


class Stage(NamedTuple):
    """The steady seconds within one band of power, before the peak."""

    power_w: float
    vo2_ml_min: float
    heart_rate_bpm: float | None
    exchange_ratio: float | None
    # These are None above an exchange ratio of 1.
    efficiency_pct: float | None
    carbohydrate_g_h: float | None
    fat_g_h: float | None


class Maximality(NamedTuple):
    """Each sign is None where it cannot be judged."""

    plateau: bool | None
    exchange_ratio: bool | None
    heart_rate: bool | None

    @classmethod
    def judged(
        cls,
        plateau: bool | None,
        ratio: float | None,
        peak_bpm: float | None,
        max_bpm: float | None,
        is_max_known: bool,
    ) -> "Maximality":
        """A peak somewhat below a guessed maximum says nothing."""
        share = peak_bpm / max_bpm if peak_bpm and max_bpm else None
        is_open = share is None or (not is_max_known and CLEARLY_BELOW_SHARE < share < MAXIMAL_HR_SHARE)
        return cls(
            plateau,
            None if ratio is None else ratio >= MAXIMAL_RATIO,
            None if is_open else (share or 0) >= MAXIMAL_HR_SHARE,
        )

    @property
    def verdict(self) -> str:
        """Many riders reach their maximum without a plateau, and a long step has one well below it."""
        secondary = (self.exchange_ratio, self.heart_rate)
        if self.count(True) >= 2:
            return "yes"
        return "probably" if True in secondary else "no" if False in secondary else "unknown"

    @property
    def is_likely(self) -> bool:
        return self.verdict in ("yes", "probably")


def peak_vo2_ml_min(samples: Samples) -> float | None:
    return reduced(window_means(samples.on_timeline("vo2_ml_min"), PEAK_WINDOW_S), np.max)


def lab_summary(samples: Samples, placed_s: Sequence[int | None]) -> dict[str, Any]:
    """`placed_s` are the thresholds that a coach has moved."""
    rise = Rise(samples)
    times_s = [found if placed is None else placed for placed, found in zip(placed_s, rise.thresholds_s(), strict=True)]
    first, second = (None if time_s is None else rise.at(time_s) for time_s in times_s)
    efficient = next((stage for stage in reversed(stages(rise)) if stage.efficiency_pct), None)
    return {
        "duration_s": int(samples.time_s[-1] - samples.time_s[0]),
        "peak_vo2_ml_min": peak_vo2_ml_min(samples),
        "peak_power_w": reduced(samples["power_w"], np.max),
        "best_minute_w": reduced(window_means(samples["power_w"], 60), np.max, 0),
        "peak_hr_bpm": reduced(window_means(samples["heart_rate_bpm"], 5), np.max, 0),
        "peak_exchange_ratio": reduced(np.array([rise.peak_exchange_ratio]), np.max, 2),
        "has_plateau": _has_plateau(rise),
        "vt1": first,
        "vt2": second,
        "efficiency_pct": efficient and efficient.efficiency_pct,
        "efficiency_at_w": efficient and efficient.power_w,
        "exchange_ratios": _exchange_ratios(rise),
    }


def stages(rise: Rise) -> list[Stage]:
    power_w, vo2_ml_min = rise.answered_w, rise.smooth("vo2_ml_min")
    is_steady = (np.abs(rise.smooth("power_w") - power_w) < STEADY_SHARE * power_w) & (power_w >= LEAST_W)
    is_steady &= np.isfinite(vo2_ml_min) & (np.arange(len(power_w)) <= rise.peak_row)
    # By the power that was set, so that all of a step falls in one band
    bands = np.where(is_steady, rise.smooth("power_w") / STAGE_W, np.nan).round()
    kept = [rows for band in np.unique(bands[is_steady]) if len(rows := np.flatnonzero(bands == band)) >= MIN_STAGE_S]
    # The later half, when VO2 has settled
    return [_stage(rise, rows[len(rows) // 2 :]) for rows in kept]


def _stage(rise: Rise, rows: Integers) -> Stage:
    power_w, vo2_ml_min = rise.answered_w[rows].mean(), rise.smooth("vo2_ml_min")[rows].mean()
    ratio, heart_bpm = (
        reduced(rise.exchange_ratio[rows], np.mean, 2),
        reduced(rise.samples["heart_rate_bpm"][rows], np.mean, 0),
    )
    stage = Stage(round(power_w), round(vo2_ml_min), heart_bpm, ratio, None, None, None)
    is_aerobic = (
        ratio <= fuel.ALL_CARBOHYDRATE_RATIO
        if ratio
        else vo2_ml_min < AEROBIC_SHARE * np.nanmax(rise.smooth("vo2_ml_min"))
    )
    if not is_aerobic:
        return stage
    gases = np.array(vo2_ml_min), np.array(ratio or ASSUMED_RATIO)
    carbohydrate_g_h, fat_g_h = fuel.burnt_g_h(*gases).round().tolist() if ratio else (None, None)
    efficiency_pct = round(float(100 * power_w / fuel.energy_w(*gases)), 1)
    return stage._replace(efficiency_pct=efficiency_pct, carbohydrate_g_h=carbohydrate_g_h, fat_g_h=fat_g_h)


def _has_plateau(rise: Rise) -> bool | None:
    """Whether the minute up to the peak gained little on the one before."""
    end = rise.peak_row + PEAK_WINDOW_S // 2
    vo2_ml_min = rise.samples["vo2_ml_min"][max(end - 2 * PLATEAU_S, 0) : end]
    before, last = (reduced(half, np.mean) for half in np.array_split(vo2_ml_min, 2))
    return last - before < PLATEAU_ML_MIN if rise.is_incremental and before and last else None


def _exchange_ratios(rise: Rise) -> list[list[float]]:
    """Pairs of VO2 and the ratio there, which never falls as VO2 rises."""
    _, vo2_ml_min, vco2_ml_min = rise.levels("vo2_ml_min", "vco2_ml_min")
    if not rise.is_incremental or len(vo2_ml_min) < RATIO_POINTS:
        return []
    ratios = isotonic_regression(vco2_ml_min / vo2_ml_min).x
    at_ml_min = np.linspace(vo2_ml_min[0], vo2_ml_min[-1], RATIO_POINTS)
    if np.interp(EASY_SHARE * vo2_ml_min[-1], vo2_ml_min, ratios) > EASY_RATIO:
        return []
    return np.transpose([at_ml_min.round(), np.interp(at_ml_min, vo2_ml_min, ratios).round(3)]).tolist()
