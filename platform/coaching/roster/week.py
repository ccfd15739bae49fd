"""An athlete's last seven days, and whether an empty day is rest or missing data."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import TextChoices

from coaching.planning.projection import MIN_PLANNED_DAYS, USUAL_DAYS
from coaching.roster.facts import RECENT_DAYS, Facts


class Sync(TextChoices):
    CURRENT = "current"
    RESTING = "resting", "known rest"
    MISSING = "missing", "not syncing?"
    FAILED = "failed", "upload failed"
    NEVER = "never", "none yet"


@dataclass(frozen=True)
class Week:
    """It ends today after a ride, and otherwise yesterday. What missing data would falsify is None."""

    sync: Sync
    until: date
    # None for a day since the last ride that nobody has called a rest day
    daily_loads: list[float | None]
    timer_s: int | None = None
    load: float | None = None
    target_load: float | None = None
    target_is_planned: bool = False
    fitness: float | None = None
    form: float | None = None
    ramp: float | None = None
    is_settling: bool = False

    @property
    def target_pct(self) -> int | None:
        return round(100 * self.load / self.target_load) if self.target_load and self.load is not None else None


def week_of(facts: Facts, silent_after_days: int) -> Week:
    today, standing, unknown = facts.today, facts.standing, _unknown_days(facts)
    sync, until = _sync(facts, len(unknown), silent_after_days), today - timedelta(days=facts.last_ride != today)
    days = [until - timedelta(days=ago) for ago in range(6, -1, -1)]
    if standing is None or standing.since > today:
        return Week(sync, until, [None] * len(days))
    loads = standing.loads_until(today)
    past = loads[: len(loads) - (until < today)].tolist()
    done, before = [*[0.0] * 7, *past][-7:], past[-7 - USUAL_DAYS : -7]
    daily_loads = [None if day in unknown else load for day, load in zip(days, done, strict=True)]
    if len(unknown) > silent_after_days and sync != Sync.RESTING:
        return Week(sync, until, daily_loads)
    planned, curves = [facts.planned[day] for day in days if day in facts.planned], standing.curves(loads)
    is_planned, usual = len(planned) >= MIN_PLANNED_DAYS, 7 * sum(before) / USUAL_DAYS
    return Week(
        sync,
        until,
        daily_loads,
        timer_s=sum(ride.timer_s for ride in facts.rides if days[0] <= ride.date <= until),
        load=round(sum(done), 1),
        target_load=round(sum(planned), 1) if is_planned else round(usual, 1) if len(before) == USUAL_DAYS else None,
        target_is_planned=is_planned,
        fitness=round(float(curves.fitness[-1]), 1),
        form=round(float(curves.form[-1]), 1),
        ramp=round(float(curves.ramp[-1]), 1),
        is_settling=today < standing.settled_on,
    )


def _unknown_days(facts: Facts) -> set[date]:
    empty_days = min((facts.today - facts.last_ride).days, RECENT_DAYS) if facts.last_ride else RECENT_DAYS
    rest = {day for day, load in facts.planned.items() if not load}
    rest |= {morning.date for morning in facts.mornings if morning.resting or morning.ill or morning.injured}
    return {facts.today - timedelta(days=ago) for ago in range(empty_days)} - rest


def _sync(facts: Facts, unknown_days: int, silent_after_days: int) -> Sync:
    if facts.is_recent(facts.failed_upload_on):
        return Sync.FAILED
    if facts.last_ride is None:
        return Sync.NEVER
    if facts.is_recent(facts.last_ride, silent_after_days):
        return Sync.CURRENT
    is_laid_up = any((last.ill or last.injured) and facts.is_recent(last.date) for last in facts.mornings[-1:])
    return Sync.RESTING if is_laid_up or unknown_days <= silent_after_days else Sync.MISSING
