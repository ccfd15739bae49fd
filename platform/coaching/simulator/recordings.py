"""Simulated rides and lab tests, as the Pulseline CSV files that a person would upload."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.csv

from athletes.recordings.samples import Floats
from athletes.recordings.signals import lagged
from coaching.simulator.body import (
    Body,
    carbon_dioxide_ml_min,
    heart_rate_bpm,
    lactate_mmol_l,
    oxygen_uptake_ml_min,
    ventilation_l_min,
    wander,
)

Workout = Literal["recovery", "endurance", "tempo", "intervals"]
Protocol = Literal["ramp", "steps"]
# Workout: (share of threshold power between efforts, share during them, effort in s, rest in s)
WORKOUTS = {
    "recovery": (0.52, 0.58, 600, 600),
    "endurance": (0.64, 0.74, 900, 900),
    "tempo": (0.58, 0.90, 720, 360),
    "intervals": (0.50, 1.13, 240, 240),
}
WARM_UP_S, COOL_DOWN_S = 780, 420
BIKE_KG, DRAG_AREA_M2, ROLLING_RESISTANCE, AIR_KG_M3, GRAVITY_M_S2 = 8.5, 0.33, 0.005, 1.2, 9.81
HARDEST_SHARE = 1.2
MILD_C, HEAT_BPM_C = 22, 0.7
ROAD_STEP_M, LOWEST_ALTITUDE_M = 20, 200
TOP_SPEED_M_S = 17
HOME_DEG, DEGREE_M = (46.2, 2.4), 111_200


def ride_csv(
    body: Body,
    start: datetime,
    workout: Workout,
    duration_s: int,
    offset_bpm: float,
    rng: np.random.Generator,
    temperature_c: float | None = None,
    has_route: bool = False,
) -> bytes:
    easy, hard, effort_s, rest_s = WORKOUTS[workout]
    second = np.arange(duration_s)
    working = (second > WARM_UP_S) & (second < duration_s - COOL_DOWN_S)
    intended_w = body.ftp_w * np.where(working & ((second - WARM_UP_S) % (effort_s + rest_s) < effort_s), hard, easy)
    intended_w = lagged(intended_w, 6) * (1 + 0.07 * wander(rng, duration_s, 90))
    power_w, speed_m_s, gradient = _ride_the_road(body, intended_w, road_gradients(duration_s, rng))
    power_w = power_w * np.maximum(1 + 0.08 * wander(rng, duration_s, 2), 0)
    offset_bpm += HEAT_BPM_C * max((temperature_c or 0) - MILD_C, 0)
    stamps = np.datetime64(int(start.timestamp()), "s") + second
    risen_m = np.cumsum(speed_m_s * gradient)
    return _csv(
        {
            "time": np.datetime_as_string(stamps, timezone="UTC"),
            "heart_rate_bpm": heart_rate_bpm(body, oxygen_uptake_ml_min(body, power_w), offset_bpm, rng).round(),
            "power_w": power_w.round(),
            "cadence_rpm": ((88 - 200 * gradient + 3 * wander(rng, duration_s, 10)) * (power_w > 0)).round(),
            "distance_m": np.cumsum(speed_m_s).round(1),
            "altitude_m": (LOWEST_ALTITUDE_M + risen_m - risen_m.min()).round(1),
            **({} if temperature_c is None else {"temperature_c": np.full(duration_s, round(temperature_c))}),
            **(_loop(np.cumsum(speed_m_s), np.random.default_rng(int(start.timestamp()))) if has_route else {}),
        }
    )


def lab_test_csv(body: Body, protocol: Protocol, rng: np.random.Generator) -> bytes:
    if protocol == "ramp":
        work_w = np.append(np.full(180, 80.0), np.arange(80, 1.38 * body.ftp_w, 25 / 60))
    else:
        work_w = np.repeat(body.ftp_w * np.array([0.4, 0.7, 0.5, 0.9, 0.45, 1.15]), 240)
    power_w = np.concatenate([np.zeros(60), work_w, np.full(180, 50.0)])
    vo2_ml_min, length = oxygen_uptake_ml_min(body, power_w), len(power_w)
    breathing, vco2_ml_min = 1 + 0.04 * wander(rng, length, 3), carbon_dioxide_ml_min(body, vo2_ml_min)
    air_l_min = ventilation_l_min(body, vo2_ml_min, vco2_ml_min)
    return _csv(
        {
            "time_s": np.arange(length),
            "power_w": power_w.round(),
            "cadence_rpm": ((88 + 2 * wander(rng, length, 10)) * (power_w > 0)).round(),
            "heart_rate_bpm": heart_rate_bpm(body, vo2_ml_min, rng.normal(0, 2), rng).round(),
            "vo2_ml_min": (vo2_ml_min * breathing).round(),
            "vco2_ml_min": (vco2_ml_min * breathing).round(),
            "ventilation_l_min": (air_l_min * breathing).round(1),
            "breaths_per_min": (air_l_min * breathing / (3.2 * np.tanh(air_l_min / 70) + 0.3)).round(1),
        }
    )


def lactate_steps(body: Body, rng: np.random.Generator) -> list[dict[str, float]]:
    power_w = np.arange(100, 1.2 * body.ftp_w, 30)
    heart_bpm = heart_rate_bpm(body, oxygen_uptake_ml_min(body, np.repeat(power_w, 240)), 0, rng)[239::240].round()
    blood_mmol_l = (lactate_mmol_l(body, power_w) * rng.normal(1, 0.04, len(power_w))).round(1)
    steps = np.transpose([power_w, blood_mmol_l, heart_bpm]).tolist()
    return [dict(zip(("power_w", "lactate_mmol_l", "heart_rate_bpm"), step, strict=True)) for step in steps]


def road_gradients(longest_s: int, rng: np.random.Generator) -> Floats:
    """Rolling hills, one gradient for every `ROAD_STEP_M`."""
    return 0.025 * wander(rng, longest_s * TOP_SPEED_M_S // ROAD_STEP_M + 1, 40)


def by_feel_w(body: Body, wanted_w: float, gradient: float) -> float:
    """Without a plan, a rider pushes uphill and coasts down steep descents."""
    return 0.0 if gradient < -0.04 else min(wanted_w * (1 + 4 * gradient), HARDEST_SHARE * body.ftp_w)


def next_speed_m_s(body: Body, speed_m_s: float, power_w: float, gradient: float) -> float:
    """A second later."""
    mass_kg, drag_n = body.weight_kg + BIKE_KG, 0.5 * AIR_KG_M3 * DRAG_AREA_M2 * speed_m_s**2
    force_n = power_w / speed_m_s - drag_n - mass_kg * GRAVITY_M_S2 * (gradient + ROLLING_RESISTANCE)
    return min(max(speed_m_s + force_n / mass_kg, 1.5), TOP_SPEED_M_S)


def _loop(distance_m: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    """A winding road that ends where it began."""
    share = distance_m / distance_m[-1]
    steps = np.diff(distance_m, prepend=0) * np.exp(1j * (2 * np.pi * share + 0.7 * wander(rng, len(share), 200)))
    place_deg = (steps.cumsum() - share * steps.sum()) / DEGREE_M
    east_deg = place_deg.real / np.cos(np.radians(HOME_DEG[0]))
    return {"latitude_deg": (HOME_DEG[0] + place_deg.imag).round(6), "longitude_deg": (HOME_DEG[1] + east_deg).round(6)}


def _ride_the_road(body: Body, intended_w: Floats, gradients: Floats) -> Floats:
    """Power, speed and gradient each second."""
    speed_m_s, distance_m, rows, road = 3.0, 0.0, [], gradients.tolist()
    for wanted_w in intended_w.tolist():
        gradient = road[int(distance_m / ROAD_STEP_M)]
        power_w = by_feel_w(body, wanted_w, gradient)
        speed_m_s = next_speed_m_s(body, speed_m_s, power_w, gradient)
        distance_m += speed_m_s
        rows.append((power_w, speed_m_s, gradient))
    return np.array(rows).T


def _csv(columns: Mapping[str, np.ndarray]) -> bytes:
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns), sink, pyarrow.csv.WriteOptions(quoting_style="none"))
    return sink.getvalue().to_pybytes()
