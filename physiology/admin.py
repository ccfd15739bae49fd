from django.contrib import admin

from physiology.models import DriftDay, LearntDay, LiveRide, PersonalModel, RideDrift, RideOxygen
from pulseline.teams.admin import ComputedRowAdmin

admin.site.register(
    PersonalModel,
    ComputedRowAdmin,
    list_display=["__str__", "athlete", "trained_at", "in_use", "error", "baseline_error"],
    list_filter=["kind", "in_use", "team"],
)
admin.site.register(DriftDay, ComputedRowAdmin, list_display=["date", "athlete", "sport", "drift_bpm", "alert"])
admin.site.register(LearntDay, ComputedRowAdmin, list_display=["date", "athlete", "sport", "learnt_s"])
admin.site.register(LiveRide, ComputedRowAdmin, list_display=["athlete", "sport", "received_at"])
admin.site.register(RideDrift, ComputedRowAdmin, list_display=["__str__", "drift_bpm"])
admin.site.register(RideOxygen, ComputedRowAdmin, list_display=["__str__", "peak_ao20_ml_min"])
