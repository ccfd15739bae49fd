"""Teams and who belongs to them."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Invitation, Membership, Role, Team, User
from pulseline.teams.scoping import all_teams, team_scope
from pulseline.teams.tokens import digest_of

INVITATION_LIFETIME = timedelta(days=7)


@transaction.atomic
def create_team(*, name: str, owner_email: str, password: str | None, is_demo: bool = False) -> Membership:
    """An existing account keeps its password, unless one is given or somebody else may have chosen it."""
    validate_email(owner_email)
    team = Team(name=name.strip(), is_demo=is_demo)
    team.full_clean()
    team.save()
    owner = User.objects.filter(email=owner_email.lower()).first() or User.objects.create_user(owner_email)
    if password or owner.joined_by_invitation:
        owner.set_password(password or None)
        owner.joined_by_invitation = False
        owner.save()
    with team_scope(team.pk):
        return Membership.objects.create(user=owner, role=Role.OWNER)


@team_transaction()
def create_invitation(
    invited_by: Membership, *, email: str, role: str, athlete_ids: Sequence[int]
) -> tuple[Invitation, str]:
    if Membership.objects.filter(user__email=email.lower()).exists():
        raise ValidationError({"email": "This person is already in the team."})
    Invitation.objects.filter(email=email.lower()).delete()
    secret = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(
        invited_by=invited_by,
        email=email.lower(),
        role=role,
        athlete_ids=list(athlete_ids),
        digest=digest_of(secret),
        expires_at=timezone.now() + INVITATION_LIFETIME,
    )
    return invitation, secret


def invitation_link(request: HttpRequest, secret: str) -> str:
    return request.build_absolute_uri(reverse("join", args=[secret]))


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("-pk")


def find_invitation(secret: str) -> Invitation | None:
    with all_teams():
        return open_invitations().select_related("team").filter(digest=digest_of(secret)).first()


@team_transaction()
def remove_member(membership: Membership) -> None:
    keep_an_owner(without=membership)
    membership.delete()


def keep_an_owner(*, without: Membership) -> None:
    if set(Membership.objects.filter(role=Role.OWNER)) == {without}:
        raise ValidationError("A team needs an owner. Make someone else an owner first.")
