"""Pulseline's model: a Bayesian linear fit in which every ride has a level of its own.

Rides differ by several beats for reasons that power does not show. A plain fit bends its slopes to follow those
differences, so here slopes are learnt mostly within rides, and a ride's mean counts the same however long it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from athletes.recordings.samples import Floats
from physiology.methods.drift.conditions import Conditions
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.sums import COLUMNS, RideSums
from physiology.methods.drift.terms import LAGS_S, OWN, UNIT_W

MIN_LEARNT_S = 5 * 3600
# A quicker model absorbs the change that it is there to show.
HALF_LIFE_DAYS = 90
# After a long break the old rides fade, but not to nothing: they are all there is until new ones add up.
LEAST_KEPT_SHARE = 0.25
# A ride's level, which varies by 5 bpm, tells as much as 500 of its seconds do about the slopes.
LEVEL_SD_BPM, LEVEL_WORTH_S = 5.0, 500
NOISE = LEVEL_WORTH_S * LEVEL_SD_BPM**2
# A ride teaches less if its level is further off than this, or its course further from the expected one.
USUAL_LEVEL_BPM, USUAL_MISFIT_BPM = 10.0, 6.0

WARMTH, HEAT, INDOOR, INTERCEPT = range(4)
CONDITIONS = INTERCEPT
SIZE = CONDITIONS + COLUMNS - 1
# What is assumed before any ride, in bpm for a unit of each term
PRIOR_BPM, PRIOR_SD_BPM = np.zeros(SIZE), np.full(SIZE, 16.0)
PRIOR_BPM[: INTERCEPT + 1], PRIOR_SD_BPM[: INTERCEPT + 1] = (0, 3, 0, 100), (8, 3, 5, 300)
PRIOR_BPM_W = 0.3
PRIOR_BPM[[INTERCEPT + 1 + LAGS_S.index(lag_s) for lag_s in (30, 90)]] = PRIOR_BPM_W * UNIT_W / 2
PRIOR_PRECISION = np.diag(NOISE / PRIOR_SD_BPM**2)
PRIOR_MOMENT = PRIOR_PRECISION @ PRIOR_BPM
IDENTITY = np.eye(SIZE)
UPPER = np.triu_indices(SIZE)


@dataclass(frozen=True)
class Personal:
    """The model after some day. Its columns are the conditions, then the terms."""

    weights: Floats
    covariance: Floats
    # The mean of each column over the rides learnt
    usual: Floats
    error_sd_bpm: float

    def fit(self, warmth: float = 0.0) -> Fit:
        """For the athlete's usual heat and share of riding indoors, so that what these add stays in the drift."""
        folding = IDENTITY[CONDITIONS:].copy()
        folding[0, :CONDITIONS] = warmth, self.usual[HEAT], self.usual[INDOOR]
        return Fit(OWN, folding @ self.weights, folding @ self.covariance @ folding.T, self.error_sd_bpm)

    def columns(self, conditions: Conditions) -> tuple[float, float, float]:
        """An unknown temperature counts as the usual one."""
        heat = float(self.usual[HEAT]) if conditions.heat is None else conditions.heat
        return conditions.warmth, heat, conditions.indoor

    def explained_bpm(self, conditions: Conditions) -> tuple[float, float]:
        """By heat, and by riding indoors or out."""
        columns = self.columns(conditions)
        heat_bpm, indoor_bpm = (float(self.weights[at] * (columns[at] - self.usual[at])) for at in (HEAT, INDOOR))
        return heat_bpm, indoor_bpm

    @property
    def usual_power_w(self) -> int:
        return max(round(self.usual[INTERCEPT + 1] * UNIT_W / 10) * 10, 10)

    def dump(self) -> bytes:
        parts = [np.array([self.error_sd_bpm]), self.weights, self.usual, self.covariance[UPPER]]
        return np.concatenate(parts, dtype="<f4").tobytes()

    @classmethod
    def load(cls, content: bytes) -> "Personal":
        (error_sd_bpm,), weights, usual, upper = np.split(
            np.frombuffer(content, "<f4").astype(float), [1, 1 + SIZE, 1 + 2 * SIZE]
        )
        covariance = np.empty((SIZE, SIZE))
        covariance[UPPER] = covariance.T[UPPER] = upper
        return cls(weights, covariance, usual, float(error_sd_bpm))


class Lesson(NamedTuple):
    sums: RideSums
    # The ride's means of (conditions, terms, heart rate)
    means: Floats
    # How far the ride's level and its course were from the expected ones; 0 while there is no model to say
    level_bpm: float
    misfit_bpm: float


@dataclass(frozen=True)
class Learnt:
    """Faded sums of products of (conditions, terms, heart rate)."""

    products: Floats
    scored_s: int = 0
    latest: date = date.min

    @classmethod
    def nothing(cls) -> "Learnt":
        return cls(np.zeros((SIZE + 1, SIZE + 1)))

    def after(self, day: date, lessons: Sequence[Lesson]) -> "Learnt":
        products = self.products * max(0.5 ** ((day - self.latest).days / HALF_LIFE_DAYS), LEAST_KEPT_SHARE)
        for sums, means, level_bpm, misfit_bpm in lessons:
            trust = 1 / max(1, misfit_bpm / USUAL_MISFIT_BPM) ** 2
            level_s = trust / (1 / LEVEL_WORTH_S + 1 / sums.scored_s) / max(1, abs(level_bpm) / USUAL_LEVEL_BPM)
            products[CONDITIONS:, CONDITIONS:] += trust * sums.scatter
            products += level_s * means[:, None] * means
        return Learnt(products, self.scored_s + sum(lesson.sums.scored_s for lesson in lessons), day)

    def personal(self, error_sd_bpm: float) -> Personal:
        inverse = dposv(self.products[:-1, :-1] + PRIOR_PRECISION, IDENTITY)[1]
        usual = self.products[INTERCEPT, :-1] / (self.products[INTERCEPT, INTERCEPT] or 1)
        return Personal(inverse @ (self.products[:-1, -1] + PRIOR_MOMENT), NOISE * inverse, usual, error_sd_bpm)
