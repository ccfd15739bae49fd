"""A cart's clock, in any of its spellings."""

import re
from collections.abc import Sequence

import numpy as np

from athletes.recordings.samples import Floats, UnreadableError

CLOCK = re.compile(
    r"(?:.*[ T])?([-−])?(?:(\d{1,4}):)?(\d{1,4}):(\d\d?(?:[.,]\d*)?) ?(?:Z|[+-]\d\d:?\d\d|([AP])M)?", re.IGNORECASE
)
LONGEST_TEST_S, SHORTEST_TEST_S, DAY_S = 8 * 3600, 60, 86_400
# Some carts start again from zero in each phase.
RESTART_S = 90


def clock_seconds(cells: Sequence[str]) -> Floats:
    parts = [CLOCK.fullmatch(cell) for cell in cells]
    if None in parts:
        raise UnreadableError(f"The time of sample {parts.index(None) + 1} is not written like 12:30 or 0:12:30.")
    sign, hours, minutes, last = np.array([_fields(*one.groups()) for one in parts if one]).T
    if last.max() >= 61 and not hours.any():
        raise UnreadableError(f"The time of sample {last.argmax() + 1} has more than 60 seconds.")
    # Or else they are minutes, seconds and hundredths.
    seconds = sign * (3600 * hours + 60 * minutes + last if last.max() < 61 else 60 * hours + minutes + last / 100)
    # A spreadsheet takes a typed 12:30 for hours and minutes.
    return seconds / 60 if not (seconds % 60).any() and np.ptp(seconds) > 3 * 3600 else seconds


def counted_seconds(numbers: Floats, factor: float) -> Floats:
    """Without a stated unit, only one of days, minutes, seconds and milliseconds gives a test's length and breaths."""
    if not factor:
        span, step = np.ptp(numbers), np.median(np.diff(np.unique(numbers))) if np.ptp(numbers) else 1
        is_minutes = span < SHORTEST_TEST_S or (step < 0.9 and span < LONGEST_TEST_S / 60)
        factor = DAY_S if span < LONGEST_TEST_S / DAY_S else 60 if is_minutes else 0.001 if span > LONGEST_TEST_S else 1
    hundredths = (100 * (numbers % 1)).round(6)
    # 12.30 for 12:30 never reaches .60, as decimal minutes would.
    if factor == 60 and len(np.unique(hundredths)) >= 12 and hundredths.max() < 60 and not (hundredths % 1).any():
        return 60 * np.floor(numbers) + hundredths
    return (numbers * factor).round(3)


def running_on(time_s: Floats) -> Floats:
    """From the first sample. Rows in another order are left for cleaning to sort."""
    back = np.flatnonzero(np.diff(time_s) < -RESTART_S / 3) + 1
    if len(back) <= len(time_s) / 4 and ((time_s[back] >= 0) & (time_s[back] < RESTART_S)).all():
        shifts_s = np.zeros(len(time_s))
        shifts_s[back] = np.where(time_s[back - 1] > DAY_S - RESTART_S, DAY_S, time_s[back - 1] + (time_s[back] == 0))
        time_s = time_s + shifts_s.cumsum()
    elif len(back) <= len(time_s) / 4 and len(np.unique(time_s)) < 0.75 * len(time_s):
        raise UnreadableError("The time runs backwards and repeats itself. Keep one test in the file, with one clock.")
    if not np.ptp(time_s) <= LONGEST_TEST_S:
        raise UnreadableError(
            f"The test is longer than the limit of {LONGEST_TEST_S // 3600} hours. Check the time's unit."
        )
    return time_s - np.floor(time_s.min())


def _fields(minus: str | None, hours: str | None, minutes: str, seconds: str, half: str | None) -> list[float]:
    hour = int(hours or 0) % 12 + 12 * (half.upper() == "P") if half else int(hours or 0)
    return [-1 if minus else 1, hour, int(minutes), float(seconds.replace(",", "."))]
