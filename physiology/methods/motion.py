"""Speed from power, and back."""

from dataclasses import dataclass
from math import acos, cbrt, cos, sqrt

import numpy as np

from athletes.recordings.samples import RIDE_CHANNELS, Floats

GRAVITY_M_S2, AIR_KG_M3, AIR_THINS_OVER_M = 9.81, 1.2, 9500
BIKE_KG, DRAG_AREA_M2, ROLLING_RESISTANCE, DRIVETRAIN_EFFICIENCY = 9.0, 0.32, 0.005, 0.975
SPEEDS_M_S = np.linspace(*RIDE_CHANNELS["speed_m_s"], 4501)
# On a course, the rider walks below the one and brakes at the other.
WALKING_M_S, TOP_SPEED_M_S = 1.0, 18.0


@dataclass(frozen=True)
class Cycling:
    """The power balance of road cycling, in still air. Steady efforts are at sea level, on the one gradient."""

    weight_kg: float
    gradient_pct: float = 0.0
    drag_area_m2: float = DRAG_AREA_M2
    bike_kg: float = BIKE_KG
    rolling_resistance: float = ROLLING_RESISTANCE

    def power_w(self, speed_m_s: Floats | float) -> Floats | float:
        force_n = self._road_n(self.gradient_pct) + self._drag_kg_m(0) * speed_m_s**2
        return force_n * speed_m_s / DRIVETRAIN_EFFICIENCY

    def speed_m_s(self, power_w: Floats | float) -> Floats | float:
        # Downhill, the speeds below that of coasting take no power.
        return np.interp(power_w, np.maximum(self.power_w(SPEEDS_M_S), 0), SPEEDS_M_S)

    def along(self, distance_m: Floats, altitude_m: Floats, wanted_w: Floats) -> tuple[Floats, Floats]:
        """Speed and power between these points, from a standing start. Momentum carries over from one to the next."""
        lengths_m = np.diff(distance_m)
        inertia_kg_m = (self.weight_kg + self.bike_kg) / (2 * lengths_m)
        road_n = self._road_n(100 * np.diff(altitude_m) / lengths_m)
        resisting_kg_m = inertia_kg_m + self._drag_kg_m(altitude_m[1:])
        speeds_m_s = [0.0]
        shares = np.array([road_n, inertia_kg_m, wanted_w * DRIVETRAIN_EFFICIENCY]) / resisting_kg_m
        for road, inertia, drive in shares.T.tolist():
            balanced_m_s = _largest_root(road - inertia * speeds_m_s[-1] ** 2, drive)
            speeds_m_s.append(min(max(balanced_m_s, WALKING_M_S), TOP_SPEED_M_S))
        before_m_s, speed_m_s = np.array(speeds_m_s[:-1]), np.array(speeds_m_s[1:])
        force_n = road_n + resisting_kg_m * speed_m_s**2 - inertia_kg_m * before_m_s**2
        return speed_m_s, np.clip(force_n * speed_m_s / DRIVETRAIN_EFFICIENCY, 0, wanted_w)

    def _road_n(self, gradient_pct: Floats | float) -> Floats:
        slope = np.arctan(np.divide(gradient_pct, 100))
        return (
            (self.weight_kg + self.bike_kg) * GRAVITY_M_S2 * (np.sin(slope) + self.rolling_resistance * np.cos(slope))
        )

    def _drag_kg_m(self, altitude_m: Floats | float) -> Floats:
        return 0.5 * self.drag_area_m2 * AIR_KG_M3 * np.exp(np.divide(altitude_m, -AIR_THINS_OVER_M))


def _largest_root(linear: float, constant: float) -> float:
    """Of x³ + linear·x = constant, by Cardano's formula or its trigonometric form."""
    half, third = constant / 2, linear / 3
    if (discriminant := half * half + third * third * third) >= 0:
        return cbrt(half + sqrt(discriminant)) + cbrt(half - sqrt(discriminant))
    return 2 * sqrt(-third) * cos(acos(min(half / sqrt(-third) ** 3, 1)) / 3)


@dataclass(frozen=True)
class Running:
    """Makers of running power differ by a third, so the work of a metre is the athlete's own."""

    work_j_m: float

    def power_w(self, speed_m_s: Floats | float) -> Floats | float:
        return speed_m_s * self.work_j_m

    def speed_m_s(self, power_w: Floats | float) -> Floats | float:
        return power_w / self.work_j_m


Motion = Cycling | Running
