"""A fitted model of heart rate, and what it expects."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import RIDE_CHANNELS, Floats
from physiology.methods.drift.terms import Model

# Half the width of an 80% interval, in standard deviations
BAND_SDS = 1.28
# An effort is unlike those learnt if the model is this unsure of it.
UNFAMILIAR_SD_BPM = 5.0


class Expected(NamedTuple):
    bpm: Floats
    # Half the width of the 80% band
    margin_bpm: Floats
    is_unfamiliar: np.ndarray


@dataclass(frozen=True)
class Fit:
    model: Model
    weights: Floats
    # Of the weights; zero for the published models, which do not say how sure they are
    covariance: Floats
    # Of measured around expected heart rate, in an effort like those learnt
    error_sd_bpm: float

    def variance(self, terms: Floats) -> Floats:
        return np.einsum("ij,ij->i", terms @ self.covariance, terms)

    def expect(self, terms: Floats) -> Expected:
        variance = self.variance(terms)
        return Expected(
            (terms @ self.weights).clip(*RIDE_CHANNELS["heart_rate_bpm"]),
            BAND_SDS * np.sqrt(self.error_sd_bpm**2 + variance),
            variance > UNFAMILIAR_SD_BPM**2,
        )

    def steady(self, power_w: Floats | float, held_s: Floats | float) -> Expected:
        return self.expect(self.model.steady_terms(np.atleast_1d(power_w), np.atleast_1d(held_s)))
