"""The drift of one ride, stored or in progress, worked out from its samples."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from athletes.models import Athlete, ModelledSport, Ride
from athletes.recordings.samples import Floats, Integers, Samples
from physiology.drift.baselines import Baseline, warmth_at
from physiology.methods.drift.conditions import Conditions, mean_temperature_c
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.scoring import IMPOSSIBLE_BPM, score
from physiology.methods.drift.sums import MIN_SCORED_S, has_expectation, ride_sums, scored_rows
from physiology.methods.drift.terms import OWN


class Streams(NamedTuple):
    """One entry per sample; NaN where there is no expectation, or no scored heart rate."""

    expected_hr_bpm: Floats
    expected_low_bpm: Floats
    expected_high_bpm: Floats
    residual_bpm: Floats


@dataclass(frozen=True)
class Figures:
    model: str
    # Why there is no drift
    message: str = ""
    scored_s: int = 0
    drift_bpm: float | None = None
    margin_bpm: float | None = None
    rise_bpm: float | None = None
    rise_margin_bpm: float | None = None
    heat_bpm: float | None = None
    indoor_bpm: float | None = None
    temperature_c: float | None = None
    unfamiliar_s: int | None = None

    @property
    def is_fault(self) -> bool:
        return self.drift_bpm is None and self.scored_s >= MIN_SCORED_S


@dataclass(frozen=True)
class Analysis:
    athlete: Athlete
    sport: str
    start: datetime
    indoor: bool
    samples: Samples
    model: str = OWN.name
    is_live: bool = False

    @classmethod
    def of(cls, ride: Ride, model: str = OWN.name) -> "Analysis":
        samples = Samples(np.zeros(1, int), {}) if ride.is_manual else ride.samples()
        return cls(ride.athlete, ride.sport, ride.start_time, ride.indoor, samples, model)

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline.before(self.athlete, self.sport, self.athlete.local_date(self.start))

    @cached_property
    def fit(self) -> Fit | None:
        return self.baseline.fit(self.model, warmth_at(self.athlete, self.start, is_live=self.is_live))

    @cached_property
    def scored(self) -> Integers:
        return scored_rows(self.samples)

    def streams(self) -> Streams:
        streams = Streams(*np.full((4, len(self.samples)), np.nan))
        if self.fit:
            rows = np.flatnonzero(has_expectation(self.samples))
            bpm, margin_bpm, _ = self.fit.expect(self.fit.model.terms(self.samples, rows))
            for stream, values_bpm in zip(streams, (bpm, bpm - margin_bpm, bpm + margin_bpm), strict=False):
                stream[rows] = values_bpm
            heart_bpm = self.samples["heart_rate_bpm"][self.scored]
            low_bpm, high_bpm = streams.expected_low_bpm[self.scored], streams.expected_high_bpm[self.scored]
            is_possible = (heart_bpm > low_bpm - IMPOSSIBLE_BPM) & (heart_bpm < high_bpm + IMPOSSIBLE_BPM)
            residual_bpm = heart_bpm - streams.expected_hr_bpm[self.scored]
            streams.residual_bpm[self.scored] = np.where(is_possible, residual_bpm, np.nan)
        return streams

    def figures(self) -> Figures:
        if self.sport not in ModelledSport.values:
            return Figures(self.model, "Only cycling and running are modelled.")
        if not (self.fit and self.baseline.personal):
            message = Baseline.latest(self.athlete, self.sport).message
            return Figures(self.model, message or "Less than five hours had been learnt before this day.")
        if not (sums := ride_sums(self.samples, self.scored, self.fit.model)):
            message = "Drift needs ten minutes with both power and heart rate, after the first ten."
            return Figures(self.model, message, len(self.scored))
        if not (found := score(self.fit, sums)):
            message = "Heart rate does not fit the effort at all, so this ride is left out as a sensor fault."
            return Figures(self.model, message, sums.scored_s)
        conditions, rise = Conditions(0, mean_temperature_c(self.samples), self.indoor), found.rise
        heat_bpm, indoor_bpm = self.baseline.personal.explained_bpm(conditions)
        return Figures(
            model=self.model,
            scored_s=sums.scored_s,
            drift_bpm=found.level.bpm,
            margin_bpm=found.level.margin_bpm,
            rise_bpm=rise and rise.bpm,
            rise_margin_bpm=rise and rise.margin_bpm,
            heat_bpm=None if conditions.heat is None or self.model != OWN.name else heat_bpm,
            indoor_bpm=None if self.model != OWN.name else indoor_bpm,
            temperature_c=conditions.temperature_c,
            unfamiliar_s=found.unfamiliar_s,
        )
