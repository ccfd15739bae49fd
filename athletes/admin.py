from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.forms.models import ModelForm, construct_instance
from django.http import HttpRequest

from athletes import services
from athletes.models import (
    Assignment,
    Athlete,
    DailyLoad,
    Estimate,
    FileResult,
    LabTest,
    LactateTest,
    Ride,
    RideCurves,
    Source,
    Standing,
    Suggestion,
    Threshold,
    Upload,
    Weight,
    ZoneSet,
)
from pulseline.teams.admin import ComputedRowAdmin, TeamRowAdmin
from pulseline.teams.scoping import team_scope


class WholeRowForm(ModelForm):
    def clean(self) -> None:
        """Django skips a constraint that involves a read-only field, and each of ours involves the athlete."""
        if not self.errors:
            construct_instance(self, self.instance).validate_constraints()


class AthleteDataAdmin(TeamRowAdmin):
    """Saves and deletes through the services, so that results follow."""

    form = WholeRowForm
    search_fields = ["athlete__name"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        with team_scope(obj.team_id):
            services.save(obj)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        with team_scope(obj.team_id):
            services.delete(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Model]) -> None:
        for row in queryset:
            self.delete_model(request, row)


@admin.register(Upload)
class UploadAdmin(AthleteDataAdmin, ComputedRowAdmin):
    list_display = ["name", "athlete", "status", "files_done", "files_total", "created_at"]
    list_select_related = ["athlete", "job"]


@admin.register(LabTest)
class LabTestAdmin(AthleteDataAdmin):
    list_display = ["date", "athlete", "peak_vo2_ml_min"]

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[str]:
        """Whether these are right shows only beside the samples, on the test's own page."""
        return [*super().get_readonly_fields(request, obj), "sport", "protocol", "offset_s", "vt1_s", "vt2_s"]


@admin.register(Source)
class SourceAdmin(ComputedRowAdmin):
    list_display = ["original_name", "athlete", "start_time"]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        raise PermissionDenied("A source goes with its ride.")


admin.site.register(Athlete, AthleteDataAdmin, list_display=["name", "team", "simulated"], search_fields=["name"])
admin.site.register(Weight, AthleteDataAdmin, list_display=["date", "athlete", "weight_kg"])
admin.site.register(Threshold, AthleteDataAdmin, list_display=["date", "athlete", "sport", *Threshold.VALUES])
admin.site.register(ZoneSet, AthleteDataAdmin, list_display=["date", "athlete", "sport", *ZoneSet.VALUES])
admin.site.register(Ride, AthleteDataAdmin, list_display=["start_time", "athlete", "sport", "timer_s"])
admin.site.register(LactateTest, AthleteDataAdmin, list_display=["date", "athlete", "title"])
admin.site.register(Assignment, ComputedRowAdmin, list_display=["membership", "athlete"])
admin.site.register(FileResult, ComputedRowAdmin, list_display=["name", "outcome", "message"])
admin.site.register(RideCurves, ComputedRowAdmin, fields=["ride", "best_20_min_bpm", "best_30_s_bpm"])
admin.site.register(DailyLoad, ComputedRowAdmin, list_display=["date", "athlete", "load"])
admin.site.register(Standing, ComputedRowAdmin, list_display=["since", "athlete", "fitness"])
admin.site.register(Estimate, ComputedRowAdmin, list_display=["date", "athlete", "sport"])
admin.site.register(Suggestion, ComputedRowAdmin, list_display=["__str__", "athlete", "value", "decision"])
