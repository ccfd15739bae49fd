from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView, ComputedList, RowView
from athletes.api.columns import Numbers, PostedRideSerializer
from athletes.models import Ride
from physiology.drift.api import Figure
from physiology.methods.gas.families import FAMILIES
from physiology.methods.gas.inputs import POWER, VCO2, Inputs
from physiology.oxygen.lab import fitted_models, latest_fit
from physiology.oxygen.road import Capacity, ride_figures
from physiology.oxygen.serving import OxygenModels, published_peak_ml_min

BAND = "Half the width of the 80% band"
GAS_MODELS = ["personal", "population", *FAMILIES]


class GasQuestionSerializer(serializers.Serializer):
    ride = PostedRideSerializer()
    model = serializers.ChoiceField(GAS_MODELS, required=False, help_text="By default, the best there is")
    ao20_model = serializers.ChoiceField(["pulseline", "published"], default="pulseline")


class GasEstimateSerializer(serializers.Serializer):
    model = serializers.CharField()
    vo2_ml_min = Numbers()
    vco2_ml_min = Numbers()
    vo2_band_ml_min = serializers.IntegerField(help_text=BAND)
    peak_ao20_ml_min = serializers.IntegerField(allow_null=True)
    ao20_band_ml_min = serializers.IntegerField(allow_null=True, help_text=f"{BAND}; null for the published model")


class GasExchange(AthleteView):
    changes_nothing = True

    @extend_schema(request=GasQuestionSerializer, responses=GasEstimateSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Estimates for cycling, one per row; null where a row lacks the model's sensors."""
        body = self.valid_body(GasQuestionSerializer)
        ride, wanted = body["ride"], body.get("model")
        family = wanted if wanted in FAMILIES else None
        models = OxygenModels() if wanted == "population" else OxygenModels.of(self.athlete, family)
        if wanted == "personal" and not models.gas:
            raise serializers.ValidationError({"model": ["This athlete has no personal model in use."]})
        inputs, has_power = Inputs(ride.samples), POWER in ride.samples
        vo2_ml_min = models.model.estimate(inputs)
        if body["ao20_model"] == "published":
            peak_ml_min, band_ml_min = published_peak_ml_min(inputs, vo2_ml_min), None
        else:
            peak = models.peak(inputs, vo2_ml_min)
            peak_ml_min, band_ml_min = peak.ao20_ml_min if peak else None, models.ao20_band_ml_min(has_power)
        estimate = {
            "model": family or ("personal" if models.gas else "population"),
            "vo2_ml_min": ride.per_posted_row(vo2_ml_min),
            "vco2_ml_min": ride.per_posted_row(models.model.estimate(inputs, VCO2)),
            "vo2_band_ml_min": models.vo2_band_ml_min(has_power),
            "peak_ao20_ml_min": peak_ml_min,
            "ao20_band_ml_min": band_ml_min,
        }
        return Response(GasEstimateSerializer(estimate).data)


class ParameterSerializer(serializers.Serializer):
    name = serializers.CharField()
    unit = serializers.CharField()
    value = serializers.FloatField()
    low = serializers.FloatField(help_text="Of the 80% interval")
    high = serializers.FloatField()


class GasModelSerializer(serializers.Serializer):
    target = serializers.CharField()
    model = serializers.CharField(source="family")
    order = serializers.CharField(help_text="The poles and the delay that the search chose")
    in_use = serializers.BooleanField()
    unit = serializers.CharField(help_text="Of both errors")
    fit_error = Figure("RMSE on the tests learnt")
    prediction_error = Figure("RMSE on tests left out; null with a single test")
    parameters = ParameterSerializer(many=True)


class GasModelList(ComputedList, AthleteView):
    serializer_class = GasModelSerializer

    @extend_schema(responses=GasModelSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every model that is fitted to the athlete's lab tests. A fitted ceiling is no measurement of VO2max."""
        return self.whole_list(list(GasModelSerializer(fitted_models(latest_fit(self.athlete)), many=True).data))


class Vo2maxSerializer(serializers.Serializer):
    date = serializers.DateField()
    vo2max_ml_min = Figure("An estimate")
    low_ml_min = Figure("Of the 80% interval")
    high_ml_min = Figure()
    vo2max_ml_min_kg = Figure()
    lab_ml_min = Figure("As a maximal test measured it on this day")
    effort_ml_min = Figure("As the week's best effort showed it, before anchoring")


class Vo2maxList(ComputedList, AthleteView):
    serializer_class = Vo2maxSerializer

    @extend_schema(responses=Vo2maxSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Oldest first: on the day of each maximal test and of each week's best effort, and today."""
        return self.whole_list(list(Vo2maxSerializer(Capacity(self.athlete).trend(), many=True).data))


class FuelSerializer(serializers.Serializer):
    carbohydrate_g_h = Figure()
    carbohydrate_margin_g_h = Figure(BAND)
    fat_g_h = Figure()
    above_ratio_one_pct = Figure(
        "The time above an exchange ratio of 1, which is not trusted and counts as all carbohydrate"
    )
    is_personal = serializers.BooleanField(help_text="Whether the exchange ratios are from the athlete's own test")


class RideOxygenSerializer(serializers.Serializer):
    is_personal = serializers.BooleanField()
    mean_vo2_ml_min = Figure()
    vo2_band_ml_min = Figure(BAND)
    peak_ao20_ml_min = Figure()
    ao20_band_ml_min = Figure(BAND)
    vo2max_ml_min = Figure("On the day")
    above_90_pct_vo2max_s = serializers.IntegerField(allow_null=True)
    fuel = FuelSerializer(allow_null=True, help_text="Null without a VO2max, a threshold power or a lab test")


class RideOxygenView(RowView):
    model, serializer_class = Ride, RideOxygenSerializer

    def get(self, request: Request, pk: int) -> Response:
        """All are estimates, for cycling with power or heart rate."""
        return Response(RideOxygenSerializer(ride_figures(self.row)).data)
