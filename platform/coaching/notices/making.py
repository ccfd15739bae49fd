"""Who is told of what."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet
from django.utils import timezone

from athletes.access import active_athletes
from athletes.models import Athlete
from athletes.sharing import members_with_access
from coaching.models import Comment, Delivery, Notice, Preferences
from coaching.roster.acknowledging import forget_recoveries
from coaching.roster.entries import judge, roster
from coaching.roster.facts import gather
from coaching.roster.flags import Need
from pulseline.jobs.running import Lease
from pulseline.teams.access import Actor
from pulseline.teams.invitations import can_email
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Membership, Role
from pulseline.teams.scoping import all_teams, team_scope

# A figure that wavers around its limit raises one alert in this time.
NOT_REPEATED_FOR = timedelta(days=7)
KEPT_FOR = timedelta(days=90)
ROSTER_HOUR = 6


def tell_of_comment(comment: Comment) -> None:
    """A coach's comment goes to the athlete, and an athlete's to their coaches."""
    roles = (Role.OWNER, Role.COACH) if comment.from_athlete else (Role.ATHLETE,)
    for member in _watchers(comment.athlete_id).filter(role__in=roles):
        _tell(Preferences.of(member), Notice.Kind.COMMENT, athlete=comment.athlete, comment=comment)


def raise_alerts(lease: Lease) -> None:
    """Each member hears of a reason once, by their own rules."""
    for facts in gather(Athlete.objects.filter(pk=lease.job.athlete_id, archived=False)):
        forget_recoveries(lease, facts)
        for member in _watchers(facts.athlete.pk).exclude(role=Role.ATHLETE):
            preferences = Preferences.of(member)
            entry = judge(facts, preferences)
            told = Notice.objects.filter(membership=member, athlete=facts.athlete, kind=Notice.Kind.ALERT)
            fresh = Q(still_holds=True) | Q(created_at__gt=timezone.now() - NOT_REPEATED_FOR)
            known, ended = set(told.filter(fresh).values_list("key", flat=True)), told.exclude(key__in=entry.keys)
            new = [flag for flag in entry.flags if flag.is_open and flag.need != Need.COMMENT and flag.key not in known]
            if new or ended.filter(still_holds=True).exists():
                with lease.commit():
                    ended.update(still_holds=False)
                    for flag in new:
                        alert = {"key": flag.key, "text": f"{flag.need.label}. {flag.reason}", "still_holds": True}
                        _tell(preferences, Notice.Kind.ALERT, athlete=facts.athlete, **alert)


def announce_rosters() -> None:
    """Once on Monday, from the morning on, in the member's time zone, or else that of most of their athletes."""
    now = timezone.now()
    with all_teams():
        Notice.objects.filter(created_at__lt=now - KEPT_FOR, still_holds=False).delete()
        members = list(_active().exclude(role=Role.ATHLETE))
    for member in members:
        with team_scope(member.team_id):
            _announce_roster(member, now)


def _announce_roster(member: Membership, now: datetime) -> None:
    for zone, _ in Counter(active_athletes(Actor(member)).values_list("time_zone", flat=True)).most_common(1):
        local, preferences = now.astimezone(ZoneInfo(member.user.time_zone or zone)), Preferences.of(member)
        sent = Notice.objects.filter(membership=member, kind=Notice.Kind.ROSTER, key=(key := str(local.date())))
        if local.weekday() or local.hour < ROSTER_HOUR or preferences.monday_roster == Delivery.OFF or sent.exists():
            return
        entries = roster(Actor(member))
        text = f"Needing attention: {sum(entry.needs_attention for entry in entries)} of {len(entries)}."
        with team_transaction():
            if not sent.exists():
                _tell(preferences, Notice.Kind.ROSTER, key=key, text=text)


def _active() -> QuerySet[Membership]:
    return Membership.objects.filter(user__is_active=True, team__is_suspended=False).select_related("team", "user")


def _watchers(athlete_id: int) -> QuerySet[Membership]:
    return members_with_access(athlete_id).filter(user__is_active=True)


def _tell(preferences: Preferences, kind: Notice.Kind, **values: Any) -> None:
    member, delivery = preferences.membership, getattr(preferences, kind)
    if delivery != Delivery.OFF:
        by_email = delivery == Delivery.EMAIL and can_email(member.team)
        Notice.objects.create(membership=member, kind=kind, email_due_at=timezone.now() if by_email else None, **values)
