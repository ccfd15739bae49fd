"""The team, its members, invitations and audit log."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import inviting, staffing
from athletes.access import athlete_names
from athletes.models import Athlete
from pulseline.api.export import JSON_OR_CSV
from pulseline.api.views import TeamView
from pulseline.teams.access import require
from pulseline.teams.invitations import link_of, open_invitations
from pulseline.teams.models import AuditEntry, Invitation, Membership, Role, Team
from pulseline.teams.services import rename_team


def athlete_ids(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**62), **options)


class TeamSerializer(serializers.ModelSerializer):
    class Meta:
        model = Team
        fields = ["id", "name"]


class CallerSerializer(serializers.Serializer):
    team = TeamSerializer(source="membership.team")
    role = serializers.ChoiceField(Role.choices)
    athlete_id = serializers.IntegerField(source="only_athlete_id", allow_null=True, help_text="Of an athlete’s token")


class LeavingSerializer(serializers.Serializer):
    team_id = serializers.IntegerField(help_text="Of the team to leave")


class MemberSerializer(serializers.ModelSerializer):
    email = serializers.EmailField(source="user.email", read_only=True)
    name = serializers.CharField(source="user.name", read_only=True)
    athlete_ids = athlete_ids()

    class Meta:
        model = Membership
        fields = ["id", "email", "name", "role", "athlete_ids"]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.athlete_ids = staffing.assigned_ids(instance)
        return super().to_representation(instance)


class InvitationSerializer(serializers.ModelSerializer):
    athlete_ids = athlete_ids(default=list)
    send_email = serializers.BooleanField(default=False, write_only=True)
    athlete_name = serializers.SerializerMethodField(help_text="Null unless the role is athlete")
    link = serializers.SerializerMethodField(help_text="Null for all but its maker")

    class Meta:
        model = Invitation
        fields = [
            "id",
            "email",
            "role",
            "athlete_ids",
            "athlete_name",
            "send_email",
            "expires_at",
            "emailed_at",
            "link",
        ]
        read_only_fields = ["expires_at"]

    @cached_property
    def names(self) -> dict[int, str]:
        return athlete_names(Athlete.objects.all())

    def get_athlete_name(self, invitation: Invitation) -> str | None:
        return self.names.get(invitation.as_athlete_id or 0)

    def get_link(self, invitation: Invitation) -> str | None:
        return link_of(self.context["request"], self.context["view"].actor, invitation)


class InviteAllSerializer(serializers.Serializer):
    athlete_ids = athlete_ids(required=False, help_text="By default, all")
    send_email = serializers.BooleanField(default=False, help_text="To those who have an address")


class AuditEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        fields = [
            "id",
            "created_at",
            "action",
            "by_email",
            "by_role",
            "email",
            "role",
            "earlier_role",
            "athlete_id",
            "row",
        ]


class Caller(TeamView):
    serializer_class = CallerSerializer

    def authorise(self) -> None:
        """Any role may ask who it is."""

    def get(self, request: Request) -> Response:
        return Response(CallerSerializer(self.actor).data)


class Leaving(TeamView):
    serializer_class = LeavingSerializer

    def authorise(self) -> None:
        require(self.actor.is_the_member)

    @extend_schema(responses={204: None})
    def post(self, request: Request) -> Response:
        """Ends your membership, and with it this token."""
        if self.valid_body(LeavingSerializer)["team_id"] != self.actor.team_id:
            raise serializers.ValidationError({"team_id": "This token is for another team."})
        staffing.leave(self.actor)
        return Response(status=204)


class OwnersView(TeamView):
    def authorise(self) -> None:
        require(self.actor.is_owner)


class TeamDetail(OwnersView):
    serializer_class = TeamSerializer

    def patch(self, request: Request) -> Response:
        rename_team(self.actor, **self.valid_body(TeamSerializer))
        return Response(TeamSerializer(self.actor.membership.team).data)


class OwnersList(mixins.ListModelMixin, OwnersView):
    renderer_classes = JSON_OR_CSV

    def get(self, request: Request) -> Response:
        return self.list(request)


class MemberList(OwnersList):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return staffing.members()


class MemberView(TeamView):
    serializer_class = MemberSerializer

    def authorise(self) -> None:
        self.member = get_object_or_404(Membership, pk=self.kwargs["pk"])
        require(self.actor.is_owner)


class MemberDetail(MemberView):
    def patch(self, request: Request, pk: int) -> Response:
        body = self.valid_body(MemberSerializer, partial=True)
        current: dict[str, Any] = {"role": self.member.role, "athlete_ids": staffing.assigned_ids(self.member)}
        staffing.change_member(self.actor, self.member, **current | body)
        return Response(MemberSerializer(self.member).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Ends their access and their tokens at once."""
        staffing.remove_member(self.actor, self.member)
        return Response(status=204)


class OwnershipTransfer(MemberView):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """They become an owner, and you a coach."""
        staffing.transfer_ownership(self.actor, self.member)
        return Response(MemberSerializer(self.member).data)


class InvitationList(OwnersList):
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return open_invitations()

    @extend_schema(responses={201: InvitationSerializer})
    def post(self, request: Request) -> Response:
        invitation = inviting.invite(self.actor, **self.valid_body(InvitationSerializer))
        return Response(self.get_serializer(invitation).data, status=201)


class InviteAll(OwnersView):
    serializer_class = InvitationSerializer

    @extend_schema(request=InviteAllSerializer, responses={201: InvitationSerializer(many=True)})
    def post(self, request: Request) -> Response:
        """Every athlete who has neither a sign-in nor an open invitation."""
        made = inviting.invite_athletes(self.actor, **self.valid_body(InviteAllSerializer))
        results = self.get_serializer(made, many=True).data
        return Response({"next": None, "previous": None, "results": results}, status=201)


class InvitationDetail(TeamView):
    serializer_class = InvitationSerializer

    def authorise(self) -> None:
        self.invitation = get_object_or_404(Invitation, pk=self.kwargs["pk"])
        require(self.actor.is_owner)

    def delete(self, request: Request, pk: int) -> Response:
        inviting.withdraw(self.actor, self.invitation)
        return Response(status=204)


class AuditLog(OwnersList):
    """Newest first."""

    serializer_class = AuditEntrySerializer

    def get_queryset(self) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.all()
