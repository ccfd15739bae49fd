"""Members, invitations and tokens."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import staffing
from athletes.api.base import AthleteView
from pulseline.api.views import TeamView
from pulseline.teams.access import require
from pulseline.teams.models import Invitation, Membership, Token
from pulseline.teams.services import invitation_link, open_invitations, remove_member
from pulseline.teams.tokens import create_token, visible_tokens


class MemberSerializer(serializers.ModelSerializer):
    email = serializers.EmailField(source="user.email", read_only=True)
    athlete_ids = serializers.ListField(child=serializers.IntegerField())

    class Meta:
        model = Membership
        fields = ["id", "email", "role", "athlete_ids"]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.athlete_ids = staffing.assigned_ids(instance)
        return super().to_representation(instance)


class InvitationSerializer(serializers.ModelSerializer):
    athlete_ids = serializers.ListField(child=serializers.IntegerField(), default=list)

    class Meta:
        model = Invitation
        fields = ["id", "email", "role", "athlete_ids", "expires_at"]
        read_only_fields = ["expires_at"]


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(read_only=True, help_text="Shown once; pass it on to the person invited")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "athlete_id", "created_at"]
        read_only_fields = ["athlete_id"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown once")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class OwnersList(mixins.ListModelMixin, TeamView):
    def authorise(self) -> None:
        require(self.actor.is_owner)

    def get(self, request: Request) -> Response:
        return self.list(request)


class MemberList(OwnersList):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return staffing.members()


class MemberDetail(TeamView):
    serializer_class = MemberSerializer

    def authorise(self) -> None:
        self.member = get_object_or_404(Membership, pk=self.kwargs["pk"])
        require(self.actor.is_owner)

    def patch(self, request: Request, pk: int) -> Response:
        body = self.valid_body(MemberSerializer, partial=True)
        current: dict[str, Any] = {"role": self.member.role, "athlete_ids": staffing.assigned_ids(self.member)}
        staffing.change_member(self.member, **current | body)
        return Response(MemberSerializer(self.member).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Ends their access and their tokens at once."""
        remove_member(self.member)
        return Response(status=204)


class InvitationList(OwnersList):
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return open_invitations()

    @extend_schema(responses={201: NewInvitationSerializer})
    def post(self, request: Request) -> Response:
        invitation, secret = staffing.invite(self.actor.membership, **self.valid_body(InvitationSerializer))
        return Response({**InvitationSerializer(invitation).data, "link": invitation_link(request, secret)}, status=201)


class InvitationDetail(TeamView):
    serializer_class = InvitationSerializer

    def authorise(self) -> None:
        self.invitation = get_object_or_404(Invitation, pk=self.kwargs["pk"])
        require(self.actor.is_owner)

    def delete(self, request: Request, pk: int) -> Response:
        self.invitation.delete()
        return Response(status=204)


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
        """Your tokens; for an owner, the whole team's."""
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
        self.token.delete()
        return Response(status=204)
