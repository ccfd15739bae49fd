"""Research data on disk, for training shipped weights and for scoring."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from athletes.recordings.archives import Archive
from athletes.recordings.cleaning import clean
from athletes.recordings.lab.carts import read_cart
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import RIDE_CHANNELS, Recording, Samples, UnreadableError
from athletes.recordings.sports import sport_of


class DatedRide(NamedTuple):
    start: np.datetime64
    sport: str
    samples: Samples


def rider_files(folder: Path) -> dict[str, Path]:
    """One file per rider: an OpenData zip, or Parquet with start, sport, time_s and the channels of each sample."""
    found = {file.stem: file for file in sorted(folder.glob("*")) if file.suffix.lower() in (".parquet", ".zip")}
    if not found:
        raise UnreadableError(f"There are no Parquet files or OpenData zips in {folder}.")
    return found


def history(file: Path, latest_s: float = inf) -> list[DatedRide]:
    """The latest rides and runs that it takes to fill this time, oldest first."""
    rides, total_s = [], 0
    for ride in _open_data_rides(file) if file.suffix.lower() == ".zip" else _parquet_rides(file):
        rides.append(ride)
        if (total_s := total_s + len(ride.samples)) >= latest_s:
            break
    return rides[::-1]


def lab_riders(folder: Path) -> dict[str, dict[str, Samples]]:
    """Every folder below this one that holds lab tests as CSV is one rider."""
    riders: dict[str, dict[str, Samples]] = {}
    for file in sorted(folder.rglob("*.csv")):
        try:
            samples = read_cart(file.read_bytes()).samples
        except UnreadableError as error:
            raise UnreadableError(f"{file.relative_to(folder)}: {error}") from error
        riders.setdefault(file.parent.relative_to(folder).as_posix(), {})[file.stem] = samples
    if not riders:
        raise UnreadableError(f"There are no CSV files below {folder}.")
    return riders


def _parquet_rides(file: Path) -> Iterator[DatedRide]:
    """Newest first."""
    try:
        table = pq.read_table(file).sort_by("start")
        time_s, sports = table["time_s"].to_numpy().astype(float), table["sport"]
    except (pa.ArrowException, KeyError) as error:
        raise UnreadableError("This is not a Parquet file with the columns start, sport and time_s.") from error
    columns = {name: table[name].to_numpy().astype(float) for name in table.column_names if name in RIDE_CHANNELS}
    starts, firsts = np.unique(table["start"].to_numpy(), return_index=True)
    for start, (first, end) in zip(starts[::-1], list(pairwise([*firsts, len(table)]))[::-1], strict=True):
        recording = Recording(time_s[first:end], {name: values[first:end] for name, values in columns.items()})
        yield DatedRide(start, sports[int(first)].as_py(), clean(recording))


def _open_data_rides(file: Path) -> Iterator[DatedRide]:
    """Newest first. Only the zip's JSON tells a ride from a swim, so files that it does not list are left out."""
    with file.open("rb") as packed, tempfile.TemporaryFile() as inner:
        archive = Archive(packed, inner)
        listed = {member.start_epoch_s: member for member in archive.members(file.name) if member.start_epoch_s}
        for start_s, member in sorted(listed.items(), reverse=True):
            if (sport := sport_of(member.sport_label)) in ("cycling", "running"):
                with suppress(UnreadableError):
                    samples = clean(read_rides(archive.read(member).plain)[0])
                    yield DatedRide(np.datetime64(int(start_s), "s"), str(sport), samples)
