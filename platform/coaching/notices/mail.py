"""Sending notices by email, as plain text. What is due for one person goes out together."""

import logging
from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from coaching.models import Delivery, Notice, Preferences
from coaching.notices.inbox import notices_of
from coaching.roster.entries import Entry, roster
from physiology.drift.sentences import signed
from pulseline.teams.access import Actor
from pulseline.teams.models import Membership
from pulseline.teams.scoping import all_teams, team_scope

RETRY_AFTER, GIVE_UP_AFTER = timedelta(minutes=15), timedelta(days=2)

logger = logging.getLogger(__name__)


def send_due() -> None:
    now = timezone.now()
    with all_teams():
        due = Notice.objects.filter(email_due_at__lte=now)
        due.filter(created_at__lt=now - GIVE_UP_AFTER).update(email_due_at=None)
        waiting = Membership.objects.filter(pk__in=due.values("membership"), team__is_suspended=False)
        members = list(waiting.select_related("team", "user"))
    for member in members:
        with team_scope(member.team_id):
            own, retry_at = Notice.objects.filter(membership=member), timezone.now() + RETRY_AFTER
            # The new time is the claim: a second worker finds nothing due, and a killed one's notices come due again.
            own.filter(email_due_at__lte=now).update(email_due_at=retry_at)
            try:
                _send(member, notices_of(Actor(member)).filter(email_due_at=retry_at, is_read=False).reverse())
            except OSError:
                logger.exception("Notices for member %s were not sent, and will be tried again.", member.pk)
            else:
                own.filter(email_due_at=retry_at).update(email_due_at=None)


def _send(member: Membership, claimed: Iterable[Notice]) -> None:
    preferences = Preferences.of(member)
    wanted = [notice for notice in claimed if getattr(preferences, notice.kind) == Delivery.EMAIL]
    if not (wanted and member.user.is_active):
        return
    parts = [f"{notice.title}\n{notice.body}\n{_link(notice.path)}".strip() for notice in wanted]
    if has_roster := any(notice.kind == Notice.Kind.ROSTER for notice in wanted):
        parts += ["\n".join(_lines(entry)) for entry in roster(Actor(member))]
    topic = "Monday roster" if has_roster else wanted[0].title if len(wanted) == 1 else f"{len(wanted)} notices"
    footer = f"-- \n{member.team}. To switch these emails off, open Settings. {_link('/settings/')}"
    send_mail(" ".join(f"Pulseline: {topic}".split()), "\n\n".join([*parts, footer]), None, [member.user.email])


def _lines(entry: Entry) -> Iterator[str]:
    week, race = entry.week, entry.facts.race
    yield f"{'! ' * entry.needs_attention}{entry.athlete}{' (simulated)' * entry.athlete.simulated}"
    for flag in entry.flags:
        yield f"  {flag.need.label}{' (acknowledged)' * flag.is_acknowledged}. {flag.reason}"
    if week.timer_s is not None and week.form is not None:
        yield f"  Seven days: {week.timer_s / 3600:.1f} hours, load {week.load:.0f}. Form {signed(week.form)}."
    if race:
        yield f"  Next race: {race.name}, {race.date}."


def _link(path: str) -> str:
    return settings.PUBLIC_URL and settings.PUBLIC_URL + path
