"""Drift, day by day: measured minus expected heart rate, judged against the athlete's own spread."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.heart_rate import LINE_TERMS, TERM_COUNT, RideSums, solve

MIN_LEARNT_S = 5 * 3600
# A quicker model absorbs the change that it is there to show.
HALF_LIFE_DAYS = 90
# Half-width of an 80% interval, in standard deviations
BAND_SDS = 1.28
# The spread assumed for a new athlete, and how many days of their own it is worth
TYPICAL_SPREAD_BPM, TYPICAL_SPREAD_DAYS = 5.0, 4
SPREAD_DAYS = 60
ALERT_DAYS = 3
# Riding days further apart than this are not one episode.
ALERT_SPAN_DAYS = 14
# Alert: (the least mean drift in bpm, the least in units of the athlete's spread)
ALERT_LEVELS = {"high": (5.0, 1.25), "low": (-8.0, -1.6)}


@dataclass(frozen=True)
class Day:
    date: date
    weights: Floats
    baseline_weights: Floats
    ride_drifts_bpm: list[float]
    drift_bpm: float
    # Standard deviations that earlier days showed: of a day's drift, and of a second's residual
    spread_bpm: float
    residual_sd_bpm: float
    own_residual_sd_bpm: float
    recent_drift_bpm: float | None
    alert: str | None


def judge_days(history: Mapping[date, Sequence[RideSums]]) -> Iterator[Day]:
    """Every day with enough riding before it, oldest first. Nothing on or after a day shapes its model."""
    learnt, learnt_s, latest = np.zeros((TERM_COUNT + 1, TERM_COUNT + 1)), 0.0, date.min
    judged: list[Day] = []
    for day in sorted(history):
        pooled = RideSums(np.sum([ride.products for ride in history[day]], axis=0))
        weight = 1.0
        if learnt_s >= MIN_LEARNT_S:
            judged.append(_judge(day, history[day], pooled, learnt, judged[-SPREAD_DAYS:]))
            yield judged[-1]
            # A day that is far off, through illness or a faulty sensor, teaches less.
            weight = 1 / max(1.0, judged[-1].own_residual_sd_bpm / (1.5 * TYPICAL_SPREAD_BPM))
        # After a long break the old rides fade, but not to nothing: they are all there is until new ones add up.
        fading = max(0.5 ** ((day - latest).days / HALF_LIFE_DAYS), 0.25)
        learnt = fading * learnt + weight * pooled.products
        learnt_s, latest = learnt_s + pooled.seconds, day


def _judge(day: date, rides: Sequence[RideSums], pooled: RideSums, learnt: Floats, earlier: Sequence[Day]) -> Day:
    weights = solve(learnt)
    drift_bpm = pooled.mean_residual_bpm(weights)
    episode = [past for past in earlier[1 - ALERT_DAYS :] if (day - past.date).days <= ALERT_SPAN_DAYS]
    spread_bpm = _spread_bpm([past.drift_bpm for past in earlier[: len(earlier) - len(episode)]])
    recent_bpm = [*(past.drift_bpm for past in episode), drift_bpm]
    whole = len(recent_bpm) == ALERT_DAYS
    return Day(
        date=day,
        weights=weights,
        baseline_weights=solve(learnt, LINE_TERMS),
        ride_drifts_bpm=[ride.mean_residual_bpm(weights) for ride in rides],
        drift_bpm=drift_bpm,
        spread_bpm=spread_bpm,
        residual_sd_bpm=_residual_sd_bpm(RideSums(learnt).mean_square_residual(weights) ** 0.5, earlier),
        own_residual_sd_bpm=pooled.mean_square_residual(weights) ** 0.5,
        recent_drift_bpm=sum(recent_bpm) / ALERT_DAYS if whole else None,
        alert=_alert(recent_bpm, spread_bpm) if whole else None,
    )


def _spread_bpm(drifts_bpm: Sequence[float]) -> float:
    own_bpm = 1.4826 * float(np.median(np.abs(drifts_bpm))) if drifts_bpm else 0.0
    days = len(drifts_bpm)
    return (days * own_bpm + TYPICAL_SPREAD_DAYS * TYPICAL_SPREAD_BPM) / (days + TYPICAL_SPREAD_DAYS)


def _residual_sd_bpm(fitted_sd_bpm: float, earlier: Sequence[Day]) -> float:
    """A fit flatters its own rides, so the errors made on unseen days take over as they come in."""
    unseen_bpm = [past.own_residual_sd_bpm for past in earlier]
    return float(np.mean([fitted_sd_bpm, *unseen_bpm]))


def _alert(recent_bpm: Sequence[float], spread_bpm: float) -> str | None:
    for alert, (least_bpm, least_spreads) in ALERT_LEVELS.items():
        shares = np.array(recent_bpm) / max(least_bpm, least_spreads * spread_bpm, key=abs)
        # The median keeps one freak day, such as a faulty strap, from raising an alert alone.
        if shares.mean() >= 1 and np.median(shares) >= 0.6:
            return alert
    return None
