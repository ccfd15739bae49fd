"""The `time` column of a table, as seconds since 1970."""

import re
from datetime import date, datetime, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from athletes.recordings.samples import Floats, UnreadableError
from athletes.recordings.table import Table

ADVICE = "Write times like 2026-05-31T09:00:00Z."
DATE_THEN_TIME = re.compile(r"(.*?\S)(?:T|,? +)(\d{1,2}:\d\d.*)")
# Two defaults show whether a cell left the year, month or day unsaid.
DEFAULTS = (datetime.fromisoformat("2001-01-01"), datetime.fromisoformat("2002-03-03"))


def epoch_seconds(table: Table, zone: tzinfo) -> Floats:
    """A time without an offset is read in `zone`."""
    cells = table.columns["time"]
    try:
        stamps = pc.cast(cells, pa.timestamp("us", "UTC"))
        seconds = pc.cast(stamps, pa.int64()).to_numpy(zero_copy_only=False) / 1e6
    except pa.ArrowInvalid:
        seconds = _spelled_seconds(table, zone)
    known = seconds[~np.isnan(seconds)]
    if len(known) > 2 * len(np.unique(known)) and not (known % 60).any():
        raise UnreadableError(f"The times have lost their seconds, as happens in a spreadsheet. {ADVICE}")
    return seconds


def _spelled_seconds(table: Table, zone: tzinfo) -> Floats:
    cells, days, seconds, latest_s = table.columns["time"].to_pylist(), dict[str, date](), [], -np.inf
    for cell in cells:
        try:
            moment = cell and _moment(table, cell, days)
            if not moment:
                seconds.append(np.nan)
                continue
            moment = moment.replace(tzinfo=moment.tzinfo or zone)
            # When clocks go back an hour is lived twice: a step backwards means its second run.
            latest_s = moment.replace(fold=int(moment.timestamp() < latest_s - 1800)).timestamp()
            seconds.append(latest_s)
        except UnreadableError:
            raise
        except (ValueError, OverflowError) as error:
            raise table.refuse("time", cell, f"is not a date with a time of day. {ADVICE}") from error
    return np.array(seconds)


def _moment(table: Table, cell: str, days: dict[str, date]) -> datetime:
    parts = DATE_THEN_TIME.fullmatch(cell)
    if not parts:
        raise ValueError(cell)
    day, clock = parts.groups()
    if day not in days:
        days[day] = _day(table, day)
    try:
        return datetime.fromisoformat(f"{days[day]}T{clock}")
    except ValueError:
        return parser.parse(f"{days[day]} {clock}", tzinfos=_numeric_zone)


def _numeric_zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError(f"The zone {name} has several meanings.")
    return offset_s


def _day(table: Table, text: str) -> date:
    day_first = [False] if re.match(r"\d{4}", text) else [True] if "." in text else [True, False]
    readings = {parser.parse(text, default=unsaid, dayfirst=one).date() for one in day_first for unsaid in DEFAULTS}
    if len(readings) > 1:
        raise table.refuse("time", text, f"could mean {' or '.join(map(str, sorted(readings)))}. {ADVICE}")
    return readings.pop()
