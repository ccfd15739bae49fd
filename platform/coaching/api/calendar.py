"""Check-ins, races, planned rides, and what follows from them."""

from datetime import timedelta

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView, ComputedList, OwnRow, QuickReading, RowDetail, RowListCreate, RowView
from athletes.api.trends import PeriodSerializer
from athletes.models import Ride
from athletes.models.validators import validate_day
from coaching.models import CheckIn, PlannedRide, Race
from coaching.planning.comparison import Comparison
from coaching.planning.days import days_of
from coaching.planning.outlook import projection_of
from coaching.roster.entries import entry_of
from forecasting.methods.pacing import Interval
from forecasting.models import PacingPlan
from forecasting.pacing.api import IntervalSerializer, ZwoDownload
from physiology.drift.analysis import Analysis
from physiology.drift.api import Figure
from pulseline.api.formats import JsonRenderer

USUAL_DAYS, MOST_DAYS = 28, 366


class CheckInSerializer(QuickReading, serializers.ModelSerializer):
    class Meta:
        model = CheckIn
        fields = ["id", "athlete_id", "date", *CheckIn.VALUES]


class CheckInList(RowListCreate):
    model, serializer_class = CheckIn, CheckInSerializer


class CheckInDetail(RowDetail):
    model, serializer_class = CheckIn, CheckInSerializer


class RaceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Race
        fields = ["id", "athlete_id", "date", "name", "priority"]


class RaceList(RowListCreate):
    model, serializer_class = Race, RaceSerializer


class RaceDetail(RowDetail):
    model, serializer_class = Race, RaceSerializer


class PlannedRideSerializer(serializers.ModelSerializer):
    plan_id = OwnRow(PacingPlan, source="plan")
    title = serializers.CharField(read_only=True)
    load = serializers.FloatField(read_only=True, allow_null=True)
    intervals = serializers.ListField(child=IntervalSerializer(), read_only=True)

    class Meta:
        model = PlannedRide
        fields = [
            *("id", "athlete_id", "date", "plan_id", "manual_load", "note"),
            *("title", "load", "duration_s", "weighted_power_w", "intervals"),
        ]


class PlannedRideList(RowListCreate):
    model, serializer_class = PlannedRide, PlannedRideSerializer


class PlannedRideDetail(RowDetail):
    model, serializer_class = PlannedRide, PlannedRideSerializer


class PlannedRideZwo(ZwoDownload):
    model = PlannedRide

    def workout(self) -> tuple[str, list[Interval]]:
        if not self.row.intervals:
            raise Http404
        return self.row.plan_name, self.row.intervals


class DoneSerializer(QuickReading):
    id = serializers.IntegerField(source="ride.pk")
    title = serializers.CharField(source="ride.title")
    sport = serializers.CharField(source="ride.sport")
    timer_s = serializers.IntegerField(source="ride.timer_s")
    load = serializers.FloatField(allow_null=True)
    planned_ride_id = serializers.IntegerField(source="planned.pk", allow_null=True)


class CalendarDaySerializer(serializers.Serializer):
    date = serializers.DateField()
    load = serializers.FloatField()
    planned_load = serializers.FloatField(allow_null=True)
    rides = DoneSerializer(many=True)
    planned_rides = PlannedRideSerializer(source="planned", many=True)
    races = RaceSerializer(many=True)
    check_in = CheckInSerializer(allow_null=True)


class Calendar(ComputedList, AthleteView):
    serializer_class, renderer_classes = CalendarDaySerializer, [JsonRenderer]

    @extend_schema(parameters=[PeriodSerializer], responses=CalendarDaySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every day, oldest first: by default the four weeks up to `until`, and at most a year."""
        since, until = self.valid_query(PeriodSerializer)["period"]
        until = until or max(self.athlete.local_date(), since or self.athlete.local_date())
        since = since or until - timedelta(days=USUAL_DAYS - 1)
        if (until - since).days >= MOST_DAYS:
            raise serializers.ValidationError({"since": f"Ask for at most {MOST_DAYS} days."})
        return self.whole_list(list(self.get_serializer(days_of(self.athlete, since, until), many=True).data))


class ProjectionQuestion(serializers.Serializer):
    until = serializers.DateField(
        required=False, validators=[validate_day], help_text="By default the last race or plan"
    )


class ProjectedDaySerializer(serializers.Serializer):
    date = serializers.DateField()
    load = serializers.FloatField()
    is_planned = serializers.BooleanField(help_text="False where the usual load stands in for a plan")
    fitness = serializers.FloatField()
    fatigue = serializers.FloatField()
    form = serializers.FloatField(help_text="In the morning")


class Projection(ComputedList, AthleteView):
    serializer_class = ProjectedDaySerializer

    @extend_schema(parameters=[ProjectionQuestion], responses=ProjectedDaySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """From today on, if the planned loads are ridden. Empty while rides are missing."""
        days = projection_of(entry_of(self.actor, self.athlete), **self.valid_query(ProjectionQuestion))
        return self.whole_list([day._asdict() for day in days])


class ComparedStepSerializer(serializers.Serializer):
    time_s = serializers.IntegerField(allow_null=True, help_text="When in the ride it began; null if it was left out")
    planned_s = serializers.IntegerField()
    done_s = serializers.IntegerField()
    planned_w = Figure()
    done_w = Figure()
    planned_hr_bpm = Figure("The mean that the planned watts were expected to cost")
    done_hr_bpm = Figure()


class ComparisonSerializer(serializers.Serializer):
    planned_ride_id = serializers.IntegerField()
    title = serializers.CharField()
    steps_found_by = serializers.CharField(allow_null=True, help_text="power, distance or time; null without steps")
    planned_s = serializers.IntegerField(allow_null=True)
    done_s = serializers.IntegerField()
    planned_load = Figure()
    done_load = Figure()
    planned_weighted_w = Figure()
    done_weighted_w = Figure()
    planned_hr_bpm = Figure()
    done_hr_bpm = Figure("Over the steps, or without any over the ride")
    steps = ComparedStepSerializer(many=True)


class PlanOfRide(serializers.Serializer):
    comparison = ComparisonSerializer(allow_null=True, help_text="Null if the ride matches nothing planned")


class RidePlan(RowView):
    model, serializer_class = Ride, PlanOfRide

    def get(self, request: Request, pk: int) -> Response:
        """Planned against done."""
        found = Comparison.of(self.row, Analysis.of(self.row))
        return Response({"comparison": found.totals() | {"steps": found.steps()} if found else None})
