"""Keeping an athlete's drift up to date."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from django.db.models import QuerySet

from athletes.computed_rows import RowChanges
from athletes.models import Athlete, ModelledSport, Ride
from physiology import personal_models
from physiology.drift import live
from physiology.drift.baselines import earlier_published_sums, exercise_spans_s
from physiology.drift.rows import drift_row, learnt_row, rounded
from physiology.methods.drift.conditions import Conditions, mean_temperature_c, warmth
from physiology.methods.drift.days import Day, Outing, judge_days
from physiology.methods.drift.evaluation import error_and_coverage
from physiology.methods.drift.published import published_fit, published_sums
from physiology.methods.drift.sums import SUMS_VERSION, RideSums, ride_sums, scored_rows
from physiology.methods.drift.terms import FORMULA
from physiology.methods.drift.trend import changes
from physiology.models import DriftDay, LearntDay, PersonalModel, RideDrift
from pulseline.jobs.running import Lease

# Raise it when the same sums would give other results, so that stored days are judged again.
METHOD_VERSION = 1
SCORED_DAYS = 10


class Reduced(NamedTuple):
    """All that a ride's part in the results depends on. Its sums change only with `pk`."""

    pk: int
    ride_id: int
    date: date
    conditions: Conditions
    power_meter: str
    perceived_effort: int | None
    weighted_power_w: float


def update_drift(lease: Lease) -> None:
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    RideDrift.keep_only(lease, _scorable_rides(athlete))
    RideDrift.compute_for(lease, _scorable_rides(athlete).exclude(drift__sums_version=SUMS_VERSION), _reduce)
    if lease.has_more:
        return
    live.forget_ended(lease)
    spans_s = exercise_spans_s(Ride.objects.filter(athlete=athlete))
    scored = RideDrift.objects.filter(ride__athlete=athlete, sums_version=SUMS_VERSION).exclude(sums=b"")
    for sport in ModelledSport.values:
        rows = scored.filter(ride__sport=sport)
        rides = _reduced_rides(athlete, rows, spans_s)
        model = PersonalModel(athlete=athlete, kind=PersonalModel.Kind.DRIFT, sport=sport, in_use=True)
        model.data_digest = personal_models.digest(METHOD_VERSION, rides)
        if not personal_models.is_current(model):
            _judge(lease, model, rows, rides)


def _scorable_rides(athlete: Athlete) -> QuerySet[Ride]:
    rides = Ride.objects.filter(athlete=athlete, sport__in=ModelledSport.values)
    return rides.filter(mean_hr_bpm__isnull=False, mean_power_w__isnull=False)


def _reduce(ride: Ride) -> RideDrift:
    samples, row = ride.samples(), RideDrift(ride=ride, sums_version=SUMS_VERSION)
    if sums := ride_sums(samples, scored := scored_rows(samples)):
        row.sums, row.published_sums = sums.dump(), published_sums(samples, scored).astype("<f8").tobytes()
        row.temperature_c = mean_temperature_c(samples)
    return row


def _reduced_rides(
    athlete: Athlete, rows: QuerySet[RideDrift], spans_s: Sequence[tuple[float, float]]
) -> list[Reduced]:
    of_ride = (f"ride__{name}" for name in ("start_time", "indoor", "power_meter", "perceived_effort"))
    found = rows.order_by("ride__start_time", "ride_id").values_list(
        "pk", "ride_id", "temperature_c", *of_ride, "ride__weighted_power_w"
    )
    return [
        Reduced(
            pk,
            ride_id,
            athlete.local_date(start),
            Conditions(warmth(start.timestamp(), spans_s), temperature_c, indoor),
            meter.casefold(),
            effort,
            weighted_w or 0.0,
        )
        for pk, ride_id, temperature_c, start, indoor, meter, effort, weighted_w in found
    ]


def _judge(lease: Lease, model: PersonalModel, rows: QuerySet[RideDrift], rides: Sequence[Reduced]) -> None:
    stored = {pk: (bytes(sums), drift_bpm) for pk, sums, drift_bpm in rows.values_list("pk", "sums", "drift_bpm")}
    by_date, history = defaultdict(list), defaultdict(list)
    # A ride that was deleted or edited a moment ago makes the job run again.
    for ride in (ride for ride in rides if ride.pk in stored):
        by_date[ride.date].append(ride)
        history[ride.date].append(Outing(RideSums.load(stored[ride.pk][0]), *ride[3:]))
    days, drifts_bpm = judge_days(history), dict.fromkeys(stored)
    for day in days:
        drifts_bpm |= {ride.pk: rounded(bpm) for ride, bpm in zip(by_date[day.date], day.ride_drifts_bpm, strict=True)}
    athlete, sport = model.athlete, {"sport": model.sport}
    trends = {day.date: change for day, change in zip(days, changes(days), strict=True)}
    judged = [drift_row(day.verdict, trends) for day in days if day.verdict]
    tables = [
        RowChanges(athlete, DriftDay.objects.filter(**sport), [row | sport for row in judged]),
        RowChanges(athlete, LearntDay.objects.filter(**sport), [learnt_row(day) | sport for day in days]),
    ]
    moved = {pk: drift_bpm for pk, drift_bpm in drifts_bpm.items() if drift_bpm != stored[pk][1]}
    if judged:
        _score(model, days[-1 - min(len(judged), SCORED_DAYS) :], by_date)
    if judged or moved or any(tables):
        # The digest vouches for the rows, so they are stored together.
        with lease.commit():
            for table in tables:
                table.apply()
            RideDrift.objects.bulk_update(
                [RideDrift(pk=pk, drift_bpm=drift_bpm) for pk, drift_bpm in moved.items()], ["drift_bpm"], 200
            )
            (personal_models.publish if judged else personal_models.withdraw)(lease, model)


def _score(model: PersonalModel, days: Sequence[Day], by_date: dict[date, list[Reduced]]) -> None:
    """Each day after the first, with what the days before it had taught."""
    rides = Ride.objects.in_bulk([ride.ride_id for day in days[1:] for ride in by_date[day.date]])
    sums, errors_bpm = earlier_published_sums(model.athlete, model.sport, days[1].date), []
    for before, day in pairwise(days):
        formula = published_fit(FORMULA, sums)
        for ride, drift_bpm in zip(by_date[day.date], day.ride_drifts_bpm, strict=True):
            if drift_bpm is None or ride.ride_id not in rides:
                continue
            scored = scored_rows(samples := rides[ride.ride_id].samples())
            fits = (before.after.model.fit(ride.conditions.warmth), formula)
            errors_bpm += [[error_and_coverage(fit, samples, scored)[0] for fit in fits]] if len(scored) else []
            sums = sums + published_sums(samples, scored)
    if errors_bpm:
        model.error, model.baseline_error = (fmean(column) for column in zip(*errors_bpm, strict=True))
    model.baseline = "the published 16-term formula"
    model.scored_on = f"Mean absolute error on the last {len(days) - 1} riding days, each from earlier days only"
