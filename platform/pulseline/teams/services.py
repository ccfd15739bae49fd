"""Making, renaming and suspending teams."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from pulseline.teams import audit
from pulseline.teams.access import Actor, memberships_of, require
from pulseline.teams.accounts import end_two_factor
from pulseline.teams.models import Action, Membership, Role, Team, User
from pulseline.teams.scoping import team_scope

MAX_OWNED_TEAMS = 20


@transaction.atomic
def create_team(*, name: str, owner_email: str, password: str | None, is_demo: bool = False) -> Membership:
    """The operator's way. An existing account keeps its sign-in, unless somebody else may have chosen it."""
    validate_email(owner_email)
    owner = User.objects.filter(email=owner_email.lower()).first() or User.objects.create_user(owner_email)
    if owner.is_self_made:
        end_two_factor(owner)
    if password or owner.is_self_made:
        owner.set_password(password or None)
        owner.is_self_made = False
        owner.save()
    return _found(Team(name=name.strip(), is_demo=is_demo), owner, by_operator=True)


def may_create_teams(user: User | None) -> bool:
    """A suspension would mean nothing if its owner could begin again."""
    own = list(memberships_of(user)) if user else []
    if any(one.team.is_suspended and one.role == Role.OWNER for one in own):
        return False
    is_coach = any(Actor(one).coaches for one in own)
    return settings.NEW_TEAMS == "anyone" or (settings.NEW_TEAMS == "coaches" and is_coach)


@transaction.atomic
def create_own_team(user: User, name: str) -> Membership:
    require(may_create_teams(user))
    if memberships_of(user).filter(role=Role.OWNER).count() >= MAX_OWNED_TEAMS:
        raise ValidationError(f"One person can own at most {MAX_OWNED_TEAMS} teams.")
    return _found(Team(name=name), user, by_operator=False)


def rename_team(actor: Actor, name: str) -> None:
    require(actor.is_owner)
    team = actor.membership.team
    team.name = name
    team.full_clean()
    team.save(update_fields=["name"])


@transaction.atomic
def set_suspended(by: User, team: Team, is_suspended: bool) -> None:
    """Its members and tokens are refused, and its jobs and emails wait."""
    if Team.objects.filter(pk=team.pk).exclude(is_suspended=is_suspended).update(is_suspended=is_suspended):
        with team_scope(team.pk):
            audit.record(by, Action.SUSPENDED if is_suspended else Action.RESUMED)


def _found(team: Team, owner: User, *, by_operator: bool) -> Membership:
    team.full_clean()
    team.save()
    with team_scope(team.pk):
        membership = Membership.objects.create(user=owner, role=Role.OWNER)
        audit.record(None if by_operator else Actor(membership), Action.CREATED, membership)
    return membership
