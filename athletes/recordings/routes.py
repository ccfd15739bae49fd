"""The road in a course file or a recording: altitude by distance. Its times, if it has any, play no part."""

import io
from collections.abc import Mapping, Sequence
from datetime import UTC
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from athletes.recordings.archives import ZIP_SIGNATURES, Archive
from athletes.recordings.cleaning import EARTH_RADIUS_M, counted_steps_m, travelled_m, with_fixes_only
from athletes.recordings.fit import record_channels
from athletes.recordings.fit_messages import FitMessages, is_fit
from athletes.recordings.ride_csv import read_ride_csv
from athletes.recordings.samples import CHANNELS, HEAD_BYTES, POSITION_CHANNELS, Floats, UnreadableError
from athletes.recordings.signals import bridged
from athletes.recordings.tracks import Document, is_track_xml

MAX_BYTES = 64 * 2**20
# Tracks that lie further apart are stages or variants, and not one road.
JOINED_WITHIN_M = 500
# A point is stray, or a step a jump, if it is this long and also this many usual steps.
STRAY_M, JUMP_M, USUAL_STEPS = 1000, 10_000, 30
NEAR_THE_SEA_M, LONGEST_HOLE_M = 30, 2000
DEGREE_M = np.radians(EARTH_RADIUS_M)
ADD_ALTITUDE = "Export it again with elevation, which most route planners can add."
NO_ALTITUDE = f"The course has no altitude. {ADD_ALTITUDE}"
CUT_OFF = "The file is cut off or damaged, so part of the course may be missing."

Channels = Mapping[str, Floats]


class Route(NamedTuple):
    title: str
    # From 0, and never falling
    distance_m: Floats
    altitude_m: Floats


def read_route(file: IO[bytes]) -> Route:
    """From GPX, TCX, FIT or a ride's CSV, which may be gzipped."""
    if file.read(4) in ZIP_SIGNATURES:
        raise UnreadableError("This is a zip. Unpack it, and choose one course.")
    archive = Archive(file, io.BytesIO())
    content = archive.read(archive.members("")[0])
    if len(plain := content.plain) > MAX_BYTES:
        raise UnreadableError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB for a course.")
    if not content.is_whole:
        raise UnreadableError(CUT_OFF)
    if is_fit(plain):
        return _fit_route(FitMessages(plain))
    if is_track_xml(plain[:HEAD_BYTES]):
        return _xml_route(plain)
    (recording,) = read_ride_csv(plain, UTC)
    order = np.argsort(recording.time_s, kind="stable")
    return route_of("", [{name: values[order] for name, values in recording.channels.items()}])


def route_of(title: str, tracks: Sequence[Channels]) -> Route:
    distances_m, altitudes_m, covered_m = [], [], 0.0
    for track in map(_plausible, tracks):
        if (along_m := _along_m(track)) is not None:
            distances_m.append(covered_m + along_m)
            altitudes_m.append(track.get("altitude_m", np.full(len(along_m), np.nan)))
            covered_m += float(along_m[-1])
    if not covered_m:
        raise UnreadableError("There is no road in it: it has neither positions nor distances.")
    distance_m, altitude_m = np.concatenate(distances_m), np.concatenate(altitudes_m)
    return Route(title, distance_m, _bridged_altitude_m(distance_m, altitude_m))


def _bridged_altitude_m(distance_m: Floats, altitude_m: Floats) -> Floats:
    """Planners write 0 where they know no altitude, which is only believable near the sea."""
    if not (given := np.nan_to_num(altitude_m) != 0).any():
        raise UnreadableError(NO_ALTITUDE)
    around_m = np.interp(distance_m, distance_m[given], altitude_m[given])
    rows = np.flatnonzero(given | ((altitude_m == 0) & (np.abs(around_m) < NEAR_THE_SEA_M)))
    holes_m = np.diff(np.r_[0, distance_m[rows], distance_m[-1]]) * (np.diff(np.r_[-1, rows, len(distance_m)]) > 1)
    if holes_m.max() > min(LONGEST_HOLE_M, distance_m[-1] / 2):
        raise UnreadableError(f"The course has no altitude for {holes_m.max() / 1000:.1f} km. {ADD_ALTITUDE}")
    return np.interp(distance_m, distance_m[rows], altitude_m[rows])


def _fit_route(fit: FitMessages) -> Route:
    if not fit.whole:
        raise UnreadableError(CUT_OFF)
    name = next(iter(fit.byte_strings("course", "name")), b"").split(b"\0")[0]
    return route_of(name.decode(errors="replace"), [record_channels(fit, fit.timestamps("record"))])


def _xml_route(content: bytes) -> Route:
    document = Document(content)
    every = [track for track in document.tracks() if track.batches]
    if document.damage:
        raise UnreadableError(CUT_OFF)
    # Planners write the same road twice: in full as a track, and by its turns as a route.
    tracks = [track for track in every if not track.is_route] or every
    if tracks and tracks[0].is_route and b":rpt " in content:
        raise UnreadableError("This Garmin route has altitudes only at its waypoints. Export it as a track.")
    channels = [_plausible(track.channels()) for track in tracks]
    if any(_gap_m(*pair) > JOINED_WITHIN_M for pair in pairwise(channels)):
        raise UnreadableError(f"The file holds {len(tracks)} tracks that do not join up. Export only the one you mean.")
    return route_of(tracks[0].title if tracks else "", channels)


def _plausible(raw: Channels) -> Channels:
    """Without the channels that have no reading."""
    channels = {
        name: np.where(np.clip(values, *CHANNELS[name]) == values, values, np.nan)
        for name, values in with_fixes_only(raw).items()
    }
    if POSITION_CHANNELS.keys() <= channels.keys():
        channels["latitude_deg"][np.isnan(channels["longitude_deg"])] = np.nan
    return {name: values for name, values in channels.items() if not np.isnan(values).all()}


def _along_m(track: Channels) -> Floats | None:
    """At every row. By the file's own counter, unless that misses much of what the positions cover."""
    counted_m = _counted_m(track["distance_m"]) if "distance_m" in track else np.zeros(1)
    if not POSITION_CHANNELS.keys() <= track.keys():
        return counted_m if counted_m[-1] else None
    # Some devices write each sensor in records of its own.
    located_m = bridged(travelled_m(*_without_strays(track["latitude_deg"], track["longitude_deg"])))
    if counted_m[-1] > located_m[-1] / 2:
        return counted_m
    if (longest_m := np.diff(located_m).max(initial=0)) > _unusual_m(located_m, JUMP_M):
        raise UnreadableError(
            f"The road jumps by {longest_m / 1000:,.0f} km between two points. Export it in one piece."
        )
    return located_m


def _counted_m(counter_m: Floats) -> Floats:
    """A counter that never falls is sound, however far apart its readings are."""
    along_m, known = np.full(len(counter_m), np.nan), ~np.isnan(counter_m)
    steps_m = np.diff(counter_m[known])
    steps_m = steps_m if (steps_m >= 0).all() else counted_steps_m(counter_m[known])
    along_m[known] = np.maximum.accumulate(np.append(0, np.cumsum(steps_m)))
    return bridged(along_m)


def _without_strays(latitude_deg: Floats, longitude_deg: Floats) -> tuple[Floats, Floats]:
    rows = np.flatnonzero(np.isfinite(latitude_deg + longitude_deg))
    degrees = np.array([latitude_deg[rows], longitude_deg[rows]])
    off_m = DEGREE_M * np.abs(degrees - median_filter(degrees, (1, 3), mode="nearest")).max(axis=0)
    kept_deg = latitude_deg.copy()
    kept_deg[rows[off_m > _unusual_m(travelled_m(*degrees), STRAY_M)]] = np.nan
    return kept_deg, longitude_deg


def _unusual_m(along_m: Floats, least_m: float) -> float:
    return max(least_m, USUAL_STEPS * float(np.median(np.diff(along_m, prepend=0))))


def _gap_m(first: Channels, second: Channels) -> float:
    if not POSITION_CHANNELS.keys() <= first.keys() & second.keys():
        return 0
    degrees = (np.append(first[name], second[name]) for name in POSITION_CHANNELS)
    before_m, after_m = np.split(travelled_m(*degrees), [len(first["latitude_deg"])])
    return float(np.fmin.reduce(after_m) - np.fmax.reduce(before_m))
