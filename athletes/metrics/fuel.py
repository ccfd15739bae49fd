"""Energy, carbohydrate and fat from gas exchange, with protein taken as nil.

Energy is by Brouwer (1957), and the two fuels by Jeukendrup and Wallis (2005), for moderate to hard exercise. Above an
exchange ratio of 1, some CO2 comes from buffering acid and not from fuel, so the equations no longer hold.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athletes.recordings.lab.alignment import COST_ML_MIN_W, UNLOADED_ML_MIN
from athletes.recordings.samples import Floats

ALL_FAT_RATIO, ALL_CARBOHYDRATE_RATIO = 0.704, 1.0
# A fed, trained rider's exchange ratio by share of VO2max: an assumption, for those without a test of their own
TYPICAL_SHARES, TYPICAL_RATIOS = (0.25, 0.5, 0.65, 0.8, 0.9, 1.0), (0.82, 0.86, 0.89, 0.95, 1.0, 1.1)
THRESHOLD_SHARE = 0.85
# What people differ by, and a person from day to day: half the width of an 80% interval
TYPICAL_RATIO_MARGIN, OWN_RATIO_MARGIN = 0.05, 0.04


class Fuel(NamedTuple):
    carbohydrate_g_h: float
    fat_g_h: float
    carbohydrate_margin_g_h: float
    # Of the time; it counts as all carbohydrate
    above_ratio_one_pct: float
    is_personal: bool


def typical_vo2max_ml_min(ftp_w: float) -> float:
    return (UNLOADED_ML_MIN + COST_ML_MIN_W * ftp_w) / THRESHOLD_SHARE


def energy_w(vo2_ml_min: Floats, ratio: Floats) -> Floats:
    return vo2_ml_min * (16.18 + 5.02 * np.minimum(ratio, ALL_CARBOHYDRATE_RATIO)) / 60


def burnt_g_h(vo2_ml_min: Floats, ratio: Floats) -> Floats:
    """Rows of carbohydrate and fat."""
    ratio = np.clip(ratio, ALL_FAT_RATIO, ALL_CARBOHYDRATE_RATIO)
    return 0.06 * vo2_ml_min * np.array([4.210 * ratio - 2.962, np.maximum(1.695 - 1.701 * ratio, 0)])


def mean_fuel(
    vo2_ml_min: Floats,
    time_s: Floats,
    band_ml_min: float,
    vo2max_ml_min: float | None,
    measured: Sequence[Sequence[float]],
) -> Fuel | None:
    """For this time at each VO2. `measured` has pairs of VO2 and exchange ratio from a test, and may be empty."""
    if not (measured or vo2max_ml_min) or not time_s.sum():
        return None
    tested_ml_min, tested_ratios = np.transpose(measured) if measured else np.empty((2, 0))
    scale_ml_min = vo2max_ml_min or tested_ml_min[-1]

    def typical(at_ml_min: Floats) -> Floats:
        return np.interp(at_ml_min / scale_ml_min, TYPICAL_SHARES, TYPICAL_RATIOS)

    ratio, margin = typical(vo2_ml_min), OWN_RATIO_MARGIN if measured else TYPICAL_RATIO_MARGIN
    if measured:
        # Beyond what was tested, the typical curve goes on from the nearest measurement.
        ratio += np.interp(vo2_ml_min, tested_ml_min, tested_ratios - typical(tested_ml_min))
    shares = time_s / time_s.sum()
    low, middle, high = (burnt_g_h(vo2_ml_min, ratio + step) @ shares for step in (-margin, 0, margin))
    above_pct = 100 * shares[ratio > ALL_CARBOHYDRATE_RATIO].sum()
    margin_g_h = np.hypot((high[0] - low[0]) / 2, middle[0] * band_ml_min / (vo2_ml_min @ shares))
    return Fuel(middle[0], middle[1], margin_g_h, above_pct, bool(measured))
