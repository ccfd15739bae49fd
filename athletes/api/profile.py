"""Athletes, with their dated weights, thresholds and zones."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import services
from athletes.access import visible_athletes
from athletes.api.base import AthleteView, RowDetail, RowListCreate
from athletes.erasure import erase
from athletes.models import Athlete, Threshold, Weight, ZoneSet
from athletes.profiles import histories
from pulseline.api.views import TeamView
from pulseline.jobs.queue import count_outstanding
from pulseline.teams.access import require
from pulseline.teams.locking import team_transaction


def zone_bounds(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="Where zones 2 and up begin", **options
    )


class AthleteSerializer(serializers.ModelSerializer):
    """Weight, thresholds and zones are today's, for cycling. A new value holds from today."""

    archived = serializers.BooleanField(required=False, help_text="Off the roster. Only coaches can change it.")
    weight_kg = serializers.FloatField(required=False, allow_null=True)
    ftp_w = serializers.FloatField(required=False, allow_null=True)
    threshold_hr_bpm = serializers.FloatField(required=False, allow_null=True)
    resting_hr_bpm = serializers.FloatField(required=False, allow_null=True)
    max_hr_bpm = serializers.FloatField(required=False, allow_null=True)
    critical_power_w = serializers.FloatField(required=False, allow_null=True)
    w_prime_j = serializers.FloatField(required=False, allow_null=True)
    estimates = serializers.DictField(
        child=serializers.FloatField(),
        source="profile.estimated",
        read_only=True,
        help_text="In use for null thresholds",
    )
    power_scheme = serializers.CharField(source="profile.power_zones.scheme", read_only=True)
    power_zones_w = zone_bounds(source="profile.power_zones.bounds", read_only=True)
    hr_scheme = serializers.CharField(source="profile.hr_zones.scheme", read_only=True)
    hr_zones_bpm = zone_bounds(source="profile.hr_zones.bounds", read_only=True)
    pending_jobs = serializers.IntegerField(read_only=True, help_text="0 only when every result is up to date")
    failed_jobs = serializers.IntegerField(read_only=True, help_text="Those of the pending jobs that await a retry")

    class Meta:
        model = Athlete
        fields = [
            *(
                "id",
                "name",
                "email",
                "group",
                "sex",
                "birth_year",
                "time_zone",
                "simulated",
                "archived",
                *Athlete.STARTING_VALUES,
            ),
            *(*services.PROFILE_VALUES, "estimates"),
            *ZoneSet.VALUES,
            *("pending_jobs", "failed_jobs"),
        ]


def with_current_values(athletes: Sequence[Athlete]) -> Sequence[Athlete]:
    days = {athlete.pk: athlete.local_date() for athlete in athletes}
    found, counts = histories(days, since=min(days.values(), default=date.min)), count_outstanding(days)
    for athlete in athletes:
        profile, (pending, failed) = found[athlete.pk].on(days[athlete.pk]), counts[athlete.pk]
        given = {name: profile.given(name) for name in services.PROFILE_VALUES}
        vars(athlete).update(given, profile=profile, pending_jobs=pending, failed_jobs=failed)
    return athletes


def _reply(athlete: Athlete, status: int = 200) -> Response:
    return Response(AthleteSerializer(with_current_values([athlete])[0]).data, status=status)


class AthleteList(mixins.ListModelMixin, TeamView):
    serializer_class = AthleteSerializer

    def authorise(self) -> None:
        require(self.request.method != "POST" or self.actor.coaches)

    def get_queryset(self) -> QuerySet[Athlete]:
        return visible_athletes(self.actor)

    def paginate_queryset(self, queryset: Any) -> Any:
        return with_current_values(super().paginate_queryset(queryset) or [])

    def get(self, request: Request) -> Response:
        return self.list(request)

    @extend_schema(responses={201: AthleteSerializer})
    def post(self, request: Request) -> Response:
        return _reply(services.create_athlete(self.actor, self.valid_body(AthleteSerializer)), status=201)


class AthleteDetail(AthleteView):
    serializer_class = AthleteSerializer

    def get(self, request: Request, pk: int) -> Response:
        return _reply(self.athlete)

    def patch(self, request: Request, pk: int) -> Response:
        body = self.valid_body(AthleteSerializer, partial=True)
        with team_transaction():
            if (archived := body.pop("archived", self.athlete.archived)) != self.athlete.archived:
                services.set_archived(self.actor, self.athlete, archived)
            services.edit_athlete(self.athlete, body)
        return _reply(self.athlete)

    def delete(self, request: Request, pk: int) -> Response:
        """Erases the athlete with all their data, files and models, and their sign-in."""
        erase(self.actor, self.athlete)
        return Response(status=204)


class WeightSerializer(serializers.ModelSerializer):
    class Meta:
        model = Weight
        fields = ["id", "athlete_id", "date", "weight_kg"]


class ThresholdSerializer(serializers.ModelSerializer):
    class Meta:
        model = Threshold
        fields = ["id", "athlete_id", "date", "sport", *Threshold.VALUES, "covers_earlier"]


class ZoneSetSerializer(serializers.ModelSerializer):
    power_zones_w = zone_bounds(required=False)
    hr_zones_bpm = zone_bounds(required=False)

    class Meta:
        model = ZoneSet
        fields = ["id", "athlete_id", "date", "sport", *ZoneSet.VALUES]


class WeightList(RowListCreate):
    model, serializer_class = Weight, WeightSerializer


class WeightDetail(RowDetail):
    model, serializer_class = Weight, WeightSerializer


class ThresholdList(RowListCreate):
    model, serializer_class = Threshold, ThresholdSerializer


class ThresholdDetail(RowDetail):
    model, serializer_class = Threshold, ThresholdSerializer


class ZoneSetList(RowListCreate):
    model, serializer_class = ZoneSet, ZoneSetSerializer


class ZoneSetDetail(RowDetail):
    model, serializer_class = ZoneSet, ZoneSetSerializer
