"""Members' roles together with the athletes assigned to them."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from athletes.models import Assignment, Athlete
from pulseline.teams import services as teams
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Invitation, Membership, Role, User


def members() -> QuerySet[Membership]:
    return Membership.objects.select_related("user").prefetch_related("assignments").order_by("pk")


def assigned_ids(membership: Membership) -> list[int]:
    return sorted(assignment.athlete_id for assignment in membership.assignments.all())


@team_transaction()
def change_member(membership: Membership, *, role: str, athlete_ids: Sequence[int]) -> None:
    _validate(role, athlete_ids)
    if role != Role.OWNER:
        teams.keep_an_owner(without=membership)
        Invitation.objects.filter(invited_by=membership).delete()
    membership.role = role
    membership.save(update_fields=["role"])
    _assign(membership, athlete_ids)


def invite(invited_by: Membership, *, email: str, role: str, athlete_ids: Sequence[int]) -> tuple[Invitation, str]:
    _validate(role, athlete_ids)
    return teams.create_invitation(invited_by, email=email, role=role, athlete_ids=athlete_ids)


@team_transaction()
def accept(invitation: Invitation, *, user: User | None, password: str = "") -> Membership:
    """Join as `user`, or as a new account with this password."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise ValidationError("This invitation has already been used.")
    user = user or User.objects.create_user(invitation.email, password, joined_by_invitation=True)
    membership, created = Membership.objects.get_or_create(user=user, defaults={"role": invitation.role})
    if created:
        _assign(membership, invitation.athlete_ids)
    return membership


def _validate(role: str, athlete_ids: Sequence[int]) -> None:
    if not set(athlete_ids) <= set(Athlete.objects.values_list("pk", flat=True)):
        raise ValidationError({"athlete_ids": "One of these athletes is not in the team."})
    if role == Role.ATHLETE and len(athlete_ids) != 1:
        raise ValidationError({"athlete_ids": "Choose the one athlete who this person is."})


def _assign(membership: Membership, athlete_ids: Sequence[int]) -> None:
    Assignment.objects.filter(membership=membership).delete()
    athletes = Athlete.objects.filter(pk__in=athlete_ids)
    Assignment.objects.bulk_create(Assignment(membership=membership, athlete=athlete) for athlete in athletes)
