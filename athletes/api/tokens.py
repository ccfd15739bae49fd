from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.access import visible_tokens
from athletes.api.base import AthleteView
from pulseline.api.views import TeamView
from pulseline.teams.access import require
from pulseline.teams.models import Token
from pulseline.teams.tokens import create_token, revoke_token


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "athlete_id", "created_at", "expires_at"]
        read_only_fields = ["athlete_id"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown once")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class MakesTokens(TeamView):
    serializer_class = TokenSerializer

    def new_token(self, athlete_id: int | None) -> Response:
        token, secret = create_token(self.actor, athlete_id=athlete_id, **self.valid_body(TokenSerializer))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


class TokenList(mixins.ListModelMixin, MakesTokens):
    def authorise(self) -> None:
        require(self.actor.is_the_member)

    def get_queryset(self) -> QuerySet[Token]:
        return visible_tokens(self.actor)

    def get(self, request: Request) -> Response:
        """Your tokens. An owner also gets the whole team's, and an athlete those that act as them."""
        return self.list(request)

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """A token that acts as you in this team."""
        return self.new_token(None)


class AthleteTokens(MakesTokens, AthleteView):
    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """A token that acts as this athlete only."""
        return self.new_token(pk)


class TokenDetail(TeamView):
    serializer_class = TokenSerializer

    def authorise(self) -> None:
        self.token = get_object_or_404(visible_tokens(self.actor), pk=self.kwargs["pk"])

    def delete(self, request: Request, pk: int) -> Response:
        revoke_token(self.actor, self.token)
        return Response(status=204)
