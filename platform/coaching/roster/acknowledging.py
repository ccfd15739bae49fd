"""Taking an athlete off the list of those who need attention."""

from collections.abc import Collection
from datetime import date, timedelta

from django.core.exceptions import ValidationError

from athletes import services
from athletes.models import Athlete
from coaching.models import Acknowledgement, Comment
from coaching.roster.entries import entry_of
from coaching.roster.flags import Need
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction

# A reason that outlasts this comes back.
QUIET_FOR, LONGEST_SNOOZE = timedelta(days=7), timedelta(days=366)


def acknowledge(
    actor: Actor,
    athlete: Athlete,
    keys: Collection[str] | None = None,
    snoozed_until: date | None = None,
    note: str | None = None,
) -> None:
    """`keys` are the reasons that the coach saw, so that one that arrived meanwhile stays open. By default, all."""
    require(actor.coaches)
    entry = entry_of(actor, athlete)
    today = entry.facts.today
    if snoozed_until and not today <= snoozed_until <= today + LONGEST_SNOOZE:
        raise ValidationError({"snoozed_until": "Give a day from today to a year ahead."})
    seen = [flag for flag in entry.flags if flag.need.asks_attention and (keys is None or flag.key in keys)]
    with team_transaction():
        row = Acknowledgement.objects.filter(athlete=athlete).first() or Acknowledgement(athlete=athlete, until=today)
        if row.until < today:
            row.keys, row.note = [], ""
        # Another coach's rules may show reasons that this one's do not.
        row.keys = sorted({*row.keys, *(flag.key for flag in seen if flag.need != Need.COMMENT)})
        row.snoozed_until, row.note = snoozed_until or entry.snoozed_until, row.note if note is None else note
        row.until = snoozed_until or max(today + QUIET_FOR, row.snoozed_until or today)
        services.save(row)
        for last_id in (flag.subject for flag in seen if flag.need == Need.COMMENT):
            Comment.objects.filter(athlete=athlete, is_waiting=True, pk__lte=last_id).update(is_waiting=False)


def reopen(actor: Actor, athlete: Athlete) -> None:
    require(actor.coaches)
    for row in Acknowledgement.objects.filter(athlete=athlete):
        services.delete(row)
