"""Heart-rate zones as a target to stay in, and as the scale of the paper's relative zone error."""

from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from forecasting.methods.serving import Outlook
from forecasting.methods.steps import HEADLINE_HORIZON_S, HORIZONS_S

# An effort from 1 to 10, by heart rate as a share of the threshold
EFFORTS = {0.6: 1, 0.76: 3, 0.89: 5, 1.0: 7, 1.1: 10}
# How far the cue may stray from the zone's effort. A low heart rate, as after a stop, is no reason to sprint.
MOST_LESS, MOST_MORE = 2, 1
# The first zone is aimed at this far below its top, since nobody rides near their resting heart rate.
EASY_MARGIN_BPM = 10


class Guidance(NamedTuple):
    # 0 if the rider is outside the zone now, and None if they stay in it for the whole forecast
    leaves_in_s: int | None
    side: Literal["above", "below"] | None
    effort: int


@dataclass(frozen=True)
class Target:
    """One zone. It holds its lower bound and not its upper; the first and the last have an open end."""

    low_bpm: float
    high_bpm: float
    aim_bpm: float

    def holds(self, heart_bpm: Floats) -> np.ndarray:
        return (heart_bpm >= self.low_bpm) & (heart_bpm < self.high_bpm)

    def guidance(self, outlook: Outlook, threshold_bpm: float) -> Guidance:
        """The cue is the zone's own effort, leaning against the forecast's distance from the zone's middle."""
        middle_bpm, seconds = outlook.forecast_bpm[:, 1], np.arange(max(HORIZONS_S) + 1)
        wanted_bpm = np.array([self.aim_bpm, 2 * self.aim_bpm - middle_bpm[HORIZONS_S.index(HEADLINE_HORIZON_S)]])
        own, wanted = np.interp(wanted_bpm / threshold_bpm, list(EFFORTS), list(EFFORTS.values()))
        effort = round(float(np.clip(wanted, own - MOST_LESS, own + MOST_MORE)))
        heart_bpm = np.interp(seconds, (0, *HORIZONS_S), (outlook.current_bpm, *middle_bpm))
        if not len(outside := np.flatnonzero(~self.holds(heart_bpm))):
            return Guidance(None, None, effort)
        return Guidance(int(outside[0]), "below" if heart_bpm[outside[0]] < self.low_bpm else "above", effort)


@dataclass(frozen=True)
class HeartZones:
    # Where zones 2 and up begin
    bounds_bpm: list[float]
    resting_bpm: float
    threshold_bpm: float
    max_bpm: float

    @property
    def count(self) -> int:
        return len(self.bounds_bpm) + 1

    @property
    def edges_bpm(self) -> Floats:
        """Rest and the maximum close the outer zones, which stay at least a few beats wide."""
        first, last = self.bounds_bpm[0], self.bounds_bpm[-1]
        return np.array([min(self.resting_bpm, first - EASY_MARGIN_BPM), *self.bounds_bpm, max(self.max_bpm, last + 4)])

    def target(self, number: int) -> Target:
        """Zones count from 1."""
        low_bpm, high_bpm = [-inf, *self.bounds_bpm, inf][number - 1 : number + 1]
        aim_bpm = high_bpm - EASY_MARGIN_BPM if number == 1 else self.edges_bpm[number - 1 : number + 1].mean()
        return Target(low_bpm, high_bpm, float(aim_bpm))

    def relative_error(self, actual_bpm: Floats, forecast_bpm: Floats) -> Floats:
        """The error as a share of the width of the zone that the actual heart rate is in."""
        widths_bpm = np.diff(self.edges_bpm)[np.searchsorted(self.bounds_bpm, actual_bpm, "right")]
        return np.abs(forecast_bpm - actual_bpm) / widths_bpm
