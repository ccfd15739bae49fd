"""How a simulated body answers to power. It shares no code or equations with the models that are fitted to it."""

from dataclasses import dataclass

import numpy as np

from athletes.recordings.samples import Floats
from athletes.recordings.signals import lagged

RESTING_VO2_ML_MIN_KG = 4.5
PEDALLING_ML_MIN = 330
FIRST_THRESHOLD_SHARE = 0.8


@dataclass(frozen=True)
class Body:
    weight_kg: float
    ftp_w: float
    resting_hr_bpm: float
    max_hr_bpm: float
    oxygen_cost_ml_min_w: float = 10.2

    @property
    def vo2max_ml_min(self) -> float:
        return self.steady_vo2_ml_min(self.ftp_w) / 0.8

    @property
    def threshold_hr_bpm(self) -> float:
        return round(self.resting_hr_bpm + 0.87 * (self.max_hr_bpm - self.resting_hr_bpm))

    def steady_vo2_ml_min(self, power_w: float) -> float:
        return RESTING_VO2_ML_MIN_KG * self.weight_kg + PEDALLING_ML_MIN + self.oxygen_cost_ml_min_w * power_w


def wander(rng: np.random.Generator, length: int, time_constant_s: float) -> Floats:
    """Noise with a standard deviation of 1 that changes over about this time."""
    return lagged(rng.standard_normal(length), time_constant_s) * np.sqrt(2 * time_constant_s)


def oxygen_uptake_ml_min(body: Body, power_w: Floats) -> Floats:
    """A fast component, a slow one above the first threshold, and a ceiling."""
    resting = RESTING_VO2_ML_MIN_KG * body.weight_kg
    fast = lagged(PEDALLING_ML_MIN * (power_w > 0) + body.oxygen_cost_ml_min_w * power_w, 28)
    slow = lagged(2.2 * np.maximum(power_w - FIRST_THRESHOLD_SHARE * body.ftp_w, 0), 200)
    return _soft_minimum(resting + fast + slow, body.vo2max_ml_min, 90)


def carbon_dioxide_ml_min(body: Body, vo2_ml_min: Floats) -> Floats:
    """From fuel, and above the first threshold from buffering."""
    burnt = (0.8 + 0.1 * vo2_ml_min / body.vo2max_ml_min) * vo2_ml_min
    produced = burnt + 0.75 * np.maximum(vo2_ml_min - body.steady_vo2_ml_min(FIRST_THRESHOLD_SHARE * body.ftp_w), 0)
    return lagged(produced, 15, produced[0])


def ventilation_l_min(body: Body, vo2_ml_min: Floats, vco2_ml_min: Floats) -> Floats:
    return 3 + 0.025 * vco2_ml_min + 0.04 * np.maximum(vo2_ml_min - body.steady_vo2_ml_min(body.ftp_w), 0)


def lactate_mmol_l(body: Body, power_w: Floats) -> Floats:
    return 0.9 + 3.1 * np.exp(7.5 * (power_w / body.ftp_w - 1))


def heart_rate_bpm(body: Body, vo2_ml_min: Floats, offset_bpm: float, rng: np.random.Generator) -> Floats:
    """Follows the share of VO2max, creeps up with the work done, and lies `offset_bpm` higher on this day."""
    share = vo2_ml_min / body.vo2max_ml_min
    creep_bpm = 12 * lagged(share**2, 3000)
    strain_bpm = 14 * lagged(share, 110) - 14 * share
    reserve_bpm = body.max_hr_bpm - body.resting_hr_bpm
    demand_bpm = body.resting_hr_bpm + reserve_bpm * (0.12 + 0.88 * share) + creep_bpm + strain_bpm + offset_bpm
    beats_bpm = lagged(demand_bpm, 8, demand_bpm[0]) + 2.2 * wander(rng, len(share), 50)
    return _soft_minimum(beats_bpm, body.max_hr_bpm, 3)


def _soft_minimum(values: Floats, ceiling: float, softness: float) -> Floats:
    return -softness * np.logaddexp(-values / softness, -ceiling / softness)
