from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from pulseline.jobs.kinds import KINDS
from pulseline.jobs.models import Event, Heartbeat, Job, Status
from pulseline.jobs.queue import retry
from pulseline.teams.admin import ComputedRowAdmin
from pulseline.teams.scoping import team_scope


@admin.register(Job)
class JobAdmin(ComputedRowAdmin):
    list_display = ["__str__", "team", "status", "attempts", "queued_at", "finished_at", "error"]
    list_filter = ["status", "kind", "queued_at", "team"]
    search_fields = ["error", "team__name", "athlete_id__exact"]
    actions = ["retry_failed"]

    def has_delete_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return not (obj and obj.kind in KINDS and obj.spec.is_owed)

    @admin.action(description="Retry the failed jobs among those selected")
    def retry_failed(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        failed = list(jobs.filter(status=Status.FAILED))
        for job in failed:
            with team_scope(job.team_id):
                retry(job)
        self.message_user(request, f"Queued again: {len(failed)}.")


@admin.register(Event)
class EventAdmin(ComputedRowAdmin):
    list_display = ["kind", "team", "athlete_id", "object_id", "created_at"]
    list_filter = ["created_at", "team"]
    search_fields = ["athlete_id__exact"]
    search_help_text = "An athlete’s id"


@admin.register(Heartbeat)
class HeartbeatAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
