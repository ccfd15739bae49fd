"""A protocol as a coach types it: 3 min rest, 5 min at 100 W, then +25 W/min, 5 min at 60 W."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from athletes.recordings.lab.times import LONGEST_TEST_S
from athletes.recordings.samples import RIDE_CHANNELS, Floats, UnreadableError

EXAMPLES = "Write parts such as “5 min at 100 W”, “ramp 25 W/min” or “100 W + 30 W every 3 min”, with commas between."
NUMBER = r"\d+(?:[.,]\d+)?"
WATTS = rf"({NUMBER}) ?w(?:atts?)?\b"
DURATION = rf"(?:(\d+):(\d\d)(?: ?min\w*)?|({NUMBER})?[ -]?(min(?:utes?|s)?|s(?:ec(?:ond)?s?)?)\b)"
PER = r"(?:/|per|every|each|a)"
FILLERS = (
    r"\b(at|for|of|from|start(ing|s)?|and|with|by|plus|to exhaustion|until exhaustion|"
    r"ramp|steps?|stages?|test|warm[- ]?up|cool[- ]?down|recovery|rest|unloaded)\b"
)
MAX_CHARACTERS = 1000
HIGHEST_W = RIDE_CHANNELS["power_w"][1]
# Exhaustion is found no more exactly than this, so a shorter last step may never have been ridden.
DOUBT_S = 20


class Part(NamedTuple):
    # None carries on from the part before.
    start_w: float | None
    # Of the part, or of one rise
    duration_s: float
    rise_w: float = 0
    is_ramp: bool = False
    last_w: float | None = None

    def power_w(self, before_w: float) -> Floats:
        """A rise with no last power goes on for as long as any test."""
        start_w = before_w + self.rise_w * (not self.is_ramp) if self.start_w is None else self.start_w
        if not self.rise_w:
            return np.full(round(self.duration_s), start_w)
        rises = np.arange(LONGEST_TEST_S) / self.duration_s
        power_w = start_w + self.rise_w * (rises if self.is_ramp else np.floor(rises))
        return power_w[: np.searchsorted(power_w, self.last_w or HIGHEST_W, "right")]


def parse_protocol(text: str) -> list[Part]:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"The protocol is longer than the limit of {MAX_CHARACTERS:,} characters.")
    plain = " ".join(text.lower().replace("\n", ";").split())
    # A name or a starting power that stands by itself belongs to what follows.
    plain = re.sub(
        rf"(^|[;,] ?)((?:ramp|steps?|start(?:ing|s)?|from|at|{WATTS}|[ :])+)(?:,(?!\d)(?: then)?|then)", r"\1\2 ", plain
    )
    parts = [_part(one.strip(" .")) for one in re.split(r";|,(?!\d)|(?<!\d),|\bthen\b", plain) if one.strip(" .")]
    if sum(part.duration_s for part in parts) > LONGEST_TEST_S:
        raise UnreadableError(f"The protocol is longer than the limit of {LONGEST_TEST_S // 3600} hours.")
    if not len(power_w := planned_w(parts)) or not 0 < power_w.max() <= HIGHEST_W:
        raise UnreadableError(f"The protocol needs a power of up to {HIGHEST_W:,} W. {EXAMPLES}")
    return list(_joined(parts))


def is_incremental(parts: list[Part]) -> bool:
    return any(part.rise_w for part in parts)


def planned_w(parts: list[Part], exhausted_s: float = np.inf) -> Floats:
    """Each second. A rise ends early if the rider is exhausted during it."""
    power_w = np.empty(0)
    for part in parts:
        planned = part.power_w(power_w[-1] if len(power_w) else 0)
        if part.rise_w and 0 < (ridden_s := exhausted_s - len(power_w)) < len(planned):
            is_doubtful = not part.is_ramp and ridden_s > part.duration_s and ridden_s % part.duration_s < DOUBT_S
            planned = planned[: int(ridden_s - is_doubtful * (ridden_s % part.duration_s))]
        power_w = np.append(power_w, planned)
    return power_w[:LONGEST_TEST_S]


def _joined(parts: list[Part]) -> Iterator[Part]:
    """Three or more even steps that were typed one by one are a rise."""
    number = 0
    while number < len(parts):
        first, following = parts[number], parts[number + 1 :]
        rise_w, count = (following[0].start_w or 0) - (first.start_w or 0) if following else 0, 0
        while count < len(following) and following[count] == Part(
            (first.start_w or 0) + (count + 1) * rise_w, first.duration_s
        ):
            count += 1
        is_rise = count >= 2 and rise_w > 0 and not first.rise_w
        yield first._replace(rise_w=rise_w, last_w=following[count - 1].start_w) if is_rise else first
        number += 1 + count * is_rise


def _part(text: str) -> Part:
    rest = text

    def take(pattern: str) -> tuple[str, ...] | None:
        nonlocal rest
        found = re.search(pattern, rest)
        rest = rest.replace(found[0], " ", 1) if found else rest
        return found and found.groups()

    rise, last = take(rf"{WATTS} ?{PER} ?{DURATION}"), take(rf"\b(?:up to|to|until) {WATTS}")
    start, duration = take(WATTS), None if rise else take(rf"(?=\d){DURATION}")
    is_rest = re.search(r"\b(rest|unloaded)\b", text)
    duration_s = _seconds(*rise[1:]) if rise else _seconds(*duration) if duration else 0
    if (
        duration_s < 1
        or not (rise or (start and not last) or is_rest)
        or re.search(r"[^\s+@:]", re.sub(FILLERS, "", rest))
    ):
        raise UnreadableError(f"“{text[:60]}” is not understood. {EXAMPLES}")
    start_w = _number(start[0]) if start else None if rise else 0
    if not rise:
        return Part(start_w, duration_s)
    is_ramp = "ramp" in text or (not re.search("step|stage|every|each", text) and duration_s <= 60)
    return Part(start_w, duration_s, _number(rise[0]), is_ramp, _number(last[0]) if last else None)


def _seconds(minutes: str | None, seconds: str | None, amount: str | None, unit: str | None) -> float:
    if minutes and seconds:
        return 60 * int(minutes) + int(seconds)
    return _number(amount or "1") * (60 if unit and unit.startswith("m") else 1)


def _number(text: str) -> float:
    return float(text.replace(",", "."))
