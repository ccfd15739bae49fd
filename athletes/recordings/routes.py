"""The road in a course file or a recording: altitude by distance. Its times, if it has any, play no part."""

import io
from collections.abc import Mapping, Sequence
from datetime import UTC
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from athletes.recordings.archives import ZIP_SIGNATURES, Archive
from athletes.recordings.cleaning import counted_steps_m, travelled_m, with_fixes_only
from athletes.recordings.fit import record_channels
from athletes.recordings.fit_messages import FitMessages, is_fit
from athletes.recordings.ride_csv import read_ride_csv
from athletes.recordings.samples import CHANNELS, HEAD_BYTES, POSITION_CHANNELS, Floats, UnreadableError
from athletes.recordings.tracks import Document, is_track_xml

MAX_BYTES = 64 * 2**20
# Tracks that lie further apart are stages or variants, and not one road.
JOINED_WITHIN_M = 500
NO_ALTITUDE = "The course has no altitude. Export it again with elevation, which most route planners can add."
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
        return _xml_route(Document(plain))
    (recording,) = read_ride_csv(plain, UTC)
    order = np.argsort(recording.time_s, kind="stable")
    return route_of("", [{name: values[order] for name, values in recording.channels.items()}])


def route_of(title: str, tracks: Sequence[Channels]) -> Route:
    distances_m, altitudes_m, covered_m = [], [], 0.0
    for track in map(_plausible, tracks):
        if (along_m := _along_m(track)) is not None:
            distances_m.append(covered_m + along_m)
            altitudes_m.append(track.get("altitude_m", np.full(len(along_m), np.nan)))
            covered_m += float(np.nanmax(along_m))
    if not covered_m:
        raise UnreadableError("There is no road in it: it has neither positions nor distances.")
    distance_m, altitude_m = np.concatenate(distances_m), np.concatenate(altitudes_m)
    located = ~np.isnan(distance_m)
    known = located & ~np.isnan(altitude_m)
    if not known.any() or np.ptp(distance_m[known]) < covered_m / 2:
        raise UnreadableError(NO_ALTITUDE)
    return Route(title, distance_m[located], np.interp(distance_m[located], distance_m[known], altitude_m[known]))


def _fit_route(fit: FitMessages) -> Route:
    if not fit.whole:
        raise UnreadableError(CUT_OFF)
    name = next(iter(fit.byte_strings("course", "name")), b"").split(b"\0")[0]
    return route_of(name.decode(errors="replace"), [record_channels(fit, fit.timestamps("record"))])


def _xml_route(document: Document) -> Route:
    every = [track for track in document.tracks() if track.batches]
    if document.damage:
        raise UnreadableError(CUT_OFF)
    # Planners write the same road twice: in full as a track, and by its turns as a route.
    tracks = [track for track in every if not track.is_route] or every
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
    return {name: values for name, values in channels.items() if not np.isnan(values).all()}


def _along_m(track: Channels) -> Floats | None:
    """By the file's own counter, unless that misses much of what the positions cover."""
    found = []
    if (counter_m := track.get("distance_m")) is not None:
        along_m, known = np.full(len(counter_m), np.nan), ~np.isnan(counter_m)
        along_m[known] = np.maximum.accumulate(np.append(0, np.cumsum(counted_steps_m(counter_m[known]))))
        found.append(along_m)
    if POSITION_CHANNELS.keys() <= track.keys():
        found.append(travelled_m(track["latitude_deg"], track["longitude_deg"]))
    reaches_m = [np.fmax.reduce(along_m) for along_m in found]
    return next((one for one, reach_m in zip(found, reaches_m, strict=True) if reach_m > max(reaches_m) / 2), None)


def _gap_m(first: Channels, second: Channels) -> float:
    if not POSITION_CHANNELS.keys() <= first.keys() & second.keys():
        return 0
    degrees = (np.append(first[name], second[name]) for name in POSITION_CHANNELS)
    before_m, after_m = np.split(travelled_m(*degrees), [len(first["latitude_deg"])])
    return float(np.fmin.reduce(after_m) - np.fmax.reduce(before_m))
