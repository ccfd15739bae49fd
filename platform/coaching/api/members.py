"""The caller's own notices and preferences."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from coaching.models import Notice, Preferences, Rule
from coaching.notices import inbox
from pulseline.api.views import TeamView
from pulseline.teams.access import require


class OwnView(TeamView):
    def authorise(self) -> None:
        require(self.actor.is_the_member)


class NoticeSerializer(serializers.ModelSerializer):
    title = serializers.CharField()
    text = serializers.CharField(source="body")
    path = serializers.CharField(help_text="The page that it is about")

    class Meta:
        model = Notice
        fields = ["id", "kind", "athlete_id", "title", "text", "path", "created_at", "is_read"]


class NoticeList(mixins.ListModelMixin, OwnView):
    """Newest first."""

    serializer_class = NoticeSerializer

    def get_queryset(self) -> QuerySet[Notice]:
        return Notice.objects.none()

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any]:
        return inbox.notices_of(self.actor)

    def get(self, request: Request) -> Response:
        return self.list(request)


class ReadingSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=1000)


class NoticesRead(OwnView):
    @extend_schema(request=ReadingSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        inbox.mark_read(self.actor, **self.valid_body(ReadingSerializer))
        return Response(status=204)


class PreferencesSerializer(serializers.ModelSerializer):
    rules_off = serializers.ListField(child=serializers.ChoiceField(Rule.values), max_length=len(Rule), required=False)

    class Meta:
        model = Preferences
        fields = [*Preferences.DELIVERIES, "rules_off", *Preferences.LIMITS]


class OwnPreferences(OwnView):
    serializer_class = PreferencesSerializer

    def get(self, request: Request) -> Response:
        return Response(PreferencesSerializer(Preferences.of(self.actor.membership)).data)

    def patch(self, request: Request) -> Response:
        inbox.change_preferences(self.actor, self.valid_body(PreferencesSerializer, partial=True))
        return self.get(request)
