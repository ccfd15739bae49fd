"""API tokens. Only a digest is stored, which is enough because the secret is random and long."""

import hashlib
import secrets

from django.db.models import QuerySet

from pulseline.teams.access import Actor, require
from pulseline.teams.models import Token
from pulseline.teams.scoping import all_teams


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(actor: Actor, *, name: str, athlete_id: int | None = None) -> tuple[Token, str]:
    require(actor.is_the_member)
    secret = f"pl_{secrets.token_urlsafe(32)}"
    token = Token(membership=actor.membership, athlete_id=athlete_id, name=name, digest=digest_of(secret))
    token.clean_fields(exclude=["team"])
    token.save()
    return token, secret


def visible_tokens(actor: Actor) -> QuerySet[Token]:
    require(actor.is_the_member)
    tokens = Token.objects.select_related("membership__user").order_by("-pk")
    return tokens if actor.is_owner else tokens.filter(membership=actor.membership)


def token_actor(secret: str) -> Actor | None:
    with all_teams():
        tokens = Token.objects.select_related("membership__user").filter(membership__user__is_active=True)
        token = tokens.filter(digest=digest_of(secret)).first()
    return Actor(token.membership, token.athlete_id) if token else None
