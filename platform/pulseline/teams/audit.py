"""The log of who changed access, exported or erased."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from pulseline.teams.access import Actor
from pulseline.teams.models import Action, AuditEntry, Invitation, Membership, Role, User

OPERATOR, ATHLETE_TOKEN = "operator", "athlete_token"

# A member; an operator in the admin; or None, for the operator's commands
Agent = Actor | User | None
Person = Membership | Invitation | None


def record(
    by: Agent,
    action: Action,
    person: Person = None,
    athlete_ids: Iterable[int | None] = (None,),
    **values: Any,
) -> None:
    """One entry for each of the athletes. Call it in the transaction that makes the change."""
    record_each(by, action, [(person, pk) for pk in athlete_ids], **values)


def record_each(by: Agent, action: Action, concerned: Iterable[tuple[Person, int | None]], **values: Any) -> None:
    if isinstance(by, Actor):
        values |= {"by_email": by.membership.user.email, "by_role": by.role if by.is_the_member else ATHLETE_TOKEN}
    else:
        values |= {"by_email": by.email if by else "", "by_role": OPERATOR}
    AuditEntry.objects.bulk_create(
        AuditEntry(action=action, athlete_id=pk, **values | _named(person)) for person, pk in concerned
    )


def entries_about(athlete_id: int) -> QuerySet[AuditEntry]:
    """With the coming and going of owners, since they see everyone."""
    of_owners = (Q(role=Role.OWNER) | Q(earlier_role=Role.OWNER)) & ~Q(action__in=[Action.INVITED, Action.WITHDREW])
    of_team = Q(action__in=[Action.SUSPENDED, Action.RESUMED])
    return AuditEntry.objects.filter(Q(athlete_id=athlete_id) | ((of_owners | of_team) & Q(athlete_id=None)))


def sign_ins_of(athlete_id: int) -> set[str]:
    """The addresses of all who have ever been this athlete."""
    joined = AuditEntry.objects.filter(athlete_id=athlete_id, role=Role.ATHLETE, action=Action.GAVE_ACCESS)
    return set(joined.values_list("email", flat=True))


def forget_athlete(athlete_id: int) -> None:
    """Remove their addresses. What the same person did in another role, or as another athlete, keeps their name."""
    own = AuditEntry.objects.filter(Q(athlete_id=athlete_id) | Q(athlete_id=None))
    emails = set(own.filter(athlete_id=athlete_id, role=Role.ATHLETE).values_list("email", flat=True))
    own.filter(role=Role.ATHLETE, email__in=emails).update(email="")
    own.filter(by_role__in=[Role.ATHLETE, ATHLETE_TOKEN], by_email__in=emails).update(by_email="")


def _named(person: Person) -> dict[str, str]:
    if person is None:
        return {}
    return {"email": person.email if isinstance(person, Invitation) else person.user.email, "role": person.role}
