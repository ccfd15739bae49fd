"""Who has access to an athlete, and the athlete's say in it."""

from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from athletes.models import Assignment, Athlete, Revocation
from pulseline.teams import audit
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action, Membership, Role, Token, User
from pulseline.teams.tokens import working_tokens

REVOCABLE = (Role.COACH, Role.ANALYST)


class Access(NamedTuple):
    user: User
    # None for someone who has left
    role: str | None
    is_revoked: bool = False

    @property
    def is_revocable(self) -> bool:
        return self.role in REVOCABLE


def members_with_access(athlete_id: int) -> QuerySet[Membership]:
    assigned = Assignment.objects.filter(athlete_id=athlete_id).values("membership")
    return Membership.objects.filter(Q(role=Role.OWNER) | Q(pk__in=assigned)).select_related("team", "user")


def access_to(athlete: Athlete) -> list[Access]:
    """Those who have it, by role, and then those from whom it has been taken."""
    members = sorted(members_with_access(athlete.pk), key=lambda member: (Role.values.index(member.role), member.pk))
    revoked = Revocation.objects.filter(athlete=athlete).exclude(user__in=[member.user for member in members])
    roles = dict(Membership.objects.filter(user__in=revoked.values("user")).values_list("user_id", "role"))
    return [Access(member.user, member.role) for member in members] + [
        Access(one.user, roles.get(one.user_id), is_revoked=True) for one in revoked.select_related("user")
    ]


def tokens_as(athlete: Athlete) -> QuerySet[Token]:
    makers = members_with_access(athlete.pk)
    own = Q(athlete_id=athlete.pk) | Q(membership__role=Role.ATHLETE)
    return working_tokens().filter(own, membership__in=makers).order_by("pk")


@team_transaction()
def revoke(actor: Actor, athlete: Athlete, user_id: int) -> None:
    require(actor.is_athlete)
    member = get_object_or_404(members_with_access(athlete.pk), user_id=user_id)
    if member.role not in REVOCABLE:
        raise ValidationError("Only a coach’s or an analyst’s access can be revoked.")
    Assignment.objects.filter(athlete=athlete, membership=member).delete()
    Token.objects.filter(athlete_id=athlete.pk, membership=member).delete()
    Revocation.objects.create(athlete=athlete, user=member.user)
    audit.record(actor, Action.REVOKED, member, [athlete.pk])


@team_transaction()
def restore(actor: Actor, athlete: Athlete, user_id: int) -> None:
    """Someone who is still a coach or an analyst has access again at once."""
    require(actor.is_athlete)
    revocation = get_object_or_404(Revocation, athlete=athlete, user_id=user_id)
    if member := Membership.objects.filter(user_id=user_id, role__in=REVOCABLE).first():
        Assignment.objects.create(athlete=athlete, membership=member)
    audit.record(actor, Action.RESTORED, member, [athlete.pk], email=revocation.user.email)
    revocation.delete()
