"""A ride's own figures. `frontend.api` adds the results of the models."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import trends
from athletes.api.base import ComputedList, LocalTime, QuickReading, RowView
from athletes.api.trends import BestSerializer
from athletes.metrics.summary import laps
from athletes.models import Ride, Source
from athletes.profiles import History, Profile
from athletes.ride_metrics import LoadSource, ride_metrics, zone_times


def metric(name: str, help_text: str | None = None) -> serializers.FloatField:
    return serializers.FloatField(source=f"metrics.{name}", read_only=True, allow_null=True, help_text=help_text)


class RideFiguresSerializer(QuickReading, serializers.ModelSerializer):
    start_time = LocalTime()
    timer_s = serializers.IntegerField(help_text="Without pauses. It can be set on a manual ride only.")
    distance_m = serializers.FloatField(
        required=False, allow_null=True, help_text="It can be set on a manual ride only."
    )
    is_manual = serializers.BooleanField(read_only=True)
    ftp_w = metric("ftp_w", "The threshold power that the ride is measured against")
    ftp_is_estimated = serializers.BooleanField(source="metrics.ftp_is_estimated", read_only=True)
    intensity = metric("intensity", "Weighted power over threshold power")
    variability = metric("variability", "Weighted power over mean power")
    load = metric("load", "100 is an hour at threshold")
    load_source = serializers.ChoiceField(
        LoadSource.values, source="metrics.load_source", read_only=True, allow_null=True
    )
    load_is_estimated = serializers.BooleanField(
        source="metrics.load_is_estimated", read_only=True, help_text="It rests on an estimated threshold"
    )
    hr_load = metric("hr_load")
    trimp = metric("trimp")
    efficiency_w_bpm = metric("efficiency_w_bpm", "The efficiency factor: weighted power over mean heart rate")
    decoupling_pct = metric("decoupling_pct", "Only for a steady aerobic ride of an hour or more")
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Ride
        fields = [
            *("id", "athlete_id", *Ride.EDITABLE, "is_manual", "timer_s", "elapsed_s", "moving_s", "distance_m"),
            *("heart_rate_s", "mean_hr_bpm", "max_hr_bpm", "power_s", "mean_power_w", "max_power_w", "work_kj"),
            *("weighted_power_w", "ftp_w", "ftp_is_estimated", "intensity", "variability"),
            *("load", "load_source", "load_is_estimated", "hr_load", "trimp", "efficiency_w_bpm", "decoupling_pct"),
            "warnings",
        ]

    @cached_property
    def history(self) -> History:
        return History.of(self.context["view"].athlete)

    def profile(self, ride: Ride) -> Profile:
        return self.history.on(self.context["view"].athlete.local_date(ride.start_time), ride.sport)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        is_recorded = isinstance(self.instance, Ride) and not self.instance.is_manual
        return {name: value for name, value in attrs.items() if name in Ride.EDITABLE or not is_recorded}

    def to_representation(self, instance: Ride) -> dict[str, Any]:
        vars(instance)["metrics"] = ride_metrics(instance, self.context["view"].athlete, self.profile(instance))
        return super().to_representation(instance)


class ZoneTimeSerializer(serializers.Serializer):
    """The bounds are in W or bpm. A zone holds its lower bound and not its upper."""

    zone = serializers.IntegerField()
    name = serializers.CharField()
    low = serializers.FloatField()
    high = serializers.FloatField(allow_null=True)
    time_s = serializers.IntegerField()


class RideZonesSerializer(serializers.Serializer):
    power_zones = ZoneTimeSerializer(many=True, allow_null=True)
    hr_zones = ZoneTimeSerializer(many=True, allow_null=True)


class SourceSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="original_name", read_only=True)
    in_use = serializers.BooleanField(read_only=True)

    class Meta:
        model = Source
        fields = ["id", "ride_id", "name", "start_time", "in_use"]


class RideDetailsMixin(RideFiguresSerializer):
    time_in_zones = serializers.SerializerMethodField()
    sources = SourceSerializer(many=True, read_only=True)

    @extend_schema_field(RideZonesSerializer)
    def get_time_in_zones(self, ride: Ride) -> Any:
        return RideZonesSerializer(zone_times(ride, self.profile(ride))).data


class LapSerializer(serializers.Serializer):
    time_s = serializers.IntegerField(help_text="When in the ride it began")
    timer_s = serializers.IntegerField()
    distance_m = serializers.FloatField(allow_null=True)
    mean_hr_bpm = serializers.FloatField(allow_null=True)
    max_hr_bpm = serializers.FloatField(allow_null=True)
    mean_power_w = serializers.FloatField(allow_null=True)
    weighted_power_w = serializers.FloatField(allow_null=True)


class LapList(ComputedList, RowView):
    model, serializer_class = Ride, LapSerializer

    @extend_schema(responses=LapSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Computed from the samples, between the device's lap marks."""
        return self.whole_list([] if self.row.is_manual else laps(self.row.samples(), self.row.lap_starts_s))


class RidePowerCurve(ComputedList, RowView):
    model, serializer_class = Ride, BestSerializer

    @extend_schema(responses=BestSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return self.whole_list(
            [best._asdict() for best in trends.power_curve(self.athlete, Ride.objects.filter(pk=pk))]
        )


class SourceChange(RowView):
    model, serializer_class = Source, SourceSerializer
    change: Any = None

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """`use` makes the ride use this recording, though another is richer. `separate` makes it a ride of its own."""
        self.change(self.row)
        return Response(SourceSerializer(self.row).data)
