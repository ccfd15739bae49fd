"""How hard a ride was, and what the days' loads add up to. 100 is an hour at threshold."""

import math
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from athletes.recordings.signals import lagged

TRIMP_EXPONENTS = {"male": 1.92, "female": 1.67}
UNKNOWN_SEX_EXPONENT = 1.8
# An all-out hour, 10 of 10, is an hour at threshold.
LOAD_PER_EFFORT_HOUR = 10
FITNESS_DAYS, FATIGUE_DAYS, RAMP_DAYS = 42, 7, 7
# By then a fitness that started from zero has reached 95% of its level.
SETTLED_AFTER_DAYS = 3 * FITNESS_DAYS


class Heart(NamedTuple):
    resting_bpm: float
    threshold_bpm: float
    max_bpm: float
    sex: str | None

    def trimp(self, duration_s: float, mean_bpm: float) -> float:
        """Banister's training impulse."""
        reserve = min(max((mean_bpm - self.resting_bpm) / (self.max_bpm - self.resting_bpm), 0), 1)
        exponent = TRIMP_EXPONENTS.get(self.sex or "", UNKNOWN_SEX_EXPONENT)
        return duration_s / 60 * reserve * 0.64 * math.exp(exponent * reserve)

    def load(self, duration_s: float, mean_bpm: float) -> float:
        return 100 * self.trimp(duration_s, mean_bpm) / self.trimp(3600, self.threshold_bpm)


def power_load(duration_s: float, intensity: float) -> float:
    return 100 * duration_s / 3600 * intensity**2


def effort_load(duration_s: float, perceived_effort: int) -> float:
    return LOAD_PER_EFFORT_HOUR * perceived_effort * duration_s / 3600


class Fitness(NamedTuple):
    """One entry per day. Form is that of the morning, before the day's load."""

    fitness: Floats
    fatigue: Floats
    form: Floats
    ramp: Floats


def fitness_curves(daily_loads: Floats, starting_fitness: float = 0, starting_fatigue: float = 0) -> Fitness:
    fitness = _following(daily_loads, FITNESS_DAYS, starting_fitness)
    fatigue = _following(daily_loads, FATIGUE_DAYS, starting_fatigue)
    form = np.append(starting_fitness - starting_fatigue, fitness - fatigue)[:-1]
    week_before = np.append(np.full(RAMP_DAYS, starting_fitness), fitness)[: len(fitness)]
    return Fitness(fitness, fatigue, form, fitness - week_before)


def _following(loads: Floats, days: int, start: float) -> Floats:
    """Each day it moves 1/`days` of the way towards the load."""
    return lagged(loads, -1 / math.log(1 - 1 / days), start)
