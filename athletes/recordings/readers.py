"""Ride files, recognised by their content."""

from collections.abc import Callable
from datetime import UTC, tzinfo
from typing import NamedTuple

from athletes.recordings.fit import read_fit
from athletes.recordings.fit_messages import is_fit
from athletes.recordings.ride_csv import is_ride_csv, read_ride_csv
from athletes.recordings.samples import HEAD_BYTES, NotAnActivityError, Recording, UnreadableError
from athletes.recordings.tracks import is_track_xml, read_track_xml


class Format(NamedTuple):
    recognises: Callable[[bytes], bool]
    read: Callable[[bytes, tzinfo], list[Recording]]
    max_bytes: int


FORMATS = (
    Format(is_fit, lambda content, _: read_fit(content), 64 * 2**20),
    Format(is_track_xml, read_track_xml, 256 * 2**20),
    Format(is_ride_csv, read_ride_csv, 40 * 2**20),
)


def format_of(head: bytes) -> Format:
    if not head.strip():
        raise UnreadableError("The file is empty.")
    for candidate in FORMATS:
        if candidate.recognises(head):
            return candidate
    raise NotAnActivityError(
        "This is not FIT, TCX or GPX, nor a UTF-8 CSV with a row per sample and columns such as time_s and power_w."
    )


def read_rides(content: bytes, zone: tzinfo = UTC) -> list[Recording]:
    """`zone` is for times without an offset."""
    return format_of(content[:HEAD_BYTES]).read(content, zone)
