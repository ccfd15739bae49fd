from typing import TYPE_CHECKING

from django.db import models

from athletes.models.athlete import AthleteRow
from athletes.models.validators import sport_name, validate_start
from pulseline import files
from pulseline.jobs.models import Job, Status
from pulseline.teams.scoping import OwnedRow

if TYPE_CHECKING:
    from athletes.models.rides import Ride


class Outcome(models.TextChoices):
    """In the order in which an upload lists them."""

    FAILED = "failed"
    DUPLICATE = "duplicate"
    IMPORTED = "imported"
    NOT_AN_ACTIVITY = "not_an_activity", "Not an activity"


class Upload(AthleteRow):
    """A file on its way in. Each ride keeps its own originals, so the file is dropped once the import is done."""

    rides: "models.Manager[Ride]"
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255, editable=False)
    file = models.FileField(editable=False, blank=True)
    # Kept between the turns of a long import: the archive's members, and the zips that it holds
    listing = models.FileField(editable=False, blank=True)
    inner_zips = models.FileField(editable=False, blank=True)
    sport = models.CharField(max_length=40, default="cycling", validators=[sport_name])
    start_time = models.DateTimeField(null=True, blank=True, validators=[validate_start])
    files_total = models.PositiveIntegerField(null=True, editable=False)
    files_done = models.PositiveIntegerField(default=0, editable=False)
    # Set while a file is read alone after a crash: if it is still set at the next attempt, that file is the cause.
    is_reading_alone = models.BooleanField(default=False, editable=False)
    counts = models.JSONField(default=dict, editable=False)
    # The files most worth knowing about, so that a list of uploads need not read their results
    highlights = models.JSONField(default=list, editable=False)
    messages_total = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Upload {self.name}"

    @property
    def status(self) -> str:
        between_turns = self.job.status == Status.QUEUED and self.files_done > 0
        return Status.RUNNING if between_turns else self.job.status

    @property
    def message(self) -> str:
        lines = [f"{file['name']}: {file['message']}" for file in self.highlights if file["message"]]
        unlisted = self.messages_total - len(lines)
        return "\n".join(filter(None, [self.job.error, *lines, f"… and {unlisted} more." if unlisted else ""]))

    @property
    def tally(self) -> dict[Outcome, int]:
        return {outcome: self.counts.get(outcome, 0) for outcome in Outcome}


class FileResult(OwnedRow):
    """What became of one file of an upload."""

    VALUES = ("name", "outcome", "message", "ride_ids")

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    outcome = models.CharField(max_length=15, choices=Outcome)
    message = models.TextField(blank=True)
    ride_ids = models.JSONField(default=list)

    class Meta(OwnedRow.Meta):
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


files.delete_files_with_rows(Upload)
