"""Members' roles together with the athletes assigned to them."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from athletes.models import Assignment, Athlete, Revocation
from pulseline.jobs.queue import outstanding_jobs
from pulseline.teams import audit, invitations
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action, Invitation, Membership, Role, User
from pulseline.teams.scoping import all_teams


def members() -> QuerySet[Membership]:
    return Membership.objects.select_related("user").prefetch_related("assignments").order_by("pk")


def assigned_ids(membership: Membership) -> list[int]:
    return sorted(assignment.athlete_id for assignment in membership.assignments.all())


def revoked_ids(user: User) -> set[int]:
    return set(Revocation.objects.filter(email=user.email).values_list("athlete_id", flat=True))


def require_owner(by: audit.Agent) -> None:
    """Or an operator. Read again within the transaction, since the asker may just have been demoted."""
    if isinstance(by, Actor):
        require(by.is_owner and Membership.objects.filter(pk=by.membership.pk, role=Role.OWNER).exists())


@team_transaction()
def add_member(by: audit.Agent, membership: Membership, athlete_ids: Collection[int] = ()) -> None:
    """`by` is whoever let them in."""
    membership.save()
    audit.record(by, Action.JOINED, membership)
    _assign(by, membership, set(athlete_ids) - revoked_ids(membership.user))


@team_transaction()
def change_member(by: audit.Agent, membership: Membership, *, role: str, athlete_ids: Collection[int]) -> None:
    require_owner(by)
    earlier_role = get_object_or_404(Membership, pk=membership.pk).role
    validate_assignment(role, athlete_ids)
    if role != Role.OWNER:
        keep_an_owner(without=[membership])
        if barred := Athlete.objects.filter(pk__in=revoked_ids(membership.user).intersection(athlete_ids)).first():
            raise ValidationError(
                {"athlete_ids": f"{barred} has revoked this person’s access, and alone can restore it."}
            )
        # They know the links that they made, and could use one to come back.
        invitations.end(by, Invitation.objects.filter(invited_by=membership))
    if role != earlier_role:
        if Role.ATHLETE in (role, earlier_role):
            membership.role = earlier_role
            _assign(by, membership, ())
        membership.role = role
        membership.save(update_fields=["role"])
        audit.record(by, Action.CHANGED_ROLE, membership, earlier_role=earlier_role)
    _assign(by, membership, athlete_ids)


@team_transaction()
def transfer_ownership(actor: Actor, to: Membership) -> None:
    """The owner becomes a coach, of every athlete who has not revoked their access."""
    if to == actor.membership or to.role == Role.ATHLETE:
        raise ValidationError("Choose a coach, an analyst or another owner.")
    change_member(actor, to, role=Role.OWNER, athlete_ids=())
    own, every = Membership.objects.get(pk=actor.membership.pk), set(Athlete.objects.values_list("pk", flat=True))
    change_member(actor, own, role=Role.COACH, athlete_ids=every - revoked_ids(own.user))


@team_transaction()
def remove_member(by: audit.Agent, membership: Membership) -> None:
    require_owner(by)
    end_membership(by, Action.REMOVED, membership)


@team_transaction()
def leave(actor: Actor) -> None:
    """The last member of a team without athletes takes it with them."""
    require(actor.is_the_member)
    if is_alone():
        with all_teams():
            actor.membership.team.delete()
    else:
        end_membership(actor, Action.LEFT, actor.membership)


def is_alone() -> bool:
    return Membership.objects.count() == 1 and not (Athlete.objects.exists() or outstanding_jobs().exists())


def end_membership(by: audit.Agent, action: Action, membership: Membership) -> None:
    """Every request looks the membership up, so their sign-ins and tokens for this team end with it."""
    membership = get_object_or_404(Membership, pk=membership.pk)
    keep_an_owner(without=[membership])
    _assign(by, membership, ())
    invitations.end(by, Invitation.objects.filter(invited_by=membership))
    audit.record(by, action, membership)
    membership.delete()


def validate_assignment(role: str, athlete_ids: Collection[int]) -> None:
    if not set(athlete_ids) <= set(Athlete.objects.values_list("pk", flat=True)):
        raise ValidationError({"athlete_ids": "One of these athletes is not in the team."})
    if role == Role.ATHLETE and len(set(athlete_ids)) != 1:
        raise ValidationError({"athlete_ids": "Choose the one athlete who this person is."})


def keep_an_owner(*, without: Collection[Membership]) -> None:
    if (owners := set(Membership.objects.filter(role=Role.OWNER))) and owners <= set(without):
        raise ValidationError("A team needs an owner. Make someone else an owner first.")


def _assign(by: audit.Agent, membership: Membership, athlete_ids: Collection[int]) -> None:
    """An owner needs no assignment."""
    stored = Assignment.objects.filter(membership=membership)
    before = set(stored.values_list("athlete_id", flat=True))
    wanted = Athlete.objects.in_bulk([] if membership.role == Role.OWNER else athlete_ids)
    gained, lost = sorted(wanted.keys() - before), sorted(before - wanted.keys())
    stored.filter(athlete_id__in=lost).delete()
    Assignment.objects.bulk_create(Assignment(membership=membership, athlete=wanted[pk]) for pk in gained)
    if membership.role != Role.OWNER:
        audit.record(by, Action.GAVE_ACCESS, membership, gained)
        audit.record(by, Action.ENDED_ACCESS, membership, lost)
