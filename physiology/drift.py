"""Keeping an athlete's drift up to date, and reading it back."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from statistics import fmean
from typing import Any

import numpy as np
from django.db.models import QuerySet, Sum

from athletes.computed_rows import RowChanges
from athletes.models import Athlete, ModelledSport, Ride
from athletes.recordings.samples import Floats, Samples
from physiology import personal_models
from physiology.methods import heart_rate
from physiology.methods.drift import BAND_SDS, MIN_LEARNT_S, Day, judge_days
from physiology.models import DriftDay, PersonalModel, RideDrift
from pulseline.jobs.running import Lease

SCORED_DAYS = 10


def update_drift(lease: Lease) -> None:
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    RideDrift.keep_only(lease, _scorable_rides(athlete))
    unreduced = _scorable_rides(athlete).exclude(drift__terms_version=heart_rate.TERMS_VERSION)
    RideDrift.compute_for(lease, unreduced, _reduced)
    if lease.has_more:
        return
    rows = list(RideDrift.objects.filter(ride__athlete=athlete).select_related("ride").order_by("ride__start_time"))
    days: list[dict[str, Any]] = []
    drifts_bpm: dict[int, float] = {}
    for sport in ModelledSport.values:
        by_date = defaultdict(list)
        for row in rows:
            if row.ride.sport == sport and row.scored_s:
                by_date[athlete.local_date(row.ride.start_time)].append(row)
        judged = list(judge_days({day: [_sums(row) for row in own] for day, own in by_date.items()}))
        for day in judged:
            days.append(_day_row(sport, day))
            drifts_bpm |= {r.pk: round(bpm, 2) for r, bpm in zip(by_date[day.date], day.ride_drifts_bpm, strict=True)}
        _publish_model(lease, athlete, sport, judged[-SCORED_DAYS:], by_date)
    _store(
        lease,
        RowChanges(athlete, DriftDay.objects.all(), days),
        [(row.pk, drifts_bpm.get(row.pk)) for row in rows if row.drift_bpm != drifts_bpm.get(row.pk)],
    )


def day_of(ride: Ride) -> DriftDay | None:
    local_date = ride.athlete.local_date(ride.start_time)
    return DriftDay.objects.filter(athlete=ride.athlete, sport=ride.sport, date=local_date).first()


def expected_bpm(day: DriftDay | None, samples: Samples) -> Floats:
    if day is None or "power_w" not in samples:
        return np.full(len(samples), np.nan)
    return heart_rate.expected_bpm(np.array(day.weights), samples)


def hours_still_needed(athlete: Athlete, sport: str = ModelledSport.CYCLING) -> int:
    scored = RideDrift.objects.filter(ride__athlete=athlete, ride__sport=sport).aggregate(s=Sum("scored_s", default=0))
    return max(math.ceil((MIN_LEARNT_S - scored["s"]) / 3600), 0)


def _scorable_rides(athlete: Athlete) -> QuerySet[Ride]:
    rides = Ride.objects.filter(athlete=athlete, sport__in=ModelledSport.values)
    return rides.filter(mean_hr_bpm__isnull=False, mean_power_w__isnull=False)


def _reduced(ride: Ride) -> RideDrift:
    sums = heart_rate.ride_sums(ride.samples())
    stored, scored_s = (sums.products.astype("<f8").tobytes(), sums.seconds) if sums else (b"", 0)
    return RideDrift(ride=ride, terms_version=heart_rate.TERMS_VERSION, sums=stored, scored_s=scored_s)


def _sums(row: RideDrift) -> heart_rate.RideSums:
    return heart_rate.RideSums(np.frombuffer(row.sums, "<f8").reshape(heart_rate.TERM_COUNT + 1, -1))


def _day_row(sport: str, day: Day) -> dict[str, Any]:
    normal_bpm = round(BAND_SDS * day.spread_bpm, 2)
    return {
        "sport": sport,
        "date": day.date,
        "drift_bpm": round(day.drift_bpm, 2),
        "low_bpm": -normal_bpm,
        "high_bpm": normal_bpm,
        "recent_drift_bpm": None if day.recent_drift_bpm is None else round(day.recent_drift_bpm, 2),
        "alert": day.alert,
        "band_bpm": round(BAND_SDS * day.residual_sd_bpm, 2),
        "weights": day.weights.round(4).tolist(),
    }


def _store(lease: Lease, days: RowChanges, ride_drifts_bpm: Sequence[tuple[int, float | None]]) -> None:
    if days or ride_drifts_bpm:
        with lease.commit():
            days.apply()
            updates = [RideDrift(pk=pk, drift_bpm=drift_bpm) for pk, drift_bpm in ride_drifts_bpm]
            RideDrift.objects.bulk_update(updates, ["drift_bpm"], batch_size=200)


def _publish_model(
    lease: Lease, athlete: Athlete, sport: str, latest: Sequence[Day], rows: Mapping[date, Sequence[RideDrift]]
) -> None:
    model = PersonalModel(athlete=athlete, kind=PersonalModel.Kind.DRIFT, sport=sport, in_use=True)
    if not latest:
        personal_models.withdraw(lease, model)
        return
    learnt = [(day, [(row.ride_id, row.ride_revision) for row in own]) for day, own in rows.items()]
    model.data_digest = personal_models.digest(heart_rate.TERMS_VERSION, learnt)
    if personal_models.is_current(model):
        return
    pairs = [(day, row.ride.samples()) for day in latest for row in rows[day.date]]
    model.error = fmean(heart_rate.error_bpm(day.weights, samples) for day, samples in pairs)
    model.baseline_error = fmean(heart_rate.error_bpm(day.baseline_weights, samples) for day, samples in pairs)
    model.baseline = "a straight line through power"
    model.scored_on = f"Mean absolute error on the last {len(latest)} riding days, each from earlier days only"
    personal_models.publish(lease, model)
