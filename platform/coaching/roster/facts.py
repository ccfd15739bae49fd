"""All that the roster knows of its athletes, read in a fixed number of queries and from recent days only."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Avg, Count, Max, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from athletes.models import Athlete, ModelledSport, Ride, Standing, Suggestion, Threshold, Upload
from coaching.models import Acknowledgement, CheckIn, Comment, Race
from coaching.planning.projection import planned_loads
from physiology.models import DriftDay
from pulseline.jobs.models import Status
from pulseline.jobs.queue import outstanding_jobs

RECENT_DAYS = 14
# Anything older than this says nothing about today.
LASTS_DAYS = 7
# Check-ins of the last three days are set against those of the four weeks before.
MORNINGS, USUAL_MORNINGS, MIN_USUAL_MORNINGS = 3, 28, 5
USUAL_VALUES = ("resting_hr_bpm", "hrv_ms")


class RecentRide(NamedTuple):
    date: date
    pk: int
    timer_s: int
    perceived_effort: int | None
    feel: int | None
    review_id: int | None


class Morning(NamedTuple):
    date: date
    sleep_h: float | None
    resting_hr_bpm: float | None
    hrv_ms: float | None
    ill: bool
    injured: bool
    resting: bool


@dataclass
class Facts:
    """Lists are oldest first."""

    athlete: Athlete
    today: date
    last_ride: date | None
    failed_upload_on: date | None
    ftp_given_on: date | None
    rides: list[RecentRide] = field(default_factory=list)
    standing: Standing | None = None
    planned: dict[date, float] = field(default_factory=dict)
    # The latest of each sport
    verdicts: list[DriftDay] = field(default_factory=list)
    mornings: list[Morning] = field(default_factory=list)
    usual: dict[str, float] = field(default_factory=dict)
    comments: list[Comment] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)
    race: Race | None = None
    acknowledgement: Acknowledgement | None = None
    working_on: set[str] = field(default_factory=set)
    has_failed_job: bool = False

    def is_recent(self, day: date | None, days: int = LASTS_DAYS) -> bool:
        return day is not None and (self.today - day).days <= days


def recent_rides(athlete_ids: Iterable[int]) -> QuerySet[Ride]:
    """A ride from a wrong clock must not stand in for today."""
    now = timezone.now()
    starts = (now - timedelta(days=RECENT_DAYS), now + timedelta(days=1))
    return Ride.objects.filter(athlete__in=athlete_ids, start_time__range=starts).order_by("start_time")


def gather(athletes: QuerySet[Athlete]) -> Sequence[Facts]:
    now = timezone.now()
    found = {athlete.pk: _facts(athlete, now) for athlete in _annotated(athletes, now)}

    def rows(model: Any, **filters: Any) -> Any:
        return model.objects.filter(athlete_id__in=list(found), **filters)

    def between(first_ago: int, last_ago: int = -1) -> tuple[date, date]:
        return now.date() - timedelta(days=first_ago), now.date() - timedelta(days=last_ago)

    for pk, start, *values in recent_rides(list(found)).values_list(
        "athlete_id", "start_time", *RecentRide._fields[1:-1], "review"
    ):
        found[pk].rides.append(RecentRide(start.astimezone(found[pk].athlete.zone).date(), *values))
    days = (
        rows(DriftDay, date__range=between(LASTS_DAYS + 1))
        .order_by("date")
        .values_list("athlete_id", "sport", "date", "pk")
    )
    latest = {(pk, sport): day_id for pk, sport, day, day_id in days if found[pk].is_recent(day)}
    for verdict in DriftDay.objects.filter(pk__in=latest.values()).order_by("date"):
        found[verdict.athlete_id].verdicts.append(verdict)
    mornings = rows(CheckIn, date__range=between(RECENT_DAYS + LASTS_DAYS)).order_by("date")
    for pk, *values in mornings.values_list("athlete_id", *Morning._fields):
        found[pk].mornings.append(Morning(*values))
    well = rows(CheckIn, date__range=between(USUAL_MORNINGS + MORNINGS, MORNINGS + 1), ill=False).order_by()
    summaries = (reduce(name) for name in USUAL_VALUES for reduce in (Avg, Count))
    for pk, *values in well.values_list("athlete_id").annotate(*summaries):
        means = zip(USUAL_VALUES, values[::2], values[1::2], strict=True)
        found[pk].usual = {name: mean for name, mean, count in means if count >= MIN_USUAL_MORNINGS}
    for pk, loads in planned_loads(list(found), *between(RECENT_DAYS)).items():
        found[pk].planned = loads
    for standing in rows(Standing):
        found[standing.athlete_id].standing = standing
    for comment in rows(Comment, is_waiting=True).order_by("pk"):
        found[comment.athlete_id].comments.append(comment)
    for suggestion in rows(Suggestion, decision=None, current_value__isnull=False):
        found[suggestion.athlete_id].suggestions.append(suggestion)
    for acknowledgement in rows(Acknowledgement):
        if acknowledgement.until >= (facts := found[acknowledgement.athlete_id]).today:
            facts.acknowledgement = acknowledgement
    for pk, race_id, day, name in rows(Race, date__gte=between(1)[0]).values_list("athlete_id", "pk", "date", "name"):
        if found[pk].race is None and day >= found[pk].today:
            found[pk].race = Race(pk=race_id, date=day, name=name)
    jobs = outstanding_jobs().filter(athlete_id__in=list(found))
    for pk, kind, status in jobs.values_list("athlete_id", "kind", "status"):
        found[pk].has_failed_job |= status == Status.FAILED
        found[pk].working_on |= set() if status == Status.FAILED else {kind}
    return list(found.values())


def _annotated(athletes: QuerySet[Athlete], now: datetime) -> Any:
    own = Q(athlete=OuterRef("pk"))
    rides = Ride.objects.filter(own, start_time__lte=now + timedelta(days=1))
    ftps = Threshold.objects.filter(own, sport=ModelledSport.CYCLING, ftp_w__isnull=False).order_by()
    return athletes.annotate(
        last_start=Subquery(rides.values("start_time")[:1]),
        upload_status=Subquery(Upload.objects.filter(own).values("job__status")[:1]),
        uploaded_at=Subquery(Upload.objects.filter(own).values("created_at")[:1]),
        ftp_given_on=Subquery(ftps.values("athlete").annotate(last=Max("date")).values("last")),
    )


def _facts(athlete: Any, now: datetime) -> Facts:
    return Facts(
        athlete,
        today=athlete.local_date(now),
        last_ride=athlete.last_start and athlete.local_date(athlete.last_start),
        failed_upload_on=athlete.local_date(athlete.uploaded_at) if athlete.upload_status == Status.FAILED else None,
        ftp_given_on=athlete.ftp_given_on,
    )
