"""Steady speed from power, and back."""

from dataclasses import dataclass
from math import atan, cos, sin

import numpy as np

from athletes.recordings.samples import RIDE_CHANNELS, Floats

GRAVITY_M_S2, AIR_KG_M3 = 9.81, 1.2
BIKE_KG, DRAG_AREA_M2, ROLLING_RESISTANCE, DRIVETRAIN_EFFICIENCY = 9.0, 0.32, 0.005, 0.975
SPEEDS_M_S = np.linspace(*RIDE_CHANNELS["speed_m_s"], 4501)


@dataclass(frozen=True)
class Cycling:
    """The power balance of road cycling, in still air at sea level."""

    weight_kg: float
    gradient_pct: float = 0.0
    drag_area_m2: float = DRAG_AREA_M2

    def power_w(self, speed_m_s: Floats | float) -> Floats | float:
        slope = atan(self.gradient_pct / 100)
        road_n = (self.weight_kg + BIKE_KG) * GRAVITY_M_S2 * (sin(slope) + ROLLING_RESISTANCE * cos(slope))
        return (road_n + 0.5 * AIR_KG_M3 * self.drag_area_m2 * speed_m_s**2) * speed_m_s / DRIVETRAIN_EFFICIENCY

    def speed_m_s(self, power_w: Floats | float) -> Floats | float:
        # Downhill, the speeds below that of coasting take no power.
        return np.interp(power_w, np.maximum(self.power_w(SPEEDS_M_S), 0), SPEEDS_M_S)


@dataclass(frozen=True)
class Running:
    """Makers of running power differ by a third, so the work of a metre is the athlete's own."""

    work_j_m: float

    def power_w(self, speed_m_s: Floats | float) -> Floats | float:
        return speed_m_s * self.work_j_m

    def speed_m_s(self, power_w: Floats | float) -> Floats | float:
        return power_w / self.work_j_m


Motion = Cycling | Running
