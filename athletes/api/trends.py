"""Figures across rides, and threshold suggestions."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import suggestions, trends
from athletes.api.base import AthleteView, ComputedList, RowList, RowView
from athletes.models import ModelledSport, Suggestion
from athletes.models.validators import sport_name, validate_day
from pulseline.api.export import JSON_OR_CSV


class PeriodSerializer(serializers.Serializer):
    since = serializers.DateField(required=False, validators=[validate_day], help_text="The first local day")
    until = serializers.DateField(required=False, validators=[validate_day], help_text="The last; today by default")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        period = trends.Period(attrs.pop("since", None), attrs.pop("until", None))
        if period.since and period.until and period.since > period.until:
            raise serializers.ValidationError({"since": "This is later than until."})
        return {"period": period, **attrs}


class SportPeriodSerializer(PeriodSerializer):
    sport = serializers.CharField(default=ModelledSport.CYCLING.value, validators=[sport_name])


class FitnessDaySerializer(serializers.Serializer):
    date = serializers.DateField()
    load = serializers.FloatField()
    fitness = serializers.FloatField()
    fatigue = serializers.FloatField()
    form = serializers.FloatField(help_text="Yesterday's fitness minus yesterday's fatigue")
    ramp = serializers.FloatField(help_text="The change in fitness over seven days")
    rides_without_load = serializers.IntegerField()
    is_estimated = serializers.BooleanField(help_text="The day's load rests on an estimated threshold")
    is_settling = serializers.BooleanField(help_text="Fitness still reads low, because it started from zero")


class FitnessList(ComputedList, AthleteView):
    serializer_class = FitnessDaySerializer

    @extend_schema(parameters=[PeriodSerializer], responses=FitnessDaySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every day, oldest first, for all sports together."""
        days = trends.fitness_days(self.athlete, **self.valid_query(PeriodSerializer))
        return self.whole_list([dict(zip(days, values, strict=True)) for values in zip(*days.values(), strict=True)])


class BestSerializer(serializers.Serializer):
    duration_s = serializers.IntegerField()
    after_kj = serializers.IntegerField(help_text="The work done before the effort was at least this")
    power_w = serializers.FloatField()
    ride_id = serializers.IntegerField()
    date = serializers.DateField()
    time_s = serializers.IntegerField(help_text="When in the ride it began")


class PowerCurve(ComputedList, AthleteView):
    serializer_class = BestSerializer

    @extend_schema(parameters=[SportPeriodSerializer], responses=BestSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The best mean power for each duration, also after 1,000 and 2,000 kJ."""
        bests = trends.best_efforts(self.athlete, **self.valid_query(SportPeriodSerializer))
        return self.whole_list([best._asdict() for best in bests])


class CriticalPowerSerializer(serializers.Serializer):
    critical_power_w = serializers.FloatField(allow_null=True)
    critical_power_margin_w = serializers.FloatField(allow_null=True, help_text="If the efforts are 2% off")
    w_prime_j = serializers.FloatField(allow_null=True)
    w_prime_margin_j = serializers.FloatField(allow_null=True)
    efforts = BestSerializer(many=True)
    message = serializers.CharField(help_text="What is needed for a fit, or why this one is doubtful")


class CriticalPower(AthleteView):
    serializer_class, renderer_classes = CriticalPowerSerializer, JSON_OR_CSV

    @extend_schema(parameters=[SportPeriodSerializer])
    def get(self, request: Request, pk: int) -> Response:
        """An estimate from one short and one long effort, by default of the last 90 days."""
        query = self.valid_query(SportPeriodSerializer)
        period = query["period"] if query["period"].since else trends.recent(self.athlete, query["period"].until)
        fit = trends.critical_power(trends.best_efforts(self.athlete, period, query["sport"]))
        return Response(CriticalPowerSerializer(fit).data)


class WeekZoneSerializer(serializers.Serializer):
    week = serializers.DateField(help_text="Its Monday")
    sensor = serializers.ChoiceField(["power", "heart_rate"])
    scheme = serializers.CharField()
    zone = serializers.IntegerField()
    name = serializers.CharField()
    time_s = serializers.IntegerField()


class TimeInZones(ComputedList, AthleteView):
    serializer_class = WeekZoneSerializer

    @extend_schema(parameters=[SportPeriodSerializer], responses=WeekZoneSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """By week, oldest first. Each ride counts in the zones of its own day."""
        return self.whole_list(trends.weekly_zones(self.athlete, **self.valid_query(SportPeriodSerializer)))


class SuggestionSerializer(serializers.ModelSerializer):
    ride_id = serializers.IntegerField(read_only=True, allow_null=True)
    method = serializers.CharField(read_only=True)

    class Meta:
        model = Suggestion
        fields = [
            "id",
            "athlete_id",
            "sport",
            "name",
            "value",
            "current_value",
            "date",
            "ride_id",
            "method",
            "decision",
        ]


class SuggestionList(RowList):
    """Newest first. One whose decision is null is open."""

    model, serializer_class = Suggestion, SuggestionSerializer


class SuggestionDecision(RowView):
    model, serializer_class = Suggestion, SuggestionSerializer
    decision = ""

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Accepting adds a dated threshold. After either decision, only rides stored later raise a new suggestion."""
        suggestions.decide(self.row, self.decision)
        return Response(SuggestionSerializer(self.row).data)
