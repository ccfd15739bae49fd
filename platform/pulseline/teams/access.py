"""Who is asking, and what their role allows."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest

from pulseline.teams.models import Membership, Role, User
from pulseline.teams.scoping import all_teams

TEAM_SESSION_KEY = "team_id"
SUSPENDED = "This team has been suspended by whoever runs this server. Its data is kept."


@dataclass(frozen=True)
class Actor:
    membership: Membership
    # Set for an athlete's token
    only_athlete_id: int | None = None

    @property
    def team_id(self) -> int:
        return self.membership.team_id

    @property
    def role(self) -> str:
        return self.membership.role if self.only_athlete_id is None else Role.ATHLETE

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER

    @property
    def coaches(self) -> bool:
        return self.role in (Role.OWNER, Role.COACH)

    @property
    def is_athlete(self) -> bool:
        """The athlete in person, as against a token that a coach may have made for them."""
        return self.is_the_member and self.role == Role.ATHLETE

    @property
    def writes(self) -> bool:
        return self.membership.role != Role.ANALYST

    @property
    def is_the_member(self) -> bool:
        """An athlete's token has no business with its maker's tokens, notices and settings."""
        return self.only_athlete_id is None


def require(allowed: bool) -> None:
    if not allowed:
        raise PermissionDenied("Your role in this team does not allow that.")


def memberships_of(user: User) -> QuerySet[Membership]:
    with all_teams():
        return Membership.objects.filter(user=user).select_related("team", "user").order_by("pk")


def browser_actor(request: HttpRequest) -> Actor | None:
    """The signed-in user in the team that they chose last, or else in their first that is not suspended."""
    if not isinstance(request.user, User):
        return None
    chosen = request.session.get(TEAM_SESSION_KEY)
    membership = max(
        memberships_of(request.user),
        key=lambda one: (str(one.team_id) == chosen, not one.team.is_suspended),
        default=None,
    )
    return Actor(membership) if membership else None
