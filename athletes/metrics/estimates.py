"""Thresholds as the best efforts show them. Efforts in training are seldom maximal, so these tend to read low."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise

import numpy as np

from athletes.metrics.bests import DURATIONS_S
from athletes.metrics.critical_power import NoFitError, fit_critical_power
from athletes.recordings.samples import Floats

THRESHOLD_EFFORT_S, MAX_HR_EFFORT_S = 1200, 30
FTP_SHARE_OF_20_MIN, THRESHOLD_HR_SHARE_OF_20_MIN = 0.95, 0.98
METHODS = {
    "ftp_w": "95% of the best 20 minutes, or the best hour",
    "threshold_hr_bpm": "98% of the highest 20 minutes",
    "max_hr_bpm": "the highest 30 seconds",
}
# Of a threshold, given or estimated
PLAUSIBLE = {
    "ftp_w": (30, 700),
    "threshold_hr_bpm": (80, 220),
    "resting_hr_bpm": (25, 120),
    "max_hr_bpm": (100, 235),
    "critical_power_w": (30, 700),
    "w_prime_j": (1000, 60_000),
}
WINDOW_DAYS = 180
CRITICAL_POWER_WINDOW_DAYS = 90
# The first rides of a history, or after a long break, would otherwise each be their own threshold.
FIRST_WINDOW_DAYS, LONG_BREAK_DAYS = 42, 90


def evidence(bests_w: Floats, best_20_min_bpm: Floats, best_30_s_bpm: Floats) -> dict[str, Floats]:
    """The least that each threshold can be, by each ride; 0 where a ride says nothing. `bests_w` has a row per ride."""
    twenty_w, hour_w = (bests_w[:, DURATIONS_S.index(duration_s)] for duration_s in (THRESHOLD_EFFORT_S, 3600))
    shown = {
        "ftp_w": np.fmax(FTP_SHARE_OF_20_MIN * twenty_w, hour_w).round(),
        "threshold_hr_bpm": (THRESHOLD_HR_SHARE_OF_20_MIN * best_20_min_bpm).round(),
        "max_hr_bpm": best_30_s_bpm.round(),
    }
    return {name: np.where(np.clip(values, *PLAUSIBLE[name]) == values, values, 0) for name, values in shown.items()}


def estimates_by_day(
    days: Sequence[date], bests_w: Floats, shown: Mapping[str, Floats]
) -> Iterator[tuple[date, dict[str, float]]]:
    """Given each ride's day, in order, and its `evidence`: the estimates on every day on which they change."""
    numbers = np.array([day.toordinal() for day in days])
    table = np.column_stack(list(shown.values()))
    latest: dict[str, float] = {}
    fitted_w, power = np.empty(0), {}
    for before, number in pairwise([0, *np.unique(numbers).tolist()]):
        if number - before > LONG_BREAK_DAYS:
            resumed = number
        until = max(number, resumed + FIRST_WINDOW_DAYS) + 1
        first, recent, end = numbers.searchsorted(
            [number - WINDOW_DAYS + 1, number - CRITICAL_POWER_WINDOW_DAYS + 1, until]
        )
        curve_w = np.fmax.reduce(bests_w[recent:end])
        if curve_w.tobytes() != fitted_w.tobytes():
            fitted_w, power = curve_w, _critical_power(curve_w)
        best = zip(shown, table[first:end].max(axis=0).tolist(), strict=True)
        # With nothing in the window, the last estimate holds.
        values = latest | {name: value for name, value in best if value} | power
        if values != latest:
            yield date.fromordinal(number), (latest := values)


def _critical_power(curve_w: Floats) -> dict[str, float]:
    with suppress(NoFitError):
        fit = fit_critical_power(curve_w)
        return {"critical_power_w": round(fit.critical_power_w), "w_prime_j": round(fit.w_prime_j, -2)}
    return {}
