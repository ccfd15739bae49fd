"""Pulseline's model: a Bayesian linear fit in which every ride has a level of its own.

Rides differ by several beats for reasons that power does not show. A plain fit bends its slopes to follow those
differences, so here slopes are learnt mostly within rides, and a ride's mean counts the same however long it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from athletes.recordings.samples import Floats
from physiology.methods.drift.conditions import Conditions
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.sums import COLUMNS, RideSums, residuals_bpm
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
# Beyond this, the further off it is, the less it pulls.
FREAK_LEVEL_BPM = 25.0

WARMTH, HEAT, INDOOR, INTERCEPT = range(4)
CONDITIONS, EFFECTS = INTERCEPT, slice(HEAT, INDOOR + 1)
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
    # The weights of heat and of riding indoors, as they were some weeks ago
    effects_bpm: Floats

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
        heat_bpm, indoor_bpm = (self.effects_bpm * (self.columns(conditions)[EFFECTS] - self.usual[EFFECTS])).tolist()
        return heat_bpm, indoor_bpm

    @property
    def usual_power_w(self) -> int:
        return max(round(self.usual[INTERCEPT + 1] * UNIT_W / 10) * 10, 10)

    def dump(self) -> bytes:
        parts = [np.array([self.error_sd_bpm]), self.effects_bpm, self.weights, self.usual, self.covariance[UPPER]]
        return np.concatenate(parts, dtype="<f4").tobytes()

    @classmethod
    def load(cls, content: bytes) -> "Personal":
        (error_sd_bpm,), effects_bpm, weights, usual, upper = np.split(
            np.frombuffer(content, "<f4").astype(float), [1, 3, 3 + SIZE, 3 + 2 * SIZE]
        )
        covariance = np.empty((SIZE, SIZE))
        covariance[UPPER] = covariance.T[UPPER] = upper
        return cls(weights, covariance, usual, float(error_sd_bpm), effects_bpm)


class Lesson(NamedTuple):
    date: date
    sums: RideSums
    # The ride's means of (conditions, terms, heart rate)
    means: Floats


@dataclass(frozen=True)
class Learnt:
    """Faded sums of products of (conditions, terms, heart rate)."""

    products: Floats
    scored_s: int = 0
    latest: date = date.min
    # Kept until there are enough to weigh them against each other
    first_lessons: tuple[Lesson, ...] = ()

    @classmethod
    def nothing(cls) -> "Learnt":
        return cls(np.zeros((SIZE + 1, SIZE + 1)))

    @property
    def is_enough(self) -> bool:
        return self.scored_s >= MIN_LEARNT_S

    def after(self, lessons: Sequence[Lesson], weights: Floats) -> "Learnt":
        """`weights` are those learnt so far."""
        if self.is_enough:
            return self._adding(lessons, weights)
        first = (*self.first_lessons, *lessons)
        learnt = self._adding(lessons, None)
        if not learnt.is_enough:
            return replace(learnt, first_lessons=first)
        weights = learnt.solve()[0]
        weights[INTERCEPT] += median(float(residuals_bpm(lesson.means, weights)) for lesson in first)
        return Learnt.nothing()._adding(first, weights)

    def solve(self) -> tuple[Floats, Floats]:
        """The weights and their covariance."""
        inverse = dposv(self.products[:-1, :-1] + PRIOR_PRECISION, IDENTITY)[1]
        return inverse @ (self.products[:-1, -1] + PRIOR_MOMENT), NOISE * inverse

    def usual(self) -> Floats:
        return self.products[INTERCEPT, :-1] / (self.products[INTERCEPT, INTERCEPT] or 1)

    def _adding(self, lessons: Sequence[Lesson], weights: Floats | None) -> "Learnt":
        products, latest = self.products, self.latest
        for day, sums, means in lessons:
            trust = level_trust = 1.0
            if weights is not None:
                trust = 1 / max(1, sums.misfit_bpm(weights[CONDITIONS:]) / USUAL_MISFIT_BPM) ** 2
                off_bpm = abs(float(residuals_bpm(means, weights)))
                level_trust = trust / max(1, off_bpm / USUAL_LEVEL_BPM) / max(1, off_bpm / FREAK_LEVEL_BPM)
            products, latest = products * max(0.5 ** ((day - latest).days / HALF_LIFE_DAYS), LEAST_KEPT_SHARE), day
            products[CONDITIONS:, CONDITIONS:] += trust * sums.scatter
            products += level_trust / (1 / LEVEL_WORTH_S + 1 / sums.scored_s) * means[:, None] * means
        return Learnt(products, self.scored_s + sum(lesson.sums.scored_s for lesson in lessons), latest)
