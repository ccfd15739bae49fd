"""Raw and clean sensor data, and the one path from the first to the second."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

# A reading outside its range is a sensor fault, and counts as missing.
RIDE_CHANNELS = {
    "heart_rate_bpm": (30, 235),
    "power_w": (0, 2500),
    "cadence_rpm": (0, 250),
    "speed_m_s": (0, 45),
    "distance_m": (0, 3e6),
    "altitude_m": (-500, 9000),
    "temperature_c": (-50, 70),
    "breaths_per_min": (2, 120),
}
GAS_CHANNELS = {"vo2_ml_min": (30, 10_000), "vco2_ml_min": (30, 12_000), "ventilation_l_min": (1, 350)}
CHANNELS = RIDE_CHANNELS | GAS_CHANNELS

# These can fall to nothing within a second, so a line across a dropout would invent work.
ABRUPT_CHANNELS = ("power_w", "cadence_rpm")
# Devices write zeros throughout for a sensor that is not there.
ZERO_WHEN_ABSENT = ("power_w", "cadence_rpm", "speed_m_s", "distance_m")

# No heart gets this far from its median of the last few seconds.
SPIKE_BPM, SPIKE_WINDOW_S = 40, 9
BRIDGED_GAP_S = 25
# However seldom a device records and whatever its timer says, a longer gap is a pause or a clock jump.
LONGEST_GAP_S = 600
# Heart rate and VO2 have settled by then, so models see no more of a pause than this.
MODELLED_PAUSE_S = 600
MAX_RECORDED_S = 72 * 3600
MAX_TIME_S = 2**31 - 1


class UnreadableError(ValueError):
    """The input cannot be used; the message tells its owner why."""


class NotAnActivityError(UnreadableError):
    """A sound file that holds something else, such as a course or device settings."""


@dataclass
class Recording:
    """One activity as a device wrote it: irregular, with repeats, gaps and faults."""

    time_s: Floats
    channels: Mapping[str, Floats]
    start: datetime | None = None
    sport: str | None = None
    # Rows of (stopped, restarted) on the scale of time_s; None where the file has no timer events.
    timer_stops_s: Floats | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Samples:
    """One entry per recorded second. `time_s` jumps over pauses, NaN is a dropout and 0 W is coasting."""

    time_s: Integers
    channels: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.time_s)

    def __contains__(self, channel: str) -> bool:
        return channel in self.channels

    def __getitem__(self, channel: str) -> Floats:
        return self.channels[channel] if channel in self else np.full(len(self), np.nan)

    @cached_property
    def timeline_index(self) -> Integers:
        """Where each sample lies on an even 1 Hz timeline that keeps the first minutes of each pause."""
        return np.cumsum(np.minimum(np.diff(self.time_s, prepend=self.time_s[0]), MODELLED_PAUSE_S))

    def on_timeline(self, channel: str, paused: float = np.nan) -> Floats:
        values = np.full(self.timeline_index[-1] + 1, paused, dtype=np.float64)
        values[self.timeline_index] = self[channel]
        return values


def clean(recording: Recording) -> Samples:
    timed = np.abs(recording.time_s) <= MAX_TIME_S
    if not timed.any():
        raise UnreadableError("There are no samples with a time.")
    seconds, record_of_row = np.unique(np.floor(recording.time_s[timed]).astype(np.int64), return_inverse=True)
    gaps_s = np.diff(seconds)
    bridged_s = min(max(BRIDGED_GAP_S, 3 * np.median(gaps_s)), LONGEST_GAP_S) if len(gaps_s) else 0
    span_s = np.append(np.where(_pauses(seconds, bridged_s, recording.timer_stops_s), 1, gaps_s), 1)
    if span_s.sum() > MAX_RECORDED_S or np.minimum(gaps_s, MODELLED_PAUSE_S).sum() > 2 * MAX_RECORDED_S:
        raise UnreadableError(f"The recording is longer than the limit of {MAX_RECORDED_S // 3600} hours.")
    time_s = np.repeat(seconds - (np.cumsum(span_s) - span_s), span_s) + np.arange(span_s.sum())

    channels = {}
    for name, raw in recording.channels.items():
        values = _mean_per_record(raw[timed], record_of_row, len(seconds), CHANNELS[name])
        present = ~np.isnan(values)
        if not present.any() or (name in ZERO_WHEN_ABSENT and not values[present].any()):
            continue
        kept = slice(None) if name in ABRUPT_CHANNELS else present
        channels[name] = _bridge(seconds[kept], values[kept], time_s, bridged_s)
    if "heart_rate_bpm" in channels:
        channels["heart_rate_bpm"] = _without_spikes(time_s, channels["heart_rate_bpm"])
    return Samples(time_s, channels)


def _without_spikes(time_s: Integers, heart_bpm: Floats) -> Floats:
    """Judged only by the seconds before, so that a live ride's last reading is judged as well as any other."""
    if len(time_s) <= SPIKE_WINDOW_S:
        return heart_bpm
    before_bpm, now_bpm = sliding_window_view(heart_bpm[:-1], SPIKE_WINDOW_S), heart_bpm[SPIKE_WINDOW_S:]
    unbroken = time_s[SPIKE_WINDOW_S:] - time_s[:-SPIKE_WINDOW_S] == SPIKE_WINDOW_S
    spikes = unbroken & (np.abs(now_bpm - np.sort(before_bpm)[:, SPIKE_WINDOW_S // 2]) > SPIKE_BPM)
    if not spikes.any():
        return heart_bpm
    cleaned_bpm = np.concatenate([heart_bpm[:SPIKE_WINDOW_S], np.where(spikes, np.nan, now_bpm)])
    kept = ~np.isnan(cleaned_bpm)
    return np.where(np.isnan(heart_bpm), np.nan, _bridge(time_s[kept], cleaned_bpm[kept], time_s, BRIDGED_GAP_S))


def _pauses(seconds: Integers, bridged_s: float, timer_stops_s: Floats | None) -> Flags:
    gaps_s = np.diff(seconds)
    if timer_stops_s is None:
        return gaps_s > bridged_s
    stopped_s, restarted_s = np.sort(timer_stops_s, axis=0).T
    stops_in_gap = np.searchsorted(stopped_s, seconds[1:]) - np.searchsorted(restarted_s, seconds[:-1], "right")
    return (stops_in_gap > 0) | (gaps_s > LONGEST_GAP_S)


def _mean_per_record(raw: Floats, record_of_row: Integers, records: int, bounds: tuple[float, float]) -> Floats:
    plausible = (raw >= bounds[0]) & (raw <= bounds[1])
    record = record_of_row[plausible]
    with np.errstate(invalid="ignore"):
        return np.bincount(record, raw[plausible], records) / np.bincount(record, minlength=records)


def _bridge(known_s: Integers, values: Floats, time_s: Integers, bridged_s: float) -> Floats:
    if len(known_s) == len(time_s):
        return values
    bridged = np.interp(time_s, known_s, values, left=np.nan, right=np.nan)
    after = np.minimum(np.searchsorted(known_s, time_s), len(known_s) - 1)
    bridged[(known_s[after] != time_s) & (known_s[after] - known_s[after - 1] > bridged_s)] = np.nan
    return bridged
