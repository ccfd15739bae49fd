from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from athletes import models
from athletes.admin_base import AthleteDataAdmin, ResultAdmin, register
from athletes.models import ModelledSport
from pulseline.teams.admin import ComputedRowAdmin


class SportFilter(admin.SimpleListFilter):
    """Django's own would read every ride to list the sports."""

    title = parameter_name = "sport"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [*ModelledSport.choices, ("other", "Other")]

    def queryset(self, request: HttpRequest, rides: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "other":
            return rides.exclude(sport__in=ModelledSport.values)
        return rides.filter(sport=self.value()) if self.value() else rides


@admin.register(models.Upload)
class UploadAdmin(AthleteDataAdmin, ComputedRowAdmin):
    list_display = ["name", "athlete", "status", "files_done", "files_total", "created_at"]
    filters = ["job__status", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("job")


@admin.register(models.LabTest)
class LabTestAdmin(AthleteDataAdmin):
    list_display = ["date", "athlete", "title", "peak_vo2_ml_min"]
    filters, texts = ["date", "sport", "excluded"], ("title",)

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[str]:
        """Whether these are right shows only beside the samples, on the test's own page."""
        return [*super().get_readonly_fields(request, obj), "sport", "protocol", "offset_s", "vt1_s", "vt2_s"]


@admin.register(models.Source)
class SourceAdmin(ResultAdmin):
    list_display = ["original_name", "athlete", "start_time", "size_bytes"]
    filters = ["start_time"]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        raise PermissionDenied("A source goes with its ride.")


@admin.register(models.Assignment)
class AssignmentAdmin(ResultAdmin):
    list_display = ["membership", "athlete"]
    filters = ["membership__role"]

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        """The team's owner changes these, so that an athlete's sign-in never loses its athlete."""
        return False


register(models.Weight, AthleteDataAdmin, "date", "athlete", "weight_kg", filters=["date"])
register(
    models.Threshold, AthleteDataAdmin, "date", "athlete", "sport", *models.Threshold.VALUES, filters=["date", "sport"]
)
register(
    models.ZoneSet, AthleteDataAdmin, "date", "athlete", "sport", *models.ZoneSet.VALUES, filters=["date", "sport"]
)
register(
    models.Ride,
    AthleteDataAdmin,
    "start_time",
    "athlete",
    "sport",
    "title",
    "timer_s",
    filters=["start_time", SportFilter],
    sortable_by=["start_time"],
)
register(models.LactateTest, AthleteDataAdmin, "date", "athlete", "title", filters=["date"], texts=("title",))
register(models.Revocation, ResultAdmin, "email", "athlete", texts=("email",))
register(
    models.FileResult, ResultAdmin, "name", "outcome", "message", filters=["outcome"], athlete_path="upload__athlete"
)
register(
    models.RideCurves,
    ResultAdmin,
    "__str__",
    fields=["ride", "best_20_min_bpm", "best_30_s_bpm"],
    athlete_path="ride__athlete",
)
register(models.DailyLoad, ResultAdmin, "date", "athlete", "load", filters=["date"])
register(models.Standing, ResultAdmin, "since", "athlete", "fitness")
register(models.Usage, ResultAdmin, "athlete", "rides", "timer_s", "size_bytes")
register(models.Estimate, ResultAdmin, "date", "athlete", "sport", filters=["date", "sport"])
register(models.Suggestion, ResultAdmin, "__str__", "athlete", "value", "decision", filters=["name", "decision"])
