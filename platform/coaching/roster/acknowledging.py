"""Taking an athlete off the list of those who need attention."""

from collections.abc import Collection
from datetime import date, timedelta

from django.core.exceptions import ValidationError

from athletes import services
from athletes.models import Athlete
from coaching.models import Acknowledgement, Comment, Preferences
from coaching.roster.entries import entry_of, judge
from coaching.roster.facts import Facts
from coaching.roster.flags import Need
from pulseline.jobs.running import Lease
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
        row.note = (row.note if row.until >= today else "") if note is None else note
        row.snoozed_until = snoozed_until or entry.snoozed_until
        row.until = snoozed_until or max(today + QUIET_FOR, row.snoozed_until or today)
        # Another coach's rules may show reasons that this one's do not.
        kept = {key: min(last, row.until.isoformat()) for key, last in row.keys_on(today).items()}
        row.keys = kept | {flag.key: row.until.isoformat() for flag in seen if flag.need != Need.COMMENT}
        services.save(row)
        for last_id in (flag.subject for flag in seen if flag.need == Need.COMMENT):
            Comment.objects.filter(athlete=athlete, is_waiting=True, pk__lte=last_id).update(is_waiting=False)


def reopen(actor: Actor, athlete: Athlete) -> None:
    require(actor.coaches)
    for row in Acknowledgement.objects.filter(athlete=athlete):
        services.delete(row)


def forget_recoveries(lease: Lease, facts: Facts) -> None:
    """The next illness or injury is news again, even within a snooze."""
    if facts.acknowledgement is None:
        return
    ended = {Need.ILL.slug, Need.INJURED.slug} - set(judge(facts, Preferences()).keys)
    if ended & facts.acknowledgement.keys.keys():
        with lease.commit():
            for row in Acknowledgement.objects.filter(athlete=facts.athlete):
                row.keys = {key: last for key, last in row.keys.items() if key not in ended}
                row.save()
