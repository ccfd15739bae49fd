"""Both ways to sign in leave an `Actor` in `request.auth`."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import SessionAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from pulseline.teams.access import Actor, browser_actor
from pulseline.teams.models import User
from pulseline.teams.tokens import token_actor


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Actor]:
        actor = token_actor(key)
        if actor is None:
            raise AuthenticationFailed("This token is unknown, has expired or has been revoked.")
        return actor.membership.user, actor


class BrowserAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Actor] | None:
        actor = super().authenticate(request) and browser_actor(request._request)
        return (actor.membership.user, actor) if actor else None


class BrowserScheme(OpenApiAuthenticationExtension):
    target_class = BrowserAuthentication
    name = "browser"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": "sessionid"}
