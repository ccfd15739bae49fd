"""What bears on a whole ride's heart rate besides its power."""

from bisect import bisect_left
from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Samples

HEAT_FROM_C, HEAT_UNIT_C, HOTTEST_C = 20, 10, 40
WARMTH_FADES_S, WARMTH_LASTS_S = 5 * 3600, 48 * 3600


class Conditions(NamedTuple):
    warmth: float = 0.0
    temperature_c: float | None = None
    indoor: bool = False

    @property
    def heat(self) -> float | None:
        if self.temperature_c is None:
            return None
        return (min(max(self.temperature_c, HEAT_FROM_C), HOTTEST_C) - HEAT_FROM_C) / HEAT_UNIT_C


def warmth(start_s: float, rides: Sequence[tuple[float, float]]) -> float:
    """From 0 to 1: how much earlier exercise is still in the body. `rides` are (start, duration), in order."""
    earlier = rides[bisect_left(rides, (start_s - WARMTH_LASTS_S,)) : bisect_left(rides, (start_s,))]
    return 1 - exp(-sum(timer_s * exp((began_s - start_s) / WARMTH_FADES_S) for began_s, timer_s in earlier) / 3600)


def mean_temperature_c(samples: Samples) -> float | None:
    known_c = samples["temperature_c"][np.isfinite(samples["temperature_c"])]
    return float(known_c.mean()) if len(known_c) else None
