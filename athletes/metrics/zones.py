"""Zone schemes, and time in zones. A zone holds its lower bound and not its upper."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats


class Scheme(NamedTuple):
    # Of the threshold, where zones 2 and up begin
    shares: tuple[float, ...]
    names: tuple[str, ...]

    def bounds(self, threshold: float) -> list[float]:
        return [round(threshold * share) for share in self.shares]


DEFAULT_SCHEME, ASSUMED_RESTING_BPM = "coggan", 60
COGGAN_NAMES = ("1 Recovery", "2 Endurance", "3 Tempo", "4 Threshold", "5 VO2max", "6 Anaerobic", "7 Sprint")
FRIEL_NAMES = ("1 Recovery", "2 Aerobic", "3 Tempo", "4 Subthreshold", "5a Threshold", "5b VO2max", "5c Anaerobic")
SEILER_NAMES = ("1 Low", "2 Moderate", "3 High")
POWER_SCHEMES = {
    "coggan": Scheme((0.55, 0.75, 0.90, 1.05, 1.20, 1.50), COGGAN_NAMES),
    "seiler": Scheme((0.80, 1.0), SEILER_NAMES),
}
HEART_RATE_SCHEMES = {
    "coggan": Scheme((0.68, 0.83, 0.94, 1.05), COGGAN_NAMES[:5]),
    "friel": Scheme((0.81, 0.90, 0.94, 1.0, 1.03, 1.07), FRIEL_NAMES),
    "seiler": Scheme((0.90, 1.0), SEILER_NAMES),
}


def dump_distribution(values: Floats) -> bytes:
    """For each whole number from 0, the seconds spent below it: enough to give the time in any zones later."""
    counts = np.bincount(values[np.isfinite(values)].astype(np.int64))
    return np.append(0, counts.cumsum()).astype("<u4").tobytes() if len(counts) else b""


def seconds_at_each(distribution: bytes | memoryview) -> Floats:
    return np.diff(np.frombuffer(distribution, "<u4")).astype(float)


def zone_seconds(distribution: bytes | memoryview, bounds: Sequence[float] | None) -> list[int] | None:
    if not (distribution and bounds):
        return None
    below_s = np.frombuffer(distribution, "<u4")
    last = len(below_s) - 1
    edges_s = below_s[[0, *(min(ceil(bound), last) for bound in bounds), last]].tolist()
    return [upper - lower for lower, upper in pairwise(edges_s)]
