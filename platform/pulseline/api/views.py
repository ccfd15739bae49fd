from contextlib import ExitStack
from typing import Any, cast

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from pulseline.teams.access import SUSPENDED, Actor
from pulseline.teams.scoping import team_scope


class TeamView(GenericAPIView):
    """Runs in the scope of the caller's team. A view that does not inherit from it cannot reach any team's rows."""

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._scopes:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.actor.membership.team.is_suspended:
            raise PermissionDenied(SUSPENDED)
        self._scopes.enter_context(team_scope(self.actor.team_id))
        self.authorise()

    def valid_body(self, serializer_class: type[Serializer], *, partial: bool = False) -> dict[str, Any]:
        return self._valid(serializer_class, data=self.request.data, partial=partial)

    def valid_query(self, serializer_class: type[Serializer]) -> dict[str, Any]:
        return self._valid(serializer_class, data=self.request.query_params)

    def _valid(self, serializer_class: type[Serializer], **options: Any) -> dict[str, Any]:
        serializer = serializer_class(context={"view": self}, **options)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def authorise(self) -> None:
        """Raise a 404 or a 403. This runs on every method, before the body is read."""
        raise NotImplementedError


class Download(TeamView):
    """Sends a file of its own type, so no `Accept` header is refused. Errors are still JSON."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)
