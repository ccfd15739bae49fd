"""A table's columns of numbers as channels in our units, less what a sensor cannot have meant."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import median_filter

from athletes.recordings.lab.vocabulary import QUANTITIES, Meaning
from athletes.recordings.samples import Flags, Floats, Samples, UnreadableError
from athletes.recordings.signals import smoothed

VO2, VCO2 = "vo2_ml_min", "vco2_ml_min"
# Nobody's gas exchange is above the first in l/min, or above the second in ml/min/kg, or below it in ml/min.
MOST_L_MIN, LEAST_PEAK_ML_MIN = 9, 120
# A smaller load without a unit is the number of a stage, or a speed.
LEAST_PEAK_W = 25
# Above its neighbours, as after a cough
STRAY_RATIO, STRAY_ML_MIN = 1.6, 2000
TREADMILL_KM_H = (3, 26)


def quantities(meanings: Mapping[int, Meaning], numbers: Mapping[int, Floats]) -> dict[str, Floats]:
    """Each from the surest of its columns that has readings."""
    found: dict[str, Floats] = {}
    levels = {index: np.percentile(values[values > 0], 90) for index, values in numbers.items() if (values > 0).any()}

    def doubt(index: int) -> float:
        """Of two columns named VO2, the one per kg lies between litres and millilitres."""
        return levels[index] if meanings[index].quantity == VO2 and levels[index] < LEAST_PEAK_ML_MIN else 0

    for index in sorted(levels, key=doubt):
        quantity, factor = _in_units(meanings[index], levels[index])
        found.setdefault(quantity, numbers[index] * factor)
    if {"breath_in_s", "breath_out_s"} <= found.keys():
        found.setdefault("breaths_per_min", 60 / np.maximum(found["breath_in_s"] + found["breath_out_s"], 0.1))
    if {"tidal_volume_l", "breaths_per_min"} <= found.keys():
        found.setdefault("ventilation_l_min", found["tidal_volume_l"] * found["breaths_per_min"])
    return found


def stray_breaths(vo2_ml_min: Floats) -> Flags:
    strays, known = np.zeros(len(vo2_ml_min), bool), vo2_ml_min > 0
    usual_ml_min = median_filter(vo2_ml_min[known], 5, mode="nearest")
    strays[known] = vo2_ml_min[known] > np.maximum(STRAY_RATIO * usual_ml_min, usual_ml_min + STRAY_ML_MIN)
    return strays


def is_treadmill(found: Mapping[str, Floats]) -> bool:
    """An ergometer may report a speed too, but then it has a cadence, or watts without a slope."""
    is_running_speed = TREADMILL_KM_H[0] < np.nanmax(found.get("speed_km_h", 0)) < TREADMILL_KM_H[1]
    return bool(is_running_speed) and "cadence_rpm" not in found and ("power_w" not in found or "slope_pct" in found)


def heart_is_stuck(samples: Samples) -> bool:
    both = np.array([smoothed(samples[VO2]), samples["heart_rate_bpm"]])
    vo2_ml_min, heart_bpm = both[:, np.isfinite(both).all(axis=0)]
    if not len(vo2_ml_min) or np.ptp(vo2_ml_min) < 1500:
        return False
    return not heart_bpm.std() or np.corrcoef(vo2_ml_min, heart_bpm)[0, 1] < 0.3


def _in_units(meaning: Meaning, level: float) -> tuple[str, float]:
    """Where no unit is stated, the size of the readings tells it."""
    quantity, _, factor = meaning
    if quantity not in (VO2, VCO2):
        is_millilitres, is_kpa = quantity == "tidal_volume_l" and level > 20, quantity.endswith("mmhg") and level < 20
        name = "stage" if quantity == "power_w" and not factor and level < LEAST_PEAK_W else quantity
        return name, factor or (0.001 if is_millilitres else QUANTITIES[quantity].units["kpa"] if is_kpa else 1)
    if not factor and MOST_L_MIN < level < LEAST_PEAK_ML_MIN:
        return f"{quantity}_kg", 1
    factor = factor or (1000 if level <= MOST_L_MIN else 1)
    if not LEAST_PEAK_ML_MIN / 2 <= level * factor <= 1000 * MOST_L_MIN:
        label, unit = QUANTITIES[quantity].label, "litres" if factor > 1 else "millilitres"
        raise UnreadableError(
            f"{label} is headed {unit} a minute, but holds values such as {level:g}. Correct its unit."
        )
    return quantity, factor
