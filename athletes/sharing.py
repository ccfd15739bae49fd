"""Who has access to an athlete, and the athlete's say in it."""

from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from athletes.models import Assignment, Athlete, Revocation
from pulseline.teams import audit
from pulseline.teams.access import Actor, require
from pulseline.teams.invitations import open_invitations
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action, Invitation, Membership, Role, Token
from pulseline.teams.tokens import working_tokens

REVOCABLE = (Role.COACH, Role.ANALYST)


class Access(NamedTuple):
    email: str
    name: str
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
    having = [Access(member.user.email, member.user.name, member.role) for member in members]
    revoked = Revocation.objects.filter(athlete=athlete).exclude(email__in=[one.email for one in having])
    staying = Membership.objects.filter(user__email__in=revoked.values("email"))
    known = {values[0]: Access(*values) for values in staying.values_list("user__email", "user__name", "role")}
    return having + [known.get(one.email, Access(one.email, "", None))._replace(is_revoked=True) for one in revoked]


def invitations_to(athlete: Athlete) -> list[Invitation]:
    return [one for one in open_invitations() if one.role == Role.OWNER or athlete.pk in one.athlete_ids]


def tokens_as(athlete: Athlete) -> QuerySet[Token]:
    makers = members_with_access(athlete.pk)
    own = Q(athlete_id=athlete.pk) | Q(membership__role=Role.ATHLETE)
    return working_tokens().filter(own, membership__in=makers).order_by("pk")


@team_transaction()
def revoke(actor: Actor, athlete: Athlete, email: str) -> None:
    require(actor.is_athlete)
    member = get_object_or_404(members_with_access(athlete.pk), user__email=email.lower())
    if member.role not in REVOCABLE:
        raise ValidationError("Only a coach’s or an analyst’s access can be revoked.")
    Assignment.objects.filter(athlete=athlete, membership=member).delete()
    Token.objects.filter(athlete_id=athlete.pk, membership=member).delete()
    Revocation.objects.create(athlete=athlete, email=member.user.email)
    audit.record(actor, Action.REVOKED, member, [athlete.pk])


@team_transaction()
def restore(actor: Actor, athlete: Athlete, email: str) -> None:
    """Someone who is still a coach or an analyst has access again at once."""
    require(actor.is_athlete)
    revocation = get_object_or_404(Revocation, athlete=athlete, email=email.lower())
    if member := Membership.objects.filter(user__email=revocation.email, role__in=REVOCABLE).first():
        Assignment.objects.create(athlete=athlete, membership=member)
    audit.record(actor, Action.RESTORED, member, [athlete.pk], email=revocation.email)
    revocation.delete()
