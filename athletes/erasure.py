"""Erasing an athlete: their rows at once, and their files in a job, which a crash cannot lose."""

from django.core.files.storage import default_storage

from athletes import services, staffing
from athletes.models import Athlete, Source
from athletes.sharing import members_with_access
from pulseline import files
from pulseline.database import drop_journal
from pulseline.jobs.events import record_each
from pulseline.jobs.models import Event, Job
from pulseline.jobs.queue import enqueue_once
from pulseline.jobs.running import Lease
from pulseline.teams import accounts, audit
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action, Invitation, Role, Token, User

ERASE_JOB = "erase"


def may_erase(actor: Actor, athlete: Athlete) -> bool:
    """A coach can undo adding someone, but not erase an athlete who has ever joined."""
    if actor.role == Role.COACH:
        return not audit.sign_ins_of(athlete.pk)
    return actor.is_owner or actor.is_athlete


@team_transaction()
def erase(by: audit.Agent, athlete: Athlete) -> None:
    """With their sign-in, and their account unless it is in another team."""
    services.reload(athlete)
    require(not isinstance(by, Actor) or may_erase(by, athlete))
    pk, members = athlete.pk, list(members_with_access(athlete.pk).filter(role=Role.ATHLETE))
    users = {*User.objects.filter(email__in=audit.sign_ins_of(pk)), *(member.user for member in members)}
    audit.record(by, Action.ERASED, athlete_ids=[pk])
    for member in members:
        staffing.end_membership(by, Action.REMOVED, member)
    audit.forget_athlete(pk)
    _leave_invitations(pk)
    for model in (Token, Job, Event):
        model.objects.filter(athlete_id=pk).delete()
    # Django would load every source to discard its files, which the job does.
    (sources := Source.objects.filter(athlete=athlete))._raw_delete(sources.db)
    record_each("athlete.deleted", [(pk, pk)], has_results=False)
    athlete.delete()
    for user in filter(accounts.is_unused, users):
        accounts.delete_account(user)
    enqueue_once(ERASE_JOB, athlete_id=pk)


def erase_files(lease: Lease) -> None:
    for name in lease.one_turn(files.contents(files.athlete_folder(lease.job.athlete_id))):
        default_storage.delete(name)
    if not lease.has_more:
        drop_journal()
        lease.held().delete()


def _leave_invitations(athlete_id: int) -> None:
    for invitation in Invitation.objects.all():
        if athlete_id in invitation.athlete_ids:
            invitation.athlete_ids.remove(athlete_id)
            (invitation.delete if invitation.role == Role.ATHLETE else invitation.save)()
