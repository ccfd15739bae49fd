from django.db import models
from django.utils import timezone

from pulseline.jobs.kinds import KINDS, JobKind
from pulseline.teams.scoping import TeamModel


class Event(TeamModel):
    """Something happened to a team's data. `worker.pipeline` turns events into jobs."""

    kind = models.CharField(max_length=40)
    athlete_id = models.BigIntegerField(db_index=True)
    object_id = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.object_id}"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Job(TeamModel):
    kind = models.CharField(max_length=40)
    athlete_id = models.BigIntegerField()
    coalesces = models.BooleanField(help_text="The athlete's one job of this kind, queued again whenever it is needed.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveIntegerField(default=0)
    rerun = models.BooleanField(default=False, help_text="More data arrived while it ran.")
    claim = models.UUIDField(null=True, blank=True)
    queued_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(
        null=True, blank=True, help_text="When the lease or the message counts as lost; empty until it is sent."
    )
    finished_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta(TeamModel.Meta):
        constraints = [
            models.UniqueConstraint(fields=["athlete_id", "kind"], condition=models.Q(coalesces=True), name="coalesce")
        ]
        indexes = [models.Index(fields=["status", "team"]), models.Index(fields=["athlete_id", "status"])]

    def __str__(self) -> str:
        return f"{self.kind} for athlete {self.athlete_id}"

    @property
    def spec(self) -> JobKind:
        return KINDS[self.kind]


class Heartbeat(models.Model):
    """One row, touched by every sweep: the scheduler, the broker and a worker were all up then."""

    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Last sweep at {self.seen_at}"
