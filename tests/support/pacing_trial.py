"""Simulated riders on hilly courses, following a zone's plan or reacting to their heart rate.

The plan comes from a model that has learnt twelve of the rider's earlier rides. It knows neither the simulator's
equations nor the form of the day.
"""

from bisect import bisect
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from athletes.metrics.zones import HEART_RATE_SCHEMES, POWER_SCHEMES
from athletes.recordings.routes import Route
from coaching.simulator import recordings
from coaching.simulator.body import Body, heart_rate_bpm, oxygen_uptake_ml_min, wander
from forecasting.methods.courses import Course
from forecasting.methods.pacing import course_holding, course_schedule
from forecasting.methods.zones import HeartZones, Target
from physiology.methods.drift.conditions import Conditions
from physiology.methods.drift.days import Outing, judge_days
from physiology.methods.drift.sums import WARM_UP_S, ride_sums, scored_rows
from physiology.methods.motion import Cycling
from tests.support import files

LEARNT_RIDES, COURSE_M, LONGEST_S = 12, 35_000, 4 * 3600
# A rider looks at the heart rate this often, once it has had time to rise.
GLANCE_S, FIRST_GLANCE_S = 10, 120
# By how much of their power a rider who is out of the zone corrects at each glance
CORRECTIONS = (0.005, 0.01, 0.02, 0.05)


def learnt_fit(body, daily_sd_bpm, rng):
    history = {}
    for day in range(LEARNT_RIDES):
        samples = files.ride_samples(day, body=body, offset_bpm=rng.normal(0, daily_sd_bpm))
        history[date(2025, 1, 1) + timedelta(day)] = [Outing(ride_sums(samples, scored_rows(samples)), Conditions())]
    return judge_days(history)[-1].after.model.fit()


@dataclass
class Day:
    body: Body
    gradients: list
    target: Target
    offset_bpm: float
    seed: int

    def ride(self, power_at, correction=0.0):
        """The share of time in the zone after the warm-up, and the time taken. Nobody holds their watts exactly."""
        rng = np.random.default_rng(self.seed)
        wobble = (1 + 0.05 * wander(rng, LONGEST_S, 90)) * np.maximum(1 + 0.08 * wander(rng, LONGEST_S, 2), 0)
        power_w, effort, speed_m_s, distance_m, second = np.zeros(LONGEST_S), 1.0, 1.5, 0.0, 0
        while distance_m < COURSE_M:
            gradient = self.gradients[int(distance_m / recordings.ROAD_STEP_M)]
            pedals = speed_m_s < recordings.TOP_SPEED_M_S
            power_w[second] = pedals * power_at(distance_m, gradient, effort) * wobble[second]
            speed_m_s = recordings.next_speed_m_s(self.body, speed_m_s, power_w[second], gradient)
            distance_m, second = distance_m + speed_m_s, second + 1
            if correction and second >= FIRST_GLANCE_S and second % GLANCE_S == 0 and power_w[second - 1]:
                now_bpm = self._heart_bpm(power_w[:second])[-1]
                effort *= 1 + correction * (int(now_bpm < self.target.low_bpm) - int(now_bpm >= self.target.high_bpm))
        return self.target.holds(self._heart_bpm(power_w[:second])[WARM_UP_S:]).mean(), second

    def _heart_bpm(self, power_w):
        vo2_ml_min, rng = oxygen_uptake_ml_min(self.body, power_w), np.random.default_rng(self.seed + 1)
        return heart_rate_bpm(self.body, vo2_ml_min, self.offset_bpm, rng)


def outing(body, fit, zone, daily_sd_bpm, rng):
    """The share in the zone for each way to ride one course on one day, and the plan's relative error in time."""
    gradients = recordings.road_gradients(LONGEST_S, rng)[: COURSE_M // recordings.ROAD_STEP_M]
    altitude_m = np.append(0, recordings.ROAD_STEP_M * np.cumsum(gradients))
    course = Course.of(Route("", np.linspace(0, COURSE_M, len(altitude_m)), altitude_m))
    bounds_bpm = HEART_RATE_SCHEMES["coggan"].bounds(body.threshold_hr_bpm)
    target = HeartZones(bounds_bpm, body.resting_hr_bpm, body.threshold_hr_bpm, body.max_hr_bpm).target(zone)
    cycling, starts_m = Cycling(body.weight_kg), course.section_starts_m()
    sections = course_holding(course, cycling, starts_m, fit, target.aim_bpm)
    day = Day(body, gradients.tolist(), target, rng.normal(0, daily_sd_bpm), int(rng.integers(10**6)))
    # Those without a plan set off in the middle of the power zone of the same number.
    guess_w = np.mean(POWER_SCHEMES["coggan"].bounds(body.ftp_w)[zone - 2 : zone])
    ways = {
        "plan, and reacting": lambda at_m, _, effort: effort * sections[bisect(starts_m, at_m) - 1]["power_w"],
        "reacting, by feel": lambda _, gradient, effort: recordings.by_feel_w(body, effort * guess_w, gradient),
        "reacting, at even power": lambda _, gradient, effort: effort * guess_w,
    }
    planned_share, took_s = day.ride(ways["plan, and reacting"])
    shares = {name: [day.ride(way, correction)[0] for correction in CORRECTIONS] for name, way in ways.items()}
    return {"plan": [planned_share], **shares}, course_schedule(course, cycling, sections).duration_s / took_s - 1


def trial(bodies, zone, daily_sd_bpm, days):
    """Mean shares in the zone, each way of reacting with the correction that suits it best; and the error in time."""
    rng, results = np.random.default_rng([zone, daily_sd_bpm]), []
    for body in bodies:
        fit = learnt_fit(body, daily_sd_bpm, rng)
        results += [outing(body, fit, zone, daily_sd_bpm, rng) for _ in range(days)]
    shares, errors = zip(*results, strict=True)
    return {way: np.mean([one[way] for one in shares], axis=0).max() for way in shares[0]}, np.abs(errors).mean()
