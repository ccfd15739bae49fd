"""The two-parameter model of Monod and Scherrer, work = CP * t + W′, and the W′ balance that follows from it.

Bests from training are often not maximal, and a regression through them would read low. So the line is laid on top of
them: through the one short and the one long effort that leave no other above it.
"""

from typing import NamedTuple

import numpy as np

from athletes.metrics.bests import DURATIONS_S
from athletes.recordings.samples import Floats, Samples

DURATIONS = np.array(DURATIONS_S, float)
SHORT = np.flatnonzero((DURATIONS >= 120) & (DURATIONS <= 300))
LONG = np.flatnonzero((DURATIONS >= 600) & (DURATIONS <= 1200))
BETWEEN_S = 450
# Outside this, one of the two efforts was far from all-out.
PLAUSIBLE_W_PRIME_J = (5000, 50_000)
LEAST_CRITICAL_POWER_W = 50
# What power meters and good days differ by
EFFORT_ERROR = 0.02


class NoFitError(ValueError):
    """The message says which effort is needed."""


class Fit(NamedTuple):
    critical_power_w: float
    w_prime_j: float
    # How far each moves if both efforts are off by EFFORT_ERROR, in opposite directions
    critical_power_margin_w: float
    w_prime_margin_j: float
    # The supporting efforts, as places in DURATIONS_S
    short: int
    long: int


def fit_critical_power(bests_w: Floats) -> Fit:
    """`bests_w` has one entry for each of DURATIONS_S."""
    work_j = np.nan_to_num(bests_w) * DURATIONS
    if not (work_j[SHORT].any() and work_j[LONG].any()):
        raise NoFitError("Needs an all-out effort of 2 to 5 minutes and one of 10 to 20 minutes.")
    short_j, short_s = work_j[SHORT, None], DURATIONS[SHORT, None]
    between_j = short_j + (work_j[LONG] - short_j) / (DURATIONS[LONG] - short_s) * (BETWEEN_S - short_s)
    row, column = divmod(int(between_j.argmax()), len(LONG))
    short, long = int(SHORT[row]), int(LONG[column])
    (short_work_j, long_work_j), (from_s, to_s) = work_j[[short, long]].tolist(), DURATIONS[[short, long]].tolist()
    critical_w = (long_work_j - short_work_j) / (to_s - from_s)
    w_prime_j = short_work_j - critical_w * from_s
    if w_prime_j < PLAUSIBLE_W_PRIME_J[0]:
        raise NoFitError("Needs an all-out effort of 2 to 5 minutes: the best is hardly above the long ones.")
    if w_prime_j > PLAUSIBLE_W_PRIME_J[1] or critical_w < LEAST_CRITICAL_POWER_W:
        raise NoFitError("Needs an all-out effort of 10 to 20 minutes: the best is far below the short ones.")
    margin_w = EFFORT_ERROR * (long_work_j + short_work_j) / (to_s - from_s)
    return Fit(critical_w, w_prime_j, margin_w, EFFORT_ERROR * short_work_j + margin_w * from_s, short, long)


def w_prime_balance_j(samples: Samples, critical_power_w: float, w_prime_j: float) -> Floats:
    """The differential form, after each second. Pauses and dropouts are rest; a negative balance is not clamped."""
    above_w = np.nan_to_num(samples["power_w"]) - critical_power_w
    paused_s = np.diff(samples.time_s, prepend=samples.time_s[0] - 1) - 1
    kept = (1 - critical_power_w / w_prime_j) ** paused_s * (1 + np.minimum(above_w, 0) / w_prime_j)
    spent_j = 0.0
    steps = zip(kept.tolist(), np.maximum(above_w, 0).tolist(), strict=True)
    return w_prime_j - np.array([spent_j := spent_j * share + more_j for share, more_j in steps])
