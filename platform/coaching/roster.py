"""Who needs attention today, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum
from statistics import fmean

from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.utils import timezone

from athletes.models import Athlete, Ride
from physiology.methods.drift import ALERT_DAYS
from physiology.models import DriftDay
from pulseline.jobs.queue import count_outstanding

SILENT_AFTER_DAYS = 4
SHOWN_DAYS = 28
# An alert older than this says nothing about today.
ALERT_LASTS_DAYS = 7
TREND_BPM = -4
TREND_MIN_DAYS = 8


class Need(IntEnum):
    """Most urgent first."""

    HIGH = 1
    LOW = 2
    FAILED = 3
    SILENT = 4
    FITTER = 5
    WAITING = 6
    NORMAL = 7

    @property
    def label(self) -> str:
        labels = ("High heart rate", "Low heart rate", "Job failed", "No data", "Getting fitter", "Waiting", "Normal")
        return labels[self - 1]


@dataclass(frozen=True)
class DayDrift:
    date: date
    sport: str
    drift_bpm: float
    high_bpm: float
    recent_drift_bpm: float | None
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
    for athlete_id, *values in recent.order_by("date").values_list("athlete_id", *DayDrift.__dataclass_fields__):
        days[athlete_id].append(DayDrift(*values))
    jobs, entries = count_outstanding(ids), []
    for athlete in found:
        last_ride = athlete.last_start and athlete.local_date(athlete.last_start)
        pending, failed = jobs[athlete.pk]
        need, reason = _judge(athlete.local_date(), last_ride, days[athlete.pk], pending, failed)
        entries.append(Entry(athlete, need, reason, last_ride, athlete.week_s or 0, days[athlete.pk], pending > failed))
    return sorted(entries, key=lambda entry: (entry.need, entry.athlete.name.casefold()))


def _judge(
    today: date, last_ride: date | None, days: Sequence[DayDrift], pending: int, failed: int
) -> tuple[Need, str]:
    latest_by_sport = {day.sport: day for day in days if (today - day.date).days <= ALERT_LASTS_DAYS}
    if alerts := [day for day in latest_by_sport.values() if day.alert]:
        return min(map(_alert_reason, alerts))
    if failed:
        return Need.FAILED, "Some results are out of date because a job failed."
    if pending and not days:
        return Need.WAITING, "Results are on their way."
    if last_ride is None:
        return Need.WAITING, "No rides yet."
    if (silent_days := (today - last_ride).days) > SILENT_AFTER_DAYS:
        return Need.SILENT, f"No ride has arrived for {silent_days} days: resting, or no longer syncing?"
    if not latest_by_sport:
        return Need.WAITING, "No recent drift: it needs five hours of earlier rides with power and heart rate."
    if len(days) >= TREND_MIN_DAYS and (trend_bpm := fmean(day.drift_bpm for day in days)) <= TREND_BPM:
        return Need.FITTER, f"The same work has cost {-trend_bpm:.0f} bpm less than it used to, over four weeks."
    return Need.NORMAL, "No sustained change in heart rate for the work done."


def _alert_reason(day: DayDrift) -> tuple[Need, str]:
    need, side = (Need.HIGH, "above") if day.alert == DriftDay.Alert.HIGH else (Need.LOW, "below")
    advice = "Ask about illness, heat and sleep." if need == Need.HIGH else "Fitter, or overreached? Ask how it felt."
    return need, (
        f"For the work done, heart rate was {abs(day.recent_drift_bpm or 0):.0f} bpm {side} normal over the last "
        f"{ALERT_DAYS} {day.sport} days (usually within ±{day.high_bpm:.0f}). {advice}"
    )
