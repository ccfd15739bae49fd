"""Inviting people, and their joining."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from athletes import staffing
from athletes.models import Assignment, Athlete
from pulseline.teams import audit, invitations
from pulseline.teams.access import Actor
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action, AuditEntry, Invitation, Membership, Role, User

# So that a team cannot use the server to send mail to the world
MAX_A_DAY = 2000


@team_transaction()
def invite(
    actor: Actor, *, role: str, email: str = "", athlete_ids: Sequence[int] = (), send_email: bool = False
) -> Invitation:
    staffing.validate_assignment(role, athlete_ids)
    if Membership.objects.filter(user__email=email.lower()).exists():
        raise ValidationError({"email": "This person is already in the team."})
    if send_email and not email:
        raise ValidationError({"email": "Give the address to send it to."})
    return _create(
        actor, [Invitation(email=email.lower(), role=role, athlete_ids=sorted(set(athlete_ids)))], send_email
    )[0]


def uninvited() -> list[Athlete]:
    """Those on the roster who have neither a sign-in nor an open invitation. A coach who rides has theirs."""
    invited = invitations.open_invitations().filter(role=Role.ATHLETE).values_list("athlete_ids", flat=True)
    joined = Assignment.objects.filter(membership__role=Role.ATHLETE).values("athlete")
    others = Athlete.objects.filter(archived=False).exclude(pk__in=joined).exclude(pk__in=[ids[0] for ids in invited])
    staff = Membership.objects.exclude(role=Role.ATHLETE).values("user__email")
    return sorted(others.exclude(email__in=staff), key=lambda athlete: athlete.name.casefold())


@team_transaction()
def invite_athletes(
    actor: Actor, *, athlete_ids: Collection[int] | None = None, send_email: bool = False
) -> list[Invitation]:
    """An address serves one sign-in, so a second athlete who has it, such as a sibling, gets a link without one."""
    taken, new = set(invitations.open_invitations().values_list("email", flat=True)), []
    taken.update(Membership.objects.values_list("user__email", flat=True))
    for athlete in uninvited():
        if athlete_ids is None or athlete.pk in athlete_ids:
            email = "" if athlete.email in taken else athlete.email
            taken.add(email)
            new.append(Invitation(email=email, role=Role.ATHLETE, athlete_ids=[athlete.pk]))
    return _create(actor, new, send_email)


@team_transaction()
def withdraw(by: audit.Agent, invitation: Invitation) -> None:
    staffing.require_owner(by)
    invitations.end(by, [invitation])


@team_transaction()
def accept(invitation: Invitation, user: User) -> Membership:
    if Membership.objects.filter(user=user).exists():
        raise ValidationError("You are already in this team, so the invitation is left for someone else.")
    if not invitations.open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise ValidationError("This invitation has already been used.")
    if invitation.as_athlete_id in staffing.revoked_ids(user):
        raise ValidationError("That athlete has revoked your access.")
    membership = Membership(user=user, role=invitation.role)
    staffing.add_member(Actor(invitation.invited_by), membership, invitation.athlete_ids)
    return membership


def _create(actor: Actor, new: Sequence[Invitation], send_email: bool) -> list[Invitation]:
    staffing.require_owner(actor)
    now = timezone.now()
    if send_email and not invitations.can_email(actor.membership.team):
        raise ValidationError({"send_email": "This server sends no email. Pass on the link yourself."})
    made_today = AuditEntry.objects.filter(action=Action.INVITED, created_at__gt=now - timedelta(days=1)).count()
    if made_today + len(new) > MAX_A_DAY:
        raise ValidationError(f"A team can make at most {MAX_A_DAY:,} invitations a day.")
    for invitation in new:
        invitation.invited_by, invitation.expires_at = actor.membership, now + invitations.LIFETIME
        invitation.email_due_at = now if send_email and invitation.email else None
    # A link without an address that has gone astray must not outlive its replacement.
    replaced = {one.email for one in new if one.email} | {one.as_athlete_id for one in new if one.as_athlete_id}
    invitations.end(actor, (one for one in Invitation.objects.all() if (one.email or one.as_athlete_id) in replaced))
    audit.record_each(actor, Action.INVITED, [(one, one.as_athlete_id) for one in new])
    return Invitation.objects.bulk_create(new)
