"""Who has access to an athlete, and what has been done with it."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import sharing
from athletes.api.base import AthleteView, ComputedList, RowList
from athletes.api.team import AuditEntrySerializer
from pulseline.teams import audit
from pulseline.teams.access import require
from pulseline.teams.models import AuditEntry, Role


class AccessSerializer(serializers.Serializer):
    email = serializers.EmailField()
    name = serializers.CharField(read_only=True)
    role = serializers.ChoiceField(Role.choices, read_only=True, allow_null=True, help_text="Null if they have left")
    is_revoked = serializers.BooleanField()


class AccessList(ComputedList, AthleteView):
    serializer_class = AccessSerializer

    @extend_schema(responses=AccessSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return self.whole_list(list(AccessSerializer(sharing.access_to(self.athlete), many=True).data))

    @extend_schema(responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """For the athlete alone: revokes or restores a coach's or an analyst's access."""
        require(self.actor.is_athlete)
        body = self.valid_body(AccessSerializer)
        (sharing.revoke if body["is_revoked"] else sharing.restore)(self.actor, self.athlete, body["email"])
        return Response(status=204)


class AthleteAuditLog(RowList):
    """Newest first, with the coming and going of owners."""

    model, serializer_class = AuditEntry, AuditEntrySerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any]:
        return audit.entries_about(self.athlete.pk)
