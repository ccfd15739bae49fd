"""What an export says about its files: Strava's activities.csv, the JSON of GoldenCheetah OpenData, and file names."""

import re
from bisect import bisect
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from athletes.recordings.ride_csv import is_ride_csv
from athletes.recordings.samples import UnreadableError
from athletes.recordings.table import decoded, rows_of

MAX_CATALOGUE_BYTES, MAX_LISTED = 64 * 2**20, 100_000
ACTIVITY_FILE = re.compile(r"activities/[\w.-]+")
NAMED_START = re.compile(r"(?<!\d)((?:19[7-9]|20\d)\d)" + r"_(\d\d)" * 5)
OPEN_DATA_RIDE = re.compile(rb'"date"\s*:\s*"([\d/]{10} [\d:]{8}) UTC"[^{}]{0,200}?"sport"\s*:\s*"([^"]{0,40})"')
WIDEST_OFFSET_S, OFFSET_STEP_S = 14 * 3600, 900


class Description(NamedTuple):
    title: str = ""
    sport_label: str = ""
    start_epoch_s: float | None = None


# From a file's name
Catalogue = Callable[[str], Description | None]


def catalogue_reader(name: str, head: bytes) -> Callable[[bytes], Catalogue] | None:
    if PurePosixPath(name).name == "activities.csv" and not is_ride_csv(head):
        return _strava_catalogue
    return _open_data_catalogue if name.endswith(".json") and b'"ATHLETE"' in head else None


def start_in_name(name: str, zone: tzinfo) -> datetime | None:
    """GoldenCheetah and PowerTap name a file after its local start, as in 2019_05_31_09_00_00.csv."""
    if found := NAMED_START.search(PurePosixPath(name).name):
        with suppress(ValueError):
            return datetime.strptime("".join(found.groups()), "%Y%m%d%H%M%S").replace(tzinfo=zone)
    return None


def _strava_catalogue(content: bytes) -> Catalogue:
    """The headings are translated and the later columns move, but a row begins with id, date, name and type."""
    described = {}
    with suppress(UnreadableError):
        for row in islice(rows_of(decoded(content), ","), MAX_LISTED):
            if files := [cell for cell in row[4:] if ACTIVITY_FILE.fullmatch(cell)]:
                described[PurePosixPath(files[0]).name.removesuffix(".gz")] = Description(row[2][:200], row[3][:40])
    return lambda name: described.get(name.removesuffix(".gz"))


def _open_data_catalogue(content: bytes) -> Catalogue:
    """It lists UTC starts while the files are named in local time, so the two differ by some zone's offset."""
    labels = {}
    for found in islice(OPEN_DATA_RIDE.finditer(content), MAX_LISTED):
        with suppress(ValueError):
            start = datetime.strptime(found[1].decode(), "%Y/%m/%d %H:%M:%S").replace(tzinfo=UTC)
            labels[start.timestamp()] = decoded(found[2])
    starts_s = sorted(labels)

    def describe(name: str) -> Description | None:
        if (local := start_in_name(name, UTC)) is None:
            return None
        local_s = local.timestamp()
        near = starts_s[bisect(starts_s, local_s - WIDEST_OFFSET_S - 1) : bisect(starts_s, local_s + WIDEST_OFFSET_S)]
        fitting = [start_s for start_s in near if (start_s - local_s) % OFFSET_STEP_S == 0]
        return Description("", labels[fitting[0]], fitting[0]) if len(fitting) == 1 else None

    return describe
