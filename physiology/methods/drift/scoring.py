"""One ride's drift under a fit: its level, and the rise within it."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import median
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.drift.fits import BAND_SDS, UNFAMILIAR_SD_BPM, Fit
from physiology.methods.drift.sums import BLOCK_S, MIN_SCORED_S, RideSums, residuals_bpm

# Five minutes this far from the rest of the ride are a strap fault. Nearer ones count less the further off they are.
FAULT_BPM = 30.0
# No body is this far from the expected heart rate, beyond what the model is unsure of.
IMPOSSIBLE_BPM = 40.0
# A sensor that shows this little of the swings that the power calls for has locked on to something else.
LEAST_RESPONSE, TELLING_SWING_BPM = 0.15, 6.0
# Neighbouring blocks err alike, so it takes this long to learn something new.
INDEPENDENT_S = 900
TYPICAL_BLOCK_SD_BPM = 3.0
MIN_RISE_S = 1200


class Estimate(NamedTuple):
    bpm: float
    # Half the width of the 80% interval
    margin_bpm: float


@dataclass(frozen=True)
class Score:
    fit: Fit
    sums: RideSums
    # Of each block
    residuals_bpm: Floats
    shares: Floats
    # The seconds that the ride counts as, after unfamiliar efforts and faults have been marked down
    worth_s: float

    @cached_property
    def level(self) -> Estimate:
        return self._estimate(self.shares, float(self.shares @ self.residuals_bpm))

    @property
    def unfamiliar_s(self) -> int:
        is_unfamiliar = self.fit.expect(self.sums.means[:, :-1]).is_unfamiliar
        return min(BLOCK_S * int(is_unfamiliar.sum()), self.sums.scored_s)

    @property
    def rise(self) -> Estimate | None:
        """From the first scored second to the last, along a straight line through the residual."""
        if self.sums.scored_s < MIN_RISE_S:
            return None
        middle_s = self.sums.middle_s
        off_centre_s = middle_s - self.shares @ middle_s
        if (spread := self.shares @ off_centre_s**2) < BLOCK_S**2 / 4:
            return None
        per_s = self.shares * off_centre_s / spread
        line_bpm = self.shares @ self.residuals_bpm + off_centre_s * (per_s @ self.residuals_bpm)
        return self._estimate(per_s * (middle_s[-1] - middle_s[0] + BLOCK_S), line_bpm)

    def _estimate(self, contrast: Floats, fitted_bpm: Floats | float) -> Estimate:
        """A weighted sum of the blocks. Its interval covers their scatter, and what the model is unsure of."""
        independent = self.worth_s / INDEPENDENT_S
        scatter = (independent * (self.shares @ (self.residuals_bpm - fitted_bpm) ** 2) + TYPICAL_BLOCK_SD_BPM**2) / (
            independent + 1
        )
        terms = contrast @ self.sums.means[:, :-1]
        variance = scatter * (contrast @ contrast) * INDEPENDENT_S / BLOCK_S + terms @ self.fit.covariance @ terms
        return Estimate(float(contrast @ self.residuals_bpm), BAND_SDS * sqrt(variance))


def follows_effort(fit: Fit, sums: RideSums) -> bool:
    expected, shared = sums.swings_bpm2(fit.weights)
    return expected <= TELLING_SWING_BPM**2 or shared >= LEAST_RESPONSE * expected


def score(fit: Fit, sums: RideSums) -> Score | None:
    """None for a sensor fault that leaves too little of the ride."""
    blocks_bpm, variance = residuals_bpm(sums.means, fit.weights), fit.variance(sums.means[:, :-1])
    is_possible = np.abs(blocks_bpm) < IMPOSSIBLE_BPM + np.sqrt(np.abs(variance))
    if is_possible @ sums.worth_s < min(MIN_SCORED_S, sums.total_worth_s / 2) or not follows_effort(fit, sums):
        return None
    off = (blocks_bpm - median(blocks_bpm[is_possible].tolist())) / FAULT_BPM
    trust = is_possible * np.maximum(1 - off**2, 1e-3) ** 2 / (1 + variance / UNFAMILIAR_SD_BPM**2)
    worth_s = float(trust @ sums.worth_s)
    return Score(fit, sums, blocks_bpm, trust * sums.worth_s / worth_s, worth_s)
