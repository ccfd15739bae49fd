"""Where in a ride each step of its workout was done.

Riders warm up for longer, wait at lights and give up early. So the steps keep their order but not their times: dynamic
programming finds the edges with the least difference from the planned watts, plus a cost for each second by which a
step is longer or shorter than planned.
"""

from math import ceil

import numpy as np
from scipy.ndimage import minimum_filter1d

from athletes.recordings.samples import Floats, Integers

# Costs of a second, as shares of the plan's mean power. The last is for riding before and after the workout.
LONGER, SHORTER, OUTSIDE = 0.05, 0.4, 0.2
# Among equal efforts, the one left out is taken to be the last: cutting it costs this share less than the first.
LATE_DISCOUNT = 0.5
MAX_CELLS = 1_000_000


def find_steps(power_w: Floats, lengths_s: Floats, planned_w: Floats) -> Integers:
    """The first sample of each step, and the end of the last. A step that was left out has no samples."""
    cell_s = ceil(len(power_w) * len(planned_w) / MAX_CELLS)
    ridden_w = np.pad(power_w, (0, -len(power_w) % cell_s), "edge").reshape(-1, cell_s).mean(axis=1)
    scale_w, at = max(np.average(planned_w, weights=lengths_s), 1), np.arange(len(ridden_w) + 1)
    lengths = np.maximum(np.round(lengths_s / cell_s), 1).astype(int).tolist()
    cost, before, shorter = OUTSIDE * at, [], SHORTER * np.linspace(1, 1 - LATE_DISCOUNT, len(lengths))
    for length, watts, cut in zip(lengths, planned_w, shorter, strict=True):
        misfit = np.append(0, np.nan_to_num(np.abs(ridden_w - watts) / scale_w, nan=OUTSIDE).cumsum())
        before.append(cost - misfit)
        cost = misfit + _cheapest_start(before[-1], length, cut)
    edges = [int(np.argmin(cost + OUTSIDE * at[::-1]))]
    for length, starts, cut in zip(lengths[::-1], before[::-1], shorter[::-1], strict=True):
        excess = edges[-1] - at[: edges[-1] + 1] - length
        edges.append(int(np.argmin(starts[: edges[-1] + 1] + np.maximum(LONGER * excess, -cut * excess))))
    return np.minimum(cell_s * np.array(edges[::-1]), len(power_w))


def _cheapest_start(starts: Floats, length: int, cut: float) -> Floats:
    """For each end of a step, the least of its starts' costs plus the cost of its length."""
    at, reach = np.arange(len(starts)), min(length, len(starts))
    cheapest = minimum_filter1d(starts + cut * at, reach + 1, mode="nearest", origin=reach // 2)
    cheapest += cut * (length - at)
    stretched = (np.minimum.accumulate(starts - LONGER * at) + LONGER * at)[: len(starts) - reach]
    cheapest[reach:] = np.minimum(cheapest[reach:], stretched)
    return cheapest
