"""The one path from raw sensor data to clean samples."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

from athletes.recordings.samples import (
    CHANNELS,
    LONGEST_GAP_S,
    MODELLED_PAUSE_S,
    POSITION_CHANNELS,
    Flags,
    Floats,
    Integers,
    Recording,
    Samples,
    UnreadableError,
)

# These can fall to nothing within a second, so a line across a dropout would invent work.
ABRUPT_CHANNELS = ("power_w", "cadence_rpm")
# Devices write zeros throughout for a sensor that is not there.
ZERO_WHEN_ABSENT = ("power_w", "cadence_rpm", "speed_m_s", "distance_m")

# No heart gets this far from its median of the last few seconds.
SPIKE_BPM, SPIKE_WINDOW_S = 40, 9
# No sprint is over within one second.
SPIKE_W = 1000
# Duration: a mean power well above anyone's best
HUMAN_LIMITS_W = {15: 2200, 60: 1250, 600: 750}
BRIDGED_GAP_S = 25
# Fewer say nothing about a sensor's habit.
SPARSE_READINGS = 30
# Sensors that write records of their own are out of order by less than this.
CLOCK_STEP_S = 10
CLOCK_JUMP_S, STRAY_RECORDS = 24 * 3600, 3
MAX_RECORDED_S = 72 * 3600
MAX_TIME_S = 2**31 - 1
RESET_M, LONGEST_STEP_M = 100, 10_000
EARTH_RADIUS_M = 6_371_000


def clean(recording: Recording) -> Samples:
    timed = np.abs(recording.time_s) <= MAX_TIME_S
    if not timed.any():
        raise UnreadableError("There are no samples with a time.")
    timed[timed] = ~_has_stray_clock(recording.time_s[timed])
    clock_s = recording.time_s[timed]
    if "distance_m" in recording.channels:
        clock_s = _without_steps_back(clock_s, recording.channels["distance_m"][timed])
    seconds, record_of_row = np.unique(np.floor(clock_s).astype(np.int64), return_inverse=True)
    gaps_s = np.diff(seconds)
    bridged_s = min(max(BRIDGED_GAP_S, 3 * np.median(gaps_s)), LONGEST_GAP_S) if len(gaps_s) else 0
    span_s = np.append(np.where(_pauses(seconds, bridged_s, recording.timer_stops_s), 1, gaps_s), 1)
    if span_s.sum() > MAX_RECORDED_S or np.minimum(gaps_s, MODELLED_PAUSE_S).sum() > 2 * MAX_RECORDED_S:
        raise UnreadableError(f"The recording is longer than the limit of {MAX_RECORDED_S // 3600} hours.")
    time_s = np.repeat(seconds - (np.cumsum(span_s) - span_s), span_s) + np.arange(span_s.sum())

    channels, masked_s = {}, {}
    for name, raw in with_fixes_only(recording.channels).items():
        values = _mean_per_record(raw[timed], record_of_row, len(seconds), CHANNELS[name])
        present = ~np.isnan(values)
        if name in FAULT_FINDERS:
            # Zero and below is how devices say that they have no reading.
            masked_s[name] = len(np.unique(record_of_row[(raw[timed] > 0) & ~_within(raw[timed], CHANNELS[name])]))
        if not present.any() or (name in ZERO_WHEN_ABSENT and not values[present].any()):
            continue
        if name not in ABRUPT_CHANNELS:
            channels[name] = _bridge(seconds[present], values[present], time_s, bridged_s)
        elif interval_s := _own_interval_s(seconds, present):
            channels[name] = _bridge(seconds[present], values[present], time_s, min(2 * interval_s, bridged_s))
        else:
            channels[name] = _bridge(seconds, values, time_s, bridged_s)
    for name, find_faults in FAULT_FINDERS.items():
        if name in channels and (faults := find_faults(time_s, channels[name])).any():
            masked_s[name] += int(faults.sum())
            channels[name] = _without(faults, name, time_s, channels[name])
            if np.isnan(channels[name]).all():
                del channels[name]
    if POSITION_CHANNELS.keys() <= channels.keys() and not channels.keys() & {"distance_m", "speed_m_s"}:
        channels["distance_m"] = travelled_m(channels["latitude_deg"], channels["longitude_deg"])
    return Samples(time_s, channels, {name: count_s for name, count_s in masked_s.items() if count_s})


def _own_interval_s(seconds: Integers, present: Flags) -> float | None:
    """That of a sensor which regularly reports less often than the device records."""
    rows = np.flatnonzero(present)
    is_sparse = SPARSE_READINGS <= len(rows) < len(present) and np.median(np.diff(rows)) > 1
    return float(np.median(np.diff(seconds[rows]))) if is_sparse else None


def _has_stray_clock(clock_s: Floats) -> Flags:
    """A handful of records that lie days away from all the others were stamped wrongly."""
    if len(clock_s) < 10 * STRAY_RECORDS or np.ptp(clock_s) <= CLOCK_JUMP_S:
        return np.zeros(len(clock_s), bool)
    first_s, last_s = np.sort(clock_s)[[STRAY_RECORDS, -STRAY_RECORDS - 1]]
    return (clock_s < first_s - CLOCK_JUMP_S) | (clock_s > last_s + CLOCK_JUMP_S)


def _without_steps_back(clock_s: Floats, distance_m: Floats) -> Floats:
    """Where a clock is set back and stays so while the distance counts on, the ride goes on too."""
    at = np.flatnonzero(np.diff(clock_s) < -CLOCK_STEP_S) + 1
    at = at[(at >= 2) & (at < len(clock_s) - 1)]
    stays = np.maximum(clock_s[at], clock_s[at + 1]) < np.minimum(clock_s[at - 1], clock_s[at - 2])
    goes_on = (clock_s[at + 1] >= clock_s[at]) & (distance_m[at + 1] > np.fmax.accumulate(distance_m)[at - 1])
    at, shifts_s = at[stays & goes_on], np.zeros(len(clock_s))
    shifts_s[at] = clock_s[at - 1] - clock_s[at] + np.maximum(clock_s[at + 1] - clock_s[at], 1)
    return clock_s + np.cumsum(shifts_s)


def with_fixes_only(raw: Mapping[str, Floats]) -> dict[str, Floats]:
    """Devices without a fix write 0°, 0°."""
    channels = dict(raw)
    position = {name: channels.pop(name) for name in POSITION_CHANNELS if name in channels}
    if len(position) < 2:
        return channels
    has_fix = np.any(list(position.values()), axis=0)
    return channels | {name: np.where(has_fix, degrees, np.nan) for name, degrees in position.items()}


def travelled_m(latitude_deg: Floats, longitude_deg: Floats) -> Floats:
    known = np.isfinite(latitude_deg + longitude_deg)
    north, east = np.radians(latitude_deg[known]), np.radians(longitude_deg[known])
    points = np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    distance_m = np.full(len(known), np.nan)
    distance_m[known] = EARTH_RADIUS_M * np.cumsum(np.linalg.norm(np.diff(points, prepend=points[:, :1]), axis=0))
    return distance_m


def counted_steps_m(counter_m: Floats) -> Floats:
    """The median drops single bad readings. A long step back is a reset; one forwards may be a tunnel's end."""
    steps_m = np.diff(median_filter(counter_m, 5, mode="nearest"))
    return np.where((steps_m > -RESET_M) & (steps_m < LONGEST_STEP_M), steps_m, 0)


def _heart_rate_faults(time_s: Integers, heart_bpm: Floats) -> Flags:
    """Judged only by the seconds before, so that a live ride's last reading is judged as well as any other."""
    faults = np.zeros(len(time_s), bool)
    if len(time_s) > SPIKE_WINDOW_S:
        before_bpm, now_bpm = sliding_window_view(heart_bpm[:-1], SPIKE_WINDOW_S), heart_bpm[SPIKE_WINDOW_S:]
        unbroken = time_s[SPIKE_WINDOW_S:] - time_s[:-SPIKE_WINDOW_S] == SPIKE_WINDOW_S
        faults[SPIKE_WINDOW_S:] = unbroken & (np.abs(now_bpm - np.sort(before_bpm)[:, SPIKE_WINDOW_S // 2]) > SPIKE_BPM)
    return faults


def _power_faults(time_s: Integers, power_w: Floats) -> Flags:
    faults = np.zeros(len(time_s), bool)
    faults[1:-1] = power_w[1:-1] - np.fmax(power_w[:-2], power_w[2:]) > SPIKE_W
    for window_s, limit_w in HUMAN_LIMITS_W.items():
        if len(time_s) >= window_s and (suspect := (power_w > limit_w) & ~faults).any():
            work_j = np.cumsum(np.append(0, np.where(faults, 0, np.nan_to_num(power_w))))
            window_starts = np.flatnonzero(work_j[window_s:] - work_j[:-window_s] > limit_w * window_s)
            rows = np.arange(len(time_s))
            in_a_window = np.searchsorted(window_starts, rows, "right") > np.searchsorted(
                window_starts, rows - window_s + 1
            )
            faults |= suspect & in_a_window
    return faults


FAULT_FINDERS = {"heart_rate_bpm": _heart_rate_faults, "power_w": _power_faults}


def _without(faults: Flags, name: str, time_s: Integers, values: Floats) -> Floats:
    if name in ABRUPT_CHANNELS:
        return np.where(faults, np.nan, values)
    kept = ~faults & ~np.isnan(values)
    return np.where(np.isnan(values), np.nan, _bridge(time_s[kept], values[kept], time_s, BRIDGED_GAP_S))


def _pauses(seconds: Integers, bridged_s: float, timer_stops_s: Floats | None) -> Flags:
    gaps_s = np.diff(seconds)
    if timer_stops_s is None:
        return gaps_s > bridged_s
    stopped_s, restarted_s = np.sort(timer_stops_s, axis=0).T
    stops_in_gap = np.searchsorted(stopped_s, seconds[1:]) - np.searchsorted(restarted_s, seconds[:-1], "right")
    return (stops_in_gap > 0) | (gaps_s > LONGEST_GAP_S)


def _within(raw: Floats, bounds: tuple[float, float]) -> Flags:
    return (raw >= bounds[0]) & (raw <= bounds[1])


def _mean_per_record(raw: Floats, record_of_row: Integers, records: int, bounds: tuple[float, float]) -> Floats:
    plausible = _within(raw, bounds)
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
