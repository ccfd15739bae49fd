from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from pulseline.jobs.models import Event, Heartbeat, Job
from pulseline.jobs.queue import retry
from pulseline.teams.admin import ComputedRowAdmin
from pulseline.teams.scoping import team_scope


@admin.register(Job)
class JobAdmin(ComputedRowAdmin):
    list_display = ["__str__", "team", "status", "attempts", "queued_at", "finished_at", "error"]
    list_filter = ["status", "kind", "team"]
    actions = ["retry_failed"]

    @admin.action(description="Retry the failed jobs among those selected")
    def retry_failed(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            with team_scope(job.team_id):
                retry(job)


admin.site.register(Event, ComputedRowAdmin, list_display=["kind", "team", "athlete_id", "object_id", "created_at"])
admin.site.register(Heartbeat, ComputedRowAdmin, list_filter=[])
