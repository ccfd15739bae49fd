"""Mean-maximal curves: the best mean over any unbroken window, with pauses and dropouts counted as zeros."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from athletes.recordings.samples import Floats, Samples

# Stored curves have one entry for each of these, so a change needs a migration.
DURATIONS_S = (
    *(1, 2, 3, 5, 8, 10, 15, 20, 30, 45),
    *(round(60 * minutes) for minutes in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50)),
    *(round(3600 * hours) for hours in (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 12, 24)),
)
AFTER_KJ = (0, 1000, 2000)
# No window spans a longer pause, which may be a clock's jump of weeks.
BREAK_S = 3600

# Indexed by [..., kJ done before, duration, (mean, start in s)]; NaN where the ride is too short
Curves = NDArray[np.float32]
SHAPE = (len(AFTER_KJ), len(DURATIONS_S), 2)


def effort_length(duration_s: int) -> str:
    if duration_s < 60:
        return f"{duration_s}\xa0s"
    return f"{duration_s / 60:g}\xa0min" if duration_s < 3600 else f"{duration_s / 3600:g}\xa0h"


def power_curves(samples: Samples) -> Curves:
    curves = np.full(SHAPE, np.nan, np.float32)
    done_j = 0.0
    for first_s, work_j in _running_totals(samples, "power_w"):
        firsts = np.searchsorted(done_j + work_j, 1000 * np.array(AFTER_KJ)).tolist()
        done_j += work_j[-1]
        for column, duration_s in enumerate(DURATIONS_S):
            if duration_s >= len(work_j):
                break
            windows_j = work_j[duration_s:] - work_j[:-duration_s]
            for row, first in enumerate(firsts):
                if first < len(windows_j):
                    best = first + int(windows_j[first:].argmax())
                    if windows_j[best] / duration_s > np.fmax(curves[row, column, 0], 0):
                        curves[row, column] = windows_j[best] / duration_s, first_s + best
    return curves


def best_mean(samples: Samples, channel: str, duration_s: int) -> float | None:
    totals = (total for _, total in _running_totals(samples, channel) if len(total) > duration_s)
    best = max(((total[duration_s:] - total[:-duration_s]).max() for total in totals), default=0)
    return round(float(best) / duration_s, 1) or None


def dump_curves(curves: Curves) -> bytes:
    return b"" if np.isnan(curves).all() else curves.astype("<f4").tobytes()


def load_curves(stored: Sequence[bytes | memoryview]) -> Curves:
    """Of several rides, each with power."""
    return np.frombuffer(b"".join(stored), "<f4").reshape(-1, *SHAPE)


def _running_totals(samples: Samples, channel: str) -> Iterator[tuple[int, Floats]]:
    """For each stretch between breaks: its start, and the channel's sum before each of its seconds."""
    if channel in samples:
        breaks = np.flatnonzero(np.diff(samples.time_s) > BREAK_S) + 1
        for time_s, values in zip(np.split(samples.time_s, breaks), np.split(samples[channel], breaks), strict=True):
            filled = np.zeros(time_s[-1] - time_s[0] + 2)
            filled[time_s - time_s[0] + 1] = np.where(np.isnan(values), 0, values)
            yield int(time_s[0]), np.cumsum(filled)
