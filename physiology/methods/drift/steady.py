"""Steady efforts: from power to heart rate and back, and on to speed and duration."""

from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.sums import WARM_UP_S
from physiology.methods.drift.terms import HIGHEST_W
from physiology.methods.motion import Motion

# Zones and the reference power go by the heart rate after this long.
SETTLED_S = 1200
LONGEST_S = 24 * 3600
LOWEST_W = 10
POWERS_W = np.arange(LOWEST_W, HIGHEST_W + 1.0)
DURATIONS_S = np.arange(WARM_UP_S, LONGEST_S + 1, 60.0)


class NoAnswerError(ValueError):
    """Its message tells the asker why."""


class Question(NamedTuple):
    power_w: float | None = None
    speed_m_s: float | None = None
    # At the end of the effort
    heart_rate_bpm: float | None = None
    duration_s: float | None = None
    distance_m: float | None = None


class Effort(NamedTuple):
    power_w: float
    duration_s: float
    speed_m_s: float | None
    distance_m: float | None
    heart_rate_bpm: float
    low_bpm: float
    high_bpm: float
    # Without the warm-up
    mean_hr_bpm: float
    is_unfamiliar: bool


def power_for_w(fit: Fit, heart_bpm: float, held_s: Floats | float = SETTLED_S) -> float | None:
    return _first_reaching(POWERS_W, fit.steady(POWERS_W, held_s).bpm, heart_bpm)


def solve(fit: Fit, motion: Motion | None, question: Question) -> Effort:
    """Any two of: power or speed; duration or distance; heart rate."""
    power_w, speed_m_s, heart_bpm, duration_s, distance_m = question
    groups = [sum(value is not None for value in group) for group in (question[:2], question[2:3], question[3:])]
    if sorted(groups) != [0, 1, 1]:
        raise NoAnswerError("Give exactly two of: a power or a speed; a heart rate; a duration or a distance.")
    if motion is None and (speed_m_s or distance_m):
        raise NoAnswerError("A speed or a distance needs the athlete's weight, or for running, runs with a distance.")

    def held_s(at_w: Floats | float) -> Floats:
        return np.asarray(distance_m / motion.speed_m_s(at_w) if motion and distance_m else duration_s)

    if motion and speed_m_s:
        power_w = float(motion.power_w(speed_m_s))
    elif heart_bpm and power_w is None:
        power_w = power_for_w(fit, heart_bpm, held_s(POWERS_W))
    if power_w is None:
        raise NoAnswerError("No steady power gives this heart rate.")
    if not LOWEST_W <= power_w <= HIGHEST_W:
        raise NoAnswerError(
            f"That takes {max(power_w, 0):,.0f} W; the calculator covers {LOWEST_W} to {HIGHEST_W:,} W."
        )
    lasts_s = _time_until_s(fit, power_w, heart_bpm) if heart_bpm and not groups[2] else float(held_s(power_w))
    if not WARM_UP_S <= lasts_s <= LONGEST_S:
        raise NoAnswerError("The calculator covers efforts of 10 minutes to 24 hours.")
    return _effort(fit, power_w, lasts_s, float(motion.speed_m_s(power_w)) if motion else None)


def _time_until_s(fit: Fit, power_w: float, heart_bpm: float) -> float:
    course_bpm = fit.steady(power_w, DURATIONS_S).bpm
    if course_bpm[0] >= heart_bpm or (found_s := _first_reaching(DURATIONS_S, course_bpm, heart_bpm)) is None:
        raise NoAnswerError(
            f"At {power_w:.0f} W, heart rate is past {heart_bpm:.0f} bpm within ten minutes."
            if course_bpm[0] >= heart_bpm
            else f"At {power_w:.0f} W, heart rate stays below {heart_bpm:.0f} bpm for a whole day."
        )
    return found_s


def _effort(fit: Fit, power_w: float, duration_s: float, speed_m_s: float | None) -> Effort:
    course = fit.steady(power_w, np.linspace(WARM_UP_S, duration_s, 100))
    end_bpm, margin_bpm = float(course.bpm[-1]), float(course.margin_bpm[-1])
    return Effort(
        power_w=power_w,
        duration_s=duration_s,
        speed_m_s=speed_m_s,
        distance_m=speed_m_s and speed_m_s * duration_s,
        heart_rate_bpm=end_bpm,
        low_bpm=end_bpm - margin_bpm,
        high_bpm=end_bpm + margin_bpm,
        mean_hr_bpm=float(course.bpm.mean()),
        is_unfamiliar=bool(course.is_unfamiliar[-1]),
    )


def _first_reaching(inputs: Floats, values_bpm: Floats, wanted_bpm: float) -> float | None:
    """Where the values first rise through the wanted one. A fitted curve may fall at its ends."""
    rising = np.flatnonzero((values_bpm[:-1] < wanted_bpm) & (values_bpm[1:] >= wanted_bpm))
    if not len(rising):
        return None
    pair = slice(rising[0], rising[0] + 2)
    return float(np.interp(wanted_bpm, values_bpm[pair], inputs[pair]))
