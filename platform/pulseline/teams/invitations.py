"""The links of invitations, and their emails."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from pulseline.teams import audit
from pulseline.teams.access import Actor
from pulseline.teams.accounts import absolute_url
from pulseline.teams.models import Action, Invitation, Team
from pulseline.teams.scoping import all_teams

LIFETIME, RETRY_AFTER = timedelta(days=7), timedelta(minutes=15)

logger = logging.getLogger(__name__)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("-expires_at", "pk")


def link_of(request: HttpRequest, actor: Actor, invitation: Invitation) -> str | None:
    """For its maker alone, since it ends with their ownership and not with another owner's."""
    return request.build_absolute_uri(_path(invitation)) if invitation.invited_by_id == actor.membership.pk else None


def find_invitation(secret: str) -> Invitation | None:
    try:
        nonce = _signer().unsign(secret)
    except signing.BadSignature:
        return None
    with all_teams():
        return _usable().filter(nonce=nonce).first()


def end(by: audit.Agent, invitations: Iterable[Invitation]) -> None:
    ended = list(invitations)
    audit.record_each(by, Action.WITHDREW, [(one, one.as_athlete_id) for one in ended])
    Invitation.objects.filter(pk__in=[one.pk for one in ended]).delete()


def can_email(team: Team) -> bool:
    return settings.SENDS_EMAIL and not team.is_demo


def send_due() -> None:
    now = timezone.now()
    with all_teams():
        for invitation in _usable().filter(email_due_at__lte=now):
            row = Invitation.objects.filter(pk=invitation.pk)
            # The new time is the claim, and brings the invitation round again if this worker is killed.
            if row.filter(email_due_at__lte=now).update(email_due_at=timezone.now() + RETRY_AFTER):
                try:
                    _send(invitation)
                except (OSError, ValueError):
                    logger.exception("Invitation %s was not sent, and will be tried again.", invitation.pk)
                else:
                    row.update(email_due_at=None, emailed_at=timezone.now())


def forget_expired() -> None:
    with all_teams():
        Invitation.objects.filter(expires_at__lte=timezone.now()).delete()


def _usable() -> QuerySet[Invitation]:
    return open_invitations().filter(team__is_suspended=False).select_related("team", "invited_by__user")


def _path(invitation: Invitation) -> str:
    return reverse("join", args=[_signer().sign(invitation.nonce.hex)])


def _signer() -> signing.Signer:
    return signing.Signer(salt="invitation", sep=".")


def _send(invitation: Invitation) -> None:
    subject = " ".join(f"Pulseline: join {invitation.team}".split())
    body = (
        f"{invitation.invited_by.user.email} invites you to {invitation.team}, as {invitation.role}.\n\n"
        f"{absolute_url(_path(invitation))}\n\n"
        f"The link works once, until {invitation.expires_at:%Y-%m-%d}. If you do not know the sender, ignore it."
    )
    send_mail(subject, body, None, [invitation.email])
