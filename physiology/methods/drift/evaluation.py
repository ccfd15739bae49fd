"""The models and the alerts on a history, each day from earlier days only."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from athletes.recordings.datasets import DatedRide
from athletes.recordings.samples import Integers, Samples
from physiology.methods.drift.alerts import ALERT_DAYS
from physiology.methods.drift.conditions import Conditions, mean_temperature_c, warmth
from physiology.methods.drift.days import Day, Memory, Outing, judge_day, judge_days
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.published import SUMS_SIZE, published_fit, published_sums
from physiology.methods.drift.sums import STEP_S, ride_sums, scored_rows
from physiology.methods.drift.terms import CURVE, FORMULA

SHIFTS_BPM = (4, 6, 8)


class Scores(NamedTuple):
    accuracy: dict[str, float]
    # These add up over athletes.
    counts: Counter[str]


def error_and_coverage(fit: Fit, samples: Samples, scored: Integers) -> tuple[float, float]:
    """The mean absolute error in bpm, and the share of seconds within the band."""
    rows = scored[::STEP_S]
    expected = fit.expect(fit.model.terms(samples, rows))
    miss_bpm = np.abs(samples["heart_rate_bpm"][rows] - expected.bpm)
    return float(miss_bpm.mean()), float(np.mean(miss_bpm <= expected.margin_bpm))


def drift_scores(rides: Sequence[DatedRide]) -> Scores | None:
    spans_s = [(float(ride.start.astype("datetime64[s]").astype(int)), len(ride.samples)) for ride in rides]
    history, recordings = defaultdict(list), defaultdict(list)
    for (start, _, samples), (start_s, _) in zip(rides, spans_s, strict=True):
        if sums := ride_sums(samples, scored := scored_rows(samples)):
            conditions = Conditions(warmth(start_s, spans_s), mean_temperature_c(samples))
            history[day := start.astype("datetime64[D]").item()].append(Outing(sums, conditions))
            recordings[day].append((samples, scored))
    days, unlearnt, learnt, rows = judge_days(history), deque(sorted(history)), np.zeros(SUMS_SIZE), []
    for before, day in pairwise(days):
        while unlearnt[0] < day.date:
            learnt += sum(published_sums(*recording) for recording in recordings[unlearnt.popleft()])
        published = [published_fit(model, learnt) for model in (FORMULA, CURVE)]
        for outing, recording in zip(history[day.date], recordings[day.date], strict=True) if day.verdict else ():
            fits = [before.after.model.fit(outing.conditions.warmth), *published]
            rows.append([error_and_coverage(fit, *recording) for fit in fits])
    if not rows:
        return None
    errors_bpm, coverage = np.transpose(rows, (2, 1, 0))
    accuracy = {
        "rides": len(rows),
        **dict(zip(("error_bpm", "formula_bpm", "curve_bpm"), np.median(errors_bpm, axis=1).tolist(), strict=True)),
        "of_formula": float(np.exp(np.log(errors_bpm[0] / errors_bpm[1]).mean())),
        "in_band": float(coverage[0].mean()),
    }
    return Scores(accuracy, _alert_counts(days, history))


def alert_rates(counts: Mapping[str, int]) -> dict[str, float]:
    caught = {f"caught_{bpm}_bpm": counts[f"caught {bpm}"] / max(counts["places"], 1) for bpm in SHIFTS_BPM}
    return {
        "days": counts["days"],
        "days_in_band": counts["in band"] / counts["days"],
        "days_too_variable": counts["too variable"] / counts["days"],
        "days_in_alert": counts["in alert"] / counts["days"],
        "alerts_a_month": counts["alerts"] / counts["months"],
        "places": counts["places"],
        **caught,
    }


def _alert_counts(days: Sequence[Day], history: Mapping[date, Sequence[Outing]]) -> Counter[str]:
    """An alert is a run of days in alert, and a month is one with a judged day."""
    judged = {at: day.verdict for at, day in enumerate(days) if day.verdict}
    places, alerts = list(judged), [verdict.alert for verdict in judged.values()]
    counts = Counter(
        {
            "days": len(judged),
            "months": len({days[at].date.replace(day=1) for at in judged}),
            "in band": sum(abs(one.reading.unexplained_bpm) <= one.normal_bpm for one in judged.values()),
            "too variable": sum(verdict.is_too_variable for verdict in judged.values()),
            "in alert": sum(map(bool, alerts)),
            "alerts": sum(alert not in (None, before) for before, alert in pairwise([None, *alerts])),
        }
    )
    for first in range(len(places) - ALERT_DAYS + 1):
        if not any(alerts[first : first + ALERT_DAYS]):
            counts["places"] += 1
            shifted = [days[at].date for at in places[first : first + ALERT_DAYS]]
            for shift_bpm in SHIFTS_BPM:
                counts[f"caught {shift_bpm}"] += _is_caught(days[places[first] - 1].after, shifted, history, shift_bpm)
    return counts


def _is_caught(
    memory: Memory, dates: Sequence[date], history: Mapping[date, Sequence[Outing]], shift_bpm: float
) -> bool:
    for shifted in dates:
        outings = [outing._replace(sums=outing.sums.raised_by(shift_bpm)) for outing in history[shifted]]
        day = judge_day(memory, shifted, outings)
        memory = day.after if day else memory
        if day and day.verdict and day.verdict.alert == "high":
            return True
    return False
