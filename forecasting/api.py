from math import isfinite
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView
from athletes.api.columns import EqualLists, Numbers, PostedRideSerializer
from athletes.models import ModelledSport
from athletes.profiles import current_profile
from athletes.recordings.samples import RIDE_CHANNELS, Floats
from forecasting.methods.road import Road
from forecasting.methods.serving import Outlook, outlook, plan_per_second
from forecasting.methods.steps import HORIZONS_S, NO_PLAN
from forecasting.services import served
from forecasting.zones import zones_with


class CourseSerializer(EqualLists):
    distance_m = Numbers(help_text="On the ride's own scale, to the finish or at least 15 km on")
    altitude_m = Numbers()


class PlanSerializer(EqualLists):
    duration_s = Numbers(help_text="Blocks of steady power, from now on")
    power_w = Numbers()

    def validate_duration_s(self, duration_s: Floats) -> Floats:
        if not (duration_s >= 0).all():
            raise serializers.ValidationError("Every block needs a duration of zero or more.")
        return duration_s

    def validate_power_w(self, power_w: Floats) -> Floats:
        lowest_w, highest_w = RIDE_CHANNELS["power_w"]
        if not ((power_w >= lowest_w) & (power_w <= highest_w)).all():
            raise serializers.ValidationError(f"Every block needs a power from {lowest_w} to {highest_w} W.")
        return power_w


class ForecastQuestionSerializer(serializers.Serializer):
    ride = PostedRideSerializer(help_text="The ride so far")
    sport = serializers.ChoiceField(ModelledSport.choices, default=ModelledSport.CYCLING)
    course = CourseSerializer(required=False, allow_null=True)
    plan = PlanSerializer(required=False, allow_null=True)
    hr_zone = serializers.IntegerField(required=False, allow_null=True, help_text="The target zone, counted from 1")


class TargetSerializer(serializers.Serializer):
    low_bpm = serializers.FloatField(allow_null=True, help_text="Null for the first zone")
    high_bpm = serializers.FloatField(allow_null=True, help_text="Null for the last zone")
    leaves_in_s = serializers.IntegerField(allow_null=True, help_text="0 if outside now; null if not within 600 s")
    side = serializers.ChoiceField(["above", "below"], allow_null=True)
    effort = serializers.IntegerField(help_text="How hard to ride now, from 1 to 10, in order to be in the zone")


class ForecastSerializer(serializers.Serializer):
    model = serializers.CharField(help_text="personal or population")
    horizon_s = serializers.ListField(child=serializers.IntegerField())
    heart_rate_bpm = Numbers()
    low_bpm = Numbers(help_text="The 80% band")
    high_bpm = Numbers()
    uses_course = serializers.BooleanField(help_text="It needs the ride's distance, and must reach beyond it")
    uses_plan = serializers.BooleanField(help_text="It needs the ride's power")
    target = TargetSerializer(allow_null=True, help_text="Null without a target zone, or without a forecast")


class Forecast(AthleteView):
    changes_nothing = True

    @extend_schema(request=ForecastQuestionSerializer, responses=ForecastSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Heart rate from the ride's last sample on; nulls if its last two minutes have no heart rate."""
        body = self.valid_body(ForecastQuestionSerializer)
        road = Road.through(**body["course"]) if body.get("course") else None
        plan_w = plan_per_second(**body["plan"]) if body.get("plan") else NO_PLAN
        name, network = served(self.athlete, body["sport"])
        ahead = outlook(network, body["ride"].samples, body["sport"], road, plan_w)
        low, middle, high = ahead.forecast_bpm.T
        forecast = {"model": name, "horizon_s": HORIZONS_S, "heart_rate_bpm": middle, "low_bpm": low, "high_bpm": high}
        target = None if body.get("hr_zone") is None else self._target(ahead, body["sport"], body["hr_zone"])
        return Response(ForecastSerializer(forecast | ahead._asdict() | {"target": target}).data)

    def _target(self, ahead: Outlook, sport: str, number: int) -> dict[str, Any] | None:
        zones = zones_with(current_profile(self.athlete, sport), number)
        if not isfinite(ahead.current_bpm):
            return None
        target = zones.target(number)
        return vars(target) | target.guidance(ahead, zones.threshold_bpm)._asdict()
