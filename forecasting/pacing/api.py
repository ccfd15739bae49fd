from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.access import get_row
from athletes.api.base import ComputedList, HasRows, RowDetail, RowList, RowView
from athletes.api.columns import Numbers
from athletes.models import Ride
from athletes.profiles import current_profile
from forecasting.methods.pacing import LONGEST_S, Interval
from forecasting.models import HIGHEST_W, MAX_ROWS, PacingPlan
from forecasting.pacing import plans
from forecasting.pacing.estimates import Estimate
from forecasting.pacing.zwo import zwo_file
from forecasting.zones import zones_with
from physiology.drift.api import Figure
from physiology.oxygen.api import FuelSerializer
from pulseline.api.export import JSON_OR_CSV
from pulseline.api.formats import JsonParser
from pulseline.api.views import Download

ON_A_COURSE = "Null in a workout"


class WholeRow(serializers.Serializer):
    """A PATCH replaces the list, so its rows get their defaults as in a POST."""

    def to_internal_value(self, data: Any) -> Any:
        row = super().to_internal_value(data)
        defaults = {name: field.default for name, field in self.fields.items() if not field.required}
        return defaults | row


class SectionSerializer(WholeRow):
    start_m = serializers.IntegerField(help_text="It ends where the next begins; the first starts at 0")
    power_w = serializers.FloatField()


class IntervalSerializer(WholeRow):
    repeats = serializers.IntegerField(default=1)
    duration_s = serializers.IntegerField()
    power_w = serializers.FloatField()
    rest_s = serializers.IntegerField(default=0, help_text="After each repeat")
    rest_w = serializers.FloatField(default=0)


class PacingPlanSerializer(serializers.ModelSerializer):
    sections = serializers.ListField(child=SectionSerializer(), required=False, max_length=MAX_ROWS)
    intervals = serializers.ListField(child=IntervalSerializer(), required=False, max_length=MAX_ROWS)

    class Meta:
        model = PacingPlan
        fields = [
            *("id", "athlete_id", "created_at", "distance_m", "hr_zone", "sections", "intervals"),
            *PacingPlan.SETTINGS,
            *PacingPlan.COURSE_SETTINGS,
        ]


class NewPacingPlanSerializer(PacingPlanSerializer):
    file = serializers.FileField(required=False, allow_empty_file=True, help_text="A GPX, TCX or FIT course")
    ride_id = serializers.IntegerField(required=False, help_text="Or the road of this ride")
    plan_id = serializers.IntegerField(required=False, help_text="Or the course of this plan")
    power_w = serializers.FloatField(required=False, min_value=0, max_value=HIGHEST_W, help_text="Throughout")
    duration_s = serializers.IntegerField(required=False, min_value=1, max_value=LONGEST_S, help_text="Of a workout")

    class Meta(PacingPlanSerializer.Meta):
        fields = [*PacingPlanSerializer.Meta.fields, "file", "ride_id", "plan_id", "power_w", "duration_s"]
        extra_kwargs = {"name": {"required": False}}


class Plans(HasRows):
    model = PacingPlan
    serializer_class: type[serializers.BaseSerializer] = PacingPlanSerializer


class PlanList(Plans, RowList):
    parser_classes = [JsonParser, parsers.MultiPartParser]

    def rows(self) -> QuerySet[PacingPlan]:
        return PacingPlan.objects.defer("altitudes")

    @extend_schema(request=NewPacingPlanSerializer, responses={201: PacingPlanSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """With a file, a ride or another plan it is for that course, and otherwise a workout.

        Without sections, intervals or a power, the watts are those that hold `hr_zone`, or else 70% of the threshold.
        """
        body = self.valid_body(NewPacingPlanSerializer)
        for field, name, model in (("ride_id", "ride", Ride), ("plan_id", "copied", PacingPlan)):
            if field in body:
                body[name] = get_row(self.actor, model.objects.all(), body.pop(field))
        return Response(PacingPlanSerializer(plans.create_plan(self.athlete, **body)).data, status=201)


class PlanDetail(Plans, RowDetail):
    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        if hr_zone := serializer.validated_data.get("hr_zone"):
            zones_with(current_profile(self.athlete), hr_zone)
        super().perform_update(serializer)


class ZoneChoice(serializers.Serializer):
    hr_zone = serializers.IntegerField(help_text="Counted from 1")


class PlanByZone(Plans, RowView):
    @extend_schema(request=ZoneChoice)
    def post(self, request: Request, pk: int) -> Response:
        """Replaces the watts with those that hold the middle of this heart-rate zone."""
        plans.pace_by_zone(self.row, **self.valid_body(ZoneChoice))
        return Response(PacingPlanSerializer(self.row).data)


class PlanEstimateSerializer(serializers.Serializer):
    duration_s = serializers.IntegerField()
    distance_m = Figure(ON_A_COURSE)
    climb_m = Figure(ON_A_COURSE)
    speed_m_s = Figure(ON_A_COURSE)
    work_kj = Figure()
    mean_power_w = Figure()
    weighted_power_w = Figure()
    load = Figure("Null without a threshold")
    lowest_balance_j = Figure("Of W′; null without critical power and W′")
    mean_hr_bpm = Figure()
    max_hr_bpm = Figure()
    margin_bpm = Figure("Half the mean width of the 80% band")
    in_zone_pct = Figure("Of the expected heart rate after the first ten minutes; null without a zone")
    fuel = FuelSerializer(allow_null=True, help_text="Null without a VO2max, a threshold power or a lab test")
    message = serializers.CharField(help_text="Why there is no heart rate; empty if there is")
    warnings = serializers.ListField(child=serializers.CharField())


class PlanEstimate(Plans, RowView):
    serializer_class = PlanEstimateSerializer

    def get(self, request: Request, pk: int) -> Response:
        """For a normal day, by the athlete's latest model and today's thresholds."""
        return Response(PlanEstimateSerializer(Estimate(self.row).totals()).data)


class SplitSerializer(serializers.Serializer):
    start_s = serializers.IntegerField()
    duration_s = serializers.IntegerField()
    start_m = Figure(ON_A_COURSE)
    distance_m = Figure(ON_A_COURSE)
    gradient_pct = Figure(ON_A_COURSE)
    speed_m_s = Figure(ON_A_COURSE)
    power_w = Figure("As planned")
    mean_power_w = Figure("Less where the rider coasts at top speed")
    work_kj = Figure()
    balance_j = Figure("Of W′, at the end of the split")
    heart_rate_bpm = Figure("At the end of the split")
    low_bpm = Figure("Its 80% band")
    high_bpm = Figure()


class PlanSplits(Plans, ComputedList, RowView):
    serializer_class = SplitSerializer

    @extend_schema(responses=SplitSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each section, or each effort and rest."""
        return self.whole_list(Estimate(self.row).splits())


class PlanStreamsSerializer(serializers.Serializer):
    time_s = Numbers()
    distance_m = Numbers()
    altitude_m = Numbers()
    power_w = Numbers()
    balance_j = Numbers()
    heart_rate_bpm = Numbers()
    low_bpm = Numbers(help_text="The 80% band")
    high_bpm = Numbers()


class PlanStreams(Plans, RowView):
    serializer_class, renderer_classes = PlanStreamsSerializer, JSON_OR_CSV

    def get(self, request: Request, pk: int) -> Response:
        """A row every five seconds, or 4,000 rows of a longer plan."""
        return Response(PlanStreamsSerializer(Estimate(self.row).streams()).data)


class ZwoDownload(Download, RowView):
    def workout(self) -> tuple[str, list[Interval]]:
        raise NotImplementedError

    @extend_schema(responses={(200, "application/xml"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponse:
        name, intervals = self.workout()
        headers = {"Content-Disposition": content_disposition_header(True, f"{slugify(name) or 'plan'}.zwo")}
        content = zwo_file(name, intervals, current_profile(self.athlete).ftp_w)
        return HttpResponse(content, content_type="application/xml", headers=headers)


class PlanZwo(Plans, ZwoDownload):
    def workout(self) -> tuple[str, list[Interval]]:
        return self.row.name, self.row.as_workout()[0]
