"""Research data on disk, for training shipped weights and for scoring."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from athletes.recordings.cleaning import clean
from athletes.recordings.lab_csv import read_lab_test
from athletes.recordings.samples import RIDE_CHANNELS, Recording, Samples, UnreadableError


class DatedRide(NamedTuple):
    start: np.datetime64
    sport: str
    samples: Samples


def ride_histories(folder: Path) -> dict[str, list[DatedRide]]:
    """One Parquet file per rider, with a row per sample and the columns start, sport, time_s and the channels."""
    histories = {file.stem: _history(file) for file in sorted(folder.glob("*.parquet"))}
    if not histories:
        raise UnreadableError(f"There are no Parquet files in {folder}.")
    return histories


def lab_riders(folder: Path) -> dict[str, dict[str, Samples]]:
    """Every folder below this one that holds lab tests as CSV is one rider."""
    riders: dict[str, dict[str, Samples]] = {}
    for file in sorted(folder.rglob("*.csv")):
        riders.setdefault(file.parent.relative_to(folder).as_posix(), {})[file.stem] = read_lab_test(file.read_bytes())
    if not riders:
        raise UnreadableError(f"There are no CSV files below {folder}.")
    return riders


def _history(file: Path) -> list[DatedRide]:
    table = pq.read_table(file).sort_by("start")
    columns = {name: table[name].to_numpy().astype(float) for name in table.column_names if name in RIDE_CHANNELS}
    time_s = table["time_s"].to_numpy().astype(float)
    starts, firsts = np.unique(table["start"].to_numpy(), return_index=True)
    rides = []
    for start, first, end in zip(starts, firsts, [*firsts[1:], len(table)], strict=True):
        recording = Recording(time_s[first:end], {name: values[first:end] for name, values in columns.items()})
        rides.append(DatedRide(start, table["sport"][int(first)].as_py(), clean(recording)))
    return rides
