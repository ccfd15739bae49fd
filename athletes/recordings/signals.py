"""Filters for 1 Hz series. All but `bridged` and `smoothed` look only backwards."""

from collections.abc import Sequence
from math import exp

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from athletes.recordings.samples import Floats

SMOOTHING_S = 20
# VO2 trails power by about this.
OXYGEN_LAG_S = 40
# Power beyond this is anaerobic for anyone, and does not speed up oxygen uptake.
AEROBIC_LIMIT_W = 650


def lagged(values: Floats, time_constant_s: float, start: float = 0.0) -> Floats:
    """A first-order lag that was resting at `start`, along the last axis."""
    kept = np.exp(-1 / time_constant_s)
    return lfilter([1 - kept], [1, -kept], values, zi=np.full((*values.shape[:-1], 1), kept * start))[0]


def recent_means(values: Floats, time_constants_s: Sequence[float]) -> Floats:
    """For each time constant, an exponentially weighted mean of the values so far that are not missing."""
    known = ~np.isnan(values)
    both = np.array([np.where(known, values, 0), known])
    sums = np.array([lfilter([1.0], [1, -exp(-1 / constant_s)], both) for constant_s in time_constants_s])
    # After hours without a value, the weight underflows before the sum does.
    return sums[:, 0] / np.where(sums[:, 1] >= np.finfo(float).tiny, sums[:, 1], np.nan)


def window_means(values: Floats, window_s: int) -> Floats:
    """The mean of every full window; NaN where one holds a missing value."""
    if len(values) < window_s:
        return np.empty(0)
    return np.convolve(values, np.full(window_s, 1 / window_s), "valid")


def held(values: Floats) -> Floats:
    """Each missing value replaced by the last one before it."""
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]


def bridged(values: Floats) -> Floats:
    """Missing values on a straight line between their neighbours. One value must be there."""
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known])


def smoothed(values: Floats, deviation_s: float = SMOOTHING_S) -> Floats:
    """The Gaussian smoothing that is usual for breath-by-breath data; missing values stay missing."""
    missing = np.isnan(values)
    total, weight = gaussian_filter1d([np.nan_to_num(values), 1.0 - missing], deviation_s, mode="nearest")
    return total / np.where(missing, np.nan, weight)
