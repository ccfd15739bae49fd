from typing import Any

from rest_framework import serializers

from athletes.api.base import RowList
from physiology.models import PersonalModel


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
