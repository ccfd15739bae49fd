"""Dates with times of day, as people and devices write them."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from athletes.recordings.samples import Floats, UnreadableError

ADVICE = "Write times like 2026-05-31T09:00:00Z."
DATE_THEN_TIME = re.compile(r"(.*?\S)(?:T|,? +)(\d{1,2}:\d\d.*)")
# Two defaults show whether a cell left the year, month or day unsaid.
DEFAULTS = (datetime.fromisoformat("2001-01-01"), datetime.fromisoformat("2002-03-03"))
LONGEST_CELL = 100
LATEST_EPOCH_S = 2**32

# Makes the error for a cell and its problem
Refuse = Callable[[str, str], UnreadableError]


def start_at(epoch_s: float) -> datetime:
    if not 0 < epoch_s < LATEST_EPOCH_S:
        raise UnreadableError("The first time is before 1970 or after 2105.")
    return datetime.fromtimestamp(epoch_s, UTC)


def epoch_seconds(cells: pa.Array, zone: tzinfo, refuse: Refuse, tolerated: int = 0) -> Floats:
    """A time without an offset is read in `zone`. Up to `tolerated` unreadable ones count as missing."""
    try:
        stamps = pc.cast(cells, pa.timestamp("us", "UTC"))
        seconds = pc.cast(stamps, pa.int64()).to_numpy(zero_copy_only=False) / 1e6
    except pa.ArrowInvalid:
        seconds = _spelled_seconds(cells.to_pylist(), zone, refuse, tolerated)
    # Devices write 1970 or the year 1 while they do not know the time.
    if (is_dated := (seconds > 0) & (seconds < LATEST_EPOCH_S)).any():
        seconds = np.where(is_dated, seconds, np.nan)
    known = seconds[~np.isnan(seconds)]
    if len(known) > 2 * len(np.unique(known)) and not (known % 60).any():
        raise UnreadableError(f"The times have lost their seconds, as happens in a spreadsheet. {ADVICE}")
    return seconds


def _spelled_seconds(cells: list[str | None], zone: tzinfo, refuse: Refuse, tolerated: int) -> Floats:
    days, seconds, latest_s = dict[str, date](), [], -np.inf
    for cell in cells:
        try:
            moment = cell and _moment(cell, days, refuse)
            if not moment:
                seconds.append(np.nan)
                continue
            moment = moment.replace(tzinfo=moment.tzinfo or zone)
            # When clocks go back an hour is lived twice: a step backwards means its second run.
            latest_s = moment.replace(fold=int(moment.timestamp() < latest_s - 1800)).timestamp()
            seconds.append(latest_s)
        except UnreadableError:
            raise
        except (ValueError, ArithmeticError) as error:
            if (tolerated := tolerated - 1) < 0:
                raise refuse(cell or "", f"is not a date with a time of day. {ADVICE}") from error
            seconds.append(np.nan)
    return np.array(seconds)


def _moment(cell: str, days: dict[str, date], refuse: Refuse) -> datetime:
    parts = len(cell) <= LONGEST_CELL and DATE_THEN_TIME.fullmatch(cell)
    if not parts:
        raise ValueError(cell)
    day, clock = parts.groups()
    if day not in days:
        days[day] = _day(day, refuse)
    try:
        return datetime.fromisoformat(f"{days[day]}T{clock}")
    except ValueError:
        return parser.parse(f"{days[day]} {clock}", tzinfos=_numeric_zone)


def _numeric_zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError(f"The zone {name} has several meanings.")
    return offset_s


def _day(text: str, refuse: Refuse) -> date:
    day_first = [False] if re.match(r"\d{4}", text) else [True] if "." in text else [True, False]
    readings = {
        parser.parse(text, default=unsaid, dayfirst=one, ignoretz=True).date()
        for one in day_first
        for unsaid in DEFAULTS
    }
    if len(readings) > 1:
        raise refuse(text, f"could mean {' or '.join(map(str, sorted(readings)))}. {ADVICE}")
    return readings.pop()
