"""From one file of an upload to its sources, ready to be placed."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from athletes.duplicates import Arrival
from athletes.models import Source, Upload
from athletes.recordings.archives import Content, Member
from athletes.recordings.catalogues import start_in_name
from athletes.recordings.cleaning import CLOCK_JUMP_S, clean
from athletes.recordings.clock import start_at
from athletes.recordings.columnar import dump_samples
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import LONGEST_GAP_S, PARTIAL_NOTE, Recording, Samples, UnreadableError
from athletes.recordings.sports import is_indoor, sport_of
from athletes.rides import Measured
from athletes.uploads import file_label, printable

MAX_LAPS = 500
# What a second of each channel adds to a recording's worth, beyond the 1 that any second has
WORTH = {"power_w": 5, "heart_rate_bpm": 3, "latitude_deg": 1, "cadence_rpm": 0.5}
OTHER_WORTH = 0.2
SENSOR_NAMES = {"heart_rate_bpm": "heart rate", "power_w": "power"}

# A source, and its samples as they are stored
Read = tuple[Arrival, bytes]


class Start(NamedTuple):
    time: datetime
    # What says so outside the file, whatever the athlete's time zone: the time in its name, or a typed one
    key: str = ""
    is_typed: bool = False


def read_sources(upload: Upload, member: Member, content: Content) -> Iterator[Read | UnreadableError]:
    """For each activity in the file, its source with the samples to store, or why it cannot be used."""
    recordings, digest = read_rides(content.plain, upload.athlete.zone), hashlib.sha256(content.plain)
    for leg, recording in enumerate(recordings):
        try:
            start = _start(upload, member, recording)
            samples = _cleaned(recording)
        except UnreadableError as error:
            yield error
            continue
        # The same undated file can be a workout that was ridden again on another day.
        (identity := digest.copy()).update(f"{leg} {start.key}".encode())
        sport = recording.sport or (sport_of(member.sport_label) if len(recordings) == 1 else None)
        source = Source(
            athlete=upload.athlete,
            original_name=file_label(member.name),
            fingerprint=identity.hexdigest(),
            shares_original=len(recordings) > 1,
            leg=leg,
            start_time=start.time + timedelta(seconds=int(samples.time_s[0])),
            is_matched=not start.is_typed,
            title=printable(member.title or recording.title)[:200],
            sport=sport or upload.sport,
            names_sport=sport is not None,
            indoor=bool(recording.indoor or is_indoor(member.sport_label)),
        )
        yield _measured(source, content, recording, samples)


def read_again(source: Source, content: Content) -> Read:
    """Complete a source that has only what its original does not say, as an export gives it."""
    recordings = read_rides(content.plain, source.athlete.zone)
    if source.leg >= len(recordings):
        raise UnreadableError("The file does not hold this activity.")
    return _measured(source, content, recordings[source.leg], _cleaned(recordings[source.leg]))


def _cleaned(recording: Recording) -> Samples:
    if not (samples := clean(recording)).channels:
        raise UnreadableError("The file has times but no plausible sensor readings.")
    return samples


def _measured(source: Source, content: Content, recording: Recording, samples: Samples) -> Read:
    first_s = int(samples.time_s[0])
    samples = Samples(samples.time_s - first_s, samples.channels, samples.masked_s)
    source.end_time = source.start_time + timedelta(seconds=int(samples.time_s[-1]) + 1)
    source.spans_s, source.richness = _spans_s(samples), _richness(recording, samples)
    source.power_meter, source.stated_distance_m = recording.power_meter, recording.stated_distance_m
    source.lap_starts_s = _lap_starts_s(recording.lap_starts_s - first_s, samples)
    source.notes = list(dict.fromkeys([*recording.notes, *[PARTIAL_NOTE] * (not content.is_whole), *_faults(samples)]))
    return Arrival(source, Measured.of(samples)), dump_samples(samples)


def _start(upload: Upload, member: Member, recording: Recording) -> Start:
    if recording.start:
        return Start(recording.start)
    # A start that was typed for a single file is meant for it, whatever its name says.
    named = None if upload.start_time and member.offset is None else start_in_name(member.name, upload.athlete.zone)
    if named:
        return Start(start_at(member.start_epoch_s) if member.start_epoch_s else named, f"{named:%Y%m%d%H%M%S}")
    if upload.start_time is None:
        raise UnreadableError("The file has no date. Upload it again and give its start time.")
    return Start(upload.start_time, str(upload.start_time.timestamp()), is_typed=True)


def _spans_s(samples: Samples) -> list[list[int]]:
    """Devices differ in their short pauses, so only long ones end a span."""
    ends = np.flatnonzero(np.diff(samples.time_s) > LONGEST_GAP_S)
    return np.column_stack([samples.time_s[np.append(0, ends + 1)], samples.time_s[np.append(ends, -1)] + 1]).tolist()


def _richness(recording: Recording, samples: Samples) -> float:
    worth = sum(WORTH.get(name, OTHER_WORTH) * np.isfinite(values).sum() for name, values in samples.channels.items())
    # Between equal sensors, a record every second and the device's own laps and pauses decide.
    density = min(len(recording.time_s) / len(samples), 1)
    extras = (recording.timer_stops_s is not None) + (len(recording.lap_starts_s) > 0)
    return float((len(samples) + worth) * (1 + 0.1 * density + 0.05 * extras))


def _lap_starts_s(starts_s: np.ndarray, samples: Samples) -> list[int]:
    """A first lap often starts a moment after the first record."""
    within = starts_s[(starts_s > 10) & (starts_s < samples.time_s[-1])]
    return np.unique(within.astype(np.int64))[:MAX_LAPS].tolist()


def _faults(samples: Samples) -> Iterator[str]:
    for name, masked_s in samples.masked_s.items():
        yield f"Impossible {SENSOR_NAMES[name]} was left out for {masked_s:,} s."
    if np.diff(samples.time_s).max(initial=0) > CLOCK_JUMP_S:
        yield "The clock jumps by more than a day during the ride. Check its start time."
