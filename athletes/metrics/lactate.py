"""Lactate thresholds from a step test, by the usual named methods. One that the steps do not reach is None."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from athletes.metrics.ventilatory import best_bend
from athletes.recordings.samples import Floats

MIN_STEPS = 4
GRID_POINTS = 501
FIRST_RISE_MMOL_L = 0.4
# A curve that rises by less has no bend to find.
LEAST_RISE_MMOL_L = 1.5


class Curve:
    def __init__(self, steps: Sequence[Mapping[str, float | None]]) -> None:
        """A step at 0 W is the resting value, which no method uses."""
        table = np.array(
            [[step[name] for name in ("power_w", "lactate_mmol_l", "heart_rate_bpm")] for step in steps], float
        )
        self.power_w, self.lactate_mmol_l, self._heart_bpm = table[(table[:, 0] > 0) & np.isfinite(table[:, 1])].T
        self.grid_w = np.linspace(self.power_w[0], self.power_w[-1], GRID_POINTS)
        self.through_steps = PchipInterpolator(self.power_w, self.lactate_mmol_l)

    @cached_property
    def cubic(self) -> np.polynomial.Polynomial:
        return np.polynomial.Polynomial.fit(self.power_w, self.lactate_mmol_l, 3)

    def heart_rate_bpm(self, power_w: Floats) -> Floats:
        if not (known := np.isfinite(self._heart_bpm)).any():
            return np.nan * power_w
        return np.interp(power_w, self.power_w[known], self._heart_bpm[known], left=np.nan, right=np.nan)

    def threshold(self, method: str) -> dict[str, float | None] | None:
        if (power_w := METHODS[method].power_w(self)) is None:
            return None
        heart_bpm = float(self.heart_rate_bpm(np.array(power_w)))
        return {
            "power_w": round(power_w),
            "lactate_mmol_l": round(float(self.through_steps(power_w)), 1),
            "heart_rate_bpm": None if np.isnan(heart_bpm) else round(heart_bpm),
        }

    def reaches_w(self, level_mmol_l: float) -> float | None:
        """For good: lactate is often raised in the first step, and falls again."""
        below = np.flatnonzero(self.through_steps(self.grid_w) < level_mmol_l - 1e-9)
        return self.grid_w[below[-1] + 1] if len(below) and below[-1] < GRID_POINTS - 1 else None

    def above_baseline_w(self) -> float | None:
        return self.reaches_w(self.lactate_mmol_l.min() + 0.5)

    def log_log_w(self) -> float | None:
        inner_w = self.grid_w[(self.grid_w >= self.power_w[1]) & (self.grid_w <= self.power_w[-2])]
        if not len(inner_w) or np.ptp(self.lactate_mmol_l) < LEAST_RISE_MMOL_L:
            return None
        best, (below, above) = best_bend(np.log(self.power_w), np.log(self.lactate_mmol_l), np.log(inner_w))
        return inner_w[best] if above > max(below, 0) else None

    def dmax_w(self, first: int = 0) -> float | None:
        """Where the cubic lies farthest below the line from this step to the last."""
        ends_w, ends_mmol_l = self.power_w[[first, -1]], self.lactate_mmol_l[[first, -1]]
        grid_w = self.grid_w[self.grid_w >= ends_w[0]]
        gaps = np.interp(grid_w, ends_w, ends_mmol_l) - self.cubic(grid_w)
        is_bent = 0 < gaps.argmax() < len(gaps) - 1 and gaps.max() > 0.05
        return grid_w[gaps.argmax()] if is_bent and np.diff(ends_mmol_l)[0] >= LEAST_RISE_MMOL_L else None

    def modified_dmax_w(self) -> float | None:
        """From the step before the first clear rise that lasts."""
        lasts = np.minimum.accumulate(self.lactate_mmol_l[::-1])[::-1][1:] - self.lactate_mmol_l[:-1]
        rises = np.flatnonzero(lasts.round(3) > FIRST_RISE_MMOL_L)
        return self.dmax_w(int(rises[0])) if len(rises) else None

    def dickhuth_w(self) -> float | None:
        return self.reaches_w(self.lactate_mmol_l[(self.lactate_mmol_l / self.power_w).argmin()] + 1.5)


class Method(NamedTuple):
    label: str
    power_w: Callable[[Curve], float | None]


FIRST_METHODS = {
    "baseline": Method("Baseline + 0.5 mmol/l", Curve.above_baseline_w),
    "log-log": Method("Log-log (Beaver)", Curve.log_log_w),
    "2-mmol": Method("2 mmol/l", lambda curve: curve.reaches_w(2)),
}
SECOND_METHODS = {
    "modified-dmax": Method("Modified Dmax (Bishop)", Curve.modified_dmax_w),
    "dmax": Method("Dmax (Cheng)", Curve.dmax_w),
    "4-mmol": Method("4 mmol/l (OBLA)", lambda curve: curve.reaches_w(4)),
    "dickhuth": Method("Lowest lactate per watt + 1.5 (Dickhuth)", Curve.dickhuth_w),
}
METHODS = FIRST_METHODS | SECOND_METHODS
