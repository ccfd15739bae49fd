"""A plan as power by the second, and the power that holds a heart rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import TypedDict

import numpy as np

from athletes.recordings.samples import Floats, Integers, Samples
from forecasting.methods.courses import Course
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.steady import SETTLED_S, NoAnswerError, power_for_w
from physiology.methods.motion import WALKING_M_S, Cycling

LONGEST_S = 48 * 3600
KNOTS = 6
BLOCK_S, MAX_BLOCKS = 600, 24


class Section(TypedDict):
    """It ends where the next begins, or at the finish."""

    start_m: int
    power_w: float


class Interval(TypedDict):
    repeats: int
    duration_s: int
    power_w: float
    # After each repeat, the last included
    rest_s: int
    rest_w: float


@dataclass(frozen=True)
class Schedule:
    """Stretches of steady power, and the plan's splits, which each span one or more of them."""

    # Where each stretch begins, and the last ends
    time_s: Floats
    power_w: Floats
    distance_m: Floats | None
    split_edges_s: Floats
    planned_w: Floats
    walked_m: float = 0

    @property
    def duration_s(self) -> int:
        return ceil(self.time_s[-1])

    @property
    def split_lengths_s(self) -> Integers:
        return np.diff(self.split_edges_s.round()).astype(int)

    @property
    def split_means_w(self) -> Floats:
        return np.diff(self.work_j(self.split_edges_s)) / np.diff(self.split_edges_s)

    def work_j(self, until_s: Floats) -> Floats:
        return np.interp(until_s, self.time_s, np.append(0, np.cumsum(self.power_w * np.diff(self.time_s))))

    @cached_property
    def samples(self) -> Samples:
        return Samples(np.arange(self.duration_s), {"power_w": np.diff(self.work_j(np.arange(self.duration_s + 1.0)))})


def course_schedule(course: Course, cycling: Cycling, sections: Sequence[Section]) -> Schedule:
    edges_m = np.array([*(section["start_m"] for section in sections), course.length_m])
    planned_w = np.array([section["power_w"] for section in sections], float)
    distance_m = np.union1d(course.distance_m.round(), edges_m)
    wanted_w = planned_w[np.searchsorted(edges_m, distance_m[:-1], "right") - 1]
    speed_m_s, power_w = cycling.along(distance_m, course.altitude_at_m(distance_m), wanted_w)
    time_s = np.append(0, np.cumsum(np.diff(distance_m) / speed_m_s))
    walked_m = float(np.diff(distance_m)[speed_m_s <= WALKING_M_S].sum())
    return Schedule(time_s, power_w, distance_m, np.interp(edges_m, distance_m, time_s), planned_w, walked_m)


def workout_schedule(intervals: Sequence[Interval]) -> Schedule:
    duration_s, power_w = np.array(list(_efforts_and_rests(intervals)), float).T
    time_s = np.append(0, np.cumsum(duration_s))
    return Schedule(time_s, power_w, None, time_s, power_w)


def steady_interval(duration_s: int, power_w: float) -> Interval:
    return Interval(repeats=1, duration_s=duration_s, power_w=power_w, rest_s=0, rest_w=0)


def holding_w(fit: Fit, heart_bpm: float, edges_s: Floats) -> list[int]:
    """For each split. It falls as the hours pass, since the same work then costs more beats."""
    knots_s = np.geomspace(SETTLED_S, np.clip(edges_s[-1], SETTLED_S + 1, LONGEST_S), KNOTS)
    knots_w = [power_for_w(fit, heart_bpm, held_s) or 0 for held_s in knots_s]
    if not all(knots_w):
        raise NoAnswerError(f"By this athlete’s rides, no steady power holds {heart_bpm:.0f} bpm for that long.")
    return np.interp((edges_s[:-1] + edges_s[1:]) / 2, knots_s, knots_w).round().astype(int).tolist()


def course_holding(course: Course, cycling: Cycling, starts_m: Sequence[int], fit: Fit, bpm: float) -> list[Section]:
    """A first pass at even power tells when each section is reached, and that time then sets its power."""

    def sections(powers_w: Sequence[int]) -> list[Section]:
        return [Section(start_m=at_m, power_w=watts) for at_m, watts in zip(starts_m, powers_w, strict=True)]

    first = sections(holding_w(fit, bpm, np.zeros(len(starts_m) + 1)))
    return sections(holding_w(fit, bpm, course_schedule(course, cycling, first).split_edges_s))


def workout_holding(duration_s: int, fit: Fit, heart_bpm: float) -> list[Interval]:
    edges_s = np.append(np.arange(0, duration_s, BLOCK_S * ceil(duration_s / BLOCK_S / MAX_BLOCKS)), duration_s)
    return list(map(steady_interval, np.diff(edges_s).tolist(), holding_w(fit, heart_bpm, edges_s)))


def _efforts_and_rests(intervals: Sequence[Interval]) -> Iterator[tuple[int, float]]:
    for interval in intervals:
        for _ in range(interval["repeats"]):
            yield interval["duration_s"], interval["power_w"]
            if interval["rest_s"]:
                yield interval["rest_s"], interval["rest_w"]
