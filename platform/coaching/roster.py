"""Who needs attention today, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import IntegerChoices, OuterRef, QuerySet, Subquery, Sum
from django.utils import timezone

from athletes.models import Athlete, Ride
from physiology.drift import sentences
from physiology.models import DriftDay
from pulseline.jobs.queue import count_outstanding

SILENT_AFTER_DAYS = 4
SHOWN_DAYS = 28
# An alert older than this says nothing about today.
ALERT_LASTS_DAYS = 7


class Need(IntegerChoices):
    """Most urgent first."""

    HIGH = 1, "High heart rate"
    OVERREACHED = 2, "Low but hard"
    LOW = 3, "Low heart rate"
    FAILED = 4, "Job failed"
    SILENT = 5, "No data"
    METER = 6, "New power meter"
    RISING = 7, "Slowly rising"
    FITTER = 8, "Getting fitter"
    VARIABLE = 9, "Too variable"
    WAITING = 10, "Waiting"
    NORMAL = 11, "Normal"


class DayDrift(NamedTuple):
    pk: int
    date: date
    sport: str
    drift_bpm: float
    low_bpm: float
    high_bpm: float
    alert: str | None


@dataclass(frozen=True)
class Entry:
    athlete: Athlete
    need: Need
    reason: str
    last_ride: date | None
    week_s: int
    days: Sequence[DayDrift]
    is_busy: bool

    @property
    def needs_attention(self) -> bool:
        return self.need <= Need.SILENT


def roster(athletes: QuerySet[Athlete]) -> list[Entry]:
    now, rides = timezone.now(), Ride.objects.filter(athlete=OuterRef("pk"))
    week = rides.filter(start_time__range=(now - timedelta(days=7), now)).order_by().values("athlete")
    found = list(
        athletes.annotate(
            last_start=Subquery(rides.filter(start_time__lte=now + timedelta(days=1)).values("start_time")[:1]),
            week_s=Subquery(week.annotate(total_s=Sum("timer_s")).values("total_s")),
        )
    )
    ids, days = [athlete.pk for athlete in found], defaultdict(list)
    # A ride from a wrong clock must not stand in for today.
    shown = (now.date() - timedelta(days=SHOWN_DAYS - 1), now.date() + timedelta(days=1))
    recent = DriftDay.objects.filter(athlete_id__in=ids, date__range=shown)
    for athlete_id, *values in recent.order_by("date").values_list("athlete_id", *DayDrift._fields):
        days[athlete_id].append(DayDrift(*values))
    latest = {athlete.pk: _latest_ids(athlete.local_date(), days[athlete.pk]) for athlete in found}
    verdicts = DriftDay.objects.in_bulk([pk for pks in latest.values() for pk in pks])
    jobs, entries = count_outstanding(ids), []
    for athlete in found:
        last_ride = athlete.last_start and athlete.local_date(athlete.last_start)
        pending, failed = jobs[athlete.pk]
        by_sport = (by_drift(verdicts[pk]) for pk in latest[athlete.pk] if pk in verdicts)
        drift = min(by_sport, key=lambda found: (found[0] == Need.WAITING, found), default=None)
        need, reason = _judge(athlete.local_date(), last_ride, drift, pending > 0 and not days[athlete.pk], failed)
        entries.append(Entry(athlete, need, reason, last_ride, athlete.week_s or 0, days[athlete.pk], pending > failed))
    return sorted(entries, key=lambda entry: (entry.need, entry.athlete.name.casefold()))


def _latest_ids(today: date, days: Sequence[DayDrift]) -> list[int]:
    return list({day.sport: day.pk for day in days if (today - day.date).days <= ALERT_LASTS_DAYS}.values())


def _judge(
    today: date, last_ride: date | None, drift: tuple[Need, str] | None, is_pending: bool, failed: int
) -> tuple[Need, str]:
    if drift and drift[0] < Need.FAILED:
        return drift
    if failed:
        return Need.FAILED, "Some results are out of date because a job failed."
    if is_pending:
        return Need.WAITING, "Results are on their way."
    if last_ride is None:
        return Need.WAITING, "No rides yet."
    if (silent_days := (today - last_ride).days) > SILENT_AFTER_DAYS:
        return Need.SILENT, f"No ride has arrived for {silent_days} days: resting, or no longer syncing?"
    return drift or (Need.WAITING, "No recent drift: it needs power and heart rate, and five hours of both to learn.")


def by_drift(day: DriftDay) -> tuple[Need, str]:
    if day.alert == DriftDay.Alert.HIGH:
        return Need.HIGH, sentences.alert(day)
    if day.alert and not sentences.is_probably_fitness(day):
        return Need.OVERREACHED if day.felt_hard else Need.LOW, sentences.alert(day)
    if day.meter_changed_on:
        return Need.METER, sentences.meter_step(day)
    if day.alert:
        return Need.FITTER, sentences.alert(day)
    if day.is_trend_clear and (day.trend_bpm or 0) > 0:
        return Need.RISING, sentences.trend(day)
    if day.is_trend_clear and not day.felt_hard:
        return Need.FITTER, sentences.trend(day)
    if day.is_too_variable:
        return Need.VARIABLE, sentences.too_variable(day)
    if day.recent_drift_bpm is None:
        return Need.WAITING, "An alert needs three riding days with a drift within three weeks."
    return Need.NORMAL, sentences.trend(day) if day.is_trend_clear else "No sustained change in heart rate."
