"""API tokens. Only a digest is stored, which is enough because the secret is random and long."""

import hashlib
import secrets
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone

from pulseline.teams import audit
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action, Token
from pulseline.teams.scoping import all_teams


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@team_transaction()
def create_token(
    actor: Actor, *, name: str, athlete_id: int | None = None, expires_at: datetime | None = None
) -> tuple[Token, str]:
    require(actor.is_the_member)
    if expires_at and expires_at <= timezone.now():
        raise ValidationError({"expires_at": "Give a time to come."})
    secret = f"pl_{secrets.token_urlsafe(32)}"
    token = Token(
        membership=actor.membership, athlete_id=athlete_id, name=name, digest=digest_of(secret), expires_at=expires_at
    )
    token.clean_fields(exclude=["team"])
    token.save()
    audit.record(actor, Action.MADE_TOKEN, athlete_ids=[athlete_id])
    return token, secret


@team_transaction()
def revoke_token(by: audit.Agent, token: Token) -> None:
    audit.record(by, Action.REVOKED_TOKEN, token.membership, [token.athlete_id])
    token.delete()


def working_tokens() -> QuerySet[Token]:
    tokens = Token.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))
    return tokens.filter(membership__user__is_active=True).select_related("membership__user", "membership__team")


def token_actor(secret: str) -> Actor | None:
    with all_teams():
        token = working_tokens().filter(digest=digest_of(secret)).first()
    return Actor(token.membership, token.athlete_id) if token else None
