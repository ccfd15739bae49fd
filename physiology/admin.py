from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from athletes.admin_base import ResultAdmin, register
from physiology import personal_models
from physiology.models import DriftDay, LearntDay, LiveRide, PersonalModel, RideDrift, RideOxygen
from pulseline.teams.scoping import team_scope


@admin.action(description="Retrain the athletes’ models")
def retrain(model_admin: admin.ModelAdmin, request: HttpRequest, rows: QuerySet) -> None:
    athletes = set(rows.values_list("team_id", "athlete_id" if rows.model is PersonalModel else "pk"))
    for team_id, athlete_id in athletes:
        with team_scope(team_id):
            personal_models.retrain(athlete_id)
    model_admin.message_user(request, f"Athletes queued for training: {len(athletes)}.")


@admin.register(PersonalModel)
class PersonalModelAdmin(ResultAdmin):
    list_display = ["__str__", "athlete", "trained_at", "in_use", "errors"]
    filters = ["kind", "sport", "in_use", "trained_at"]
    actions = [retrain, "roll_back"]

    @admin.display(description="Error / population / baseline")
    def errors(self, model: PersonalModel) -> str:
        errors = (model.error, model.population_error, model.baseline_error)
        return " / ".join("–" if error is None else f"{error:.1f}" for error in errors) + f" {model.unit}"

    @admin.action(description="Roll back to the version before")
    def roll_back(self, request: HttpRequest, models: QuerySet[PersonalModel]) -> None:
        """One step for each model, however many of its versions are selected."""
        chosen = {
            (one.athlete_id, one.sport, one.kind in personal_models.FITTED_TOGETHER or one.kind): one
            for one in models.order_by("pk")
        }
        for model in chosen.values():
            try:
                with team_scope(model.team_id):
                    personal_models.roll_back(model)
            except ValidationError as error:
                self.message_user(request, f"{model.athlete}, {model}: {error.messages[0]}", messages.ERROR)
            else:
                self.message_user(request, f"{model.athlete}, {model}: rolled back, until new data arrives.")


register(DriftDay, ResultAdmin, "date", "athlete", "sport", "drift_bpm", "alert", filters=["date", "alert"])
register(LearntDay, ResultAdmin, "date", "athlete", "sport", "learnt_s", filters=["date"])
register(LiveRide, ResultAdmin, "athlete", "sport", "received_at", filters=["received_at"])
register(RideDrift, ResultAdmin, "__str__", "drift_bpm", athlete_path="ride__athlete")
register(RideOxygen, ResultAdmin, "__str__", "peak_ao20_ml_min", athlete_path="ride__athlete")
