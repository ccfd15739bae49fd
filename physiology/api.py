from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView, RowList
from athletes.api.columns import Numbers, PostedRideSerializer
from physiology.models import PersonalModel
from physiology.oxygen import OxygenModels


class ErrorIn(serializers.FloatField):
    """One of a model's errors, or null if the model's errors have another unit."""

    def __init__(self, source: str, unit: str) -> None:
        super().__init__(source=source, read_only=True, allow_null=True)
        self.unit = unit

    def get_attribute(self, instance: Any) -> float | None:
        error = super().get_attribute(instance)
        return round(error, 2) if error is not None and instance.unit == self.unit else None


class PersonalModelSerializer(serializers.ModelSerializer):
    error_bpm = ErrorIn("error", "bpm")
    population_error_bpm = ErrorIn("population_error", "bpm")
    baseline_error_bpm = ErrorIn("baseline_error", "bpm")
    error_ml_min = ErrorIn("error", "ml/min")
    population_error_ml_min = ErrorIn("population_error", "ml/min")
    baseline_error_ml_min = ErrorIn("baseline_error", "ml/min")

    class Meta:
        model = PersonalModel
        fields = [
            *("id", "kind", "sport", "trained_at", "in_use", "scored_on", "baseline"),
            *("error_bpm", "population_error_bpm", "baseline_error_bpm"),
            *("error_ml_min", "population_error_ml_min", "baseline_error_ml_min"),
        ]


class PersonalModelList(RowList):
    """The latest versions of each personal model, newest first, with their errors on data they have not seen."""

    model, serializer_class = PersonalModel, PersonalModelSerializer


class GasQuestionSerializer(serializers.Serializer):
    ride = PostedRideSerializer()
    model = serializers.ChoiceField(
        ["personal", "population"], required=False, help_text="By default, the best there is"
    )


class GasEstimateSerializer(serializers.Serializer):
    model = serializers.CharField()
    vo2_ml_min = Numbers()
    vco2_ml_min = Numbers()
    vo2_band_ml_min = serializers.IntegerField(help_text="Half the width of the 80% band")
    peak_ao20_ml_min = serializers.IntegerField(allow_null=True)
    ao20_band_ml_min = serializers.IntegerField(help_text="Half the width of the 80% band")


class GasExchange(AthleteView):
    changes_nothing = True

    @extend_schema(request=GasQuestionSerializer, responses=GasEstimateSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Estimates for cycling, one per row; null where a row has neither power nor heart rate."""
        body = self.valid_body(GasQuestionSerializer)
        ride, wanted = body["ride"], body.get("model")
        models = OxygenModels() if wanted == "population" else OxygenModels.of(self.athlete)
        if wanted == "personal" and not models.gas:
            raise serializers.ValidationError({"model": ["This athlete has no personal model in use."]})
        vo2_ml_min = models.estimate_ml_min(ride.samples)
        peak = models.peak(ride.samples, vo2_ml_min)
        estimate = {
            "model": "personal" if models.gas else "population",
            "vo2_ml_min": ride.per_posted_row(vo2_ml_min),
            "vco2_ml_min": ride.per_posted_row(models.estimate_ml_min(ride.samples, "vco2_ml_min")),
            "vo2_band_ml_min": models.vo2_band_ml_min,
            "peak_ao20_ml_min": peak and peak.ao20_ml_min,
            "ao20_band_ml_min": models.ao20_band_ml_min,
        }
        return Response(GasEstimateSerializer(estimate).data)
