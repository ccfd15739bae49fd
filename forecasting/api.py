import numpy as np
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView
from athletes.api.columns import EqualLists, Numbers, PostedRideSerializer
from athletes.models import ModelledSport
from athletes.recordings.samples import RIDE_CHANNELS, Floats
from forecasting.methods.serving import forecast_bpm, plan_per_second
from forecasting.methods.steps import HORIZONS_S, Course
from forecasting.services import forecaster_of, model_in_use


class CourseSerializer(EqualLists):
    distance_m = Numbers(help_text="On the ride's own scale")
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


class ForecastSerializer(serializers.Serializer):
    model = serializers.CharField(help_text="personal or population")
    horizon_s = serializers.ListField(child=serializers.IntegerField())
    heart_rate_bpm = Numbers()
    low_bpm = Numbers(help_text="The 80% band")
    high_bpm = Numbers()


class Forecast(AthleteView):
    changes_nothing = True

    @extend_schema(request=ForecastQuestionSerializer, responses=ForecastSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Heart rate from the ride's last sample on; nulls if its last two minutes have no heart rate."""
        body = self.valid_body(ForecastQuestionSerializer)
        course = Course.through(**body["course"]) if body.get("course") else None
        plan_w = plan_per_second(**body["plan"]) if body.get("plan") else np.empty(0)
        model = model_in_use(self.athlete, body["sport"])
        low, middle, high = forecast_bpm(forecaster_of(model), body["ride"].samples, body["sport"], course, plan_w).T
        forecast = {"horizon_s": HORIZONS_S, "heart_rate_bpm": middle, "low_bpm": low, "high_bpm": high}
        return Response(ForecastSerializer({"model": "personal" if model else "population", **forecast}).data)
